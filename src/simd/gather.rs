//! Reading and writing a few words for each lane at scattered places.
//!
//! Sixteen 16-byte loads and a transpose beat the CPU's gather instructions several times over.

use fearless_simd::i32x4;
use fearless_simd::prelude::*;

use super::block::{Block, Row, parts};
use super::isa::{self, Ints, Isa};
use super::{I32, Lanes};

/// A lane's index, read from memory. Were it not volatile, LLVM would extract it from the register, which is slower.
#[inline(always)]
fn index_of(lane: usize, index: &Row) -> usize {
    // SAFETY: the pointer comes from a reference.
    unsafe { std::ptr::from_ref(&index.0[lane]).read_volatile() as u32 as usize }
}

/// # Safety
/// Four words must be readable at `base` plus each lane's unsigned index.
#[inline(always)]
pub(super) unsafe fn load_transposed<S: Isa>(base: *const u32, index: &Row) -> [Ints<S>; 4] {
    macro_rules! quads {
        ($($lane:literal),*) => {
            isa::from_quads([$(
                // SAFETY: the caller vouches for these four words.
                i32x4::load_array_ref(S::TOKEN, unsafe { &*base.add(index_of($lane, index)).cast::<[i32; 4]>() })
            ),*])
        };
    }
    isa::transpose([quads!(0, 4, 8, 12), quads!(1, 5, 9, 13), quads!(2, 6, 10, 14), quads!(3, 7, 11, 15)])
}

/// The greatest index at which `span` words fit in a table.
#[inline(always)]
fn last_start(table_words: usize, span: usize) -> u32 {
    assert!(table_words >= span, "the table holds no whole record");
    (table_words - span).min(u32::MAX as usize) as u32
}

/// A record of some words for each lane, within one table.
pub struct Gather<'a, L: Lanes> {
    table: &'a [u32],
    span: usize,
    index: L::Each<Row>,
}

impl<'a, L: Lanes> Gather<'a, L> {
    /// Records of `span` words at unsigned word indices. One that would pass the table's end is moved back.
    #[inline(always)]
    pub fn new(table: &'a [u32], index: I32<L>, span: usize) -> Self {
        let index = index.min_unsigned(last_start(table.len(), span)).to_rows();
        Self { table, span, index }
    }

    /// The four words from `offset` on, of each lane's record.
    #[inline(always)]
    pub fn quad(&self, offset: usize) -> [I32<L>; 4] {
        assert!(offset < self.span && self.span - offset >= 4);
        // SAFETY: `new` kept `index + span` within the table, and the four words lie within the span.
        let [x, y, z, w] = unsafe { L::gather_quad(self.table.as_ptr().add(offset), parts(&self.index)) };
        [I32(x), I32(y), I32(z), I32(w)]
    }
}

/// The first `count` of four words at each lane's word index, right up to the table's end.
#[inline(always)]
pub fn gather_words<L: Lanes>(table: &[u32], index: I32<L>, count: usize) -> [I32<L>; 4] {
    let mut padded = [0; 4];
    let table = if table.len() >= 4 { table } else { pad(table, &mut padded) };
    // A load that would pass the end starts early instead, and its words slide into place.
    let early = index - index.min_unsigned(last_start(table.len(), 4));
    let mut words = Gather::new(table, index, 4).quad(0);
    for slide in 0..4 - count {
        let late = early.gt(slide as i32);
        words = [
            late.select(words[1], words[0]),
            late.select(words[2], words[1]),
            late.select(words[3], words[2]),
            words[3],
        ];
    }
    words
}

#[cold]
fn pad<'a>(table: &[u32], padded: &'a mut [u32; 4]) -> &'a [u32] {
    padded[..table.len()].copy_from_slice(table);
    padded
}

/// Writes four words for each lane at its unsigned word index. One that would pass the table's end is moved back.
#[inline(always)]
pub fn scatter_quads<B: Block>(table: &mut [u32], index: I32<B>, [x, y, z, w]: [I32<B>; 4]) {
    let index = index.min_unsigned(last_start(table.len(), 4)).row();
    let base = table.as_mut_ptr();
    let transposed = isa::transpose([x.0, y.0, z.0, w.0]);
    for (first_lane, values) in transposed.into_iter().enumerate() {
        for (quad, words) in isa::quads(values).into_iter().enumerate() {
            // SAFETY: the index was limited above, so the four words lie within the table, which is borrowed uniquely.
            words.store_array(unsafe { &mut *base.add(index_of(4 * quad + first_lane, &index)).cast::<[i32; 4]>() });
        }
    }
}
