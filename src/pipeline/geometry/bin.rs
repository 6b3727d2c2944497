//! Sorts clusters and loose primitives into tiles.
//!
//! A cluster that lands on few tiles is noted in each of them untouched. Anything else is assembled here, to find the
//! tiles of each primitive. Every thread has bins of its own, and items carry what is needed to restore their order.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use bytemuck::Zeroable;
use glam::Mat4;

use super::assemble::Assembler;
use super::cull::{DEPTH_SLACK, Landing, View};
use super::queue::PrimitiveRef;
use crate::pipeline::Attribute;
use crate::pipeline::clusters::{Bounds, CLUSTER_SIZE};
use crate::pipeline::context::Context;
use crate::pipeline::profile::Stopwatch;
use crate::pipeline::screen::{Rect, SUBPIXEL_BITS, SampleGrid, Span};
use crate::pipeline::tiling::Tiling;
use crate::simd::{Block, F32, Field, I32, Row, bits_of, dispatch, gather_field, out_of_line};

/// A cluster on more tiles than this would be assembled too often, so its primitives are binned one by one.
const MAX_TILES: i32 = 12;

/// Up to 64 primitives of one instance, in one tile.
#[derive(Clone, Copy)]
pub struct Item {
    pub call: u32,
    pub instance: u32,
    /// The first primitive's number, or if `loose`, where their numbers start in the bin's list.
    pub first: u32,
    /// The piece of binning work that made it. Those are in submission order.
    pub chunk: u32,
    /// No sample of it is nearer.
    pub nearest: f32,
    /// Its first column and row of cells in the tile, and its last ones.
    pub cells: [u8; 4],
    pub count: u8,
    pub loose: bool,
}

#[derive(Default)]
pub struct Bin {
    pub items: Vec<Item>,
    pub numbers: Vec<i32>,
}

/// What all binners hold for one tile, so that nothing has to visit every bin.
#[derive(Default)]
pub struct Tally {
    /// A bit for each binner that has items.
    pub binners: AtomicU64,
    pub items: AtomicUsize,
}

impl Tally {
    pub const MAX_BINNERS: usize = u64::BITS as usize;
}

#[derive(Default)]
pub struct Binner {
    /// One for each tile of the largest target so far, and the numbers of those that are not empty.
    pub bins: Vec<Bin>,
    filled: Vec<u32>,
    pub stopwatch: Stopwatch,
    assembler: Assembler,
    /// The pixels that are being binned.
    part: Rect,
    chunk: u32,
    bytes: usize,
}

/// Boxes of cells in the frame and their nearest depths, for 16 clusters or triangles.
struct Boxes {
    cells: [Row; 4],
    nearest: Row,
}

impl Boxes {
    #[inline(always)]
    fn new<B: Block>(Span { first, last }: Span<B>, nearest: F32<B>, sample_grid: SampleGrid) -> Self {
        let shift = sample_grid.cell_shift();
        Self {
            cells: [
                (first[0] >> shift).row(),
                (first[1] >> shift).row(),
                (last[0] >> shift).row(),
                (last[1] >> shift).row(),
            ],
            nearest: nearest.row(),
        }
    }

    /// The first column and row of tiles that a lane touches, and the last ones.
    #[inline(always)]
    fn tiles(&self, lane: usize, tiling: Tiling) -> [i32; 4] {
        self.cells.each_ref().map(|cells| cells.0[lane] >> tiling.shift)
    }

    #[inline(always)]
    fn cells_in_tile(&self, lane: usize, [column, row]: [i32; 2], tiling: Tiling) -> [u8; 4] {
        let ([left, top, right, bottom], last) =
            (self.cells.each_ref().map(|cells| cells.0[lane]), tiling.cells() as i32 - 1);
        let (x, y) = (column << tiling.shift, row << tiling.shift);
        [(left - x).max(0), (top - y).max(0), (right - x).min(last), (bottom - y).min(last)].map(|cell| cell as u8)
    }
}

impl Binner {
    /// Empties the bins, to fill those of these columns and rows of tiles.
    pub fn start(&mut self, context: &Context, [columns, rows]: &[Range<usize>; 2]) {
        self.stopwatch.start(context.profile);
        self.bins.resize_with(context.tiling.count().max(self.bins.len()), Bin::default);
        for tile in self.filled.drain(..) {
            let bin = &mut self.bins[tile as usize];
            bin.items.clear();
            bin.numbers.clear();
        }
        let pixels = |tiles: [usize; 2]| tiles.map(|tile| tile as i32 * context.tiling.pixels);
        self.part = Rect { min: pixels([columns.start, rows.start]), max: pixels([columns.end, rows.end]) };
        self.assembler.reset();
    }

    /// Bins a range of the pass's units of work. Returns the bytes that this added.
    pub fn bin(&mut self, context: &Context, units: Range<u64>, chunk: u32) -> usize {
        (self.chunk, self.bytes) = (chunk, 0);
        let first_call = context.calls.partition_point(|call| call.first_unit <= units.start) - 1;
        for (index, call) in
            context.calls.iter().enumerate().skip(first_call).take_while(|(_, call)| call.first_unit < units.end)
        {
            (self.assembler.call, self.assembler.rect) = (index, call.bounds.within(self.part));
            if !self.assembler.rect.is_empty() {
                let own = units.start.saturating_sub(call.first_unit)..call.units().min(units.end - call.first_unit);
                dispatch!(context.set, B => self.bin_call::<B>(context, own));
                self.assembler.flush(context);
                self.drain(context);
            }
        }
        self.bytes
    }

    /// Adds its bins to their tiles' tallies, as binner `number`.
    pub fn finish(&mut self, number: usize, tallies: &[Tally]) {
        for &tile in &self.filled {
            let (bin, tally) = (&mut self.bins[tile as usize], &tallies[tile as usize]);
            if !bin.numbers.is_empty() {
                bin.numbers.extend([0; 16]);
            }
            tally.binners.fetch_or(1 << number, Relaxed);
            tally.items.fetch_add(bin.items.len(), Relaxed);
        }
        self.stopwatch.lap(|profile| &mut profile.bin);
    }

    /// Gives back the bins' memory.
    pub fn release(&mut self) {
        (self.bins, self.filled) = Default::default();
    }

    /// The bin of a column and row of tiles, which is about to get an item.
    #[inline(always)]
    fn bin_to_fill(&mut self, tiling: Tiling, [column, row]: [i32; 2]) -> &mut Bin {
        let tile = row as usize * tiling.columns + column as usize;
        if self.bins[tile].items.is_empty() {
            self.filled.push(tile as u32);
        }
        &mut self.bins[tile]
    }

    #[inline(always)]
    fn bin_call<B: Block>(&mut self, context: &Context, units: Range<u64>) {
        let call = &context.calls[self.assembler.call];
        let per_instance = call.units_per_instance();
        let is_instanced_cluster = call.clusters.is_some() && per_instance == 1 && call.instances > 1;
        if is_instanced_cluster || call.multi.is_some() {
            return out_of_line!(B, self.bin_instances::<B>(context, units.start as usize..units.end as usize));
        }
        let primitives = |cluster: usize| {
            (cluster * CLUSTER_SIZE) as u32..call.primitives.min(((cluster + 1) * CLUSTER_SIZE) as u32)
        };
        for instance in units.start / per_instance..units.end.div_ceil(per_instance) {
            let before = instance * per_instance;
            let range = units.start.saturating_sub(before) as usize..per_instance.min(units.end - before) as usize;
            let (Some(clusters), Some(matrix)) = (call.clusters, call.program.matrix(instance as usize)) else {
                self.bin_primitives::<B>(
                    context,
                    instance as u32,
                    primitives(range.start).start..primitives(range.end - 1).end,
                );
                continue;
            };
            let view = View::<B>::of_instance(matrix, call, clusters);
            for block in range.start / 16..range.end.div_ceil(16) {
                let landing = view.land(&clusters.bounds[block], context.sample_grid, self.assembler.rect);
                self.bin_landed(
                    context,
                    landing,
                    (block, range.clone()),
                    #[inline(always)]
                    |cluster| (instance as u32, primitives(cluster)),
                );
            }
        }
    }

    /// Bins instances that have one box each, an instance to a lane: those of one cluster, or of a multi-draw.
    #[inline(always)]
    fn bin_instances<B: Block>(&mut self, context: &Context, instances: Range<usize>) {
        let call = &context.calls[self.assembler.call];
        let shared = call.clusters.map_or(Bounds::zeroed(), |clusters| clusters.bounds[0].first_in_all_lanes());
        let reach =
            call.multi.map(|multi| multi.reach).or(call.clusters.map(|clusters| clusters.reach)).unwrap_or_default();
        for block in instances.start / 16..instances.end.div_ceil(16) {
            // A matrix of NaN bounds nothing. That stands for a shader that gives none, and keeps a draw in order.
            let mut matrices = [Mat4::NAN; 16];
            for instance in instances.start.max(16 * block)..instances.end.min(16 * block + 16) {
                matrices[instance % 16] = call.program.matrix(instance).filter(|_| call.reorders).unwrap_or(Mat4::NAN);
            }
            let words = gather_field::<B, Mat4>(&matrices, Field { stride: 16, offset: 0 }, Row::LANES.int(), &|_| {});
            let bounds = call.multi.map_or(&shared, |multi| &multi.bounds[block]);
            let landing = View::<B>::of_instances(Mat4::from_words(words), call, reach).land(
                bounds,
                context.sample_grid,
                self.assembler.rect,
            );
            self.bin_landed(
                context,
                landing,
                (block, instances.clone()),
                #[inline(always)]
                |instance| (instance as u32, call.multi.map_or(0..call.primitives, |multi| multi.primitives(instance))),
            );
        }
    }

    /// Bins what shows of a block of boxes, as far as their numbers lie in `range`. `content` gives a box's instance
    /// and primitives.
    #[inline(always)]
    fn bin_landed<B: Block>(
        &mut self,
        context: &Context,
        landing: Landing<B>,
        (block, range): (usize, Range<usize>),
        content: impl Fn(usize) -> (u32, Range<u32>),
    ) {
        let number = Row::LANES.int() + 16 * block as i32;
        let visible = landing.visible & number.ge(range.start as i32) & number.lt(range.end as i32);
        let (boxes, bounded) = (Boxes::new(landing.span, landing.nearest, context.sample_grid), landing.bounded.bits());
        for lane in bits_of(visible.bits()) {
            let (instance, primitives) = content(16 * block + lane);
            if bounded >> lane & 1 == 0 || !self.note_box(context, instance, primitives.clone(), (&boxes, lane)) {
                self.bin_primitives::<B>(context, instance, primitives);
            }
        }
    }

    /// Notes the primitives in a box in each of its tiles, unless there are too many.
    #[inline(always)]
    fn note_box(
        &mut self,
        context: &Context,
        instance: u32,
        primitives: Range<u32>,
        (boxes, lane): (&Boxes, usize),
    ) -> bool {
        let tiling = context.tiling;
        let [left, top, right, bottom] = boxes.tiles(lane, tiling);
        if (right - left + 1) * (bottom - top + 1) > MAX_TILES {
            return false;
        }
        let (call, chunk, nearest) = (self.assembler.call as u32, self.chunk, boxes.nearest.floats()[lane]);
        for (first, count) in in_clusters(primitives) {
            for row in top..bottom + 1 {
                for column in left..right + 1 {
                    let cells = boxes.cells_in_tile(lane, [column, row], tiling);
                    let item = Item { call, instance, first, chunk, nearest, cells, count: count as u8, loose: false };
                    self.bin_to_fill(tiling, [column, row]).items.push(item);
                    self.bytes += size_of::<Item>();
                }
            }
        }
        true
    }

    #[inline(always)]
    fn bin_primitives<B: Block>(&mut self, context: &Context, instance: u32, primitives: Range<u32>) {
        for (first, count) in in_clusters(primitives) {
            self.assembler.feed_cluster::<B>(context, instance, first, count);
            if self.assembler.queue.is_full() {
                self.drain(context);
            }
        }
    }

    /// Notes the primitive of each queued triangle in the tiles that it may touch.
    fn drain(&mut self, context: &Context) {
        dispatch!(context.set, B => for block in 0..self.assembler.queue.len.div_ceil(16) {
            let (triangles, live) = self.assembler.queue.block::<B>(block);
            let (span, nearest) = (triangles.span(context.sample_grid, self.assembler.rect), triangles.nearest() * DEPTH_SLACK);
            if live.all() && self.note_block(context, triangles.primitive, span, nearest) {
                continue;
            }
            let boxes = Boxes::new(span, nearest, context.sample_grid);
            let (numbers, instances) = (triangles.primitive.number.row(), triangles.primitive.instance.row());
            for lane in bits_of(live.bits()) {
                let [left, top, right, bottom] = boxes.tiles(lane, context.tiling);
                let outline = (right > left && bottom > top).then(|| Outline::new(self.assembler.queue.triangle(16 * block + lane).0));
                for row in top..bottom + 1 {
                    for column in left..right + 1 {
                        if outline.as_ref().is_none_or(|outline| outline.touches([column, row], context.tiling)) {
                            self.note_primitives(context.tiling, [column, row], instances.0[lane] as u32, &[numbers.0[lane]], (&boxes, lane));
                        }
                    }
                }
            }
        });
        self.assembler.queue.len = 0;
    }

    /// Notes 16 triangles at once, if they lie in one tile and are of one instance, as a fine mesh's mostly do.
    #[inline(always)]
    fn note_block<B: Block>(
        &mut self,
        context: &Context,
        primitive: PrimitiveRef<B>,
        Span { first, last }: Span<B>,
        nearest: F32<B>,
    ) -> bool {
        let (corner, instance) = ([first[0].first(), first[1].first()], primitive.instance.first());
        let to_tiles = context.sample_grid.cell_shift() + context.tiling.shift;
        let apart = (first[0] ^ corner[0]) | (last[0] ^ corner[0]) | (first[1] ^ corner[1]) | (last[1] ^ corner[1]);
        if !((apart >> to_tiles) | (primitive.instance ^ instance)).eq(0).all() {
            return false;
        }
        let around = Span::<B> {
            first: [I32::splat(-(-first[0]).reduce_max()), I32::splat(-(-first[1]).reduce_max())],
            last: [I32::splat(last[0].reduce_max()), I32::splat(last[1].reduce_max())],
        };
        // Depths are not negative, so their bits are in the same order.
        let boxes = Boxes::new(around, F32::from_bits(I32::splat(nearest.to_bits().reduce_max())), context.sample_grid);
        let (mut numbers, before) = ([0; 16], primitive.number.permute((Row::LANES.int() - 1).max(0)));
        let distinct = !primitive.number.eq(before).bits() | 1;
        primitive.number.compress(distinct, &mut numbers);
        let (tile, numbers) = (corner.map(|step| step >> to_tiles), &numbers[..distinct.count_ones() as usize]);
        self.note_primitives(context.tiling, tile, instance as u32, numbers, (&boxes, 0));
        true
    }

    /// Notes some primitives that lie in one box.
    #[inline(always)]
    fn note_primitives(
        &mut self,
        tiling: Tiling,
        tile: [i32; 2],
        instance: u32,
        mut numbers: &[i32],
        (boxes, lane): (&Boxes, usize),
    ) {
        let (call, chunk) = (self.assembler.call as u32, self.chunk);
        let (cells, nearest) = (boxes.cells_in_tile(lane, tile, tiling), boxes.nearest.floats()[lane]);
        self.bytes += size_of_val(numbers);
        let bin = self.bin_to_fill(tiling, tile);
        let open = bin
            .items
            .last_mut()
            .filter(|item| item.loose && (item.call, item.instance, item.chunk) == (call, instance, chunk));
        if let Some(item) = open {
            // Clipping, points and lines make several triangles of one primitive.
            let repeated = bin.numbers.last() == numbers.first();
            numbers = &numbers[usize::from(repeated)..];
            let has_room = usize::from(item.count) + numbers.len() <= CLUSTER_SIZE;
            if repeated || has_room {
                let old = item.cells;
                item.cells = [old[0].min(cells[0]), old[1].min(cells[1]), old[2].max(cells[2]), old[3].max(cells[3])];
                item.nearest = if nearest > item.nearest { nearest } else { item.nearest };
            }
            if has_room {
                item.count += numbers.len() as u8;
                return bin.numbers.extend(numbers.iter().copied());
            }
        }
        let (first, count) = (bin.numbers.len() as u32, numbers.len() as u8);
        bin.items.push(Item { call, instance, first, chunk, nearest, cells, count, loose: true });
        bin.numbers.extend(numbers.iter().copied());
        self.bytes += size_of::<Item>();
    }
}

/// The first primitive and the number of them, for each cluster's worth of a range.
#[inline(always)]
fn in_clusters(primitives: Range<u32>) -> impl Iterator<Item = (u32, usize)> {
    primitives
        .clone()
        .step_by(CLUSTER_SIZE)
        .map(move |first| (first, CLUSTER_SIZE.min((primitives.end - first) as usize)))
}

/// A triangle's edges, to skip the tiles of its box that it misses.
struct Outline([[i64; 3]; 3]);

impl Outline {
    #[inline(always)]
    fn new(corners: [[i32; 2]; 3]) -> Self {
        let [a, b, c] = corners.map(|corner| corner.map(i64::from));
        let edges = [(a, b), (b, c), (c, a)]
            .map(|(from, to)| [from[1] - to[1], to[0] - from[0], from[0] * to[1] - from[1] * to[0]]);
        let sign = (edges[0][2] + edges[1][2] + edges[2][2]).signum();
        Self(edges.map(|edge| edge.map(|term| term * sign)))
    }

    #[inline(always)]
    fn touches(&self, tile: [i32; 2], tiling: Tiling) -> bool {
        let side = i64::from(tiling.pixels) << SUBPIXEL_BITS;
        let [x, y] = tile.map(|index| i64::from(index) * side);
        self.0.iter().fold(true, |inside, &[a, b, c]| inside & (a * x + b * y + c + (a.max(0) + b.max(0)) * side >= 0))
    }
}
