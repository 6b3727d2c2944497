//! 3MF: the core, the materials and production extensions, and slicers' projects.
//!
//! `package` opens the archive, `xml` and `model` read its parts, and `layout` finds where each mesh stands.
//! Coordinates stay in the unit of the root part.

mod layout;
mod model;
mod package;
mod palette;
mod properties;
mod slicer;
mod xml;

use std::collections::HashMap;

use glam::{DAffine3, DVec3, Vec4};
use layout::{Key, Layout};
use model::Object;
use package::Package;
use palette::{Palette, Studio};
use rayon::prelude::*;
use slicer::Project;
use xml::Flaw;

use super::LoadError;
use super::loading::Context;
use super::meshes::{Built, Draft, NO_MATERIAL, localize, origin_for};
use crate::scene::weld::gather;
use crate::scene::{LocalTransform, Node, Part, Primitive, PrimitiveKind, Scene};

/// A name is copied to every build item of its object, so a huge one is cut.
const NAME_CHARS: usize = 256;

pub(super) fn read(bytes: &[u8], context: &mut Context) -> Result<Scene, LoadError> {
    let mut package = Package::new(bytes).map_err(|message| context.error(message))?;
    let layout = Layout::read(&mut package, context)?;
    let project = Project::read(&mut package).unwrap_or_else(|message| {
        context.warn(format!("the slicer's settings are ignored: {message}"));
        Project::default()
    });
    let placements = layout.placements(&project, context)?;

    // An object becomes one mesh, or one for each filament that it is printed in.
    let (mut numbers, mut drafts, mut palette) = (HashMap::new(), Vec::new(), Palette::default());
    for placement in &placements {
        numbers.entry((placement.object, placement.color)).or_insert_with(|| {
            let (key, object) = (placement.object, layout.object(placement.object));
            let mut draft = Draft::default();
            draft.primitive.indices = Some(object.triangles.indices.clone());
            draft.primitive.material =
                placement.color.map(|bits| palette.plain(bytemuck::cast::<_, Vec4>(bits)) as usize);
            let resources = &layout.models[key.0].resources;
            palette.paint(object, &mut draft, &mut Studio { part: key.0, resources, package: &mut package, context });
            apply_volumes(key, &mut draft, &project, &mut palette);
            warn_of_omissions(object, context);
            drafts.push((key, draft));
            drafts.len() - 1
        });
    }

    let mut scene = Scene { up: DVec3::Z, materials: palette.materials, ..Scene::default() };
    let mut origins = Vec::new();
    let built: Vec<_> =
        drafts.into_par_iter().with_max_len(1).map(|(key, draft)| (key, build(layout.object(key), draft))).collect();
    for (key, built) in built {
        let Object { name, line, .. } = layout.object(key);
        let built = built.map_err(|message| layout.error(key.0, Flaw { line: *line, message }, context))?;
        origins.push(built.origin);
        scene.meshes.push(built.into_mesh(name.clone(), context));
    }
    for placement in placements {
        let mesh = numbers[&(placement.object, placement.color)];
        let transform =
            LocalTransform::Matrix((placement.transform * DAffine3::from_translation(origins[mesh])).into());
        scene.nodes.push(Node { transform, mesh: Some(mesh), part: placement.item, ..Node::default() });
    }
    for item in &layout.models[0].build {
        let key = layout.target(0, item);
        let in_slicer = project.objects.get(&key.1).filter(|settings| key.0 == 0 && !settings.name.is_empty());
        let name = in_slicer.map_or(&layout.object(key).name, |settings| &settings.name);
        scene.parts.push(Part::new(name.chars().take(NAME_CHARS).collect::<String>()));
    }
    Ok(scene)
}

fn build(object: &Object, mut draft: Draft) -> Result<Built, String> {
    let position = |vertex: usize| object.positions[vertex];
    let mut built = Built::at(origin_for(object.positions.len(), position));
    draft.primitive.positions = localize(built.origin, object.positions.len(), position);
    let beams = (!object.beams.is_empty()).then(|| Primitive {
        kind: PrimitiveKind::Lines,
        indices: Some(object.beams.clone()),
        ..draft.primitive.clone()
    });
    built.add(draft)?;
    built.add(Draft { primitive: beams.unwrap_or_default(), ..Draft::default() })?;
    Ok(built)
}

/// Removes or colours the ranges of triangles that are a slicer's volumes, unless the model has its own colours.
fn apply_volumes((part, id): Key, draft: &mut Draft, project: &Project, palette: &mut Palette) {
    let is_plain = draft.materials.is_empty() && draft.primitive.material.is_none();
    let Some(settings) = project.objects.get(&id).filter(|_| part == 0 && is_plain) else { return };
    let count = draft.primitive.element_count();
    let (mut kept, mut materials, mut next) = (Vec::new(), Vec::new(), 0);
    for volume in &settings.volumes {
        let Some(range) = volume.triangles.clone() else { continue };
        // Volumes tile the mesh in order. Ranges that do not were written for another mesh.
        if range.start != next || range.end < next || range.end > count {
            return;
        }
        next = range.end;
        if !volume.is_hidden {
            kept.extend(range.start as u32..range.end as u32);
            materials
                .resize(kept.len(), project.color(settings, volume).map_or(NO_MATERIAL, |color| palette.plain(color)));
        }
    }
    if let Some(indices) = draft.primitive.indices.as_mut().filter(|_| next == count) {
        *indices = gather(indices.as_chunks::<3>().0, &kept).into_flattened();
        draft.materials = materials;
    }
}

fn warn_of_omissions(object: &Object, context: &mut Context) {
    if !object.beams.is_empty() {
        context.warn("the beams of a lattice are drawn as thin lines");
    }
    if object.triangles.is_painted {
        context.warn("colours painted on in a slicer are not drawn");
    }
}
