//! The lobes of glTF's material model. Each is given times π and the cosine at the light.

use crate::simd::{F32, Lanes, Vec3x, out_of_line};

/// The reflectance at normal incidence of an index of refraction of 1.5.
pub const DIELECTRIC_REFLECTANCE: f32 = 0.04;
/// Below this, a point light's highlight would be too small to sample.
pub const MIN_ALPHA: f32 = 0.002;
/// The least roughness for which the fit of the sheen's shadowing holds.
pub const MIN_SHEEN_ROUGHNESS: f32 = 0.07;

/// The cosines between a normal and the directions to the light, to the eye and halfway.
#[derive(Clone, Copy)]
pub struct Angles<L: Lanes> {
    /// 0 where the light is behind.
    pub n_dot_l: F32<L>,
    n_dot_v: F32<L>,
    n_dot_h: F32<L>,
    /// One less the cosine between the eye and halfway.
    pub grazing: F32<L>,
}

/// What GGX's lobe makes of even light from all around.
#[derive(Clone, Copy)]
pub struct Albedo<L: Lanes> {
    /// The share that leaves after one bounce.
    single: F32<L>,
    /// The mean of Schlick's weight.
    grazing: F32<L>,
}

crate::shader!(
    impl<L: Lanes> Angles<L> {
        pub fn new(normal: Vec3x<L>, to_eye: Vec3x<L>, to_light: Vec3x<L>) -> Self {
            let (at_light, at_eye, between) = (normal.dot(to_light), normal.dot(to_eye), to_eye.dot(to_light));
            // The half vector is never built: its cosines follow from these three.
            let inverse_length = 1.0 / (2.0 + 2.0 * between).max(1e-12).sqrt();
            let (n_dot_h, grazing) =
                (((at_light + at_eye) * inverse_length).saturate(), 1.0 - (1.0 + between) * inverse_length);
            Self { n_dot_l: at_light.max(0.0), n_dot_v: at_eye.abs(), n_dot_h, grazing }
        }

        /// The specular lobe of glTF 2.0's appendix B, without Fresnel's term.
        pub fn ggx(self, roughness: F32<L>) -> F32<L> {
            let (alpha, Self { n_dot_l, n_dot_v, n_dot_h, .. }) = ((roughness * roughness).max(MIN_ALPHA), self);
            let alpha2 = alpha * alpha;
            let spread = n_dot_h * n_dot_h * (alpha2 - 1.0) + 1.0;
            let shadowing = (n_dot_l + alpha2.lerp(1.0, n_dot_l * n_dot_l).sqrt())
                * (n_dot_v + alpha2.lerp(1.0, n_dot_v * n_dot_v).sqrt());
            alpha2 / (spread * spread * shadowing) * n_dot_l
        }

        /// The "Charlie" lobe of KHR_materials_sheen.
        pub fn sheen(self, roughness: F32<L>) -> F32<L> {
            let alpha = roughness * roughness;
            let distribution = (1.0 + 0.5 / alpha) * (1.0 - self.n_dot_h * self.n_dot_h).powf(0.5 / alpha);
            let smoothness = (1.0 - alpha) * (1.0 - alpha);
            let (middle, mut shadowing) = (sheen_curve(F32::splat(0.5), smoothness), F32::splat(1.0));
            for &cosine in &[self.n_dot_l, self.n_dot_v] {
                let curve = sheen_curve(cosine.min(1.0 - cosine), smoothness);
                shadowing += cosine.lt(0.5).select(curve, 2.0 * middle - curve).exp();
            }
            distribution * (0.25 / (shadowing * self.n_dot_v.max(1e-6))).min(self.n_dot_l)
        }
    }

    impl<L: Lanes> Albedo<L> {
        /// Least-squares fits to the integrals of [`Angles::ggx`], within 0.03 where `n_dot_v` is above 0.2.
        pub fn new(n_dot_v: F32<L>, roughness: F32<L>) -> Self {
            let (alpha, away) = (roughness * roughness, 1.0 - n_dot_v);
            let lost = roughness.polynomial([-0.8238, 3.5465, -2.0567])
                + away * away * roughness.polynomial([3.2923, -8.3069, 4.7501]);
            let grazing = fifth_power((away + alpha * 2.4872) / (alpha * roughness.polynomial([3.1151, 3.6032]) + 1.0));
            Self { single: (1.0 - alpha * lost).min(1.0), grazing }
        }

        /// The share that is reflected. Further bounces return what one loses, as far as the colour lets them.
        pub fn reflected(self, reflectance: Vec3x<L>) -> Vec3x<L> {
            reflectance.lerp(1.0, self.grazing) * self.kept(reflectance)
        }

        /// The share of the first bounce's light that ever leaves.
        pub fn kept(self, reflectance: Vec3x<L>) -> Vec3x<L> {
            reflectance * (1.0 - self.single) + self.single
        }
    }

    /// Schlick's weight, from one less a cosine.
    pub fn fifth_power<L: Lanes>(value: F32<L>) -> F32<L> {
        let squared = value * value;
        squared * squared * value
    }

    /// The share of even light that white sheen returns: a least-squares fit, as close as [`Albedo::new`].
    pub fn sheen_albedo<L: Lanes>(n_dot_v: F32<L>, roughness: F32<L>) -> F32<L> {
        let inverse = 1.0 / roughness;
        let falloff = n_dot_v * inverse.polynomial([1.9524, -2.8671, -0.0894])
            + n_dot_v.sqrt() * inverse.polynomial([-2.8849, 1.3472]);
        (roughness.polynomial([-0.7296, 0.9063]) + falloff).exp2().min(1.0)
    }

    fn sheen_curve<L: Lanes>(x: F32<L>, smoothness: F32<L>) -> F32<L> {
        out_of_line!(L, {
            let power = x.powf(between(0.19823, 0.16801, smoothness));
            between(21.5473, 25.3245, smoothness) / (1.0 + between(3.82987, 3.32435, smoothness) * power)
                + between(-1.9776, -1.27393, smoothness) * x
                + between(-4.32054, -4.85967, smoothness)
        })
    }

    fn between<L: Lanes>(from: f32, to: f32, share: F32<L>) -> F32<L> {
        share * (to - from) + from
    }
);
