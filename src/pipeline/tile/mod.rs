//! Draws one tile from start to finish, in one thread's cache.
//!
//! Opaque draws write only depth and an id (`raster`, `visibility`), nearest items first, and each pixel that still
//! shows is shaded once (`deferred`). Other draws list their coverage, and test, shade and blend it in order, after
//! shading whatever waits beneath. Either way the same `planes` and `shade` stages run, and `resolve` writes the rows.

mod cells;
mod deferred;
pub(super) mod id;
mod interpolate;
mod layers;
mod planes;
mod raster;
mod resolve;
mod samples;
mod shade;
mod sources;
mod visibility;

use std::ops::Range;

pub(super) use cells::Origin;
use cells::{cell_in_group, groups_over};
use deferred::Deferred;
use layers::{Layers, Stretch};
use raster::{Rasterizer, Settings};
use resolve::Direction;
pub use resolve::Regions;
use samples::Samples;
use shade::{Purpose, Shading};
use sources::Sources;
use visibility::{Cells, Collect, Coverage, Nearest, Sink};

use super::DepthTest;
use super::call::{Call, Paint};
use super::clusters::CLUSTER_SIZE;
use super::geometry::{Assembler, Bin, Binner, Item, Numbers, Rect};
use super::profile::Stopwatch;
use super::schedule::Context;
use crate::simd::{Block, Mask, Row, bits_of, dispatch};

/// Opaque items are drawn in this many slices of depth. Within a slice, a draw's items stay together.
const DEPTH_SLICES: f32 = 32.0;

/// A smaller mesh is likely to be in cache.
const UNCACHED_PRIMITIVES: u32 = 1 << 10;

/// One thread's working memory for tiles.
#[derive(Default)]
pub struct Tile {
    pub stopwatch: Stopwatch,
    rect: Rect,
    /// The items in drawing order: a sort key, with the binner and the item's index in its low half.
    order: Vec<u128>,
    assembler: Assembler,
    rasterizer: Rasterizer,
    samples: Samples,
    sources: Sources,
    coverage: Coverage,
    /// The runs before this one are sorted layers; the rest have not been tested yet.
    tested: usize,
    layers: Layers,
    deferred: Deferred,
    shading: Shading,
    ids: Vec<i32>,
    /// The groups of the items that are being assembled, of those just before, and of the whole run.
    queued: [u64; 2],
    run_groups: u64,
}

impl Tile {
    pub fn draw(&mut self, context: &Context, number: usize, binners: &[Binner], regions: &mut Regions) {
        self.stopwatch.start(context.profile);
        self.rect = context.tiling.rect(number);
        self.sort_items(context, number, binners);
        self.samples.reset(context);
        self.sources.clear();
        self.assembler.reset();
        self.layers.stretches.clear();
        (self.coverage.len, self.tested, self.queued, self.run_groups) = (0, 0, [0; 2], 0);

        let last = context.tiling.cells() as u8 - 1;
        let all = groups_over([0, 0, last, last]);
        self.load(context, all, regions);
        if !self.order.is_empty() {
            dispatch!(context.set, B => self.draw_items::<B>(context, number, binners));
            self.end_call(context, None);
            self.stopwatch.lap(|profile| &mut profile.raster);
        }
        let finishes = self.samples.colored == 0
            && !context.lattice.multisampled
            && matches!(context.formats, [format] if format.is_srgb());
        if !context.formats.is_empty() {
            self.shade_waiting(context, finishes);
        }
        resolve::write(context, &self.samples, finishes, regions);
        if let Some(stored) = &mut regions.stored {
            resolve::move_stored(context, &mut self.samples, all, stored, Direction::Store);
        }
        self.stopwatch.lap(|profile| &mut profile.resolve);
    }

    /// Brings in what the pass keeps.
    fn load(&mut self, context: &Context, all: u64, regions: &mut Regions) {
        let keeps_colors = context.clears.colors[..context.formats.len()].contains(&None);
        if context.stored.colors > 0 || (keeps_colors && !self.order.is_empty()) {
            self.samples.color(context, all);
            if !context.colors_are_stored {
                resolve::read(context, &mut self.samples, regions);
            }
        }
        if let Some(stored) = &mut regions.stored {
            dispatch!(context.set, B => self.samples.touch::<B>(context, all));
            resolve::move_stored(context, &mut self.samples, all, stored, Direction::Load);
            self.samples.stale = all;
        }
    }

    /// In a run that can be reordered, plain draws come first and those that discard after them, each from front to
    /// back. Everything else keeps its order.
    fn sort_items(&mut self, context: &Context, number: usize, binners: &[Binner]) {
        let bins = || binners.iter().map(|binner| &binner.bins[number].items);
        let (farthest, nearest) =
            bins().flatten().fold((1f32, 0f32), |(low, high), item| (low.min(item.nearest), high.max(item.nearest)));
        let (nearest, slices_per_depth) = (nearest.min(1.0), DEPTH_SLICES / (nearest.min(1.0) - farthest));
        self.order.clear();
        for (binner, items) in bins().enumerate() {
            self.order.extend(items.iter().enumerate().map(|(index, item)| {
                let call = &context.calls[item.call as usize];
                let segment = if call.is_direct() { 2 * u64::from(call.run) } else { 2 * u64::from(item.call) + 1 };
                let slice = ((nearest - item.nearest) * slices_per_depth) as u8;
                let within = if call.reorders { u32::from(slice) << 16 | (item.call - call.run) } else { item.chunk };
                u128::from(segment << 32 | u64::from(within)) << 64 | (binner as u128) << 32 | index as u128
            }));
        }
        self.order.sort_unstable();
    }

    #[inline(always)]
    fn draw_items<B: Block>(&mut self, context: &Context, number: usize, binners: &[Binner]) {
        for position in 0..self.order.len() {
            let (bin, item) = self.item(position, number, binners).expect("the position is in range");
            let call = &context.calls[item.call as usize];
            if position == 0 || item.call as usize != self.assembler.call {
                if position > 0 {
                    self.end_call(context, Some(item.call as usize));
                }
                (self.assembler.call, self.assembler.rect) = (item.call as usize, call.bounds.within(self.rect));
            }
            if call.skips_hidden() && !call.is_biased() && self.samples.hides::<B>(item) {
                continue;
            }
            let groups = groups_over(item.cells);
            self.samples.touch::<B>(context, groups);
            self.samples.waiting |= if call.paint == Paint::Later || call.reorders { groups } else { 0 };
            (self.queued[0], self.run_groups) = (self.queued[0] | groups, self.run_groups | groups);
            self.look_ahead(context, position, number, binners);
            if item.loose {
                let numbers = Numbers::Listed(&bin.numbers[item.first as usize..]);
                self.assembler.feed::<B>(context, item.instance, numbers, item.count.into());
            } else {
                self.assembler.feed_cluster::<B>(
                    context,
                    item.instance,
                    item.first as usize / CLUSTER_SIZE,
                    item.count.into(),
                );
            }
            if self.assembler.queue.is_full() {
                self.rasterize(context, self.assembler.queue.len / 16);
            }
        }
    }

    #[inline(always)]
    fn item<'a>(&self, position: usize, number: usize, binners: &'a [Binner]) -> Option<(&'a Bin, &'a Item)> {
        let key = *self.order.get(position)? as u64;
        let bin = &binners[(key >> 32) as usize].bins[number];
        Some((bin, &bin.items[key as u32 as usize]))
    }

    /// Asks for the indices of a later cluster, and names the vertices of the next one, as large meshes are not in cache.
    #[inline(always)]
    fn look_ahead(&mut self, context: &Context, position: usize, number: usize, binners: &[Binner]) {
        let call = &context.calls[self.assembler.call];
        self.assembler.soon = None;
        let Some(clusters) = call.clusters.filter(|_| call.primitives >= UNCACHED_PRIMITIVES) else { return };
        let cluster = |ahead: usize| {
            let (_, item) = self.item(position + ahead, number, binners)?;
            (!item.loose && item.call as usize == self.assembler.call).then_some(item.first as usize / CLUSTER_SIZE)
        };
        if let Some(later) = cluster(3) {
            clusters.prefetch(later);
        }
        self.assembler.soon = cluster(1).map(|next| *clusters.some_vertices(next));
    }

    /// Finishes as much of the current call as the next one, if any, requires.
    fn end_call(&mut self, context: &Context, next: Option<usize>) {
        let call = &context.calls[self.assembler.call];
        let same_run = next.map(|next| &context.calls[next]).filter(|next| next.run == call.run);
        self.assembler.flush(context);
        if call.is_direct() && same_run.is_some_and(Call::is_direct) {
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
            if call.paint == Paint::Sorted {
                self.blend_layers(context);
            }
            self.run_groups = 0;
        }
        if next.is_some_and(|next| next / id::SLOTS != self.assembler.call / id::SLOTS) {
            self.shade_waiting(context, false);
        }
    }

    /// The calls that the slots of ids name at present.
    fn calls_by_slot<'a>(&self, context: &Context<'a>) -> &'a [Call<'a>] {
        &context.calls[self.assembler.call / id::SLOTS * id::SLOTS..]
    }

    /// Draws the queue's first blocks.
    fn rasterize(&mut self, context: &Context, blocks: usize) {
        let (call, calls) = (&context.calls[self.assembler.call], self.calls_by_slot(context));
        let (queue, samples, sources) = (&mut self.assembler.queue, &mut self.samples, &mut self.sources);
        let settings = Settings {
            lattice: context.lattice,
            origin: Origin::new(self.rect.min),
            rect: self.assembler.rect,
            bias: call.state.depth_bias,
            in_order: !call.is_direct(),
            skips_hidden: call.skips_hidden(),
        };
        if call.is_direct() {
            let mut sink = Nearest { samples, sources, calls };
            dispatch!(context.set, B => {
                self.rasterizer.draw::<B>(&settings, queue, blocks, &mut sink);
                queue.remove_blocks(blocks);
            });
            sink.cover_samples(self.rasterizer.lone_samples());
        } else {
            let skips_ties = settings.skips_hidden && call.state.depth_test == DepthTest::Nearer && !call.reorders;
            let mut sink = Collect {
                samples,
                sources,
                coverage: &mut self.coverage,
                skips_hidden: settings.skips_hidden,
                skips_ties,
            };
            dispatch!(context.set, B => {
                self.rasterizer.draw::<B>(&settings, queue, blocks, &mut sink);
                queue.remove_blocks(blocks);
            });
            self.settle(context, call);
        }
        if call.state.depth_write {
            self.samples.stale |= self.queued[0] | self.queued[1];
        }
        self.queued = [0, self.queued[0]];
        if self.sources.is_full() {
            if call.paint == Paint::Sorted {
                self.shade_waiting(context, false);
                self.sources.start_generation();
            } else {
                self.sources.collect_garbage(&mut self.samples.planes.ids, self.samples.waiting);
            }
        }
    }

    /// Takes the listed coverage through the scissor, discard, stencil and depth tests, and on to its colours.
    fn settle(&mut self, context: &Context, call: &Call) {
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
                self.shade_runs(context, call, self.sources.generation, start..self.coverage.len, Purpose::Discard);
            }
            // Otherwise listing the coverage was the whole test.
            if !call.skips_hidden() || call.state.depth_write || call.discards || call.paint == Paint::Later {
                let (samples, sources, coverage) = (&mut self.samples, &mut self.sources, &mut self.coverage);
                dispatch!(context.set, B => {
                    let (runs, depths) = (&mut coverage.runs[start..coverage.len], &coverage.depths[start..]);
                    visibility::test_in_order::<B>(call, samples, sources, runs, depths);
                    coverage.drop_empty(start);
                });
            }
        }
        match call.paint {
            Paint::Sorted => {
                let stretch =
                    Stretch { end: self.coverage.len, call: self.assembler.call, generation: self.sources.generation };
                self.layers.stretches.pop_if(|last| (last.call, last.generation) == (stretch.call, stretch.generation));
                self.layers.stretches.push(stretch);
                self.tested = self.coverage.len;
            }
            Paint::Now if self.coverage.len > 0 => {
                self.start_blending(context);
                self.shade_runs(context, call, 0, 0..self.coverage.len, Purpose::Blend);
            }
            _ => {}
        }
        self.coverage.len = self.tested;
    }

    /// Settles the coverage of a draw that reorders, a few runs at a time: what survives its discard can then hide
    /// the later runs before they are shaded.
    fn keep_nearest(&mut self, context: &Context, call: &Call) {
        let (calls, origin, len) = (self.calls_by_slot(context), Origin::new(self.rect.min), self.coverage.len);
        if call.discards {
            self.set_up_runs(context, call, 0, 0..len);
        }
        let mut next = 0;
        while next < len {
            let count = dispatch!(context.set, B => self.coverage.take_unhidden::<B>(&mut next, &self.samples));
            let (runs, depths) = (&mut self.coverage.runs[..count], &self.coverage.depths);
            if call.discards {
                self.shading.shade(context, call, origin, Purpose::Discard, runs, &mut self.samples);
            }
            let mut sink = Nearest { samples: &mut self.samples, sources: &mut self.sources, calls };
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
        self.layers.stretches.clear();
        (self.coverage.len, self.tested) = (0, 0);
        if self.samples.waiting == 0 {
            self.sources.clear();
        }
    }

    /// Shades listed runs of one call, whose ids rise.
    fn shade_runs(&mut self, context: &Context, call: &Call, generation: usize, runs: Range<usize>, purpose: Purpose) {
        self.set_up_runs(context, call, generation, runs.clone());
        let (origin, runs) = (Origin::new(self.rect.min), &mut self.coverage.runs[runs]);
        self.shading.shade(context, call, origin, purpose, runs, &mut self.samples);
        self.stopwatch.lap(|profile| &mut profile.shade);
    }

    fn set_up_runs(&mut self, context: &Context, call: &Call, generation: usize, runs: Range<usize>) {
        self.stopwatch.lap(|profile| &mut profile.raster);
        self.ids.resize(self.ids.len().max(runs.len() + 16), 0);
        let (mut count, mut previous) = (0, id::NONE);
        for run in &self.coverage.runs[runs] {
            self.ids[count] = run.id;
            count += usize::from(std::mem::replace(&mut previous, run.id) != run.id);
        }
        self.shading.records.set_up(context, call, (&self.sources, generation), &self.ids, count);
    }

    /// Shades the ids that wait. With `finishes`, their plane is left holding finished pixels.
    fn shade_waiting(&mut self, context: &Context, finishes: bool) {
        if self.samples.waiting == 0 {
            return;
        }
        self.stopwatch.lap(|profile| &mut profile.raster);
        // Among many small triangles, enough were drawn over later to repay a look at every sample.
        if self.sources.len - self.sources.shaded > 64 * self.samples.waiting.count_ones() as usize {
            self.sources.recount(&self.samples.planes.ids, self.samples.waiting);
        }
        let (calls, background) = (self.calls_by_slot(context), finishes.then(|| resolve::background(context, 0)));
        dispatch!(context.set, B => self.deferred.sort::<B>(calls.len(), &mut self.samples, &self.sources, background));
        if !finishes {
            self.samples.color(context, self.samples.waiting);
        }
        for &slot in self.deferred.slots.iter().filter(|&&slot| calls[slot].paint == Paint::Later) {
            let (share, purpose) =
                (&mut self.deferred.shares[slot], if finishes { Purpose::Finish } else { Purpose::Replace });
            self.shading.records.set_up(context, &calls[slot], (&self.sources, 0), &share.ids, share.count);
            share.whole.append(&mut share.partial);
            self.shading.shade(
                context,
                &calls[slot],
                Origin::new(self.rect.min),
                purpose,
                &mut share.whole,
                &mut self.samples,
            );
        }
        if !finishes {
            for group in bits_of(self.samples.waiting) {
                (0..16).for_each(|place| self.samples.planes.ids[cell_in_group(group, place)] = Row([id::NONE; 16]));
            }
            (self.samples.waiting, self.sources.shaded) = (0, self.sources.len);
        }
        self.stopwatch.lap(|profile| &mut profile.shade);
    }
}
