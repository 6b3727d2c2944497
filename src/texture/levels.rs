//! A mip chain in one buffer, and how each level is made from the one before.
//!
//! Every level has a border one texel wide that repeats the opposite edge. A bilinear footprint is then always
//! two pairs of neighbours in memory, however the texture wraps.

use bytemuck::Pod;
use rayon::prelude::*;

use crate::simd::{Pages, Row};

/// Sixteen levels, whose positions fit in 32 bits with a 15-bit fraction.
const LONGEST_SIDE: u32 = 1 << 15;
/// Rows are made in parallel, in pieces of about this many texels.
const TEXELS_PER_TASK: usize = 1 << 15;

/// Why a texture could not be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum TextureError {
    /// A side is zero or too long.
    #[error("a texture cannot be {width}x{height}: each side must be from 1 to {LONGEST_SIDE}")]
    Size { width: u32, height: u32 },
    /// The data does not fit the size.
    #[error("a texture of this size needs {expected} values, but {found} were given")]
    Length { expected: usize, found: usize },
    /// The texels do not fit in memory, or in the 16 GiB that a texture can address.
    #[error("there is not enough memory for a {width}x{height} texture")]
    Memory { width: u32, height: u32 },
}

/// A texel that can be averaged.
pub(super) trait Texel: Pod + Send + Sync {
    fn to_floats(self) -> [f32; 4];
    fn from_floats(values: [f32; 4]) -> Self;

    /// The mean of a 2×2 square.
    #[inline(always)]
    fn mean(square: [Self; 4]) -> Self {
        let [a, b, c, d] = square.map(Self::to_floats);
        Self::from_floats(std::array::from_fn(|i| ((a[i] + b[i]) + (c[i] + d[i])) * 0.25))
    }
}

impl Texel for [u16; 4] {
    fn to_floats(self) -> [f32; 4] {
        self.map(f32::from)
    }

    fn from_floats(values: [f32; 4]) -> Self {
        values.map(|value| (value + 0.5) as u16)
    }

    #[inline(always)]
    fn mean(square: [Self; 4]) -> Self {
        // Channels have 15 bits, so two can be summed side by side in one word.
        const ONES: u64 = 0x0001_0001_0001_0001;
        let half = |a: u64, b: u64, round: u64| (a + b + round) >> 1 & (0x7fff * ONES);
        let [a, b, c, d] = square.map(bytemuck::cast::<Self, u64>);
        bytemuck::cast(half(half(a, b, ONES), half(c, d, ONES), 0))
    }
}

impl Texel for [f32; 4] {
    fn to_floats(self) -> [f32; 4] {
        self
    }

    fn from_floats(values: [f32; 4]) -> Self {
        values
    }
}

/// The texels of all levels, and each level's shape in the form that lanes look up.
#[derive(Debug)]
pub(super) struct Levels {
    texels: Pages,
    pub size: [u32; 2],
    pub count: usize,
    /// Width and height as floats, times 2^15.
    pub scales: [Row; 2],
    /// Texels from one row to the next, and to each level's first texel, borders included.
    pub strides: Row,
    pub starts: Row,
}

impl Levels {
    /// Zeroed levels down to 1×1, or at most `most` of them.
    pub fn new<T: Pod>(width: u32, height: u32, most: usize) -> Result<Self, TextureError> {
        if !(1..=LONGEST_SIDE).contains(&width) || !(1..=LONGEST_SIDE).contains(&height) {
            return Err(TextureError::Size { width, height });
        }
        let count = most.min(width.max(height).ilog2() as usize + 1);
        let (mut scales, mut strides, mut starts, mut total) = ([[0.0; 16]; 2], Row::ZERO, Row::ZERO, 0u64);
        for level in 0..count {
            let sides = [width, height].map(|side| (side >> level).max(1));
            (scales[0][level], scales[1][level]) = ((sides[0] << 15) as f32, (sides[1] << 15) as f32);
            (strides.0[level], starts.0[level]) = (sides[0] as i32 + 2, total as i32);
            total += u64::from(sides[0] + 2) * u64::from(sides[1] + 2);
        }
        // The spare bytes let a 16-byte load start at the last texel.
        let bytes = Some(total * size_of::<T>() as u64 + 16).filter(|bytes| bytes / 4 <= u32::MAX.into());
        let texels = bytes.and_then(|bytes| Pages::zeroed(bytes.try_into().ok()?));
        let texels = texels.ok_or(TextureError::Memory { width, height })?;
        Ok(Self { texels, size: [width, height], count, scales: scales.map(Row::from_floats), strides, starts })
    }

    #[inline(always)]
    pub fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.texels)
    }

    fn sides(&self, level: usize) -> [usize; 2] {
        self.size.map(|side| (side as usize >> level).max(1))
    }

    pub fn check_length(&self, level: usize, per_texel: usize, found: usize) -> Result<(), TextureError> {
        let expected = self.sides(level).iter().product::<usize>() * per_texel;
        if found == expected { Ok(()) } else { Err(TextureError::Length { expected, found }) }
    }

    /// Fills a level by calling `make` for each row.
    pub fn fill<T: Pod + Send>(&mut self, level: usize, make: impl Fn(usize, &mut [T]) + Sync) {
        let sides = self.sides(level);
        fill_rows(&mut bytemuck::cast_slice_mut(&mut self.texels)[self.starts.0[level] as usize..], sides, make);
    }

    /// Fills a level of float texels from rows of their values.
    pub fn copy<T: Pod + Send + Sync>(&mut self, level: usize, values: &[f32]) -> Result<(), TextureError> {
        self.check_length(level, size_of::<T>() / size_of::<f32>(), values.len())?;
        let texels: &[T] = bytemuck::cast_slice(values);
        self.fill(level, |y, row: &mut [T]| row.copy_from_slice(&texels[y * row.len()..][..row.len()]));
        Ok(())
    }

    /// Makes every level after the first, each texel the mean of the area that it covers.
    pub fn shrink<T: Texel>(&mut self) {
        for level in 1..self.count {
            let ([width, height], sides) = (self.sides(level - 1), self.sides(level));
            let texels: &mut [T] = bytemuck::cast_slice_mut(&mut self.texels);
            let (larger, smaller) = texels.split_at_mut(self.starts.0[level] as usize);
            let larger = &larger[self.starts.0[level - 1] as usize..];
            let larger_row = |y: usize| &larger[(y + 1) * (width + 2) + 1..][..width];
            if width % 2 == 0 && height % 2 == 0 {
                fill_rows(smaller, sides, |y, row| {
                    let pairs = larger_row(2 * y).as_chunks().0.iter().zip(larger_row(2 * y + 1).as_chunks().0);
                    for (texel, (&[a, b], &[c, d])) in row.iter_mut().zip(pairs) {
                        *texel = T::mean([a, b, c, d]);
                    }
                });
            } else {
                fill_rows(smaller, sides, |y, row| {
                    let rows = footprint(y, height).map(|(y, weight)| (larger_row(y), weight));
                    for (x, texel) in row.iter_mut().enumerate() {
                        let mut sum = [0.0; 4];
                        for (x, across) in footprint(x, width) {
                            for (row, down) in rows {
                                let values = row[x].to_floats();
                                sum = std::array::from_fn(|i| sum[i] + values[i] * (across * down));
                            }
                        }
                        *texel = T::from_floats(sum);
                    }
                });
            }
        }
    }
}

/// The texels of a side `side` long that lie under texel `index` of the next level, and their shares.
#[inline]
fn footprint(index: usize, side: usize) -> [(usize, f32); 3] {
    let (first, half) = (2 * index, side / 2);
    match side {
        1 => [(0, 1.0), (0, 0.0), (0, 0.0)],
        _ if side.is_multiple_of(2) => [(first, 0.5), (first + 1, 0.5), (first, 0.0)],
        _ => [(first, half - index), (first + 1, half), (first + 2, index + 1)]
            .map(|(texel, share)| (texel, share as f32 / side as f32)),
    }
}

/// Calls `make` for each row of a level, and adds the border.
fn fill_rows<T: Copy + Send>(texels: &mut [T], [width, height]: [usize; 2], make: impl Fn(usize, &mut [T]) + Sync) {
    let stride = width + 2;
    let rows = texels[stride..][..stride * height].par_chunks_mut(stride).with_min_len(TEXELS_PER_TASK / stride + 1);
    rows.enumerate().for_each(|(y, row)| {
        make(y, &mut row[1..=width]);
        (row[0], row[width + 1]) = (row[width], row[1]);
    });
    texels.copy_within(height * stride..(height + 1) * stride, 0);
    texels.copy_within(stride..2 * stride, (height + 1) * stride);
}
