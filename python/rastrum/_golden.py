"""Golden-image tests."""

from __future__ import annotations

import os
import sys

from . import _arrays, _native
from ._frame import Frame


def assert_matches(
    name: str,
    picture: Frame | _arrays.Picture,
    *,
    folder: _arrays.Path | None = None,
    tolerance: float = 0,
    share: float = 0,
) -> None:
    """Raises `AssertionError` unless a picture equals `golden/NAME.png` beside the calling file.

    The new picture and a heat map are then in `golden/failures/`. With `RASTRUM_UPDATE_GOLDEN=1` in the environment,
    the picture becomes the golden.

    Args:
        name: The golden's name, which may hold folders.
        picture: A frame, an array or a Pillow image.
        folder: Another folder of goldens.
        tolerance: A pixel differs if a channel is off by more than so many of its 255 levels.
        share: The share of pixels, from 0 to 1, that may differ.
    """
    __tracebackhide__ = True
    if not (tolerance >= 0 and 0 <= share <= 1):
        raise ValueError(f"tolerance must be zero or more, and share from 0 to 1, not {tolerance} and {share}")
    if folder is None:
        folder = os.path.join(os.path.dirname(sys._getframe(1).f_globals.get("__file__", "")), "golden")
    color = _arrays.picture("picture", picture.color if isinstance(picture, Frame) else picture)
    update = os.environ.get("RASTRUM_UPDATE_GOLDEN") == "1"
    _native.check_golden(os.path.abspath(folder), name, color, tolerance, share, update)
