//! Blocks of exactly 16 lanes, which the pipeline's own stages work in.

use std::slice;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16};

use super::isa::{self, Isa};
use super::lanes::One;
#[cfg(target_arch = "x86_64")]
use super::lanes::Twice;
use super::{F32, I32, Inlined, Mask, Row};

impl Row {
    #[inline(always)]
    pub fn int<B: Block>(&self) -> I32<B> {
        I32::load(slice::from_ref(self))
    }

    #[inline(always)]
    pub fn float<B: Block>(&self) -> F32<B> {
        F32::load(slice::from_ref(self))
    }
}

/// Sixteen lanes on one instruction set.
pub trait Block: Inlined<F = f32x16<Self::Isa>, I = i32x16<Self::Isa>, M = mask32x16<Self::Isa>> {
    type Isa: Isa;
    /// The lanes of shaders and of other long chains of arithmetic. Several registers a value hide their latency. Only
    /// AVX-512 has room for more than one block without spilling.
    type Wide: Inlined;
}

impl Block for One<isa::Baseline> {
    type Isa = isa::Baseline;
    type Wide = Self;
}

#[cfg(target_arch = "x86_64")]
impl Block for One<fearless_simd::Avx2> {
    type Isa = fearless_simd::Avx2;
    type Wide = Self;
}

#[cfg(target_arch = "x86_64")]
impl Block for One<fearless_simd::Avx512> {
    type Isa = fearless_simd::Avx512;
    type Wide = Twice<Twice<Self>>;
}

/// Within each quad of four lanes, lane `i` of value `j` becomes lane `j` of value `i`.
#[inline(always)]
pub fn transpose<B: Block>([a, b, c, d]: [I32<B>; 4]) -> [I32<B>; 4] {
    let [x, y, z, w] = isa::transpose([a.0, b.0, c.0, d.0]);
    [I32(x), I32(y), I32(z), I32(w)]
}

/// Where the four words of a lane, counted over several blocks, lie among the quads that [`transpose`] leaves.
#[inline(always)]
pub const fn transposed_place(lane: usize) -> usize {
    lane / 16 * 16 + lane % 4 * 4 + lane / 4 % 4
}

/// Quad `i` of value `j` becomes quad `j` of value `i`.
#[inline(always)]
pub fn transpose_quads<B: Block>([a, b, c, d]: [I32<B>; 4]) -> [I32<B>; 4] {
    let [x, y, z, w] = B::Isa::transpose_quads([a.0, b.0, c.0, d.0]);
    [I32(x), I32(y), I32(z), I32(w)]
}

impl<B: Block> I32<B> {
    #[inline(always)]
    pub(crate) fn row(self) -> Row {
        Row(self.0.to_array())
    }

    /// Reads 16 values at any alignment.
    #[inline(always)]
    pub(crate) fn read_from(values: &[i32]) -> Self {
        Self(i32x16::from_slice(B::Isa::TOKEN, &values[..16]))
    }

    /// Writes 16 values at any alignment.
    #[inline(always)]
    pub(crate) fn write_to(self, values: &mut [i32]) {
        self.0.store_slice(&mut values[..16]);
    }

    /// Writes the chosen lanes to the start of `out`, and may overwrite the rest of its first 16 values.
    #[inline(always)]
    pub(crate) fn compress(self, chosen: u16, out: &mut [i32]) {
        B::Isa::compress(self.0, chosen, out.first_chunk_mut().expect("room for a whole block"));
    }

    /// Spreads the first values of `packed` over the chosen lanes. The other lanes hold anything.
    #[inline(always)]
    pub(crate) fn expand(packed: &[i32], chosen: u16) -> Self {
        Self(B::Isa::expand(packed.first_chunk().expect("a whole block to read"), chosen))
    }

    /// Each lane takes the lane that `index`, 0 to 15, names.
    #[inline(always)]
    pub(crate) fn permute(self, index: Self) -> Self {
        Self(B::Isa::permute(self.0, index.0))
    }

    /// Each lane takes the lane of its own quad that `index`, 0 to 3, names.
    #[inline(always)]
    pub(crate) fn permute_quads(self, index: Self) -> Self {
        Self(B::Isa::permute_quads(self.0, index.0))
    }

    /// The lanes of both in turn: `[a0, b0, a1, b1, ..]`.
    #[inline(always)]
    pub(crate) fn interleave(self, other: Self) -> [Self; 2] {
        let (low, high) = self.0.interleave(other.0);
        [Self(low), Self(high)]
    }

    #[inline(always)]
    pub(crate) fn first(self) -> i32 {
        self.0[0]
    }

    #[inline(always)]
    pub(crate) fn reduce_or(self) -> i32 {
        let [a, b, c, d] = isa::quads(self.0);
        let [a, b, c, d] = ((a | b) | (c | d)).to_array();
        (a | b) | (c | d)
    }

    #[inline(always)]
    pub(crate) fn reduce_max(self) -> i32 {
        self.0.reduce_max()
    }
}

impl<B: Block> F32<B> {
    #[inline(always)]
    pub(crate) fn row(self) -> Row {
        self.to_bits().row()
    }
}

impl<B: Block> Mask<B> {
    #[inline(always)]
    pub(crate) fn bits(self) -> u16 {
        B::Isa::bits(self.0)
    }

    #[inline(always)]
    pub(crate) fn from_bits(bits: u16) -> Self {
        Self(mask32x16::from_bitmask(B::Isa::TOKEN, bits.into()))
    }
}
