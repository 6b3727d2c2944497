//! Which vertices a primitive is made of.

use crate::pipeline::Topology;
use crate::pipeline::call::Call;
use crate::pipeline::shader::Corners;
use crate::simd::{Block, I32, Row, Vec4x, gather_words};

/// Vertex work goes this many blocks at a time, step by step, so that one block's loads overlap another's sums.
pub const BLOCKS: usize = 4;

/// For each corner of the numbered primitives, its place among a draw's `count` indices or vertices.
#[inline(always)]
pub fn corner_elements<B: Block>(topology: Topology, count: u32, number: I32<B>) -> [I32<B>; 3] {
    let (zero, next) = (I32::splat(0), number + 1);
    match topology {
        Topology::Points => [number; 3],
        Topology::Lines => [number << 1, (number << 1) + 1, zero],
        Topology::LineStrip => [number, next, zero],
        Topology::LineLoop => [number, next.eq(count as i32).select(zero, next), zero],
        Topology::Triangles => [number * 3, number * 3 + 1, number * 3 + 2],
        Topology::TriangleStrip => [number, next + (number & 1), next + 1 - (number & 1)],
        Topology::TriangleFan => [next, next + 1, zero],
        Topology::Polygon => [zero, next, next + 1],
    }
}

#[inline(always)]
pub fn find_corners<B: Block>(call: &Call, number: I32<B>, instance: I32<B>) -> Corners {
    let elements = corner_elements(call.topology, call.vertices, number);
    let mut vertices = [elements[0].row(), elements[1].row(), elements[2].row()];
    match (call.indices, call.topology) {
        (None, _) => {}
        (Some(indices), Topology::Triangles) => {
            let [a, b, c, _] = gather_words(indices, elements[0], 3);
            vertices = [a.row(), b.row(), c.row()];
        }
        (Some(indices), topology) => {
            for vertex in &mut vertices[..topology.corners()] {
                *vertex = gather_words::<B>(indices, vertex.int(), 1)[0].row();
            }
        }
    }
    Corners { vertices, instances: instance.row() }
}

#[inline(always)]
pub fn clip_position<B: Block>([x, y, z, w]: &[Row; 4]) -> Vec4x<B> {
    Vec4x { x: x.float(), y: y.float(), z: z.float(), w: w.float() }
}
