//! Short lines, one pixel wide, at one sample a pixel: each lane steps along a line of its own.
//!
//! Such a line is a band of two small triangles, and covers one pixel at each step. A rough DDA finds it to within
//! one, the band's exact side settles it, and the triangle that holds it gives its depth.

use super::super::cells::CENTRE;
use super::Settings;
use super::functions::{Functions, depth_from, span_in_tile};
use super::lone::LoneSamples;
use crate::pipeline::geometry::{Triangles, doubled_area};
use crate::pipeline::screen::{PIXELS_PER_SUBPIXEL, SUBPIXEL_BITS, Span};
use crate::simd::{Block, I32, Mask, Widen};

/// The DDA counts in fixed-point pixels.
const FRACTION_BITS: u32 = 16;
/// In pixels, and far above its error.
const MARGIN: f32 = 1.0 / 16.0;

/// Lists the samples of the chosen lines, each of which is given as its band's first triangle.
#[inline(always)]
pub fn draw<B: Block>(settings: &Settings, first: &Triangles<B>, ids: I32<B>, chosen: Mask<B>, lone: &mut LoneSamples) {
    let (second, area) = (first.other_half(), doubled_area(first.x, first.y));
    let (upper, lower) = (Functions::new(settings, first, area), Functions::new(settings, &second, -area));
    // The side of the band with the lesser column or row, which the second triangle's last corner faces.
    let ([_, one, other], is_turned) = (&lower.edges, area.gt(0.0));
    let (side_slopes, side_offset) =
        (is_turned.select(one.slopes, other.slopes), is_turned.select(one.offset, other.offset));

    let (steep, [left, top]) = (first.y[0].eq(first.y[1]), settings.origin.pixel);
    let Span { first: from, last: to } = span_in_tile(settings, first.band_extent());
    let ([start, least], [end, most]) = (along_and_across(steep, from), along_and_across(steep, to));
    let corner = along_and_across(steep, [first.x[0] - (left << SUBPIXEL_BITS), first.y[0] - (top << SUBPIXEL_BITS)]);
    let side = along_and_across(steep, [second.x[1] - second.x[0], second.y[1] - second.y[0]]);
    let slope = chosen.select(side[1].to_f32() / side[0].to_f32(), 0.0.wide());
    let to_start = (start << SUBPIXEL_BITS) + (1 << (SUBPIXEL_BITS - 1)) - corner[0];
    let across = (corner[1].to_f32() + to_start.to_f32() * slope) * PIXELS_PER_SUBPIXEL + (0.5 - MARGIN);

    let one = (1 << FRACTION_BITS) as f32;
    let (mut across, slope) = ((chosen.select(across, 0.0.wide()) * one).truncate(), (slope * one).truncate());
    // A place holds x in its low half and y in its high one.
    let (along_unit, across_unit) = (steep.select(8 << 16, 8), steep.select(8, 8 << 16));
    let (mut row_place, mut steps_left) = (start * along_unit + CENTRE, chosen.select(end - start, I32::splat(-1)));
    for _ in 0..steps_left.reduce_max() + 1 {
        let mut column = across >> FRACTION_BITS;
        let mut place = row_place.add_halves((column * across_unit) & steep.select(0xffff, !0xffff));
        let falls_short = (place.dot_halves(side_slopes) + side_offset) >> 31;
        (column, place) = (column - falls_short, place.add_halves(across_unit & falls_short));

        let (in_upper, in_lower) = (upper.edges_at(place), lower.edges_at(place));
        let depth = (in_upper[1] | in_upper[2])
            .lt(0)
            .select(depth_from(in_lower, lower.depth, lower.rises), depth_from(in_upper, upper.depth, upper.rises));
        lone.push(place, depth, ids, (steps_left | (column - least) | (most - column)).gt(-1));
        (across, row_place, steps_left) = (across + slope, row_place + along_unit, steps_left - 1);
    }
}

#[inline(always)]
fn along_and_across<B: Block>(steep: Mask<B>, [x, y]: [I32<B>; 2]) -> [I32<B>; 2] {
    [steep.select(y, x), steep.select(x, y)]
}
