//! glTF's material extensions at a fragment: the layers of the core material, and what lies within it.

use glam::{Vec2, Vec3};

use super::anisotropy::Anisotropy;
use super::brdf::{DIELECTRIC_REFLECTANCE, MIN_SHEEN_ROUGHNESS, fifth_power, sheen_albedo};
use super::inputs::{MaterialInputs, Point};
use super::iridescence::film_reflectance;
use super::surface::Surface;
use crate::pipeline::Fragment;
use crate::scene::Material;
use crate::simd::{F32, Lanes, Vec2x, Vec3x, Widen, out_of_line};

pub struct Extensions<L: Lanes> {
    /// A dielectric's reflectance at normal incidence, and the strength of its whole reflection.
    pub reflectance: Vec3x<L>,
    pub specular: F32<L>,
    pub transmission: F32<L>,
    pub volume: Option<Volume<L>>,
    pub translucency: Option<Translucency<L>>,
    pub film: Option<Film<L>>,
    pub anisotropy: Option<Anisotropy<L>>,
    pub sheen: Option<Sheen<L>>,
    pub coat: Option<Coat<L>>,
    /// The shares of light that the coat lets out, and that the coat and the sheen both do.
    pub uncoated: F32<L>,
    pub open: F32<L>,
}

pub struct Volume<L: Lanes> {
    /// In the world's units.
    pub thickness: F32<L>,
    /// The share of the light that crosses it.
    pub transmittance: Vec3x<L>,
}

/// Diffuse transmission.
pub struct Translucency<L: Lanes> {
    pub share: F32<L>,
    /// The colour, times that share.
    pub color: Vec3x<L>,
}

/// Iridescence, whose reflectance takes the place of Fresnel's term.
pub struct Film<L: Lanes> {
    pub weight: F32<L>,
    pub reflectance: Vec3x<L>,
}

pub struct Sheen<L: Lanes> {
    pub color: Vec3x<L>,
    pub roughness: F32<L>,
    /// The share of even light that it would return if it were white.
    pub albedo: F32<L>,
}

pub struct Coat<L: Lanes> {
    /// The share of the light that it reflects.
    pub weight: F32<L>,
    pub roughness: F32<L>,
    pub normal: Vec3x<L>,
}

/// Whether a material needs more than [`Extensions::none`].
pub fn is_layered(material: &Material) -> bool {
    (material.ior, material.specular, material.specular_color) != (1.5, 1.0, Vec3::ONE)
        || material.specular_map.or(material.specular_color_map).is_some()
        || material.transmission.max(material.diffuse_transmission) > 0.0
        || material.clearcoat.max(material.iridescence).max(material.anisotropy) > 0.0
        || material.sheen_color != Vec3::ZERO
}

crate::shader!(
    impl<L: Lanes> Extensions<L> {
        pub fn none() -> Self {
            let (reflectance, one) = (DIELECTRIC_REFLECTANCE.wide(), F32::splat(1.0));
            Self {
                reflectance,
                specular: one,
                transmission: 0.0.wide(),
                volume: None,
                translucency: None,
                film: None,
                anisotropy: None,
                sheen: None,
                coat: None,
                uncoated: one,
                open: one,
            }
        }

        pub fn new(
            surface: &Surface,
            point: &Point<L>,
            inputs: &MaterialInputs<L>,
            fragment: &Fragment<L>,
            to_eye: Vec3x<L>,
        ) -> Self {
            let (material, n_dot_v) = (surface.material, inputs.n_dot_v(to_eye));
            let [
                specular,
                specular_color,
                transmission,
                sheen_color,
                sheen_roughness,
                coat,
                coat_roughness,
                coat_normal,
            ] = &surface.maps.layers;
            let root = (material.ior - 1.0) / (material.ior + 1.0);
            let mut layers = Self {
                reflectance: (surface.sample(specular_color, fragment).xyz()
                    * (material.specular_color * (root * root)))
                    .min(1.0),
                specular: surface.sample(specular, fragment).w * material.specular,
                transmission: surface.sample(transmission, fragment).x * material.transmission,
                ..Self::none()
            };
            if let Some(scale) = point.scale {
                layers.volume = Some(out_of_line!(L, Volume::new(surface, scale, fragment)));
            }
            if material.diffuse_transmission > 0.0 {
                let [share, color] = &surface.maps.diffuse_transmission;
                let share = surface.sample(share, fragment).w * material.diffuse_transmission;
                let color = surface.sample(color, fragment).xyz() * material.diffuse_transmission_color * share;
                layers.translucency = Some(Translucency { share, color: layers.attenuated(color) });
            }
            if material.iridescence > 0.0 {
                layers.film = Some(out_of_line!(L, Film::new(surface, inputs, &layers, fragment, n_dot_v)));
            }
            if material.anisotropy > 0.0 {
                layers.anisotropy = Some(out_of_line!(L, anisotropy(surface, point, inputs, fragment)));
            }
            if material.sheen_color != Vec3::ZERO {
                let roughness = (surface.sample(sheen_roughness, fragment).w * material.sheen_roughness)
                    .clamp(MIN_SHEEN_ROUGHNESS, 1.0);
                let (color, albedo) = (
                    surface.sample(sheen_color, fragment).xyz() * material.sheen_color,
                    sheen_albedo(n_dot_v, roughness),
                );
                (layers.sheen, layers.open) =
                    (Some(Sheen { color, roughness, albedo }), 1.0 - color.max_element() * albedo);
            }
            if material.clearcoat > 0.0 {
                let bump = if surface.maps.has_coat_normal() {
                    Some(surface.sample(coat_normal, fragment).xyz())
                } else {
                    None
                };
                let normal = surface.facing(point.bumped(bump, material.clearcoat_normal_scale), fragment);
                let fresnel =
                    F32::splat(DIELECTRIC_REFLECTANCE).lerp(1.0, fifth_power(1.0 - normal.dot(to_eye).abs().min(1.0)));
                let roughness = (surface.sample(coat_roughness, fragment).y * material.clearcoat_roughness).saturate();
                let weight = surface.sample(coat, fragment).x * material.clearcoat * fresnel;
                (layers.coat, layers.uncoated) = (Some(Coat { weight, roughness, normal }), 1.0 - weight);
                layers.open *= layers.uncoated;
            }
            layers
        }

        /// The part of some scattered light that leaves on the side where it entered.
        pub fn less_translucency(&self, light: Vec3x<L>) -> Vec3x<L> {
            if let Some(translucency) = &self.translucency { light * (1.0 - translucency.share) } else { light }
        }

        /// What is left of some light once it has crossed the volume.
        pub fn attenuated(&self, light: Vec3x<L>) -> Vec3x<L> {
            if let Some(volume) = &self.volume { light * volume.transmittance } else { light }
        }
    }

    impl<L: Lanes> Volume<L> {
        /// By the Beer-Lambert law. The whole way through is counted at the front face.
        fn new(surface: &Surface, scale: F32<L>, fragment: &Fragment<L>) -> Self {
            let material = surface.material;
            let thickness = surface.sample(&surface.maps.thickness, fragment).y * material.thickness * scale;
            let thickness = fragment.front_facing().select(thickness.min(f32::MAX), F32::splat(0.0));
            let (color, crossings) = (
                Vec3x::<L>::splat(material.attenuation_color).max(1e-9),
                (thickness / material.attenuation_distance).min(1e6),
            );
            Self {
                thickness,
                transmittance: Vec3x::new(color.x.powf(crossings), color.y.powf(crossings), color.z.powf(crossings)),
            }
        }
    }

    impl<L: Lanes> Film<L> {
        fn new(
            surface: &Surface,
            inputs: &MaterialInputs<L>,
            layers: &Extensions<L>,
            fragment: &Fragment<L>,
            n_dot_v: F32<L>,
        ) -> Self {
            let (material, [weight, thickness]) = (surface.material, &surface.maps.iridescence);
            let [thinnest, thickest] = material.iridescence_thickness;
            let thickness = F32::splat(thinnest).lerp(thickest, surface.sample(thickness, fragment).y);
            let base = layers.reflectance.lerp(inputs.base.xyz(), inputs.metallic);
            Self {
                // A film of no thickness is none.
                weight: surface.sample(weight, fragment).x * material.iridescence * thickness.saturate(),
                reflectance: film_reflectance(material.iridescence_ior, thickness, base, n_dot_v)
                    * layers.specular.lerp(1.0, inputs.metallic),
            }
        }
    }

    fn anisotropy<L: Lanes>(
        surface: &Surface,
        point: &Point<L>,
        inputs: &MaterialInputs<L>,
        fragment: &Fragment<L>,
    ) -> Anisotropy<L> {
        let (material, mapped) = (surface.material, surface.sample(&surface.maps.anisotropy, fragment));
        let from = if surface.maps.anisotropy.is_some() { mapped.xy() * 2.0 - 1.0 } else { Vec2x::splat(Vec2::X) };
        let (sine, cosine) = F32::<L>::splat(material.anisotropy_rotation_radians).sin_cos();
        let direction = point.on_surface(Vec2x::new(from.x * cosine - from.y * sine, from.x * sine + from.y * cosine));
        Anisotropy::new(inputs.normal, direction, inputs.roughness, mapped.z * material.anisotropy)
    }
);
