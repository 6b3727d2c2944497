//! A scene in the form that is quick to draw: textures, clusters, and placements grouped into instanced draws.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat3, Mat3, Vec3};
use rayon::prelude::*;

use super::RenderError;
use super::maps::{self, Maps};
use crate::pipeline::{Clusters, Draw, Topology};
use crate::scene::{Bounds, Mesh, Pose, Primitive, PrimitiveKind, Scene};
use crate::texture::Texture;

/// Clusters repay their making when a mesh is drawn about this many times.
const DRAWS_TO_REPAY_CLUSTERS: usize = 8;

/// What a placement needs in a shader, apart from the camera.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Instance {
    /// For normals and for tangents. Both are scaled to keep lengths near 1.
    pub normal_matrix: Mat3,
    pub tangent_matrix: Mat3,
    pub part_id: u32,
}

/// Placements of one mesh that are drawn together.
#[derive(Debug)]
pub(super) struct Batch {
    pub mesh: usize,
    pub deformed: Option<Arc<Mesh>>,
    pub mirrored: bool,
    /// A range of the scene's instances.
    pub instances: Range<usize>,
}

/// A scene with everything worked out that does not depend on the camera. Draw it from any number of threads.
#[derive(Debug)]
pub struct PreparedScene {
    scene: Arc<Scene>,
    frames: usize,
    pub(super) textures: Vec<Texture>,
    /// For each material.
    pub(super) maps: Vec<Maps>,
    /// For each primitive of each mesh, once they are worth making.
    clusters: Vec<Option<Vec<Clusters>>>,
    /// The box around each mesh, in its own space.
    mesh_boxes: Vec<Option<[Vec3; 2]>>,
    pub(super) batches: Vec<Batch>,
    pub(super) world_from_local: Vec<DAffine3>,
    pub(super) instances: Vec<Instance>,
    /// A box that holds the whole pose, though not tightly.
    pub(super) bounds: Option<Bounds>,
}

impl PreparedScene {
    /// Prepares a scene at rest, for drawing about `frames` times. That number changes only the speed.
    pub fn new(scene: impl Into<Arc<Scene>>, frames: usize) -> Result<Self, RenderError> {
        let scene: Arc<Scene> = scene.into();
        scene.validate()?;
        let (textures, (pose, mesh_boxes)) = rayon::join(
            || maps::prepare(&scene),
            || (scene.pose(None), scene.meshes.par_iter().map(mesh_box).collect()),
        );
        let ((maps, textures), clusters) = (textures?, vec![None; scene.meshes.len()]);
        let (batches, world_from_local, instances) = Default::default();
        let mut prepared = Self {
            scene,
            frames,
            textures,
            maps,
            clusters,
            mesh_boxes,
            batches,
            world_from_local,
            instances,
            bounds: None,
        };
        prepared.set_pose(&pose)?;
        Ok(prepared)
    }

    /// The scene.
    pub fn scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    /// Moves the scene into one of its own poses.
    pub fn set_pose(&mut self, pose: &Pose) -> Result<(), RenderError> {
        let (mut members, mut known): (Vec<Vec<usize>>, _) = (Vec::new(), HashMap::new());
        self.batches.clear();
        for (index, placement) in pose.placements.iter().enumerate() {
            let mirrored = DMat3::from_mat4(placement.world_from_local).determinant() < 0.0;
            let batch = *known
                .entry((placement.mesh, placement.deformed.as_ref().map(Arc::as_ptr), mirrored))
                .or_insert_with(|| {
                    self.batches.push(Batch {
                        mesh: placement.mesh,
                        deformed: placement.deformed.clone(),
                        mirrored,
                        instances: 0..0,
                    });
                    members.push(Vec::new());
                    members.len() - 1
                });
            members[batch].push(index);
        }
        self.world_from_local.clear();
        self.instances.clear();
        self.bounds = None;
        for (batch, members) in self.batches.iter_mut().zip(members) {
            let mesh_box = batch.deformed.as_deref().map_or(self.mesh_boxes[batch.mesh], mesh_box);
            batch.instances = self.instances.len()..self.instances.len() + members.len();
            for placement in members.into_iter().map(|index| &pose.placements[index]) {
                let matrix = DAffine3::from_mat4(placement.world_from_local);
                self.world_from_local.push(matrix);
                self.instances.push(Instance::new(matrix.matrix3, batch.mirrored, placement.part));
                self.bounds = self
                    .bounds
                    .into_iter()
                    .chain(mesh_box.and_then(|corners| placed_box(corners, matrix)))
                    .reduce(Bounds::union);
            }
        }
        self.make_clusters()
    }

    fn make_clusters(&mut self) -> Result<(), RenderError> {
        let mut draws = vec![0usize; self.clusters.len()];
        self.batches
            .iter()
            .filter(|batch| batch.deformed.is_none())
            .for_each(|batch| draws[batch.mesh] += batch.instances.len());
        (self.clusters.par_iter_mut().zip(&self.scene.meshes).zip(draws)).try_for_each(|((clusters, mesh), draws)| {
            if clusters.is_none() && draws.saturating_mul(self.frames) >= DRAWS_TO_REPAY_CLUSTERS {
                let made = mesh
                    .primitives
                    .par_iter()
                    .map(|primitive| Clusters::new(&plain_draw(primitive), &primitive.positions));
                *clusters = Some(made.collect::<Result<_, _>>()?);
            }
            Ok(())
        })
    }

    /// Each primitive of a batch, with its draw in the default state.
    pub(super) fn draws<'a>(&'a self, batch: &'a Batch) -> impl Iterator<Item = (&'a Primitive, Draw<'a>)> {
        let mesh = batch.deformed.as_deref().unwrap_or(&self.scene.meshes[batch.mesh]);
        let clusters = self.clusters[batch.mesh].as_ref().filter(|_| batch.deformed.is_none());
        mesh.primitives.iter().enumerate().map(move |(index, primitive)| {
            let draw = plain_draw(primitive).instances(batch.instances.len());
            (primitive, clusters.map_or(draw, |clusters| draw.clustered(&clusters[index])))
        })
    }
}

impl Instance {
    fn new(linear: DMat3, mirrored: bool, part: usize) -> Self {
        let unit = |matrix: DMat3| {
            let largest =
                matrix.to_cols_array().into_iter().fold(f64::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
            matrix / largest
        };
        // Cofactors are the inverse transpose up to scale, and still hold for a matrix that flattens the mesh.
        let tangents @ DMat3 { x_axis: x, y_axis: y, z_axis: z } = unit(linear);
        let normals = unit(DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y))) * if mirrored { -1.0 } else { 1.0 };
        Self { normal_matrix: normals.as_mat3(), tangent_matrix: tangents.as_mat3(), part_id: part as u32 + 1 }
    }
}

fn plain_draw(primitive: &Primitive) -> Draw<'_> {
    let topology = match primitive.kind {
        PrimitiveKind::Points => Topology::Points,
        PrimitiveKind::Lines => Topology::Lines,
        PrimitiveKind::Triangles => Topology::Triangles,
    };
    primitive
        .indices
        .as_ref()
        .map_or(Draw::new(topology, primitive.positions.len()), |indices| Draw::indexed(topology, indices))
}

fn mesh_box(mesh: &Mesh) -> Option<[Vec3; 2]> {
    let union = |[low, high]: [Vec3; 2], other: [Vec3; 2]| [low.min(other[0]), high.max(other[1])];
    let pieces = mesh.primitives.par_iter().flat_map(|primitive| primitive.positions.par_chunks(1 << 15));
    pieces
        .filter_map(|points| points.iter().filter(|point| point.is_finite()).map(|&point| [point; 2]).reduce(union))
        .reduce_with(union)
}

fn placed_box([low, high]: [Vec3; 2], matrix: DAffine3) -> Option<Bounds> {
    let (low, high) = (low.as_dvec3(), high.as_dvec3());
    let (centre, reach) = (matrix.transform_point3((low + high) / 2.0), matrix.matrix3.abs() * (high - low) / 2.0);
    (centre + reach).is_finite().then_some(Bounds { min: centre - reach, max: centre + reach })
}
