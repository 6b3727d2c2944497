//! What every shader of a frame knows about the camera and the look.

use glam::{DVec2, DVec3, Vec2, Vec3};

use super::tone::Tone;
use crate::pipeline::{Fragment, FragmentDepth};
use crate::render::look::Look;
use crate::simd::{F32, Lanes, Vec2x, Vec3x};
use crate::transform::{Camera, Viewport};

#[derive(Clone)]
pub struct View {
    /// The unit direction toward the headlight.
    pub light: Vec3,
    pub tone: Tone,
    pub scalars: Scalars,
    /// The near and far distances.
    pub clip_planes: [f32; 2],
    /// Toward the eye, and one unit long along the camera's axis.
    to_eye: Ramp,
    /// In an orthographic view: the far plane, as offsets from the eye, and the way from there to the near one.
    slab: Option<(Ramp, Vec3)>,
}

/// Which scalars a pass writes, each to an id attachment, in this order.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Scalars {
    pub id: bool,
    pub distance: bool,
}

/// A vector at the frame's corner, and its change for each pixel across and down.
#[derive(Clone, Copy)]
struct Ramp([Vec3; 3]);

impl View {
    pub fn new(camera: &Camera, [width, height]: [u32; 2], look: &Look, scalars: Scalars) -> Self {
        let (camera, viewport) = (camera.translated(-camera.eye()), Viewport::new(width, height));
        let (near, far) = camera.clip_planes();
        let slab =
            || (Ramp::new(|pixel| camera.point_at(pixel, far, viewport)), (camera.forward() * (near - far)).as_vec3());
        Self {
            light: -camera.forward().as_vec3(),
            tone: Tone {
                curve: look.tone_map,
                exposure: if look.exposure == Look::AUTO { 1.0 } else { look.exposure },
            },
            scalars,
            clip_planes: [near as f32, far as f32],
            to_eye: Ramp::new(|pixel| camera.point_at(pixel, 1.0, viewport) - camera.point_at(pixel, 2.0, viewport)),
            slab: camera.projection().is_orthographic().then(slab),
        }
    }

    /// Makes this place the frame's corner.
    pub fn crop(&mut self, corner: Vec2) {
        let far = self.slab.as_mut().map(|(far, _)| far);
        for Ramp([value, across, down]) in far.into_iter().chain([&mut self.to_eye]) {
            *value += *across * corner.x + *down * corner.y;
        }
    }

    pub fn with_scalars(&self, scalars: Scalars) -> Self {
        Self { scalars, ..self.clone() }
    }

    /// A measure of distance that is linear across a plane in the picture. It falls from 1 at the near plane to 0.
    pub fn nearness(&self, distance: f32) -> f32 {
        let [near, far] = self.clip_planes;
        if self.is_orthographic() { (far - distance) / (far - near) } else { near / distance }
    }

    /// Coming a pixel's width nearer adds `x * depth + y` to a fragment's depth.
    pub fn depth_step(&self) -> Vec2 {
        let ([near, far], width) = (self.clip_planes, self.pixel_steps()[0].length());
        if self.is_orthographic() {
            Vec2::new(0.0, width / (far - near))
        } else {
            Vec2::new(1.0, near / (far - near)) * width
        }
    }

    /// The way from one pixel to the next, across and down. In perspective, it is at a distance of 1.
    fn pixel_steps(&self) -> [Vec3; 2] {
        let [_, across, down] = self.slab.map_or(self.to_eye.0.map(|vector| -vector), |(far, _)| far.0);
        [across, down]
    }

    pub fn is_orthographic(&self) -> bool {
        self.slab.is_some()
    }
}

impl Ramp {
    fn new(value: impl Fn(DVec2) -> DVec3) -> Self {
        let [corner, across, down] = [DVec2::ZERO, DVec2::X, DVec2::Y].map(value);
        Self([corner, across - corner, down - corner].map(|vector| vector.as_vec3()))
    }
}

crate::shader!(
    impl View {
        /// The unit direction toward the eye from whatever shows at a place in the frame.
        pub fn to_eye<L: Lanes>(&self, pixel: Vec2x<L>) -> Vec3x<L> {
            self.to_eye.at(pixel).normalize()
        }

        /// A fragment's offset from the eye. An orthographic view needs its depth.
        pub fn offset<L: Lanes>(&self, fragment: &Fragment<L>, depth: Option<FragmentDepth<L>>) -> Vec3x<L> {
            match (&self.slab, depth) {
                (Some((far, to_near)), Some(depth)) => far.at(fragment.position()) + Vec3x::splat(*to_near) * depth.0,
                _ => self.to_eye.at(fragment.position()) * -fragment.w(),
            }
        }

        /// The width of a pixel at a distance.
        pub fn pixel_width<L: Lanes>(&self, distance: F32<L>) -> F32<L> {
            self.pixel_steps()[0].length() * if self.is_orthographic() { F32::splat(1.0) } else { distance }
        }

        /// How many pixels a point moves in the picture when it takes a step.
        pub fn shift<L: Lanes>(&self, offset: Vec3x<L>, mut step: Vec3x<L>) -> Vec2x<L> {
            if !self.is_orthographic() {
                let (distance, end) = (-offset.dot(self.light), offset + step);
                step = end / (-end.dot(self.light)).max(distance * 0.25) - offset / distance;
            }
            let [across, down] = self.pixel_steps().map(|way| way.normalize() / way.length());
            Vec2x::new(step.dot(across), step.dot(down))
        }

        /// The gap from a point to what has some [`nearness`](Self::nearness) behind it, in the pixels there.
        pub fn gap_in_pixels<L: Lanes>(&self, offset: Vec3x<L>, nearness: F32<L>) -> F32<L> {
            let ([near, far], distance) = (self.clip_planes, -offset.dot(self.light));
            let gap = if self.is_orthographic() { far - nearness * (far - near) - distance } else { 1.0 - distance * nearness / near };
            gap.max(0.0) / self.pixel_steps()[0].length()
        }
    }

    impl Ramp {
        fn at<L: Lanes>(&self, pixel: Vec2x<L>) -> Vec3x<L> {
            Vec3x::splat(self.0[1]) * pixel.x + Vec3x::splat(self.0[2]) * pixel.y + self.0[0]
        }
    }
);
