//! A shader made of two plain closures, which the wide functions call lane by lane.
//!
//! Wide values are laid out in memory a component at a time, so the loop over lanes is one that the compiler can
//! vectorise once the closure is inlined.

use bytemuck::Zeroable;
use glam::{Vec2, Vec3, Vec4};

use super::{Derivatives, Flat, Fragment, Output, Shader, Varyings, Vertex};
use crate::pipeline::PipelineError;
use crate::simd::{F32, I32, InstructionSet, Lanes, Mask, Row, Vec2x, Vec3x, Vec4x, Widen, dispatch, parts, parts_mut};
use crate::texture::{DepthTexture, Sampler, Texture, Uv};

/// A [`Shader`] from one closure for a vertex and one for a pixel, on plain glam values.
///
/// The first returns a clip-space position and some [`PlainVaryings`]. The second gets those, interpolated, and
/// returns a [`PlainOutput`]. Either may be called any number of times, on any thread.
///
/// ```
/// use rastrum::prelude::*;
///
/// let corners = [(Vec2::new(-1.0, -1.0), 0.0), (Vec2::new(3.0, -1.0), 2.0), (Vec2::new(-1.0, 3.0), 0.0)];
/// let shader = ClosureShader::new(
///     &corners,
///     |&(position, red), _| (position.extend(0.5).extend(1.0), red),
///     |red, pixel| (pixel.position.y < 1.0).then_some(Vec3::new(red, 0.0, 1.0)),
/// );
///
/// let mut frame = Framebuffer::new(1, 2)?;
/// let mut pass = frame.clear(Vec4::ZERO);
/// pass.draw(shader, Draw::new(Topology::Triangles, 3))?;
/// pass.finish()?;
/// assert_eq!(frame.rgba8(), [188, 0, 255, 255, 0, 0, 0, 0]);
/// # Ok::<(), PipelineError>(())
/// ```
///
/// Arithmetic on `f32`, `Vec2` and `Vec3` is vectorised; write `#[inline(always)]` before a long closure to keep it
/// so. A closure that reads a texture, does sums on a `Vec4` or calls `libm` goes a pixel at a time. glam's `length`
/// and `normalize` call `libm`, and `v.length_squared().sqrt()` does not.
#[derive(Clone, Copy)]
pub struct ClosureShader<'a, T, PerVertex, PerPixel> {
    vertices: &'a [T],
    per_vertex: PerVertex,
    per_pixel: PerPixel,
}

/// Which vertex a closure is called for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VertexId {
    /// Its place in the slice of vertices, and so in any other slice of the same length.
    pub index: usize,
    /// The instance's number.
    pub instance: usize,
}

/// The pixel that a closure is called for.
#[derive(Clone, Copy, Debug)]
pub struct Pixel {
    /// See [`Fragment::position`].
    pub position: Vec2,
    /// See [`Fragment::w`].
    pub w: f32,
    /// Whether the primitive faces the viewer.
    pub front_facing: bool,
    set: InstructionSet,
}

/// These run the wide sampler for one pixel, so they give the same bits as it does, and use one of its 16 lanes.
impl Pixel {
    /// As [`Texture::sample`]. The vertex closure passes the coordinates as `Derivatives::of(uv)`.
    pub fn sample(&self, texture: &Texture, sampler: &Sampler, uv: Derivatives<Vec2>) -> Vec4 {
        dispatch!(self.set, B => {
            let uv = Uv::<B> { at: uv.value.wide(), dx: uv.dx.wide(), dy: uv.dy.wide() };
            first_lane::<B, Vec4>(texture.sample(sampler, uv))
        })
    }

    /// As [`Texture::sample_level`].
    pub fn sample_level(&self, texture: &Texture, sampler: &Sampler, at: Vec2, level: f32) -> Vec4 {
        dispatch!(self.set, B => first_lane::<B, Vec4>(texture.sample_level(sampler, at.wide(), level)))
    }

    /// As [`DepthTexture::compare`].
    pub fn compare(&self, texture: &DepthTexture, sampler: &Sampler, at: Vec2, depth: f32) -> f32 {
        dispatch!(self.set, B => first_lane::<B, f32>(texture.compare(sampler, at.wide(), depth.wide())))
    }
}

#[inline(always)]
fn first_lane<L: Lanes, V: PlainVaryings>(wide: V::Wide<L>) -> V {
    V::get(&V::spill(wide), 0)
}

impl<'a, T, PerVertex, PerPixel> ClosureShader<'a, T, PerVertex, PerPixel> {
    /// A shader over `vertices`. If a draw names one past their end, its pass returns an error.
    pub fn new<V: PlainVaryings, O: PlainOutput>(vertices: &'a [T], per_vertex: PerVertex, per_pixel: PerPixel) -> Self
    where
        PerVertex: Fn(&T, VertexId) -> (Vec4, V),
        PerPixel: Fn(V, Pixel) -> O,
    {
        Self { vertices, per_vertex, per_pixel }
    }

    /// Both results, of which the optimiser keeps the one that the caller takes.
    #[inline(always)]
    fn each_vertex<L: Lanes, V: PlainVaryings>(&self, vertex: &Vertex<L>) -> (Vec4x<L>, V::Wide<L>)
    where
        PerVertex: Fn(&T, VertexId) -> (Vec4, V),
    {
        let (ids, mut results) = (<(u32, u32)>::spill((vertex.index, vertex.instance)), <(Vec4, V)>::zeroed());
        for lane in 0..L::COUNT {
            let (index, instance) = <(u32, u32)>::get::<L>(&ids, lane);
            let id = VertexId { index: index as usize, instance: instance as usize };
            match self.vertices.get(id.index) {
                Some(value) => (self.per_vertex)(value, id).set::<L>(&mut results, lane),
                None => _ = vertex.fault.set(PipelineError::IndexOutOfRange { index, len: self.vertices.len() }),
            }
        }
        <(Vec4, V)>::fill(&results)
    }

    /// The outputs, and where they are discarded.
    #[inline(always)]
    fn each_pixel<L: Lanes, V: PlainVaryings, O: PlainOutput>(
        &self,
        varyings: V::Wide<L>,
        fragment: &Fragment<L>,
    ) -> (O::Wide<L>, Mask<L>)
    where
        PerPixel: Fn(V, Pixel) -> O,
    {
        let facing = fragment.front_facing().select(I32::splat(1), I32::splat(0));
        let inputs = <(V, Vec2, f32, u32)>::spill((varyings, fragment.position(), fragment.w(), facing));
        let mut results = <(O::Value, u32)>::zeroed();
        for lane in 0..L::COUNT {
            let (varyings, position, w, facing) = <(V, Vec2, f32, u32)>::get::<L>(&inputs, lane);
            let pixel = Pixel { position, w, front_facing: facing != 0, set: L::SET };
            let kept = (self.per_pixel)(varyings, pixel).kept();
            (kept.unwrap_or_default(), u32::from(kept.is_some())).set::<L>(&mut results, lane);
        }
        let (value, kept) = <(O::Value, u32)>::fill(&results);
        (O::output(value), kept.eq(0))
    }
}

crate::shader!(
    impl<T: Sync, V: PlainVaryings, O: PlainOutput, PerVertex, PerPixel> Shader
        for ClosureShader<'_, T, PerVertex, PerPixel>
    where
        PerVertex: Fn(&T, VertexId) -> (Vec4, V) + Send + Sync,
        PerPixel: Fn(V, Pixel) -> O + Send + Sync,
    {
        type Varyings<L: Lanes> = V::Wide<L>;
        type Output<L: Lanes> = O::Wide<L>;

        fn position<L: Lanes>(&self, vertex: &Vertex<L>) -> Vec4x<L> {
            self.each_vertex(vertex).0
        }

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> V::Wide<L> {
            self.each_vertex(vertex).1
        }

        fn fragment<L: Lanes>(&self, varyings: V::Wide<L>, fragment: &Fragment<L>) -> O::Wide<L> {
            self.each_pixel::<L, V, O>(varyings, fragment).0
        }

        fn discard<L: Lanes>(&self, varyings: V::Wide<L>, fragment: &Fragment<L>) -> Mask<L> {
            if O::MAY_DISCARD { self.each_pixel::<L, V, O>(varyings, fragment).1 } else { Mask::splat(false) }
        }

        fn may_discard(&self) -> bool {
            O::MAY_DISCARD
        }
    }
);

/// What a vertex closure hands to a pixel closure: `()`, an `f32`, a `Vec2`, `Vec3` or `Vec4`, a `u32` (which is
/// flat), one of them in [`Flat`] or [`Derivatives`], or a tuple of up to six.
pub trait PlainVaryings: Copy {
    #[doc(hidden)]
    type Wide<L: Lanes>: Varyings<L>;
    /// The wide value in memory, where single lanes can be reached.
    #[doc(hidden)]
    type Spilled<L: Lanes>;

    #[doc(hidden)]
    fn zeroed<L: Lanes>() -> Self::Spilled<L>;
    #[doc(hidden)]
    fn spill<L: Lanes>(wide: Self::Wide<L>) -> Self::Spilled<L>;
    #[doc(hidden)]
    fn fill<L: Lanes>(spilled: &Self::Spilled<L>) -> Self::Wide<L>;
    #[doc(hidden)]
    fn get<L: Lanes>(spilled: &Self::Spilled<L>, lane: usize) -> Self;
    #[doc(hidden)]
    fn set<L: Lanes>(self, spilled: &mut Self::Spilled<L>, lane: usize);
}

/// One word for each lane.
pub struct Words<L: Lanes>(L::Each<Row>);

macro_rules! numbers {
    ($($plain:ty => $wide:ident),*) => {$(crate::shader!(
        impl PlainVaryings for $plain {
            type Wide<L: Lanes> = $wide<L>;
            type Spilled<L: Lanes> = Words<L>;

            fn zeroed<L: Lanes>() -> Words<L> {
                Words(Zeroable::zeroed())
            }
            fn spill<L: Lanes>(wide: $wide<L>) -> Words<L> {
                let mut words = Words::<L>(Zeroable::zeroed());
                wide.store(parts_mut(&mut words.0));
                words
            }
            fn fill<L: Lanes>(words: &Words<L>) -> $wide<L> {
                $wide::load(parts(&words.0))
            }
            fn get<L: Lanes>(words: &Words<L>, lane: usize) -> Self {
                parts(&words.0)[lane]
            }
            fn set<L: Lanes>(self, words: &mut Words<L>, lane: usize) {
                parts_mut(&mut words.0)[lane] = self;
            }
        }
    );)*};
}

numbers!(f32 => F32, u32 => I32);

/// A value made of parts. The brackets hold how its plain form and its wide form are built from them.
macro_rules! group {
    (<$($generic:ident),*> $plain:ty => $wide:ty, [$($new:tt)*] [$($new_wide:tt)*] $($number:tt $field:tt: $part:ty),*) => {
        #[allow(unused_variables, clippy::unused_unit, reason = "there may be no parts")]
        impl<$($generic: PlainVaryings),*> PlainVaryings for $plain {
            type Wide<L: Lanes> = $wide;
            type Spilled<L: Lanes> = ($(<$part as PlainVaryings>::Spilled<L>,)*);

            #[inline(always)]
            fn zeroed<L: Lanes>() -> Self::Spilled<L> {
                ($(<$part as PlainVaryings>::zeroed::<L>(),)*)
            }
            #[inline(always)]
            fn spill<L: Lanes>(wide: $wide) -> Self::Spilled<L> {
                ($(<$part>::spill::<L>(wide.$field),)*)
            }
            #[inline(always)]
            fn fill<L: Lanes>(spilled: &Self::Spilled<L>) -> $wide {
                group!(@build [$($new_wide)*] $($field: <$part>::fill::<L>(&spilled.$number)),*)
            }
            #[inline(always)]
            fn get<L: Lanes>(spilled: &Self::Spilled<L>, lane: usize) -> Self {
                group!(@build [$($new)*] $($field: <$part>::get::<L>(&spilled.$number, lane)),*)
            }
            #[inline(always)]
            fn set<L: Lanes>(self, spilled: &mut Self::Spilled<L>, lane: usize) {
                $(self.$field.set::<L>(&mut spilled.$number, lane);)*
            }
        }
    };
    (tuple $($number:tt $part:ident)*) => {
        group!(<$($part),*> ($($part,)*) => ($($part::Wide<L>,)*), [] [] $($number $number: $part),*);
    };
    (@build [] $($field:tt: $value:expr),*) => { ($($value,)*) };
    (@build [$function:path, call] $($field:tt: $value:expr),*) => { $function($($value),*) };
    (@build [$name:ident] $($field:tt: $value:expr),*) => { $name { $($field: $value),* } };
}

group!(<> Vec2 => Vec2x<L>, [Vec2] [Vec2x] 0 x: f32, 1 y: f32);
group!(<> Vec3 => Vec3x<L>, [Vec3] [Vec3x] 0 x: f32, 1 y: f32, 2 z: f32);
group!(<> Vec4 => Vec4x<L>, [Vec4::new, call] [Vec4x] 0 x: f32, 1 y: f32, 2 z: f32, 3 w: f32);
group!(<T> Flat<T> => Flat<T::Wide<L>>, [Flat, call] [Flat, call] 0 0: T);
group!(<T> Derivatives<T> => Derivatives<T::Wide<L>>, [Derivatives] [Derivatives] 0 value: T, 1 dx: T, 2 dy: T);
group!(tuple);
group!(tuple 0 A 1 B);
group!(tuple 0 A 1 B 2 C);
group!(tuple 0 A 1 B 2 C 3 D);
group!(tuple 0 A 1 B 2 C 3 D 4 E);
group!(tuple 0 A 1 B 2 C 3 D 4 E 5 F);

/// What a pixel closure returns: a linear colour (a `Vec4`, or an opaque `Vec3`), a `u32` id, a tuple with one for
/// each of up to four attachments, or `()` for depth alone.
///
/// Wrap it in an `Option` to discard pixels with `None`. Only such closures pay for discarding.
pub trait PlainOutput {
    #[doc(hidden)]
    type Value: PlainVaryings + Default;
    #[doc(hidden)]
    type Wide<L: Lanes>: Output<L>;
    #[doc(hidden)]
    const MAY_DISCARD: bool;

    #[doc(hidden)]
    fn kept(self) -> Option<Self::Value>;
    #[doc(hidden)]
    fn output<L: Lanes>(value: <Self::Value as PlainVaryings>::Wide<L>) -> Self::Wide<L>;
}

macro_rules! outputs {
    ($(<$($part:ident),*> $plain:ty => $kept_type:ty, $wide:ty, $discards:expr,
        |$this:pat_param| $kept:expr, |$value:pat_param| $output:expr;)*) => {$(
        impl<$($part: PlainOutput),*> PlainOutput for $plain {
            type Value = $kept_type;
            type Wide<L: Lanes> = $wide;
            const MAY_DISCARD: bool = $discards;

            #[inline(always)]
            #[allow(clippy::let_unit_value, reason = "`()` is one of the outputs")]
            fn kept(self) -> Option<Self::Value> {
                let $this = self;
                $kept
            }
            #[inline(always)]
            fn output<L: Lanes>($value: <Self::Value as PlainVaryings>::Wide<L>) -> $wide {
                $output
            }
        }
    )*};
    (tuple $($number:tt $part:ident)*) => {
        outputs!(<$($part),*> ($($part,)*) => ($($part::Value,)*), ($($part::Wide<L>,)*), $($part::MAY_DISCARD)||*,
            |parts| Some(($(parts.$number.kept()?,)*)), |parts| ($($part::output::<L>(parts.$number),)*););
    };
}

outputs! {
    <> () => (), (), false, |nothing| Some(nothing), |nothing| nothing;
    <> u32 => u32, I32<L>, false, |id| Some(id), |id| id;
    <> Vec3 => Vec3, Vec4x<L>, false, |color| Some(color), |color| color.extend(1.0);
    <> Vec4 => Vec4, Vec4x<L>, false, |color| Some(color), |color| color;
    <O> Option<O> => O::Value, O::Wide<L>, true, |output| output?.kept(), |value| O::output::<L>(value);
}
outputs!(tuple 0 A 1 B);
outputs!(tuple 0 A 1 B 2 C);
outputs!(tuple 0 A 1 B 2 C 3 D);
