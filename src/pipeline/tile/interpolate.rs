//! The values of planes at a batch's fragments.

use super::planes::{GROUP_WORDS, Records};
use crate::pipeline::context::Context;
use crate::pipeline::id;
use crate::pipeline::origin::Origin;
use crate::pipeline::shader::{BATCH_BLOCKS, FragmentBatch, Inputs, Layout, Wanted};
use crate::simd::{
    Block, F32, Gather, GatherList, I32, IndexList, Inlined, Mask, Row, Vec2x, Vec3x, Widen, bits_of, dispatch,
    out_of_line, transpose,
};
use crate::texture::{Texture, Uv, read_request, write_request};

/// Fills in the values of a batch's first blocks, from its ids and places.
///
/// A block of one primitive takes its planes from one record, and any other gathers them. The arithmetic is the same.
pub fn interpolate(context: &Context, records: &Records, wanted: Wanted, batch: &mut FragmentBatch, blocks: usize) {
    let ((table, words), layout) = (records.table(), wanted.layout);
    let work = Work {
        table,
        words,
        layout,
        first_read: wanted.first_read,
        origin: batch.inputs.origin,
        blocks: blocks.min(BATCH_BLOCKS),
        multisampled: context.sample_grid.multisampled,
    };
    let mut mixed = Mixed::default();
    dispatch!(context.set, B => {
        let puts_off_sides = wanted.may_be_magnified && holds_one_primitive::<B>(&batch.inputs.ids[..work.blocks]);
        work.plain_blocks::<<B as Block>::Wide>(puts_off_sides, batch, &mut mixed);
        if let (Some(texture), true) = (work.first_read, puts_off_sides) {
            out_of_line!(B, work.sides_unless_magnified::<<B as Block>::Wide>(texture, batch));
        }
    });
    if mixed.blocks != 0 {
        dispatch!(context.set, B => work.mixed_blocks::<B>(0, &mixed, batch));
        for first in (4..layout.planes).step_by(4) {
            dispatch!(context.set, B => work.mixed_blocks::<B>(first.max(4), &mixed, batch));
        }
    }
    let inputs = &mut batch.inputs;
    if let Some(shared) = &records.shared_flats {
        dispatch!(context.set, _B => for (column, &word) in inputs.flats.iter_mut().zip(&shared.0[..layout.flats]) {
            let row = Row([word; 16]);
            for block in &mut column[..work.blocks] {
                *block = row;
            }
        });
    } else if layout.flats > 0 {
        dispatch!(context.set, B => work.flats::<B>(inputs));
    }
}

#[derive(Clone, Copy)]
struct Work<'a> {
    table: &'a [u32],
    words: usize,
    layout: Layout,
    first_read: Option<&'a Texture>,
    origin: Origin,
    blocks: usize,
    multisampled: bool,
}

/// A bit for each block that holds several primitives, and where their records start.
#[derive(Default)]
struct Mixed {
    blocks: u32,
    records: IndexList<BATCH_BLOCKS>,
}

/// What turns planes into values at some fragments: their pixels, their w, and the slopes of 1/w.
struct Perspective<L: Inlined> {
    at: Vec2x<L>,
    w: F32<L>,
    slope: Vec2x<L>,
}

impl<L: Inlined> Perspective<L> {
    #[inline(always)]
    fn value(&self, plane: Vec3x<L>) -> F32<L> {
        (plane.x * self.at.x + plane.y * self.at.y + plane.z) * self.w
    }

    /// A value's change along x and y.
    #[inline(always)]
    fn derivatives(&self, plane: Vec3x<L>, value: F32<L>) -> [F32<L>; 2] {
        [(plane.x - value * self.slope.x) * self.w, (plane.y - value * self.slope.y) * self.w]
    }

    #[inline(always)]
    fn coordinates(&self, [u, v]: [Vec3x<L>; 2]) -> Vec2x<L> {
        Vec2x { x: self.value(u), y: self.value(v) }
    }

    #[inline(always)]
    fn uv(&self, [u, v]: [Vec3x<L>; 2], at: Vec2x<L>) -> Uv<L> {
        let ([u_dx, u_dy], [v_dx, v_dy]) = (self.derivatives(u, at.x), self.derivatives(v, at.y));
        Uv { at, dx: Vec2x { x: u_dx, y: v_dx }, dy: Vec2x { x: u_dy, y: v_dy } }
    }
}

impl Work<'_> {
    /// Evaluates the blocks that hold one primitive each, and lists the others. With `puts_off_sides`, requests say
    /// that their texture is magnified.
    #[inline(always)]
    fn plain_blocks<L: Inlined>(self, puts_off_sides: bool, batch: &mut FragmentBatch, mixed: &mut Mixed) {
        mixed.records.start(&self.table[GROUP_WORDS * ((self.layout.planes - 1) / 4)..], GROUP_WORDS);
        for value in 0..self.blocks.min(BATCH_BLOCKS) / L::BLOCKS {
            let block = value * L::BLOCKS;
            let (ids, first_id) = (I32::<L>::load(&batch.inputs.ids[block..]), batch.inputs.ids[block].0[0]);
            if !ids.eq(first_id).all() {
                mixed.records.push((ids & id::INDEX) * self.words as i32);
                mixed.blocks |= ((1 << L::BLOCKS) - 1) << block;
                continue;
            }
            let record = &self.table[id::index(first_id) * self.words..];
            let first_group = &record[..GROUP_WORDS];
            let perspective = self.perspective::<L>(splat_plane(first_group, 0), block, &mut batch.inputs);
            if let Some(texture) = self.first_read {
                let planes = [splat_plane(first_group, 1), splat_plane(first_group, 2)];
                let (at, work) = (perspective.coordinates(planes), batch.lookups.first_requests(block));
                if puts_off_sides {
                    write_request(at, F32::splat(0.0), work);
                } else {
                    write_request(at, texture.squared_side(perspective.uv(planes, at)), work);
                }
            }
            for number in self.first_stored()..self.layout.planes {
                self.store(&perspective, number, splat_plane(record, number), block, &mut batch.inputs);
            }
        }
    }

    /// Gives one primitive's requests their pixels' sides in texels, unless a bound shows that none passes 1.
    ///
    /// The bound is the same arithmetic on the extremes of its inputs, which holds as each step rounds monotonically.
    #[inline(always)]
    fn sides_unless_magnified<L: Inlined>(self, texture: &Texture, batch: &mut FragmentBatch) {
        let record = &self.table[id::index(batch.inputs.ids[0].0[0]) * self.words..];
        let (inverse_w, planes) = (splat_plane::<L>(record, 0), [splat_plane(record, 1), splat_plane(record, 2)]);
        let mut perspective =
            Perspective { at: 0.0.wide(), w: 0.0.wide(), slope: Vec2x::new(inverse_w.x, inverse_w.y) };
        let (mut low, mut high) = (f32::INFINITY.wide(), f32::NEG_INFINITY.wide());
        let blocks = (0..self.blocks.min(BATCH_BLOCKS)).step_by(L::BLOCKS);
        for block in blocks.clone() {
            let at = read_request::<L>(batch.lookups.first_requests(block));
            (low, high) = (at.min(low), at.max(high));
            perspective.w = F32::load(&batch.inputs.values[0][block..]).abs().max(perspective.w);
        }
        let (low, high) = (perspective.uv(planes, low), perspective.uv(planes, high));
        let widest = Uv { dx: low.dx.abs().max(high.dx.abs()), dy: low.dy.abs().max(high.dy.abs()), ..low };
        if texture.squared_side(widest).le(1.0).all() && perspective.w.lt(f32::INFINITY).all() {
            return;
        }
        for block in blocks {
            perspective.w = F32::load(&batch.inputs.values[0][block..]);
            let work = batch.lookups.first_requests(block);
            let at = read_request(work);
            write_request(at, texture.squared_side(perspective.uv(planes, at)), work);
        }
    }

    /// Evaluates four planes from `first` on, for the other blocks.
    #[inline(always)]
    fn mixed_blocks<B: Block>(self, first: usize, mixed: &Mixed, batch: &mut FragmentBatch) {
        let first = first % 32 / 4 * 4;
        let records = mixed.records.within(&self.table[GROUP_WORDS * first / 4..], GROUP_WORDS);
        let derivatives = self.layout.derivatives >> first;
        let only_values = if first == 0 { derivatives == 0 } else { derivatives & 0xf == 0 };
        for (record, block) in bits_of(mixed.blocks).enumerate() {
            let (inputs, block) = (&mut batch.inputs, block % BATCH_BLOCKS);
            if only_values && self.values::<B>((&records, record), first, block, inputs) {
                continue;
            }
            let [a, b, c] = records.dozen::<B>(record);
            macro_rules! plane {
                ($offset:literal) => {
                    Vec3x::new(F32::from_bits(a[$offset]), F32::from_bits(b[$offset]), F32::from_bits(c[$offset]))
                };
            }
            let perspective = if first == 0 {
                let perspective = self.perspective::<B>(plane!(0), block, inputs);
                if derivatives >> 4 != 0 {
                    (inputs.dx[0][block], inputs.dy[0][block]) = (a[0].row(), b[0].row());
                }
                if let Some(texture) = self.first_read {
                    let (planes, work) = ([plane!(1), plane!(2)], batch.lookups.first_requests(block));
                    let at = perspective.coordinates(planes);
                    write_request(at, texture.squared_side(perspective.uv(planes, at)), work);
                }
                perspective
            } else {
                let slope = Vec2x { x: inputs.dx[0][block].float(), y: inputs.dy[0][block].float() };
                Perspective {
                    at: self.origin.pixels(inputs.places[block].int()),
                    w: inputs.values[0][block].float(),
                    slope,
                }
            };
            macro_rules! store {
                ($($offset:literal)*) => {$(
                    if (self.first_stored()..self.layout.planes).contains(&(first + $offset)) {
                        self.store(&perspective, first + $offset, plane!($offset), block, &mut batch.inputs);
                    }
                )*};
            }
            store!(0 1 2 3);
        }
    }

    /// The first plane whose values go into the batch as they are.
    #[inline(always)]
    fn first_stored(&self) -> usize {
        if self.first_read.is_some() { 3 } else { 1 }
    }

    /// Evaluates the plane of 1/w, and stores w.
    #[inline(always)]
    fn perspective<L: Inlined>(&self, plane: Vec3x<L>, block: usize, inputs: &mut Inputs) -> Perspective<L> {
        let (slope, mut at) =
            (Vec2x { x: plane.x, y: plane.y }, self.origin.pixels(I32::load(&inputs.places[block..])));
        let mut inverse_w = slope.dot(at) + plane.z;
        if self.multisampled && clear_of_horizon(slope, inverse_w, &inputs.ids[block..], &mut inputs.places[block..]) {
            at = self.origin.pixels(I32::load(&inputs.places[block..]));
            inverse_w = slope.dot(at) + plane.z;
        }
        let w = 1.0 / inverse_w;
        w.store(&mut inputs.values[0][block..]);
        Perspective { at, w, slope }
    }

    #[inline(always)]
    fn store<L: Inlined>(
        &self,
        at: &Perspective<L>,
        number: usize,
        plane: Vec3x<L>,
        block: usize,
        inputs: &mut Inputs,
    ) {
        let (value, number) = (at.value(plane), number % 32);
        value.store(&mut inputs.values[number][block..]);
        if self.layout.derivatives >> number & 1 == 1 {
            let [dx, dy] = at.derivatives(plane, value);
            dx.store(&mut inputs.dx[number][block..]);
            dy.store(&mut inputs.dy[number][block..]);
        }
    }

    /// Evaluates planes whose slopes are not wanted. A quad of lanes takes one fragment's four planes as they lie in
    /// its record, which leaves one transpose in place of three. Gives up near a horizon.
    #[inline(always)]
    fn values<B: Block>(
        &self,
        (records, record): (&GatherList, usize),
        first: usize,
        block: usize,
        inputs: &mut Inputs,
    ) -> bool {
        let (count, block) = (self.layout.planes - first, block % BATCH_BLOCKS);
        let at = self.origin.pixels(inputs.places[block].int::<B>());
        let (x, y) = (transpose([at.x.to_bits(); 4]), transpose([at.y.to_bits(); 4]));
        let (mut sums, mut too_close) = ([I32::splat(0); 4], Mask::splat(false));
        for (lane, sum) in sums.iter_mut().enumerate() {
            let [a, b, c] = records.dozen_in_quads::<B>(record, lane);
            let slopes = Vec2x { x: F32::from_bits(a), y: F32::from_bits(b) };
            let value =
                slopes.dot(Vec2x { x: F32::from_bits(x[lane]), y: F32::from_bits(y[lane]) }) + F32::from_bits(c);
            if first == 0 && self.multisampled {
                too_close |= is_near_horizon(slopes, value);
            }
            *sum = value.to_bits();
        }
        if first == 0 && self.multisampled && too_close.bits() & 0x1111 != 0 {
            return false;
        }
        let sums = transpose(sums);
        if first == 0 {
            inputs.values[0][block] = (1.0 / F32::from_bits(sums[0])).row();
        }
        let w = inputs.values[0][block].float::<B>();
        for (offset, sum) in sums.into_iter().enumerate() {
            if first + offset > 0 && offset < count {
                inputs.values[first + offset][block] = (F32::from_bits(sum) * w).row();
            }
        }
        true
    }

    #[inline(always)]
    fn flats<B: Block>(self, inputs: &mut Inputs) {
        let offset = GROUP_WORDS * self.layout.planes.div_ceil(4);
        for (quad, columns) in
            inputs.flats.as_chunks_mut::<4>().0.iter_mut().enumerate().take(self.layout.flats.div_ceil(4))
        {
            for block in 0..self.blocks {
                let first = (inputs.ids[block].int::<B>() & id::INDEX) * self.words as i32 + (offset + 4 * quad) as i32;
                for (column, value) in columns.iter_mut().zip(Gather::new(self.table, first, 4).quad(0)) {
                    column[block] = value.row();
                }
            }
        }
    }
}

/// One plane of a record, in every lane.
#[inline(always)]
fn splat_plane<L: Inlined>(record: &[u32], number: usize) -> Vec3x<L> {
    let words = &record[number / 4 * GROUP_WORDS + number % 4..][..9];
    Vec3x::new(f32::from_bits(words[0]), f32::from_bits(words[4]), f32::from_bits(words[8]))
}

#[inline(always)]
fn holds_one_primitive<B: Block>(ids: &[Row]) -> bool {
    let mut differences = I32::<B>::splat(0);
    for row in ids {
        differences |= row.int() ^ ids[0].0[0];
    }
    differences.eq(0).all()
}

/// How far a sample lies from its pixel's centre along each axis, in eighths of a pixel.
const REACH: i32 = 3;

#[inline(always)]
fn is_near_horizon<L: Inlined>(slope: Vec2x<L>, inverse_w: F32<L>) -> Mask<L> {
    inverse_w.lt((slope.x.abs() + slope.y.abs()) * (2.0 * REACH as f32 / 8.0))
}

/// A pixel's centre can lie past the horizon of a surface that one of its samples sees. Such fragments move to their
/// pixel's nearest corner. Returns whether any did.
#[inline(always)]
fn clear_of_horizon<L: Inlined>(slope: Vec2x<L>, inverse_w: F32<L>, ids: &[Row], places: &mut [Row]) -> bool {
    let at_centre: Mask<L> = (I32::load(ids) & id::THIN).eq(0);
    let too_close = at_centre & is_near_horizon(slope, inverse_w);
    if !too_close.any() {
        return false;
    }
    let (back, forth) = (I32::splat(-REACH), I32::splat(REACH));
    let step = slope.x.lt(0.0).select(back, forth) + (slope.y.lt(0.0).select(back, forth) << 16);
    too_close.select(I32::load(places) + step, I32::load(places)).store(places);
    true
}
