//! The edge functions and depths of small triangles, a triangle to a lane.

use super::{EIGHTH_SHIFT, Settings, back_face_setback, depth_offset};
use crate::pipeline::geometry::Triangles;
use crate::pipeline::screen::{SUBPIXEL_BITS, Span};
use crate::pipeline::{DepthBias, id};
use crate::simd::{Block, F32, I32};

/// The steps in a box that may be drawn, from the tile's corner.
#[inline(always)]
pub fn span_in_tile<B: Block>(settings: &Settings, [low, high]: [[I32<B>; 2]; 2]) -> Span<B> {
    let Span { first, last } = settings.sample_grid.span(low, high, settings.rect);
    let [left, top] = settings.origin.pixel.map(|pixels| pixels << (SUBPIXEL_BITS - settings.sample_grid.step_shift()));
    Span { first: [first[0] - left, first[1] - top], last: [last[0] - left, last[1] - top] }
}

/// The edge functions of 16 small triangles, and their depths. One whose area is negative has its last corners swapped.
pub struct Functions<B: Block> {
    /// Edge `i` lies opposite corner `i`.
    pub edges: [Edge<B>; 3],
    /// Corner 0's depth, and what a unit of edges 1 and 2 adds to it.
    pub depth: F32<B>,
    pub rises: [F32<B>; 2],
}

impl<B: Block> Functions<B> {
    #[inline(always)]
    pub fn new(settings: &Settings, triangles: &Triangles<B>, area: F32<B>) -> Self {
        let [left, top] = settings.origin.pixel.map(|pixels| pixels << SUBPIXEL_BITS);
        let (x, y, z, turned) = (triangles.x, triangles.y, triangles.depth, area.lt(0.0));
        let x = [x[0] - left, turned.select(x[2], x[1]) - left, turned.select(x[1], x[2]) - left];
        let y = [y[0] - top, turned.select(y[2], y[1]) - top, turned.select(y[1], y[2]) - top];
        let edges =
            [Edge::new(x[1], y[1], x[2], y[2]), Edge::new(x[2], y[2], x[0], y[0]), Edge::new(x[0], y[0], x[1], y[1])];

        let scale = (1 << EIGHTH_SHIFT) as f32 / area.abs();
        let rises = [(turned.select(z[2], z[1]) - z[0]) * scale, (turned.select(z[1], z[2]) - z[0]) * scale];
        let mut depth = z[0] + (edges[1].dropped * rises[0] + edges[2].dropped * rises[1]);
        let recedes = (triangles.tag & id::BACK).gt(0) & settings.front_wins;
        if settings.bias != DepthBias::default() || recedes.any() {
            let across = (edges[1].a.to_f32() * rises[0] + edges[2].a.to_f32() * rises[1]) * 8.0;
            let down = (edges[1].b.to_f32() * rises[0] + edges[2].b.to_f32() * rises[1]) * 8.0;
            let (nearest, farthest) = (triangles.nearest(), z[0].min(z[1]).min(z[2]));
            if settings.bias != DepthBias::default() {
                depth += depth_offset(settings.bias, [across, down], nearest);
            }
            // No face may recede past the far plane.
            let setback = back_face_setback([across, down], nearest, nearest - farthest).min(farthest * 0.5);
            depth = recedes.select(depth - setback, depth);
        }
        Self { edges, depth, rises }
    }

    #[inline(always)]
    pub fn edges_at(&self, place: I32<B>) -> [I32<B>; 3] {
        [self.edges[0].at(place), self.edges[1].at(place), self.edges[2].at(place)]
    }
}

#[inline(always)]
pub fn depth_from<B: Block>(edges: [I32<B>; 3], base: F32<B>, rises: [F32<B>; 2]) -> F32<B> {
    (edges[1].to_f32() * rises[0] + edges[2].to_f32() * rises[1]) + base
}

/// An edge function over places in the tile.
pub struct Edge<B: Block> {
    a: I32<B>,
    b: I32<B>,
    pub slopes: I32<B>,
    pub offset: I32<B>,
    /// What the fill rule and the shift took from `offset`, which depth needs back.
    dropped: F32<B>,
    /// All ones in the halves along which the function falls.
    falls: I32<B>,
}

impl<B: Block> Edge<B> {
    #[inline(always)]
    fn new(from_x: I32<B>, from_y: I32<B>, to_x: I32<B>, to_y: I32<B>) -> Self {
        let (a, b) = (from_y - to_y, to_x - from_x);
        // A left edge has a > 0, and a top edge has a = 0 and b > 0. The others get -1.
        let bias = ((a << 16) + b - 1) >> 31;
        let exact = -(a * from_x + b * from_y);
        let offset = (exact + bias) >> EIGHTH_SHIFT;
        let dropped = (exact - (offset << EIGHTH_SHIFT)).to_f32() * (1.0 / (1 << EIGHTH_SHIFT) as f32);
        Self { a, b, slopes: I32::from_halves(a, b), offset, dropped, falls: I32::from_halves(a >> 31, b >> 31) }
    }

    /// The greatest value in the box from `near` to `far`.
    #[inline(always)]
    pub fn at_best(&self, near: I32<B>, far: I32<B>) -> I32<B> {
        self.at(far ^ ((far ^ near) & self.falls))
    }

    #[inline(always)]
    pub fn at(&self, place: I32<B>) -> I32<B> {
        place.dot_halves(self.slopes) + self.offset
    }
}
