"""Makes the models and pictures that the commands are timed on. Each is written once, on first use."""

import functools
import json
import struct
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image

FOLDER = Path(__file__).parents[2] / "target" / "bench-inputs"


def stored(write):
    """Turns `write(path, ...)` into a function of a name and those arguments that returns the path."""

    @functools.wraps(write)
    def make(name, *arguments):
        path = FOLDER / name
        if not path.exists():
            FOLDER.mkdir(parents=True, exist_ok=True)
            write(path, *arguments)
        return path

    return make


def shell(triangles, seed=0):
    """A bumpy tube with about so many triangles, and its texture coordinates."""
    side = int((triangles / 2) ** 0.5) + 1
    u, v = (axis.ravel() for axis in np.meshgrid(*[np.linspace(0, 1, side)] * 2))
    phase = np.random.default_rng(seed).uniform(0, 6, 3)
    radius = 0.6 + 0.2 * np.sin(9 * v + phase[0]) + 0.05 * np.sin(44 * u + phase[1]) * np.sin(31 * v + phase[2])
    points = np.stack([radius * np.sin(2 * np.pi * u), 2 * v, radius * np.cos(2 * np.pi * u)], 1)
    corner = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = (corner + np.array([0, 1, side + 1, 0, side + 1, side])).reshape(-1, 3)
    return trimesh.Trimesh(points, faces, process=False), np.stack([u, v], 1)


def painting(width, height, seed=0):
    """Smooth colours with some grain, which compress about as a photograph does."""
    random = np.random.default_rng(seed)
    coarse = Image.fromarray(random.integers(30, 220, (24, 24, 3), np.uint8)).resize((width, height), Image.BICUBIC)
    return np.asarray(coarse).clip(0, 250) + random.integers(0, 6, (height, width, 1), np.uint8)


@stored
def model(path, triangles):
    mesh = shell(triangles)[0]
    if path.stem.startswith("text"):
        mesh.export(path, **{".stl": {"file_type": "stl_ascii"}, ".ply": {"encoding": "ascii"}}.get(path.suffix, {}))
    else:
        mesh.export(path, **({"include_normals": True} if path.suffix == ".glb" else {}))


@stored
def textured(path, side, kind):
    mesh, uvs = shell(20_000)
    maps = []
    for seed in range(3):
        file = path.with_suffix(f".{seed}.{kind}")
        Image.fromarray(painting(side, side, seed)).save(file)
        maps.append(Image.open(file))
    material = trimesh.visual.material.PBRMaterial(
        baseColorTexture=maps[0], metallicRoughnessTexture=maps[1], normalTexture=maps[2]
    )
    mesh.visual = trimesh.visual.TextureVisuals(uvs, material)
    mesh.export(path, include_normals=True)


@stored
def small_models(path, count):
    path.mkdir()
    for seed in range(count):
        shell(2000, seed)[0].export(path / f"{seed}.{['stl', 'obj', 'ply', 'glb'][seed % 4]}")


@stored
def panes(path, count):
    """Translucent panes that cross one another, so that no order of whole panes is right."""
    corners = np.random.default_rng(0).uniform(-1, 1, (count, 3, 3)) * [0.2, 0.2, 1]
    corners += [[-2, -1, 0], [2, -1, 0], [0, 2, 0]]
    mesh = trimesh.Trimesh(corners.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3), process=False)
    mesh.visual.vertex_colors = np.c_[np.random.default_rng(1).integers(0, 255, (3 * count, 3)), [20] * 3 * count]
    mesh.export(path)


@stored
def skinned(path, triangles):
    """A tube that two joints bend over one second."""
    mesh, uvs = shell(triangles)
    weights = np.c_[1 - uvs[:, 1], uvs[:, 1], np.zeros((len(uvs), 2))]
    arrays = [
        (mesh.vertices.astype("<f4"), "VEC3"),
        (mesh.vertex_normals.astype("<f4"), "VEC3"),
        (np.tile(np.array([0, 1, 0, 0], "<u2"), (len(uvs), 1)), "VEC4"),
        (weights.astype("<f4"), "VEC4"),
        (mesh.faces.astype("<u4").ravel(), "SCALAR"),
        (np.array([0, 1], "<f4"), "SCALAR"),
        (np.array([[0, 0, 0, 1], [0, 0, 0.38, 0.92]], "<f4"), "VEC4"),
    ]
    components = {"<f4": 5126, "<u2": 5123, "<u4": 5125}
    starts = np.cumsum([0] + [array.nbytes for array, _ in arrays]).tolist()
    attributes = {"POSITION": 0, "NORMAL": 1, "JOINTS_0": 2, "WEIGHTS_0": 3}
    channel = {"sampler": 0, "target": {"node": 2, "path": "rotation"}}
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": starts[-1]}],
        "bufferViews": [
            {"buffer": 0, "byteOffset": starts[i], "byteLength": array.nbytes} for i, (array, _) in enumerate(arrays)
        ],
        "accessors": [
            {"bufferView": i, "componentType": components[array.dtype.str], "count": len(array), "type": shape}
            for i, (array, shape) in enumerate(arrays)
        ],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": 4}]}],
        "nodes": [{"mesh": 0, "skin": 0}, {"children": [2]}, {}],
        "skins": [{"joints": [1, 2]}],
        "animations": [{"channels": [channel], "samplers": [{"input": 5, "output": 6}]}],
        "scenes": [{"nodes": [0, 1]}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + starts[-1], len(text), b"JSON")
    binary = b"".join(array.tobytes() for array, _ in arrays)
    path.write_bytes(header + text + struct.pack("<I4s", len(binary), b"BIN\0") + binary)


@stored
def environment(path, width):
    """Radiance's format, with each channel in runs of 128 literal bytes as its writers leave noisy pictures."""
    height = width // 2
    texels = np.dstack([painting(width, height), np.full((height, width), 129, np.uint8)])
    runs = np.insert(texels.transpose(0, 2, 1).reshape(height, -1, 128), 0, 128, 2).reshape(height, -1)
    rows = np.c_[np.tile(np.uint8([2, 2, width >> 8, width & 255]), (height, 1)), runs]
    path.write_bytes(f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n".encode() + rows.tobytes())
