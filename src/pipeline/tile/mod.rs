//! Draws one tile from start to finish, in one thread's cache.
//!
//! Opaque draws write only depth and an id, into a visibility buffer (`raster`, `visibility`), nearest items first, and
//! each pixel that still shows is shaded once (`deferred`). Other draws are shaded forward: they list their coverage, and
//! test, shade and blend it in order, after shading whatever waits beneath. Either way the same `planes` and `shade`
//! stages run, and `resolve` writes the rows.

mod buffers;
mod cells;
mod deferred;
mod interpolate;
mod layers;
mod merge;
mod order;
mod packing;
mod planes;
mod raster;
mod resolve;
mod shade;
mod transfer;
mod triangles;
mod visibility;
mod windows;

use std::ops::Range;

use buffers::TileBuffers;
use cells::{cells_of, groups_over};
use deferred::Deferred;
use layers::{LayerSorter, Stretch};
use order::Order;
use raster::{Rasterizer, Settings};
use shade::{BatchShader, Purpose};
use triangles::TriangleTable;
use visibility::{Cells, Collect, Coverage, Nearest, Sink};
use windows::{Overflow, SavedStencil, Window};

use super::context::Context;
use super::draw_call::{DrawCall, Shading};
use super::geometry::{Assembler, Binner, Numbers};
use super::origin::Origin;
use super::profile::Stopwatch;
use super::regions::Regions;
use super::screen::Rect;
use super::{DepthTest, id};
use crate::simd::{Block, Mask, Row, dispatch};

/// One thread's working memory for tiles.
#[derive(Default)]
pub struct Tile {
    pub stopwatch: Stopwatch,
    rect: Rect,
    /// Room for an [`Order`].
    keys: Vec<u128>,
    assembler: Assembler,
    rasterizer: Rasterizer,
    samples: TileBuffers,
    table: TriangleTable,
    coverage: Coverage,
    /// The runs before this one are sorted layers; the rest have not been tested yet.
    tested: usize,
    layers: LayerSorter,
    saved_stencil: SavedStencil,
    deferred: Deferred,
    shader: BatchShader,
    ids: Vec<i32>,
    /// The groups of the items that are being assembled, of those just before, and of the whole run.
    queued: [u64; 2],
    run_groups: u64,
}

impl Tile {
    pub fn draw(&mut self, context: &Context, number: usize, binners: (&[Binner], u64), regions: &mut Regions) {
        self.stopwatch.start(context.profile);
        self.rect = context.tiling.rect(number);
        self.samples.reset(context);
        self.table.clear();
        self.assembler.reset();
        self.assembler.feeds_rasterizer = true;
        self.layers.stretches.clear();
        (self.coverage.len, self.tested) = (0, 0);
        (self.queued, self.run_groups) = ([0; 2], 0);

        let mut keys = std::mem::take(&mut self.keys);
        let order = Order::new(context, number, binners, &mut keys);
        if order.len() > 0 {
            if context.loads {
                transfer::load(context, &mut self.samples, order.groups(), regions);
            }
            self.draw_in_windows(context, order);
            self.stopwatch.lap(|profile| &mut profile.raster);
        }
        self.keys = keys;

        let finishes = self.samples.colored == 0 && !context.sample_grid.multisampled;
        if !context.formats.is_empty() {
            self.shade_waiting(context, finishes);
        }
        resolve::write(context, &mut self.samples, finishes, regions);
        transfer::store(context, &self.samples, regions);
        self.stopwatch.lap(|profile| &mut profile.resolve);
    }

    /// Draws all items: over the whole tile, but for runs that overflow it.
    fn draw_in_windows(&mut self, context: &Context, order: Order) {
        let whole = Window::whole(context.tiling);
        let mut start = 0;
        while start < order.len() {
            let Err(overflow) = self.try_items(context, order, start..order.len(), whole) else { return };
            let run = order.run_around(context, overflow.position);
            let mut windows = Vec::from(whole.halves());
            while let Some(window) = windows.pop() {
                if self.try_items(context, order, run.clone(), window).is_err() {
                    windows.extend(window.halves());
                }
            }
            start = run.end;
        }
    }

    /// After an overflow the tile is as it was before the run that overflowed.
    #[inline(never)]
    fn try_items(
        &mut self,
        context: &Context,
        order: Order,
        positions: Range<usize>,
        window: Window,
    ) -> Result<(), Overflow> {
        let outcome = dispatch!(context.set, B => self.draw_items::<B>(context, order, positions, window));
        if outcome.is_err() {
            self.assembler.reset();
            self.shade_waiting(context, false);
            self.forget_layers();
            self.saved_stencil.restore(context, &mut self.samples);
        }
        outcome
    }

    /// Draws the items at these positions of the order, as far as they lie in the window.
    #[inline(always)]
    fn draw_items<B: Block>(
        &mut self,
        context: &Context,
        order: Order,
        positions: Range<usize>,
        window: Window,
    ) -> Result<(), Overflow> {
        let rect = window.pixels(self.rect, context.sample_grid);
        for position in positions.clone() {
            let (bin, item) = order.item(position).expect("the position is in range");
            let call = &context.calls[item.call as usize];
            let is_first = position == positions.start;
            if is_first || item.call as usize != self.assembler.call {
                if !is_first {
                    self.end_call(context, Some(item.call as usize));
                }
                if is_first || call.run != context.calls[self.assembler.call].run {
                    self.saved_stencil.save(context, call, &self.samples);
                }
                (self.assembler.call, self.assembler.rect) = (item.call as usize, call.bounds.within(rect));
            }
            if window.overflows(self.coverage.len, self.table.count()) {
                return Err(Overflow { position });
            }
            if !window.meets(item.cells) || call.skips_hidden() && !call.is_biased() && self.samples.hides::<B>(item) {
                continue;
            }
            let groups = groups_over(item.cells);
            self.samples.touch::<B>(context, groups);
            self.samples.waiting |= if call.shading == Shading::Deferred || call.reorders { groups } else { 0 };
            (self.queued[0], self.run_groups) = (self.queued[0] | groups, self.run_groups | groups);
            self.assembler.soon = order.look_ahead(context, position, self.assembler.call);
            if item.loose {
                let numbers = Numbers::Listed(&bin.numbers[item.first as usize..]);
                self.assembler.feed::<B>(context, item.instance, numbers, item.count.into());
            } else {
                self.assembler.feed_cluster::<B>(context, item.instance, item.first, item.count.into());
            }
            if self.assembler.queue.is_full() {
                self.rasterize(context, self.assembler.queue.len / 16);
            }
        }
        // What follows the positions belongs to another run.
        let next = order.item(positions.end).map(|(_, item)| item.call as usize);
        self.end_call(context, next);
        Ok(())
    }

    /// Finishes as much of the current call as the next one, if any, requires.
    fn end_call(&mut self, context: &Context, next: Option<usize>) {
        let call = &context.calls[self.assembler.call];
        let same_run = next.map(|next| &context.calls[next]).filter(|next| next.run == call.run);
        self.assembler.flush(context);
        if call.is_direct() && same_run.is_some_and(DrawCall::is_direct) {
            if self.assembler.queue.is_full() {
                self.rasterize(context, self.assembler.queue.len / 16);
            }
            return;
        }
        self.rasterize(context, self.assembler.queue.len.div_ceil(16));
        if same_run.is_none() {
            if call.state.depth_write && !matches!(call.state.depth_test, DepthTest::Nearer | DepthTest::NearerOrEqual)
            {
                self.samples.distrust(self.run_groups);
            }
            if call.shading == Shading::Sorted {
                self.blend_layers(context);
            }
            self.run_groups = 0;
        }
        if next.is_some_and(|next| next / id::SLOTS != self.assembler.call / id::SLOTS) {
            self.shade_waiting(context, false);
        }
    }

    /// The calls that the slots of ids name at present.
    fn calls_by_slot<'a>(&self, context: &Context<'a>) -> &'a [DrawCall<'a>] {
        &context.calls[self.assembler.call / id::SLOTS * id::SLOTS..]
    }

    /// Draws the queue's first blocks.
    fn rasterize(&mut self, context: &Context, blocks: usize) {
        let (call, calls) = (&context.calls[self.assembler.call], self.calls_by_slot(context));
        let (queue, samples, table) = (&mut self.assembler.queue, &mut self.samples, &mut self.table);
        let settings = Settings {
            sample_grid: context.sample_grid,
            origin: Origin::new(self.rect.min),
            rect: self.assembler.rect,
            bias: call.state.depth_bias,
            front_wins: call.state.front_wins,
            skips_hidden: call.skips_hidden(),
        };
        if call.is_direct() {
            let mut sink = Nearest { samples, table, calls };
            dispatch!(context.set, B => {
                self.rasterizer.draw::<B>(&settings, queue, blocks, &mut sink);
                queue.remove_blocks(blocks);
            });
        } else {
            let skips_ties = settings.skips_hidden && call.state.depth_test == DepthTest::Nearer && !call.reorders;
            let mut sink = Collect {
                samples,
                table,
                coverage: &mut self.coverage,
                skips_hidden: settings.skips_hidden,
                skips_ties,
            };
            dispatch!(context.set, B => {
                self.rasterizer.draw::<B>(&settings, queue, blocks, &mut sink);
                queue.remove_blocks(blocks);
            });
            self.process_coverage(context, call);
        }
        if call.state.depth_write {
            self.samples.stale |= self.queued[0] | self.queued[1];
        }
        self.queued = [0, self.queued[0]];
        if self.table.is_full() {
            if call.shading == Shading::Sorted {
                self.shade_waiting(context, false);
                self.table.start_generation();
            } else {
                self.table.collect_garbage(&mut self.samples.planes.ids, self.samples.waiting);
            }
        }
    }
}

/// From coverage to colours: forward shading for draws that blend, and deferred shading for those that do not.
impl Tile {
    /// Takes the listed coverage through the scissor, discard, stencil and depth tests, and on to its colours.
    fn process_coverage(&mut self, context: &Context, call: &DrawCall) {
        let start = self.tested;
        if call.cuts_cells {
            let from_corner = |place: [i32; 2]| [0, 1].map(|axis| place[axis] - self.rect.min[axis]);
            let rect = Rect { min: from_corner(call.bounds.min), max: from_corner(call.bounds.max) };
            dispatch!(context.set, B => {
                visibility::scissor::<B>(context, rect, &mut self.coverage.runs[start..self.coverage.len]);
                self.coverage.drop_empty(start);
            });
        }
        if call.reorders {
            self.keep_nearest(context, call);
        } else {
            if call.discards {
                self.shade_runs(context, call, self.table.generation, start..self.coverage.len, Purpose::Discard);
            }
            // Otherwise listing the coverage was the whole test.
            if !call.skips_hidden() || call.state.depth_write || call.discards || call.shading == Shading::Deferred {
                let (samples, table, coverage) = (&mut self.samples, &mut self.table, &mut self.coverage);
                dispatch!(context.set, B => {
                    let (runs, depths) = (&mut coverage.runs[start..coverage.len], &coverage.depths[start..]);
                    visibility::test_in_order::<B>(call, samples, table, runs, depths);
                    coverage.drop_empty(start);
                });
            }
        }
        match call.shading {
            Shading::Sorted => {
                let stretch =
                    Stretch { end: self.coverage.len, call: self.assembler.call, generation: self.table.generation };
                self.layers.stretches.pop_if(|last| (last.call, last.generation) == (stretch.call, stretch.generation));
                self.layers.stretches.push(stretch);
                self.tested = self.coverage.len;
            }
            Shading::Forward if self.coverage.len > 0 => {
                self.start_blending(context);
                self.shade_runs(context, call, 0, 0..self.coverage.len, Purpose::Blend);
            }
            _ => {}
        }
        self.coverage.len = self.tested;
    }

    /// Processes the coverage of a draw that reorders, a few runs at a time: what survives its discard can then hide
    /// the later runs before they are shaded.
    fn keep_nearest(&mut self, context: &Context, call: &DrawCall) {
        let (calls, origin, len) = (self.calls_by_slot(context), Origin::new(self.rect.min), self.coverage.len);
        if call.discards {
            self.set_up_runs(context, call, 0, 0..len);
        }
        let mut next = 0;
        while next < len {
            let count = dispatch!(context.set, B => self.coverage.take_unhidden::<B>(&mut next, &self.samples));
            let (runs, depths) = (&mut self.coverage.runs[..count], &self.coverage.depths);
            if call.discards {
                self.shader.shade(context, call, origin, Purpose::Discard, runs, &mut self.samples);
            }
            let mut sink = Nearest { samples: &mut self.samples, table: &mut self.table, calls };
            dispatch!(context.set, B => {
                let mut cells = sink.cells(runs.len());
                for (run, depth) in runs.iter().zip(depths) {
                    cells.cover::<B>(run.cell(), Mask::from_bits(run.mask), depth.float(), run.id);
                }
            });
        }
        self.stopwatch.lap(|profile| &mut profile.shade);
    }

    fn start_blending(&mut self, context: &Context) {
        self.shade_waiting(context, false);
        self.samples.color(context, self.run_groups);
    }

    fn blend_layers(&mut self, context: &Context) {
        if self.coverage.len > 0 {
            dispatch!(context.set, B => if !self.layers.are_in_order::<B>(&self.coverage, self.run_groups) {
                self.layers.sort::<B>(&mut self.coverage);
            });
            self.start_blending(context);
            let mut start = 0;
            for index in 0..self.layers.stretches.len() {
                let Stretch { end, call, generation } = self.layers.stretches[index];
                self.shade_runs(context, &context.calls[call], generation, start..end, Purpose::Blend);
                start = end;
            }
        }
        self.forget_layers();
    }

    fn forget_layers(&mut self) {
        self.layers.stretches.clear();
        (self.coverage.len, self.tested) = (0, 0);
        if self.samples.waiting == 0 {
            self.table.clear();
        }
    }

    /// Shades listed runs of one call.
    fn shade_runs(
        &mut self,
        context: &Context,
        call: &DrawCall,
        generation: usize,
        runs: Range<usize>,
        purpose: Purpose,
    ) {
        self.set_up_runs(context, call, generation, runs.clone());
        let (origin, runs) = (Origin::new(self.rect.min), &mut self.coverage.runs[runs]);
        self.shader.shade(context, call, origin, purpose, runs, &mut self.samples);
        self.stopwatch.lap(|profile| &mut profile.shade);
    }

    fn set_up_runs(&mut self, context: &Context, call: &DrawCall, generation: usize, runs: Range<usize>) {
        self.stopwatch.lap(|profile| &mut profile.raster);
        self.ids.resize(self.ids.len().max(runs.len() + 16), 0);
        let (mut count, mut previous) = (0, id::NONE);
        for run in &self.coverage.runs[runs] {
            self.ids[count] = run.id;
            count += usize::from(std::mem::replace(&mut previous, run.id) != run.id);
        }
        self.shader.records.set_up(context, call, (&self.table, generation), &self.ids, count);
    }

    /// Shades the ids that wait. With `finishes`, every attachment is left holding finished pixels.
    fn shade_waiting(&mut self, context: &Context, finishes: bool) {
        if self.samples.waiting == 0 {
            return;
        }
        self.stopwatch.lap(|profile| &mut profile.raster);
        // Among many small triangles, enough were drawn over later to repay a look at every sample.
        if self.table.len - self.table.shaded > 64 * self.samples.waiting.count_ones() as usize {
            self.table.recount(&self.samples.planes.ids, self.samples.waiting);
        }
        let (calls, background) = (self.calls_by_slot(context), finishes.then(|| context.backgrounds[0].word));
        dispatch!(context.set, B => self.deferred.sort::<B>(calls.len(), &mut self.samples, &self.table, background));
        if finishes {
            for (attachment, &format) in context.formats.iter().enumerate() {
                // Sorting left the background among the ids.
                if attachment > 0 || format.is_float() {
                    self.samples.clear(context, attachment, self.deferred.mixed, !format.is_float());
                }
            }
        } else {
            // A group that one draw fills is about to be overwritten.
            self.samples.colored |= self.samples.waiting & !self.deferred.mixed;
            self.samples.color(context, self.samples.waiting);
        }
        for &slot in self.deferred.slots.iter().filter(|&&slot| calls[slot].shading == Shading::Deferred) {
            let (share, purpose) =
                (&mut self.deferred.shares[slot], if finishes { Purpose::Finish } else { Purpose::Replace });
            self.shader.records.set_up(context, &calls[slot], (&self.table, 0), &share.ids, share.count);
            share.whole.append(&mut share.partial);
            self.shader.shade(
                context,
                &calls[slot],
                Origin::new(self.rect.min),
                purpose,
                &mut share.whole,
                &mut self.samples,
            );
        }
        if !finishes {
            cells_of(self.samples.waiting).for_each(|cell| self.samples.planes.ids[cell] = Row([id::NONE; 16]));
            (self.samples.waiting, self.table.shaded) = (0, self.table.len);
        }
        self.stopwatch.lap(|profile| &mut profile.shade);
    }
}
