//! What the built-in shaders share: a primitive's vertices, its base colour and its alpha.

use glam::Mat4;

use super::{Peel, ScalarVaryings, View};
use crate::pipeline::{Fragment, Lookups, Vertex};
use crate::render::assets::PreparedMesh;
use crate::render::assets::maps::BoundMaps;
use crate::render::assets::opacity::cheapest_mode;
use crate::render::prepared::Instance;
use crate::scene::{AlphaMode, Material, Primitive, PrimitiveKind};
use crate::simd::{F32, Lanes, Mask, Vec3x, Vec4x, Widen};
use crate::texture::Uv;

/// One primitive of one group of instances.
#[derive(Clone, Copy)]
pub struct Surface<'a> {
    pub primitive: &'a Primitive,
    /// Its mesh, and its number there.
    pub mesh: &'a PreparedMesh,
    pub index: usize,
    pub material: &'a Material,
    /// The material's, or a cheaper one that draws the same.
    pub alpha_mode: AlphaMode,
    /// No part of it has less alpha.
    pub least_alpha: f32,
    pub maps: &'a BoundMaps,
    pub clip_from_local: &'a [Mat4],
    pub instances: &'a [Instance],
    pub mirrored: bool,
    pub view: &'a View,
    /// Set while drawing what lies beyond glass.
    pub peel: Option<&'a Peel<'a>>,
}

impl Surface<'_> {
    pub fn matrix(&self, instance: usize) -> Option<Mat4> {
        self.clip_from_local.get(instance).copied()
    }

    /// For passes that cannot blend: a blended surface exists where its alpha reaches `cutoff`.
    pub fn alpha_tested(self, cutoff: f32) -> Self {
        match self.alpha_mode {
            AlphaMode::Blend => Self { alpha_mode: cheapest_mode(AlphaMode::Mask(cutoff), self.least_alpha), ..self },
            _ => self,
        }
    }

    pub fn is_lit(&self) -> bool {
        !self.material.unlit && !self.primitive.normals.is_empty()
    }

    /// Whether light passes through it, other than by its alpha. None passes through metal.
    pub fn transmits(&self) -> bool {
        let is_metal = self.material.metallic >= 1.0 && self.material.metallic_roughness_map.is_none();
        self.is_lit() && self.material.transmission > 0.0 && !is_metal
    }

    /// Whether it shifts or blurs what is seen through it.
    pub fn refracts(&self) -> bool {
        let Material { ior, thickness, roughness, .. } = *self.material;
        let is_whole = self.alpha_mode != AlphaMode::Blend && self.primitive.kind == PrimitiveKind::Triangles;
        self.transmits() && is_whole && ior > 1.0 && thickness.max(roughness) > 0.0
    }
}

crate::varyings!(
    /// The coordinates of the maps. Only lookups read them, so a fragment function should not pass them around.
    pub struct Uvs<L: Lanes> {
        first: Option<Uv<L>>,
        second: Option<Uv<L>>,
        third: Option<Uv<L>>,
    }
);

crate::varyings!(
    /// The vertex colour.
    pub struct VertexColor<L: Lanes> {
        color: Option<Vec3x<L>>,
        /// Left out where it cannot matter.
        alpha: Option<F32<L>>,
    }
);

crate::shader!(
    impl Surface<'_> {
        pub fn position<L: Lanes>(&self, vertex: &Vertex<L>) -> Vec4x<L> {
            vertex.get_instance(self.clip_from_local) * vertex.get(&self.primitive.positions).extend(1.0)
        }

        pub fn normal<L: Lanes>(&self, vertex: &Vertex<L>) -> Vec3x<L> {
            vertex.instance_field(self.instances, |instance| &instance.normal_matrix) * vertex.get(&self.primitive.normals)
        }

        /// The coordinates for the first `count` of the sets that the maps use. The base map's set is the first.
        pub fn uvs<L: Lanes>(&self, vertex: &Vertex<L>, count: usize) -> Uvs<L> {
            Uvs { first: self.uv(vertex, 0, count), second: self.uv(vertex, 1, count), third: self.uv(vertex, 2, count) }
        }

        pub fn vertex_color<L: Lanes>(&self, vertex: &Vertex<L>) -> VertexColor<L> {
            let colors = &self.primitive.colors;
            let (mut color, mut alpha) = (None, None);
            if !colors.is_empty() {
                let fetched = vertex.get(colors);
                (color, alpha) = (Some(fetched.xyz()), (self.alpha_mode != AlphaMode::Opaque).then_some(fetched.w));
            }
            VertexColor { color, alpha }
        }

        fn uv<L: Lanes>(&self, vertex: &Vertex<L>, slot: usize, used: usize) -> Option<Uv<L>> {
            let set = self.maps.uv_sets.get(slot).filter(|_| slot < used)?;
            let values = self.primitive.uv_sets.get(*set).filter(|values| !values.is_empty());
            Some(Uv::new(if let Some(values) = values { vertex.get(values) } else { 0.0.wide() }))
        }

        /// Lists the reads of the maps.
        pub fn look_up<'a>(&'a self, only_base: bool, lookups: &mut Lookups<'a>) {
            for map in if only_base || lookups.for_discard() { self.maps.only_base() } else { &self.maps.all } {
                let texture = map.texture.get().expect("a frame makes its textures first");
                lookups.sample_transformed(texture, &map.sampler, map.uv, map.transform.as_ref());
            }
            lookups.alone_read_uvs();
            if self.primitive.colors.is_empty() && self.peel.is_none() {
                lookups.discard_by_alpha_alone();
            }
        }

        /// A map's value, or all ones if there is none.
        pub fn sample<L: Lanes>(&self, map: &Option<usize>, fragment: &Fragment<L>) -> Vec4x<L> {
            fragment.lookup(map.unwrap_or(usize::MAX))
        }

        /// The base colour, from the base map's value. Its alpha is the material's own, whatever the alpha mode.
        pub fn base_color<L: Lanes>(&self, mapped: Vec4x<L>, vertex_color: &VertexColor<L>) -> Vec4x<L> {
            let color = mapped * self.material.base_color;
            if let Some(tint) = vertex_color.color { color * tint.extend(vertex_color.alpha.unwrap_or(F32::splat(1.0))) } else { color }
        }

        /// A shader's output, from its colour and the base colour's alpha.
        pub fn output<L: Lanes>(&self, color: Vec3x<L>, base: Vec4x<L>) -> Vec4x<L> {
            color.extend(if self.alpha_mode == AlphaMode::Blend { base.w } else { 1.0.wide() })
        }

        pub fn is_masked(&self) -> bool {
            matches!(self.alpha_mode, AlphaMode::Mask(_))
        }

        pub fn masked_out<L: Lanes>(&self, vertex_color: &VertexColor<L>, fragment: &Fragment<L>) -> Mask<L> {
            let AlphaMode::Mask(cutoff) = self.alpha_mode else { return false.wide() };
            self.base_color(self.sample(&self.maps.base, fragment), vertex_color).w.lt(cutoff)
        }

        pub fn may_discard(&self) -> bool {
            self.is_masked() || self.peel.is_some()
        }

        /// What the mask cuts out, and what is peeled away.
        pub fn discarded<L: Lanes>(&self, vertex_color: &VertexColor<L>, scalars: &ScalarVaryings<L>, fragment: &Fragment<L>) -> Mask<L> {
            let masked_out = self.masked_out(vertex_color, fragment);
            if let Some(peel) = self.peel { masked_out | peel.removes(self, self.distance(scalars, fragment), fragment) } else { masked_out }
        }

        /// A normal on the side that is seen.
        pub fn facing<L: Lanes>(&self, normal: Vec3x<L>, fragment: &Fragment<L>) -> Vec3x<L> {
            if self.material.double_sided { fragment.front_facing().select(normal, -normal) } else { normal }
        }
    }
);
