//! A vertex function's view of its vertices: it fetches what it needs from the shader's own slices.

use std::sync::OnceLock;

use bytemuck::Pod;
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use crate::pipeline::PipelineError;
use crate::simd::{F32, Field, I32, Lanes, Mat3x, Mat4x, Row, Vec2x, Vec3x, Vec4x, Widen, gather_field, prefetch};

/// One vertex for each lane.
///
/// A fetch past the end of a slice makes [`Pass::finish`](crate::pipeline::Pass::finish) return an error.
pub struct Vertex<'a, L: Lanes> {
    pub(super) index: I32<L>,
    pub(super) instance: I32<L>,
    /// The instance, if all lanes share one.
    pub(super) only_instance: Option<usize>,
    /// Some of the vertices that come next, whose values are asked for now so that they arrive in time.
    pub(super) soon: Option<&'a Row>,
    pub(super) fault: &'a OnceLock<PipelineError>,
}

impl<L: Lanes> Vertex<'_, L> {
    /// The vertex's number.
    #[inline(always)]
    pub fn index(&self) -> I32<L> {
        self.index
    }

    /// The instance's number.
    #[inline(always)]
    pub fn instance(&self) -> I32<L> {
        self.instance
    }

    /// This vertex's element of `values`.
    #[inline(always)]
    pub fn get<T: Attribute>(&self, values: &[T]) -> T::Wide<L> {
        self.ask_early(values);
        self.fetch::<T, T>(values, self.index, None, 0)
    }

    /// This instance's element of `values`.
    #[inline(always)]
    pub fn get_instance<T: Attribute>(&self, values: &[T]) -> T::Wide<L> {
        self.fetch::<T, T>(values, self.instance, self.only_instance, 0)
    }

    /// Any element of `values`, such as a joint's matrix.
    #[inline(always)]
    pub fn get_at<T: Attribute>(&self, values: &[T], index: I32<L>) -> T::Wide<L> {
        self.fetch::<T, T>(values, index, None, 0)
    }

    /// One field of this vertex's element of interleaved `values`: `vertex.field(vertices, |v| &v.normal)`.
    ///
    /// # Panics
    /// If `field` returns anything but a part of its argument.
    #[inline(always)]
    pub fn field<V: Pod, T: Attribute>(&self, values: &[V], field: impl Fn(&V) -> &T) -> T::Wide<L> {
        self.ask_early(values);
        self.fetch::<V, T>(values, self.index, None, word_offset(field))
    }

    /// One field of this instance's element of `values`, as [`field`](Self::field) takes it.
    #[inline(always)]
    pub fn instance_field<V: Pod, T: Attribute>(&self, values: &[V], field: impl Fn(&V) -> &T) -> T::Wide<L> {
        self.fetch::<V, T>(values, self.instance, self.only_instance, word_offset(field))
    }

    #[inline(always)]
    fn ask_early<V>(&self, values: &[V]) {
        if let Some(soon) = self.soon {
            soon.0.iter().for_each(|&index| prefetch(values.as_ptr().wrapping_add(index as usize)));
        }
    }

    #[inline(always)]
    fn fetch<V: Pod, T: Attribute>(
        &self,
        values: &[V],
        index: I32<L>,
        shared: Option<usize>,
        offset: usize,
    ) -> T::Wide<L> {
        let (table, stride, count) = (bytemuck::cast_slice::<V, u32>(values), size_of::<V>() / 4, size_of::<T>() / 4);
        if let Some(shared) = shared.filter(|&shared| shared < values.len()) {
            return T::splat(bytemuck::from_bytes(bytemuck::cast_slice(&table[shared * stride + offset..][..count])));
        }
        let (fault, len) = (self.fault, values.len());
        let report = move |index| _ = fault.get_or_init(|| PipelineError::IndexOutOfRange { index, len });
        T::from_words(gather_field::<L, T>(table, Field { stride, offset }, index, &report))
    }
}

#[inline(always)]
fn word_offset<V: Pod, T>(field: impl Fn(&V) -> &T) -> usize {
    let whole = V::zeroed();
    let offset = std::ptr::from_ref(field(&whole)).addr().wrapping_sub(std::ptr::from_ref(&whole).addr());
    assert!(offset < size_of::<V>(), "the closure must return a field of its argument");
    offset / 4
}

/// A value that a vertex function can fetch, and its wide form.
pub trait Attribute: Pod {
    /// One such value for each lane.
    type Wide<L: Lanes>;

    #[doc(hidden)]
    fn from_words<L: Lanes>(quads: [[I32<L>; 4]; 4]) -> Self::Wide<L>;

    #[doc(hidden)]
    fn splat<L: Lanes>(&self) -> Self::Wide<L>;
}

macro_rules! attributes {
    ($($plain:ty => $wide:ty, |$quads:pat_param| $from_words:expr, |$value:pat_param| $splat:expr;)*) => {$(
        impl Attribute for $plain {
            type Wide<L: Lanes> = $wide;

            #[inline(always)]
            fn from_words<L: Lanes>($quads: [[I32<L>; 4]; 4]) -> $wide {
                $from_words
            }

            #[inline(always)]
            fn splat<L: Lanes>(&self) -> $wide {
                let $value = *self;
                $splat
            }
        }
    )*};
}

attributes! {
    i32 => I32<L>, |quads| quads[0][0], |value| I32::splat(value);
    u32 => I32<L>, |quads| quads[0][0], |value| I32::splat(value as i32);
    [u32; 4] => [I32<L>; 4], |quads| quads[0],
        |[a, b, c, d]| [(a as i32).wide(), (b as i32).wide(), (c as i32).wide(), (d as i32).wide()];
    f32 => F32<L>, |quads| F32::from_bits(quads[0][0]), |value| F32::splat(value);
    Vec2 => Vec2x<L>, |quads| Vec4x::from_bits(quads[0]).xy(), |value| value.wide();
    Vec3 => Vec3x<L>, |quads| Vec4x::from_bits(quads[0]).xyz(), |value| value.wide();
    Vec4 => Vec4x<L>, |quads| Vec4x::from_bits(quads[0]), |value| value.wide();
    [f32; 2] => Vec2x<L>, |quads| Vec2::from_words(quads), |value| Vec2::from(value).wide();
    [f32; 3] => Vec3x<L>, |quads| Vec3::from_words(quads), |value| Vec3::from(value).wide();
    [f32; 4] => Vec4x<L>, |quads| Vec4::from_words(quads), |value| Vec4::from(value).wide();
    Mat3 => Mat3x<L>,
        |[[a, b, c, d], [e, f, g, h], [i, ..], _]| Mat3x([
            Vec4x::from_bits([a, b, c, c]).xyz(), Vec4x::from_bits([d, e, f, f]).xyz(), Vec4x::from_bits([g, h, i, i]).xyz(),
        ]),
        |value| value.wide();
    Mat4 => Mat4x<L>,
        |[x, y, z, w]| Mat4x([Vec4x::from_bits(x), Vec4x::from_bits(y), Vec4x::from_bits(z), Vec4x::from_bits(w)]),
        |value| value.wide();
}
