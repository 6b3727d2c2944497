//! The edge functions and the depth plane of one triangle that is not small, within one tile.

use super::{EIGHTH_SHIFT, Settings, back_face_setback, depth_offset};
use crate::pipeline::screen::SUBPIXEL_BITS;
use crate::pipeline::{DepthBias, id};
use crate::simd::{Block, F32, I32, Vec2x, Widen};

/// A triangle's corners in sub-pixels, and their depths.
pub type Corners = ([[i32; 2]; 3], [f32; 3]);

/// `None` if the whole tile lies outside an edge.
#[inline(always)]
pub fn set_up<B: Block>(settings: &Settings, (corners, depths): Corners, id: i32) -> Option<([Edge; 3], DepthPlane)> {
    let [[x0, y0], [x1, y1], [x2, y2]] = corners.map(|corner| corner.map(i64::from));
    let area = (x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0);
    let [p, q, r] = if area < 0 { [corners[0], corners[2], corners[1]] } else { corners };
    let corner = settings.origin.pixel.map(|pixels| pixels << SUBPIXEL_BITS);
    let side = 32 * settings.sample_grid.cell_pixels() as i32;
    let edges = [Edge::new(q, r, corner, side)?, Edge::new(r, p, corner, side)?, Edge::new(p, q, corner, side)?];
    let recedes = settings.front_wins && id & id::BACK != 0;
    Some((edges, DepthPlane::new::<B>(corners, depths, area, settings.bias, recedes)))
}

/// An edge function in steps of whole pixels from the tile's corner.
///
/// An edge that crosses the tile is within `128 (|a| + |b|)` of zero all over it, which the guard band keeps under
/// 2^31. One that does not cross it is dropped, or drops the triangle.
#[derive(Clone, Copy, Default)]
pub struct Edge {
    pub a: i32,
    pub b: i32,
    pub at_corner: i32,
    /// The three bits below `at_corner`, which matter for samples.
    eighths: i32,
}

impl Edge {
    /// `None` if the whole tile lies outside the edge.
    #[inline(always)]
    fn new(from: [i32; 2], to: [i32; 2], corner: [i32; 2], tile_pixels: i32) -> Option<Self> {
        let (a, b) = (from[1] - to[1], to[0] - from[0]);
        let owns_samples = a > 0 || (a == 0 && b > 0);
        let value = i64::from(a) * i64::from(corner[0] - from[0]) + i64::from(b) * i64::from(corner[1] - from[1])
            - i64::from(!owns_samples);
        let (at_corner, side) = (value >> SUBPIXEL_BITS, i64::from(tile_pixels));
        let (least, most) =
            (at_corner + i64::from(a.min(0) + b.min(0)) * side, at_corner + i64::from(a.max(0) + b.max(0)) * side);
        let crossing = Self { a, b, at_corner: at_corner as i32, eighths: (value >> EIGHTH_SHIFT) as i32 & 7 };
        (most >= 0).then_some(if least >= 0 { Self::default() } else { crossing })
    }

    /// What it adds from the corner of a square to its best sample, which lies between `near` and `far` eighths in.
    #[inline(always)]
    pub fn reach(self, near: i32, far: i32) -> i32 {
        let (rising, falling) = (i64::from(self.a.max(0) + self.b.max(0)), i64::from(self.a.min(0) + self.b.min(0)));
        ((rising * i64::from(far) + falling * i64::from(near) + i64::from(self.eighths)) >> 3) as i32
    }

    #[inline(always)]
    pub fn over<B: Block>(self, [x, y]: [I32<B>; 2]) -> I32<B> {
        x * self.a + y * self.b
    }

    /// What it adds from the corner of a pixel to its centre.
    #[inline(always)]
    pub fn to_centre(self) -> i32 {
        self.reach(4, 4)
    }

    /// What it adds from the corner of a pixel to these places, a few pixels away at most.
    #[inline(always)]
    pub fn to_samples<B: Block>(self, places: I32<B>) -> I32<B> {
        (self.over([places & 0xffff, places >> 16]) + self.eighths) >> 3
    }
}

/// Depth over the frame's pixel coordinates, kept within the corners' depths.
pub struct DepthPlane {
    pub slopes: [f32; 2],
    constant: f32,
    range: [f32; 2],
}

impl DepthPlane {
    #[inline(always)]
    fn new<B: Block>(corners: [[i32; 2]; 3], depths: [f32; 3], area: i64, bias: DepthBias, recedes: bool) -> Self {
        let [[x0, y0], [x1, y1], [x2, y2]] = corners.map(|corner| corner.map(f64::from));
        let ([z0, z1, z2], inverse) = (depths.map(f64::from), 1.0 / area as f64);
        let across = ((z1 - z0) * (y2 - y0) - (z2 - z0) * (y1 - y0)) * inverse;
        let down = ((z2 - z0) * (x1 - x0) - (z1 - z0) * (x2 - x0)) * inverse;
        let slopes = [across, down].map(|slope| (slope * f64::from(1 << SUBPIXEL_BITS)) as f32);
        let range = {
            // Depths are never negative or NaN, so their bits are in the same order.
            let [a, b, c] = depths.map(|depth| depth.abs().to_bits());
            [f32::from_bits(a.min(b).min(c)), f32::from_bits(a.max(b).max(c))]
        };
        let mut plane = Self { slopes, constant: (z0 - across * x0 - down * y0) as f32, range };
        if recedes {
            let [farthest, nearest] = range;
            let setback = back_face_setback::<B>(
                [slopes[0].wide(), slopes[1].wide()],
                nearest.wide(),
                (nearest - farthest).wide(),
            );
            let setback = setback.row().floats()[0];
            plane.constant -= setback;
            // No face may recede past the far plane.
            plane.range = range.map(|depth| (depth - setback).max(depth / 2.0));
        }
        if bias != DepthBias::default() {
            let offset =
                depth_offset::<B>(bias, [slopes[0].wide(), slopes[1].wide()], range[1].wide()).row().floats()[0];
            (plane.constant, plane.range) = (plane.constant + offset, plane.range.map(|depth| depth + offset));
        }
        plane
    }

    /// Every step rounds monotonically, so the value at a square's best corner bounds all its samples.
    #[inline(always)]
    pub fn at<B: Block>(&self, pixels: Vec2x<B>) -> F32<B> {
        ((pixels.y * self.slopes[1] + self.constant) + pixels.x * self.slopes[0]).clamp(self.range[0], self.range[1])
    }
}
