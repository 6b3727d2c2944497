//! Covered samples, listed one by one. Where a triangle has few in each cell, that is quicker than whole cells.

use super::super::cells::sample_numbers;
use super::super::visibility::Nearest;
use crate::pipeline::geometry::BLOCKS;
use crate::pipeline::screen::SampleGrid;
use crate::simd::{Block, F32, I32, Mask};

/// The most samples that are added at once: those of the tiny triangles in some blocks. A sliver has no more than 256,
/// and a block of short lines 640.
const MOST_AT_ONCE: usize = 16 * 16 * BLOCKS;
/// So many are worth the start of a loop, and still in the first cache.
const ENOUGH: usize = 256;

pub struct LoneSamples {
    /// Each one's place in the tile, its depth and its id.
    columns: Box<[[i32; MOST_AT_ONCE + 16]; 3]>,
    len: usize,
}

impl Default for LoneSamples {
    fn default() -> Self {
        Self { columns: bytemuck::zeroed_box(), len: 0 }
    }
}

impl LoneSamples {
    #[inline(always)]
    pub fn push<B: Block>(&mut self, place: I32<B>, depth: F32<B>, id: I32<B>, chosen: Mask<B>) {
        let (chosen, [places, depths, ids]) = (chosen.bits(), &mut *self.columns);
        let len = self.len.min(MOST_AT_ONCE);
        place.compress(chosen, &mut places[len..]);
        depth.to_bits().compress(chosen, &mut depths[len..]);
        id.compress(chosen, &mut ids[len..]);
        self.len = len + chosen.count_ones() as usize;
    }

    /// Adds one triangle's samples. `list` writes their places and counts them; `depth` then gets only full lanes.
    #[inline(always)]
    pub fn extend<B: Block>(
        &mut self,
        id: i32,
        list: impl FnOnce(&mut [i32]) -> usize,
        depth: impl Fn(I32<B>) -> F32<B>,
    ) {
        let ([places, depths, ids], start) = (&mut *self.columns, self.len);
        self.len += list(&mut places[start..]);
        for first in (start..self.len).step_by(16) {
            depth(I32::read_from(&places[first..])).to_bits().write_to(&mut depths[first..]);
            I32::<B>::splat(id).write_to(&mut ids[first..]);
        }
    }

    /// Call it before each sliver, or block of lines.
    #[inline(always)]
    pub fn make_room<B: Block>(&mut self, sample_grid: SampleGrid, sink: &mut Nearest) {
        if self.len > ENOUGH {
            self.drain::<B>(sample_grid, sink);
        }
    }

    #[inline(always)]
    pub fn drain<B: Block>(&mut self, sample_grid: SampleGrid, sink: &mut Nearest) {
        let ([samples, depths, ids], len) = (&mut *self.columns, std::mem::take(&mut self.len));
        for block in &mut samples.as_chunks_mut::<16>().0[..len.div_ceil(16)] {
            sample_numbers(sample_grid, I32::<B>::read_from(block)).write_to(block);
        }
        sink.cover_samples(&samples[..len], bytemuck::cast_slice(depths), ids);
    }
}
