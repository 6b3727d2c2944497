//! Which primitive each id in a tile stands for.

use super::cells::{Plane, cell_in_group};
use super::id;
use crate::simd::{Block, I32, Row, bits_of, parts};

/// More than one drain of the queue can add.
const HEADROOM: usize = 1024;

pub struct Sources {
    /// A primitive's number and instance for each index, generation after generation.
    pairs: Vec<Row>,
    /// The whole id for each index, and the samples that it has won, if any.
    pub ids: Box<[Row; id::INDICES / 16]>,
    pub won: Box<[u16; id::INDICES]>,
    /// Indices before `shaded` are in no sample any more.
    pub shaded: usize,
    pub len: usize,
    /// Sorted layers keep every source until they are blended, so indices start again in new *generations*.
    pub generation: usize,
}

impl Default for Sources {
    fn default() -> Self {
        Self {
            pairs: Vec::new(),
            ids: bytemuck::zeroed_box(),
            won: bytemuck::zeroed_box(),
            shaded: 0,
            len: 0,
            generation: 0,
        }
    }
}

impl Sources {
    pub fn clear(&mut self) {
        (self.shaded, self.len, self.generation) = (0, 0, 0);
    }

    pub fn is_full(&self) -> bool {
        self.len > id::INDICES - HEADROOM
    }

    pub fn start_generation(&mut self) {
        (self.shaded, self.len, self.generation) = (0, 0, self.generation + 1);
    }

    /// Gives 16 triangles their ids.
    #[inline(always)]
    pub fn add<B: Block>(&mut self, number: I32<B>, instance: I32<B>, tag: I32<B>) -> I32<B> {
        let row = (self.generation * id::INDICES + self.len) / 8;
        if self.pairs.len() < row + 3 {
            self.grow(row + 3);
        }
        let ([first, second], ids) = (number.interleave(instance), tag | (Row::LANES.int() + self.len as i32));
        (self.pairs[row], self.pairs[row + 1]) = (first.row(), second.row());
        self.ids[self.len / 16] = ids.row();
        self.won[self.len..][..16].fill(0);
        self.len += 16;
        ids
    }

    #[cold]
    fn grow(&mut self, rows: usize) {
        self.pairs.resize(rows + rows / 2, Row::ZERO);
    }

    /// The number and then the instance for each index of a generation, and some words to spare.
    #[inline(always)]
    pub fn pairs(&self, generation: usize) -> &[u32] {
        &bytemuck::cast_slice(&self.pairs)[2 * generation * id::INDICES..]
    }

    /// Keeps only the sources that samples in the `waiting` groups still name, and renumbers those samples.
    pub fn collect_garbage(&mut self, samples: &mut Plane, waiting: u64) {
        let cells = || bits_of(waiting).flat_map(|group| (0..16).map(move |place| cell_in_group(group, place)));
        self.won[..self.len].fill(0);
        for id in cells().flat_map(|cell| samples[cell].0).filter(|&id| id != id::NONE) {
            self.won[id::index(id)] = 1;
        }
        // `won` doubles as the map from old indices to new ones.
        let (pairs, mut kept): (&mut [[u32; 2]], usize) = (bytemuck::cast_slice_mut(&mut self.pairs), 0);
        for old in 0..self.len {
            if self.won[old] != 0 {
                pairs[kept] = pairs[old];
                self.ids[kept / 16].0[kept % 16] = parts::<i32>(&*self.ids)[old] & !id::INDEX | kept as i32;
                self.won[old] = kept as u16;
                kept += 1;
            }
        }
        for cell in cells() {
            for id in samples[cell].0.iter_mut().filter(|id| **id != id::NONE) {
                *id = *id & !id::INDEX | i32::from(self.won[id::index(*id)]);
            }
        }
        (self.shaded, self.len) = (0, kept.next_multiple_of(16));
        self.won[..kept].fill(1);
        self.won[kept..self.len].fill(0);
    }
}
