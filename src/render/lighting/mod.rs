//! The lights of one frame, placed for its camera.
//!
//! Amounts of light are given as what a white matte surface returns, which is irradiance over π.

mod lamp;
mod studio;

use glam::{DMat3, DQuat, DVec3, Mat3, Vec3};
pub use lamp::Lamp;
use studio::Studio;

use super::stage::Stage;
use super::{Environment, Lighting, Look};
use crate::simd::{F32, Lanes, Vec3x, Widen, out_of_line};

/// The headlight's shares of ambient and of direct light.
pub const AMBIENT: f32 = 0.2;
pub const DIRECT: f32 = 0.8;

pub struct Lights<'a> {
    pub surround: Surround<'a>,
    /// The strongest comes first.
    pub lamps: Vec<Lamp>,
    /// The light that casts shadows: the first lamp, or with none, the brightest part of the surround.
    pub key: Key,
}

/// Light from all around.
pub enum Surround<'a> {
    /// A share of the base colour, with no reflection.
    Ambient(f32),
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
    pub fn new(stage: &Stage, look: &'a Look) -> Self {
        let (camera, up) = (&stage.camera, look.unit_up());
        match &look.lighting {
            Lighting::Headlight => {
                let lamps = vec![Lamp::distant(stage.view.light, Vec3::splat(DIRECT))];
                Self { surround: Surround::Ambient(AMBIENT), lamps, key: Key::Toward(-camera.forward()) }
            }
            Lighting::File if !stage.scene.lights.is_empty() || look.ambient > 0.0 => Self::from_file(stage, look),
            Lighting::Studio | Lighting::File => {
                let studio = Studio::new(camera, up);
                Self { key: Key::Toward(studio.toward_key()), surround: Surround::Studio(studio), lamps: Vec::new() }
            }
            Lighting::Environment(environment) => {
                let turn = DMat3::from_quat(DQuat::from_rotation_arc(up, DVec3::Y));
                let toward = turn.transpose() * environment.key().toward;
                let picture = Picture { environment, picture_from_world: turn.as_mat3(), toward_key: toward.as_vec3() };
                Self { surround: Surround::Picture(picture), lamps: Vec::new(), key: Key::Toward(toward) }
            }
        }
    }

    /// The studio's key is raised for the ground, so that the shadow stays in a picture that is framed on the model.
    pub fn key_for_ground(&self, up: DVec3) -> Key {
        match (&self.surround, self.key) {
            (Surround::Studio(_), Key::Toward(toward)) => Key::Toward((toward + up * 1.2).normalize()),
            (_, key) => key,
        }
    }

    fn from_file(stage: &Stage, look: &Look) -> Self {
        let (scene, eye) = (stage.scene, stage.camera.eye());
        let mut lamps: Vec<_> =
            scene.lights.iter().map(|posed| Lamp::new(&scene.scene().lights[posed.light], posed, eye)).collect();
        let (centre, radius) = scene.sphere().unwrap_or((eye, 1.0));
        lamps.sort_by(|a, b| b.strength(centre - eye, radius).total_cmp(&a.strength(centre - eye, radius)));
        let key = lamps.first().map_or(Key::Toward(look.unit_up()), |lamp| match lamp.position {
            Some(position) => Key::At(position + eye),
            None => Key::Toward(lamp.backward.as_dvec3().normalize_or(DVec3::Y)),
        });
        Self { surround: Surround::Ambient(look.ambient), lamps, key }
    }
}

crate::shader!(
    impl Surround<'_> {
        /// What a white matte surface returns, where `key` of the key light reaches it.
        pub fn diffuse<L: Lanes>(&self, normal: Vec3x<L>, key: F32<L>) -> Vec3x<L> {
            match self {
                Self::Ambient(share) => (*share).wide(),
                Self::Studio(studio) => out_of_line!(L, move studio.diffuse(normal, key)).wide(),
                Self::Picture(picture) => picture.gathered(normal, 1.0.wide(), key),
            }
        }

        /// The light that a surface of some roughness reflects toward the eye, before Fresnel's term.
        pub fn reflected<L: Lanes>(&self, normal: Vec3x<L>, to_eye: Vec3x<L>, roughness: F32<L>, key: F32<L>) -> Vec3x<L> {
            // The middle of the lobe leans from the mirror's direction to the normal as a surface roughens.
            let direction = (-to_eye).reflect(normal).lerp(normal, roughness * roughness).normalize();
            match self {
                Self::Ambient(_) => 0.0.wide(),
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
