//! glTF's metallic-roughness material at a fragment, from its factors and maps.

use super::surface::{Surface, VertexColor};
use crate::pipeline::{Fragment, Vertex};
use crate::render::assets::maps::ScalarSource;
use crate::simd::{F32, Lanes, Vec2x, Vec3x, Vec4x, Widen};

crate::varyings!(
    pub struct Point<L: Lanes> {
        pub normal: Vec3x<L>,
        tangent: Option<Vec4x<L>>,
        /// The instance's, for a volume.
        pub scale: Option<F32<L>>,
        pub vertex_color: VertexColor<L>,
    }
);

#[derive(Clone, Copy)]
pub struct MaterialInputs<L: Lanes> {
    pub base: Vec4x<L>,
    pub metallic: F32<L>,
    pub roughness: F32<L>,
    pub occlusion: F32<L>,
    pub emission: Vec3x<L>,
    /// Unit, and on the side that is seen.
    pub normal: Vec3x<L>,
}

crate::shader!(
    impl Surface<'_> {
        /// With `matte`, it has only what the base colour and the plain normal need.
        pub fn point<L: Lanes>(&self, vertex: &Vertex<L>, matte: bool) -> Point<L> {
            let mut tangent = None;
            let needs_tangent = self.maps.normal.is_some() || self.maps.has_coat_normal() || self.material.anisotropy > 0.0;
            if !matte && needs_tangent && !self.primitive.tangents.is_empty() {
                let local = vertex.get(&self.primitive.tangents);
                let along = vertex.instance_field(self.instances, |instance| &instance.tangent_matrix) * local.xyz();
                tangent = Some(along.extend(if self.mirrored { -local.w } else { local.w }));
            }
            let scale = if self.material.thickness > 0.0 { Some(vertex.instance_field(self.instances, |instance| &instance.scale)) } else { None };
            Point { normal: self.normal(vertex), tangent, scale, vertex_color: self.vertex_color(vertex) }
        }

        /// The mapped occlusion, roughness or metalness, which are 0, 1 and 2.
        fn scalar<L: Lanes>(&self, which: usize, fragment: &Fragment<L>) -> F32<L> {
            let (map, channel) = match self.maps.sources[which] {
                ScalarSource::One => (None, 0),
                ScalarSource::BaseAlpha => (self.maps.base, 3),
                ScalarSource::NormalAlpha => (self.maps.normal, 3),
                ScalarSource::EmissiveAlpha => (self.maps.emissive, 3),
                ScalarSource::Packed => (self.maps.packed, which),
                ScalarSource::Own => (self.maps.occlusion, 0),
            };
            fragment.lookup_channel(map.unwrap_or(usize::MAX), channel)
        }

        pub fn inputs<L: Lanes>(&self, point: &Point<L>, fragment: &Fragment<L>) -> MaterialInputs<L> {
            let (material, maps, vertex_color) = (self.material, self.maps, &point.vertex_color);
            let (base, bump, glow) = (self.sample(&maps.base, fragment), self.sample(&maps.normal, fragment), self.sample(&maps.emissive, fragment));
            let bump = if maps.normal.is_some() { Some(bump.xyz()) } else { None };
            MaterialInputs {
                occlusion: 1.0 + material.occlusion_strength * (self.scalar(0, fragment) - 1.0),
                roughness: material.roughness.clamp(0.0, 1.0) * self.scalar(1, fragment),
                metallic: material.metallic.clamp(0.0, 1.0) * self.scalar(2, fragment),
                base: self.base_color(base, vertex_color),
                emission: glow.xyz() * material.emissive,
                normal: self.facing(point.bumped(bump, material.normal_scale), fragment),
            }
        }
    }

    impl<L: Lanes> MaterialInputs<L> {
        /// The cosine between the normal and the direction to the eye.
        pub fn n_dot_v(&self, to_eye: Vec3x<L>) -> F32<L> {
            self.normal.dot(to_eye).abs().min(1.0)
        }
    }

    impl<L: Lanes> Point<L> {
        /// A direction in the surface, from its parts along the tangent and the bitangent. Zero if there are none.
        pub fn on_surface(&self, direction: Vec2x<L>) -> Vec3x<L> {
            let Some(tangent) = self.tangent else { return 0.0.wide() };
            let along = tangent.xyz().normalize();
            along * direction.x + self.normal.normalize().cross(along) * (tangent.w * direction.y)
        }

        /// The unit normal, bent by a normal map's value.
        pub fn bumped(&self, mapped: Option<Vec3x<L>>, scale: f32) -> Vec3x<L> {
            let normal = self.normal.normalize();
            let (Some(tangent), Some(mapped)) = (self.tangent, mapped) else { return normal };
            let (along, bump) = (tangent.xyz().normalize(), mapped * 2.0 - 1.0);
            let across = normal.cross(along) * (tangent.w * (bump.y * scale));
            (along * (bump.x * scale) + across + normal * bump.z).normalize()
        }
    }
);
