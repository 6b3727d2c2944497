//! One triangle against one sample at a time, in 64 bits.
//!
//! A triangle that needs no clipping is snapped and tested exactly. Any other is met by a ray in homogeneous space,
//! with no clipping at all, and samples within a hair of its outline may go either way.

use rastrum::glam::DVec4;
use rastrum::prelude::*;

/// In pixels. Snapping and rounding move a clipped edge by less.
const HAIR: f64 = 1.0 / 64.0;
/// Corners this many pixels from the centre are well inside the guard band.
const UNCLIPPED: f32 = 14_000.0;

/// The standard sample positions of Vulkan and Direct3D.
pub fn sample_offsets(samples: Samples) -> &'static [[f64; 2]] {
    match samples {
        Samples::One => &[[0.5, 0.5]],
        Samples::Four => &[[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]],
        other => panic!("the oracle has no positions for {other:?}"),
    }
}

/// Every sample of a frame, pixel by pixel.
pub fn sample_places([width, height]: [u32; 2], samples: Samples) -> impl Iterator<Item = DVec2> {
    (0..width * height).flat_map(move |pixel| {
        let corner = DVec2::new((pixel % width).into(), (pixel / width).into());
        sample_offsets(samples).iter().map(move |&offset| corner + DVec2::from(offset))
    })
}

#[derive(Clone, Copy, PartialEq)]
pub enum Covers {
    No,
    Perhaps,
    Yes,
}

pub struct Shape {
    /// Whole 256ths of a pixel. They stay under 2^24, so their products are exact.
    snapped: Option<[DVec2; 3]>,
    /// Each corner's weight over w, as a plane on the screen.
    planes: [DVec3; 3],
    depth: DVec3,
    is_level: bool,
    pub counter_clockwise: bool,
}

fn snap(clip: Vec4, viewport: Viewport) -> Option<DVec2> {
    let half = DVec2::new(viewport.width.into(), viewport.height.into()) * 128.0;
    let offset = Vec2::new(clip.x, -clip.y) * (1.0 / clip.w) * half.as_vec2();
    let whole = clip.w > 0.0 && (0.0..=clip.w).contains(&clip.z) && offset.abs().max_element() <= UNCLIPPED * 256.0;
    let corner = DVec2::new(viewport.x.into(), viewport.y.into()) * 256.0;
    whole.then(|| corner + half + offset.map(f32::round_ties_even).as_dvec2())
}

impl Shape {
    /// `None` if the triangle has no area or is not finite.
    pub fn new(corners: [Vec4; 3], viewport: Viewport) -> Option<Self> {
        let snapped = match corners.map(|corner| snap(corner, viewport)) {
            [Some(a), Some(b), Some(c)] => Some([a, b, c]),
            _ => None,
        };
        let clip: [DVec4; 3] = corners.map(Vec4::as_dvec4);
        let half = DVec2::new(viewport.width.into(), viewport.height.into()) / 2.0;
        let centre = DVec2::new(viewport.x.into(), viewport.y.into()) + half;
        let [p, q, r] = [0, 1, 2].map(|i| match snapped {
            Some(snapped) => (snapped[i] / 256.0).extend(1.0) * clip[i].w,
            None => (DVec2::new(clip[i].x, -clip[i].y) * half + centre * clip[i].w).extend(clip[i].w),
        });
        let volume = match snapped {
            Some([a, b, c]) => (b - a).perp_dot(c - a) / 65536.0 * p.z * q.z * r.z,
            None => p.dot(q.cross(r)),
        };
        let planes = [q.cross(r), r.cross(p), p.cross(q)].map(|plane| plane / volume);
        let is_level = clip.iter().all(|corner| corner.z == clip[0].z && corner.w == 1.0);
        let depth = if is_level { DVec3::Z * clip[0].z } else { (0..3).map(|i| planes[i] * clip[i].z).sum() };
        (volume != 0.0 && corners.iter().all(|corner| corner.is_finite())).then_some(Self {
            snapped,
            planes,
            depth,
            is_level,
            counter_clockwise: volume < 0.0,
        })
    }

    /// The corners of a box that holds every covered sample.
    pub fn bounds(&self) -> [DVec2; 2] {
        match self.snapped {
            Some([a, b, c]) => [a.min(b).min(c), a.max(b).max(c)].map(|corner| corner / 256.0),
            None => [DVec2::ZERO, DVec2::INFINITY],
        }
    }

    pub fn covers(&self, place: DVec2) -> Covers {
        if let Some([a, b, c]) = self.snapped {
            let (sample, [b, c]) = (place * 256.0, if self.counter_clockwise { [c, b] } else { [b, c] });
            // Going clockwise with y down, a top edge runs right and a left edge runs up.
            let inside = [(a, b), (b, c), (c, a)].into_iter().all(|(from, to)| {
                let (edge, side) = (to - from, (to - from).perp_dot(sample - from));
                side > 0.0 || side == 0.0 && (edge.y < 0.0 || edge.y == 0.0 && edge.x > 0.0)
            });
            return if inside { Covers::Yes } else { Covers::No };
        }
        let outline = self.planes.into_iter().chain([self.depth, DVec3::Z - self.depth]);
        let distances = outline.map(|plane| plane.dot(place.extend(1.0)) / plane.truncate().length());
        match distances.fold(f64::INFINITY, f64::min) {
            distance if distance > HAIR => Covers::Yes,
            distance if distance < -HAIR => Covers::No,
            _ => Covers::Perhaps,
        }
    }

    /// The least and the greatest depth that rounding could give.
    pub fn depth(&self, place: DVec2) -> [f64; 2] {
        let (depth, slope) = (self.depth.dot(place.extend(1.0)), self.depth.truncate().abs());
        let rounding = 3.0 * f64::from(f32::EPSILON) * (1.0 + slope.dot(place + 40.0));
        let snapping = if self.snapped.is_some() { 0.0 } else { 2.0 * HAIR * slope.element_sum() };
        let error = if self.is_level { 0.0 } else { rounding + snapping };
        [depth - error, depth + error]
    }

    /// The corners' perspective-correct weights, and w.
    pub fn weights(&self, place: DVec2) -> (DVec3, f64) {
        let over_w = DVec3::from(self.planes.map(|plane| plane.dot(place.extend(1.0))));
        (over_w / over_w.element_sum(), 1.0 / over_w.element_sum())
    }
}
