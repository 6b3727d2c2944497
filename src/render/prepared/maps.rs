//! Turns materials' maps into as few textures as will hold them.
//!
//! Sampling costs the same for one channel as for four, so single-channel maps ride in the spare alpha of colour maps
//! that lie the same way. Channels are filtered apart, so this changes no pixel.

use std::collections::HashMap;

use glam::{Affine2, Vec3};

use super::opacity::MapAlpha;
use super::textures::{Recipe, Textures};
use crate::scene::{AlphaMode, Map, Material, Scene};
use crate::texture::{Encoding, Sampler};

/// The most UV sets that one material can use.
pub const UV_SETS: usize = 3;

/// A texture and the way it lies on a surface.
#[derive(Clone, Copy, Debug)]
pub struct BoundMap {
    pub texture: usize,
    pub sampler: Sampler,
    /// An index into [`BoundMaps::uv_sets`].
    pub uv: usize,
    pub transform: Option<Affine2>,
}

/// Where a single-channel map's value is found.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Source {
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
#[derive(Clone, Debug, Default)]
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
    pub sources: [Source; 3],
    /// Specular and its colour; transmission; the sheen's colour and roughness; the coat, its roughness and normal.
    pub layers: [Option<usize>; 8],
    pub alpha: MapAlpha,
}

impl BoundMaps {
    pub fn only_base(&self) -> &[BoundMap] {
        &self.all[..usize::from(self.base.is_some())]
    }

    #[inline(always)]
    pub fn has_coat_normal(&self) -> bool {
        matches!(self.layers, [.., Some(_)])
    }
}

/// Plans every material's maps, so that each distinct texture is made once.
pub fn plan(scene: &Scene) -> (Vec<BoundMaps>, Textures) {
    let mut planner = Planner { scene, recipes: Vec::new(), known: HashMap::new(), alphas: HashMap::new() };
    let maps = scene.materials.iter().map(|material| planner.plan(&without_idle_maps(material))).collect();
    (maps, Textures::new(planner.recipes))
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

struct Planner<'a> {
    scene: &'a Scene,
    recipes: Vec<Recipe>,
    known: HashMap<Recipe, usize>,
    alphas: HashMap<usize, MapAlpha>,
}

impl Planner<'_> {
    fn lie_alike(&self, a: &Map, b: &Map) -> bool {
        Map { image: b.image, ..*a } == *b
            && self.scene.images[a.image].dimensions() == self.scene.images[b.image].dimensions()
    }

    fn plan(&mut self, material: &Material) -> BoundMaps {
        let whole = |map: Map, encoding| {
            (map, [0, 1, 2, 3].map(|c| (map.image, c, if c < 3 { encoding } else { Encoding::Linear })))
        };
        let mut colors = [
            (Source::BaseAlpha, material.base_color_map.map(|map| whole(map, Encoding::Srgb))),
            (Source::NormalAlpha, material.normal_map.map(|map| whole(map, Encoding::Linear))),
            (Source::EmissiveAlpha, material.emissive_map.map(|map| whole(map, Encoding::Srgb))),
        ];
        let mut maps = BoundMaps::default();
        let mut free = [material.alpha_mode == AlphaMode::Opaque, true, true];
        // Finds a ride for each of a map's channels, or for none.
        let mut ride = |map: &Map, channels: &[usize], sources: &mut [Source; 3]| {
            let seats = (0..3)
                .filter(|&seat| free[seat] && colors[seat].1.is_some_and(|(color, _)| self.lie_alike(&color, map)));
            let seats: Vec<_> = seats.take(channels.len()).collect();
            for (&seat, &channel) in seats.iter().zip(channels).filter(|_| seats.len() == channels.len()) {
                if let (source, Some((_, recipe))) = &mut colors[seat] {
                    (free[seat], sources[channel], recipe[3]) =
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
            maps.sources[1..].fill(Source::Packed);
        }
        if let Some(map) = material.occlusion_map {
            if let Some((_, recipe)) = packed.as_mut().filter(|(packed, _)| self.lie_alike(packed, &map)) {
                (maps.sources[0], recipe[0]) = (Source::Packed, (map.image, 0, Encoding::Linear));
            } else if !ride(&map, &[0], &mut maps.sources) {
                (maps.sources[0], occlusion) = (Source::Own, Some(whole(map, Encoding::Linear)));
            }
        }
        [maps.base, maps.normal, maps.emissive, maps.packed, maps.occlusion] =
            [colors[0].1, colors[1].1, colors[2].1, packed, occlusion]
                .map(|planned| planned.map(|(map, recipe)| self.bind(&map, recipe, &mut maps)));
        let (linear, srgb) = (Encoding::Linear, Encoding::Srgb);
        maps.layers = [
            (material.specular_map, linear),
            (material.specular_color_map, srgb),
            (material.transmission_map, linear),
            (material.sheen_color_map, srgb),
            (material.sheen_roughness_map, linear),
            (material.clearcoat_map, linear),
            (material.clearcoat_roughness_map, linear),
            (material.clearcoat_normal_map, linear),
        ]
        .map(|(map, encoding)| map.map(|map| self.bind(&map, whole(map, encoding).1, &mut maps)));
        if let Some(map) = material.base_color_map.filter(|_| material.alpha_mode != AlphaMode::Opaque) {
            maps.alpha = *self.alphas.entry(map.image).or_insert_with(|| MapAlpha::new(&self.scene.images[map.image]));
        }
        maps
    }

    fn bind(&mut self, map: &Map, recipe: Recipe, BoundMaps { uv_sets, all, .. }: &mut BoundMaps) -> usize {
        let texture = *self.known.entry(recipe).or_insert_with(|| {
            self.recipes.push(recipe);
            self.recipes.len() - 1
        });
        let uv = uv_sets.iter().position(|&set| set == map.uv_set).unwrap_or_else(|| {
            uv_sets.push(map.uv_set);
            uv_sets.len() - 1
        });
        all.push(BoundMap {
            texture,
            sampler: map.sampler,
            uv,
            transform: Some(map.uv_transform).filter(|&transform| transform != Affine2::IDENTITY),
        });
        all.len() - 1
    }
}
