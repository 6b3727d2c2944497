//! Turns numbered primitives into triangles on the sub-pixel grid: positions, clipping, snapping and culling.
//!
//! Each corner is transformed on its own, with no cache of shared vertices. At 16 lanes that costs a few cycles a
//! triangle, and it leaves nothing to store.

use bytemuck::{Pod, Zeroable};

use super::queue::{Queue, Triangles, doubled_area};
use super::screen::{Lattice, Rect};
use super::vertices::{BLOCKS, clip_position, find_corners};
use super::{clip, expand};
use crate::pipeline::call::Call;
use crate::pipeline::schedule::Context;
use crate::pipeline::shader::{ClipCorners, Corners};
use crate::pipeline::tile::id;
use crate::pipeline::{Cull, Winding};
use crate::simd::{Block, I32, Mask, Row, dispatch, out_of_line};

/// The numbers of up to 64 primitives.
#[derive(Clone, Copy)]
pub enum Numbers<'a> {
    /// Counting up from this one.
    From(u32),
    /// Listed, with 16 more values after the last so that whole blocks can be read.
    Listed(&'a [i32]),
}

/// What a primitive's triangles are culled against.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub call: &'a Call<'a>,
    pub lattice: Lattice,
    pub rect: Rect,
    /// The draw's part of an id.
    pub tag: i32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Blocks {
    numbers: [Row; BLOCKS],
    instances: [Row; BLOCKS],
    corners: [Corners; BLOCKS],
    positions: [ClipCorners; BLOCKS],
}

/// Gathers the primitives of one draw into blocks, in which small instances share lanes.
pub struct Assembler {
    blocks: Box<Blocks>,
    /// The lanes in use in each block, and the number of blocks in use.
    filled: [usize; BLOCKS],
    used: usize,
    /// The draw, and the pixels of interest. Change them only after a flush.
    pub call: usize,
    pub rect: Rect,
    pub queue: Queue,
}

impl Default for Assembler {
    fn default() -> Self {
        Self {
            blocks: bytemuck::zeroed_box(),
            filled: [0; BLOCKS],
            used: 0,
            call: 0,
            rect: Rect::default(),
            queue: Queue::default(),
        }
    }
}

impl Assembler {
    /// Adds `count` primitives. It may assemble those before them, and never assembles twice.
    #[inline(always)]
    pub fn feed<B: Block>(&mut self, context: &Context, instance: u32, numbers: Numbers, count: usize) {
        for start in (0..count).step_by(16) {
            let count = (count - start).min(16);
            if self.used == 0 || self.filled[(self.used - 1) % BLOCKS] + count > 16 {
                if self.used == BLOCKS {
                    self.flush(context);
                }
                self.filled[self.used % BLOCKS] = 0;
                self.used += 1;
            }
            let block = (self.used - 1) % BLOCKS;
            let lane = Row::LANES.int::<B>() - self.filled[block] as i32;
            // Lanes past the last primitive repeat it, so that shaders fetch nothing that a draw does not name.
            let offset = lane.max(0).min(count as i32 - 1);
            let new = match numbers {
                Numbers::From(first) => offset + (first as usize + start) as i32,
                Numbers::Listed(list) => I32::read_from(&list[start..]).permute(offset),
            };
            let (old, blocks) = (lane.lt(0), &mut *self.blocks);
            blocks.numbers[block] = old.select(blocks.numbers[block].int(), new).row();
            blocks.instances[block] = old.select(blocks.instances[block].int(), I32::splat(instance as i32)).row();
            self.filled[block] += count;
        }
    }

    /// Assembles what was fed, and adds the triangles that may cover a sample to the queue.
    pub fn flush(&mut self, context: &Context) {
        if self.used > 0 {
            dispatch!(context.set, B => self.assemble::<B>(context));
        }
    }

    /// Forgets work that a shader's panic cut short.
    pub fn reset(&mut self) {
        (self.used, self.queue.len) = (0, 0);
    }

    #[inline(always)]
    fn assemble<B: Block>(&mut self, context: &Context) {
        let (call, used) = (&context.calls[self.call], std::mem::take(&mut self.used).min(BLOCKS));
        let target = Target { call, lattice: context.lattice, rect: self.rect, tag: id::tag_of_call(self.call) };
        let Blocks { numbers, instances, corners, positions } = &mut *self.blocks;
        for block in 0..used {
            corners[block] = find_corners::<B>(call, numbers[block].int(), instances[block].int());
        }
        let count = call.topology.corners();
        call.program.positions(B::SET, &corners[..used], count, &context.fault, positions);
        for block in 0..used {
            let primitives =
                Primitives { numbers: &numbers[block], instances: &instances[block], count: self.filled[block] };
            match count {
                3 => triangles::<B>(&target, &primitives, &positions[block], &mut self.queue),
                2 => expand::lines(B::SET, &target, &primitives, &mut positions[block], &mut self.queue),
                _ => expand::points(B::SET, &target, &primitives, &positions[block], &mut self.queue),
            }
        }
    }
}

/// One block of primitives, in its first `count` lanes.
pub struct Primitives<'a> {
    pub numbers: &'a Row,
    pub instances: &'a Row,
    pub count: usize,
}

impl Primitives<'_> {
    #[inline(always)]
    pub fn live<B: Block>(&self) -> Mask<B> {
        Row::LANES.int().lt(self.count as i32)
    }
}

impl Target<'_> {
    /// Adds the facing to the tags of triangles with this winding, and says which of them culling keeps.
    #[inline(always)]
    pub fn face<B: Block>(&self, triangles: &mut Triangles<B>, clockwise: Mask<B>) -> Mask<B> {
        let back = clockwise ^ (self.call.state.front == Winding::Clockwise);
        triangles.tag = back.select(I32::splat(self.tag | id::BACK), I32::splat(self.tag));
        match self.call.state.cull {
            Cull::None => Mask::splat(true),
            Cull::Back => !back,
            Cull::Front => back,
        }
    }

    /// Queues the chosen triangles whose boxes hold a sample.
    #[inline(always)]
    pub fn enqueue<B: Block>(&self, triangles: &Triangles<B>, chosen: Mask<B>, queue: &mut Queue) {
        let chosen = chosen & triangles.span(self.lattice, self.rect).holds_samples();
        if chosen.any() {
            queue.push(triangles, chosen);
        }
    }
}

#[inline(always)]
fn triangles<B: Block>(target: &Target, primitives: &Primitives, positions: &ClipCorners, queue: &mut Queue) {
    let screen = &target.call.screen;
    let a = screen.project::<B>(clip_position(&positions[0]));
    let b = screen.project(clip_position(&positions[1]));
    let c = screen.project(clip_position(&positions[2]));
    let (live, whole) = (primitives.live(), a.inside & b.inside & c.inside);
    let mut triangles = Triangles::new([a, b, c], primitives.numbers.int(), primitives.instances.int(), I32::splat(0));
    let area = doubled_area(triangles.x, triangles.y);
    let kept = target.face(&mut triangles, area.gt(0.0)) & !area.eq(0.0) & live & whole;
    if (live & !whole).any() {
        let (triangles, cut) = (triangles, live & !whole);
        out_of_line!(B, clip::triangles(target, &triangles, kept, cut, positions, queue));
    } else {
        target.enqueue(&triangles, kept, queue);
    }
}
