//! Estimates the memory that drawing a scene takes, so that a scene which would not fit is refused before it is prepared.
//!
//! The constants come from the peaks of real runs. They leave out what each thread takes for itself, since the number
//! of threads must not decide whether a model fails.

use std::collections::BTreeSet;
use std::fmt::Display;

use crate::formats::{Budget, LoadError};
use crate::render::{Edges, FrameLayers, Lighting, Settings, most_shadow_bytes};
use crate::scene::{Material, Mesh, Scene, TextureRef};

/// A mesh's place in one pose: its matrices, bounds and draws.
const PLACEMENT_BYTES: u64 = 600;
/// What is prepared for each primitive, and its draw.
const DRAW_BYTES: u64 = 1500;
/// Clusters, and the numbers in the bins.
const ELEMENT_BYTES: u64 = 16;
const EDGE_BYTES_PER_ELEMENT: u64 = 100;
/// A mip chain, with and without mip 0.
const TEXEL_BYTES: u64 = 14;
const SPARSE_TEXEL_BYTES: u64 = 4;
const SHADOW_MAP_BYTES: u64 = 16 << 20;
/// For each pixel of the canvas. What lies beyond glass takes this many times the bytes of a colour.
const OCCLUSION_BYTES: u64 = 5;
const GLASS_COLORS: u64 = 7;

/// Fails if a scene, what is prepared from it and its frames would together take more than `memory` bytes, by an
/// estimate. `None` is the [default](crate::formats::default_memory), and `model` names the scene in the error.
pub fn check_memory(
    scene: &Scene,
    settings: &Settings,
    layers: FrameLayers,
    memory: Option<u64>,
    model: impl Display,
) -> Result<(), LoadError> {
    let budget = Budget::new(memory);
    let prepared = geometry_bytes(scene, settings) + texture_bytes(scene, settings);
    let need = scene.bytes() + prepared + effect_bytes(scene, settings, layers) + frame_bytes(settings, layers);
    budget.reserve(need).or_else(|_| budget.check(model))
}

/// What a scene's glass and lamps add to each frame.
pub(super) fn effect_bytes(scene: &Scene, settings: &Settings, layers: FrameLayers) -> u64 {
    let has_glass = scene.materials.iter().any(|material| material.transmission > 0.0);
    let color = if layers.linear { 16 } else { 4 * u64::from(layers.color) };
    let lamps_cast = settings.look.shadows && settings.look.lighting.without_environment() == Lighting::File;
    let lamps = scene.nodes.iter().filter(|node| lamps_cast && node.light.is_some()).count();
    u64::from(has_glass) * GLASS_COLORS * color * area(settings.raster.canvas_size()) + most_shadow_bytes(lamps)
}

/// The layers of a frame, and a copy of each on its way to a file.
pub(super) fn frame_bytes(settings: &Settings, layers: FrameLayers) -> u64 {
    let sum =
        |sizes: &[(bool, u64)]| sizes.iter().filter(|(is_drawn, _)| *is_drawn).map(|(_, bytes)| bytes).sum::<u64>();
    let color = sum(&[(layers.color, 4), (layers.linear, 16)]);
    let others = sum(&[(layers.depth, 4), (layers.normals, 12), (layers.ids, 4)]);
    let supersampled = if settings.raster.supersample > 1 { color * area(settings.raster.canvas_size()) } else { 0 };
    let shadows = SHADOW_MAP_BYTES * (u64::from(settings.look.shadows) + u64::from(settings.look.ground));
    let has_occlusion = color > 0 && settings.look.occlusion > 0.0;
    // The map grows no finer once the shorter side is this long.
    let coarser = settings.raster.canvas_size().map(|side| u64::from(side.div_ceil(1536).max(1)));
    let occlusion =
        u64::from(has_occlusion) * OCCLUSION_BYTES * area(settings.raster.canvas_size()) / coarser[0].min(coarser[1]);
    // One frame of a sequence is written while the next is drawn.
    let frames = if settings.motion.frames == Some(1) { 1 } else { 2 };
    (frames + 1) * (color + others) * area(settings.raster.size) + frames * supersampled + shadows + occlusion
}

fn geometry_bytes(scene: &Scene, settings: &Settings) -> u64 {
    let mesh_bytes: Vec<_> = scene.meshes.iter().map(|mesh| mesh.bytes()).collect();
    let morphs = |mesh: usize| scene.meshes[mesh].primitives.iter().any(|shape| !shape.morph_targets.is_empty());
    let morphs: Vec<_> = (0..scene.meshes.len()).map(morphs).collect();
    let posed = scene.nodes.iter().map(|node| {
        let deformed = node.mesh.filter(|&mesh| node.skin.is_some() || morphs[mesh]).map_or(0, |mesh| mesh_bytes[mesh]);
        PLACEMENT_BYTES * node.instances.len().max(1) as u64 + deformed
    });
    let motion = &settings.motion;
    let poses = if motion.animation.is_some() || motion.start_seconds.is_some() { 2 } else { 1 };
    let per_element = ELEMENT_BYTES + if settings.look.edges == Edges::None { 0 } else { EDGE_BYTES_PER_ELEMENT };
    let stored = |mesh: &Mesh| per_element * mesh.counts().elements() + DRAW_BYTES * mesh.primitives.len() as u64;
    poses * posed.sum::<u64>() + scene.meshes.iter().map(stored).sum::<u64>()
}

fn texture_bytes(scene: &Scene, settings: &Settings) -> u64 {
    // Single channels ride in other maps' textures, so a picture makes a texture for each set of them.
    let textures_of = |material: &Material| {
        let riders = [material.occlusion_map, material.metallic_roughness_map].map(|map| map.map(|map| map.image));
        material.maps().map(|&TextureRef { image, .. }| (image, riders)).collect::<Vec<_>>()
    };
    let textures: BTreeSet<_> = scene.materials.iter().flat_map(textures_of).collect();
    let frames = settings.motion.frames.map_or(u64::MAX, u64::from);
    let pixels = area(settings.raster.canvas_size()).saturating_mul(frames);
    let bytes = |&(image, _): &(usize, _)| {
        let (width, height) = scene.images[image].dimensions();
        let texels = area([width, height]);
        let stores_mip_0 = width % 2 == 1 || height % 2 == 1 || texels / 2 <= pixels;
        texels * if stores_mip_0 { TEXEL_BYTES } else { SPARSE_TEXEL_BYTES }
    };
    textures.iter().map(bytes).sum()
}

fn area([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}
