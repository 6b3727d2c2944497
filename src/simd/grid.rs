//! Lends the tiles of one buffer of rows to different threads.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, Ordering};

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
}
