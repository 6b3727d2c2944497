//! Reading and writing a few words for each lane at scattered places.

use std::fmt;

use arrayvec::ArrayVec;
use bytemuck::Pod;
use fearless_simd::prelude::*;
use fearless_simd::{i32x4, u8x64};

use super::isa::{self, Isa};
use super::loads::{Indices, load_records, load_sixteen};
use super::{Block, I32, Inlined, Lanes, Row, parts, prefetch, transpose, transposed_place};

/// Four bytes with no alignment, which a table of byte attributes may lack.
type Word = [u8; 4];

/// The greatest index at which `span` words fit in a table.
#[inline(always)]
fn last_start(table_words: usize, span: usize) -> u32 {
    assert!(table_words >= span, "the table holds no whole record");
    (table_words - span).min(u32::MAX as usize) as u32
}

/// A run of 32-bit words for each lane, from one table, such as a row of a filter's taps in a shadow map.
///
/// The bounds are checked once for the whole run. For single values,
/// [`Fragment::get_at`](crate::pipeline::Fragment::get_at) is simpler.
///
/// ```
/// use rastrum::simd::{Baseline, Gather, I32};
///
/// let table: Vec<u32> = (100..140).collect();
/// let runs = Gather::<Baseline>::new(&table, I32::from_fn(|lane| 3 * lane as i32), 8);
/// let [fifth, ..] = runs.quad(4);
/// assert!(fifth.lanes().eq((0..16).map(|lane| 104 + (3 * lane).min(32))));
/// ```
pub struct Gather<'a, L: Lanes> {
    table: &'a [u32],
    span: usize,
    index: L::Each<Row>,
}

impl<'a, L: Inlined> Gather<'a, L> {
    /// Records of `span` words at unsigned word indices. One that would pass the table's end is moved back.
    ///
    /// # Panics
    /// If the table is shorter than `span`.
    #[inline(always)]
    pub fn new(table: &'a [u32], index: I32<L>, span: usize) -> Self {
        let index = index.min_unsigned(last_start(table.len(), span)).to_rows();
        Self { table, span, index }
    }

    /// The four words from `offset` on, of each lane's record.
    ///
    /// # Panics
    /// If they pass the end of the span.
    #[inline(always)]
    pub fn quad(&self, offset: usize) -> [I32<L>; 4] {
        // SAFETY: `new` kept `index + span` within the table.
        unsafe { quad_within(bytemuck::cast_slice(self.table), self.span, parts(&self.index), offset) }
    }
}

impl<L: Lanes> fmt::Debug for Gather<'_, L> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Gather")
            .field("table_len", &self.table.len())
            .field("span", &self.span)
            .finish_non_exhaustive()
    }
}

/// Several blocks' word indices, for finding all their places before reading any.
#[derive(Default)]
pub struct IndexList<const N: usize> {
    indices: ArrayVec<Row, N>,
    /// No index is greater.
    most: u32,
}

impl<const N: usize> IndexList<N> {
    /// Empties the list, for records of `span` words in `table`.
    #[inline(always)]
    pub fn start(&mut self, table: &[u32], span: usize) {
        self.indices.clear();
        self.most = last_start(table.len(), span);
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.indices.len()
    }

    /// Adds blocks, as [`Gather::new`] takes them.
    #[inline(always)]
    pub fn push<L: Inlined>(&mut self, index: I32<L>) {
        let rows = index.min_unsigned(self.most).to_rows();
        self.indices.try_extend_from_slice(parts(&rows)).expect("there is room for every block");
    }

    /// Asks for the records of a quarter of a block's lanes, or of half. They are spread over a 4×4 square, and take a
    /// record's first line and its last in turn.
    #[inline(always)]
    pub fn prefetch(&self, table: &[u32], block: usize, half: bool) {
        let index = Indices::new(&self.indices[block]);
        let ask = |lanes: [(usize, usize); 4]| {
            lanes.into_iter().for_each(|(lane, word)| prefetch(table.as_ptr().wrapping_add(index.get(lane) + word)))
        };
        ask([(0, 0), (7, 0), (9, 11), (15, 11)]);
        if half {
            ask([(2, 0), (5, 11), (10, 0), (12, 11)]);
        }
    }

    /// The records in a table like the one that the list was started for.
    #[inline(always)]
    pub fn within<'a>(&'a self, table: &'a [u32], span: usize) -> GatherList<'a> {
        assert!(self.most <= last_start(table.len(), span), "the indices are for a larger table");
        GatherList { table, span, indices: &self.indices }
    }
}

/// Records of `span` words, all of which lie within the table.
pub struct GatherList<'a> {
    table: &'a [u32],
    span: usize,
    indices: &'a [Row],
}

impl GatherList<'_> {
    /// [`Gather::quad`] for the blocks from `block` on.
    #[inline(always)]
    pub fn quad<L: Inlined>(&self, block: usize, offset: usize) -> [I32<L>; 4] {
        // SAFETY: `within` checked that `index + span` lies within the table.
        unsafe { quad_within(bytemuck::cast_slice(self.table), self.span, &self.indices[block..][..L::BLOCKS], offset) }
    }

    /// The quads at words 0 and 8 likewise. The span must hold 16 words.
    #[inline(always)]
    pub fn even_quads<L: Inlined>(&self, block: usize) -> [[I32<L>; 4]; 2] {
        assert!(self.span >= 16);
        // SAFETY: `within` checked that `index + span` lies within the table.
        let [a, b, c, d, e, f, g, h] =
            unsafe { L::gather_even_quads(self.table.as_ptr(), &self.indices[block..][..L::BLOCKS]) };
        [[I32(a), I32(b), I32(c), I32(d)], [I32(e), I32(f), I32(g), I32(h)]]
    }

    /// The first twelve words of one block's records. The span must hold 16 words.
    #[inline(always)]
    pub fn dozen<B: Block>(&self, block: usize) -> [[I32<B>; 4]; 3] {
        assert!(self.span >= 16);
        // SAFETY: `within` checked that `index + span` lies within the table.
        let [[a, b, c, d], [e, f, g, h], [i, j, k, l], _] =
            unsafe { load_sixteen::<B::Isa>(self.table.as_ptr(), &self.indices[block]) };
        [[I32(a), I32(b), I32(c), I32(d)], [I32(e), I32(f), I32(g), I32(h)], [I32(i), I32(j), I32(k), I32(l)]]
    }

    /// The same before their transpose, for every fourth lane from `first` on: each lane's words fill its quad.
    #[inline(always)]
    pub fn dozen_in_quads<B: Block>(&self, block: usize, first: usize) -> [I32<B>; 3] {
        assert!(self.span >= 16);
        // SAFETY: `within` checked that `index + span` lies within the table.
        let [a, b, c, _] = unsafe { load_records::<B::Isa>(self.table.as_ptr(), &self.indices[block], first) };
        [I32(a), I32(b), I32(c)]
    }
}

/// # Safety
/// Each index plus `span` must lie within the table.
#[inline(always)]
unsafe fn quad_within<L: Inlined>(table: &[Word], span: usize, index: &[Row], offset: usize) -> [I32<L>; 4] {
    assert!(offset < span && span - offset >= 4);
    // SAFETY: the four words lie within the span, for which the caller vouches.
    let [x, y, z, w] = unsafe { L::gather_quad(table.as_ptr().add(offset).cast(), index) };
    [I32(x), I32(y), I32(z), I32(w)]
}

/// Where some words lie in each element of a table.
#[derive(Clone, Copy)]
pub struct Field {
    /// The words in an element, and those before the field.
    pub stride: usize,
    pub offset: usize,
}

/// A field as large as `T`, at most 16 words, of each lane's element. An unsigned index past the last element goes to
/// `out_of_range`, and its lane holds anything.
#[inline(always)]
pub fn gather_field<L: Inlined, T>(
    table: &[impl Pod],
    field: Field,
    index: I32<L>,
    out_of_range: &dyn Fn(u32),
) -> [[I32<L>; 4]; 4] {
    let table: &[Word] = bytemuck::cast_slice(table);
    let table = &table[..table.len().min(u32::MAX as usize)];
    let words = size_of::<T>() / 4;
    let (span, mut values) = (field.offset + words.next_multiple_of(4), [[I32::splat(0); 4]; 4]);
    macro_rules! each_quad {
        ($quad:ident => $body:expr) => {
            each_quad!($quad => $body, 0 1 2 3)
        };
        ($quad:ident => $body:expr, $($number:literal)*) => {$(
            if 4 * $number < words {
                let $quad = $number;
                $body;
            }
        )*};
    }
    // Whole quads are loaded, which the last few elements may have no room for.
    let elements_with_room = |span: usize| table.len().checked_sub(span).map_or(0, |room| room / field.stride + 1);
    let roomy = elements_with_room(span);
    if roomy > 0 {
        let limited = index.min_unsigned(roomy as u32 - 1);
        let first = (limited * field.stride as i32).to_rows();
        // SAFETY: every index was limited to the elements with room for the span.
        each_quad!(quad => values[quad] = unsafe { quad_within(table, span, parts(&first), field.offset + 4 * quad) });
        if limited.eq(index).all() {
            return values;
        }
    }
    let elements = elements_with_room(field.offset + words);
    for element in (roomy..elements).filter(|_| !words.is_multiple_of(4)) {
        let (lanes, own) = (index.eq(element as i32), &table[element * field.stride + field.offset..][..words]);
        each_quad!(quad => for word in 4 * quad..words.min(4 * quad + 4) {
            values[quad][word % 4] = lanes.select(I32::splat(i32::from_ne_bytes(own[word])), values[quad][word % 4]);
        });
    }
    if index.min_unsigned(elements as u32).eq(elements as i32).any() {
        report(parts(&index.to_rows()), out_of_range);
    }
    values
}

#[cold]
fn report(indices: &[u32], out_of_range: &dyn Fn(u32)) {
    out_of_range(indices.iter().copied().max().unwrap_or(0));
}

/// Four words for each lane, from a table that bytes can index without a check.
#[inline(always)]
pub fn gather_by_bytes<B: Block>(table: &[Row; 64], index: &[u8; 16]) -> [I32<B>; 4] {
    let table: &[[i32; 4]; 256] = bytemuck::cast_ref(table);
    macro_rules! quads {
        ($($lane:literal),*) => {
            I32(isa::from_quads([$(i32x4::load_array_ref(B::Isa::TOKEN, &table[usize::from(index[$lane])])),*]))
        };
    }
    transpose([quads!(0, 4, 8, 12), quads!(1, 5, 9, 13), quads!(2, 6, 10, 14), quads!(3, 7, 11, 15)])
}

/// For 64 triples of bytes, a bit for each whose low nibbles are not all the same, and whose high ones are not either.
///
/// The bytes are the lanes of `table`, which `triples` name by their [`transposed_place`].
#[inline(always)]
pub fn nibbles_differ<B: Block>([a, b, c, d]: [I32<B>; 4], triples: &[[u8; 64]; 3]) -> u64 {
    const IN_PLACES: [u8; 64] = {
        let (mut order, mut lane) = ([0; 64], 0);
        while lane < 64 {
            order[transposed_place(lane)] = (lane % 16 * 4 + lane / 16) as u8;
            lane += 1;
        }
        order
    };
    let token = B::Isa::TOKEN;
    let table = (a | (b << 8) | (c << 16) | (d << 24)).0.to_bytes().swizzle_dyn(u8x64::load_array(token, IN_PLACES));
    let first = table.swizzle_dyn(u8x64::load_array_ref(token, &triples[0]));
    let differences = (first ^ table.swizzle_dyn(u8x64::load_array_ref(token, &triples[1])))
        | (first ^ table.swizzle_dyn(u8x64::load_array_ref(token, &triples[2])));
    !((differences & 0x0f).simd_eq(0) | (differences & 0xf0).simd_eq(0)).to_bitmask()
}

/// Writes four words for each lane at its unsigned word index. One that would pass the table's end is moved back.
#[inline(always)]
pub fn scatter_quads<B: Block>(table: &mut [u32], index: I32<B>, [x, y, z, w]: [I32<B>; 4]) {
    let index = index.min_unsigned(last_start(table.len(), 4)).row();
    let (base, index) = (table.as_mut_ptr(), Indices::new(&index));
    let transposed = isa::transpose([x.0, y.0, z.0, w.0]);
    for (first_lane, values) in transposed.into_iter().enumerate() {
        for (quad, words) in isa::quads(values).into_iter().enumerate() {
            // SAFETY: the index was limited above, so the four words lie within the table, which is borrowed uniquely.
            words.store_array(unsafe { &mut *base.add(index.get(4 * quad + first_lane)).cast::<[i32; 4]>() });
        }
    }
}
