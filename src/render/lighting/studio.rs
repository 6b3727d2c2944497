//! The built-in studio: a grey room with a few round soft boxes.
//!
//! It is a formula rather than a picture, blur included, so it needs no preparation and no texture fetch.

use glam::{DMat3, DVec3, Vec3};

use crate::simd::{F32, Lanes, Vec3x};
use crate::transform::Camera;

/// A round light. Directions have x to the right of the camera, y up and z toward the camera.
#[derive(Clone, Copy)]
struct SoftBox {
    toward: DVec3,
    /// One less the cosine of its angular radius.
    size: f32,
    /// The share of it over which its edge fades, in a mirror.
    softness: f32,
    /// What a white surface that faces it returns.
    strength: f32,
}

/// The key light, high on the left; a fill on the right; a wide rim light behind; and a glow beside the camera.
const BOXES: [SoftBox; 4] = [
    SoftBox { toward: DVec3::new(-0.48, 0.76, 0.44), size: 0.06, softness: 0.3, strength: 0.64 },
    SoftBox { toward: DVec3::new(0.93, 0.08, 0.35), size: 0.06, softness: 0.4, strength: 0.15 },
    SoftBox { toward: DVec3::new(0.35, 0.68, -0.64), size: 0.14, softness: 0.9, strength: 0.24 },
    SoftBox { toward: DVec3::new(-0.5, 0.05, 0.86), size: 0.38, softness: 1.0, strength: 0.24 },
];
/// The room's radiance at eye level, its rise toward the ceiling, and half its step at the horizon.
const WALLS: f32 = 0.22;
const RISE: f32 = 0.03;
const HORIZON: f32 = 0.05;
/// The room is this much brighter in reflections, which keeps metals light without flattening matte surfaces.
const GLEAM: f32 = 1.5;
/// How far past the terminator a soft box's light reaches, as a cosine.
const WRAP: f32 = 0.2;

/// The studio as it stands for one camera, in world space.
pub struct Studio {
    up: Vec3,
    toward: [Vec3; BOXES.len()],
}

impl Studio {
    /// Stands it along `up`, facing the camera. It tips with a camera that looks from below, to keep that side lit.
    pub fn new(camera: &Camera, up: DVec3) -> Self {
        let up = if camera.forward().dot(up) > 0.0 { up.reject_from_normalized(camera.forward()) } else { up };
        let up = if up.length() > 1e-6 { up.normalize() } else { camera.up() };
        // From straight above, the way back to the camera is down the picture.
        let back = -camera.forward() + camera.up() * camera.forward().dot(up);
        let right = up.cross(back).normalize_or(camera.right());
        let axes = DMat3::from_cols(right, up, right.cross(up));
        Self { up: up.as_vec3(), toward: BOXES.map(|light| (axes * light.toward.normalize()).as_vec3()) }
    }

    /// Only the room's light bounces. The soft boxes' would fill the creases that they are there to show.
    pub const BOUNCING: f32 = WALLS;

    pub fn toward_key(&self) -> DVec3 {
        self.toward[0].as_dvec3().normalize()
    }
}

crate::shader!(
    impl Studio {
        /// What a white matte surface returns, where `key` of the key light reaches it.
        pub fn diffuse<L: Lanes>(&self, normal: Vec3x<L>, key: F32<L>) -> F32<L> {
            let room = normal.dot(self.up) * (RISE * 2.0 / 3.0 + HORIZON) + WALLS;
            room + self.falling::<L, 0>(normal) * key
                + self.falling::<L, 1>(normal)
                + self.falling::<L, 2>(normal)
                + self.falling::<L, 3>(normal)
        }

        /// The light from around a unit direction, blurred for a roughness.
        pub fn reflected<L: Lanes>(&self, direction: Vec3x<L>, roughness: F32<L>, key: F32<L>) -> F32<L> {
            let (blur, height) = (blur(roughness), direction.dot(self.up));
            let horizon = (height / (roughness * roughness * 0.94 + 0.06)).clamp(-1.0, 1.0);
            (height * RISE + horizon * HORIZON + WALLS) * GLEAM
                + self.shining::<L, 0>(direction, blur) * key
                + self.shining::<L, 1>(direction, blur)
                + self.shining::<L, 2>(direction, blur)
                + self.shining::<L, 3>(direction, blur)
        }

        /// The clamped cosine, with its corner rounded as a wide light rounds it.
        fn falling<L: Lanes, const N: usize>(&self, normal: Vec3x<L>) -> F32<L> {
            let cosine = normal.dot(self.toward[N]);
            let wrapped = (cosine + WRAP).clamp(0.0, 2.0 * WRAP);
            (wrapped * wrapped * (0.25 / WRAP)).max(cosine) * BOXES[N].strength
        }

        /// Blur makes a box larger, softer and dimmer, with the same total light.
        fn shining<L: Lanes, const N: usize>(&self, direction: Vec3x<L>, blur: F32<L>) -> F32<L> {
            let SoftBox { size, softness, strength, .. } = BOXES[N];
            let (middle, fade) = (blur + size, blur + size * softness);
            let inverse = 0.5 / (middle * fade);
            let inside = ((direction.dot(self.toward[N]) - 1.0 + middle) * middle * inverse + 0.5).saturate();
            inside * inside * (3.0 - 2.0 * inside) * (fade * inverse * strength)
        }
    }

    /// The size, as [`SoftBox::size`] measures it, of the disc with the same peak as a GGX lobe.
    pub fn blur<L: Lanes>(roughness: F32<L>) -> F32<L> {
        let alpha = roughness * roughness;
        alpha * alpha / (alpha * alpha * 1.5 + 0.5)
    }
);
