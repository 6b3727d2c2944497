//! Adds up what a document would expand to, before any of it is read.
//!
//! A few bytes of JSON can name one accessor many times, or an accessor with no data at all, so the size of the file
//! bounds nothing. Indices that point nowhere count as zero here and are reported when they are read.

use super::hierarchy::Hierarchy;
use super::schema::{Document, Primitive, Whole};
use crate::formats::limits;

/// An attribute in memory takes at most four `f32`.
const ATTRIBUTE_BYTES: u128 = 16;

pub fn check(document: &Document, hierarchy: &Hierarchy, binary_bytes: usize) -> Result<(), String> {
    let count = |accessor: Option<&Whole>| {
        accessor.and_then(|index| document.accessors.get(index.0)).map_or(0, |accessor| accessor.count.0 as u128)
    };
    let size = |primitive: &Primitive| {
        let stored = count(primitive.attributes.get("POSITION"));
        let listed = if primitive.indices.is_some() { count(primitive.indices.as_ref()) } else { stored };
        let corners = if matches!(primitive.mode, Some(Whole(2 | 3 | 5 | 6))) { 3 * listed } else { listed };
        let is_flat = !primitive.attributes.contains_key("NORMAL") && primitive.mode.is_none_or(|mode| mode.0 >= 4);
        let vertices = match () {
            () if super::mesh::draco_of(primitive).is_some() && !is_flat => stored,
            () if is_flat => corners,
            () => stored.min(listed),
        };
        let attributes = primitive.attributes.len() + primitive.targets.iter().map(|t| t.len()).sum::<usize>();
        [vertices, corners, vertices * attributes as u128 * ATTRIBUTE_BYTES + corners * 4]
    };

    let (mut corners, mut bytes) = (0, 0);
    let mut vertices = vec![0; document.meshes.len()];
    for &mesh in &hierarchy.meshes {
        for [its_vertices, its_corners, its_bytes] in document.meshes[mesh].primitives.iter().map(size) {
            (vertices[mesh], corners, bytes) =
                (vertices[mesh] + its_vertices, corners + its_corners, bytes + its_bytes);
        }
    }
    limits::VERTICES.check(vertices.iter().sum::<u128>())?;
    limits::ELEMENTS.check(corners / 3)?;
    limits::MATERIALS.check(document.materials.len())?;

    let morphs: Vec<_> = document.meshes.iter().map(|m| m.primitives.iter().any(|p| !p.targets.is_empty())).collect();
    let (mut nodes, mut deformed) = (document.nodes.len() as u128, 0);
    for (node, _) in document.nodes.iter().zip(&hierarchy.shown).filter(|&(_, &shown)| shown) {
        let Some(Whole(mesh)) = node.mesh else { continue };
        let instancing = node.extensions.iter().flat_map(|extensions| extensions.instancing.attributes.values());
        nodes += instancing.map(|accessor| count(Some(accessor))).max().unwrap_or(0);
        let joints = node.skin.and_then(|skin| document.skins.get(skin.0)).map(|skin| skin.joints.len() as u128);
        if joints.is_some() || morphs[mesh] {
            deformed += vertices[mesh] + joints.unwrap_or(0);
        }
    }
    limits::NODES.check(nodes)?;
    limits::DEFORMED_VERTICES.check(deformed)?;

    for animation in document.animations.iter() {
        for sampler in animation.channels.iter().filter_map(|channel| animation.samplers.get(channel.sampler.0)) {
            bytes += 8 * count(Some(&sampler.input)) + 32 * count(Some(&sampler.output));
        }
    }
    for view in document.buffer_views.iter().filter_map(super::buffers::meshopt_of) {
        bytes = bytes.saturating_add(view.count.0 as u128 * view.byte_stride.0 as u128);
    }
    let stored_images = document.images.iter().filter_map(|image| document.buffer_views.get(image.buffer_view?.0));
    bytes = bytes.saturating_add(stored_images.map(|view| view.byte_length.0 as u128).sum());
    limits::DECOMPRESSED_BYTES.check(bytes.saturating_sub(binary_bytes as u128)).map(drop)
}
