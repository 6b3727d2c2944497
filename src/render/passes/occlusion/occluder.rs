//! Writes a surface's depth, with its albedo in the lowest bits.

use glam::{Mat4, Vec3};

use crate::pipeline::{Fragment, FragmentDepth, Lookups, Shader, Vertex};
use crate::render::shaders::{Surface, Uvs, VertexColor};
use crate::simd::{I32, Lanes, Mask, Vec4x};

/// The bits that hold the albedo, and their value for white.
pub const ALBEDO: i32 = 31;
const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

pub struct Occluder<'a>(pub Surface<'a>);

crate::shader!(
    impl Shader for Occluder<'_> {
        type Varyings<L: Lanes> = (Uvs<L>, VertexColor<L>, FragmentDepth<L>);
        type Output<L: Lanes> = I32<L>;

        fn clip_from_local(&self, instance: usize) -> Option<Mat4> {
            self.0.matrix(instance)
        }

        fn position<L: Lanes>(&self, vertex: &Vertex<L>) -> Vec4x<L> {
            self.0.position(vertex)
        }

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> Self::Varyings<L> {
            (self.0.uvs(vertex, self.0.maps.only_base().len()), self.0.vertex_color(vertex), FragmentDepth::default())
        }

        fn may_discard(&self) -> bool {
            self.0.is_masked()
        }

        fn lookups<'a>(&'a self, lookups: &mut Lookups<'a>) {
            self.0.look_up(true, lookups);
        }

        fn discard<L: Lanes>(&self, (_, vertex_color, _): Self::Varyings<L>, fragment: &Fragment<L>) -> Mask<L> {
            self.0.masked_out(&vertex_color, fragment)
        }

        fn fragment<L: Lanes>(&self, (_, vertex_color, depth): Self::Varyings<L>, fragment: &Fragment<L>) -> I32<L> {
            let base = self.0.base_color(self.0.sample(&self.0.maps.base, fragment), &vertex_color);
            let albedo = (base.xyz().dot(LUMINANCE).saturate() * ALBEDO as f32 + 0.5).to_i32();
            depth.0.max(1e-30).to_bits() & !ALBEDO | albedo
        }
    }
);
