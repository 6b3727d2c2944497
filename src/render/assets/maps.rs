//! Channel packing: turns materials' maps into as few textures as will hold them.
//!
//! Sampling costs the same for one channel as for four, so single-channel maps ride in the spare alpha of colour maps
//! that lie the same way. Channels are filtered apart, so this changes no pixel.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec3};

use super::image::SharedImage;
use super::opacity::MapAlpha;
use super::texture::LazyTexture;
use crate::scene::{AlphaMode, Material, TextureRef};
use crate::texture::{Channel, Encoding, Sampler};

/// The most UV sets that one material can use.
pub const UV_SETS: usize = 3;

/// For each of a texture's channels: the image, its channel and their encoding.
type Swizzle = [(usize, usize, Encoding); 4];

/// A texture and the way it lies on a surface.
#[derive(Clone)]
pub struct BoundMap {
    pub texture: Arc<LazyTexture>,
    pub sampler: Sampler,
    /// An index into [`BoundMaps::uv_sets`].
    pub uv: usize,
    pub transform: Option<Affine2>,
}

/// Where a single-channel map's value is found.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ScalarSource {
    /// There is no map.
    #[default]
    One,
    BaseAlpha,
    NormalAlpha,
    EmissiveAlpha,
    /// In [`BoundMaps::packed`]: occlusion in red, roughness in green and metalness in blue.
    Packed,
    /// In the red of [`BoundMaps::occlusion`].
    Own,
}

/// One material's maps.
#[derive(Clone, Default)]
pub struct BoundMaps {
    /// The primitive's UV sets that the maps use.
    pub uv_sets: Vec<usize>,
    /// The maps in the order of their lookups, the base map first. The other fields index it.
    pub all: Vec<BoundMap>,
    pub base: Option<usize>,
    pub normal: Option<usize>,
    pub emissive: Option<usize>,
    pub packed: Option<usize>,
    pub occlusion: Option<usize>,
    /// Of occlusion, roughness and metalness.
    pub sources: [ScalarSource; 3],
    /// Specular and its colour; transmission; the sheen's colour and roughness; the coat, its roughness and normal.
    pub layers: [Option<usize>; 8],
    pub thickness: Option<usize>,
    /// The share and the colour.
    pub diffuse_transmission: [Option<usize>; 2],
    /// The strength and the thickness.
    pub iridescence: [Option<usize>; 2],
    pub anisotropy: Option<usize>,
    /// The base map's picture, if its alpha counts.
    alpha_image: Option<SharedImage>,
}

impl BoundMaps {
    pub fn only_base(&self) -> &[BoundMap] {
        &self.all[..usize::from(self.base.is_some())]
    }

    pub fn alpha(&self) -> MapAlpha {
        self.alpha_image.as_ref().map(SharedImage::alpha).unwrap_or_default()
    }

    #[inline(always)]
    pub fn has_coat_normal(&self) -> bool {
        matches!(self.layers, [.., Some(_)])
    }
}

/// The material less the maps that have no effect.
fn without_idle_maps(material: &Material) -> Material {
    let mut material = material.clone();
    if material.unlit {
        return Material {
            base_color_map: material.base_color_map,
            alpha_mode: material.alpha_mode,
            ..Material::default()
        };
    }
    let (has_sheen, has_coat) = (material.sheen_color != Vec3::ZERO, material.clearcoat > 0.0);
    for (map, matters) in [
        (&mut material.emissive_map, material.emissive != Vec3::ZERO),
        (&mut material.occlusion_map, material.occlusion_strength != 0.0),
        (&mut material.transmission_map, material.transmission > 0.0),
        (&mut material.thickness_map, material.thickness > 0.0),
        (&mut material.diffuse_transmission_map, material.diffuse_transmission > 0.0),
        (&mut material.diffuse_transmission_color_map, material.diffuse_transmission > 0.0),
        (&mut material.iridescence_map, material.iridescence > 0.0),
        (&mut material.iridescence_thickness_map, material.iridescence > 0.0),
        (&mut material.anisotropy_map, material.anisotropy > 0.0),
        (&mut material.sheen_color_map, has_sheen),
        (&mut material.sheen_roughness_map, has_sheen),
        (&mut material.clearcoat_map, has_coat),
        (&mut material.clearcoat_roughness_map, has_coat),
        (&mut material.clearcoat_normal_map, has_coat),
    ] {
        *map = map.filter(|_| matters);
    }
    material
}

/// Binds the maps of materials that index the same images, so that each distinct texture is made once.
pub struct MapBinder<'a> {
    images: &'a [SharedImage],
    /// Images that other materials may combine in other ways are not packed, or each pairing would need a texture.
    packs: bool,
    packed: HashMap<Swizzle, Arc<LazyTexture>>,
}

impl<'a> MapBinder<'a> {
    pub fn new(images: &'a [SharedImage], packs: bool) -> Self {
        Self { images, packs, packed: HashMap::new() }
    }

    fn can_pack(&self, a: &TextureRef, b: &TextureRef) -> bool {
        let size = |map: &TextureRef| self.images[map.image].pixels().dimensions();
        TextureRef { image: b.image, ..*a } == *b && size(a) == size(b) && (self.packs || a.image == b.image)
    }

    pub fn bind_all(&mut self, material: &Material) -> BoundMaps {
        let material = &without_idle_maps(material);
        let whole = |map: TextureRef, encoding| (map, unpacked(map.image, encoding));
        let mut colors = [
            (ScalarSource::BaseAlpha, material.base_color_map.map(|map| whole(map, Encoding::Srgb))),
            (ScalarSource::NormalAlpha, material.normal_map.map(|map| whole(map, Encoding::Linear))),
            (ScalarSource::EmissiveAlpha, material.emissive_map.map(|map| whole(map, Encoding::Srgb))),
        ];
        let mut maps = BoundMaps::default();
        let mut free = [material.alpha_mode == AlphaMode::Opaque, true, true].map(|is_free| is_free && self.packs);
        // Finds a ride for each of a map's channels, or for none.
        let mut ride = |map: &TextureRef, channels: &[usize], sources: &mut [ScalarSource; 3]| {
            let seats = (0..3)
                .filter(|&seat| free[seat] && colors[seat].1.is_some_and(|(color, _)| self.can_pack(&color, map)));
            let seats: Vec<_> = seats.take(channels.len()).collect();
            for (&seat, &channel) in seats.iter().zip(channels).filter(|_| seats.len() == channels.len()) {
                if let (source, Some((_, swizzle))) = &mut colors[seat] {
                    (free[seat], sources[channel], swizzle[3]) =
                        (false, *source, (map.image, channel, Encoding::Linear));
                }
            }
            seats.len() == channels.len()
        };
        let mut packed = material
            .metallic_roughness_map
            .filter(|map| !ride(map, &[1, 2], &mut maps.sources))
            .map(|map| whole(map, Encoding::Linear));
        let mut occlusion = None;
        if packed.is_some() {
            maps.sources[1..].fill(ScalarSource::Packed);
        }
        if let Some(map) = material.occlusion_map {
            if let Some((_, swizzle)) = packed.as_mut().filter(|(packed, _)| self.can_pack(packed, &map)) {
                (maps.sources[0], swizzle[0]) = (ScalarSource::Packed, (map.image, 0, Encoding::Linear));
            } else if !ride(&map, &[0], &mut maps.sources) {
                (maps.sources[0], occlusion) = (ScalarSource::Own, Some(whole(map, Encoding::Linear)));
            }
        }
        [maps.base, maps.normal, maps.emissive, maps.packed, maps.occlusion] =
            [colors[0].1, colors[1].1, colors[2].1, packed, occlusion]
                .map(|planned| planned.map(|(map, swizzle)| self.bind(&map, swizzle, &mut maps)));
        let (linear, srgb) = (Encoding::Linear, Encoding::Srgb);
        let mut bind =
            |(map, encoding): (Option<TextureRef>, _)| Some(self.bind(&map?, whole(map?, encoding).1, &mut maps));
        let layers = [
            (material.specular_map, linear),
            (material.specular_color_map, srgb),
            (material.transmission_map, linear),
            (material.sheen_color_map, srgb),
            (material.sheen_roughness_map, linear),
            (material.clearcoat_map, linear),
            (material.clearcoat_roughness_map, linear),
            (material.clearcoat_normal_map, linear),
        ]
        .map(&mut bind);
        let [thickness, anisotropy] = [material.thickness_map, material.anisotropy_map].map(|map| bind((map, linear)));
        let iridescence = [material.iridescence_map, material.iridescence_thickness_map].map(|map| bind((map, linear)));
        let diffuse_transmission =
            [(material.diffuse_transmission_map, linear), (material.diffuse_transmission_color_map, srgb)].map(bind);
        let alpha_map = material.base_color_map.filter(|_| material.alpha_mode != AlphaMode::Opaque);
        let alpha_image = alpha_map.map(|map| self.images[map.image].clone());
        BoundMaps { layers, thickness, diffuse_transmission, iridescence, anisotropy, alpha_image, ..maps }
    }

    fn texture(&mut self, swizzle: Swizzle) -> Arc<LazyTexture> {
        let (image, _, encoding) = swizzle[0];
        if swizzle == unpacked(image, encoding) {
            return self.images[image].texture(encoding).clone();
        }
        let channel = |(image, channel, encoding): (usize, _, _)| Channel {
            image: self.images[image].pixels().clone(),
            channel,
            encoding,
        };
        self.packed.entry(swizzle).or_insert_with(|| Arc::new(LazyTexture::new(swizzle.map(channel)))).clone()
    }

    fn bind(&mut self, map: &TextureRef, swizzle: Swizzle, BoundMaps { uv_sets, all, .. }: &mut BoundMaps) -> usize {
        let uv = uv_sets.iter().position(|&set| set == map.uv_set).unwrap_or_else(|| {
            uv_sets.push(map.uv_set);
            uv_sets.len() - 1
        });
        all.push(BoundMap {
            texture: self.texture(swizzle),
            sampler: map.sampler,
            uv,
            transform: Some(map.uv_transform).filter(|&transform| transform != Affine2::IDENTITY),
        });
        all.len() - 1
    }
}

fn unpacked(image: usize, encoding: Encoding) -> Swizzle {
    [0, 1, 2, 3].map(|channel| (image, channel, if channel < 3 { encoding } else { Encoding::Linear }))
}
