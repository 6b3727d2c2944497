//! Reading and writing a few words for each lane at scattered places.
//!
//! Sixteen 16-byte loads and a transpose beat the CPU's gather instructions several times over.

use arrayvec::ArrayVec;
use fearless_simd::i32x4;
use fearless_simd::prelude::*;

use super::block::{Block, Row, parts, transpose};
use super::isa::{self, Ints, Isa};
use super::{I32, Lanes, prefetch};

/// Lanes' indices that the optimiser must read back from memory. Left to itself, it would extract them from the
/// register one by one, which takes several times as long.
#[derive(Clone, Copy)]
pub(super) struct Indices<'a>(&'a Row);

impl<'a> Indices<'a> {
    #[inline(always)]
    #[allow(unused_mut, reason = "other architectures have no `asm!`")]
    pub fn new(row: &'a Row) -> Self {
        let mut pointer = std::ptr::from_ref(row);
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        // SAFETY: there is no instruction. It only hides where the pointer came from.
        unsafe {
            std::arch::asm!("/* {0} */", inout(reg) pointer, options(pure, readonly, nostack, preserves_flags));
        }
        // SAFETY: the pointer is unchanged.
        Self(unsafe { &*pointer })
    }

    /// Volatile, so that the indices of several loads are not held in sixteen registers.
    #[inline(always)]
    pub fn get(self, lane: usize) -> usize {
        // SAFETY: the pointer comes from a reference.
        unsafe { std::ptr::from_ref(&self.0.0[lane]).read_volatile() as u32 as usize }
    }
}

/// # Safety
/// Four words must be readable at `base` plus each lane's unsigned index.
#[inline(always)]
pub(super) unsafe fn load_transposed<S: Isa>(base: *const u32, index: &Row) -> [Ints<S>; 4] {
    let index = Indices::new(index);
    macro_rules! quads {
        ($($lane:literal),*) => {
            isa::from_quads([$(
                // SAFETY: the caller vouches for these four words.
                i32x4::load_array_ref(S::TOKEN, unsafe { &*base.add(index.get($lane)).cast::<[i32; 4]>() })
            ),*])
        };
    }
    isa::transpose([quads!(0, 4, 8, 12), quads!(1, 5, 9, 13), quads!(2, 6, 10, 14), quads!(3, 7, 11, 15)])
}

/// Four quads for each lane. Those that are not used cost nothing.
///
/// # Safety
/// Sixteen words must be readable at `base` plus each lane's unsigned index.
#[inline(always)]
pub(super) unsafe fn load_sixteen<S: Isa>(base: *const u32, index: &Row) -> [[Ints<S>; 4]; 4] {
    let index = Indices::new(index);
    macro_rules! records {
        ($($lane:literal),*) => {{
            let records = [$(
                // SAFETY: the caller vouches for these sixteen words.
                unsafe { &*base.add(index.get($lane)).cast::<[i32; 16]>() }
            ),*];
            if S::WHOLE_BLOCK_REGISTERS { S::transpose_quads(each!(records, whole)) } else { [part(records, 0), part(records, 1), part(records, 2), part(records, 3)] }
        }};
    }
    macro_rules! each {
        ($values:ident, $function:ident) => {
            [$function($values[0]), $function($values[1]), $function($values[2]), $function($values[3])]
        };
    }
    #[inline(always)]
    fn whole<S: Isa>(record: &[i32; 16]) -> Ints<S> {
        Ints::load_array_ref(S::TOKEN, record)
    }
    #[inline(always)]
    fn part<S: Isa>(records: [&[i32; 16]; 4], quad: usize) -> Ints<S> {
        let quads =
            [&records[0][4 * quad..], &records[1][4 * quad..], &records[2][4 * quad..], &records[3][4 * quad..]];
        isa::from_quads(each!(quads, first_quad))
    }
    #[inline(always)]
    fn first_quad<S: Isa>(words: &[i32]) -> i32x4<S> {
        i32x4::from_slice(S::TOKEN, &words[..4])
    }
    let [a, b, c, d]: [[Ints<S>; 4]; 4] =
        [records!(0, 4, 8, 12), records!(1, 5, 9, 13), records!(2, 6, 10, 14), records!(3, 7, 11, 15)];
    let columns =
        [[a[0], b[0], c[0], d[0]], [a[1], b[1], c[1], d[1]], [a[2], b[2], c[2], d[2]], [a[3], b[3], c[3], d[3]]];
    use isa::transpose;
    each!(columns, transpose)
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
        // SAFETY: `new` kept `index + span` within the table.
        unsafe { quad_within(self.table, self.span, parts(&self.index), offset) }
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
    pub fn push<L: Lanes>(&mut self, index: I32<L>) {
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
    pub fn quad<L: Lanes>(&self, block: usize, offset: usize) -> [I32<L>; 4] {
        // SAFETY: `within` checked that `index + span` lies within the table.
        unsafe { quad_within(self.table, self.span, &self.indices[block..][..L::BLOCKS], offset) }
    }

    /// The quads at words 0 and 8 likewise. The span must hold 16 words.
    #[inline(always)]
    pub fn even_quads<L: Lanes>(&self, block: usize) -> [[I32<L>; 4]; 2] {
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
}

/// # Safety
/// Each index plus `span` must lie within the table.
#[inline(always)]
unsafe fn quad_within<L: Lanes>(table: &[u32], span: usize, index: &[Row], offset: usize) -> [I32<L>; 4] {
    assert!(offset < span && span - offset >= 4);
    // SAFETY: the four words lie within the span, for which the caller vouches.
    let [x, y, z, w] = unsafe { L::gather_quad(table.as_ptr().add(offset), index) };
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
pub fn gather_field<L: Lanes, T>(
    table: &[u32],
    field: Field,
    index: I32<L>,
    out_of_range: &dyn Fn(u32),
) -> [[I32<L>; 4]; 4] {
    let (words, table) = (size_of::<T>() / 4, &table[..table.len().min(u32::MAX as usize)]);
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
            values[quad][word % 4] = lanes.select(I32::splat(own[word] as i32), values[quad][word % 4]);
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
