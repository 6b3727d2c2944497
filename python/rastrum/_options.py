"""The keywords that mirror the command line's flags."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypedDict

from numpy.typing import ArrayLike

from . import _arrays, _native


class LensOptions(TypedDict, total=False):
    near: float | None
    far: float | None


class ViewOptions(LensOptions, total=False):
    view: Literal["iso", "front", "back", "left", "right", "top", "bottom"] | None
    azimuth: float | None
    elevation: float | None
    eye: ArrayLike | None
    target: ArrayLike | None
    up: ArrayLike | None
    fov: float | None
    yfov: float | None
    ortho: bool | float | None
    intrinsics: ArrayLike | None
    world_to_camera: ArrayLike | None
    camera_to_world: ArrayLike | None


class RenderOptions(ViewOptions, total=False):
    size: int | tuple[int, int] | None
    samples: Literal[1, 4] | None
    supersample: int | None
    shading: Literal["pbr", "lambert", "unlit", "normals"] | None
    lighting: Literal["studio", "headlight", "file"] | None
    ambient: float | ArrayLike | None
    environment: _arrays.Path | None
    backdrop: bool | None
    environment_rotation: float | None
    occlusion: float | None
    tone_map: Literal["neutral", "aces", "none"] | None
    exposure: float | Literal["auto"] | None
    background: _arrays.Color | None
    color: _arrays.Color | None
    normals_from: Literal["file", "flat", "smooth"] | None
    edges: bool | Literal["creases", "all", "none"] | None
    shadows: bool | None
    ground: bool | None
    point_size: float | Literal["auto"] | None
    line_width: float | None
    animation: int | str | None
    time: float | None


class SequenceOptions(RenderOptions, total=False):
    frames: int | None
    orbit: float | None
    turntable: int | None
    fps: float | None


def _direction(name: str, value: ArrayLike) -> str | list[float]:
    return value if isinstance(value, str) else _arrays.vector(name, value)


def _ambient(name: str, value: ArrayLike) -> float:
    """One level, which may be given three times, as pyrender has it."""
    levels = _arrays.numbers(name, value, (), (3,), (4,)).ravel()[:3]
    if levels.min() < levels.max():
        raise ValueError(f"{name} light is white, so give one level and not {levels.tolist()}")
    return float(levels[0])


def intrinsics(name: str, value: ArrayLike) -> list[float]:
    """fx, fy, cx and cy, from those or from OpenCV's matrix."""
    values: list[float] = _arrays.numbers(name, value, (3, 3), (9,), (4,)).ravel().tolist()
    if len(values) == 4:
        return values
    fx, skew, cx, below, fy, cy, *last_row = values
    if last_row != [0, 0, 1] or below != 0:
        raise ValueError(f"{name} must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]] (is it transposed?)")
    if abs(skew) > 1e-6 * abs(fx):
        raise ValueError(f"{name} has a skew of {skew}, but only 0 can be drawn")
    return [fx, fy, cx, cy]


_CONVERSIONS: dict[str, Callable[[str, Any], object]] = {
    "eye": _arrays.vector,
    "target": _arrays.vector,
    "up": _direction,
    "position": _arrays.vector,
    "direction": _direction,
    "intrinsics": intrinsics,
    "world_to_camera": _arrays.pose,
    "camera_to_world": _arrays.pose,
    "background": _arrays.color,
    "color": _arrays.color,
    "emissive": _arrays.glow,
    "ambient": _ambient,
}


def plain(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are given, with plain numbers in place of arrays."""
    return {
        name: _CONVERSIONS[name](name, value) if name in _CONVERSIONS else value
        for name, value in options.items()
        if value is not None
    }


def environment(path: _arrays.Path, is_backdrop: bool) -> _native.Environment:
    """A file's light, which is worked out again only if the file changes."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"environment must be the path of an HDR or EXR file, not {type(path).__name__}")
    found = os.stat(path)
    return _environment(os.fspath(path), is_backdrop, (found.st_dev, found.st_ino, found.st_mtime_ns, found.st_size))


@functools.lru_cache(maxsize=4)
def _environment(path: str, is_backdrop: bool, _version: object) -> _native.Environment:
    return _native.Environment(path, is_backdrop)
