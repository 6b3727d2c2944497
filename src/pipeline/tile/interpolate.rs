//! The values of planes at a batch's fragments.

use super::id;
use super::planes::{GROUP_WORDS, Records};
use crate::pipeline::schedule::Context;
use crate::pipeline::shader::{BATCH_BLOCKS, Inputs, Layout};
use crate::simd::{Block, F32, Gather, I32, IndexList, Mask, Row, Vec2x, Vec4x, dispatch};

/// Fills in the values of a batch's first blocks, from its ids and places.
pub fn interpolate(context: &Context, records: &Records, inputs: &mut Inputs, blocks: usize) {
    let ((table, words), layout) = (records.table(), records.layout);
    let work =
        Work { table, words, layout, blocks: blocks.min(BATCH_BLOCKS), multisampled: context.lattice.multisampled };
    dispatch!(context.set, B => work.planes::<B>(0, inputs));
    for first in (4..layout.planes).step_by(4) {
        dispatch!(context.set, B => work.planes::<B>(first.max(4), inputs));
    }
    if layout.flats > 0 {
        dispatch!(context.set, B => work.flats::<B>(inputs));
    }
}

#[derive(Clone, Copy)]
struct Work<'a> {
    table: &'a [u32],
    words: usize,
    layout: Layout,
    blocks: usize,
    multisampled: bool,
}

impl Work<'_> {
    /// Evaluates four planes from `first` on.
    #[inline(always)]
    fn planes<B: Block>(self, first: usize, inputs: &mut Inputs) {
        let (count, derivatives, first) =
            (self.layout.planes - first, self.layout.derivatives >> first, first % 32 / 4 * 4);
        let origin = inputs.origin;
        let (table, blocks) = (&self.table[GROUP_WORDS * first / 4..], self.blocks.min(BATCH_BLOCKS));
        let mut records = IndexList::<BATCH_BLOCKS>::default();
        records.start(table, 16);
        for ids in &inputs.ids[..blocks] {
            records.push((ids.int::<B>() & id::INDEX) * self.words as i32);
        }
        let records = records.within(table, 16);
        for block in 0..blocks {
            // Broadcast or gathered, the planes are the same values, so the bits agree.
            let ids = &inputs.ids[block];
            let [a, b, c] = if ids.int::<B>().eq(ids.0[0]).all() {
                let words = &table[id::index(ids.0[0]) * self.words..][..12];
                [splat_quad(words), splat_quad(&words[4..]), splat_quad(&words[8..])]
            } else {
                let [a, b, c] = records.dozen::<B>(block);
                [Vec4x::from_bits(a), Vec4x::from_bits(b), Vec4x::from_bits(c)]
            };
            let mut at = origin.pixels(inputs.places[block].int());
            let (w, slope);
            if first == 0 {
                slope = Vec2x { x: a.x, y: b.x };
                let mut inverse_w = slope.dot(at) + c.x;
                if self.multisampled
                    && clear_of_horizon(slope, inverse_w, &inputs.ids[block], &mut inputs.places[block])
                {
                    at = origin.pixels(inputs.places[block].int());
                    inverse_w = slope.dot(at) + c.x;
                }
                w = 1.0 / inverse_w;
                inputs.values[0][block] = w.row();
                if derivatives >> 4 != 0 {
                    (inputs.dx[0][block], inputs.dy[0][block]) = (slope.x.row(), slope.y.row());
                }
            } else {
                (w, slope) = (
                    inputs.values[0][block].float(),
                    Vec2x { x: inputs.dx[0][block].float(), y: inputs.dy[0][block].float() },
                );
            }
            macro_rules! evaluate {
                ($($offset:literal: $part:ident),*) => {$(
                    if first + $offset > 0 && $offset < count {
                        let value = (a.$part * at.x + b.$part * at.y + c.$part) * w;
                        inputs.values[first + $offset][block] = value.row();
                        if derivatives >> $offset & 1 == 1 {
                            inputs.dx[first + $offset][block] = ((a.$part - value * slope.x) * w).row();
                            inputs.dy[first + $offset][block] = ((b.$part - value * slope.y) * w).row();
                        }
                    }
                )*};
            }
            evaluate!(0: x, 1: y, 2: z, 3: w);
        }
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

#[inline(always)]
fn splat_quad<B: Block>(words: &[u32]) -> Vec4x<B> {
    Vec4x::new(f32::from_bits(words[0]), f32::from_bits(words[1]), f32::from_bits(words[2]), f32::from_bits(words[3]))
}

/// A pixel's centre can lie past the horizon of a surface that one of its samples sees. Such fragments move to their
/// pixel's nearest corner. Returns whether any did.
#[inline(always)]
fn clear_of_horizon<B: Block>(slope: Vec2x<B>, inverse_w: F32<B>, ids: &Row, places: &mut Row) -> bool {
    /// How far a sample lies from the centre along each axis, in eighths of a pixel.
    const REACH: i32 = 3;
    let at_centre: Mask<B> = (ids.int() & id::THIN).eq(0);
    let too_close = at_centre & inverse_w.lt((slope.x.abs() + slope.y.abs()) * (2.0 * REACH as f32 / 8.0));
    if !too_close.any() {
        return false;
    }
    let (back, forth) = (I32::splat(-REACH), I32::splat(REACH));
    let step = slope.x.lt(0.0).select(back, forth) + (slope.y.lt(0.0).select(back, forth) << 16);
    *places = too_close.select(places.int() + step, places.int()).row();
    true
}
