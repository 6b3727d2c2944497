//! What happens to every reader's scene: it is checked, its pictures are decoded and its normals and tangents
//! are completed.

use std::collections::HashMap;

use glam::{DVec3, Vec3};

use super::{Context, LoadError, WantedMaps, limits};
use crate::parallel;
use crate::scene::{Material, Primitive, PrimitiveKind, Scene, TextureRef};

/// What making tangents takes at its peak.
const TANGENT_BYTES_PER_TRIANGLE: usize = 100;

pub(super) fn finish(mut scene: Scene, context: &mut Context) -> Result<Scene, LoadError> {
    check_size(&scene, context)?;
    let wanted = keep_wanted_maps(&mut scene, context.maps);
    let wants_tangents = context.maps == WantedMaps::All;
    context
        .reserve(if wants_tangents { bytes_for_tangents(&scene) } else { 0 })
        .map_err(|spent| context.error(spent))?;
    let primitives: Vec<_> = scene.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives).collect();
    let (decoded, ()) = parallel::join(
        || context.images.decode(&wanted, context.files),
        || parallel::for_each(primitives, |primitive| complete_vertices(primitive, &scene.materials, wants_tangents)),
    );
    let decoded = decoded.map_err(|message| context.error(message))?;
    decoded.warnings.into_iter().for_each(|fault| context.warn_of_file(fault));

    let mut indices = HashMap::new();
    for material in &mut scene.materials {
        retain_maps(material, |request| {
            let image = decoded.images[request].as_ref()?;
            Some(*indices.entry(request).or_insert_with(|| {
                scene.images.push(image.clone());
                scene.images.len() - 1
            }))
        });
    }
    context.last_steps.drain(..).for_each(|step| step(&mut scene));
    scene.validate().map_err(|fault| context.error(fault))?;
    Ok(scene)
}

fn complete_vertices(primitive: &mut Primitive, materials: &[Material], wants_tangents: bool) {
    if primitive.normals.is_empty() {
        primitive.make_flat();
    }
    if let Some(material) = primitive.material.filter(|_| wants_tangents) {
        primitive.complete_tangents(&materials[material]);
    }
}

fn bytes_for_tangents(scene: &Scene) -> usize {
    let needs_tangents = |material: usize| scene.materials[material].tangent_frame().is_some();
    let primitives = scene.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let lacking = primitives.filter(|shape| shape.tangents.is_empty() && shape.material.is_some_and(needs_tangents));
    lacking.map(|shape| TANGENT_BYTES_PER_TRIANGLE * shape.element_count()).sum()
}

fn check_size(scene: &Scene, context: &Context) -> Result<(), LoadError> {
    let placed = scene.counts().elements();
    if placed == 0 {
        let reason = context.first_warning().map(|warning| format!(" ({})", warning.message)).unwrap_or_default();
        return Err(context.error(format!("there is nothing to draw: no triangles, lines or points{reason}")));
    }
    limits::PLACED_ELEMENTS.check(placed).map_err(|message| context.error(message))?;
    if scene.meshes.iter().flat_map(|mesh| &mesh.primitives).all(is_collapsed) {
        return Err(context.error("there is nothing to draw: no triangle has any area"));
    }
    Ok(())
}

/// Whether the primitive is triangles without area, which no pose can open.
fn is_collapsed(primitive: &Primitive) -> bool {
    let has_no_area = |triangle: usize| {
        let [a, b, c] = [0, 1, 2].map(|i| primitive.positions[primitive.vertex_at(3 * triangle + i)].as_dvec3());
        (b - a).cross(c - a) == DVec3::ZERO
    };
    let is_rigid = primitive.morph_targets.is_empty() && primitive.influence_sets.is_empty();
    primitive.kind == PrimitiveKind::Triangles && is_rigid && (0..primitive.element_count()).all(has_no_area)
}

/// Removes the maps that the picture will not need, and lists the images of the rest.
fn keep_wanted_maps(scene: &mut Scene, maps: WantedMaps) -> Vec<usize> {
    let mut used = vec![false; scene.materials.len()];
    for material in scene.meshes.iter().flat_map(|mesh| &mesh.primitives).filter_map(|p| p.material) {
        used[material] = true;
    }
    let mut wanted = vec![];
    for (material, used) in scene.materials.iter_mut().zip(used) {
        let base_color_map = material.base_color_map.filter(|_| used && maps != WantedMaps::None);
        if !used || maps != WantedMaps::All || material.unlit {
            retain_maps(material, |_| None);
        }
        material.base_color_map = base_color_map;
        wanted.extend(material.maps().map(|map| map.image));
    }
    wanted
}

/// Gives each map the image that `replace` returns, or removes it.
fn retain_maps(material: &mut Material, mut replace: impl FnMut(usize) -> Option<usize>) {
    let had_emissive_map = material.emissive_map.is_some();
    for slot in material.maps_mut() {
        *slot = slot.and_then(|map| Some(TextureRef { image: replace(map.image)?, ..map }));
    }
    // The factor beside an emissive map is usually white, which alone would light up the whole surface.
    if had_emissive_map && material.emissive_map.is_none() {
        material.emissive = Vec3::ZERO;
    }
}
