//! Large buffers that are cheap to touch.

use std::ops::{Deref, DerefMut};

use bytemuck::Zeroable;
use memmap2::MmapMut;

use super::Row;

const HUGE_PAGE: usize = 2 << 20;
/// From this size, pages that are zero until they are touched cost less than clearing part of the heap.
const MIN_MAPPED: usize = 1 << 20;
/// Below this, the CPU remembers where all the small pages of a buffer are.
const MIN_HUGE: usize = 2 * HUGE_PAGE;

/// Zeroed bytes that start on a cache line.
///
/// A tile's rows and a texture's texels lie on many pages, so large buffers ask for huge ones: far fewer page
/// faults and address translations.
#[derive(Debug)]
pub struct Pages {
    storage: Storage,
    len: usize,
}

#[derive(Debug)]
enum Storage {
    Heap(Vec<Row>),
    Mapped(MmapMut),
}

impl Pages {
    /// `None` if the system has not that much memory.
    pub fn zeroed(len: usize) -> Option<Self> {
        Self::new(len, len >= MIN_HUGE)
    }

    /// The same for bytes that are hardly read. A virtual machine that gives free huge pages back to its host takes
    /// six times as long to touch one of those as to touch small pages, which only much use repays.
    pub fn zeroed_for_light_use(len: usize) -> Option<Self> {
        Self::new(len, false)
    }

    fn new(len: usize, is_huge: bool) -> Option<Self> {
        let storage = if len < MIN_MAPPED || cfg!(target_family = "wasm") {
            Storage::Heap(bytemuck::allocation::try_zeroed_vec(len.div_ceil(size_of::<Row>())).ok()?)
        } else {
            let map = MmapMut::map_anon(len.checked_next_multiple_of(HUGE_PAGE)?).ok()?;
            // A refusal only costs speed.
            #[cfg(target_os = "linux")]
            let _ = is_huge.then(|| map.advise(memmap2::Advice::HugePage));
            Storage::Mapped(map)
        };
        Some(Self { storage, len })
    }
}

impl Deref for Pages {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match &self.storage {
            Storage::Heap(rows) => &bytemuck::cast_slice(rows)[..self.len],
            Storage::Mapped(map) => &map[..self.len],
        }
    }
}

impl DerefMut for Pages {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        match &mut self.storage {
            Storage::Heap(rows) => &mut bytemuck::cast_slice_mut(rows)[..self.len],
            Storage::Mapped(map) => &mut map[..self.len],
        }
    }
}

/// Asks for the cache line at an address that will be used soon. Any address will do.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing that the program can see, and never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the same. Its intrinsic is not stable.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{0}]", in(reg) address, options(readonly, nostack, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}

/// Zeros for values that will be read before they are written, such as sums.
///
/// `vec![0; n]` leaves fresh pages untouched. A read then maps a shared page of zeros, and the write after it faults
/// again and must interrupt every other thread.
pub fn written_zeros<T: Zeroable + Copy>(len: usize) -> Vec<T> {
    std::iter::repeat_n(std::hint::black_box(T::zeroed()), len).collect()
}
