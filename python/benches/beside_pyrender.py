"""Times colour and depth of one model over many poses, beside pyrender on llvmpipe, and the cost of a call itself.

    pip install . pyrender && pip install --no-deps --upgrade PyOpenGL
    python python/benches/beside_pyrender.py target/release/rastrum [MODEL]

pyrender needs Mesa's EGL. The run fails if the two disagree on depth.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
import timeit
from pathlib import Path

os.environ.update(PYOPENGL_PLATFORM="egl", EGL_PLATFORM="surfaceless", GALLIUM_DRIVER="llvmpipe")

import numpy as np
import pyrender
import rastrum
import trimesh
from OpenGL import GL

SIZE, POSES, ROUNDS, YFOV = (640, 480), 500, 10, np.pi / 4


def poses_around(mesh):
    """Camera-to-world matrices from which the mesh fills most of the picture's height."""
    random, poses = np.random.default_rng(0), []
    for _ in range(POSES):
        pose = trimesh.transformations.random_rotation_matrix(random.random(3))
        pose[:3, 3] = mesh.bounds.mean(0) + pose[:3, 2] * 1.1 * mesh.scale
        poses.append(pose)
    return poses


def beside_pyrender(mesh):
    poses, light = poses_around(mesh), trimesh.transformations.rotation_matrix(-0.7, [1, 0, 0])
    theirs, renderer = pyrender.Scene(ambient_light=[0.2] * 3), pyrender.OffscreenRenderer(*SIZE)
    theirs.add(pyrender.Mesh.from_trimesh(mesh, smooth=True))
    theirs.add(pyrender.DirectionalLight(intensity=3), pose=light)
    eye = theirs.add(pyrender.PerspectiveCamera(YFOV, znear=mesh.scale / 10, zfar=mesh.scale * 10))
    # pyrender draws no back faces.
    ours = rastrum.Scene.from_trimesh(mesh, smooth=True).with_material(rastrum.Material("#aaa", double_sided=False))
    ours.add(rastrum.Light.directional(intensity=3), light)

    def with_pyrender(poses):
        for pose in poses:
            theirs.set_pose(eye, pose)
            _, depth = renderer.render(theirs)
        return depth

    def one_by_one(poses):
        for pose in poses:
            frame = rastrum.render(
                ours, rastrum.Camera.from_opengl(pose, yfov=YFOV), size=SIZE, ambient=0.2, depth=True
            )
        return frame.depth

    def in_one_call(poses):
        cameras = [rastrum.Camera.from_opengl(pose, yfov=YFOV) for pose in poses]
        return rastrum.render_many(ours, cameras, size=SIZE, ambient=0.2, depth=True).depth[-1]

    ways = {"pyrender": with_pyrender, "rastrum.render": one_by_one, "rastrum.render_many": in_one_call}
    expected = with_pyrender(poses[:1])
    # The ways take turns, so that a slow spell of the machine falls on all of them.
    seconds = dict.fromkeys(ways, 0.0)
    for some in np.array_split(poses, ROUNDS):
        for name, way in ways.items():
            start = time.perf_counter()
            depth = way(some)
            seconds[name] += time.perf_counter() - start
            expected = depth if name == "pyrender" else expected
            # pyrender's depth is that of one of its four samples, which lies off the pixel's centre.
            differing = np.abs(depth - expected) > 0.01 * mesh.scale
            assert differing.sum() < 0.05 * np.count_nonzero(expected), f"{name} drew another picture"
    renderer._platform.make_current()
    print(f"{len(mesh.faces):,} triangles, {POSES} poses, pyrender on {GL.glGetString(GL.GL_RENDERER).decode()}")
    for name, total in seconds.items():
        print(f"{name:20}{1e3 * total / POSES:7.2f} ms a pose{seconds['pyrender'] / total:7.1f}x")


def cost_of_a_call(command, path):
    """The command line's frame beside the same one from Python, at sizes from next to nothing upward."""
    scene, camera = rastrum.load(path), rastrum.Camera.look_at((0, 2, 3), (0, 0, 0))
    for size in [(16, 16), (128, 128), SIZE]:
        flags = f"--size={size[0]}x{size[1]} --eye=0,2,3 --target=0,0,0 --frames=200 --json".split()
        rust, python = [], []
        for _ in range(ROUNDS):
            rust.append(json.loads(subprocess.check_output([command, "bench", path, *flags]))["median_ms"])
            calls = timeit.repeat(lambda size=size: rastrum.render(scene, camera, size=size), number=1, repeat=200)
            python.append(1e3 * statistics.median(calls))
        rust, python = statistics.median(rust), statistics.median(python)
        print(f"{size[0]}x{size[1]}: Rust {rust:.3f} ms, Python {python:.3f} ms, a call adds {python - rust:.3f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rastrum", help="the release binary")
    parser.add_argument("model", nargs="?", help="default: a ring of 70,000 triangles")
    options = parser.parse_args()
    mesh = trimesh.load_mesh(options.model) if options.model else trimesh.creation.torus(1, 0.4, 280, 125)
    mesh.apply_translation(-mesh.bounds.mean(0)).apply_scale(3 / mesh.scale)
    beside_pyrender(mesh)
    with tempfile.TemporaryDirectory() as folder:
        mesh.export(Path(folder, "model.ply"))
        cost_of_a_call(options.rastrum, Path(folder, "model.ply"))


if __name__ == "__main__":
    main()
