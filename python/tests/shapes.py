"""Small scenes whose pictures can be worked out by hand."""

import numpy as np
import rastrum

#: A square of side 2 about the origin, which faces +z.
CORNERS = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
FACES = np.array([[0, 1, 2], [0, 2, 3]])
UVS = (CORNERS[:, :2] + 1) / 2
#: Shows that square from edge to edge, from 5 units away.
FRONT = rastrum.Camera.orthographic((0, 0, 5), (0, 0, 0), (0, 1, 0), height=2)
RED, GREEN, BLUE, WHITE = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255] * 4
#: A texture with a colour in each corner, top row first.
QUARTERS = np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8)


def square(**keywords):
    return rastrum.Scene.from_arrays(CORNERS, FACES, **keywords)


def moved(x=0, y=0, z=0, scale=1):
    return np.array([[scale, 0, 0, x], [0, scale, 0, y], [0, 0, scale, z], [0, 0, 0, 1]])


def unlit(scene, size=2, **keywords):
    """The colours of `FRONT`'s pixels, as lists."""
    return rastrum.render(scene, FRONT, size=size, shading="unlit", **keywords).color.tolist()
