//! The lights of one frame, placed for its camera.
//!
//! Amounts of light are given as what a white matte surface returns, which is irradiance over π.

mod metering;
mod punctual;
mod studio;

use glam::{DMat3, DQuat, DVec3, Mat3, Vec3};
use punctual::PunctualLight;
use studio::Studio;

use super::environment::Environment;
use super::look::{Lighting, Look};
use super::prepared::PreparedScene;
use crate::simd::{F32, Lanes, Vec3x, Widen, out_of_line};
use crate::transform::Camera;

/// The headlight's shares of ambient and of direct light.
pub const AMBIENT: f32 = 0.2;
pub const DIRECT: f32 = 0.8;

pub struct Lights<'a> {
    pub indirect: IndirectLight<'a>,
    /// A share of the base colour, with no reflection.
    pub ambient: f32,
    /// The strongest comes first.
    pub punctual: Vec<PunctualLight>,
    /// The direction of the brightest part of the light from all around, if there is any.
    pub surround_key: Option<DVec3>,
    /// What casts the shadow on the ground: the first lamp or that part, whichever is stronger.
    key: Key,
    key_is_punctual: bool,
}

/// Light from all around.
pub enum IndirectLight<'a> {
    Dark,
    Studio(Studio),
    Picture(Picture<'a>),
}

pub struct Picture<'a> {
    pub environment: &'a Environment,
    pub picture_from_world: Mat3,
    toward_key: Vec3,
}

#[derive(Clone, Copy)]
pub enum Key {
    /// Far away in this unit direction.
    Toward(DVec3),
    /// At this point of the world.
    At(DVec3),
}

impl<'a> Lights<'a> {
    pub fn new(scene: &PreparedScene, camera: &Camera, look: &'a Look) -> Self {
        let up = look.unit_up();
        let direct = look.lighting.without_environment();
        let (ambient, mut punctual) = match direct {
            Lighting::Headlight => {
                (AMBIENT, vec![PunctualLight::distant(-camera.forward().as_vec3(), Vec3::splat(DIRECT))])
            }
            Lighting::File => (look.ambient, file_lights(scene, camera.eye(), look)),
            _ => (0.0, Vec::new()),
        };
        let (centre, radius) =
            scene.list().sphere().map_or((DVec3::ZERO, 1.0), |(centre, radius)| (centre - camera.eye(), radius));
        let strength = |lamp: &PunctualLight| lamp.strength(centre, radius);
        punctual.sort_by(|a, b| strength(b).total_cmp(&strength(a)));

        let (indirect, toward_key, key_strength) = if let Some(environment) = look.lighting.environment() {
            let (sine, cosine) = libm::sincos(look.environment_rotation_radians / -2.0);
            let turn =
                DMat3::from_quat(DQuat::from_xyzw(0.0, sine, 0.0, cosine) * DQuat::from_rotation_arc(up, DVec3::Y));
            let toward = turn.transpose() * environment.key().toward;
            let picture = Picture { environment, picture_from_world: turn.as_mat3(), toward_key: toward.as_vec3() };
            (IndirectLight::Picture(picture), toward, environment.key().color.element_sum().into())
        } else if punctual.is_empty() && ambient == 0.0 {
            let studio = Studio::new(camera, up);
            let toward = studio.toward_key();
            (IndirectLight::Studio(studio), toward, 0.0)
        } else {
            (IndirectLight::Dark, up, 0.0)
        };
        let key_light = punctual.first().filter(|lamp| strength(lamp) >= key_strength);
        let key = key_light.map_or(Key::Toward(toward_key), |lamp| lamp.key(camera.eye()));
        let surround_key = (!matches!(indirect, IndirectLight::Dark)).then_some(toward_key);
        Self { indirect, ambient, surround_key, key_is_punctual: key_light.is_some(), punctual, key }
    }

    /// The studio's key is raised for the ground, so that its shadow stays near the model.
    pub fn key_for_ground(&self, up: DVec3) -> Key {
        match (&self.indirect, self.key) {
            (IndirectLight::Studio(_), Key::Toward(toward)) => Key::Toward((toward + up * 1.2).normalize()),
            (_, key) => key,
        }
    }

    /// Whether the key stays where it is in the world as the camera turns.
    pub fn key_is_fixed(&self, look: &Look) -> bool {
        let is_headlight = self.key_is_punctual && look.lighting.without_environment() == Lighting::Headlight;
        !is_headlight && !matches!(self.indirect, IndirectLight::Studio(_))
    }
}

impl IndirectLight<'_> {
    /// The light that a white surface is taken to return as it occludes another, whichever way it faces.
    pub fn bouncing(&self) -> Vec3 {
        match self {
            Self::Dark => Vec3::ZERO,
            Self::Studio(_) => Vec3::splat(Studio::BOUNCING),
            Self::Picture(picture) => picture.environment.mean(),
        }
    }
}

/// The scene's own lights, scaled if the exposure is automatic.
fn file_lights(scene: &PreparedScene, eye: DVec3, look: &Look) -> Vec<PunctualLight> {
    let are_alone = look.ambient == 0.0 && look.lighting.environment().is_none();
    let gain = if look.exposure == Look::AUTO { metering::gain(scene, are_alone) } else { 1.0 };
    let lamp = |(light, posed)| {
        let mut lamp = PunctualLight::new(light, &posed, eye);
        lamp.color *= gain;
        lamp
    };
    scene.lights().map(lamp).collect()
}

crate::shader!(
    impl IndirectLight<'_> {
        /// What a white matte surface returns, where `key` of the key light reaches it.
        pub fn diffuse<L: Lanes>(&self, normal: Vec3x<L>, key: F32<L>) -> Vec3x<L> {
            match self {
                Self::Dark => 0.0.wide(),
                Self::Studio(studio) => out_of_line!(L, move studio.diffuse(normal, key)).wide(),
                Self::Picture(picture) => picture.gathered(normal, 1.0.wide(), key),
            }
        }

        /// The light that a surface of some roughness reflects toward the eye, before Fresnel's term.
        pub fn reflected<L: Lanes>(&self, normal: Vec3x<L>, to_eye: Vec3x<L>, roughness: F32<L>, key: F32<L>) -> Vec3x<L> {
            // The middle of the lobe leans from the mirror's direction to the normal as a surface roughens.
            let direction = (-to_eye).reflect(normal).lerp(normal, roughness * roughness).normalize();
            match self {
                Self::Dark => 0.0.wide(),
                Self::Studio(studio) => out_of_line!(L, move studio.reflected(direction, roughness, key)).wide(),
                Self::Picture(picture) => picture.gathered(direction, roughness, key),
            }
        }
    }

    impl Picture<'_> {
        fn gathered<L: Lanes>(&self, direction: Vec3x<L>, roughness: F32<L>, key: F32<L>) -> Vec3x<L> {
            out_of_line!(L, move self.blurred(direction, roughness, key))
        }

        fn blurred<L: Lanes>(&self, direction: Vec3x<L>, roughness: F32<L>, key: F32<L>) -> Vec3x<L> {
            let light = self.environment.blurred(self.picture_from_world * direction, roughness);
            if key.eq(1.0).all() {
                return light;
            }
            // At full roughness the key's part is known. Nearer a mirror, it is nearly all the light from its side.
            let cosine = direction.dot(self.toward_key);
            let wide_part = (Vec3x::splat(self.environment.key().color) * cosine.max(0.0)).min(light * 0.95);
            let narrow_part = light * ((cosine - 1.0) / (studio::blur(roughness) * 4.0 + 0.06) + 1.5).saturate();
            light - narrow_part.lerp(wide_part, roughness) * (1.0 - key)
        }
    }
);
