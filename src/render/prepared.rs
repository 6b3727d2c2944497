//! A scene in the form that is quick to draw: textures, clusters, and placements grouped into instanced draws.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat3, DVec3, Mat3, Vec3};
use rayon::prelude::*;

use super::edges::EdgeList;
use super::maps::{self, Maps, UV_SETS};
use super::opacity::least_vertex_alpha;
use super::shadows::Spares;
use super::textures::Textures;
use super::{Edges, Look, RenderError, Shading};
use crate::pipeline::{Clusters, Draw, Topology};
use crate::scene::{AlphaMode, Bounds, Mesh, Placement, Pose, PosedLight, Primitive, PrimitiveKind, Scene};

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

/// What is known about one of the scene's meshes, whatever the pose.
#[derive(Debug)]
pub(super) struct PreparedMesh {
    /// A copy with flat normals, if some of its triangles have none.
    flattened: Option<Mesh>,
    /// The box around it, in its own space.
    corners: Option<[Vec3; 2]>,
    /// These three have an item for each primitive. Clusters are made once they are worth it.
    clusters: Option<Vec<Clusters>>,
    edges: Vec<OnceLock<EdgeList>>,
    pub least_alphas: Vec<f32>,
}

/// A scene with everything worked out that does not depend on the camera. Draw it from any number of threads.
#[derive(Debug)]
pub struct PreparedScene {
    scene: Arc<Scene>,
    frames: usize,
    pub(super) textures: Textures,
    /// For each material.
    pub(super) maps: Vec<Maps>,
    pub(super) meshes: Vec<PreparedMesh>,
    pub(super) spares: Spares,
    pub(super) batches: Vec<Batch>,
    pub(super) world_from_local: Vec<DAffine3>,
    pub(super) instances: Vec<Instance>,
    pub(super) lights: Vec<PosedLight>,
    /// The materials that the pose shows.
    materials: Vec<usize>,
    /// A box that holds the whole pose, though not tightly.
    pub(super) bounds: Option<Bounds>,
    /// The last answer of [`Self::lowest`], and its question.
    lowest: Mutex<Option<(DVec3, f64)>>,
}

impl PreparedScene {
    /// Prepares a scene at rest, for drawing about `frames` times. That number changes only the speed.
    pub fn new(scene: impl Into<Arc<Scene>>, frames: usize) -> Result<Self, RenderError> {
        let scene: Arc<Scene> = scene.into();
        scene.validate()?;
        let ((maps, textures), (pose, meshes)) = rayon::join(
            || maps::plan(&scene),
            || (scene.pose(None), scene.meshes.par_iter().map(|mesh| PreparedMesh::new(mesh, &scene)).collect()),
        );
        let (spares, batches, world_from_local, instances, lights, materials, bounds, lowest) = Default::default();
        let mut prepared = Self {
            scene,
            frames,
            textures,
            maps,
            meshes,
            spares,
            batches,
            world_from_local,
            instances,
            lights,
            materials,
            bounds,
            lowest,
        };
        prepared.set_pose(&pose)?;
        Ok(prepared)
    }

    /// The scene.
    pub fn scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    /// Makes the textures and edge lists that only some looks need.
    ///
    /// [`draw`](Self::draw) does so itself. Call this before drawing on several threads, or each may repeat the work.
    pub fn prepare_for(&self, look: &Look) -> Result<(), RenderError> {
        if look.shading == Shading::Pbr {
            self.textures.make(
                &self.scene,
                self.materials.iter().flat_map(|&index| &self.maps[index].all).map(|map| map.texture),
            )?;
        }
        if look.edges != Edges::None {
            let mut sources: Vec<_> = (self.batches.iter())
                .flat_map(|batch| (0..self.meshes[batch.mesh].edges.len()).map(|index| [batch.mesh, index]))
                .filter(|&[mesh, index]| self.meshes[mesh].edges[index].get().is_none())
                .collect();
            sources.sort_unstable();
            sources.dedup();
            sources.into_par_iter().for_each(|source| _ = self.edge_list(source));
        }
        Ok(())
    }

    /// Moves the scene into one of its own poses. One that does not fit it is refused, and changes nothing.
    pub fn set_pose(&mut self, pose: &Pose) -> Result<(), RenderError> {
        let lights_exist = pose.lights.iter().all(|posed| posed.light < self.scene.lights.len());
        if !lights_exist || !pose.placements.iter().all(|placement| fits(placement, &self.scene)) {
            return Err(RenderError::ForeignPose);
        }
        self.materials = self.prepare_materials(pose)?;
        (self.lights, self.lowest) = (pose.lights.clone(), Mutex::default());
        self.group(pose);
        self.make_clusters()
    }

    /// Lists a pose's materials, and makes their base colours, which every pass may need.
    fn prepare_materials(&self, pose: &Pose) -> Result<Vec<usize>, RenderError> {
        let mut placed = vec![false; self.meshes.len()];
        pose.placements.iter().for_each(|placement| placed[placement.mesh] = true);
        let meshes = self.scene.meshes.iter().zip(placed).filter(|&(_, placed)| placed);
        let mut materials: Vec<_> =
            meshes.flat_map(|(mesh, _)| &mesh.primitives).filter_map(|primitive| primitive.material).collect();
        materials.sort_unstable();
        materials.dedup();
        if let Some(&material) = materials.iter().find(|&&index| self.maps[index].uv_sets.len() > UV_SETS) {
            let (name, count) = (self.scene.materials[material].name.clone(), self.maps[material].uv_sets.len());
            return Err(RenderError::UvSets { material, name, count });
        }
        self.textures.make(
            &self.scene,
            materials.iter().filter_map(|&index| Some(self.maps[index].all[self.maps[index].base?].texture)),
        )?;
        Ok(materials)
    }

    fn group(&mut self, pose: &Pose) {
        let (mut members, mut known): (Vec<Vec<usize>>, _) = (Vec::new(), HashMap::new());
        self.batches.clear();
        for (index, placement) in pose.placements.iter().enumerate() {
            let mirrored = DMat3::from_mat4(placement.world_from_local).determinant() < 0.0;
            let batch = *known
                .entry((placement.mesh, placement.deformed.as_ref().map(Arc::as_ptr), mirrored))
                .or_insert_with(|| {
                    self.batches.push(Batch {
                        mesh: placement.mesh,
                        deformed: placement
                            .deformed
                            .as_ref()
                            .map(|mesh| flattened(mesh).map_or(mesh.clone(), Arc::new)),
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
            let mesh_box = batch.deformed.as_deref().map_or(self.meshes[batch.mesh].corners, mesh_box);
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
    }

    fn make_clusters(&mut self) -> Result<(), RenderError> {
        let mut draws = vec![0usize; self.meshes.len()];
        self.batches
            .iter()
            .filter(|batch| batch.deformed.is_none())
            .for_each(|batch| draws[batch.mesh] += batch.instances.len());
        (self.meshes.par_iter_mut().zip(&self.scene.meshes).zip(draws)).try_for_each(|((prepared, mesh), draws)| {
            if prepared.clusters.is_none() && draws.saturating_mul(self.frames) >= DRAWS_TO_REPAY_CLUSTERS {
                let made = prepared
                    .flattened
                    .as_ref()
                    .unwrap_or(mesh)
                    .primitives
                    .par_iter()
                    .map(|primitive| Clusters::new(&plain_draw(primitive), &primitive.positions));
                prepared.clusters = Some(made.collect::<Result<_, _>>()?);
            }
            Ok(())
        })
    }

    /// Each primitive of a batch, with its draw in the default state.
    pub(super) fn draws<'a>(&'a self, batch: &'a Batch) -> impl Iterator<Item = (&'a Primitive, Draw<'a>)> {
        let mesh = batch.deformed.as_deref().unwrap_or(self.at_rest(batch.mesh));
        let clusters = self.meshes[batch.mesh].clusters.as_ref().filter(|_| batch.deformed.is_none());
        mesh.primitives.iter().enumerate().map(move |(index, primitive)| {
            let draw = plain_draw(primitive).instances(batch.instances.len());
            (primitive, clusters.map_or(draw, |clusters| draw.clustered(&clusters[index])))
        })
    }

    fn at_rest(&self, mesh: usize) -> &Mesh {
        self.meshes[mesh].flattened.as_ref().unwrap_or(&self.scene.meshes[mesh])
    }

    pub(super) fn edge_list(&self, [mesh, primitive]: [usize; 2]) -> &EdgeList {
        let slot = &self.meshes[mesh].edges[primitive];
        slot.get().unwrap_or_else(|| {
            // Made outside the lock, since a job stolen meanwhile could ask for the same list.
            let list = EdgeList::new(&self.at_rest(mesh).primitives[primitive]);
            slot.get_or_init(|| list)
        })
    }

    /// The centre and radius of a sphere around the pose, if that is more than a point.
    pub(super) fn sphere(&self) -> Option<(DVec3, f64)> {
        let Bounds { min, max } = self.bounds?;
        (min != max).then(|| ((min + max) / 2.0, min.distance(max) / 2.0))
    }

    /// The height of the lowest vertex, along a unit direction.
    pub(super) fn lowest(&self, up: DVec3) -> f64 {
        let last = || self.lowest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, height)) = last().filter(|&(asked, _)| asked == up) {
            return height;
        }
        let placed = self.batches.par_iter().flat_map(|batch| {
            let mesh = batch.deformed.as_deref().unwrap_or(&self.scene.meshes[batch.mesh]);
            self.world_from_local[batch.instances.clone()].par_iter().map(move |matrix| (mesh, matrix))
        });
        let lowest = placed.map(|(mesh, matrix)| {
            let (up_in_mesh, base) = (matrix.matrix3.transpose() * up, matrix.translation.dot(up));
            let heights = mesh
                .primitives
                .iter()
                .flat_map(|primitive| &primitive.positions)
                .map(|point| point.as_dvec3().dot(up_in_mesh) + base);
            heights.filter(|height| height.is_finite()).fold(f64::INFINITY, f64::min)
        });
        let height = lowest.reduce(|| f64::INFINITY, f64::min);
        *last() = Some((up, height));
        height
    }
}

impl PreparedMesh {
    fn new(mesh: &Mesh, scene: &Scene) -> Self {
        let least_alpha = |primitive: &Primitive| {
            let matters =
                primitive.material.is_some_and(|index| scene.materials[index].alpha_mode != AlphaMode::Opaque);
            if matters { least_vertex_alpha(primitive) } else { 1.0 }
        };
        Self {
            flattened: flattened(mesh),
            corners: mesh_box(mesh),
            clusters: None,
            edges: mesh.primitives.iter().map(|_| OnceLock::new()).collect(),
            least_alphas: mesh.primitives.iter().map(least_alpha).collect(),
        }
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

/// Whether a placement could have come from the scene.
fn fits(placement: &Placement, scene: &Scene) -> bool {
    let Some(mesh) = scene.meshes.get(placement.mesh).filter(|_| placement.part < scene.parts.len()) else {
        return false;
    };
    let alike = |(a, b): (&Primitive, &Primitive)| {
        (a.kind, a.material, a.positions.len(), &a.indices) == (b.kind, b.material, b.positions.len(), &b.indices)
    };
    placement.deformed.as_ref().is_none_or(|deformed| {
        deformed.primitives.len() == mesh.primitives.len()
            && deformed.primitives.iter().zip(&mesh.primitives).all(alike)
    })
}

/// A copy with flat normals for the triangles that have none, if there are such.
fn flattened(mesh: &Mesh) -> Option<Mesh> {
    let is_bare = |primitive: &Primitive| primitive.kind == PrimitiveKind::Triangles && primitive.normals.is_empty();
    let mut mesh = mesh.primitives.iter().any(is_bare).then(|| mesh.clone())?;
    mesh.primitives.iter_mut().filter(|primitive| is_bare(primitive)).for_each(Primitive::make_flat);
    Some(mesh)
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
