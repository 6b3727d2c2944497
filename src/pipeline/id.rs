//! The id that a sample holds until it is shaded: a triangle's index in its tile, two flags and its draw.

/// No triangle waits to be shaded here. Every real id is positive or zero.
pub const NONE: i32 = -1;

pub const INDICES: usize = 1 << 16;
pub const INDEX: i32 = INDICES as i32 - 1;
/// The triangle is too thin to be shaded outside itself, so each of its samples is shaded where it lies. Before the
/// rasterizer, only a *dot* has it: the triangle that stands for a point of one sample.
pub const THIN: i32 = 1 << 16;
/// Before the rasterizer, in place of an index: the triangle stands for both halves of a short line.
pub const SHORT_LINE: i32 = 1;
pub const BACK: i32 = 1 << 17;

pub const SLOT_SHIFT: u32 = 18;
/// An id names its draw modulo this, so a tile shades what waits before it passes a multiple of it.
pub const SLOTS: usize = 1 << 13;

pub fn tag_of_call(call: usize) -> i32 {
    ((call % SLOTS) << SLOT_SHIFT) as i32
}

#[inline(always)]
pub fn slot(id: i32) -> usize {
    (id >> SLOT_SHIFT) as usize % SLOTS
}

#[inline(always)]
pub fn index(id: i32) -> usize {
    (id & INDEX) as usize
}
