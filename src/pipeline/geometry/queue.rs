//! Triangles on the sub-pixel grid, and the queue that packs the survivors of culling side by side.

use bytemuck::{Pod, Zeroable};

use super::vertices::BLOCKS;
use crate::pipeline::screen::{Projected, Rect, SampleGrid, Span};
use crate::simd::{Block, F32, I32, Mask, Row, parts_mut};

/// Which primitives some triangles come from.
#[derive(Clone, Copy)]
pub struct PrimitiveRef<B: Block> {
    pub vertices: [I32<B>; 3],
    pub instance: I32<B>,
    pub number: I32<B>,
}

impl<B: Block> PrimitiveRef<B> {
    /// Each lane takes the primitive of the lane that `index` names.
    #[inline(always)]
    pub fn permute(self, index: I32<B>) -> Self {
        let [a, b, c] = self.vertices;
        let vertices = [a.permute(index), b.permute(index), c.permute(index)];
        Self { vertices, instance: self.instance.permute(index), number: self.number.permute(index) }
    }
}

/// Sixteen vertices on the sub-pixel grid.
#[derive(Clone, Copy)]
pub struct Corner<B: Block> {
    pub x: I32<B>,
    pub y: I32<B>,
    pub depth: F32<B>,
}

impl<B: Block> From<Projected<B>> for Corner<B> {
    #[inline(always)]
    fn from(Projected { x, y, depth, .. }: Projected<B>) -> Self {
        Self { x, y, depth }
    }
}

/// Sixteen triangles.
#[derive(Clone, Copy)]
pub struct Triangles<B: Block> {
    pub x: [I32<B>; 3],
    pub y: [I32<B>; 3],
    pub depth: [F32<B>; 3],
    pub primitive: PrimitiveRef<B>,
    /// The high bits of their ids: the draw and the facing.
    pub tag: I32<B>,
}

impl<B: Block> Triangles<B> {
    #[inline(always)]
    pub fn new([a, b, c]: [Corner<B>; 3], primitive: PrimitiveRef<B>, tag: i32) -> Self {
        Self {
            x: [a.x, b.x, c.x],
            y: [a.y, b.y, c.y],
            depth: [a.depth, b.depth, c.depth],
            primitive,
            tag: I32::splat(tag),
        }
    }

    /// The least and the greatest coordinates.
    #[inline(always)]
    pub fn extent(&self) -> [[I32<B>; 2]; 2] {
        let (x, y) = (self.x, self.y);
        [[x[0].min(x[1]).min(x[2]), y[0].min(y[1]).min(y[2])], [x[0].max(x[1]).max(x[2]), y[0].max(y[1]).max(y[2])]]
    }

    /// For the first triangles of bands, whose middle corner has the first one's depth: the second triangles.
    #[inline(always)]
    pub fn other_half(&self) -> Self {
        let Self { x, y, depth, .. } = *self;
        Self {
            x: [x[0], x[0] + x[2] - x[1], x[2]],
            y: [y[0], y[0] + y[2] - y[1], y[2]],
            depth: [depth[0], depth[2], depth[2]],
            ..*self
        }
    }

    /// The extent of both halves.
    #[inline(always)]
    pub fn band_extent(&self) -> [[I32<B>; 2]; 2] {
        let ([low, high], Self { x: [_, x, _], y: [_, y, _], .. }) = (self.extent(), self.other_half());
        [[low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]]
    }

    /// The longer side of each one's box.
    #[inline(always)]
    pub fn side(&self) -> I32<B> {
        let [low, high] = self.extent();
        (high[0] - low[0]).max(high[1] - low[1])
    }

    #[inline(always)]
    pub fn span(&self, sample_grid: SampleGrid, rect: Rect) -> Span<B> {
        let [low, high] = self.extent();
        sample_grid.span(low, high, rect)
    }

    #[inline(always)]
    pub fn nearest(&self) -> F32<B> {
        self.depth[0].max(self.depth[1]).max(self.depth[2])
    }
}

/// Twice the area in square sub-pixels, positive where the corners run clockwise on the screen. Its sign is exact.
#[inline(always)]
pub fn doubled_area<B: Block>(x: [I32<B>; 3], y: [I32<B>; 3]) -> F32<B> {
    let ([x1, x2], [y1, y2]) = ([x[1] - x[0], x[2] - x[0]], [y[1] - y[0], y[2] - y[0]]);
    // The products reach 2^46, so floats are off by up to 2^23. Where that could matter the true value fits in
    // 32 bits, and wrapping arithmetic gives it exactly.
    let rough = x1.to_f32() * y2.to_f32() - x2.to_f32() * y1.to_f32();
    rough.abs().lt((1 << 30) as f32).select((x1 * y2 - x2 * y1).to_f32(), rough)
}

/// Room for what waits, for one assembly in which clipping makes seven triangles of each, and for packing's overrun.
const CAPACITY_BLOCKS: usize = BLOCKS + 7 * BLOCKS + 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Columns([[Row; CAPACITY_BLOCKS]; 15]);

/// Triangles in submission order. Drain it whenever [`is_full`](Self::is_full) says so.
pub struct Queue {
    columns: Box<Columns>,
    pub len: usize,
}

impl Default for Queue {
    fn default() -> Self {
        Self { columns: bytemuck::zeroed_box(), len: 0 }
    }
}

impl Queue {
    pub fn is_full(&self) -> bool {
        self.len >= 16 * BLOCKS
    }

    #[inline(always)]
    pub fn push<B: Block>(&mut self, triangles: &Triangles<B>, chosen: Mask<B>) {
        let (chosen, len) = (chosen.bits(), self.len);
        assert!(len <= 16 * (CAPACITY_BLOCKS - 1), "the queue was not drained");
        let Triangles { x, y, depth, primitive: PrimitiveRef { vertices, instance, number }, tag } = *triangles;
        macro_rules! pack {
            ($($column:literal: $values:expr),*) => {
                $($values.compress(chosen, &mut parts_mut(&mut self.columns.0[$column])[len..]);)*
            };
        }
        pack!(0: x[0], 1: x[1], 2: x[2], 3: y[0], 4: y[1], 5: y[2]);
        pack!(6: depth[0].to_bits(), 7: depth[1].to_bits(), 8: depth[2].to_bits(), 9: tag);
        pack!(10: vertices[0], 11: vertices[1], 12: vertices[2], 13: instance, 14: number);
        self.len += chosen.count_ones() as usize;
    }

    /// One block of the queue, and which of its lanes hold triangles.
    #[inline(always)]
    pub fn block<B: Block>(&self, block: usize) -> (Triangles<B>, Mask<B>) {
        let columns = &self.columns.0;
        let triangles = Triangles {
            x: [columns[0][block].int(), columns[1][block].int(), columns[2][block].int()],
            y: [columns[3][block].int(), columns[4][block].int(), columns[5][block].int()],
            depth: [columns[6][block].float(), columns[7][block].float(), columns[8][block].float()],
            tag: columns[9][block].int(),
            primitive: PrimitiveRef {
                vertices: [columns[10][block].int(), columns[11][block].int(), columns[12][block].int()],
                instance: columns[13][block].int(),
                number: columns[14][block].int(),
            },
        };
        (triangles, Row::LANES.int().lt((self.len - 16 * block) as i32))
    }

    /// One triangle's corners and their depths.
    #[inline(always)]
    pub fn triangle(&self, index: usize) -> ([[i32; 2]; 3], [f32; 3]) {
        let value = |column: usize| self.columns.0[column][index / 16].0[index % 16];
        let depth = |column: usize| f32::from_bits(value(column) as u32);
        ([[value(0), value(3)], [value(1), value(4)], [value(2), value(5)]], [depth(6), depth(7), depth(8)])
    }

    /// Removes the first blocks. At most one block may remain.
    #[inline(always)]
    pub fn remove_blocks(&mut self, blocks: usize) {
        self.len = self.len.saturating_sub(16 * blocks);
        if self.len > 0 {
            for column in &mut self.columns.0 {
                column[0] = column[blocks];
            }
        }
    }
}
