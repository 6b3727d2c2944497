//! MikkTSpace tangents (Mikkelsen, "Simulation of Wrinkled Surfaces Revisited"), in near-linear time.
//!
//! Vertices with equal position, normal and UV count as one. Around each, triangles that share an edge and mirror
//! the texture alike form a group, whose tangent is their angle-weighted mean. The reference code is quadratic and
//! recursive in the number of triangles at a vertex, which a large fan turns into a hang or a stack overflow.

use glam::{DMat2, DVec2, Vec2, Vec3, Vec4};

use super::union_find::{root, unite};
use super::weld::{distinct, weld_key};
use super::{BATCH, Material, Primitive, PrimitiveKind};
use crate::parallel;
use crate::simd::written_zeros;

/// What one triangle says about the tangent at its corners.
#[derive(Clone, Copy, Default, bytemuck::Zeroable)]
struct Face {
    /// Each corner's share: the direction of growing `u`, in the plane of the corner's normal, times its angle.
    shares: [Vec3; 3],
    /// The bitangent's sign, or 0 if the triangle has no area in space or in the texture.
    sign: f32,
}

impl Primitive {
    /// Replaces the tangents by MikkTSpace's for a UV set, splitting vertices where the texture is mirrored.
    /// Does nothing unless there are triangles with normals and that set.
    pub fn generate_tangents(&mut self, uv_set: usize) {
        self.generate_transformed_tangents(uv_set, DMat2::IDENTITY);
    }

    /// A normal map's axes are those of its picture, so they turn and flip with `picture_from_uv`.
    fn generate_transformed_tangents(&mut self, uv_set: usize, picture_from_uv: DMat2) {
        let Some(uvs) = self.uv_sets.get(uv_set).filter(|uvs| !uvs.is_empty()) else { return };
        if self.kind != PrimitiveKind::Triangles || self.normals.is_empty() {
            return;
        }
        let (faces, welded) = parallel::join(
            || {
                parallel::tabulate(self.element_count(), BATCH / 4, |triangle| {
                    self.face(triangle, uvs, picture_from_uv)
                })
            },
            || self.welded_corners(uvs),
        );
        let groups = group_corners(&welded, &faces, self.positions.len());

        let mut sums: Vec<Vec3> = written_zeros(groups.len());
        for (corner, &group) in groups.iter().enumerate() {
            sums[group as usize] += faces[corner / 3].shares[corner % 3];
        }
        let tangent = |group: usize, normal: Vec3| {
            let direction = sums[group].try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
            direction.extend(if faces[group / 3].sign < 0.0 { -1.0 } else { 1.0 })
        };

        let order = self.split_by_group(&groups);
        if order.len() > self.positions.len() {
            self.select_vertices(&order.iter().map(|&(vertex, _)| vertex).collect::<Vec<_>>());
        }
        self.tangents = parallel::tabulate(order.len(), BATCH, |vertex| match order[vertex].1 {
            NONE => Vec4::new(1.0, 0.0, 0.0, 1.0),
            group => tangent(group as usize, self.normals[vertex]),
        });
        self.morph_targets.iter_mut().for_each(|target| target.tangents.clear());
    }

    /// Makes tangents if there are none and the material needs them.
    pub(crate) fn complete_tangents(&mut self, material: &Material) {
        if let Some((uv_set, transform)) = material.tangent_frame().filter(|_| self.tangents.is_empty()) {
            self.generate_transformed_tangents(uv_set, transform.as_dmat2());
        }
    }

    fn face(&self, triangle: usize, uvs: &[Vec2], picture_from_uv: DMat2) -> Face {
        let vertices = [0, 1, 2].map(|corner| self.vertex_at(3 * triangle + corner));
        let points = vertices.map(|vertex| self.positions[vertex].as_dvec3());
        // MikkTSpace has `v` running up the picture.
        let step = |corner: usize| picture_from_uv * (uvs[vertices[corner]] - uvs[vertices[0]]).as_dvec2();
        let [uv1, uv2] = [1, 2].map(|corner| step(corner) * DVec2::new(1.0, -1.0));
        let area = uv1.perp_dot(uv2);
        let along_u = ((points[1] - points[0]) * uv2.y - (points[2] - points[0]) * uv1.y) * area.signum();
        let collapsed = points[0] == points[1] || points[1] == points[2] || points[2] == points[0];
        if area == 0.0 || collapsed || !along_u.is_finite() {
            return Face::default();
        }
        let shares = [0, 1, 2].map(|corner| {
            let normal = self.normals[vertices[corner]].as_dvec3();
            let flatten = |vector: glam::DVec3| vector - normal * normal.dot(vector);
            let [a, b] = [1, 2].map(|step| flatten(points[(corner + step) % 3] - points[corner]));
            let lengths = (a.length_squared() * b.length_squared()).sqrt();
            let cosine = if lengths > 0.0 { (a.dot(b) / lengths).clamp(-1.0, 1.0) } else { 0.0 };
            flatten(along_u).normalize_or_zero().as_vec3() * libm::acosf(cosine as f32)
        });
        Face { shares, sign: area.signum() as f32 }
    }

    /// For each corner, a number that it shares with those whose vertices equal its own.
    fn welded_corners(&self, uvs: &[Vec2]) -> Vec<u32> {
        let ids = distinct(self.positions.len(), |vertex| {
            let (p, n, uv) = (self.positions[vertex], self.normals[vertex], uvs[vertex]);
            weld_key([p.x, p.y, p.z, n.x, n.y, n.z, uv.x, uv.y])
        })
        .ids;
        (0..3 * self.element_count()).map(|corner| ids[self.vertex_at(corner)]).collect()
    }

    /// Points the indices at a new vertex wherever one vertex is in several groups.
    /// Returns the old vertex and the group of each vertex, old and new.
    fn split_by_group(&mut self, groups: &[u32]) -> Vec<(u32, u32)> {
        let mut order: Vec<_> = (0..self.positions.len() as u32).map(|vertex| (vertex, NONE)).collect();
        let mut copies = std::collections::HashMap::new();
        for (corner, &group) in groups.iter().enumerate() {
            let vertex = self.vertex_at(corner);
            if order[vertex].1 == NONE {
                order[vertex].1 = group;
            } else if let Some(indices) = self.indices.as_mut().filter(|_| order[vertex].1 != group) {
                indices[corner] = *copies.entry((vertex, group)).or_insert_with(|| {
                    order.push((vertex as u32, group));
                    order.len() as u32 - 1
                });
            }
        }
        order
    }
}

const NONE: u32 = u32::MAX;

/// For each corner, the corner that stands for its group.
fn group_corners(welded: &[u32], faces: &[Face], vertex_count: usize) -> Vec<u32> {
    // The corners at each vertex, as linked lists.
    let (mut first, mut next) = (vec![NONE; vertex_count], vec![NONE; welded.len()]);
    for (corner, &vertex) in welded.iter().enumerate().rev() {
        next[corner] = std::mem::replace(&mut first[vertex as usize], corner as u32);
    }
    let mut groups: Vec<u32> = (0..welded.len() as u32).collect();
    let sign = |corner: u32| faces[corner as usize / 3].sign;
    let edge =
        |corner: u32, step: u32| (welded[(corner - corner % 3 + (corner + step) % 3) as usize], sign(corner) > 0.0);
    let mut incoming = vec![];
    for head in first.into_iter().filter(|&head| head != NONE) {
        let around = std::iter::successors(Some(head), |&corner| Some(next[corner as usize]).filter(|&c| c != NONE));
        incoming.clear();
        incoming.extend(around.clone().filter(|&corner| sign(corner) != 0.0).map(|corner| (edge(corner, 2), corner)));
        incoming.sort_unstable();
        for &(_, corner) in &incoming {
            let outgoing = edge(corner, 1);
            let found = incoming.get(incoming.partition_point(|&(edge, _)| edge < outgoing));
            if let Some(&(_, neighbour)) = found.filter(|(edge, _)| *edge == outgoing) {
                unite(&mut groups, corner, neighbour);
            }
        }
        // A triangle with no direction of its own borrows one at the same vertex.
        let lender = incoming.first().map_or(head, |&(_, corner)| corner);
        for corner in around {
            groups[corner as usize] = root(&mut groups, if sign(corner) == 0.0 { lender } else { corner });
        }
    }
    groups
}
