"""Drawing."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _options
from ._camera import Camera
from ._errors import BlankFrameWarning
from ._frame import Frame, Frames
from ._scene import Scene

if TYPE_CHECKING:
    from typing_extensions import Unpack

_LAYERS = ("color", "linear", "depth", "normals", "ids")
_MAX_THREADS = 1024


def render(
    scene: Scene,
    camera: Camera | int | str | None = None,
    *,
    depth: bool = False,
    normals: bool = False,
    ids: bool = False,
    linear: bool = False,
    picture: bool = True,
    threads: int | None = None,
    **options: Unpack[_options.RenderOptions],
) -> Frame:
    """Draws one frame, with the same pixels as `rastrum render`.

    Args:
        scene: What to draw.
        camera: A `Camera`, the number or name of one in the model's file, or nothing to frame the scene.
        depth, normals, ids, linear: Also draw these layers of the `Frame`.
        picture: `False` leaves out `Frame.color`, and saves its time.
        threads: How many to use. The default is one for each core.

    The other keywords are the command line's flags. Angles are in degrees, and a colour is `"#rrggbb"`,
    `"transparent"`, or 3 or 4 sRGB numbers from 0 to 1 or 0 to 255.

    Keyword Args:
        size: `(width, height)` or one side. The default is `(1024, 768)`.
        samples, supersample: 1 or 4 samples in a pixel (4), and NxN pixels averaged into one (1).
        view, azimuth, elevation: The side to frame the scene from, such as `"iso"` or `"top"`, or its angles.
        eye, target, up, fov, ortho, near, far, intrinsics, world_to_camera: A camera in place of a `Camera`.
        shading: `"pbr"`, `"lambert"`, `"unlit"` or `"normals"`.
        lighting: `"studio"`, `"headlight"`, or `"file"` for the scene's own lights.
        ambient: Light from all sides, from 0 to 1. It belongs to `"file"`, and so turns off the studio.
        environment, backdrop: The path of an HDR or EXR panorama in the studio's place, and whether it shows.
            The headlight or the scene's own lights add to it.
        environment_rotation: Turns the environment about `up`, in degrees.
        occlusion: How much nearby surfaces block the studio's or an environment's light. It is 1, and 0 is off.
        tone_map, exposure: `"neutral"`, `"aces"` or `"none"`, after a factor. The default, `"auto"`, is 1, and scales
            the scene's own lights if they would turn it white or leave it black.
        background, color: The colour behind the scene (transparent), and that of parts with no material.
        edges: `True` for creases and outlines, or `"all"` for the wireframe.
        shadows, ground: Shadows on the model, and on a floor under it.
        point_size, line_width: In pixels. The default size, `"auto"`, follows the spacing of the points.
        normals_from: `"file"`, or `"flat"` or `"smooth"` in place of the scene's normals.
        animation, time: An animation of the file by number or name, and the time in seconds at which to pose it.
    """
    if not _SEQUENCE_KEYWORDS.isdisjoint(options):
        raise TypeError(f"{min(_SEQUENCE_KEYWORDS.intersection(options))}: this is a keyword of render_many")
    layers, cameras = _draw(scene, [camera], 1, (picture, linear, depth, normals, ids), threads, options)
    return Frame({name: layer[0] for name, layer in layers.items()}, cameras)


_SEQUENCE_KEYWORDS = _options.SequenceOptions.__optional_keys__ - _options.RenderOptions.__optional_keys__


def render_many(
    scene: Scene,
    cameras: Iterable[Camera | int | str | None] | Camera | None = None,
    *,
    depth: bool = False,
    normals: bool = False,
    ids: bool = False,
    linear: bool = False,
    picture: bool = True,
    threads: int | None = None,
    **options: Unpack[_options.SequenceOptions],
) -> Frames:
    """Draws a frame for each camera. Small frames are drawn side by side on the threads, and Ctrl-C stops them.

    It takes the keywords of `render`, and these, which make several frames of each camera:

    Keyword Args:
        turntable: One whole turn about the scene in so many frames.
        frames, orbit: The number of frames, and the degrees to turn over them.
        animation, time, fps: Plays an animation from `time`, to its end unless `frames` says. `fps` defaults to 25.
    """
    listed = [cameras] if cameras is None or isinstance(cameras, Camera | int | str | np.integer) else list(cameras)
    frames = None if options.get("animation") is not None else 1
    if frames and options.get("orbit") and not (options.get("frames") or options.get("turntable")):
        raise TypeError("orbit: give the number of frames to turn over")
    layers, rows = _draw(scene, listed, frames, (picture, linear, depth, normals, ids), threads, options)
    return Frames(layers, rows.reshape(-1, 36), options.get("fps") or 25)


def _draw(
    scene: Scene,
    cameras: Iterable[Camera | int | str | None],
    frames: int | None,
    wanted: tuple[bool, ...],
    threads: int | None,
    options: Mapping[str, Any],
) -> tuple[dict[str, NDArray[Any]], NDArray[np.float64]]:
    if not isinstance(scene, Scene):
        raise TypeError(f"scene must be a rastrum.Scene, such as rastrum.load returns, not {type(scene).__name__}")
    if not any(wanted):
        raise ValueError("with picture=False, ask for depth, normals, ids or linear")
    if threads is not None and threads not in range(1, _MAX_THREADS + 1):
        raise ValueError(f"threads must be a whole number from 1 to {_MAX_THREADS}, not {threads!r}")
    shared = _options.plain(options)
    if "environment" in shared:
        shared["environment"] = _options.environment(shared["environment"], bool(shared.get("backdrop")))
    elif shared.get("backdrop"):
        raise ValueError("backdrop: there is no environment to show")
    if scene._lights:
        shared.setdefault("lighting", "file")
    shots = [_camera_options(camera) | shared for camera in cameras]
    arrays, rows, is_blank = _native.render(scene._members, shots, frames, [*map(bool, wanted)], int(threads or 0))
    if is_blank:
        causes = "the scene is empty, or the camera misses it or clips it away. Does its matrix go the right way?"
        warnings.warn(f"nothing is in view: {causes}", BlankFrameWarning, stacklevel=3)
    return {name: array for name, array in zip(_LAYERS, arrays, strict=True) if array is not None}, rows


def _camera_options(camera: Camera | int | str | None) -> dict[str, Any]:
    if isinstance(camera, Camera):
        return camera._options
    if camera is None or isinstance(camera, int | str | np.integer):
        return {"camera": camera}
    advice = "for a matrix, use Camera.from_opencv or Camera.from_opengl"
    raise TypeError(f"camera must be a rastrum.Camera, a number or a name, not {type(camera).__name__}; {advice}")
