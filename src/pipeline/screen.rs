//! The sub-pixel grid that vertices snap to, and the samples on it.

use super::Samples;
use crate::simd::{Block, F32, I32, Mask, Vec4x};
use crate::transform::Viewport;

/// Screen coordinates are fixed-point numbers with this many fractional bits.
pub const SUBPIXEL_BITS: u32 = 8;
const SUBPIXELS: f32 = (1 << SUBPIXEL_BITS) as f32;
pub const PIXELS_PER_SUBPIXEL: f32 = 1.0 / SUBPIXELS;

/// Vertices this near the viewport's centre, in sub-pixels, need no clipping.
const GUARD_BAND: f32 = 15_000.0 * SUBPIXELS;
/// Clipping cuts a little farther out, so that it never cuts at a vertex that a neighbour left whole. With the widest
/// point added, coordinates stay within ±2^22 of the centre, and their differences within ±2^23.
pub const CLIP_BAND: f32 = 15_200.0 * SUBPIXELS;

/// A *small* triangle's box is less than this many cells long, so its edges' slopes fit in 16 bits.
pub const SMALL_CELLS: usize = 10;

/// Pixels from `min` up to but not including `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub min: [i32; 2],
    pub max: [i32; 2],
}

impl Rect {
    pub fn within(self, other: Self) -> Self {
        Self { min: [0, 1].map(|i| self.min[i].max(other.min[i])), max: [0, 1].map(|i| self.max[i].min(other.max[i])) }
    }

    pub fn is_empty(self) -> bool {
        self.min[0] >= self.max[0] || self.min[1] >= self.max[1]
    }
}

impl From<Viewport> for Rect {
    fn from(Viewport { x, y, width, height }: Viewport) -> Self {
        let limit = |value: u32| value.min(1 << 20) as i32;
        Self { min: [limit(x), limit(y)], max: [limit(x) + limit(width), limit(y) + limit(height)] }
    }
}

/// The viewport transform, in sub-pixels from the frame's top left corner.
#[derive(Clone, Copy)]
pub struct Screen {
    pub scale: [f32; 2],
    pub centre: [i32; 2],
}

/// Vertices after the perspective divide.
#[derive(Clone, Copy)]
pub struct Projected<B: Block> {
    pub x: I32<B>,
    pub y: I32<B>,
    pub depth: F32<B>,
    pub inverse_w: F32<B>,
    /// Where no clipping is needed. Elsewhere the other fields mean nothing.
    pub inside: Mask<B>,
}

impl Screen {
    pub fn new(viewport: Viewport) -> Self {
        let [x, y, width, height] =
            [viewport.x, viewport.y, viewport.width, viewport.height].map(|value| (value << SUBPIXEL_BITS) as i32);
        Self { scale: [(width / 2) as f32, -(height / 2) as f32], centre: [x + width / 2, y + height / 2] }
    }

    #[inline(always)]
    pub fn project<B: Block>(&self, clip: Vec4x<B>) -> Projected<B> {
        let inverse_w = 1.0 / clip.w;
        let (x, y) = (clip.x * inverse_w * self.scale[0], clip.y * inverse_w * self.scale[1]);
        let inside =
            x.abs().le(GUARD_BAND) & y.abs().le(GUARD_BAND) & clip.z.ge(0.0) & clip.z.le(clip.w) & inverse_w.gt(0.0);
        Projected {
            x: snap(x, self.centre[0]),
            y: snap(y, self.centre[1]),
            depth: clip.z * inverse_w,
            inverse_w,
            inside,
        }
    }

    /// Projects vertices that were clipped, which rounding may have left just outside.
    #[inline(always)]
    pub fn project_clipped<B: Block>(&self, clip: Vec4x<B>) -> Projected<B> {
        let Projected { x, y, depth, inverse_w, .. } = self.project(clip);
        let band = CLIP_BAND as i32;
        Projected {
            x: x.max(self.centre[0] - band).min(self.centre[0] + band),
            y: y.max(self.centre[1] - band).min(self.centre[1] + band),
            depth: depth.max(0.0),
            inverse_w,
            inside: inverse_w.gt(0.0) & inverse_w.lt(f32::INFINITY),
        }
    }
}

/// Rounds a value within ±2^22 to the nearest integer, and adds `offset`.
#[inline(always)]
pub fn snap<B: Block>(value: F32<B>, offset: i32) -> I32<B> {
    // In this binade floats are one apart, so the addition rounds and leaves the integer in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    (value + ROUNDER).to_bits() + (offset - ROUNDER.to_bits() as i32)
}

/// Where samples lie, and how they are grouped.
///
/// A *cell* is 16 samples, one for each lane: 4×4 pixels of one sample, or 2×2 pixels of four. Samples lie on whole
/// eighths of a pixel, on a square lattice whose *steps* are a pixel apart, or a quarter of one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SampleGrid {
    pub multisampled: bool,
}

/// The first and last steps of the grid in a box, along x and y.
#[derive(Clone, Copy)]
pub struct Span<B: Block> {
    pub first: [I32<B>; 2],
    pub last: [I32<B>; 2],
}

impl<B: Block> Span<B> {
    #[inline(always)]
    pub fn holds_samples(&self) -> Mask<B> {
        !(self.first[0].gt(self.last[0]) | self.first[1].gt(self.last[1]))
    }
}

impl SampleGrid {
    pub fn new(samples: Samples) -> Self {
        Self { multisampled: samples == Samples::Four }
    }

    /// The side of a cell in pixels.
    #[inline(always)]
    pub fn cell_pixels(self) -> usize {
        if self.multisampled { 2 } else { 4 }
    }

    /// The length in sub-pixels that a small triangle's box stays under.
    #[inline(always)]
    pub fn small_side(self) -> i32 {
        ((SMALL_CELLS * self.cell_pixels()) << SUBPIXEL_BITS) as i32
    }

    /// From steps to sub-pixels.
    #[inline(always)]
    pub fn step_shift(self) -> u32 {
        if self.multisampled { SUBPIXEL_BITS - 2 } else { SUBPIXEL_BITS }
    }

    /// From cells to steps.
    #[inline(always)]
    pub fn cell_shift(self) -> u32 {
        if self.multisampled { 3 } else { 2 }
    }

    /// The first step that lies at a place in sub-pixels, or after it.
    #[inline(always)]
    pub fn first_step<B: Block>(self, place: I32<B>) -> I32<B> {
        (place + ((1 << (self.step_shift() - 1)) - 1)) >> self.step_shift()
    }

    /// The steps from `low` up to `high`, in sub-pixels, that lie in `rect`. A shape owns no sample on its right
    /// or bottom bound.
    #[inline(always)]
    pub fn span<B: Block>(self, low: [I32<B>; 2], high: [I32<B>; 2], rect: Rect) -> Span<B> {
        let shift = self.step_shift();
        let (half, per_pixel) = (1 << (shift - 1), SUBPIXEL_BITS - shift);
        Span {
            first: [
                self.first_step(low[0]).max(rect.min[0] << per_pixel),
                self.first_step(low[1]).max(rect.min[1] << per_pixel),
            ],
            last: [
                ((high[0] - (half + 1)) >> shift).min((rect.max[0] << per_pixel) - 1),
                ((high[1] - (half + 1)) >> shift).min((rect.max[1] << per_pixel) - 1),
            ],
        }
    }
}
