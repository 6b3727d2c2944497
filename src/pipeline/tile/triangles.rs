//! Which primitive each id in a tile stands for.

use super::cells::{Plane, cells_of};
use crate::pipeline::geometry::PrimitiveRef;
use crate::pipeline::id;
use crate::simd::{Block, Gather, I32, Row, parts, transpose, transposed_place};

/// More than one drain of the queue can add.
const HEADROOM: usize = 1024;

/// For each index, generation after generation: three vertices and the instance, and the primitive's number.
#[derive(Default)]
pub struct Primitives {
    quads: Vec<Row>,
    numbers: Vec<Row>,
}

impl Primitives {
    pub fn instance_and_number(&self, index: usize) -> (u32, u32) {
        (
            bytemuck::cast_slice::<Row, [u32; 4]>(&self.quads)[transposed_place(index)][3],
            self.numbers[index / 16].0[index % 16] as u32,
        )
    }
}

pub struct TriangleTable {
    pub primitives: Primitives,
    /// The whole id for each index, and whether it has won a sample.
    pub ids: Box<[Row; id::INDICES / 16]>,
    pub won: Box<[u16; id::INDICES]>,
    /// Indices before `shaded` are in no sample any more.
    pub shaded: usize,
    pub len: usize,
    /// Sorted layers keep every triangle until they are blended, so indices start again in new *generations*.
    pub generation: usize,
}

impl Default for TriangleTable {
    fn default() -> Self {
        Self {
            primitives: Primitives::default(),
            ids: bytemuck::zeroed_box(),
            won: bytemuck::zeroed_box(),
            shaded: 0,
            len: 0,
            generation: 0,
        }
    }
}

impl TriangleTable {
    pub fn clear(&mut self) {
        (self.shaded, self.len, self.generation) = (0, 0, 0);
    }

    /// The triangles of all generations.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.generation * id::INDICES + self.len
    }

    pub fn is_full(&self) -> bool {
        self.len > id::INDICES - HEADROOM
    }

    pub fn start_generation(&mut self) {
        (self.shaded, self.len, self.generation) = (0, 0, self.generation + 1);
    }

    /// Gives 16 triangles their ids.
    #[inline(always)]
    pub fn add<B: Block>(
        &mut self,
        PrimitiveRef { vertices: [a, b, c], instance, number }: PrimitiveRef<B>,
        tag: I32<B>,
    ) -> I32<B> {
        let block = self.count() / 16;
        if self.primitives.numbers.len() <= block {
            self.grow(block + 1);
        }
        let ([a, b, c, d], ids) = (transpose([a, b, c, instance]), tag | (Row::LANES.int() + self.len as i32));
        self.primitives.quads[4 * block..][..4].copy_from_slice(&[a.row(), b.row(), c.row(), d.row()]);
        (self.primitives.numbers[block], self.ids[self.len / 16]) = (number.row(), ids.row());
        self.won[self.len..][..16].fill(0);
        self.len += 16;
        ids
    }

    #[cold]
    fn grow(&mut self, blocks: usize) {
        self.primitives.numbers.resize(blocks + blocks / 2, Row::ZERO);
        self.primitives.quads.resize(4 * self.primitives.numbers.len(), Row::ZERO);
    }

    /// The three vertices and the instance for indices of a generation.
    #[inline(always)]
    pub fn gather<B: Block>(&self, generation: usize, index: I32<B>) -> [I32<B>; 4] {
        let words = &bytemuck::cast_slice(&self.primitives.quads)[4 * generation * id::INDICES..];
        Gather::new(words, ((index & !15) << 2) | ((index & 3) << 4) | (index & 12), 4).quad(0)
    }

    /// Leaves marked as having won only the triangles that samples in the `waiting` groups still name.
    pub fn recount(&mut self, samples: &Plane, waiting: u64) {
        let won = &mut *self.won;
        won[..self.len].fill(0);
        // No triangle's index is the one in `NONE`, so it needs no test.
        cells_of(waiting).for_each(|cell| samples[cell].0.iter().for_each(|&id| won[id::index(id)] = 1));
    }

    /// Keeps only the triangles that samples in the `waiting` groups still name, and renumbers those samples.
    pub fn collect_garbage(&mut self, samples: &mut Plane, waiting: u64) {
        self.recount(samples, waiting);
        // `won` doubles as the map from old indices to new ones.
        let (quads, mut kept): (&mut [[u32; 4]], usize) = (bytemuck::cast_slice_mut(&mut self.primitives.quads), 0);
        for old in 0..self.len {
            if self.won[old] != 0 {
                quads[transposed_place(kept)] = quads[transposed_place(old)];
                self.primitives.numbers[kept / 16].0[kept % 16] = self.primitives.numbers[old / 16].0[old % 16];
                self.ids[kept / 16].0[kept % 16] = parts::<i32>(&*self.ids)[old] & !id::INDEX | kept as i32;
                self.won[old] = kept as u16;
                kept += 1;
            }
        }
        for cell in cells_of(waiting) {
            for id in samples[cell].0.iter_mut().filter(|id| **id != id::NONE) {
                *id = *id & !id::INDEX | i32::from(self.won[id::index(*id)]);
            }
        }
        (self.shaded, self.len) = (0, kept.next_multiple_of(16));
        self.won[..kept].fill(1);
        self.won[kept..self.len].fill(0);
    }
}
