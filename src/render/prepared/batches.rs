//! A pose's placements, grouped into instanced draws.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat3, Mat3, Vec3};

use super::assets::{Assets, flattened, mesh_box};
use crate::scene::{Bounds, Mesh, Placement};
use crate::transform::{normal_matrix, unit_scaled};

/// What a placement needs in a shader, apart from the camera.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    /// For normals and for tangents. Both are scaled to keep lengths near 1.
    pub normal_matrix: Mat3,
    pub tangent_matrix: Mat3,
    pub part_id: u32,
}

/// Placements of one mesh that are drawn together.
#[derive(Debug)]
pub struct Batch {
    pub mesh: usize,
    pub deformed: Option<Arc<Mesh>>,
    pub mirrored: bool,
    /// A range of the scene's instances.
    pub instances: Range<usize>,
}

#[derive(Debug, Default)]
pub struct Batches {
    pub list: Vec<Batch>,
    /// These two have an item for each instance.
    pub world_from_local: Vec<DAffine3>,
    pub instances: Vec<Instance>,
    /// A box that holds them all, though not tightly.
    pub bounds: Option<Bounds>,
}

impl Batches {
    pub fn new(placements: &[Placement], assets: &Assets) -> Self {
        let (mut groups, mut known): (Vec<(bool, Vec<&Placement>)>, _) = (Vec::new(), HashMap::new());
        for placement in placements {
            let mirrored = DMat3::from_mat4(placement.world_from_local).determinant() < 0.0;
            let key = (placement.mesh, placement.deformed.as_ref().map(Arc::as_ptr), mirrored);
            let group = *known.entry(key).or_insert_with(|| {
                groups.push((mirrored, Vec::new()));
                groups.len() - 1
            });
            groups[group].1.push(placement);
        }
        let mut batches = Self::default();
        groups.iter().for_each(|(mirrored, members)| batches.add(members, *mirrored, assets));
        batches
    }

    fn add(&mut self, members: &[&Placement], mirrored: bool, assets: &Assets) {
        let (mesh, first) = (members[0].mesh, self.instances.len());
        let deformed = members[0].deformed.as_ref().map(|mesh| flattened(mesh).map_or(mesh.clone(), Arc::new));
        let corners = deformed.as_deref().map_or(assets.meshes[mesh].corners, mesh_box);
        self.list.push(Batch { mesh, deformed, mirrored, instances: first..first + members.len() });
        for placement in members {
            let matrix = DAffine3::from_mat4(placement.world_from_local);
            let tangents = unit_scaled(matrix.matrix3).0;
            self.world_from_local.push(matrix);
            self.instances.push(Instance {
                normal_matrix: unit_scaled(normal_matrix(tangents)).0.as_mat3(),
                tangent_matrix: tangents.as_mat3(),
                part_id: assets.part_ids[placement.part],
            });
            let placed = corners.and_then(|corners| placed_box(corners, matrix));
            self.bounds = self.bounds.into_iter().chain(placed).reduce(Bounds::union);
        }
    }
}

fn placed_box([low, high]: [Vec3; 2], matrix: DAffine3) -> Option<Bounds> {
    let (low, high) = (low.as_dvec3(), high.as_dvec3());
    let (centre, reach) = (matrix.transform_point3((low + high) / 2.0), matrix.matrix3.abs() * (high - low) / 2.0);
    (centre + reach).is_finite().then_some(Bounds { min: centre - reach, max: centre + reach })
}
