//! Points and lines as pairs of triangles, so that one rasterizer draws everything.

use super::clip;
use super::primitives::{Primitives, Target};
use super::queue::{Corner, PrimitiveRef, Queue, Triangles, doubled_area};
use super::vertices::clip_position;
use crate::pipeline::id;
use crate::pipeline::screen::{SUBPIXEL_BITS, snap};
use crate::pipeline::shader::Positions;
use crate::simd::{Block, F32, I32, InstructionSet, Mask, Row, Widen, bits_of, dispatch, out_of_line};

const PIXEL: i32 = 1 << SUBPIXEL_BITS;
const HALF: i32 = PIXEL / 2;
const ENOUGH_SHORT_LINES: u32 = 6;

pub fn points(
    set: InstructionSet,
    target: &Target,
    primitives: &Primitives,
    positions: &[Positions],
    queue: &mut Queue,
) {
    dispatch!(set, B => {
        let centre = target.call.screen.project::<B>(clip_position(&positions[0]));
        let (live, state) = (primitives.live() & centre.inside, &target.call.state);
        let size = match state.point_attenuation {
            Some(growth) => (centre.inverse_w * growth.size_at_unit_w).min(growth.max_size).max(state.point_size),
            None => F32::splat(state.point_size),
        };
        let centre = Corner::from(centre);
        if size.eq(1.0).all() && !target.sample_grid.multisampled {
            // The square holds just one pixel's centre, and so does this one small triangle.
            let corner = Corner { x: ((centre.x - 1) & -PIXEL) + HALF / 2, y: ((centre.y - 1) & -PIXEL) + HALF / 2, ..centre };
            let corners = [corner, moved(corner, (3 * HALF / 2).wide(), 0.wide()), moved(corner, 0.wide(), (3 * HALF / 2).wide())];
            let triangles = Triangles::new(corners, primitives.primitive(), target.tag | id::THIN);
            target.enqueue(&triangles, live, queue);
        } else {
            let (half, zero) = ((size * HALF as f32 + 0.5).truncate(), I32::splat(0));
            enqueue_bands(target, primitives.primitive(), [moved(centre, -half, zero), moved(centre, half, zero)], [zero, half], live, queue);
        }
    });
}

pub fn lines(
    set: InstructionSet,
    target: &Target,
    primitives: &Primitives,
    positions: &mut [Positions],
    queue: &mut Queue,
) {
    dispatch!(set, B => {
        let screen = &target.call.screen;
        let mut ends = [screen.project::<B>(clip_position(&positions[0])), screen.project(clip_position(&positions[1]))];
        let mut live = primitives.live::<B>().bits();
        let cut = live & !(ends[0].inside & ends[1].inside).bits();
        if cut != 0 {
            for lane in bits_of(cut) {
                live ^= u16::from(!clip::line(screen, positions, lane)) << lane;
            }
            ends = [screen.project_clipped(clip_position(&positions[0])), screen.project_clipped(clip_position(&positions[1]))];
        }
        let live = Mask::from_bits(live) & ends[0].inside & ends[1].inside;
        snapped_lines(target, primitives.primitive(), [ends[0].into(), ends[1].into()], live, queue);
    });
}

/// Queues lines that need no more clipping.
#[inline(always)]
pub fn snapped_lines<B: Block>(
    target: &Target,
    primitive: PrimitiveRef<B>,
    ends: [Corner<B>; 2],
    mut live: Mask<B>,
    queue: &mut Queue,
) {
    out_of_line!(B, {
        let (width, multisampled) = (target.call.state.line_width, target.sample_grid.multisampled);
        let (ends, across) = if multisampled { rectangle(ends, width) } else { staircase(ends, width) };
        if target.lists_samples && !multisampled && whole_pixels(width) == 1 {
            live &= !enqueue_short(target, primitive, (ends, across), live, queue);
        }
        if live.any() {
            enqueue_bands(target, primitive, ends, across, live, queue);
        }
    });
}

/// A line's width at one sample a pixel.
#[inline(always)]
fn whole_pixels(width: f32) -> i32 {
    ((width + 0.5) as i32).max(1)
}

/// Queues one triangle for each short line, if there are enough to fill the lanes that will draw them. Says which.
#[inline(always)]
fn enqueue_short<B: Block>(
    target: &Target,
    primitive: PrimitiveRef<B>,
    (ends, [right, down]): Band<B>,
    live: Mask<B>,
    queue: &mut Queue,
) -> Mask<B> {
    let corners = [moved(ends[0], -right, -down), moved(ends[0], right, down), moved(ends[1], right, down)];
    let halves = Triangles::new(corners, primitive, target.tag | id::SHORT_LINE);
    let short = live & halves.side().lt(target.sample_grid.small_side());
    if short.bits().count_ones() < ENOUGH_SHORT_LINES {
        return Mask::splat(false);
    }
    let [low, high] = halves.band_extent();
    let shown = short
        & target.sample_grid.span(low, high, target.rect).holds_samples()
        & !doubled_area(halves.x, halves.y).eq(0.0);
    if shown.any() {
        queue.push(&halves, shown);
    }
    short
}

#[inline(always)]
fn moved<B: Block>(vertex: Corner<B>, right: I32<B>, down: I32<B>) -> Corner<B> {
    Corner { x: vertex.x + right, y: vertex.y + down, ..vertex }
}

/// A line's ends, and the offset from its middle to its side.
type Band<B> = ([Corner<B>; 2], [I32<B>; 2]);

#[inline(always)]
fn rectangle<B: Block>(ends: [Corner<B>; 2], width: f32) -> Band<B> {
    let (x, y) = ((ends[1].x - ends[0].x).to_f32(), (ends[1].y - ends[0].y).to_f32());
    let scale = width * HALF as f32 / (x * x + y * y).max(1.0).sqrt();
    (ends, [snap(-y * scale, 0), snap(x * scale, 0)])
}

/// OpenGL's diamond-exit rule: a band of whole pixels across the shorter axis, with one step along the longer axis
/// for each pixel whose diamond the line leaves.
#[inline(always)]
fn staircase<B: Block>(mut ends: [Corner<B>; 2], width: f32) -> Band<B> {
    let (x, y) = ((ends[1].x - ends[0].x).to_f32(), (ends[1].y - ends[0].y).to_f32());
    let level = x.abs().ge(y.abs());
    let (along, across) = (level.select(x, y), level.select(y, x));
    let slope = across / along.eq(0.0).select(F32::splat(1.0), along);
    for end in &mut ends {
        // An end inside a diamond goes back to where the line entered that pixel: the first is drawn, the last not.
        let (within_x, within_y) = (end.x & (PIXEL - 1), end.y & (PIXEL - 1));
        let in_diamond = ((within_x - HALF).to_f32().abs() + (within_y - HALF).to_f32().abs()).lt(HALF as f32);
        let within = level.select(within_x, within_y);
        let shift = in_diamond.select(along.lt(0.0).select(PIXEL - within, -within), I32::splat(0));
        let drift = snap(shift.to_f32() * slope, 0);
        *end = moved(*end, level.select(shift, drift), level.select(drift, shift));
    }
    let (half, zero) = (I32::splat(whole_pixels(width) * HALF), I32::splat(0));
    (ends, [level.select(zero, half), level.select(half, zero)])
}

/// Queues each band's two triangles next to each other, which keeps the primitives in order.
#[inline(always)]
fn enqueue_bands<B: Block>(
    target: &Target,
    primitive: PrimitiveRef<B>,
    ends: [Corner<B>; 2],
    [right, down]: [I32<B>; 2],
    live: Mask<B>,
    queue: &mut Queue,
) {
    let (start, finish) = (moved(ends[0], -right, -down), moved(ends[1], right, down));
    let sides = [moved(ends[0], right, down), moved(ends[1], -right, -down)];
    let corners = [interleave(start, start), interleave(sides[0], sides[1]), interleave(finish, finish)];
    let live = live.select(I32::splat(1), I32::splat(0));
    for (half, first_lane) in [(0, 0), (1, 8)] {
        let lane = (Row::LANES.int() >> 1) + first_lane;
        let triangles =
            Triangles::new([corners[0][half], corners[1][half], corners[2][half]], primitive.permute(lane), target.tag);
        target.enqueue(&triangles, live.permute(lane).eq(1) & !doubled_area(triangles.x, triangles.y).eq(0.0), queue);
    }
}

#[inline(always)]
fn interleave<B: Block>(a: Corner<B>, b: Corner<B>) -> [Corner<B>; 2] {
    let (x, y, depth) = (a.x.interleave(b.x), a.y.interleave(b.y), a.depth.to_bits().interleave(b.depth.to_bits()));
    [
        Corner { x: x[0], y: y[0], depth: F32::from_bits(depth[0]) },
        Corner { x: x[1], y: y[1], depth: F32::from_bits(depth[1]) },
    ]
}
