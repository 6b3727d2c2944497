"""Times whole `rastrum` commands, each on a small and a large input: from process start to the finished file.

pip install numpy pillow trimesh lxml networkx scipy
python benches/commands/run.py target/release/rastrum [WORD ...]
"""

import argparse
import statistics
import subprocess
import time

import inputs

OUT = inputs.FOLDER / "out"


def cases(rastrum):
    """Each task's name, its two sizes, and a function from a size to the command's arguments."""

    def mesh(triangles=70_000):
        return inputs.model(f"binary-{triangles}.glb", triangles)

    def render(model, *flags, size="1024x768", output="picture.png"):
        return ["render", model, "-s", size, "-o", OUT / output, *flags]

    def load(kind, extension):
        return lambda n: render(inputs.model(f"{kind}-{n}.{extension}", n), size=512)

    def maps(kind):
        return lambda side: render(inputs.textured(f"{kind}-{side}.glb", side, kind), size=512)

    def write(extension):
        return lambda size: render(mesh(), size=size, output=f"picture.{extension}")

    def pair(name, *flags):
        paths = [inputs.FOLDER / f"{side}-{name}" for side in "ab"]
        for path, exposure in zip(paths, [1, 1.01], strict=True):
            output = path if path.suffix else path / "{frame}.png"
            if not path.exists():
                run([rastrum, "render", mesh(), "--exposure", exposure, "-o", output, *flags])
        return ["diff", *paths]

    meshes, pictures = (20_000, 2_000_000), ("512x512", "3840x2160")
    for kind, extensions in [("binary", ["glb", "stl", "ply", "3mf"]), ("text", ["stl", "ply", "obj"])]:
        for extension in extensions:
            yield f"load {kind} {extension}, triangles", meshes, load(kind, extension)
    for kind in ["jpg", "png"]:
        yield f"load three {kind} maps, side", (512, 4096), maps(kind)
    for extension in ["png", "jpg", "webp", "gif", "exr", "npy"]:
        yield f"write {extension}", pictures, write(extension)
    layers = [word for name in ["depth", "normals", "ids"] for word in (f"--{name}", OUT / f"{name}.npy")]
    yield "write png and three arrays", pictures, lambda size: render(mesh(), *layers, size=size)
    yield "8K still, triangles", meshes, lambda n: render(mesh(n), size="7680x4320")
    for extension in ["gif", "apng"]:
        yield (
            f"120-frame {extension}",
            ("256x256", "1024x768"),
            lambda size, name=f"turn.{extension}": render(mesh(), "--turntable", 120, size=size, output=name),
        )
    yield (
        "batch at 256x256, models",
        (10, 1000),
        lambda n: render(inputs.small_models(f"models-{n}", n), size=256, output="batch/{model}.png"),
    )
    yield (
        "25 skinned frames, triangles",
        (20_000, 500_000),
        lambda n: render(inputs.skinned(f"skinned-{n}.glb", n), "--animation", 0, size=512, output="skin.apng"),
    )
    for flag in ["--shadows", "--ground", "--edges"]:
        yield f"{flag}, triangles", meshes, lambda n, flag=flag: render(mesh(n), flag)
    yield (
        "--environment, width",
        (1024, 8192),
        lambda width: render(mesh(), "--environment", inputs.environment(f"sky-{width}.hdr", width)),
    )
    yield "transparency, layers", (10, 500), lambda n: render(inputs.panes(f"panes-{n}.ply", n), "--view", "front")
    yield "diff", pictures, lambda size: pair(f"{size}.png", "-s", size)
    yield "diff of folders, pictures", (10, 500), lambda n: pair(f"{n}", "-s", 512, "--turntable", n)


def run(command):
    """Milliseconds, and peak memory in MB."""
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *map(str, command)], capture_output=True, text=True)
    elapsed = time.perf_counter() - start
    # Status 1 says that pictures differ, as they are meant to.
    if done.returncode > 1:
        raise SystemExit(done.stderr)
    return 1e3 * elapsed, int(done.stderr.split()[-1]) / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rastrum", help="the release binary")
    parser.add_argument("words", nargs="*", help="run only the tasks whose names hold one of these")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    OUT.mkdir(parents=True, exist_ok=True)
    print("| Task | Small | ms | Large | ms | MB |\n|---|--:|--:|--:|--:|--:|")
    for name, sizes, arguments in cases(options.rastrum):
        if options.words and not any(word in name for word in options.words):
            continue
        cells = []
        for size in sizes:
            command = [options.rastrum, *arguments(size)]
            times, memory = zip(*(run(command) for _ in range(options.rounds)), strict=True)
            cells += [f"{size:,}" if isinstance(size, int) else size, f"{statistics.median(times):,.0f}"]
        print("|", " | ".join([name, *cells, f"{max(memory):,.0f}"]), "|", flush=True)


if __name__ == "__main__":
    main()
