//! Welding, and normals for meshes that have none.

mod distinct;
mod fan;
mod smooth;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::{Primitive, PrimitiveKind};

pub(crate) use distinct::{Distinct, distinct};
pub(crate) use smooth::SmoothingGroup;
use smooth::{Face, Surface};

/// Below this many items, a loop costs less than sharing it out.
pub(crate) const LEAST_PER_TASK: usize = 1 << 14;

impl Primitive {
    /// The crease angle that the model readers use: 40°, which keeps 45° chamfers sharp and ten-sided cylinders round.
    pub const CREASE_RADIANS: f64 = 40.0_f64.to_radians();

    /// Merges the vertices that are equal in every attribute, and indexes the primitive. Elements keep their order.
    ///
    /// # Panics
    ///
    /// If an index is out of range, or an attribute is neither empty nor as long as `positions`.
    pub fn weld(&mut self) {
        let mut ids = distinct_points(&self.positions).ids;
        refine(&mut ids, &self.normals, Vec3::to_array);
        refine(&mut ids, &self.tangents, glam::Vec4::to_array);
        refine(&mut ids, &self.colors, glam::Vec4::to_array);
        self.uv_sets.iter().for_each(|uvs| refine(&mut ids, uvs, glam::Vec2::to_array));
        let mut firsts = Vec::new();
        for (vertex, &id) in ids.iter().enumerate() {
            if id as usize == firsts.len() {
                firsts.push(vertex as u32);
            }
        }
        let indices = self.indices.as_ref().map(|indices| gather(&ids, indices)).unwrap_or(ids);
        *self = self.select(&firsts, indices);
    }

    /// Gives triangles unit normals, and indexes them. Points and lines are left alone.
    ///
    /// Normals that exist are kept, unless they are zero or not finite. The rest are smooth across edges that fold by
    /// less than `crease_radians`, seams in other attributes included, and vertices are split along sharper edges.
    /// Each new normal is on the front of its own triangle, even where neighbours are wound the other way. Triangles
    /// keep their order, and the result does not depend on the number of threads.
    ///
    /// ```
    /// use rastrum::{glam::Vec3, scene::Primitive};
    ///
    /// let mut triangle = Primitive { positions: vec![Vec3::ZERO, Vec3::X, Vec3::Y], ..Primitive::default() };
    /// triangle.generate_normals(Primitive::CREASE_RADIANS);
    /// assert_eq!(triangle.normals, [Vec3::Z; 3]);
    /// ```
    ///
    /// # Panics
    ///
    /// As for [`weld`](Self::weld).
    pub fn generate_normals(&mut self, crease_radians: f64) {
        self.generate_grouped_normals(crease_radians, &[]);
    }

    /// `groups` has an entry for each triangle, or none.
    pub(crate) fn generate_grouped_normals(&mut self, crease_radians: f64, groups: &[SmoothingGroup]) {
        if self.kind != PrimitiveKind::Triangles {
            return;
        }
        self.indices.get_or_insert_with(|| (0..self.positions.len() as u32).collect());
        let usable = self.normalize_normals();
        if usable == self.positions.len() {
            return;
        }
        if usable == 0 {
            self.normals = Vec::new();
        } else {
            self.wind_to_match_normals();
        }
        let Distinct { keys, ids } = distinct_points(&self.positions);
        if usable == 0 && keys.len() == ids.len() {
            drop((keys, ids));
            return self.generate_welded_normals(crease_radians, groups);
        }

        let vertices = self.indices.take().unwrap_or_default();
        let mut corners = gather(&ids, &vertices);
        let (normals, _) = Surface { points: bytemuck::cast_slice(&keys), groups, crease_radians }.smooth(&mut corners);
        let has_normal = |vertex: u32| self.normals.get(vertex as usize).is_some_and(|&normal| normal != Vec3::ZERO);
        let Distinct { keys, ids } = distinct(vertices.len(), |corner| {
            [vertices[corner], if has_normal(vertices[corner]) { u32::MAX } else { corners[corner] }]
        });
        drop((vertices, corners));
        let (sources, normals): (Vec<_>, _) = (keys.into_iter())
            .map(|[vertex, normal]| {
                (vertex, *normals.get(normal as usize).unwrap_or_else(|| &self.normals[vertex as usize]))
            })
            .unzip();
        *self = Self { normals, ..self.select(&sources, ids) };
    }

    /// For indexed triangles with no normals. Vertices that share a position are taken as unconnected.
    pub(crate) fn generate_welded_normals(&mut self, crease_radians: f64, groups: &[SmoothingGroup]) {
        fn append<T: Copy + Send + Sync>(values: &mut Vec<T>, copied: &[u32]) {
            let copies = gather(values, copied);
            values.reserve_exact(copies.len());
            values.extend(copies);
        }
        let corners = self.indices.as_deref_mut().unwrap_or_default();
        let (normals, copied) = Surface { points: &self.positions, groups, crease_radians }.smooth(corners);
        self.normals = normals;
        append(&mut self.positions, &copied);
        append(&mut self.tangents, &copied);
        append(&mut self.colors, &copied);
        self.uv_sets.iter_mut().for_each(|uvs| append(uvs, &copied));
    }

    /// Makes each normal a unit or zero, and counts the units.
    pub(crate) fn normalize_normals(&mut self) -> usize {
        let normalize = |normal: &mut Vec3| {
            *normal = normal.as_dvec3().normalize_or_zero().as_vec3();
            usize::from(*normal != Vec3::ZERO)
        };
        self.normals.par_iter_mut().with_min_len(LEAST_PER_TASK).map(normalize).sum()
    }

    /// Turns over the indexed triangles that face away from all of their normals, which would be lit from behind.
    pub(crate) fn wind_to_match_normals(&mut self) {
        let triangles = self.indices.as_deref_mut().unwrap_or_default().as_chunks_mut().0;
        triangles.par_iter_mut().with_min_len(LEAST_PER_TASK).for_each(|triangle| {
            let opposes = |cross: DVec3, vertex: u32| self.normals[vertex as usize].as_dvec3().dot(cross) < 0.0;
            if Face::new(&self.positions, *triangle)
                .is_some_and(|face| triangle.iter().all(|&v| opposes(face.cross, v)))
            {
                triangle.swap(1, 2);
            }
        });
    }

    /// A primitive of the listed `vertices`, which `indices` refers to by their place in that list.
    pub(crate) fn select(&self, vertices: &[u32], indices: Vec<u32>) -> Self {
        Self {
            kind: self.kind,
            positions: gather(&self.positions, vertices),
            normals: gather(&self.normals, vertices),
            tangents: gather(&self.tangents, vertices),
            uv_sets: self.uv_sets.iter().map(|uvs| gather(uvs, vertices)).collect(),
            colors: gather(&self.colors, vertices),
            indices: Some(indices),
            material: self.material,
            ..Self::default()
        }
    }
}

/// The bits of some coordinates, with the two zeros made one.
#[inline(always)]
pub(crate) fn weld_key<const N: usize>(coordinates: [f32; N]) -> [u32; N] {
    std::array::from_fn(|axis| (coordinates[axis] + 0.0).to_bits())
}

/// The values at `indices`. An absent attribute stays absent.
pub(crate) fn gather<T: Copy + Send + Sync>(values: &[T], indices: &[u32]) -> Vec<T> {
    if values.is_empty() {
        return Vec::new();
    }
    indices.par_iter().with_min_len(LEAST_PER_TASK).map(|&index| values[index as usize]).collect()
}

fn distinct_points(positions: &[Vec3]) -> Distinct<3> {
    distinct(positions.len(), |vertex| weld_key(positions[vertex].to_array()))
}

/// Renumbers `ids` so that vertices share a number only if they also agree in `values`.
fn refine<T: Sync, const N: usize>(ids: &mut Vec<u32>, values: &[T], to_array: fn(&T) -> [f32; N]) {
    if !values.is_empty() {
        let value_ids = distinct(ids.len(), |vertex| weld_key(to_array(&values[vertex]))).ids;
        *ids = distinct(ids.len(), |vertex| [ids[vertex], value_ids[vertex]]).ids;
    }
}
