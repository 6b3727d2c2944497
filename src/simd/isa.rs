//! The operations across lanes that differ by instruction set, with their portable forms.
//!
//! A block of 16 lanes is four *quads* of four. Moves within a quad are cheap on every CPU.

use fearless_simd::prelude::*;
use fearless_simd::{i32x4, i32x16, i64x2, mask32x16};

use super::level::Level;

pub(super) type Ints<S> = i32x16<S>;

pub trait Isa: Simd + std::fmt::Debug {
    /// Sound to use wherever `Self` is a type argument: outside `simd`, naming one takes a
    /// [`Detected`](super::levels::Detected) proof.
    const TOKEN: Self;
    const LEVEL: Level;
    /// Whether one register holds a block, which makes wide loads cheaper than several narrow ones.
    const WHOLE_BLOCK_REGISTERS: bool = false;

    /// Quad `i` of value `j` becomes quad `j` of value `i`.
    #[inline(always)]
    fn transpose_quads([a, b, c, d]: [Ints<Self>; 4]) -> [Ints<Self>; 4] {
        let [a, b, c, d] = [quads(a), quads(b), quads(c), quads(d)];
        [
            from_quads([a[0], b[0], c[0], d[0]]),
            from_quads([a[1], b[1], c[1], d[1]]),
            from_quads([a[2], b[2], c[2], d[2]]),
            from_quads([a[3], b[3], c[3], d[3]]),
        ]
    }

    /// In each quad, `[a0, b0, a1, b1]` and `[a2, b2, a3, b3]`.
    #[inline(always)]
    fn zip_words(a: Ints<Self>, b: Ints<Self>) -> [Ints<Self>; 2] {
        let (a, b) = (quads(a), quads(b));
        [
            from_quads([a[0].zip_low(b[0]), a[1].zip_low(b[1]), a[2].zip_low(b[2]), a[3].zip_low(b[3])]),
            from_quads([a[0].zip_high(b[0]), a[1].zip_high(b[1]), a[2].zip_high(b[2]), a[3].zip_high(b[3])]),
        ]
    }

    /// In each quad, `[a0, a1, b0, b1]` and `[a2, a3, b2, b3]`.
    #[inline(always)]
    fn zip_pairs(a: Ints<Self>, b: Ints<Self>) -> [Ints<Self>; 2] {
        let (mut low, mut high) = (quads(a), quads(b));
        for quad in 0..4 {
            let (a, b): (i64x2<Self>, i64x2<Self>) = (low[quad].bitcast(), high[quad].bitcast());
            (low[quad], high[quad]) = (a.zip_low(b).bitcast(), a.zip_high(b).bitcast());
        }
        [from_quads(low), from_quads(high)]
    }

    /// Each lane takes the lane of its own quad that `index`, 0 to 3, names.
    #[inline(always)]
    fn permute_quads(values: Ints<Self>, index: Ints<Self>) -> Ints<Self> {
        values.swizzle_dyn_within_blocks((index * 0x0404_0404 + 0x0302_0100).to_bytes())
    }

    /// Each lane takes the lane that `index`, 0 to 15, names.
    #[inline(always)]
    fn permute(values: Ints<Self>, index: Ints<Self>) -> Ints<Self> {
        if cfg!(target_arch = "aarch64") {
            values.swizzle_dyn((index * 0x0404_0404 + 0x0302_0100).to_bytes())
        } else {
            let (values, index) = (values.to_array(), index.to_array());
            i32x16::from_fn(Self::TOKEN, |lane| values[index[lane] as usize & 15])
        }
    }

    /// Each lane takes the entry that the low three bits of `index` name.
    #[inline(always)]
    fn lookup8(table: &[i32; 8], index: Ints<Self>) -> Ints<Self> {
        let table = fearless_simd::i32x8::load_array_ref(Self::TOKEN, table);
        Self::permute(table.combine(table), index & 7)
    }

    /// For each 16-bit half, `(a * b + 2^14) >> 15`. Neither may be `i16::MIN`.
    #[inline(always)]
    fn scale_halves(a: Ints<Self>, b: Ints<Self>) -> Ints<Self> {
        let a: fearless_simd::i16x32<Self> = a.bitcast();
        let (low, high) = a.widening_mul(b.bitcast::<fearless_simd::i16x32<Self>>());
        ((low + (1 << 14)) >> 15).saturating_narrow((high + (1 << 14)) >> 15).bitcast()
    }

    /// Stores a cache line, past the caches if the instruction set can.
    ///
    /// # Safety
    /// The line must be writable and aligned. On x86, a store fence must come before any other access to it,
    /// another `stream` included.
    #[inline(always)]
    unsafe fn stream(line: *mut [i32; 16], values: Ints<Self>) {
        // SAFETY: the caller vouches for the line.
        unsafe { line.write(values.to_array()) }
    }

    /// A bit for each lane.
    #[inline(always)]
    fn bits(mask: mask32x16<Self>) -> u16 {
        mask.to_bitmask() as u16
    }

    /// Stores the chosen lanes first, and anything after them.
    #[inline(always)]
    fn compress(values: Ints<Self>, chosen: u16, out: &mut [i32; 16]) {
        values.compress(mask32x16::from_bitmask(Self::TOKEN, chosen.into())).store_array(out);
    }

    /// The inverse of `compress`. Lanes that are not chosen hold anything.
    #[inline(always)]
    fn expand(packed: &[i32; 16], chosen: u16) -> Ints<Self> {
        i32x16::load_array_ref(Self::TOKEN, packed).expand(mask32x16::from_bitmask(Self::TOKEN, chosen.into()))
    }
}

#[inline(always)]
pub(super) fn quads<S: Simd>(values: Ints<S>) -> [i32x4<S>; 4] {
    let (low, high) = values.split();
    let ((a, b), (c, d)) = (low.split(), high.split());
    [a, b, c, d]
}

#[inline(always)]
pub(super) fn from_quads<S: Simd>([a, b, c, d]: [i32x4<S>; 4]) -> Ints<S> {
    a.combine(b).combine(c.combine(d))
}

/// In each quad, lane `i` of value `j` becomes lane `j` of value `i`.
#[inline(always)]
pub(super) fn transpose<S: Isa>([a, b, c, d]: [Ints<S>; 4]) -> [Ints<S>; 4] {
    let ([ab_low, ab_high], [cd_low, cd_high]) = (S::zip_words(a, b), S::zip_words(c, d));
    let ([x, y], [z, w]) = (S::zip_pairs(ab_low, cd_low), S::zip_pairs(ab_high, cd_high));
    [x, y, z, w]
}

#[cfg(target_arch = "x86_64")]
pub type Baseline = fearless_simd::Sse2;
#[cfg(target_arch = "aarch64")]
pub type Baseline = fearless_simd::Neon;
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub type Baseline = fearless_simd::Fallback;

impl Isa for Baseline {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: every x86-64 CPU has SSE2, and every AArch64 CPU has NEON.
    const TOKEN: Self = unsafe { Self::assume_supported() };
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    const TOKEN: Self = Self::new();
    const LEVEL: Level = Level::Baseline;

    // SSE2 has no variable shuffle, so these go through memory.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn compress(values: Ints<Self>, chosen: u16, out: &mut [i32; 16]) {
        let mut len = 0;
        for (lane, value) in values.to_array().into_iter().enumerate() {
            out[len % 16] = value;
            len += usize::from(chosen >> lane & 1);
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn expand(packed: &[i32; 16], chosen: u16) -> Ints<Self> {
        let (mut values, mut len) = ([0; 16], 0);
        for (lane, value) in values.iter_mut().enumerate() {
            *value = packed[len % 16];
            len += usize::from(chosen >> lane & 1);
        }
        i32x16::load_array(Self::TOKEN, values)
    }

    #[cfg(target_arch = "aarch64")]
    #[inline(always)]
    fn scale_halves(a: Ints<Self>, b: Ints<Self>) -> Ints<Self> {
        use std::arch::aarch64::{int16x8_t, vqrdmulhq_s16};

        use fearless_simd::i16x8;

        let (mut a, b) = (quads(a), quads(b));
        for quad in 0..4 {
            let (x, y): (int16x8_t, int16x8_t) =
                (a[quad].bitcast::<i16x8<Self>>().into(), b[quad].bitcast::<i16x8<Self>>().into());
            // SAFETY: every AArch64 CPU has NEON.
            a[quad] = i16x8::simd_from(Self::TOKEN, unsafe { vqrdmulhq_s16(x, y) }).bitcast();
        }
        from_quads(a)
    }
}
