//! Static batching: consecutive small meshes of one material become one multi-draw.
//!
//! They keep their order and their matrices, so no pixel changes, and a move leaves the batches as they are.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use super::{DrawList, InstanceGroup};
use crate::parallel;
use crate::pipeline::PipelineError;
use crate::render::assets::{PreparedMesh, SharedMaterial};
use crate::scene::{Primitive, PrimitiveKind};

/// A larger mesh gains more from clusters of its own.
const MOST_TRIANGLES: usize = 128;
const FEWEST_MESHES: usize = 8;
const MOST_MESHES: usize = 1024;
/// Joining takes about one frame's time, so it waits until a list has been drawn, or will be, this often.
const FRAMES_TO_REPAY: usize = 4;

#[derive(Default)]
pub struct Batches {
    frames: AtomicUsize,
    groups: OnceLock<Vec<InstanceGroup>>,
}

impl DrawList {
    /// The groups in batches, once those are made.
    pub fn batched(&self) -> &[InstanceGroup] {
        self.batches.groups.get().unwrap_or(&self.groups)
    }

    /// Counts some frames toward making the batches.
    pub(super) fn warm_batches(&self, frames: usize) -> Result<(), PipelineError> {
        let Batches { frames: so_far, groups } = &*self.batches;
        if groups.get().is_some() || frames.saturating_add(so_far.fetch_add(1, Relaxed)) < FRAMES_TO_REPAY {
            return Ok(());
        }
        let runs = self.groups.chunk_by(|a, b| self.kind_of(a).is_some_and(|kind| Some(kind) == self.kind_of(b)));
        let runs: Vec<_> = runs.flat_map(|run| run.chunks(MOST_MESHES)).collect();
        let long = runs.iter().filter(|run| run.len() >= FEWEST_MESHES);
        let (mut joined, mut batched) =
            (parallel::try_map(long.collect::<Vec<_>>(), |run| join(run))?.into_iter(), Vec::new());
        for run in runs {
            if run.len() >= FEWEST_MESHES { batched.extend(joined.next()) } else { batched.extend_from_slice(run) }
        }
        _ = groups.set(batched);
        Ok(())
    }

    /// What the groups of a batch have in common, or `None` if this one cannot be in any.
    fn kind_of(&self, group: &InstanceGroup) -> Option<impl PartialEq> {
        let [shape] = &group.mesh.drawn().primitives[..] else { return None };
        let is_small = shape.element_count() <= MOST_TRIANGLES && shape.positions.len() <= 3 * MOST_TRIANGLES;
        let material = self.materials[group.materials.start].as_ref();
        // Glass is several draws, whose turns would change where two meshes coincide.
        let is_glass = material.is_some_and(|shared| shared.material().transmission > 0.0);
        let attributes = [shape.normals.is_empty(), shape.tangents.is_empty(), shape.colors.is_empty()];
        // Its least alpha may choose how a mesh is blended.
        let look =
            (material.map(SharedMaterial::address), group.mesh.least_alpha(0), group.mirrored, group.casts_shadow);
        let can_join = shape.kind == PrimitiveKind::Triangles
            && group.instances.len() == 1
            && shape.uv_sets.iter().all(|set| !set.is_empty());
        (is_small && can_join && !is_glass).then_some((look, attributes, shape.uv_sets.len()))
    }
}

fn join(run: &[InstanceGroup]) -> Result<InstanceGroup, PipelineError> {
    let (mut all, mut indices) = (Primitive::default(), Vec::new());
    let shapes = run.iter().map(|group| &group.mesh.drawn().primitives[0]);
    for shape in shapes.clone() {
        indices.extend(
            (0..3 * shape.element_count()).map(|corner| (all.positions.len() + shape.vertex_at(corner)) as u32),
        );
        all.positions.extend(&shape.positions);
        all.normals.extend(&shape.normals);
        all.tangents.extend(&shape.tangents);
        all.colors.extend(&shape.colors);
        all.uv_sets.resize(shape.uv_sets.len(), Vec::new());
        all.uv_sets.iter_mut().zip(&shape.uv_sets).for_each(|(all, set)| all.extend(set));
    }
    let lengths = shapes.map(|shape| shape.element_count() as u32);
    let mesh = Arc::new(PreparedMesh::joined(Primitive { indices: Some(indices), ..all }, lengths, &run[0].mesh)?);
    let first = run[0].instances.start;
    Ok(InstanceGroup { mesh, instances: first..first + run.len(), ..run[0].clone() })
}
