//! Small triangles, set up 16 at a time.
//!
//! Each lane walks its triangle's box and lists the cells that it may touch. One flat loop then draws the list, with
//! no branch that depends on a triangle's shape. A tiny triangle, whose box is no larger than a cell, needs no cell at
//! all: its lane tests the samples of the box.

use super::super::cells::{CELLS, Places, STRIDE};
use super::super::visibility::{Cells, Sink};
use super::functions::{Edge, Functions, depth_from, span_in_tile};
use super::lone::LoneSamples;
use super::{EIGHTH_SHIFT, Settings};
use crate::pipeline::geometry::{BLOCKS, Triangles};
use crate::pipeline::screen::{SMALL_CELLS, SUBPIXEL_BITS, SampleGrid, Span};
use crate::simd::{Block, F32, I32, Mask, Row, Widen, bits_of, parts};

/// With fewer tiny triangles in a block, their cells cost less than a loop of their own.
const ENOUGH_TINY: u32 = 8;
const MAX_JOBS: usize = 16 * BLOCKS * (SMALL_CELLS + 1) * (SMALL_CELLS + 1);

type Column = [Row; BLOCKS];

pub struct Batch {
    pub ids: Column,
    /// Each edge's `a` and `b` as halves, and its `c` at the tile's corner.
    slopes: [Column; 3],
    offsets: [Column; 3],
    /// The depth and the rises of [`Functions`].
    depth: [Column; 3],
    /// A triangle's index in the high half, and a cell in the low half.
    jobs: Box<[i32; MAX_JOBS + 16]>,
    spare_jobs: Box<[i32; MAX_JOBS + 16]>,
    len: usize,
}

impl Default for Batch {
    fn default() -> Self {
        let column = [Row::ZERO; BLOCKS];
        Self {
            ids: column,
            slopes: [column; 3],
            offsets: [column; 3],
            depth: [column; 3],
            jobs: bytemuck::zeroed_box(),
            spare_jobs: bytemuck::zeroed_box(),
            len: 0,
        }
    }
}

impl Batch {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Puts the jobs in the order of their triangles.
    pub fn sort(&mut self) {
        let (jobs, mut starts) = (&self.jobs[..self.len], [0; 16 * BLOCKS]);
        let triangle = |job: i32| (job >> 16) as usize % (16 * BLOCKS);
        jobs.iter().for_each(|&job| starts[triangle(job)] += 1);
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &job in jobs {
            self.spare_jobs[starts[triangle(job)]] = job;
            starts[triangle(job)] += 1;
        }
        std::mem::swap(&mut self.jobs, &mut self.spare_jobs);
    }

    /// Sets up the chosen triangles of a block, and lists their cells.
    #[inline(always)]
    pub fn add<B: Block>(
        &mut self,
        settings: &Settings,
        block: usize,
        triangles: &Triangles<B>,
        area: F32<B>,
        chosen: Mask<B>,
        lone: Option<&mut LoneSamples>,
    ) {
        let Functions { edges, depth, rises } = Functions::new(settings, triangles, area);
        let block = block % BLOCKS;
        (self.depth[0][block], self.depth[1][block], self.depth[2][block]) =
            (depth.row(), rises[0].row(), rises[1].row());
        for (index, edge) in edges.iter().enumerate() {
            (self.slopes[index][block], self.offsets[index][block]) = (edge.slopes.row(), edge.offset.row());
        }
        let span = span_in_tile(settings, triangles.extent());
        let mut walking = chosen;
        if let Some(lone) = lone {
            walking &= !self.list_samples(settings.sample_grid, block, span, &edges, chosen, lone);
        }
        if walking.any() {
            self.list_cells(settings.sample_grid, block, span, &edges, walking);
        }
    }

    /// Lists the samples of the tiny triangles, if there are enough to repay that. Returns which it took.
    #[inline(always)]
    fn list_samples<B: Block>(
        &self,
        sample_grid: SampleGrid,
        block: usize,
        Span { first, last }: Span<B>,
        edges: &[Edge<B>; 3],
        chosen: Mask<B>,
        lone: &mut LoneSamples,
    ) -> Mask<B> {
        let (places, to_pixels) = (Places::of(sample_grid), SUBPIXEL_BITS - sample_grid.step_shift());
        let (left, top) = (first[0] >> to_pixels, first[1] >> to_pixels);
        let (right, bottom) = ((last[0] >> to_pixels) - left, (last[1] >> to_pixels) - top);
        let tiny = chosen & (right | bottom).lt(sample_grid.cell_pixels() as i32);
        if tiny.bits().count_ones() < ENOUGH_TINY {
            return Mask::splat(false);
        }
        // A bit for each sample of a cell that is laid on the box's corner.
        let in_box = right.lookup8(&places.lanes_up_to[0]) & bottom.lookup8(&places.lanes_up_to[1]);
        let (mut covered, corner) = (tiny.select(in_box, I32::splat(0)), (left | (top << 16)) << 3);
        for sample in bits_of(covered.reduce_or() as u16) {
            let place = corner + places.samples.0[sample % 16];
            covered &= !(((edges[0].at(place) | edges[1].at(place) | edges[2].at(place)) >> 31) & (1 << sample));
        }
        let [depth, first_rise, second_rise] = self.depth.each_ref().map(|column| &column[block]);
        while covered.gt(0).any() {
            let lowest = covered & -covered;
            // As a float, a bit has its number plus 127 for an exponent.
            let place = corner + places.samples.int().permute(((lowest.to_f32().to_bits() >> 23) - 127) & 15);
            let values = [edges[0].at(place), edges[1].at(place), edges[2].at(place)];
            let depth = depth_from(values, depth.float(), [first_rise.float(), second_rise.float()]);
            lone.push(place, depth, self.ids[block].int(), lowest.gt(0));
            covered ^= lowest;
        }
        tiny
    }

    #[inline(always)]
    fn list_cells<B: Block>(
        &mut self,
        sample_grid: SampleGrid,
        block: usize,
        Span { first, last }: Span<B>,
        edges: &[Edge<B>; 3],
        mut walking: Mask<B>,
    ) {
        const BOTH: i32 = 1 << 16 | 1;
        let places = Places::of(sample_grid);
        let (to_eighths, to_cells) = (sample_grid.step_shift() - EIGHTH_SHIFT, sample_grid.cell_shift());
        let low = ((first[0] | (first[1] << 16)) << to_eighths) + places.inset * BOTH;
        let high = ((last[0] | (last[1] << 16)) << to_eighths) + places.inset * BOTH;

        let (column, last_column) = (first[0] >> to_cells, last[0] >> to_cells);
        let mut job = ((Row::LANES.int() + 16 * block as i32) << 16) + (first[1] >> to_cells) * STRIDE as i32 + column;
        let mut corner = low & !((places.cell - 1) * BOTH);
        let (width, mut left_in_row) = (last_column - column, last_column - column);
        let next_row_job = STRIDE as i32 - width;
        let next_row_corner = (places.cell << 16) - (width << (to_cells + to_eighths));
        let mut len = self.len;
        while walking.any() {
            // The part of the box in this cell is touched only if each edge is not negative at its best corner.
            let near = (corner + places.inset * BOTH).max_halves(low);
            let far = (corner + (places.cell - places.inset) * BOTH).min_halves(high);
            let outside = edges[0].at_best(near, far) | edges[1].at_best(near, far) | edges[2].at_best(near, far);
            let touched = (walking & outside.gt(-1)).bits();
            job.compress(touched, &mut self.jobs[len..]);
            len += touched.count_ones() as usize;

            let row_ends = left_in_row.eq(0);
            left_in_row = row_ends.select(width, left_in_row - 1);
            job += row_ends.select(next_row_job, I32::splat(1));
            corner += row_ends.select(next_row_corner, I32::splat(places.cell));
            walking &= corner.lt(high | 0xffff);
        }
        self.len = len;
    }

    /// Draws the jobs from `start` on that belong to triangles before `end`, and returns where they stop.
    #[inline(always)]
    pub fn draw<B: Block>(&self, places: &Places, start: usize, end: usize, sink: &mut impl Sink) -> usize {
        let mut jobs = &self.jobs[start..self.len];
        if end < 16 * BLOCKS {
            jobs = &jobs[..jobs.partition_point(|&job| job < (end << 16) as i32)];
        }
        let mut cells = sink.cells(jobs.len());
        let samples = places.samples.int::<B>();
        for &job in jobs {
            let (index, cell) = ((job >> 16) as usize % (16 * BLOCKS), job as usize % CELLS);
            let place = samples + places.corners[cell];
            let mut edges = [place; 3];
            for (edge, value) in edges.iter_mut().enumerate() {
                *value = place.dot_halves(parts::<i32>(&self.slopes[edge])[index].wide())
                    + parts::<i32>(&self.offsets[edge])[index];
            }
            let [depth, first, second] = self.depth.each_ref().map(|column| parts::<f32>(column)[index]);
            let depth = depth_from(edges, F32::splat(depth), [F32::splat(first), F32::splat(second)]);
            cells.cover(cell, (edges[0] | edges[1] | edges[2]).gt(-1), depth, parts(&self.ids)[index]);
        }
        start + jobs.len()
    }
}
