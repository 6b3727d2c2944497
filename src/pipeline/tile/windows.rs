//! Bounds the memory of order-independent transparency (OIT).
//!
//! A tile keeps all layers of a run of sorted draws until it can blend them. Where they are too many, it forgets them
//! and draws that run again in two halves, and so on down to one cell. No bit depends on the split.

use super::buffers::TileBuffers;
use crate::pipeline::context::Context;
use crate::pipeline::draw_call::{DrawCall, Shading};
use crate::pipeline::screen::{Rect, SampleGrid};
use crate::pipeline::tiling::Tiling;
use crate::simd::Row;

/// The runs that a thread keeps. Each takes about 110 bytes, with its share of the sort.
const MAX_LAYER_RUNS: usize = 1 << 18;
/// Sorting is slow for more than stay in the second cache, so halves are quicker unless their triangles cost more to
/// assemble again.
const CACHED_LAYER_RUNS: usize = 1 << 14;
const RUNS_FOR_A_TRIANGLE: usize = 8;

/// A rectangle within a tile.
#[derive(Clone, Copy)]
pub struct Window {
    /// Its first column and row of cells, and its last ones.
    pub cells: [u8; 4],
}

/// The layers passed their limit before the item at this position.
pub struct Overflow {
    pub position: usize,
}

impl Window {
    pub fn whole(tiling: Tiling) -> Self {
        let last = tiling.cells() as u8 - 1;
        Self { cells: [0, 0, last, last] }
    }

    pub fn pixels(self, tile: Rect, sample_grid: SampleGrid) -> Rect {
        let pixel = |axis: usize, cell: u8| tile.min[axis] + i32::from(cell) * sample_grid.cell_pixels() as i32;
        let [left, top, right, bottom] = self.cells;
        Rect { min: [pixel(0, left), pixel(1, top)], max: [pixel(0, right + 1), pixel(1, bottom + 1)] }
    }

    #[inline(always)]
    pub fn meets(self, [left, top, right, bottom]: [u8; 4]) -> bool {
        (left <= self.cells[2]) & (top <= self.cells[3]) & (right >= self.cells[0]) & (bottom >= self.cells[1])
    }

    /// Whether so many runs of so many triangles are too many. A single cell cannot be split, so it takes what it needs.
    #[inline(always)]
    pub fn overflows(self, runs: usize, triangles: usize) -> bool {
        runs > (RUNS_FOR_A_TRIANGLE * triangles).clamp(CACHED_LAYER_RUNS, MAX_LAYER_RUNS)
            && self.cells[..2] != self.cells[2..]
    }

    pub fn halves(self) -> [Self; 2] {
        let [left, top, right, bottom] = self.cells;
        let axis = usize::from(bottom - top >= right - left);
        let middle = self.cells[axis].midpoint(self.cells[axis + 2]);
        let [mut first, mut second] = [self; 2];
        (first.cells[axis + 2], second.cells[axis]) = (middle, middle + 1);
        [first, second]
    }
}

/// The stencil values before a run of sorted draws, which is all that collecting its layers changes.
#[derive(Default)]
pub struct SavedStencil {
    values: Vec<Row>,
    touched: u64,
}

impl SavedStencil {
    /// `call` starts a run.
    #[inline(always)]
    pub fn save(&mut self, context: &Context, call: &DrawCall, samples: &TileBuffers) {
        if context.uses_stencil && call.shading == Shading::Sorted {
            samples.planes.stencil[..].clone_into(&mut self.values);
            self.touched = samples.touched;
        }
    }

    pub fn restore(&self, context: &Context, samples: &mut TileBuffers) {
        if context.uses_stencil {
            samples.planes.stencil.copy_from_slice(&self.values);
            samples.touched = self.touched;
        }
    }
}
