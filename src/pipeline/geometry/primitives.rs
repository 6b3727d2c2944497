//! What assembly, clipping and expansion share: a block of primitives, and the tests that their triangles must pass.

use super::queue::{PrimitiveRef, Queue, Triangles, doubled_area};
use crate::pipeline::draw_call::DrawCall;
use crate::pipeline::screen::{Rect, SampleGrid};
use crate::pipeline::{Cull, Winding, id};
use crate::simd::{Block, I32, Mask, Row};

/// What a primitive's triangles are culled against.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub call: &'a DrawCall<'a>,
    pub sample_grid: SampleGrid,
    pub rect: Rect,
    /// The draw's part of an id.
    pub tag: i32,
    /// Whether the triangles go to a rasterizer that may list single samples, in any order.
    pub lists_samples: bool,
}

/// One block of primitives, in its first `count` lanes.
pub struct Primitives<'a> {
    pub corners: &'a [Row],
    pub numbers: &'a Row,
    pub instances: &'a Row,
    pub count: usize,
}

impl Primitives<'_> {
    #[inline(always)]
    pub fn live<B: Block>(&self) -> Mask<B> {
        Row::LANES.int().lt(self.count as i32)
    }

    #[inline(always)]
    pub fn primitive<B: Block>(&self) -> PrimitiveRef<B> {
        let (corners, last) = (self.corners, self.corners.len() - 1);
        PrimitiveRef {
            vertices: [corners[0].int(), corners[last.min(1)].int(), corners[last].int()],
            instance: self.instances.int(),
            number: self.numbers.int(),
        }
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

    /// The same for triangles as they were snapped. Those with no area go too.
    #[inline(always)]
    pub fn cull<B: Block>(&self, triangles: &mut Triangles<B>) -> Mask<B> {
        let area = doubled_area(triangles.x, triangles.y);
        self.face(triangles, area.gt(0.0)) & !area.eq(0.0)
    }

    /// Queues the chosen triangles whose boxes hold a sample.
    #[inline(always)]
    pub fn enqueue<B: Block>(&self, triangles: &Triangles<B>, chosen: Mask<B>, queue: &mut Queue) {
        let chosen = chosen & triangles.span(self.sample_grid, self.rect).holds_samples();
        if chosen.any() {
            queue.push(triangles, chosen);
        }
    }
}
