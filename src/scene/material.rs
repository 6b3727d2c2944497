//! glTF's metallic-roughness material, which every format is read into.

use glam::{Affine2, Mat2, Vec3, Vec4};

use crate::texture::Sampler;

/// A picture and the way it lies on a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureRef {
    /// An index into the scene's images.
    pub image: usize,
    /// Filtering and wrapping.
    pub sampler: Sampler,
    /// Which of the primitive's UV sets it uses.
    pub uv_set: usize,
    /// Applied to the coordinates before sampling.
    pub uv_transform: Affine2,
}

impl TextureRef {
    /// `image` on the first UV set, trilinear and repeating.
    pub fn new(image: usize) -> Self {
        Self { image, sampler: Sampler::default(), uv_set: 0, uv_transform: Affine2::IDENTITY }
    }
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AlphaMode {
    /// Alpha is ignored.
    #[default]
    Opaque,
    /// The surface exists only where alpha reaches this cut-off.
    Mask(f32),
    /// The surface covers what is behind it by its alpha.
    Blend,
}

/// How a surface looks. Colours are linear, and each map multiplies its factor.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// The name in the file, or empty.
    pub name: String,
    /// Colour and straight alpha.
    pub base_color: Vec4,
    /// sRGB colour and linear alpha.
    pub base_color_map: Option<TextureRef>,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// Perceptual roughness, 0 to 1.
    pub roughness: f32,
    /// Roughness in green and metalness in blue.
    pub metallic_roughness_map: Option<TextureRef>,
    /// Tangent-space normals.
    pub normal_map: Option<TextureRef>,
    /// Scales the normal map's x and y.
    pub normal_scale: f32,
    /// Ambient occlusion in red.
    pub occlusion_map: Option<TextureRef>,
    /// How much of the occlusion map applies, 0 to 1.
    pub occlusion_strength: f32,
    /// Emitted light, emissive strength included.
    pub emissive: Vec3,
    /// sRGB emitted colour.
    pub emissive_map: Option<TextureRef>,
    /// The index of refraction of a dielectric. 0 stands for infinity: the reflectance is then `specular_color`.
    pub ior: f32,
    /// The strength of a dielectric's reflection, 0 to 1.
    pub specular: f32,
    /// That strength in alpha.
    pub specular_map: Option<TextureRef>,
    /// Tints a dielectric's reflection at normal incidence.
    pub specular_color: Vec3,
    /// That tint in sRGB.
    pub specular_color_map: Option<TextureRef>,
    /// The strength of a clear layer on top, 0 to 1.
    pub clearcoat: f32,
    /// That strength in red.
    pub clearcoat_map: Option<TextureRef>,
    /// The clear layer's perceptual roughness.
    pub clearcoat_roughness: f32,
    /// That roughness in green.
    pub clearcoat_roughness_map: Option<TextureRef>,
    /// The clear layer's tangent-space normals. Without them it follows the vertex normals.
    pub clearcoat_normal_map: Option<TextureRef>,
    /// Scales that map's x and y.
    pub clearcoat_normal_scale: f32,
    /// The colour of the sheen of cloth; black for none.
    pub sheen_color: Vec3,
    /// That colour in sRGB.
    pub sheen_color_map: Option<TextureRef>,
    /// The sheen's perceptual roughness.
    pub sheen_roughness: f32,
    /// That roughness in alpha.
    pub sheen_roughness_map: Option<TextureRef>,
    /// The share of the diffuse light that passes through instead, 0 to 1.
    pub transmission: f32,
    /// That share in red.
    pub transmission_map: Option<TextureRef>,
    /// How far transmitted light goes within a closed mesh, in the mesh's own units. At 0 the surface is a thin wall.
    pub thickness: f32,
    /// That thickness in green.
    pub thickness_map: Option<TextureRef>,
    /// What white light becomes after `attenuation_distance` within.
    pub attenuation_color: Vec3,
    /// In the world's units; infinite for a medium that absorbs nothing.
    pub attenuation_distance: f32,
    /// How far refraction parts the colours: 20 over the Abbe number.
    pub dispersion: f32,
    /// The share of the diffuse light that is scattered out of the other side instead, as by a leaf, 0 to 1.
    pub diffuse_transmission: f32,
    /// That share in alpha.
    pub diffuse_transmission_map: Option<TextureRef>,
    /// The colour of that light.
    pub diffuse_transmission_color: Vec3,
    /// That colour in sRGB.
    pub diffuse_transmission_color_map: Option<TextureRef>,
    /// The strength of a thin film's interference, 0 to 1.
    pub iridescence: f32,
    /// That strength in red.
    pub iridescence_map: Option<TextureRef>,
    /// The film's index of refraction.
    pub iridescence_ior: f32,
    /// The film's thickness in nanometres, where its map is 0 and where it is 1 or absent.
    pub iridescence_thickness: [f32; 2],
    /// That thickness in green.
    pub iridescence_thickness_map: Option<TextureRef>,
    /// How much rougher the surface is in one direction, 0 to 1. It needs tangents.
    pub anisotropy: f32,
    /// That direction's angle from the tangent toward the bitangent.
    pub anisotropy_rotation_radians: f32,
    /// The direction before that turn in red and green, and the strength in blue.
    pub anisotropy_map: Option<TextureRef>,
    /// What alpha means.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Shows the base colour as it is, with no lighting or tone mapping.
    pub unlit: bool,
}

/// Lists the maps once, for both kinds of borrow.
macro_rules! every_map {
    ($material:expr) => {{
        let Material {
            base_color_map,
            metallic_roughness_map,
            normal_map,
            occlusion_map,
            emissive_map,
            specular_map,
            specular_color_map,
            clearcoat_map,
            clearcoat_roughness_map,
            clearcoat_normal_map,
            sheen_color_map,
            sheen_roughness_map,
            transmission_map,
            thickness_map,
            diffuse_transmission_map,
            diffuse_transmission_color_map,
            iridescence_map,
            iridescence_thickness_map,
            anisotropy_map,
            ..
        } = $material;
        [
            base_color_map,
            metallic_roughness_map,
            normal_map,
            occlusion_map,
            emissive_map,
            specular_map,
            specular_color_map,
            clearcoat_map,
            clearcoat_roughness_map,
            clearcoat_normal_map,
            sheen_color_map,
            sheen_roughness_map,
            transmission_map,
            thickness_map,
            diffuse_transmission_map,
            diffuse_transmission_color_map,
            iridescence_map,
            iridescence_thickness_map,
            anisotropy_map,
        ]
    }};
}

impl Material {
    /// The default material in a linear colour, blended if its alpha is below 1.
    pub fn from_color(base_color: Vec4) -> Self {
        let alpha_mode = if base_color.w < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        Self { base_color, alpha_mode, ..Self::default() }
    }

    /// If it needs tangents, the UV set that they follow and that set's transform.
    pub(crate) fn tangent_frame(&self) -> Option<(usize, Mat2)> {
        let brushed = (self.anisotropy > 0.0).then(|| self.anisotropy_map.unwrap_or(TextureRef::new(0)));
        self.normal_map.or(self.clearcoat_normal_map).or(brushed).map(|map| (map.uv_set, map.uv_transform.matrix2))
    }

    /// The maps that are present.
    pub fn maps(&self) -> impl Iterator<Item = &TextureRef> {
        every_map!(self).into_iter().flatten()
    }

    /// The place of every map, present or not.
    pub fn maps_mut(&mut self) -> impl Iterator<Item = &mut Option<TextureRef>> {
        every_map!(self).into_iter()
    }
}

impl Default for Material {
    /// A white, fairly rough, two-sided dielectric.
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vec4::ONE,
            base_color_map: None,
            metallic: 0.0,
            roughness: 0.5,
            metallic_roughness_map: None,
            normal_map: None,
            normal_scale: 1.0,
            occlusion_map: None,
            occlusion_strength: 1.0,
            emissive: Vec3::ZERO,
            emissive_map: None,
            ior: 1.5,
            specular: 1.0,
            specular_map: None,
            specular_color: Vec3::ONE,
            specular_color_map: None,
            clearcoat: 0.0,
            clearcoat_map: None,
            clearcoat_roughness: 0.0,
            clearcoat_roughness_map: None,
            clearcoat_normal_map: None,
            clearcoat_normal_scale: 1.0,
            sheen_color: Vec3::ZERO,
            sheen_color_map: None,
            sheen_roughness: 0.0,
            sheen_roughness_map: None,
            transmission: 0.0,
            transmission_map: None,
            thickness: 0.0,
            thickness_map: None,
            attenuation_color: Vec3::ONE,
            attenuation_distance: f32::INFINITY,
            dispersion: 0.0,
            diffuse_transmission: 0.0,
            diffuse_transmission_map: None,
            diffuse_transmission_color: Vec3::ONE,
            diffuse_transmission_color_map: None,
            iridescence: 0.0,
            iridescence_map: None,
            iridescence_ior: 1.3,
            iridescence_thickness: [100.0, 400.0],
            iridescence_thickness_map: None,
            anisotropy: 0.0,
            anisotropy_rotation_radians: 0.0,
            anisotropy_map: None,
            alpha_mode: AlphaMode::Opaque,
            double_sided: true,
            unlit: false,
        }
    }
}
