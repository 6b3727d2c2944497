//! glTF's metallic-roughness material.

use glam::{Mat4, Vec3};

use super::surface::{Paint, Surface};
use super::tone::tone_map;
use super::{AMBIENT, DIRECT};
use crate::pipeline::{Fragment, Lookups, Shader, Vertex};
use crate::render::maps::{Source, UV_SETS};
use crate::simd::{F32, Lanes, Mask, Vec3x, Vec4x, Widen};

/// Below this, a point light's highlight would be too small to sample.
const LEAST_ALPHA: f32 = 0.002;
const DIELECTRIC_REFLECTANCE: Vec3 = Vec3::splat(0.04);

pub struct Pbr<'a> {
    pub surface: Surface<'a>,
}

crate::varyings!(
    pub struct Point<L: Lanes> {
        normal: Vec3x<L>,
        tangent: Option<Vec4x<L>>,
        paint: Paint<L>,
    }
);

crate::shader!(
    impl Shader for Pbr<'_> {
        type Varyings<L: Lanes> = Point<L>;
        type Output<L: Lanes> = Vec4x<L>;

        fn clip_from_local(&self, instance: usize) -> Option<Mat4> {
            self.surface.clip_from_local.get(instance).copied()
        }

        fn position<L: Lanes>(&self, vertex: &Vertex<L>) -> Vec4x<L> {
            self.surface.position(vertex)
        }

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> Point<L> {
            let (surface, mut tangent) = (&self.surface, None);
            if surface.maps.normal.is_some() && !surface.primitive.tangents.is_empty() {
                let local = vertex.get(&surface.primitive.tangents);
                let along = vertex.instance_field(surface.instances, |instance| &instance.tangent_matrix) * local.xyz();
                tangent = Some(along.extend(if surface.mirrored { -local.w } else { local.w }));
            }
            Point { normal: surface.normal(vertex), tangent, paint: surface.paint(vertex, UV_SETS) }
        }

        fn may_discard(&self) -> bool {
            self.surface.is_masked()
        }

        fn lookups<'a>(&'a self, lookups: &mut Lookups<'a>) {
            self.surface.look_up(usize::MAX, lookups);
        }

        fn discard<L: Lanes>(&self, point: Point<L>, fragment: &Fragment<L>) -> Mask<L> {
            self.surface.masked_out(&point.paint, fragment)
        }

        fn fragment<L: Lanes>(&self, point: Point<L>, fragment: &Fragment<L>) -> Vec4x<L> {
            let (surface, paint) = (&self.surface, &point.paint);
            let (material, maps) = (surface.material, surface.maps);
            let (base, bump, glow) = (surface.sample(&maps.base, fragment), surface.sample(&maps.normal, fragment), surface.sample(&maps.emissive, fragment));
            let (packed, own) = (surface.sample(&maps.packed, fragment), surface.sample(&maps.occlusion, fragment));
            let spare = [base.w, bump.w, glow.w];
            let occlusion = 1.0 + material.occlusion_strength * (pick(maps.sources[0], spare, packed.x, own.x) - 1.0);
            let roughness = material.roughness * pick(maps.sources[1], spare, packed.y, own.y);
            let metallic = material.metallic * pick(maps.sources[2], spare, packed.z, own.z);
            let base = surface.base_color(base, paint);

            let mut normal = point.normal.normalize();
            if let Some(tangent) = point.tangent {
                let (along, bump) = (tangent.xyz().normalize(), bump.xyz() * 2.0 - 1.0);
                let across = normal.cross(along) * (tangent.w * (bump.y * material.normal_scale));
                normal = (along * (bump.x * material.normal_scale) + across + normal * bump.z).normalize();
            }
            let (normal, to_eye) = (surface.facing(normal, fragment), surface.view.to_eye(fragment.position()));
            let reflected = reflect(base.xyz(), metallic, roughness, normal, to_eye, surface.view.light.wide());
            let color = reflected * DIRECT + base.xyz() * (AMBIENT * occlusion) + glow.xyz() * material.emissive;
            surface.output(tone_map(surface.view.tone_map, color), base)
        }
    }

    fn pick<L: Lanes>(source: Source, [base, normal, emissive]: [F32<L>; 3], packed: F32<L>, own: F32<L>) -> F32<L> {
        match source {
            Source::One => 1.0.wide(),
            Source::BaseAlpha => base,
            Source::NormalAlpha => normal,
            Source::EmissiveAlpha => emissive,
            Source::Packed => packed,
            Source::Own => own,
        }
    }

    /// The BRDF of glTF 2.0's appendix B, times π and the cosine at the light.
    fn reflect<L: Lanes>(base: Vec3x<L>, metallic: F32<L>, roughness: F32<L>, normal: Vec3x<L>, to_eye: Vec3x<L>, to_light: Vec3x<L>) -> Vec3x<L> {
        let (at_light, at_eye, between) = (normal.dot(to_light), normal.dot(to_eye), to_eye.dot(to_light));
        // The half vector is never built: its cosines follow from these three.
        let inverse_length = 1.0 / (2.0 + 2.0 * between).max(1e-12).sqrt();
        let (at_half, grazing) = (((at_light + at_eye) * inverse_length).saturate(), 1.0 - (1.0 + between) * inverse_length);
        let alpha = (roughness * roughness).max(LEAST_ALPHA);
        let (alpha2, lit, seen) = (alpha * alpha, at_light.max(0.0), at_eye.abs());
        let spread = at_half * at_half * (alpha2 - 1.0) + 1.0;
        let shadowing = (lit + alpha2.lerp(1.0, lit * lit).sqrt()) * (seen + alpha2.lerp(1.0, seen * seen).sqrt());
        let specular = alpha2 / (spread * spread * shadowing);
        let squared = grazing * grazing;
        let fresnel = Vec3x::splat(DIELECTRIC_REFLECTANCE).lerp(base, metallic).lerp(1.0, squared * squared * grazing);
        base * (1.0 - fresnel) * ((1.0 - metallic) * lit) + fresnel * (specular * lit)
    }
);
