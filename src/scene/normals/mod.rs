//! Welding, and normals for meshes that have none.

mod distinct;
mod fan;
mod smooth;

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::{MorphTarget, Primitive, PrimitiveKind};

pub(crate) use distinct::{Distinct, distinct};
pub(crate) use smooth::SmoothingGroup;
use smooth::Surface;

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
        let mut ids = distinct(self.positions.len(), |vertex| weld_key(self.positions[vertex].to_array())).ids;
        refine(&mut ids, &self.normals, Vec3::to_array);
        refine(&mut ids, &self.tangents, Vec4::to_array);
        refine(&mut ids, &self.colors, Vec4::to_array);
        self.uv_sets.iter().for_each(|uvs| refine(&mut ids, uvs, Vec2::to_array));
        for influences in &self.influence_sets {
            refine(&mut ids, influences, |influence| influence.joints.map(f32::from));
            refine(&mut ids, influences, |influence| influence.weights);
        }
        for MorphTarget { positions, normals, tangents, uv_sets, colors } in &self.morph_targets {
            [positions, normals, tangents].into_iter().for_each(|offsets| refine(&mut ids, offsets, Vec3::to_array));
            uv_sets.iter().for_each(|offsets| refine(&mut ids, offsets, Vec2::to_array));
            refine(&mut ids, colors, Vec4::to_array);
        }
        let mut firsts = Vec::new();
        for (vertex, &id) in ids.iter().enumerate() {
            if id as usize == firsts.len() {
                firsts.push(vertex as u32);
            }
        }
        // Posing works out flat normals on the assumption that no vertex is shared.
        self.flat = false;
        if firsts.len() < ids.len() {
            self.select_vertices(&firsts);
        }
        match &mut self.indices {
            Some(indices) => renumber(indices, &ids),
            None => self.indices = Some(ids),
        }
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
        self.flat = false;
        let usable = self.normalize_normals();
        if usable == self.positions.len() {
            return;
        }
        let partners = self.seam_partners();
        if usable == 0 && partners.is_empty() {
            return self.generate_seamless_normals(crease_radians, groups);
        }

        let vertices = self.indices.take().unwrap_or_default();
        let mut corners = if partners.is_empty() { vertices.clone() } else { gather(&partners, &vertices) };
        let (normals, _) = Surface { points: &self.positions, groups, crease_radians }.smooth(&mut corners);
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
        self.normals = Vec::new();
        self.select_vertices(&sources);
        (self.normals, self.indices) = (normals, Some(ids));
    }

    /// Replaces the normals of indexed triangles. Vertices that share a position are taken as unconnected.
    pub(crate) fn generate_seamless_normals(&mut self, crease_radians: f64, groups: &[SmoothingGroup]) {
        let corners = self.indices.as_deref_mut().unwrap_or_default();
        let (normals, copied) = Surface { points: &self.positions, groups, crease_radians }.smooth(corners);
        self.normals = Vec::new();
        if !copied.is_empty() {
            self.select_vertices(&(0..self.positions.len() as u32).chain(copied).collect::<Vec<_>>());
        }
        self.normals = normals;
    }

    /// For each vertex of indexed triangles, the first one across a seam from it, or itself. Empty if there is no seam.
    pub(crate) fn seam_partners(&self) -> Vec<u32> {
        // Only vertices on a border need be compared. Around any other, each neighbour comes twice and cancels out.
        let mut unpaired = vec![0; self.positions.len()];
        for &[a, b, c] in self.indices.as_deref().unwrap_or_default().as_chunks().0 {
            // Scrambled, or else the four neighbours of a point where two borders touch might cancel too.
            let [x, y, z] = [a, b, c].map(|vertex| vertex.wrapping_mul(0x9e37_79b9));
            unpaired[a as usize] ^= y ^ z;
            unpaired[b as usize] ^= z ^ x;
            unpaired[c as usize] ^= x ^ y;
        }
        let border: Vec<u32> = (0..).zip(&unpaired).filter(|(_, rest)| **rest != 0).map(|(vertex, _)| vertex).collect();
        let Distinct { keys, ids } =
            distinct(border.len(), |at| weld_key(self.positions[border[at] as usize].to_array()));
        if keys.len() == border.len() {
            return Vec::new();
        }
        let (mut partners, mut firsts) = (unpaired, Vec::with_capacity(keys.len()));
        (0..).zip(&mut partners).for_each(|(vertex, partner)| *partner = vertex);
        for (vertex, id) in border.into_iter().zip(ids) {
            match firsts.get(id as usize) {
                Some(&first) => partners[vertex as usize] = first,
                None => firsts.push(vertex),
            }
        }
        partners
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
    #[cfg(feature = "formats")]
    pub(crate) fn wind_to_match_normals(&mut self) {
        let triangles = self.indices.as_deref_mut().unwrap_or_default().as_chunks_mut().0;
        triangles.par_iter_mut().with_min_len(LEAST_PER_TASK).for_each(|triangle| {
            let opposes = |cross: glam::DVec3, vertex: u32| self.normals[vertex as usize].as_dvec3().dot(cross) < 0.0;
            if smooth::Face::new(&self.positions, *triangle)
                .is_some_and(|face| triangle.iter().all(|&v| opposes(face.cross, v)))
            {
                triangle.swap(1, 2);
            }
        });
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

/// Replaces each index by its entry in `numbers`.
pub(crate) fn renumber(indices: &mut [u32], numbers: &[u32]) {
    indices.par_iter_mut().with_min_len(LEAST_PER_TASK).for_each(|index| *index = numbers[*index as usize]);
}

/// Renumbers `ids` so that vertices share a number only if they also agree in `values`.
fn refine<T: Sync, const N: usize>(ids: &mut Vec<u32>, values: &[T], to_array: fn(&T) -> [f32; N]) {
    if !values.is_empty() {
        let value_ids = distinct(ids.len(), |vertex| weld_key(to_array(&values[vertex]))).ids;
        *ids = distinct(ids.len(), |vertex| [ids[vertex], value_ids[vertex]]).ids;
    }
}
