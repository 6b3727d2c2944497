//! The working memory of passes. It belongs to no framebuffer, so all the targets of a frame share it.

use std::sync::{Mutex, MutexGuard, TryLockError};

use super::geometry::Binner;
use super::tile::Tile;

/// With more passes or threads than this at work, the rest get fresh memory each time.
const SLOTS: usize = 512;

/// A pass's bins, and a thread's tile.
pub static BINNERS: Pool<Vec<Binner>> = Pool::new();
pub static TILES: Pool<Tile> = Pool::new();

/// Frees the working memory that finished passes left for later ones: their bins, and a tile for each thread.
///
/// It is bounded by the largest pass so far. Call this after an unusually heavy one, or when drawing is over.
pub fn release_working_memory() {
    BINNERS.release();
    TILES.release();
}

/// Values that are lent to one user at a time.
///
/// Nobody ever waits for a slot. So a pass may start inside another, and a forked child merely does without the slots
/// that were lent at the fork.
pub struct Pool<T>([Mutex<Option<Box<T>>>; SLOTS]);

impl<T: Default> Pool<T> {
    const fn new() -> Self {
        Self([const { Mutex::new(None) }; SLOTS])
    }

    /// Lends the first idle value from slot `first` on. If `work` panics, that value is dropped.
    pub fn lend<R>(&self, first: usize, work: impl FnOnce(&mut T) -> R) -> R {
        let mut slot = self.idle(first).next();
        let mut value = slot.as_mut().and_then(|slot| slot.take()).unwrap_or_default();
        let result = work(&mut value);
        if let Some(slot) = &mut slot {
            **slot = Some(value);
        }
        result
    }

    fn release(&self) {
        self.idle(0).for_each(|mut slot| *slot = None);
    }

    fn idle(&self, first: usize) -> impl Iterator<Item = MutexGuard<'_, Option<Box<T>>>> {
        self.0.iter().skip(first % SLOTS).filter_map(|slot| match slot.try_lock() {
            Ok(slot) => Some(slot),
            Err(TryLockError::Poisoned(slot)) => Some(slot.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        })
    }
}

/// Runs code that calls shaders, on this thread.
///
/// In unoptimised code every inlined wide value has a stack slot of its own, and a large shader then needs more than
/// a thread has. So debug builds switch to a deep stack.
pub fn with_room_for_shaders(work: impl FnOnce()) {
    #[cfg(all(debug_assertions, any(target_arch = "x86_64", all(unix, target_arch = "aarch64"))))]
    if let Ok(stack) = corosensei::stack::DefaultStack::new(16 << 20) {
        return corosensei::on_stack(stack, work);
    }
    work();
}
