//! glTF's metallic-roughness material, which every format is read into.

use glam::{Affine2, Vec3, Vec4};

use crate::texture::Sampler;

/// A picture and the way it lies on a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Map {
    /// An index into the scene's images.
    pub image: usize,
    /// Filtering and wrapping.
    pub sampler: Sampler,
    /// Which of the primitive's UV sets it uses.
    pub uv_set: usize,
    /// Applied to the coordinates before sampling.
    pub uv_transform: Affine2,
}

impl Map {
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
    pub base_color_map: Option<Map>,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// Perceptual roughness, 0 to 1.
    pub roughness: f32,
    /// Roughness in green and metalness in blue.
    pub metallic_roughness_map: Option<Map>,
    /// Tangent-space normals.
    pub normal_map: Option<Map>,
    /// Scales the normal map's x and y.
    pub normal_scale: f32,
    /// Ambient occlusion in red.
    pub occlusion_map: Option<Map>,
    /// How much of the occlusion map applies, 0 to 1.
    pub occlusion_strength: f32,
    /// Emitted light, emissive strength included.
    pub emissive: Vec3,
    /// sRGB emitted colour.
    pub emissive_map: Option<Map>,
    /// What alpha means.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Shows the base colour as it is, with no lighting or tone mapping.
    pub unlit: bool,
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
            alpha_mode: AlphaMode::Opaque,
            double_sided: true,
            unlit: false,
        }
    }
}
