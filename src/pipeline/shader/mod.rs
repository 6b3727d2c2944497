//! The shader trait, and the values that pass in and out of it.

mod attribute;
mod batch;
mod closure;
mod fragment;
mod lookups;
mod macros;
mod plain;
mod program;
mod varyings;
mod vertex;

pub use attribute::Attribute;
pub(super) use batch::{BATCH_BLOCKS, Column, FragmentBatch, Inputs, MAX_OUTPUTS};
pub use closure::{ClosureShader, Pixel, VertexId};
pub(super) use fragment::Kinds;
pub use fragment::{Fragment, Output};
use glam::Mat4;
pub use lookups::Lookups;
pub(super) use lookups::Wanted;
pub use plain::{PlainOutput, PlainVaryings, TexCoord};
pub(super) use program::{Positions, Program, Vertices};
pub use varyings::{Derivatives, Flat, FragmentDepth, VaryingReader, VaryingWriter, Varyings};
pub(super) use varyings::{Layout, VertexValues};
pub use vertex::Vertex;

use crate::simd::{InsideShaderMacro, Lanes, Mask, Vec4x};

/// What a draw computes at its vertices and pixels. Uniforms, vertex data and textures are its plain fields.
///
/// Implement it inside [`shader!`](crate::shader), once for every instruction set. Each function works on many
/// [lanes](crate::simd) at a time, and must depend on nothing but its arguments and the shader's fields: the
/// pipeline calls it as often as it likes, and not at all for what is hidden. Where the signatures below say
/// `L: InsideShaderMacro`, write `L: Lanes`.
///
/// ```
/// use rastrum::prelude::*;
///
/// struct Lambert<'a> {
///     clip_from_local: Mat4,
///     positions: &'a [Vec3],
///     normals: &'a [Vec3],
///     light: Vec3,
///     color: Vec3,
/// }
///
/// rastrum::shader!(
///     impl Shader for Lambert<'_> {
///         type Varyings<L: Lanes> = Vec3x<L>;
///         type Output<L: Lanes> = Vec4x<L>;
///
///         fn position<L: Lanes>(&self, vertex: &Vertex<L>) -> Vec4x<L> {
///             self.clip_from_local * vertex.get(self.positions).extend(1.0)
///         }
///
///         fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> Vec3x<L> {
///             vertex.get(self.normals)
///         }
///
///         fn fragment<L: Lanes>(&self, normal: Vec3x<L>, _: &Fragment<L>) -> Vec4x<L> {
///             let lit = normal.normalize().dot(self.light).max(0.0);
///             (Vec3x::splat(self.color) * (0.2 + 0.8 * lit)).extend(1.0)
///         }
///     }
/// );
///
/// let positions = [Vec3::new(-1.0, -1.0, 0.5), Vec3::new(3.0, -1.0, 0.5), Vec3::new(-1.0, 3.0, 0.5)];
/// let (normals, light, color) = (&[Vec3::Z; 3], Vec3::Z, Vec3::new(1.0, 0.5, 0.0));
/// let shader = Lambert { clip_from_local: Mat4::IDENTITY, positions: &positions, normals, light, color };
///
/// let mut frame = Framebuffer::new(64, 64)?;
/// let mut pass = frame.clear(Vec4::ZERO);
/// pass.draw(shader, Draw::new(Topology::Triangles, 3))?;
/// pass.finish()?;
/// assert_eq!(frame.rgba8()[..4], [255, 188, 0, 255]);
/// # Ok::<(), PipelineError>(())
/// ```
pub trait Shader: Send + Sync {
    /// What [`vertex`](Self::vertex) hands to [`fragment`](Self::fragment): a wide value, or a tuple or
    /// [`varyings!`](crate::varyings) struct of them.
    type Varyings<L: InsideShaderMacro>: Varyings<L>;

    /// A linear colour ([`Vec4x`]) or an id ([`I32`](crate::simd::I32)) for each attachment: one of them, a tuple,
    /// or `()` to write only depth.
    type Output<L: InsideShaderMacro>: Output<L>;

    /// Whether there is a `discard`. Only [`shader!`](crate::shader) sets it, so a shader cannot miss the inlining
    /// that the macro adds.
    #[doc(hidden)]
    const WRITE_THIS_IMPL_INSIDE_THE_SHADER_MACRO: bool;

    /// Whether the fragment functions loop over their lanes, as a [`ClosureShader`]'s do. They then get 16 at a time: the
    /// optimiser keeps that many in registers, where it copies 64 through memory at several times the cost.
    #[doc(hidden)]
    const LOOPS_OVER_LANES: bool = false;

    /// The vertex's place in clip space: y is up, and z runs from w at the near plane to 0 at the far one.
    fn position<L: InsideShaderMacro>(&self, vertex: &Vertex<L>) -> Vec4x<L>;

    /// The vertex's varyings. It runs only for primitives that show.
    fn vertex<L: InsideShaderMacro>(&self, vertex: &Vertex<L>) -> Self::Varyings<L>;

    /// Lists the texture reads whose coordinates are [`Uv`](crate::texture::Uv) varyings, for [`Fragment::lookup`] to give back.
    ///
    /// The colours are those of [`Texture::sample`](crate::texture::Texture::sample), but they are read for hundreds
    /// of pixels at once, so cache misses overlap.
    fn lookups<'a>(&'a self, _lookups: &mut Lookups<'a>) {}

    /// The pixel's outputs, from varyings interpolated with perspective.
    fn fragment<L: InsideShaderMacro>(&self, varyings: Self::Varyings<L>, fragment: &Fragment<L>) -> Self::Output<L>;

    /// The pixels to leave out, as an alpha test does. It runs before depth and stencil are written.
    #[inline(always)]
    fn discard<L: InsideShaderMacro>(&self, _varyings: Self::Varyings<L>, _fragment: &Fragment<L>) -> Mask<L> {
        Mask::splat(false)
    }

    /// Whether [`discard`](Self::discard) runs for this draw. By default it does if the shader has one.
    fn may_discard(&self) -> bool {
        Self::WRITE_THIS_IMPL_INSIDE_THE_SHADER_MACRO
    }

    /// A promise that [`position`](Self::position) is this matrix times the position that the draw's
    /// [`Clusters`](super::Clusters) were made from, which lets hidden clusters be skipped.
    fn clip_from_local(&self, _instance: usize) -> Option<Mat4> {
        None
    }
}

crate::shader!(
    impl<S: Shader> Shader for &S {
        type Varyings<L: Lanes> = S::Varyings<L>;
        type Output<L: Lanes> = S::Output<L>;
        const LOOPS_OVER_LANES: bool = S::LOOPS_OVER_LANES;

        fn position<L: Lanes>(&self, vertex: &Vertex<L>) -> Vec4x<L> {
            S::position(self, vertex)
        }

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> Self::Varyings<L> {
            S::vertex(self, vertex)
        }

        fn fragment<L: Lanes>(&self, varyings: Self::Varyings<L>, fragment: &Fragment<L>) -> Self::Output<L> {
            S::fragment(self, varyings, fragment)
        }

        fn discard<L: Lanes>(&self, varyings: Self::Varyings<L>, fragment: &Fragment<L>) -> Mask<L> {
            S::discard(self, varyings, fragment)
        }

        fn lookups<'a>(&'a self, lookups: &mut Lookups<'a>) {
            S::lookups(self, lookups);
        }

        fn may_discard(&self) -> bool {
            S::may_discard(self)
        }

        fn clip_from_local(&self, instance: usize) -> Option<Mat4> {
            S::clip_from_local(self, instance)
        }
    }
);
