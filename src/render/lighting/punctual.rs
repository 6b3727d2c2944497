//! Directional, point and spot lights, as KHR_lights_punctual defines them.

use std::f32::consts::PI;

use glam::{DVec3, Vec3};

use super::Key;
use crate::scene::{Light, LightKind, PosedLight};
use crate::simd::{Lanes, Mask, Vec3x, Widen, out_of_line};

pub struct PunctualLight {
    /// What a white surface that faces it returns, at unit distance if it has a position.
    pub color: Vec3,
    /// Against the direction in which it shines.
    pub backward: Vec3,
    /// From the eye; `None` for a distant light.
    pub position: Option<DVec3>,
    inverse_range_squared: f32,
    /// The scale and offset that take the cosine from the axis to the cone's fade.
    cone: [f32; 2],
}

impl PunctualLight {
    pub fn distant(toward: Vec3, color: Vec3) -> Self {
        Self { color, backward: toward, position: None, inverse_range_squared: 0.0, cone: [0.0, 1.0] }
    }

    pub fn new(light: &Light, posed: &PosedLight, eye: DVec3) -> Self {
        let mut lamp = Self::distant(-posed.direction.as_vec3(), light.color * (light.intensity / PI));
        if light.kind != LightKind::Directional {
            lamp.position = Some(posed.position - eye);
            lamp.inverse_range_squared = light.range.filter(|&range| range > 0.0).map_or(0.0, |far| 1.0 / (far * far));
        }
        if let LightKind::Spot { inner_radians, outer_radians } = light.kind {
            let scale = 1.0 / (libm::cosf(inner_radians) - libm::cosf(outer_radians)).max(0.001);
            lamp.cone = [scale, -libm::cosf(outer_radians) * scale];
        }
        lamp
    }

    pub fn key(&self, eye: DVec3) -> Key {
        self.position
            .map_or(Key::Toward(self.backward.as_dvec3().normalize_or(DVec3::Y)), |position| Key::At(position + eye))
    }

    /// A spot's axis, and the cosine of the angle from there to its edge.
    pub fn beam(&self) -> Option<(DVec3, f64)> {
        let [scale, offset] = self.cone.map(f64::from);
        (scale > 0.0).then(|| (-self.backward.as_dvec3().normalize_or(DVec3::Y), -offset / scale))
    }

    /// Roughly how brightly it lights a sphere, whose centre is given from the eye.
    pub fn strength(&self, centre: DVec3, radius: f64) -> f64 {
        let spread = self.position.map_or(1.0, |position| position.distance_squared(centre).max(radius * radius / 4.0));
        f64::from(self.color.element_sum()) / spread
    }
}

crate::shader!(
    impl PunctualLight {
        /// Which offsets from the eye lie within its range.
        pub fn reaches<L: Lanes>(&self, at: Vec3x<L>) -> Mask<L> {
            let Some(position) = self.position.filter(|_| self.inverse_range_squared > 0.0) else { return true.wide() };
            ((position.as_vec3() - at).length_squared() * self.inverse_range_squared).lt(1.0)
        }

        /// The unit direction toward the lamp, and its colour, at an offset from the eye.
        pub fn arriving<L: Lanes>(&self, at: Vec3x<L>) -> (Vec3x<L>, Vec3x<L>) {
            let Some(position) = self.position else { return (self.backward.wide(), self.color.wide()) };
            out_of_line!(L, self.spreading(position.as_vec3() - at))
        }

        fn spreading<L: Lanes>(&self, offset: Vec3x<L>) -> (Vec3x<L>, Vec3x<L>) {
            let squared = offset.dot(offset).max(1e-30);
            let (toward, reach) = (offset * (1.0 / squared.sqrt()), squared * self.inverse_range_squared);
            let cone = (toward.dot(self.backward) * self.cone[0] + self.cone[1]).saturate();
            (toward, Vec3x::splat(self.color) * ((1.0 - reach * reach).saturate() * cone * cone / squared))
        }
    }
);
