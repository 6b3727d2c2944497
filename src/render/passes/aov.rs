//! Arbitrary output variables (AOVs): depth, normals and part ids, from one pass with one sample a pixel.

use std::marker::PhantomData;

use glam::{Mat4, Vec4};

use crate::pipeline::{Draw, Fragment, Framebuffer, Lookups, Output, PipelineError, Shader, Vertex};
use crate::render::shaders::{ColorAndScalars, ScalarVaryings, Surface, Uvs, VertexColor};
use crate::scene::PrimitiveKind;
use crate::simd::{I32, Lanes, Mask, Vec3x, Vec4x};

/// Less alpha than half an 8-bit level leaves no trace in the picture, so it leaves none here.
const FAINTEST: f32 = 0.5 / 255.0;

pub fn draw<'a, V: Values>(
    surfaces: impl Iterator<Item = (Surface<'a>, Draw<'a>)>,
    target: &mut Framebuffer,
) -> Result<(), PipelineError> {
    let mut pass = target.clear(Vec4::ZERO);
    for (surface, draw) in surfaces {
        pass.draw(AovShader::<V>(surface.alpha_tested(FAINTEST), PhantomData), draw)?;
    }
    pass.finish()
}

/// The view's scalars.
pub struct OnlyScalars;
/// The normal, then those.
pub struct WithNormals;

struct AovShader<'a, V>(Surface<'a>, PhantomData<V>);

crate::shader!(
    /// Which of the values a pass writes. What it leaves out is never worked out.
    pub trait Values: Send + Sync + 'static {
        const HAS_NORMALS: bool;
        type Output<L: Lanes>: Output<L>;

        fn choose<L: Lanes>(normal: Vec3x<L>, scalars: [Option<I32<L>>; 2]) -> Self::Output<L>;
    }

    impl Values for OnlyScalars {
        const HAS_NORMALS: bool = false;
        type Output<L: Lanes> = (Option<I32<L>>, Option<I32<L>>);

        fn choose<L: Lanes>(_: Vec3x<L>, [first, second]: [Option<I32<L>>; 2]) -> Self::Output<L> {
            (first, second)
        }
    }

    impl Values for WithNormals {
        const HAS_NORMALS: bool = true;
        type Output<L: Lanes> = ColorAndScalars<L>;

        fn choose<L: Lanes>(normal: Vec3x<L>, [first, second]: [Option<I32<L>>; 2]) -> Self::Output<L> {
            (normal.extend(1.0), first, second)
        }
    }

    impl<V: Values> Shader for AovShader<'_, V> {
        type Varyings<L: Lanes> = (Uvs<L>, Option<Vec3x<L>>, Option<VertexColor<L>>, ScalarVaryings<L>);
        type Output<L: Lanes> = V::Output<L>;

        fn clip_from_local(&self, instance: usize) -> Option<Mat4> {
            self.0.matrix(instance)
        }

        fn position<L: Lanes>(&self, vertex: &Vertex<L>) -> Vec4x<L> {
            self.0.position(vertex)
        }

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> Self::Varyings<L> {
            let surface = &self.0;
            let normal = if V::HAS_NORMALS && !surface.primitive.normals.is_empty() { Some(surface.normal(vertex)) } else { None };
            let vertex_color = if surface.is_masked() { Some(surface.vertex_color(vertex)) } else { None };
            (surface.uvs(vertex, usize::from(surface.is_masked())), normal, vertex_color, surface.scalar_varyings(vertex))
        }

        fn may_discard(&self) -> bool {
            self.0.is_masked()
        }

        fn lookups<'a>(&'a self, lookups: &mut Lookups<'a>) {
            if lookups.for_discard() {
                self.0.look_up(true, lookups);
            }
        }

        fn discard<L: Lanes>(&self, (_, _, vertex_color, _): Self::Varyings<L>, fragment: &Fragment<L>) -> Mask<L> {
            if let Some(vertex_color) = vertex_color { self.0.masked_out(&vertex_color, fragment) } else { Mask::splat(false) }
        }

        fn fragment<L: Lanes>(&self, (_, normal, _, scalars): Self::Varyings<L>, fragment: &Fragment<L>) -> Self::Output<L> {
            let surface = &self.0;
            let to_eye = surface.view.to_eye(fragment.position());
            let normal = match normal {
                Some(normal) if surface.primitive.kind == PrimitiveKind::Triangles => surface.facing(normal, fragment),
                Some(normal) => normal.dot(to_eye).lt(0.0).select(-normal, normal),
                None => to_eye,
            };
            let length = normal.length();
            let normal = length.gt(0.0).select(normal / length, to_eye);
            V::choose(normal, surface.scalars(&scalars, fragment))
        }
    }
);
