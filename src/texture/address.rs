//! From coordinates to the texels that a filter reads.

use super::levels::{Levels, STRIP_ROW, STRIP_STEP};
use super::{Filter, Sampler, Wrap};
use crate::simd::{F32, I32, Inlined, Lanes, Mask, Vec2x};

/// Filter weights and mip levels have this many fractional bits.
pub(super) const FRACTION_BITS: u32 = 15;
pub(super) const FRACTION: i32 = (1 << FRACTION_BITS) - 1;
pub(super) const ONE: f32 = (1 << FRACTION_BITS) as f32;
const HALF: i32 = 1 << (FRACTION_BITS - 1);

/// A 2×2 square of texels for each lane.
#[derive(Clone, Copy)]
pub(super) struct Footprint<L: Lanes> {
    /// The number of the top left texel. The lower row is the next one in its strip.
    pub first: I32<L>,
    /// The weights of the right column and of the lower row.
    pub weights: [I32<L>; 2],
}

/// Brings both coordinates into 0 to 1. Those that are not finite land there too.
#[inline(always)]
pub(super) fn wrap<L: Inlined>(at: Vec2x<L>, sampler: &Sampler) -> Vec2x<L> {
    Vec2x { x: wrap_axis(at.x, sampler.wrap[0]), y: wrap_axis(at.y, sampler.wrap[1]) }
}

#[inline(always)]
fn wrap_axis<L: Inlined>(t: F32<L>, wrap: Wrap) -> F32<L> {
    match wrap {
        Wrap::Repeat => t.fract().max(0.0),
        Wrap::Mirror => (1.0 - ((t * 0.5).fract() * 2.0 - 1.0).abs()).max(0.0),
        Wrap::Clamp => t.saturate(),
    }
}

/// The mip level, in fixed point, at which one pixel covers one texel, from the square of its side in texels.
#[inline(always)]
pub(super) fn level_of_detail<L: Inlined>(squared_side: F32<L>) -> I32<L> {
    // A float's bits are its logarithm to within 0.09, which halving for the root makes 0.05 of a level.
    (squared_side.max(0.0).to_bits() - 1f32.to_bits() as i32) >> (24 - FRACTION_BITS)
}

/// The inverse of [`level_of_detail`].
#[inline(always)]
pub(super) fn squared_side_at<L: Inlined>(level: F32<L>) -> F32<L> {
    F32::from_bits(((level.clamp(-1.0, 16.0) * ONE).truncate() << (24 - FRACTION_BITS)) + 1f32.to_bits() as i32)
}

/// The level to read, in fixed point: its fraction is the weight of the next one.
#[inline(always)]
pub(super) fn choose_level<L: Inlined>(detail: I32<L>, levels: &Levels, sampler: &Sampler) -> I32<L> {
    let level = detail.max(0).min((levels.count as i32 - 1) << FRACTION_BITS);
    match sampler.mip {
        Some(Filter::Linear) => level,
        Some(Filter::Nearest) => (level + (HALF - 1)) & !FRACTION,
        None => I32::splat(0),
    }
}

/// The lanes that take the closest texel rather than a blend, if the sampler ever does.
#[inline(always)]
pub(super) fn nearest_lanes<L: Inlined>(detail: I32<L>, sampler: &Sampler) -> Option<Mask<L>> {
    match (sampler.magnify, sampler.minify) {
        (Filter::Linear, Filter::Linear) => None,
        (magnify, minify) => {
            let minified = detail.gt(0);
            Some((minified & (minify == Filter::Nearest)) | (!minified & (magnify == Filter::Nearest)))
        }
    }
}

/// The size of each lane's level and its place in memory, as [`Levels`] lists them.
#[derive(Clone, Copy)]
pub(super) struct Shape<L: Lanes>([I32<L>; 4]);

impl<L: Inlined> Shape<L> {
    #[inline(always)]
    pub fn of(levels: &Levels, level: I32<L>) -> Self {
        Self(level.look_up([&levels.scales[0], &levels.scales[1], &levels.strip_skips, &levels.starts]))
    }

    #[inline(always)]
    pub fn first(Levels { scales, strip_skips, .. }: &Levels) -> Self {
        Self([I32::splat(scales[0].0[0]), I32::splat(scales[1].0[0]), I32::splat(strip_skips.0[0]), I32::splat(0)])
    }

    /// The column and the row, as [`position`] gives them.
    #[inline(always)]
    pub fn positions(&self, at: Vec2x<L>, sampler: &Sampler, nearest: Option<Mask<L>>) -> [I32<L>; 2] {
        let [width, height, ..] = self.0;
        [
            position(at.x, F32::from_bits(width), sampler.wrap[0], nearest),
            position(at.y, F32::from_bits(height), sampler.wrap[1], nearest),
        ]
    }
}

/// The footprint of wrapped coordinates on a whole level.
#[inline(always)]
pub(super) fn footprint<L: Inlined>(
    shape: Shape<L>,
    at: Vec2x<L>,
    sampler: &Sampler,
    nearest: Option<Mask<L>>,
) -> Footprint<L> {
    let [x, y] = shape.positions(at, sampler, nearest);
    let Shape([.., skip, start]) = shape;
    let (column, row) = (x >> FRACTION_BITS, y >> FRACTION_BITS);
    // A division by a multiplication, exact for 16 bits.
    let strip = (column * ((1 << 17) / STRIP_STEP as i32 + 1)) >> 17;
    Footprint { first: (start + column) + strip * skip + row * STRIP_ROW as i32, weights: [x & FRACTION, y & FRACTION] }
}

/// The fixed-point position along one axis, where whole numbers are texel centres and 0 is the border's.
#[inline(always)]
fn position<L: Inlined>(t: F32<L>, scale: F32<L>, wrap: Wrap, nearest: Option<Mask<L>>) -> I32<L> {
    let mut position = t * scale + ONE / 2.0;
    if wrap != Wrap::Repeat {
        // The border repeats, so other modes must give it no weight.
        position = position.clamp(ONE, scale);
    }
    let position = position.truncate();
    match nearest {
        Some(nearest) => nearest.select(((position + HALF) & !FRACTION).min(scale.truncate()), position),
        None => position,
    }
}
