"""Renders colour, depth and ids for every model in a folder, on Dask.

    python render_folder.py MODELS OUT                       # on worker processes of this machine
    python render_folder.py MODELS OUT --scheduler ADDRESS   # on a cluster whose workers see both folders

A bad model is reported and the rest go on. Run it again, and it does only what is missing or out of date.
"""

import argparse
import sys
from pathlib import Path

import rastrum
from dask.distributed import Client, as_completed

EXTENSIONS = {".glb", ".gltf", ".obj", ".stl", ".ply", ".3mf"}


def outputs(model: Path, models: Path, out: Path) -> list[Path]:
    """The names keep the model's extension, so that `a.obj` and `a.stl` do not clash."""
    return [out / f"{model.relative_to(models)}{ending}" for ending in (".png", ".depth.npy", ".ids.npy")]


def is_done(model: Path, files: list[Path]) -> bool:
    """A file is written whole or not at all, so one that exists is finished."""
    return model.exists() and all(file.exists() and file.stat().st_mtime >= model.stat().st_mtime for file in files)


def render(model: Path, files: list[Path], size: int) -> None:
    # Dask runs a task on each core already.
    frame = rastrum.render(rastrum.load(model), size=size, depth=True, ids=True, threads=1)
    color, depth, ids = files
    color.parent.mkdir(parents=True, exist_ok=True)
    frame.save(color, depth=depth, ids=ids)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--size", type=int, default=512)
    parser.add_argument("--scheduler", help="the address of a running Dask scheduler")
    options = parser.parse_args()
    models, out = options.models.resolve(), options.out.resolve()
    found = {path: outputs(path, models, out) for path in models.rglob("*") if path.suffix.lower() in EXTENSIONS}
    if not found:
        parser.error(f"{options.models} holds no models")
    wanted = [model for model, files in found.items() if not is_done(model, files)]

    failed = 0
    local = {} if options.scheduler else {"threads_per_worker": 1, "dashboard_address": None}
    with Client(options.scheduler, **local) as client:
        tasks = client.map(render, wanted, [found[model] for model in wanted], size=options.size, pure=False)
        for task in as_completed(tasks):
            # A model that keeps killing its worker, as by filling its memory, ends up here too.
            if task.status != "finished":
                print(f"error: {task.exception()}", file=sys.stderr)
                failed += 1
    print(f"{len(wanted) - failed} rendered, {len(found) - len(wanted)} already done, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
