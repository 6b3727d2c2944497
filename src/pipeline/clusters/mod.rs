//! Primitives grouped by place, so that whole groups can be skipped.

mod builder;
mod multi;
mod order;

use std::sync::Arc;

pub(crate) use builder::ClusterBuilder;
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
pub use multi::MultiDraw;

use super::topology::{Elements, corner_elements};
use super::{PipelineError, Topology};
use crate::parallel;
use crate::simd::levels::Baseline;
use crate::simd::{Row, parts_mut, prefetch, transposed_place};

pub(super) const CLUSTER_SIZE: usize = 64;
/// The primitives of 16 clusters, whose bounds fill the lanes.
const BLOCK_SIZE: usize = 16 * CLUSTER_SIZE;

/// The bounds of 16 clusters.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Bounds {
    pub centre: [Row; 3],
    pub half_size: [Row; 3],
    /// A cone that holds every face's normal: its axis, and the cosine and sine of its half angle.
    pub axis: [Row; 3],
    pub cone: [Row; 2],
    /// One over the least inradius of a triangle; infinite if the cone is of no use.
    pub thinness: Row,
}

impl Bounds {
    pub fn first_in_all_lanes(mut self) -> Self {
        parts_mut::<Row>(&mut self).iter_mut().for_each(|row| *row = Row([row.0[0]; 16]));
        self
    }
}

/// The greatest magnitude of each coordinate, which bounds rounding errors.
fn reach_of(bounds: &[Bounds]) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|axis| {
        let lanes =
            bounds.iter().flat_map(|block| block.centre[axis].floats().iter().zip(block.half_size[axis].floats()));
        lanes.map(|(centre, half)| centre.abs() + half).fold(0.0, f32::max)
    }))
}

/// A draw's primitives in compact groups, with each group's bounds.
///
/// With them, a pass skips groups that are out of view, that face away or that are hidden, and draws the rest from
/// front to back. No pixel changes. Making them costs several frames' time, so they pay for meshes that are drawn
/// many times.
#[derive(Clone)]
#[doc(alias = "meshlet")]
pub struct Clusters {
    corners: usize,
    /// For each primitive in the clusters' order, its place in the draw.
    original_numbers: Arc<[u32]>,
    /// One for each 16 clusters, like the bounds.
    sharing: Arc<[Sharing]>,
    pub(super) bounds: Vec<Bounds>,
    pub(super) reach: Vec3,
    pub(super) has_cones: bool,
}

impl Clusters {
    /// Groups the primitives of `draw`, whose vertices lie at `positions`.
    pub(super) fn of_elements(draw: &Elements, positions: &[Vec3]) -> Result<Self, PipelineError> {
        let clusters = ClusterBuilder::default().advance_elements(draw, positions, &mut { usize::MAX })?;
        Ok(clusters.expect("there is work enough to finish"))
    }

    /// The same groups around other positions. They have no cones, which would cost several times as much.
    pub(super) fn refit_elements(&self, draw: &Elements, positions: &[Vec3]) -> Result<Self, PipelineError> {
        self.check(draw.topology, draw.primitives()?)?;
        let listed = list_vertices(draw)?;
        let bounds = parallel::try_map(self.original_numbers.chunks(BLOCK_SIZE).enumerate(), |(block, numbers)| {
            let (mut columns, mut gathered) = (NO_BOUNDS, Vec::new());
            for (lane, numbers) in numbers.chunks(CLUSTER_SIZE).enumerate() {
                let vertices: &[u32] = if let Some(shared) = self.shared_vertices(16 * block + lane) {
                    bytemuck::cast_slice(shared.indices)
                } else {
                    gathered.clear();
                    gathered.extend(
                        numbers.iter().flat_map(|&number| &listed[number as usize * self.corners..][..self.corners]),
                    );
                    &gathered
                };
                check_indices(vertices, positions)?;
                columns
                    .iter_mut()
                    .zip(centre_and_half_size(vertices, positions))
                    .for_each(|(column, value)| column[lane] = value);
            }
            Ok(bytemuck::cast(columns.map(Row::from_floats)))
        })?;
        Ok(Self::from_blocks(self.corners, self.original_numbers.clone(), self.sharing.clone(), bounds))
    }

    fn from_blocks(corners: usize, original_numbers: Arc<[u32]>, sharing: Arc<[Sharing]>, bounds: Vec<Bounds>) -> Self {
        let reach = reach_of(&bounds);
        let has_cones = bounds.iter().flat_map(|block| block.thinness.floats()).any(|thinness| thinness.is_finite());
        Self { corners, original_numbers, sharing, bounds, reach, has_cones }
    }

    pub(super) fn check(&self, topology: Topology, primitives: u32) -> Result<(), PipelineError> {
        let (clustered, drawn) = (self.original_numbers.len() * self.corners, primitives as usize * topology.corners());
        if clustered == drawn && self.corners == topology.corners() {
            Ok(())
        } else {
            Err(PipelineError::ClusterMismatch { clustered, drawn })
        }
    }

    /// A cluster's distinct vertices and the way its primitives use them, if it has enough of them to gain by it.
    #[inline(always)]
    pub(super) fn shared_vertices(&self, cluster: usize) -> Option<SharedVertices<'_>> {
        let (sharing, cluster) = (&self.sharing[cluster / 16], cluster % 16);
        let indices = &sharing.indices[usize::from(sharing.starts[cluster])..usize::from(sharing.starts[cluster + 1])];
        Some(SharedVertices { indices, corners: sharing.corners.get(cluster).filter(|_| !indices.is_empty())? })
    }

    /// Asks for what a cluster's assembly reads first.
    #[inline(always)]
    pub(super) fn prefetch(&self, cluster: usize) {
        prefetch(&self.sharing[cluster / 16].spread[cluster % 16]);
        match self.shared_vertices(cluster) {
            Some(SharedVertices { indices, corners }) => {
                indices.iter().for_each(|row| prefetch(row));
                corners.0.iter().for_each(|line| prefetch(line));
            }
            None => {
                let first = self.original_numbers.as_ptr().wrapping_add(cluster * CLUSTER_SIZE);
                (0..=CLUSTER_SIZE / 16).for_each(|line| prefetch(first.wrapping_add(16 * line)));
            }
        }
    }

    /// Sixteen of a cluster's vertices, spread over all the memory that it reads.
    #[inline(always)]
    pub(super) fn some_vertices(&self, cluster: usize) -> &Row {
        &self.sharing[cluster / 16].spread[cluster % 16]
    }

    /// `None` if the order is the draw's own.
    #[inline(always)]
    pub(super) fn original_numbers(&self) -> Option<&[u32]> {
        (self.original_numbers.len() > CLUSTER_SIZE).then_some(&self.original_numbers)
    }
}

impl std::fmt::Debug for Clusters {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Clusters({} primitives)", self.original_numbers.len())
    }
}

pub(super) struct SharedVertices<'a> {
    pub indices: &'a [Row],
    pub corners: &'a Corners,
}

/// For each corner and each primitive, the [`transposed_place`] of its vertex among the cluster's.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(super) struct Corners(pub [[u8; CLUSTER_SIZE]; 3]);

/// How the primitives of 16 clusters share vertices.
#[derive(Clone, Debug, Default)]
struct Sharing {
    /// Where each cluster's rows of indices start.
    starts: [u8; 17],
    indices: Vec<Row>,
    corners: Vec<Corners>,
    spread: Vec<Row>,
}

impl Sharing {
    fn new(block: &[u32], corners: usize) -> Self {
        let (mut sharing, mut distinct) = (Self::default(), Vec::new());
        for (number, cluster) in block.chunks(CLUSTER_SIZE * corners).enumerate() {
            cluster.clone_into(&mut distinct);
            distinct.sort_unstable();
            distinct.dedup();
            sharing.spread.push(Row(std::array::from_fn(|lane| distinct[(distinct.len() - 1) * lane / 15] as i32)));
            // A few primitives are better off sharing their lanes with other instances.
            if corners > 1 && cluster.len() >= corners * 8 {
                let or_last = |values: &[u32], index: usize| values[index.min(values.len() - 1)];
                sharing
                    .indices
                    .extend(distinct.chunks(16).map(|row| Row(std::array::from_fn(|lane| or_last(row, lane) as i32))));
                sharing.corners.push(Corners([0, 1, 2].map(|corner| {
                    std::array::from_fn(|primitive| {
                        let named = or_last(cluster, corners * primitive + corner);
                        transposed_place(distinct.partition_point(|&vertex| vertex < named)) as u8
                    })
                })));
            }
            sharing.starts[number + 1..].fill(sharing.indices.len() as u8);
        }
        sharing.indices.shrink_to_fit();
        sharing
    }
}

/// Every primitive's vertices in turn.
fn list_vertices<'a>(draw: &Elements<'a>) -> Result<std::borrow::Cow<'a, [u32]>, PipelineError> {
    let (primitives, corners) = (draw.primitives()? as usize, draw.topology.corners());
    let indices = match (draw.topology, draw.indices.map(|indices| indices.widened())) {
        (Topology::Points | Topology::Lines | Topology::Triangles, Some(indices)) => return Ok(indices),
        (_, indices) => indices,
    };
    let count = primitives * corners;
    i32::try_from(count).map_err(|_| PipelineError::TooMany { count, what: "clustered vertices" })?;
    let mut listed = Vec::with_capacity(count);
    for first in (0..primitives).step_by(16) {
        let numbers = Row::LANES.int::<Baseline>() + first as i32;
        let elements = corner_elements(draw.topology, draw.count as u32, numbers).map(|element| element.row());
        for lane in 0..16.min(primitives - first) {
            let elements = elements[..corners].iter().map(|row| row.0[lane] as u32);
            listed
                .extend(elements.map(|element| indices.as_ref().map_or(element, |indices| indices[element as usize])));
        }
    }
    Ok(listed.into())
}

fn check_indices(indices: &[u32], positions: &[Vec3]) -> Result<(), PipelineError> {
    match indices.iter().copied().reduce(u32::max) {
        Some(index) if index as usize >= positions.len() => {
            Err(PipelineError::IndexOutOfRange { index, len: positions.len() })
        }
        _ => Ok(()),
    }
}

/// The columns of [`Bounds`] for empty boxes with no cones.
const NO_BOUNDS: [[f32; 16]; 12] = {
    let mut columns = [[0.0; 16]; 12];
    columns[11] = [f32::INFINITY; 16];
    columns
};

fn measure_block(indices: &[u32], corners: usize, positions: &[Vec3]) -> Bounds {
    let mut columns = NO_BOUNDS;
    for (lane, cluster) in indices.chunks(CLUSTER_SIZE * corners).enumerate() {
        let cone = if corners == 3 { normal_cone(cluster.as_chunks().0, positions) } else { None };
        let values = centre_and_half_size(cluster, positions).into_iter().chain(cone.into_iter().flatten());
        columns.iter_mut().zip(values).for_each(|(column, value)| column[lane] = value);
    }
    bytemuck::cast(columns.map(Row::from_floats))
}

fn centre_and_half_size(vertices: &[u32], positions: &[Vec3]) -> [f32; 6] {
    // A primitive with a corner that is not finite is never drawn.
    let points = vertices.iter().map(|&vertex| positions[vertex as usize]).filter(|point| point.is_finite());
    let (low, high) = points.fold((Vec3::MAX, Vec3::MIN), |(low, high), point| (low.min(point), high.max(point)));
    let centre = low / 2.0 + high / 2.0;
    bytemuck::cast([centre, (high - centre).max(centre - low).max(Vec3::ZERO)])
}

/// The axis, cosine, sine and thinness of [`Bounds`], if the faces all lean one way.
fn normal_cone(triangles: &[[u32; 3]], positions: &[Vec3]) -> Option<[f32; 6]> {
    let (mut normals, mut count, mut thinness) = ([DVec3::ZERO; CLUSTER_SIZE], 0, 0f64);
    for triangle in triangles {
        let [a, b, c] = triangle.map(|vertex| positions[vertex as usize].as_dvec3());
        // With two corners in one place it covers nothing, however it is rounded.
        if a != b && b != c && c != a {
            let normal = (b - a).cross(c - a);
            let inverse_length = 1.0 / normal.length();
            thinness = thinness.max((a.distance(b) + b.distance(c) + c.distance(a)) * inverse_length);
            normals[count] = normal * inverse_length;
            count += 1;
        }
    }
    let normals = &normals[..count];
    let (low, high) =
        normals.iter().fold((DVec3::ONE, -DVec3::ONE), |(low, high), &normal| (low.min(normal), high.max(normal)));
    let axis = (low + high).try_normalize().filter(|_| normals.iter().all(|normal| normal.is_finite()))?;
    let cosine = normals.iter().map(|normal| normal.dot(axis)).fold(1.0, f64::min) - 1e-5;
    (cosine > 0.05)
        .then(|| [axis.x, axis.y, axis.z, cosine, (1.0 - cosine * cosine).sqrt(), thinness].map(|value| value as f32))
}
