//! Assembly of a cluster whose primitives share their vertices, each of which is transformed and snapped once.

use bytemuck::{Pod, Zeroable};

use super::expand;
use super::primitives::Target;
use super::queue::{Corner, PrimitiveRef, Queue, Triangles};
use super::vertices::clip_position;
use crate::pipeline::clusters::{CLUSTER_SIZE, SharedVertices};
use crate::pipeline::shader::Positions;
use crate::simd::{Block, F32, I32, Mask, Row, bits_of, gather_by_bytes, nibbles_differ, transpose};

/// A cluster that spans fewer steps of the sample grid has many triangles between them.
const FEW_STEPS: i32 = 5;

/// One instance's cluster: its first primitive, and how many it has.
pub struct Cluster<'a> {
    pub instance: u32,
    pub first: u32,
    pub count: usize,
    pub vertices: SharedVertices<'a>,
}

/// A cluster's vertices on the screen: their x, y, depth and index, in the places that corners name.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Snapped {
    quads: [Row; 64],
}

impl Snapped {
    /// It fails if any vertex needs clipping.
    #[inline(always)]
    pub fn project<B: Block>(&mut self, target: &Target, indices: &[Row], positions: &[Positions]) -> bool {
        let (screen, mut inside) = (target.call.screen, Mask::splat(true));
        for ((position, index), quads) in positions.iter().zip(indices).zip(self.quads.as_chunks_mut().0) {
            let vertex = screen.project::<B>(clip_position(position));
            let [a, b, c, d] = transpose([vertex.x, vertex.y, vertex.depth.to_bits(), index.int()]);
            (*quads, inside) = ([a.row(), b.row(), c.row(), d.row()], inside & vertex.inside);
        }
        inside.all()
    }

    #[inline(always)]
    pub fn lines<B: Block>(&self, target: &Target, cluster: &Cluster, queue: &mut Queue) {
        let [starts, ends, _] = cluster.vertices.corners.0.each_ref().map(|places| places.as_chunks().0);
        for block in 0..cluster.count.min(CLUSTER_SIZE).div_ceil(16) {
            let ((start, from), (end, to)) = (self.corner::<B>(&starts[block]), self.corner(&ends[block]));
            let lane = Row::LANES.int() + 16 * block as i32;
            expand::snapped_lines(
                target,
                cluster.primitives([from, to, to], lane),
                [start, end],
                lane.lt(cluster.count as i32),
                queue,
            );
        }
    }

    #[inline(always)]
    pub fn triangles<B: Block>(&self, target: &Target, cluster: &Cluster, queue: &mut Queue) {
        let (mut corners, mut count, mut numbers) = (&cluster.vertices.corners.0, cluster.count, &IN_ORDER);
        let (mut packed_corners, mut packed_numbers);
        if let Some(chosen) = self.around_samples::<B>(target, cluster) {
            (packed_corners, packed_numbers, count) = ([[0; CLUSTER_SIZE]; 3], [0; CLUSTER_SIZE], 0);
            for triangle in bits_of(chosen).map(|triangle| triangle % CLUSTER_SIZE) {
                for (packed, places) in packed_corners.iter_mut().zip(corners) {
                    packed[count % CLUSTER_SIZE] = places[triangle];
                }
                (packed_numbers[count % CLUSTER_SIZE], count) = (triangle as i32, count + 1);
            }
            (corners, numbers) = (&packed_corners, &packed_numbers);
        }
        let [a, b, c] = corners.each_ref().map(|places| places.as_chunks().0);
        for block in 0..count.min(CLUSTER_SIZE).div_ceil(16) {
            let (a, b, c) = (self.corner::<B>(&a[block]), self.corner(&b[block]), self.corner(&c[block]));
            let primitives = cluster.primitives([a.1, b.1, c.1], I32::read_from(&numbers[16 * block..]));
            let mut triangles = Triangles::new([a.0, b.0, c.0], primitives, target.tag);
            let kept = target.cull(&mut triangles) & Row::LANES.int().lt((count - 16 * block) as i32);
            target.enqueue(&triangles, kept, queue);
        }
    }

    /// For a cluster within a few steps of the sample grid, a bit for each triangle whose box holds a step, if that
    /// leaves out enough. The corners of any other lie between the same two columns, or rows, which a nibble each tells.
    #[inline(always)]
    fn around_samples<B: Block>(&self, target: &Target, cluster: &Cluster) -> Option<u64> {
        let (rows, grid) = (cluster.vertices.indices.len(), target.sample_grid);
        // The first and the last vertex tell most larger clusters at once.
        let (Row([x, y, ..]), Row([.., last_x, last_y, _, _])) = (self.quads[0], self.quads[(4 * rows - 1) % 64]);
        if rows > 4 || (x - last_x).abs().max((y - last_y).abs()) >= FEW_STEPS << grid.step_shift() {
            return None;
        }
        let middle = [x.midpoint(last_x), y.midpoint(last_y)].map(|middle| (middle >> grid.step_shift()) - 7);
        let (mut keys, mut reach) = ([I32::<B>::splat(0); 4], I32::splat(0));
        for (row, key) in keys.iter_mut().enumerate() {
            let [a, b, c, d] = &self.quads.as_chunks().0[row.min(rows - 1)];
            let [x, y, ..] = transpose::<B>([a.int(), b.int(), c.int(), d.int()]);
            let (column, row) = (grid.first_step(x) - middle[0], grid.first_step(y) - middle[1]);
            (*key, reach) = (column | (row << 4), reach | column | row);
        }
        let chosen = nibbles_differ(keys, &cluster.vertices.corners.0) & (u64::MAX >> (CLUSTER_SIZE - cluster.count));
        ((reach & !0xf).eq(0).all() && chosen.count_ones() <= CLUSTER_SIZE as u32 / 2).then_some(chosen)
    }

    /// The vertices at some places, and their indices.
    #[inline(always)]
    fn corner<B: Block>(&self, places: &[u8; 16]) -> (Corner<B>, I32<B>) {
        let [x, y, depth, index] = gather_by_bytes(&self.quads, places);
        (Corner { x, y, depth: F32::from_bits(depth) }, index)
    }
}

const IN_ORDER: [i32; CLUSTER_SIZE] = {
    let (mut numbers, mut number) = ([0; CLUSTER_SIZE], 0);
    while number < CLUSTER_SIZE {
        numbers[number] = number as i32;
        number += 1;
    }
    numbers
};

impl Cluster<'_> {
    /// Some of its primitives, numbered from its first.
    #[inline(always)]
    fn primitives<B: Block>(&self, vertices: [I32<B>; 3], numbers: I32<B>) -> PrimitiveRef<B> {
        PrimitiveRef { vertices, instance: I32::splat(self.instance as i32), number: numbers + self.first as i32 }
    }
}
