//! Cuts primitives at the near and far planes and at the guard band, in homogeneous space.
//!
//! A new vertex depends only on the edge's two ends, taken from the inside one to the outside one. Triangles that
//! share an edge therefore share its cut, to the bit.

use glam::{DVec3, DVec4, Vec4Swizzles};

use super::primitives::Target;
use super::queue::{PrimitiveRef, Queue, Triangles, doubled_area};
use super::vertices::clip_position;
use crate::pipeline::screen::{CLIP_BAND, Projected, Screen};
use crate::pipeline::shader::Positions;
use crate::simd::{Block, F32, I32, Mask, Row, Widen, bits_of};

/// Each of six planes can add one corner to a triangle.
const MAX_CORNERS: usize = 9;

/// One lane's corner.
pub fn corner(rows: &[Row; 4], lane: usize) -> DVec4 {
    DVec4::from_array(rows.each_ref().map(|row| row.floats()[lane].into()))
}

fn set_corner(rows: &mut [Row; 4], lane: usize, position: DVec4) {
    for (row, value) in rows.iter_mut().zip(position.as_vec4().to_array()) {
        row.0[lane] = value.to_bits() as i32;
    }
}

/// The planes, each positive on its inner side.
fn planes(screen: &Screen) -> [DVec4; 6] {
    let [x, y] = screen.scale.map(|scale| f64::from(CLIP_BAND) / f64::from(scale.abs()));
    [
        [0.0, 0.0, -1.0, 1.0],
        [0.0, 0.0, 1.0, 0.0],
        [1.0, 0.0, 0.0, x],
        [-1.0, 0.0, 0.0, x],
        [0.0, 1.0, 0.0, y],
        [0.0, -1.0, 0.0, y],
    ]
    .map(DVec4::from_array)
}

fn crossing(plane: DVec4, inside: DVec4, outside: DVec4) -> DVec4 {
    let (near, far) = (plane.dot(inside), plane.dot(outside));
    (outside * near - inside * far) / (near - far)
}

/// Clips one lane's line in place. Returns whether any of it is left.
pub fn line(screen: &Screen, positions: &mut [Positions], lane: usize) -> bool {
    let mut ends = [corner(&positions[0], lane), corner(&positions[1], lane)];
    if !(ends[0].is_finite() && ends[1].is_finite()) {
        return false;
    }
    for plane in planes(screen) {
        match ends.map(|end| plane.dot(end) >= 0.0) {
            [true, true] => {}
            [true, false] => ends[1] = crossing(plane, ends[0], ends[1]),
            [false, true] => ends[0] = crossing(plane, ends[1], ends[0]),
            [false, false] => return false,
        }
    }
    set_corner(&mut positions[0], lane, ends[0]);
    set_corner(&mut positions[1], lane, ends[1]);
    true
}

/// What is left of a triangle, a corner to a lane.
struct Polygon {
    corners: [Row; 4],
    count: usize,
    clockwise: bool,
}

fn polygon(screen: &Screen, positions: &[Positions], lane: usize) -> Option<Polygon> {
    let triangle = [0, 1, 2].map(|index| corner(&positions[index], lane));
    let [a, b, c]: [DVec3; 3] = triangle.map(|corner| corner.xyw());
    let volume = a.dot(b.cross(c));
    if volume == 0.0 || !triangle.iter().all(|corner| corner.is_finite()) {
        return None;
    }
    let (mut corners, mut count) = ([DVec4::ZERO; MAX_CORNERS], 3);
    corners[..3].copy_from_slice(&triangle);
    for plane in planes(screen) {
        let (whole, whole_count) = (corners, std::mem::take(&mut count));
        let mut add = |corner| {
            // Rounding can bend a degenerate polygon enough to cross a plane more than twice.
            if count < MAX_CORNERS {
                corners[count] = corner;
                count += 1;
            }
        };
        for index in 0..whole_count {
            let (from, to) = (whole[index], whole[if index + 1 < whole_count { index + 1 } else { 0 }]);
            match (plane.dot(from) >= 0.0, plane.dot(to) >= 0.0) {
                (true, true) => add(from),
                (true, false) => [from, crossing(plane, from, to)].into_iter().for_each(&mut add),
                (false, true) => add(crossing(plane, to, from)),
                (false, false) => {}
            }
        }
    }
    let mut polygon = Polygon { corners: [Row::ZERO; 4], count, clockwise: volume < 0.0 };
    corners[..count].iter().enumerate().for_each(|(lane, &corner)| set_corner(&mut polygon.corners, lane, corner));
    (count >= 3).then_some(polygon)
}

/// The lanes whose corners all lie beyond one side of the view.
#[inline(always)]
fn out_of_view<B: Block>(positions: &[Positions]) -> Mask<B> {
    let mut beyond = [Mask::splat(true); 6];
    for rows in positions {
        let at = clip_position::<B>(rows);
        let outside = [at.z.gt(at.w), at.z.lt(0.0), at.x.gt(at.w), at.x.lt(-at.w), at.y.gt(at.w), at.y.lt(-at.w)];
        for side in 0..6 {
            beyond[side] &= outside[side];
        }
    }
    beyond[0] | beyond[1] | beyond[2] | beyond[3] | beyond[4] | beyond[5]
}

/// Queues a block in lane order: the `kept` triangles as they are, and the pieces of those that must be `cut`.
#[inline(always)]
pub fn triangles<B: Block>(
    target: &Target,
    block: &Triangles<B>,
    kept: Mask<B>,
    cut: Mask<B>,
    positions: &[Positions],
    queue: &mut Queue,
) {
    let mut waiting = kept;
    for lane in bits_of((cut & !out_of_view(positions)).bits()) {
        let Some(polygon) = polygon(&target.call.screen, positions, lane) else { continue };
        let earlier = Row::LANES.int().lt(lane as i32);
        target.enqueue(block, waiting & earlier, queue);
        waiting &= !earlier;

        let (mut pieces, sound) =
            fan::<B>(&polygon, &target.call.screen, block.primitive.permute(I32::splat(lane as i32)));
        let kept = target.face(&mut pieces, polygon.clockwise.wide());
        target.enqueue(&pieces, kept & sound, queue);
    }
    target.enqueue(block, waiting, queue);
}

/// A polygon's triangles, and which lanes hold one.
#[inline(always)]
fn fan<B: Block>(polygon: &Polygon, screen: &Screen, primitive: PrimitiveRef<B>) -> (Triangles<B>, Mask<B>) {
    let (corners, count) = (screen.project_clipped::<B>(clip_position(&polygon.corners)), polygon.count as i32);
    let (lane, zero) = (Row::LANES.int::<B>(), I32::splat(0));
    let live = lane.lt(count - 2) & (corners.inside | lane.ge(count)).all();
    // Snapping can dent the polygon. A fan from the wrong corner would then fold over, and cover samples twice.
    let mut apex = 0;
    loop {
        let pieces = [
            pick(&corners, zero + apex, count),
            pick(&corners, lane + apex + 1, count),
            pick(&corners, lane + apex + 2, count),
        ];
        let pieces = Triangles::new([pieces[0].into(), pieces[1].into(), pieces[2].into()], primitive, 0);
        let area = doubled_area(pieces.x, pieces.y) * if polygon.clockwise { 1.0 } else { -1.0 };
        apex += 1;
        if apex == count || !(live & area.lt(0.0)).any() {
            return (pieces, live & area.gt(0.0));
        }
    }
}

#[inline(always)]
fn pick<B: Block>(corners: &Projected<B>, index: I32<B>, count: i32) -> Projected<B> {
    let index = index.lt(count).select(index, index - count) & 15;
    let depth = F32::from_bits(corners.depth.to_bits().permute(index));
    Projected { x: corners.x.permute(index), y: corners.y.permute(index), depth, ..*corners }
}
