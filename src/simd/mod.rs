//! Wide values: many pixels or vertices at once, written once for every instruction set.
//!
//! Shader functions are generic over [`Lanes`]. An [`F32<L>`] holds one `f32` for each lane, a [`Vec3x<L>`]
//! one vector, and the operators mix them freely with plain `f32` and glam values. Lanes cannot branch
//! apart: compare to get a [`Mask`], then [`select`](Mask::select).
//!
//! Every operation here gives the same bits on every CPU, apart from the payload of a NaN.
//!
//! This module is the one home of intrinsics and of `unsafe` code.

mod block;
mod dispatch;
mod gather;
mod grid;
mod isa;
mod lanes;
mod level;
#[doc(hidden)]
pub mod levels;
mod loads;
mod math;
mod matrix;
mod memory;
mod packed;
mod row;
mod scalar;
#[cfg(feature = "cli")]
mod system;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

/// The crate's own kernels mark their functions `#[inline(always)]` by hand, and say so with this bound.
pub(crate) use InsideShaderMacro as Inlined;
pub(crate) use block::{Block, transpose, transpose_quads, transposed_place};
pub(crate) use dispatch::dispatch;
pub use gather::Gather;
pub(crate) use gather::{Field, GatherList, IndexList, gather_by_bytes, gather_field, nibbles_differ, scatter_quads};
pub(crate) use grid::{Grid, Lines, Region};
pub use lanes::Lanes;
pub(crate) use lanes::Ops;
pub use level::InstructionSet;
#[doc(inline)]
pub use levels::Baseline;
pub use matrix::{Mat3x, Mat4x};
pub(crate) use memory::{Pages, prefetch, written_zeros};
pub(crate) use row::{Row, bits_of, parts, parts_mut};
use scalar::InferenceHint;
pub use scalar::{F32, I32, Mask, Select, Widen};
#[cfg(all(feature = "cli", unix))]
pub(crate) use system::has_default_action;
#[cfg(feature = "cli")]
pub(crate) use system::use_one_heap;
pub use vector::{Vec2x, Vec3x, Vec4x};

pub use crate::out_of_line;

/// [`Lanes`] in a function that is inlined into the pipeline's loop. Every wide operation asks for this bound.
///
/// [`shader!`](crate::shader) adds it, with the inlining, wherever its functions say `L: Lanes`. A function that is not
/// inlined is compiled without the instruction set, and pays a call for each operation; this makes that an error.
/// If the compiler suggests adding this bound, move the function into the macro instead.
#[diagnostic::on_unimplemented(
    message = "wide maths must be written inside `rastrum::shader!`",
    label = "outside it, this would run several times slower",
    note = "move this function, and any trait that declares it, into `shader!`, with a parameter `{Self}: Lanes`"
)]
pub trait InsideShaderMacro:
    Lanes
    + InferenceHint<F32<Self>, F32<Self>>
    + InferenceHint<Vec2x<Self>, Vec2x<Self>>
    + InferenceHint<Vec3x<Self>, Vec3x<Self>>
    + InferenceHint<Vec4x<Self>, Vec4x<Self>>
{
}

impl<S: isa::Isa> InsideShaderMacro for lanes::One<S> {}
impl<L: InsideShaderMacro> InsideShaderMacro for lanes::Twice<L> {}
