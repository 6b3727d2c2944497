//! The shading modes that need only the base colour and the normal.

use glam::Mat4;

use super::scalars::{ColorAndScalars, ScalarVaryings};
use super::surface::{Surface, Uvs, VertexColor};
use crate::pipeline::{Fragment, Lookups, Shader, Vertex};
use crate::render::assets::maps::UV_SETS;
use crate::render::lighting::{AMBIENT, DIRECT};
use crate::render::look::Shading;
use crate::simd::{Lanes, Mask, Vec3x, Vec4x};

/// Unlit, Lambert under the headlight, or normals as colours.
pub struct Matte<'a> {
    pub surface: Surface<'a>,
    pub shading: Shading,
    /// Whether emitted light is added, as glTF asks for points and lines that have no normals.
    pub emits: bool,
}

crate::shader!(
    impl Shader for Matte<'_> {
        type Varyings<L: Lanes> = (Uvs<L>, Option<Vec3x<L>>, VertexColor<L>, ScalarVaryings<L>);
        type Output<L: Lanes> = ColorAndScalars<L>;

        fn clip_from_local(&self, instance: usize) -> Option<Mat4> {
            self.surface.matrix(instance)
        }

        fn position<L: Lanes>(&self, vertex: &Vertex<L>) -> Vec4x<L> {
            self.surface.position(vertex)
        }

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> Self::Varyings<L> {
            let surface = &self.surface;
            let needs_normal = self.shading != Shading::Unlit && !surface.primitive.normals.is_empty();
            let normal = if needs_normal { Some(surface.normal(vertex)) } else { None };
            (surface.uvs(vertex, if self.emits { UV_SETS } else { surface.maps.base.iter().len() }), normal, surface.vertex_color(vertex), surface.scalar_varyings(vertex))
        }

        fn may_discard(&self) -> bool {
            self.surface.may_discard()
        }

        fn lookups<'a>(&'a self, lookups: &mut Lookups<'a>) {
            self.surface.look_up(!self.emits, lookups);
        }

        fn discard<L: Lanes>(&self, (.., vertex_color, scalars): Self::Varyings<L>, fragment: &Fragment<L>) -> Mask<L> {
            self.surface.discarded(&vertex_color, &scalars, fragment)
        }

        fn fragment<L: Lanes>(&self, (_, normal, vertex_color, scalars): Self::Varyings<L>, fragment: &Fragment<L>) -> ColorAndScalars<L> {
            self.surface.with_scalars(self.color(normal, vertex_color, fragment), &scalars, fragment)
        }
    }

    impl Matte<'_> {
        fn color<L: Lanes>(&self, normal: Option<Vec3x<L>>, vertex_color: VertexColor<L>, fragment: &Fragment<L>) -> Vec4x<L> {
            let surface = &self.surface;
            let base = surface.base_color(surface.sample(&surface.maps.base, fragment), &vertex_color);
            if self.emits {
                let emission = surface.sample(&surface.maps.emissive, fragment).xyz() * surface.material.emissive;
                return surface.output(base.xyz() + emission, base);
            }
            let Some(normal) = normal else { return surface.output(base.xyz(), base) };
            let normal = surface.facing(normal, fragment);
            if self.shading == Shading::Normals {
                return surface.output(normal.normalize() * 0.5 + 0.5, base);
            }
            let lit = (normal.dot(surface.view.light * DIRECT) / normal.length()).max(0.0);
            surface.output(surface.view.tone.apply(base.xyz() * (lit + AMBIENT)), base)
        }
    }
);
