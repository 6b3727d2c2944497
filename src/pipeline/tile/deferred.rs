//! Shading each visible pixel once: sorts the ids that wait in a tile by draw.

use super::cells::{Run, cell_in_group};
use super::id;
use super::samples::Samples;
use super::sources::Sources;
use crate::simd::{Block, I32, Row, bits_of};

/// One draw's share of a tile.
#[derive(Default)]
pub struct Share {
    pub runs: Vec<Run>,
    /// Its triangles that won a sample: the first `count` entries.
    pub ids: Vec<i32>,
    pub count: usize,
}

#[derive(Default)]
pub struct Deferred {
    /// By slot.
    pub shares: Vec<Share>,
    /// The slots whose shares have runs.
    pub slots: Vec<usize>,
}

impl Deferred {
    /// Fills the shares. Samples that wait for nothing get `background` in place of their id, if there is one.
    #[inline(always)]
    pub fn sort<B: Block>(&mut self, calls: usize, samples: &mut Samples, sources: &Sources, background: Option<i32>) {
        if self.shares.len() < calls.min(id::SLOTS) {
            self.shares.resize_with(calls.min(id::SLOTS), Share::default);
        }
        for slot in self.slots.drain(..) {
            self.shares[slot].runs.clear();
            self.shares[slot].count = 0;
        }
        for group in bits_of(samples.waiting) {
            for place in 0..16 {
                let cell = cell_in_group(group, place);
                let row = &mut samples.planes.ids[cell];
                let (ids, mut rest) = (row.int::<B>(), row.int::<B>().gt(id::NONE).bits());
                while rest != 0 {
                    let (slot, mask) = first_draw::<B>(row, rest);
                    let runs = &mut self.shares[slot].runs;
                    if runs.is_empty() {
                        self.slots.push(slot);
                    }
                    runs.push(Run { cell: cell as u16, mask, id: id::NONE });
                    rest &= !mask;
                }
                if let Some(background) = background {
                    *row = ids.lt(0).select(I32::splat(background), ids).row();
                }
            }
        }
        for block in sources.shaded / 16..sources.len / 16 {
            let (row, won) = (&sources.ids[block], &sources.won[16 * block..][..16]);
            let mut rest = I32::<B>::from_fn(
                #[inline(always)]
                |lane| won[lane].into(),
            )
            .gt(0)
            .bits();
            while rest != 0 {
                let (slot, mask) = first_draw::<B>(row, rest);
                let share = &mut self.shares[slot];
                if !share.runs.is_empty() {
                    if share.ids.len() < share.count + 32 {
                        share.ids.resize(2 * share.count + 32, 0);
                    }
                    row.int::<B>().compress(mask, &mut share.ids[share.count..]);
                    share.count += mask.count_ones() as usize;
                }
                rest &= !mask;
            }
        }
    }
}

/// The slot of the first of the `chosen` ids, and all the chosen lanes that share it.
#[inline(always)]
fn first_draw<B: Block>(ids: &Row, chosen: u16) -> (usize, u16) {
    let slot = id::slot(ids.0[chosen.trailing_zeros() as usize % 16]);
    (slot, (ids.int::<B>() >> id::SLOT_SHIFT).eq(slot as i32).bits() & chosen)
}
