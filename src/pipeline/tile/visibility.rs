//! What becomes of covered samples: the depth and stencil tests.

use super::buffers::{Planes, TileBuffers};
use super::cells::{CELLS, Places, Plane, Run};
use super::triangles::{Primitives, TriangleTable};
use crate::pipeline::context::Context;
use crate::pipeline::draw_call::{DrawCall, Shading};
use crate::pipeline::screen::Rect;
use crate::pipeline::shader::BATCH_BLOCKS;
use crate::pipeline::{DepthTest, Stencil, StencilOp, StencilTest, id};
use crate::simd::{Block, F32, I32, Mask, Row, parts_mut};

/// Where the rasterizer's coverage goes.
pub trait Sink {
    /// Something to take up to this many cells. It holds plain references, which a hot loop can keep in registers.
    fn cells(&mut self, most: usize) -> impl Cells;

    fn parts(&mut self) -> (&mut TileBuffers, &mut TriangleTable);

    /// Itself, if it takes triangles in any order, and so single samples too.
    #[inline(always)]
    fn unordered(&mut self) -> Option<Nearest<'_>> {
        None
    }
}

/// Takes triangles' coverage, a cell at a time.
pub trait Cells {
    fn cover<B: Block>(&mut self, cell: usize, covered: Mask<B>, depth: F32<B>, id: i32);
}

/// Keeps the nearest triangle at each sample, and of equally near ones the earliest, in whatever order they come.
pub struct Nearest<'a> {
    pub samples: &'a mut TileBuffers,
    pub table: &'a mut TriangleTable,
    /// The calls that ids' slots name.
    pub calls: &'a [DrawCall<'a>],
}

struct NearestCells<'a> {
    planes: &'a mut Planes,
    won: &'a mut [u16; id::INDICES],
    primitives: &'a Primitives,
    calls: &'a [DrawCall<'a>],
    /// The last triangle that lost a tie, and the one that it lost to. Where copies coincide, it loses cell after cell.
    last_loss: [i32; 2],
}

impl Sink for Nearest<'_> {
    #[inline(always)]
    fn cells(&mut self, _: usize) -> impl Cells {
        let TriangleTable { won, primitives, .. } = &mut *self.table;
        NearestCells { planes: &mut self.samples.planes, won, primitives, calls: self.calls, last_loss: [id::NONE; 2] }
    }

    #[inline(always)]
    fn parts(&mut self) -> (&mut TileBuffers, &mut TriangleTable) {
        (self.samples, self.table)
    }

    #[inline(always)]
    fn unordered(&mut self) -> Option<Nearest<'_>> {
        Some(Nearest { samples: self.samples, table: self.table, calls: self.calls })
    }
}

impl Cells for NearestCells<'_> {
    #[inline(always)]
    fn cover<B: Block>(&mut self, cell: usize, covered: Mask<B>, depth: F32<B>, id: i32) {
        // A masked store would stall the next load of this cell.
        let (cell, depth) = (cell % CELLS, covered.select(depth, F32::splat(f32::NEG_INFINITY)));
        let stored = self.planes.depth[cell].float();
        self.planes.depth[cell] = depth.max(stored).row();
        let (mut wins, ties) = (depth.gt(stored), depth.eq(stored));
        let holders = self.planes.ids[cell].int::<B>();
        if ties.any() {
            let [loser, winner] = self.last_loss;
            let mut open = (ties & covered & !(holders.eq(winner) & (loser == id))).bits();
            while open != 0 {
                let holder = self.planes.ids[cell].0[open.trailing_zeros() as usize % 16];
                let held = Mask::from_bits(open) & holders.eq(holder);
                if comes_before(self.primitives, self.calls, id, holder) {
                    wins |= held;
                } else {
                    self.last_loss = [id, holder];
                }
                open &= !held.bits();
            }
        }
        self.planes.ids[cell] = wins.select(I32::splat(id), holders).row();
        self.won[id::index(id)] |= u16::from(wins.any());
    }
}

impl Nearest<'_> {
    /// Takes samples one by one, given by their numbers in a plane.
    #[inline(never)]
    pub fn cover_samples(&mut self, samples: &[i32], new_depths: &[f32], ids: &[i32]) {
        let (Planes { depth: depths, ids: holders, .. }, TriangleTable { won, primitives, .. }) =
            (&mut *self.samples.planes, &mut *self.table);
        let (depths, holders, won): (&mut [f32], &mut [i32], _) = (parts_mut(depths), parts_mut(holders), &mut **won);
        for ((&sample, &depth), &id) in samples.iter().zip(new_depths).zip(ids) {
            let sample = sample as usize % (16 * CELLS);
            let (stored, holder) = (depths[sample], holders[sample]);
            let mut wins = depth > stored;
            depths[sample] = if wins { depth } else { stored };
            if depth == stored {
                wins = comes_before(primitives, self.calls, id, holder);
            }
            holders[sample] = std::hint::select_unpredictable(wins, id, holder);
            won[id::index(id)] |= u16::from(wins);
        }
    }
}

/// Whether triangle `id` was submitted before the one that holds a sample, and so wins a tie with it.
#[cold]
fn comes_before(primitives: &Primitives, calls: &[DrawCall], id: i32, holder: i32) -> bool {
    let place_in_call = |id: i32| {
        let (instance, number) = primitives.instance_and_number(id::index(id));
        (instance, calls[id::slot(id)].original_number(number))
    };
    holder != id::NONE
        && id::slot(id).cmp(&id::slot(holder)).then_with(|| place_in_call(id).cmp(&place_in_call(holder))).is_lt()
}

/// Runs in submission order, with their depths.
#[derive(Default)]
pub struct Coverage {
    pub runs: Vec<Run>,
    pub depths: Vec<Row>,
    /// The vectors only grow; this many of their entries count.
    pub len: usize,
}

impl Coverage {
    /// Moves runs from `next` on to the front, less their hidden samples, until they hold about a batch of samples.
    /// Returns how many it moved.
    #[inline(always)]
    pub fn take_unhidden<B: Block>(&mut self, next: &mut usize, samples: &TileBuffers) -> usize {
        let (runs, depths) = (&mut self.runs[..self.len], &mut self.depths[..self.len]);
        let (mut index, mut kept, mut covered) = (*next, 0, 0);
        while index < runs.len() && covered <= 16 * (BATCH_BLOCKS as u32 - 1) {
            let (run, depth) = (runs[index], depths[index].float::<B>());
            let mask = run.mask & depth.ge(samples.planes.depth[run.cell()].float()).bits();
            (runs[kept], depths[kept]) = (Run { mask, ..run }, depth.row());
            (index, kept, covered) = (index + 1, kept + usize::from(mask != 0), covered + mask.count_ones());
        }
        *next = index;
        kept
    }

    /// Drops the runs from `start` on that cover nothing.
    #[inline(always)]
    pub fn drop_empty(&mut self, start: usize) {
        let mut kept = start;
        for index in start..self.len {
            (self.runs[kept], self.depths[kept]) = (self.runs[index], self.depths[index]);
            kept += usize::from(self.runs[kept].mask != 0);
        }
        self.len = kept;
    }
}

/// Lists coverage, for draws whose tests need a shader or must run in order.
pub struct Collect<'a> {
    pub samples: &'a mut TileBuffers,
    pub table: &'a mut TriangleTable,
    pub coverage: &'a mut Coverage,
    /// Whether samples behind the stored depth, and samples level with it, are left out at once.
    pub skips_hidden: bool,
    pub skips_ties: bool,
}

struct CollectedCells<'a> {
    stored: &'a Plane,
    runs: &'a mut [Run],
    depths: &'a mut [Row],
    len: usize,
    final_len: &'a mut usize,
    skips_hidden: bool,
    skips_ties: bool,
}

impl Sink for Collect<'_> {
    #[inline(always)]
    fn cells(&mut self, most: usize) -> impl Cells {
        let Coverage { runs, depths, len } = &mut *self.coverage;
        let room = *len + most;
        if runs.len() < room {
            runs.resize(room, Run::default());
            depths.resize(room, Row::ZERO);
        }
        let (stored, skips_hidden, skips_ties) = (&self.samples.planes.depth, self.skips_hidden, self.skips_ties);
        CollectedCells {
            stored,
            runs: &mut runs[..room],
            depths: &mut depths[..room],
            len: *len,
            final_len: len,
            skips_hidden,
            skips_ties,
        }
    }

    #[inline(always)]
    fn parts(&mut self) -> (&mut TileBuffers, &mut TriangleTable) {
        (self.samples, self.table)
    }
}

impl Cells for CollectedCells<'_> {
    #[inline(always)]
    fn cover<B: Block>(&mut self, cell: usize, covered: Mask<B>, depth: F32<B>, id: i32) {
        let stored = self.stored[cell % CELLS].float();
        let mask = match (self.skips_hidden, self.skips_ties) {
            (_, true) => (covered & depth.gt(stored)).bits(),
            (true, _) => (covered & depth.ge(stored)).bits(),
            _ => covered.bits(),
        };
        (self.runs[self.len], self.depths[self.len]) = (Run { cell: cell as u16, mask, id }, depth.row());
        self.len += usize::from(mask != 0);
    }
}

impl Drop for CollectedCells<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.final_len = self.len;
    }
}

/// Removes the samples outside `rect`, which is in pixels from the tile's corner.
#[inline(always)]
pub fn scissor<B: Block>(context: &Context, rect: Rect, runs: &mut [Run]) {
    let places = Places::of(context.sample_grid);
    for run in runs {
        let place = places.samples.int::<B>() + places.corners[run.cell()];
        let (x, y) = ((place & 0xffff) >> 3, place >> 19);
        run.mask &= (x.ge(rect.min[0]) & x.lt(rect.max[0]) & y.ge(rect.min[1]) & y.lt(rect.max[1])).bits();
    }
}

/// Runs the stencil and depth tests in order, with their writes, and leaves each run's passing samples in its mask.
#[inline(always)]
pub fn test_in_order<B: Block>(
    call: &DrawCall,
    samples: &mut TileBuffers,
    table: &mut TriangleTable,
    runs: &mut [Run],
    depths: &[Row],
) {
    let (state, planes) = (&call.state, &mut *samples.planes);
    for (run, depth) in runs.iter_mut().zip(depths) {
        let (cell, covered, depth) = (run.cell(), Mask::<B>::from_bits(run.mask), depth.float());
        let stored = planes.depth[cell].float();
        let mut passes = covered & passes_depth(state.depth_test, depth, stored);
        if let Some(stencil) = &state.stencil {
            passes = update_stencil(stencil, run.id & id::BACK != 0, covered, passes, &mut planes.stencil[cell]);
        }
        if state.depth_write {
            planes.depth[cell] = passes.select(depth, stored).row();
        }
        run.mask = passes.bits();
        if call.shading == Shading::Deferred {
            planes.ids[cell] = passes.select(I32::splat(run.id), planes.ids[cell].int()).row();
            table.won[id::index(run.id)] |= run.mask;
        }
    }
}

#[inline(always)]
fn passes_depth<B: Block>(test: DepthTest, new: F32<B>, stored: F32<B>) -> Mask<B> {
    match test {
        DepthTest::Never => Mask::splat(false),
        DepthTest::Nearer => new.gt(stored),
        DepthTest::NearerOrEqual => new.ge(stored),
        DepthTest::Equal => new.eq(stored),
        DepthTest::NotEqual => !new.eq(stored),
        DepthTest::FartherOrEqual => new.le(stored),
        DepthTest::Farther => new.lt(stored),
        DepthTest::Always => Mask::splat(true),
    }
}

/// Returns the samples that pass both tests.
#[inline(always)]
fn update_stencil<B: Block>(
    stencil: &Stencil,
    back: bool,
    covered: Mask<B>,
    passes_depth: Mask<B>,
    row: &mut Row,
) -> Mask<B> {
    let (face, old) = (if back { stencil.back } else { stencil.front }, row.int::<B>());
    let (reference, stored) =
        (I32::splat((stencil.reference & stencil.read_mask).into()), old & i32::from(stencil.read_mask));
    let passes = match face.test {
        StencilTest::Never => Mask::splat(false),
        StencilTest::Less => reference.lt(stored),
        StencilTest::LessOrEqual => reference.le(stored),
        StencilTest::Equal => reference.eq(stored),
        StencilTest::NotEqual => !reference.eq(stored),
        StencilTest::GreaterOrEqual => reference.ge(stored),
        StencilTest::Greater => reference.gt(stored),
        StencilTest::Always => Mask::splat(true),
    };
    let tested = passes_depth.select(changed(face.pass, old, stencil), changed(face.depth_fail, old, stencil));
    let new = passes.select(tested, changed(face.fail, old, stencil));
    *row = covered.select(old ^ ((old ^ new) & i32::from(stencil.write_mask)), old).row();
    passes & passes_depth
}

/// The new stencil value, whose high bits the write mask removes.
#[inline(always)]
fn changed<B: Block>(operation: StencilOp, old: I32<B>, stencil: &Stencil) -> I32<B> {
    match operation {
        StencilOp::Keep => old,
        StencilOp::Zero => I32::splat(0),
        StencilOp::Replace => I32::splat(stencil.reference.into()),
        StencilOp::Invert => old ^ 0xff,
        StencilOp::IncrementClamp => (old + 1).min(0xff),
        StencilOp::DecrementClamp => (old - 1).max(0),
        StencilOp::IncrementWrap => old + 1,
        StencilOp::DecrementWrap => old - 1,
    }
}
