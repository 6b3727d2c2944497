//! Turns numbered primitives into triangles on the sub-pixel grid: positions, clipping, snapping and culling.
//!
//! A cluster's triangles or lines share their transformed vertices. Elsewhere each corner is transformed on its own, which at
//! 16 lanes costs less than looking for repeats.

use bytemuck::{Pod, Zeroable};

use super::primitives::{Primitives, Target};
use super::queue::{Queue, Triangles};
use super::shared::{Cluster, Snapped};
use super::vertices::{BLOCKS, clip_position, find_corners};
use super::{clip, expand};
use crate::pipeline::clusters::CLUSTER_SIZE;
use crate::pipeline::context::Context;
use crate::pipeline::id;
use crate::pipeline::screen::Rect;
use crate::pipeline::shader::{Positions, Vertices};
use crate::simd::{Block, I32, Row, dispatch, out_of_line};

/// The numbers of up to 64 primitives.
#[derive(Clone, Copy)]
pub enum Numbers<'a> {
    /// Counting up from this one.
    From(u32),
    /// Listed, with 16 more values after the last so that whole blocks can be read.
    Listed(&'a [i32]),
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Blocks {
    numbers: [Row; BLOCKS],
    instances: [Row; BLOCKS],
    corners: [Row; 3 * BLOCKS],
    positions: [Positions; 3 * BLOCKS],
    shared: Snapped,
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
    /// Some vertices that will be fed soon.
    pub soon: Option<Row>,
    /// Whether its queue is drawn, and not binned.
    pub feeds_rasterizer: bool,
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
            soon: None,
            feeds_rasterizer: false,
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
    fn target<'a>(&self, context: &Context<'a>) -> Target<'a> {
        Target {
            call: &context.calls[self.call],
            sample_grid: context.sample_grid,
            rect: self.rect,
            tag: id::tag_of_call(self.call),
            lists_samples: self.feeds_rasterizer && context.calls[self.call].is_direct(),
        }
    }

    #[inline(always)]
    fn assemble<B: Block>(&mut self, context: &Context) {
        let (target, used) = (self.target(context), std::mem::take(&mut self.used).min(BLOCKS));
        let (Blocks { numbers, instances, corners, positions, .. }, count) =
            (&mut *self.blocks, target.call.topology.corners());
        for block in 0..used {
            find_corners::<B>(target.call, numbers[block].int(), &mut corners[count * block..][..count]);
        }
        let (indices, soon) = (&corners[..count * used], self.soon.as_ref());
        let vertices = Vertices {
            indices,
            instances: &instances[..used],
            rows_per_instance: count,
            soon,
            fault: &target.call.fault,
        };
        target.call.program.positions(B::SET, &vertices, positions);
        for block in 0..used {
            let (corners, positions) = (&corners[count * block..][..count], &mut positions[count * block..][..count]);
            let primitives = Primitives {
                corners,
                numbers: &numbers[block],
                instances: &instances[block],
                count: self.filled[block],
            };
            match count {
                3 => triangles::<B>(&target, &primitives, positions, &mut self.queue),
                2 => expand::lines(B::SET, &target, &primitives, positions, &mut self.queue),
                _ => expand::points(B::SET, &target, &primitives, positions, &mut self.queue),
            }
        }
    }

    /// Adds the `count` primitives of the cluster that starts at `first`, or of its like in a draw that has none.
    #[inline(always)]
    pub fn feed_cluster<B: Block>(&mut self, context: &Context, instance: u32, first: u32, count: usize) {
        let clusters = context.calls[self.call].clusters;
        let vertices = clusters.and_then(|clusters| clusters.shared_vertices(first as usize / CLUSTER_SIZE));
        let cluster = vertices.map(|vertices| Cluster { instance, first, count, vertices });
        if !cluster.is_some_and(|cluster| out_of_line!(B, self.assemble_shared::<B>(context, cluster))) {
            self.feed::<B>(context, instance, Numbers::From(first), count);
        }
    }

    /// Queues a cluster's triangles or lines at once, unless it needs clipping. Only draws that reorder have clusters.
    #[inline(always)]
    fn assemble_shared<B: Block>(&mut self, context: &Context, cluster: Cluster) -> bool {
        let (target, indices) = (self.target(context), cluster.vertices.indices);
        let Blocks { positions, shared, .. } = &mut *self.blocks;
        let (instances, soon) = (&[I32::<B>::splat(cluster.instance as i32).row()], self.soon.as_ref());
        let vertices =
            Vertices { indices, instances, rows_per_instance: indices.len(), soon, fault: &target.call.fault };
        target.call.program.positions(B::SET, &vertices, positions);
        if !shared.project::<B>(&target, indices, positions) {
            return false;
        }
        if target.call.topology.corners() == 2 {
            out_of_line!(B, shared.lines::<B>(&target, &cluster, &mut self.queue));
        } else {
            shared.triangles::<B>(&target, &cluster, &mut self.queue);
        }
        true
    }
}

#[inline(always)]
fn triangles<B: Block>(target: &Target, primitives: &Primitives, positions: &[Positions], queue: &mut Queue) {
    let screen = &target.call.screen;
    let a = screen.project::<B>(clip_position(&positions[0]));
    let b = screen.project(clip_position(&positions[1]));
    let c = screen.project(clip_position(&positions[2]));
    let (live, whole) = (primitives.live(), a.inside & b.inside & c.inside);
    let mut triangles = Triangles::new([a.into(), b.into(), c.into()], primitives.primitive(), target.tag);
    let kept = target.cull(&mut triangles) & live & whole;
    if (live & !whole).any() {
        let (triangles, cut) = (triangles, live & !whole);
        out_of_line!(B, clip::triangles(target, &triangles, kept, cut, positions, queue));
    } else {
        target.enqueue(&triangles, kept, queue);
    }
}
