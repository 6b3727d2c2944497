//! Lends the tiles of one buffer of rows to different threads.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, Ordering};

use super::isa::Isa;
use super::{Block, I32, Row};

/// A larger buffer does not stay in cache, so reading its lines only to overwrite them would be a waste.
const CACHED_BYTES: usize = 4 << 20;

/// Rows of bytes, cut into equal tiles that can each be taken once.
pub struct Grid<'a> {
    bytes: *mut u8,
    stride: usize,
    /// Bytes across and rows down.
    size: [usize; 2],
    tile_size: [usize; 2],
    columns: usize,
    taken: Vec<AtomicBool>,
    borrow: PhantomData<&'a mut [u8]>,
}

// SAFETY: a grid reaches its bytes only through regions, which are disjoint and given out once each.
unsafe impl Sync for Grid<'_> {}

impl<'a> Grid<'a> {
    /// Both sizes are bytes across and rows down. Rows start `stride` bytes apart.
    pub fn new(bytes: &'a mut [u8], stride: usize, size: [usize; 2], tile_size: [usize; 2]) -> Self {
        let end = size[1].checked_sub(1).and_then(|last| last.checked_mul(stride)?.checked_add(size[0]));
        assert!(size[0] <= stride && end.is_some_and(|end| end <= bytes.len()), "the rows do not fit the buffer");
        let [columns, rows] = [0, 1].map(|axis| size[axis].div_ceil(tile_size[axis]));
        let taken = (0..columns * rows).map(|_| AtomicBool::new(false)).collect();
        Self { bytes: bytes.as_mut_ptr(), stride, size, tile_size, columns, taken, borrow: PhantomData }
    }

    /// The tile with this number, counted along the rows. Panics if it was taken before.
    pub fn take(&self, tile: usize) -> Region<'_> {
        assert!(!self.taken[tile].swap(true, Ordering::Relaxed), "a tile was taken twice");
        let [x, y] = [tile % self.columns * self.tile_size[0], tile / self.columns * self.tile_size[1]];
        Region {
            first: self.bytes.wrapping_add(y * self.stride + x),
            stride: self.stride,
            width: self.tile_size[0].min(self.size[0] - x),
            height: self.tile_size[1].min(self.size[1] - y),
            streams: self.stride * self.size[1] > CACHED_BYTES
                && self.bytes.addr().is_multiple_of(64)
                && self.stride.is_multiple_of(64)
                && x.is_multiple_of(64),
            borrow: PhantomData,
        }
    }
}

/// One tile's part of a [`Grid`].
pub struct Region<'a> {
    first: *mut u8,
    stride: usize,
    width: usize,
    height: usize,
    /// Whether whole lines are written past the caches.
    streams: bool,
    borrow: PhantomData<&'a mut [u8]>,
}

impl Region<'_> {
    /// Bytes across and rows down.
    #[inline(always)]
    pub fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    /// A row's bytes; none below the last row.
    #[inline(always)]
    pub fn row(&mut self, y: usize) -> &mut [u8] {
        if y >= self.height {
            return &mut [];
        }
        // SAFETY: `Grid::new` checked that every row lies in the buffer, and `take` gave this tile to no one else.
        unsafe { std::slice::from_raw_parts_mut(self.first.add(y * self.stride), self.width) }
    }

    /// Lends a writer of whole cache lines.
    #[inline(always)]
    pub fn write(&mut self, work: impl FnOnce(&mut Lines)) {
        work(&mut Lines { region: self, streamed: [0; 4] });
    }
}

/// Writes a [`Region`] 64 bytes at a time. It is only ever lent, so it cannot be leaked before it has fenced.
pub struct Lines<'r, 'a> {
    region: &'r mut Region<'a>,
    /// For each row number modulo 4, where the lines that were streamed since the last fence end.
    streamed: [usize; 4],
}

impl Lines<'_, '_> {
    #[inline(always)]
    pub fn size(&self) -> [usize; 2] {
        self.region.size()
    }

    /// Writes 16 values as the `index`th 64 bytes of a row, or as many of them as lie in the region.
    #[inline(always)]
    pub fn put<B: Block>(&mut self, y: usize, index: usize, values: I32<B>) {
        if y >= self.region.height || index >= self.region.width / 64 {
            return self.put_part(y, index, values.row());
        }
        let offset = y * self.region.stride + 64 * index;
        if offset < self.streamed[y % 4] {
            self.fence();
        }
        // SAFETY: the 64 bytes lie within the region, as for `Region::row`. Streaming was chosen only if they are
        // aligned. No earlier store to them is unfenced, and `drop` fences before the region is used again.
        unsafe {
            let line = self.region.first.add(offset);
            if self.region.streams {
                B::Isa::stream(line.cast(), values.0);
                self.streamed[y % 4] = offset + 64;
            } else {
                line.cast::<[i32; 16]>().write_unaligned(values.row().0);
            }
        }
    }

    #[cold]
    fn put_part(&mut self, y: usize, index: usize, values: Row) {
        let rest = self.region.width.saturating_sub(index.saturating_mul(64)).min(64);
        if y < self.region.height && rest > 0 {
            // SAFETY: the bytes lie within the region, as for `Region::row`, and in a line that is never streamed.
            unsafe {
                let part = self.region.first.add(y * self.region.stride + 64 * index);
                part.copy_from_nonoverlapping(bytemuck::bytes_of(&values).as_ptr(), rest);
            }
        }
    }

    #[inline(always)]
    fn fence(&mut self) {
        if std::mem::take(&mut self.streamed) != [0; 4] {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: every x86-64 CPU has SSE.
            unsafe {
                std::arch::x86_64::_mm_sfence()
            };
        }
    }
}

impl Drop for Lines<'_, '_> {
    fn drop(&mut self) {
        self.fence();
    }
}
