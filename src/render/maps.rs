//! Turns materials' maps into as few textures as will hold them.
//!
//! Sampling costs the same for one channel as for four, so single-channel maps ride in the spare alpha of colour maps
//! that lie the same way. Channels are filtered apart, so this changes no pixel.

use std::collections::HashMap;

use glam::Affine2;
use rayon::prelude::*;

use crate::scene::{AlphaMode, Map, Material, Scene};
use crate::texture::{Channel, Encoding, Sampler, Texture, TextureError};

/// The most UV sets that one material can use. Maps on further sets use the last of these.
pub const UV_SETS: usize = 3;

/// For each of a texture's channels: the image, its channel and their encoding.
type Recipe = [(usize, usize, Encoding); 4];

/// A texture and the way it lies on a surface.
#[derive(Clone, Copy, Debug)]
pub struct BoundMap {
    pub texture: usize,
    pub sampler: Sampler,
    /// An index into [`Maps::uv_sets`].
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
    /// In [`Maps::packed`]: occlusion in red, roughness in green and metalness in blue.
    Packed,
    /// In the red of [`Maps::occlusion`].
    Own,
}

/// One material's maps.
#[derive(Clone, Debug, Default)]
pub struct Maps {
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
}

/// Plans every material's maps, then makes each distinct texture once.
pub fn prepare(scene: &Scene) -> Result<(Vec<Maps>, Vec<Texture>), TextureError> {
    let mut planner = Planner { scene, recipes: Vec::new(), known: HashMap::new() };
    let maps = scene.materials.iter().map(|material| planner.plan(material)).collect();
    let textures = planner.recipes.par_iter().map(|recipe| {
        Texture::from_channels(recipe.map(|(image, channel, encoding)| Channel {
            image: &scene.images[image],
            channel,
            encoding,
        }))
    });
    Ok((maps, textures.collect::<Result<_, _>>()?))
}

struct Planner<'a> {
    scene: &'a Scene,
    recipes: Vec<Recipe>,
    known: HashMap<Recipe, usize>,
}

impl Planner<'_> {
    fn lie_alike(&self, a: &Map, b: &Map) -> bool {
        Map { image: b.image, ..*a } == *b
            && self.scene.images[a.image].dimensions() == self.scene.images[b.image].dimensions()
    }

    fn plan(&mut self, material: &Material) -> Maps {
        let whole = |map: Map, encoding| {
            (map, [0, 1, 2, 3].map(|c| (map.image, c, if c < 3 { encoding } else { Encoding::Linear })))
        };
        let mut colors = [
            (Source::BaseAlpha, material.base_color_map.map(|map| whole(map, Encoding::Srgb))),
            (Source::NormalAlpha, material.normal_map.map(|map| whole(map, Encoding::Linear))),
            (Source::EmissiveAlpha, material.emissive_map.map(|map| whole(map, Encoding::Srgb))),
        ];
        let mut maps = Maps::default();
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
            [colors[0].1, colors[1].1, colors[2].1, packed, occlusion].map(|planned| {
                planned.map(|(map, recipe)| {
                    maps.all.push(self.bind(&map, recipe, &mut maps.uv_sets));
                    maps.all.len() - 1
                })
            });
        maps
    }

    fn bind(&mut self, map: &Map, recipe: Recipe, uv_sets: &mut Vec<usize>) -> BoundMap {
        let texture = *self.known.entry(recipe).or_insert_with(|| {
            self.recipes.push(recipe);
            self.recipes.len() - 1
        });
        if !uv_sets.contains(&map.uv_set) && uv_sets.len() < UV_SETS {
            uv_sets.push(map.uv_set);
        }
        let uv = uv_sets.iter().position(|&set| set == map.uv_set).unwrap_or(UV_SETS - 1);
        BoundMap {
            texture,
            sampler: map.sampler,
            uv,
            transform: Some(map.uv_transform).filter(|&transform| transform != Affine2::IDENTITY),
        }
    }
}
