//! One number or truth value for each lane.

use std::fmt;
use std::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div, DivAssign, Mul, MulAssign,
    Neg, Not, Shl, Shr, Sub, SubAssign,
};

use bytemuck::Zeroable;

use super::block::{Row, parts, parts_mut};
use super::lanes::Lanes;

/// An `f32` for each lane.
#[derive(Clone, Copy)]
pub struct F32<L: Lanes>(pub(super) L::F);

/// An `i32` for each lane. Arithmetic wraps.
#[derive(Clone, Copy)]
pub struct I32<L: Lanes>(pub(super) L::I);

/// A `bool` for each lane.
#[derive(Clone, Copy)]
pub struct Mask<L: Lanes>(pub(super) L::M);

/// A value that can stand for a wide one: `0.5.wide()` is a half in every lane, or in every component of a vector.
///
/// It takes the place of `Into`, which the compiler is free not to inline.
pub trait Widen<Wide> {
    /// The wide value.
    fn wide(self) -> Wide;
}

impl<T> Widen<T> for T {
    #[inline(always)]
    fn wide(self) -> T {
        self
    }
}

macro_rules! operators {
    ($wide:ident, $plain:ty, $splat:ident: $($trait:ident $method:ident $assign_trait:ident $assign:ident $op:ident),*) => {
        impl<L: Lanes> $wide<L> {
            /// The same value in every lane.
            #[inline(always)]
            pub fn splat(value: $plain) -> Self {
                Self(L::$splat(value))
            }
        }
        impl<L: Lanes> Widen<$wide<L>> for $plain {
            #[inline(always)]
            fn wide(self) -> $wide<L> {
                $wide::splat(self)
            }
        }
        $(
            impl<L: Lanes> $trait for $wide<L> {
                type Output = Self;
                #[inline(always)]
                fn $method(self, other: Self) -> Self {
                    Self(L::$op(self.0, other.0))
                }
            }
            impl<L: Lanes> $trait<$plain> for $wide<L> {
                type Output = Self;
                #[inline(always)]
                fn $method(self, other: $plain) -> Self {
                    Self(L::$op(self.0, L::$splat(other)))
                }
            }
            impl<L: Lanes> $trait<$wide<L>> for $plain {
                type Output = $wide<L>;
                #[inline(always)]
                fn $method(self, other: $wide<L>) -> $wide<L> {
                    $wide(L::$op(L::$splat(self), other.0))
                }
            }
            impl<L: Lanes, T: Widen<Self>> $assign_trait<T> for $wide<L> {
                #[inline(always)]
                fn $assign(&mut self, other: T) {
                    self.0 = L::$op(self.0, other.wide().0);
                }
            }
        )*
    };
}

operators!(F32, f32, splat_f:
    Add add AddAssign add_assign add_f, Sub sub SubAssign sub_assign sub_f,
    Mul mul MulAssign mul_assign mul_f, Div div DivAssign div_assign div_f);
operators!(I32, i32, splat_i:
    Add add AddAssign add_assign add_i, Sub sub SubAssign sub_assign sub_i, Mul mul MulAssign mul_assign mul_i,
    BitAnd bitand BitAndAssign bitand_assign and_i, BitOr bitor BitOrAssign bitor_assign or_i,
    BitXor bitxor BitXorAssign bitxor_assign xor_i);
operators!(Mask, bool, splat_m:
    BitAnd bitand BitAndAssign bitand_assign and_m, BitOr bitor BitOrAssign bitor_assign or_m,
    BitXor bitxor BitXorAssign bitxor_assign xor_m);

/// Methods of the form `a.name(b)`, where `b` is wide or plain.
macro_rules! methods {
    ($wide:ident: $($(#[$doc:meta])* $name:ident($a:ident, $b:ident) -> $out:ident = $body:expr;)*) => {
        impl<L: Lanes> $wide<L> {$(
            $(#[$doc])*
            #[inline(always)]
            pub fn $name(self, other: impl Widen<Self>) -> $out<L> {
                let ($a, $b) = (self.0, other.wide().0);
                $out($body)
            }
        )*}
    };
}

methods! { F32:
    /// The lesser; `other` if either is NaN.
    min(a, b) -> F32 = L::min_f(a, b);
    /// The greater; `other` if either is NaN.
    max(a, b) -> F32 = L::max_f(a, b);
    /// Where `self < other`.
    lt(a, b) -> Mask = L::lt_f(a, b);
    /// Where `self <= other`.
    le(a, b) -> Mask = L::le_f(a, b);
    /// Where `self > other`.
    gt(a, b) -> Mask = L::lt_f(b, a);
    /// Where `self >= other`.
    ge(a, b) -> Mask = L::le_f(b, a);
    /// Where `self == other`.
    eq(a, b) -> Mask = L::eq_f(a, b);
}

methods! { I32:
    /// The lesser.
    min(a, b) -> I32 = L::min_i(a, b);
    /// The greater.
    max(a, b) -> I32 = L::max_i(a, b);
    /// Where `self < other`.
    lt(a, b) -> Mask = L::lt_i(a, b);
    /// Where `self <= other`.
    le(a, b) -> Mask = L::not_m(L::lt_i(b, a));
    /// Where `self > other`.
    gt(a, b) -> Mask = L::lt_i(b, a);
    /// Where `self >= other`.
    ge(a, b) -> Mask = L::not_m(L::lt_i(a, b));
    /// Where `self == other`.
    eq(a, b) -> Mask = L::eq_i(a, b);
}

impl<L: Lanes> F32<L> {
    /// The magnitude.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(L::abs_f(self.0))
    }

    /// The square root.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(L::sqrt_f(self.0))
    }

    /// The greatest whole number that is not above the value.
    #[inline(always)]
    pub fn floor(self) -> Self {
        Self(L::floor_f(self.0))
    }

    /// Rounds toward zero and saturates. NaN gives `i32::MIN`.
    #[inline(always)]
    pub fn to_i32(self) -> I32<L> {
        self.clamp(i32::MIN as f32, (i32::MAX as f32).next_down()).truncate()
    }

    /// Rounds toward zero. CPUs disagree about values that do not fit.
    #[inline(always)]
    pub(crate) fn truncate(self) -> I32<L> {
        I32(L::truncate(self.0))
    }

    /// The same bits, as integers.
    #[inline(always)]
    pub fn to_bits(self) -> I32<L> {
        I32(L::to_bits(self.0))
    }

    /// The same bits, as floats.
    #[inline(always)]
    pub fn from_bits(bits: I32<L>) -> Self {
        Self(L::from_bits(bits.0))
    }

    /// Calls `value` for each lane number. It runs lane by lane, so it is slow.
    #[inline(always)]
    pub fn from_fn(mut value: impl FnMut(usize) -> f32) -> Self {
        Self::from_bits(I32::from_fn(|lane| value(lane).to_bits() as i32))
    }

    /// The lanes' values, for code that has no wide form.
    #[inline(always)]
    pub fn lanes(self) -> impl Iterator<Item = f32> {
        self.to_bits().lanes().map(|bits| f32::from_bits(bits as u32))
    }

    #[inline(always)]
    pub(crate) fn load(rows: &[Row]) -> Self {
        Self::from_bits(I32::load(rows))
    }

    #[inline(always)]
    pub(crate) fn store(self, rows: &mut [Row]) {
        self.to_bits().store(rows);
    }

    /// Like `load`, from blocks that lie `stride` rows apart.
    #[inline(always)]
    pub(crate) fn load_strided(rows: &[Row], stride: usize) -> Self {
        Self::from_bits(I32(L::load(rows, stride)))
    }

    #[inline(always)]
    pub(crate) fn store_strided(self, rows: &mut [Row], stride: usize) {
        L::store(self.to_bits().0, rows, stride);
    }
}

impl<L: Lanes> I32<L> {
    /// The nearest floats.
    #[inline(always)]
    pub fn to_f32(self) -> F32<L> {
        F32(L::to_float(self.0))
    }

    /// Shifts right, filling with zeros.
    #[inline(always)]
    pub fn shr_unsigned(self, by: u32) -> Self {
        Self(L::shr_u(self.0, within_word(by)))
    }

    /// Calls `value` for each lane number. It runs lane by lane, so it is slow.
    #[inline(always)]
    pub fn from_fn(mut value: impl FnMut(usize) -> i32) -> Self {
        let mut rows = L::Each::<Row>::zeroed();
        for (lane, slot) in parts_mut(&mut rows).iter_mut().enumerate() {
            *slot = value(lane);
        }
        Self::load(parts(&rows))
    }

    /// The lanes' values, for code that has no wide form.
    #[inline(always)]
    pub fn lanes(self) -> impl Iterator<Item = i32> {
        let rows = self.to_rows();
        (0..L::COUNT).map(move |lane| parts(&rows)[lane])
    }

    #[inline(always)]
    pub(crate) fn to_rows(self) -> L::Each<Row> {
        let mut rows = L::Each::<Row>::zeroed();
        self.store(parts_mut(&mut rows));
        rows
    }

    #[inline(always)]
    pub(crate) fn min_unsigned(self, other: u32) -> Self {
        Self(L::min_u(self.0, L::splat_i(other as i32)))
    }

    #[inline(always)]
    pub(crate) fn load(rows: &[Row]) -> Self {
        Self(L::load(rows, 1))
    }

    #[inline(always)]
    pub(crate) fn store(self, rows: &mut [Row]) {
        L::store(self.0, rows, 1);
    }
}

impl<L: Lanes> Mask<L> {
    /// `yes` in the lanes where the mask holds, and `no` in the others.
    #[inline(always)]
    pub fn select<T: Select<L>>(self, yes: T, no: T) -> T {
        T::select(self, yes, no)
    }

    /// Whether it holds in some lane. Which pixels share lanes varies, so use this only to skip work whose
    /// result would not be selected.
    #[inline(always)]
    pub fn any(self) -> bool {
        L::any(self.0)
    }

    /// Whether it holds in every lane. The caution on [`any`](Self::any) applies.
    #[inline(always)]
    pub fn all(self) -> bool {
        !(!self).any()
    }
}

/// A wide value that a [`Mask`] can choose lanes of.
pub trait Select<L: Lanes> {
    /// See [`Mask::select`].
    fn select(mask: Mask<L>, yes: Self, no: Self) -> Self;
}

impl<L: Lanes> Select<L> for F32<L> {
    #[inline(always)]
    fn select(mask: Mask<L>, yes: Self, no: Self) -> Self {
        Self(L::select_f(mask.0, yes.0, no.0))
    }
}

impl<L: Lanes> Select<L> for I32<L> {
    #[inline(always)]
    fn select(mask: Mask<L>, yes: Self, no: Self) -> Self {
        Self(L::select_i(mask.0, yes.0, no.0))
    }
}

impl<L: Lanes> Neg for F32<L> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(L::neg_f(self.0))
    }
}

impl<L: Lanes> Neg for I32<L> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        0 - self
    }
}

impl<L: Lanes> Not for Mask<L> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(L::not_m(self.0))
    }
}

impl<L: Lanes> Shl<u32> for I32<L> {
    type Output = Self;
    #[inline(always)]
    fn shl(self, by: u32) -> Self {
        Self(L::shl_i(self.0, within_word(by)))
    }
}

impl<L: Lanes> Shr<u32> for I32<L> {
    type Output = Self;
    #[inline(always)]
    fn shr(self, by: u32) -> Self {
        Self(L::shr_i(self.0, within_word(by)))
    }
}

/// CPUs disagree about shifts past a word, so the count wraps.
#[inline(always)]
fn within_word(shift: u32) -> u32 {
    shift % i32::BITS
}

macro_rules! debug_by_lanes {
    ($($wide:ident: |$this:ident| $lanes:expr;)*) => {$(
        impl<L: Lanes> fmt::Debug for $wide<L> {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                let $this = *self;
                formatter.debug_list().entries($lanes).finish()
            }
        }
    )*};
}

debug_by_lanes! {
    F32: |values| values.lanes();
    I32: |values| values.lanes();
    Mask: |mask| mask.select(I32::splat(1), I32::splat(0)).lanes().map(|lane| lane == 1);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::levels::Baseline;

    #[test]
    fn an_unsigned_shift_brings_in_zeros() {
        assert_eq!(format!("{:?}", I32::<Baseline>::splat(-1).shr_unsigned(28)), format!("{:?}", [15; 16]));
    }
}
