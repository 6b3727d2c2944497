//! The operations across lanes, for AVX-512 and AVX2.

use std::arch::x86_64::*;

use fearless_simd::prelude::*;
use fearless_simd::{Avx2, Avx512, i32x8, i32x16, mask32x16};

use super::isa::{Ints, Isa};
use super::level::Level;

/// Applies an expression of intrinsics to whole blocks.
macro_rules! avx512 {
    ($($input:ident),* => $body:expr) => {{
        $(let $input: __m512i = $input.into();)*
        // SAFETY: the expression touches only registers, and code for `Avx512` runs only where it was detected.
        i32x16::simd_from(Avx512::TOKEN, unsafe { $body })
    }};
}

/// Applies an expression of intrinsics to each half of its blocks.
macro_rules! avx2 {
    ($($input:ident),* => $body:expr) => {{
        $(let $input = $input.split();)*
        let low = { $(let $input: __m256i = $input.0.into();)* avx2!(@half $body) };
        let high = { $(let $input: __m256i = $input.1.into();)* avx2!(@half $body) };
        low.combine(high)
    }};
    (@half $body:expr) => {
        // SAFETY: the expression touches only registers, and code for `Avx2` runs only where it was detected.
        i32x8::simd_from(Avx2::TOKEN, unsafe { $body })
    };
}

impl Isa for Avx512 {
    // SAFETY: `Isa` and `One` are private to `simd`, so lanes of this type are named only through `levels::Proven`.
    const TOKEN: Self = unsafe { Self::assume_supported() };
    const LEVEL: Level = Level::Avx512;
    const WHOLE_BLOCK_REGISTERS: bool = true;

    #[inline(always)]
    fn transpose_quads([a, b, c, d]: [Ints<Self>; 4]) -> [Ints<Self>; 4] {
        let (even_ab, even_cd) =
            (avx512!(a, b => _mm512_shuffle_i32x4::<0x88>(a, b)), avx512!(c, d => _mm512_shuffle_i32x4::<0x88>(c, d)));
        let (odd_ab, odd_cd) =
            (avx512!(a, b => _mm512_shuffle_i32x4::<0xdd>(a, b)), avx512!(c, d => _mm512_shuffle_i32x4::<0xdd>(c, d)));
        [
            avx512!(even_ab, even_cd => _mm512_shuffle_i32x4::<0x88>(even_ab, even_cd)),
            avx512!(odd_ab, odd_cd => _mm512_shuffle_i32x4::<0x88>(odd_ab, odd_cd)),
            avx512!(even_ab, even_cd => _mm512_shuffle_i32x4::<0xdd>(even_ab, even_cd)),
            avx512!(odd_ab, odd_cd => _mm512_shuffle_i32x4::<0xdd>(odd_ab, odd_cd)),
        ]
    }

    #[inline(always)]
    fn zip_words(a: Ints<Self>, b: Ints<Self>) -> [Ints<Self>; 2] {
        [avx512!(a, b => _mm512_unpacklo_epi32(a, b)), avx512!(a, b => _mm512_unpackhi_epi32(a, b))]
    }

    #[inline(always)]
    fn zip_pairs(a: Ints<Self>, b: Ints<Self>) -> [Ints<Self>; 2] {
        [avx512!(a, b => _mm512_unpacklo_epi64(a, b)), avx512!(a, b => _mm512_unpackhi_epi64(a, b))]
    }

    #[inline(always)]
    fn permute_quads(values: Ints<Self>, index: Ints<Self>) -> Ints<Self> {
        avx512!(values, index => _mm512_castps_si512(_mm512_permutevar_ps(_mm512_castsi512_ps(values), index)))
    }

    #[inline(always)]
    fn permute(values: Ints<Self>, index: Ints<Self>) -> Ints<Self> {
        avx512!(values, index => _mm512_permutexvar_epi32(index, values))
    }

    #[inline(always)]
    fn lookup8(table: &[i32; 8], index: Ints<Self>) -> Ints<Self> {
        let table = i32x8::load_array_ref(Self::TOKEN, table);
        Self::permute(table.combine(table), index)
    }

    #[inline(always)]
    fn scale_halves(a: Ints<Self>, b: Ints<Self>) -> Ints<Self> {
        avx512!(a, b => _mm512_mulhrs_epi16(a, b))
    }

    #[inline(always)]
    unsafe fn stream(line: *mut [i32; 16], values: Ints<Self>) {
        // SAFETY: the caller vouches for the line and the fence, and `Avx512` was detected.
        unsafe { _mm512_stream_si512(line.cast(), values.into()) }
    }

    // Zen 4 and 5 make the zeroing forms of these two wait for their destination register. Merging with the
    // input avoids that.
    #[inline(always)]
    fn compress(values: Ints<Self>, chosen: u16, out: &mut [i32; 16]) {
        avx512!(values => _mm512_mask_compress_epi32(values, chosen, values)).store_array(out);
    }

    #[inline(always)]
    fn expand(packed: &[i32; 16], chosen: u16) -> Ints<Self> {
        let values = i32x16::load_array_ref(Self::TOKEN, packed);
        avx512!(values => _mm512_mask_expand_epi32(values, chosen, values))
    }
}

/// For each choice of eight lanes, the permutations that pack them and that put them back. As words, they would
/// take half of the first cache.
#[repr(align(64))]
struct Packing([[[u8; 8]; 2]; 256]);

static PACKING: Packing = {
    let mut table = [[[0; 8]; 2]; 256];
    let mut chosen = 0;
    while chosen < 256 {
        let (mut lane, mut packed) = (0, 0);
        while lane < 8 {
            if chosen >> lane & 1 == 1 {
                table[chosen][0][packed] = lane as u8;
                table[chosen][1][lane] = packed as u8;
                packed += 1;
            }
            lane += 1;
        }
        chosen += 1;
    }
    Packing(table)
};

#[inline(always)]
fn permute_half(values: i32x8<Avx2>, index: &[u8; 8]) -> i32x8<Avx2> {
    let index = i64::from_le_bytes(*index);
    avx2!(@half _mm256_permutevar8x32_epi32(values.into(), _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(index))))
}

impl Isa for Avx2 {
    // SAFETY: `Isa` and `One` are private to `simd`, so lanes of this type are named only through `levels::Proven`.
    const TOKEN: Self = unsafe { Self::assume_supported() };
    const LEVEL: Level = Level::Avx2;

    #[inline(always)]
    fn zip_words(a: Ints<Self>, b: Ints<Self>) -> [Ints<Self>; 2] {
        [avx2!(a, b => _mm256_unpacklo_epi32(a, b)), avx2!(a, b => _mm256_unpackhi_epi32(a, b))]
    }

    #[inline(always)]
    fn zip_pairs(a: Ints<Self>, b: Ints<Self>) -> [Ints<Self>; 2] {
        [avx2!(a, b => _mm256_unpacklo_epi64(a, b)), avx2!(a, b => _mm256_unpackhi_epi64(a, b))]
    }

    #[inline(always)]
    fn permute_quads(values: Ints<Self>, index: Ints<Self>) -> Ints<Self> {
        avx2!(values, index => _mm256_castps_si256(_mm256_permutevar_ps(_mm256_castsi256_ps(values), index)))
    }

    #[inline(always)]
    fn permute(values: Ints<Self>, index: Ints<Self>) -> Ints<Self> {
        let (low, high) = values.split();
        let (low, high): (__m256i, __m256i) = (low.into(), high.into());
        avx2!(index => _mm256_castps_si256(_mm256_blendv_ps(
            _mm256_castsi256_ps(_mm256_permutevar8x32_epi32(low, index)),
            _mm256_castsi256_ps(_mm256_permutevar8x32_epi32(high, index)),
            _mm256_castsi256_ps(_mm256_slli_epi32::<28>(index)),
        )))
    }

    #[inline(always)]
    fn lookup8(table: &[i32; 8], index: Ints<Self>) -> Ints<Self> {
        let table: __m256i = i32x8::load_array_ref(Self::TOKEN, table).into();
        avx2!(index => _mm256_permutevar8x32_epi32(table, index))
    }

    #[inline(always)]
    fn scale_halves(a: Ints<Self>, b: Ints<Self>) -> Ints<Self> {
        avx2!(a, b => _mm256_mulhrs_epi16(a, b))
    }

    #[inline(always)]
    unsafe fn stream(line: *mut [i32; 16], values: Ints<Self>) {
        let (halves, (low, high)) = (line.cast::<__m256i>(), values.split());
        // SAFETY: the caller vouches for the line and the fence, and `Avx2` was detected.
        unsafe {
            _mm256_stream_si256(halves, low.into());
            _mm256_stream_si256(halves.add(1), high.into());
        }
    }

    #[inline(always)]
    fn bits(mask: mask32x16<Self>) -> u16 {
        let (low, high) = Self::TOKEN.split_mask32x16(mask);
        let mut low = low.to_bitmask();
        // SAFETY: there is no instruction. It only stops the optimiser from joining the halves by a long chain of packs.
        unsafe { std::arch::asm!("/* {0} */", inout(reg) low, options(pure, nomem, nostack, preserves_flags)) }
        (low | high.to_bitmask() << 8) as u16
    }

    #[inline(always)]
    fn compress(values: Ints<Self>, chosen: u16, out: &mut [i32; 16]) {
        let ([first, second], (low, high)) = (chosen.to_le_bytes(), values.split());
        let middle = first.count_ones() as usize;
        permute_half(low, &PACKING.0[usize::from(first)][0]).store_slice(&mut out[..8]);
        permute_half(high, &PACKING.0[usize::from(second)][0]).store_slice(&mut out[middle..middle + 8]);
    }

    #[inline(always)]
    fn expand(packed: &[i32; 16], chosen: u16) -> Ints<Self> {
        let [first, second] = chosen.to_le_bytes();
        let middle = first.count_ones() as usize;
        let low = i32x8::from_slice(Self::TOKEN, &packed[..8]);
        let high = i32x8::from_slice(Self::TOKEN, &packed[middle..middle + 8]);
        permute_half(low, &PACKING.0[usize::from(first)][1])
            .combine(permute_half(high, &PACKING.0[usize::from(second)][1]))
    }
}
