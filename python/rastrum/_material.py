"""How surfaces look."""

from __future__ import annotations

import weakref
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from . import _arrays, _native, _options
from ._texture import Texture


@dataclass(frozen=True, eq=False)
class Material:
    """glTF's metallic-roughness material. Each map multiplies its factor, and lies on a mesh's `uvs`.

    A colour is `"#rrggbb"`, or 3 or 4 numbers from 0 to 1 or 0 to 255. A map is a `Texture` or what makes one, which
    is read when the material is first used. A surface is see-through wherever its colour, texture or vertex colours
    have alpha. All uses of a material share its maps.
    """

    color: _arrays.Color = "white"
    _: KW_ONLY
    metallic: float = 0.0
    roughness: float = 0.5
    #: The light that it gives off. With an `emissive_map` the default is white, and otherwise black.
    emissive: _arrays.Color | None = None
    emissive_strength: float = 1.0
    #: The strength of a glossy coat, and the share of light that passes as through a pane of glass, which is
    #: frosted by its roughness.
    clearcoat: float = 0.0
    transmission: float = 0.0
    texture: Texture | _arrays.Picture | None = None
    normal_map: Texture | _arrays.Picture | None = None
    #: Roughness in green and metalness in blue.
    metallic_roughness_map: Texture | _arrays.Picture | None = None
    occlusion_map: Texture | _arrays.Picture | None = None
    emissive_map: Texture | _arrays.Picture | None = None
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


class Paint:
    """A material as it is drawn. Pickles name this class, and must go on opening."""

    __slots__ = ("_is_packed", "fields", "has_maps", "native")

    def __init__(self, fields: dict[str, Any], is_packed: bool | None = None) -> None:
        maps = {name: value for name, value in fields.items() if name == "texture" or name.endswith("_map")}
        own = {name: _texture(name, value) for name, value in maps.items() if not isinstance(value, Texture)}
        self.fields: dict[str, Any] = fields | own
        self.has_maps = bool(maps)
        self._is_packed = len(own) == len(maps) if is_packed is None else is_packed
        natives = {name: self.fields[name]._native for name in maps}
        self.native = _native.Material(self.fields | natives, self._is_packed)

    def to_material(self) -> Material:
        """A material that is drawn as this."""
        material = Material(**self.fields)
        _PAINTS[material] = self
        return material

    def __reduce__(self) -> tuple[Any, ...]:
        return Paint, (self.fields, self._is_packed)

    def __deepcopy__(self, _memo: object) -> Paint:
        return self


def _texture(name: str, picture: _arrays.Picture) -> Texture:
    """Its errors name the map."""
    return Texture(_arrays.picture(name, picture))


_PAINTS: weakref.WeakKeyDictionary[Material, Paint] = weakref.WeakKeyDictionary()


def paint(material: Material, texture: Texture | _arrays.Picture | None = None) -> Paint:
    """A material's one paint, or a new one with another texture."""
    if not isinstance(material, Material):
        raise TypeError(f"material must be a rastrum.Material, not {type(material).__name__}")
    if texture is None and material in _PAINTS:
        return _PAINTS[material]
    fields = _options.plain(vars(material) | ({} if texture is None else {"texture": texture}))
    if "emissive_map" in fields:
        fields.setdefault("emissive", "white")
    return Paint(fields) if texture is not None else _PAINTS.setdefault(material, Paint(fields))
