//! Interference in a thin film, by Belcour and Barla's Airy sum, which is integrated over the eye's spectral response.

use std::f32::consts::TAU;

use glam::{Mat3, Vec3};

use super::brdf::fifth_power;
use crate::simd::{F32, Lanes, Vec3x, Widen, out_of_line};

/// The CIE's matching functions as Gaussians of frequency. Each has its weights in X, Y and Z, its middle wavelength in
/// nanometres, and the rate at which its fringes fade with the squared path difference.
const BANDS: [(Vec3, f32, f32); 4] = [
    (Vec3::new(0.846, 0.0, 0.0), 594.9, 1.7085e-7),
    (Vec3::new(0.154, 0.0, 0.0), 446.4, 1.7877e-7),
    (Vec3::Y, 557.0, 3.6733e-7),
    (Vec3::Z, 452.8, 2.6104e-7),
];

const RGB_FROM_XYZ: Mat3 = Mat3::from_cols(
    Vec3::new(3.2405, -0.9693, 0.0556),
    Vec3::new(-1.5371, 1.876, -0.204),
    Vec3::new(-0.4985, 0.0416, 1.0572),
);

crate::shader!(
    /// The reflectance of a film of so many nanometres, on a base with some reflectance at normal incidence.
    pub fn film_reflectance<L: Lanes>(ior: f32, thickness: F32<L>, base: Vec3x<L>, n_dot_v: F32<L>) -> Vec3x<L> {
        let cosine_within = (1.0 - (1.0 - n_dot_v * n_dot_v) * (1.0 / (ior * ior))).max(0.0).sqrt();
        let top_root = (ior - 1.0) / (ior + 1.0);
        let top = F32::splat(top_root * top_root).lerp(1.0, fifth_power(1.0 - n_dot_v)).min(0.9999);

        // The amplitude from film to base. It is negative where the base has the lower index, which flips the phase.
        let base = base.saturate();
        let base_root = Vec3x::new(base.x.sqrt(), base.y.sqrt(), base.z.sqrt());
        let bottom_root = (base_root - top_root) / (1.0 - base_root * top_root);
        let bottom = (bottom_root * bottom_root).lerp(1.0, fifth_power(1.0 - cosine_within));
        let trip = bottom * top;
        let amplitude = Vec3x::new(
            signed_root(trip.x, bottom_root.x),
            signed_root(trip.y, bottom_root.y),
            signed_root(trip.z, bottom_root.z),
        );

        let entering = 1.0 - top;
        let returning = bottom * (entering * entering) / (1.0 - trip);
        let path = thickness * cosine_within * (2.0 * ior);
        let (mut sum, mut weight) = (returning + top, (returning - entering) * 2.0);
        for order in 1..=2 {
            weight *= -amplitude;
            sum += weight * out_of_line!(L, move fringes(path * order as f32));
        }
        sum.saturate()
    }

    fn signed_root<L: Lanes>(value: F32<L>, sign: F32<L>) -> F32<L> {
        sign.lt(0.0).select(-value.sqrt(), value.sqrt())
    }

    /// The colour of the cosine of the phase that a path difference gives each wavelength.
    fn fringes<L: Lanes>(path: F32<L>) -> Vec3x<L> {
        let mut xyz: Vec3x<L> = 0.0.wide();
        for &(weights, wavelength, fading) in &BANDS {
            xyz += Vec3x::splat(weights) * ((path * (TAU / wavelength)).cos() * (path * path * -fading).exp());
        }
        RGB_FROM_XYZ * xyz
    }
);
