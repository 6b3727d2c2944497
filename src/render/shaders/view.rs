//! What every shader of a frame knows about the camera and the look.

use glam::{DVec2, Vec3};

use crate::render::{Look, ToneMap};
use crate::simd::{Lanes, Vec2x, Vec3x};
use crate::transform::{Camera, Viewport};

pub struct View {
    /// The unit direction toward the headlight.
    pub light: Vec3,
    /// The direction toward the eye at the frame's corner, and its change for each pixel across and down.
    to_eye: [Vec3; 3],
    pub tone_map: ToneMap,
}

impl View {
    pub fn new(camera: &Camera, [width, height]: [u32; 2], look: &Look) -> Self {
        let (camera, viewport) = (camera.translated(-camera.eye()), Viewport::new(width, height));
        let [corner, across, down] = [DVec2::ZERO, DVec2::X, DVec2::Y]
            .map(|pixel| camera.point_at(pixel, 1.0, viewport) - camera.point_at(pixel, 2.0, viewport));
        let to_eye = [corner, across - corner, down - corner].map(|vector| vector.as_vec3());
        Self { light: -camera.forward().as_vec3(), to_eye, tone_map: look.tone_map }
    }
}

crate::shader!(
    impl View {
        /// The unit direction toward the eye from whatever shows at a place in the frame.
        pub fn to_eye<L: Lanes>(&self, pixel: Vec2x<L>) -> Vec3x<L> {
            (Vec3x::splat(self.to_eye[1]) * pixel.x + Vec3x::splat(self.to_eye[2]) * pixel.y + self.to_eye[0]).normalize()
        }
    }
);
