//! Finds the samples that triangles cover, and their depths.
//!
//! An edge function is `a·x + b·y + c` in sub-pixels, not negative inside. By the top-left rule, `c` is one less for
//! an edge that does not own the samples on it. Samples lie on a coarser grid than vertices, so the low bits of `c`
//! can be shifted out without changing any sign, and the rest fits in 32 bits.
//!
//! A triangle's size alone decides whether `small` or `setup` gives its depths, so they are the same in any tile. Where
//! order does not matter, tiny triangles, slivers and short lines list `lone` samples in place of cells, with the same depths.

mod functions;
mod large;
mod lone;
mod setup;
mod short_lines;
mod sliver;
mod small;

use lone::LoneSamples;
use sliver::Bands;

use super::cells::{CENTRE, Places};
use super::visibility::{Nearest, Sink};
use crate::pipeline::geometry::{BLOCKS, PrimitiveRef, Queue, Triangles, doubled_area};
use crate::pipeline::origin::Origin;
use crate::pipeline::screen::{Rect, SUBPIXEL_BITS, SampleGrid};
use crate::pipeline::{DepthBias, id};
use crate::simd::{Block, F32, I32, Mask, Row, bits_of, out_of_line};

/// From eighths of a pixel to sub-pixels.
const EIGHTH_SHIFT: u32 = SUBPIXEL_BITS - 3;

/// What the queued triangles have in common.
pub struct Settings {
    pub sample_grid: SampleGrid,
    pub origin: Origin,
    /// The pixels that may be drawn, in the frame.
    pub rect: Rect,
    pub bias: DepthBias,
    pub front_wins: bool,
    /// Whether cells that hold only nearer samples may be skipped.
    pub skips_hidden: bool,
}

#[derive(Default)]
pub struct Rasterizer {
    small: small::Batch,
    large: large::Walk,
    lone: LoneSamples,
}

impl Rasterizer {
    /// Draws the queue's first blocks.
    #[inline(always)]
    pub fn draw<B: Block>(&mut self, settings: &Settings, queue: &Queue, blocks: usize, sink: &mut impl Sink) {
        let (sample_grid, in_order) = (settings.sample_grid, sink.unordered().is_none());
        for first in (0..blocks).step_by(BLOCKS) {
            let (mut large, mut lines) = (0u64, 0u64);
            self.small.clear();
            for block in 0..BLOCKS.min(blocks - first) {
                let (triangles, live) = queue.block::<B>(first + block);
                if !in_order && are_dots(settings, &triangles, live) {
                    let ids = sink.parts().1.add(triangles.primitive, triangles.tag);
                    // Adding zero turns -0 into 0, as a depth plane's sum does.
                    self.lone.push(dot_places(settings, &triangles), triangles.depth[0] + 0.0, ids, live);
                    continue;
                }
                let (extent, area) = (triangles.side(), doubled_area(triangles.x, triangles.y));
                // Under about half a pixel across.
                let thin = area.abs().lt((extent << (SUBPIXEL_BITS - 1)).to_f32()) & sample_grid.multisampled;
                let tag = thin.select(triangles.tag | id::THIN, triangles.tag) & !id::SHORT_LINE;
                let ids = shared_by_halves(&triangles, sink.parts().1.add(triangles.primitive, tag));
                let is_line = live & (triangles.tag & id::SHORT_LINE).gt(0) & !in_order;
                let (live, is_small) = (live & !is_line, extent.lt(sample_grid.small_side()));
                lines |= u64::from(is_line.bits()) << (16 * block);
                large |= u64::from((live & !is_small).bits()) << (16 * block);
                self.small.ids[block] = ids.row();
                if (live & is_small).any() {
                    let lone = (!in_order).then_some(&mut self.lone);
                    self.small.add(settings, block, &triangles, area, live & is_small, lone);
                }
            }
            if let Some(sink) = &mut sink.unordered() {
                if large != 0 {
                    large = out_of_line!(B, self.draw_slivers::<B>(settings, queue, first, large, sink));
                }
                if lines != 0 {
                    out_of_line!(B, self.draw_short_lines::<B>(settings, queue, first, lines, sink));
                }
                self.lone.drain::<B>(sample_grid, sink);
            } else {
                self.small.sort();
            }
            let mut done = 0;
            for index in bits_of(large).chain([16 * BLOCKS]) {
                if in_order || index == 16 * BLOCKS {
                    done = self.small.draw::<B>(Places::of(sample_grid), done, index, sink);
                }
                if index < 16 * BLOCKS {
                    let (id, triangle) = (self.small.ids[index / 16].0[index % 16], queue.triangle(16 * first + index));
                    out_of_line!(B, self.large.draw::<B>(settings, triangle, id, sink));
                }
            }
        }
    }

    #[inline(always)]
    fn draw_short_lines<B: Block>(
        &mut self,
        settings: &Settings,
        queue: &Queue,
        first: usize,
        chosen: u64,
        sink: &mut Nearest,
    ) {
        for block in (0..BLOCKS).filter(|block| (chosen >> (16 * block)) as u16 != 0) {
            self.lone.make_room::<B>(settings.sample_grid, sink);
            let (halves, chosen) =
                (queue.block::<B>(first + block).0, Mask::from_bits((chosen >> (16 * block)) as u16));
            short_lines::draw(settings, &halves, self.small.ids[block].int(), chosen, &mut self.lone);
        }
    }

    /// Draws the slivers among some triangles of the blocks from `first` on. Returns those that are left to draw.
    #[inline(always)]
    fn draw_slivers<B: Block>(
        &mut self,
        settings: &Settings,
        queue: &Queue,
        first: usize,
        chosen: u64,
        sink: &mut Nearest,
    ) -> u64 {
        let mut left = 0;
        for block in (0..BLOCKS).filter(|block| (chosen >> (16 * block)) as u16 != 0) {
            let (bands, narrow, reached) = Bands::new(settings, &queue.block::<B>(first + block).0);
            let (chosen, narrow) = ((chosen >> (16 * block)) as u16 & reached.bits(), narrow.bits());
            left |= u64::from(chosen & !narrow) << (16 * block);
            for lane in bits_of(chosen & narrow).map(|lane| lane % 16) {
                self.lone.make_room::<B>(settings.sample_grid, sink);
                let (id, triangle) = (self.small.ids[block].0[lane], queue.triangle(16 * (first + block) + lane));
                bands.draw::<B>(lane, settings, triangle, id, &mut self.lone);
            }
        }
        left
    }
}

/// Gives the second triangle of a line or a point the index of the first, so that its varyings are set up once.
#[inline(always)]
fn shared_by_halves<B: Block>(triangles: &Triangles<B>, ids: I32<B>) -> I32<B> {
    let PrimitiveRef { vertices: [_, second, third], instance, number } = triangles.primitive;
    if !second.eq(third).any() {
        return ids;
    }
    let before = (Row::LANES.int::<B>() - 1).max(0);
    let differences = (number ^ number.permute(before))
        | (instance ^ instance.permute(before))
        | (triangles.tag ^ triangles.tag.permute(before));
    differences.eq(0).select(ids - Row::LANES.int() + before, ids)
}

/// Whether the triangles all stand for points of one sample, and their depths need no offset.
#[inline(always)]
fn are_dots<B: Block>(settings: &Settings, triangles: &Triangles<B>, live: Mask<B>) -> bool {
    !(live & (triangles.tag & id::THIN).eq(0)).any() && settings.bias == DepthBias::default()
}

/// The centres of the pixels that hold the triangles' first corners.
#[inline(always)]
fn dot_places<B: Block>(settings: &Settings, triangles: &Triangles<B>) -> I32<B> {
    let [left, top] = settings.origin.pixel;
    (I32::from_halves((triangles.x[0] >> SUBPIXEL_BITS) - left, (triangles.y[0] >> SUBPIXEL_BITS) - top) << 3) + CENTRE
}

/// The offset to a triangle's depths, from its slopes per pixel and its nearest corner.
#[inline(always)]
fn depth_offset<B: Block>(bias: DepthBias, slopes: [F32<B>; 2], nearest: F32<B>) -> F32<B> {
    slopes[0].abs().max(slopes[1].abs()) * bias.slope + float_step(nearest) * bias.constant
}

/// How far a back face recedes so that a front face in the same plane wins, however the two are triangulated.
///
/// Snapping moves each plane by up to 1/512 of a pixel along each axis, so two of them part by at most the steeper
/// slope over 1/128 of a pixel. Twice that allows for the slopes' own error. A sliver's slope has no bound, but its
/// error stays within its `span` of depths. The constant covers the rounding of positions and of the transform.
#[inline(always)]
fn back_face_setback<B: Block>(slopes: [F32<B>; 2], nearest: F32<B>, span: F32<B>) -> F32<B> {
    (slopes[0].abs().max(slopes[1].abs()) * (1.0 / 64.0)).min(span) + float_step(nearest) * 64.0
}

/// The distance from a positive value to the next `f32`.
#[inline(always)]
fn float_step<B: Block>(value: F32<B>) -> F32<B> {
    F32::from_bits(value.to_bits() & 0x7f80_0000) * f32::EPSILON
}

/// The column and the row of each place in a 4×4 square.
#[inline(always)]
fn square<B: Block>() -> [I32<B>; 2] {
    [Row::LANES.int() & 3, Row::LANES.int() >> 2]
}
