"""How surfaces look."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from . import _arrays, _options


@dataclass(frozen=True, eq=False)
class Material:
    """glTF's metallic-roughness material. Each map multiplies its factor, and lies on a mesh's `uvs`.

    A colour is `"#rrggbb"`, or 3 or 4 numbers from 0 to 1 or 0 to 255. A map is an array with its top row first, a
    Pillow image or a path. A surface is see-through wherever its colour, texture or vertex colours have alpha.
    """

    color: _arrays.Color = "white"
    _: KW_ONLY
    metallic: float = 0.0
    roughness: float = 0.5
    #: The light that it gives off. With an `emissive_map` the default is white, and otherwise black.
    emissive: _arrays.Color | None = None
    emissive_strength: float = 1.0
    #: The strength of a glossy coat, and the share of light that passes as through thin glass.
    clearcoat: float = 0.0
    transmission: float = 0.0
    texture: _arrays.Picture | None = None
    normal_map: _arrays.Picture | None = None
    #: Roughness in green and metalness in blue.
    metallic_roughness_map: _arrays.Picture | None = None
    occlusion_map: _arrays.Picture | None = None
    emissive_map: _arrays.Picture | None = None
    #: What lies beyond a map's edges. A picture that does not tile needs `"clamp"`.
    wrap: Literal["repeat", "mirror", "clamp"] = "repeat"
    #: Cuts the surface away where its alpha is lower, in place of blending.
    alpha_cutoff: float | None = None
    #: Ignores alpha.
    opaque: bool = False
    double_sided: bool = True
    #: Shows the colour as it is.
    unlit: bool = False
    #: Takes the numbers of `color` and `emissive` as linear light, as glTF and pyrender do, and not as sRGB.
    linear: bool = False


def material_fields(material: Material, **changes: Any) -> dict[str, Any]:
    """What the compiled half takes, with its own copy of each map."""
    if not isinstance(material, Material):
        raise TypeError(f"material must be a rastrum.Material, not {type(material).__name__}")
    fields = _options.plain({**vars(material), **changes})
    for name in fields:
        if name == "texture" or name.endswith("_map"):
            fields[name] = _arrays.picture(name, fields[name])
    if "emissive_map" in fields:
        fields.setdefault("emissive", "white")
    return fields
