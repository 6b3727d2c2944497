//! GGX with two roughnesses, as of brushed metal.

use super::brdf::MIN_ALPHA;
use crate::render::lighting::IndirectLight;
use crate::simd::{F32, Lanes, Vec3x, Widen, out_of_line};

/// The reflections of the surround that make up a streak.
const FACETS: i32 = 16;

pub struct Anisotropy<L: Lanes> {
    /// Unit, and at right angles: the rougher direction and the normal.
    along: Vec3x<L>,
    normal: Vec3x<L>,
    alpha_along: F32<L>,
    alpha_across: F32<L>,
}

crate::shader!(
    impl<L: Lanes> Anisotropy<L> {
        pub fn new(normal: Vec3x<L>, direction: Vec3x<L>, roughness: F32<L>, strength: F32<L>) -> Self {
            let (across, alpha) = (normal.cross(direction).normalize(), (roughness * roughness).max(MIN_ALPHA));
            // With no direction, there is nothing to be rougher along.
            let strength = across.length_squared().gt(0.5).select(strength, F32::splat(0.0));
            Self {
                along: across.cross(normal),
                normal,
                alpha_along: alpha.lerp(1.0, strength * strength),
                alpha_across: alpha,
            }
        }

        /// As [`Angles::ggx`](super::brdf::Angles::ggx), which it equals where the roughnesses are equal.
        pub fn ggx(&self, to_eye: Vec3x<L>, to_light: Vec3x<L>) -> F32<L> {
            let halfway = (to_eye + to_light).normalize();
            let (slope, upright) = (self.along.dot(halfway), self.normal.dot(halfway));
            let sideways = (1.0 - slope * slope - upright * upright).max(0.0);
            let slope = slope / self.alpha_along;
            let spread = slope * slope + sideways / (self.alpha_across * self.alpha_across) + upright * upright;
            let shadowing = self.masking(to_eye) * self.masking(to_light);
            self.normal.dot(to_light).max(0.0) / (self.alpha_along * self.alpha_across * spread * spread * shadowing)
        }

        /// Twice the cosine over Smith's masking term.
        fn masking(&self, direction: Vec3x<L>) -> F32<L> {
            let (along, cosine) = (self.along.dot(direction), self.normal.dot(direction).abs());
            let across = (1.0 - along * along - cosine * cosine).max(0.0).sqrt();
            cosine + Vec3x::new(along * self.alpha_along, across * self.alpha_across, cosine).length()
        }

        /// As [`IndirectLight::reflected`]: the mean of a fan of facets, whose slopes are the quantiles of GGX's.
        pub fn reflected(&self, surround: &IndirectLight, to_eye: Vec3x<L>, key: F32<L>) -> Vec3x<L> {
            let spread = (self.alpha_along * self.alpha_along - self.alpha_across * self.alpha_across).max(0.0).sqrt();
            let (mut sum, mut weights): (Vec3x<L>, F32<L>) = (0.0.wide(), 0.0.wide());
            for index in 0..FACETS {
                let quantile = (2 * index + 1 - FACETS) as f32 / FACETS as f32;
                let secant = 1.0 / (1.0 - quantile * quantile).sqrt();
                let facet = self.normal + self.along * (spread * (quantile * secant));
                // Each is blurred enough to meet the next, and the steep ones lie farther apart.
                let roughness = self.alpha_across.max(spread * (2.0 * secant * secant / FACETS as f32)).min(1.0).sqrt();
                // A facet counts by the area that it shows, and not if it sends the ray into the surface.
                let (shown, facet) = (facet.dot(to_eye).max(0.0), facet.normalize());
                let weight = shown * ((-to_eye).reflect(facet).dot(self.normal) * 4.0).saturate() + 1e-6;
                sum += out_of_line!(L, move surround.reflected(facet, to_eye, roughness, key)) * weight;
                weights += weight;
            }
            sum / weights
        }
    }
);
