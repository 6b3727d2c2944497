//! One vector for each lane, stored a component at a time.

use std::fmt;
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use glam::{Vec2, Vec3, Vec4};

use super::{F32, I32, Lanes, Mask, Select, Widen};

macro_rules! vector {
    ($wide:ident, $plain:ident, $first:ident $(, $rest:ident)*) => {
        vector!(@all $wide, $plain, $first $(, $rest)*);
        impl<L: Lanes> $wide<L> {
            /// The dot product.
            #[inline(always)]
            pub fn dot(self, other: impl Widen<Self>) -> F32<L> {
                let other = other.wide();
                self.$first * other.$first $(+ self.$rest * other.$rest)*
            }

            /// The least component.
            #[inline(always)]
            pub fn min_element(self) -> F32<L> {
                self.$first$(.min(self.$rest))*
            }

            /// The greatest component.
            #[inline(always)]
            pub fn max_element(self) -> F32<L> {
                self.$first$(.max(self.$rest))*
            }
        }
    };
    (@all $wide:ident, $plain:ident, $($c:ident),*) => {
        #[doc = concat!("A [`", stringify!($plain), "`] for each lane.")]
        #[derive(Clone, Copy)]
        pub struct $wide<L: Lanes> {
            $(#[doc = concat!("The `", stringify!($c), "` components.")] pub $c: F32<L>,)*
        }

        impl<L: Lanes> fmt::Debug for $wide<L> {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.debug_struct(stringify!($wide))$(.field(stringify!($c), &self.$c))*.finish()
            }
        }

        impl<L: Lanes> $wide<L> {
            /// A vector from wide or plain components.
            #[inline(always)]
            pub fn new($($c: impl Widen<F32<L>>),*) -> Self {
                Self { $($c: $c.wide()),* }
            }

            /// The same vector in every lane.
            #[inline(always)]
            pub fn splat(value: $plain) -> Self {
                Self::new($(value.$c),*)
            }

            /// The length.
            #[inline(always)]
            pub fn length(self) -> F32<L> {
                self.dot(self).sqrt()
            }

            /// The same direction at length 1. A zero vector stays zero.
            #[inline(always)]
            pub fn normalize(self) -> Self {
                self * (1.0 / self.dot(self).max(f32::MIN_POSITIVE).sqrt())
            }

            /// From `self` where `t` is 0 to `other` where it is 1.
            #[inline(always)]
            pub fn lerp(self, other: impl Widen<Self>, t: impl Widen<F32<L>>) -> Self {
                self + (other.wide() - self) * t.wide()
            }

            /// The lesser of each component.
            #[inline(always)]
            pub fn min(self, other: impl Widen<Self>) -> Self {
                let other = other.wide();
                Self { $($c: self.$c.min(other.$c)),* }
            }

            /// The greater of each component.
            #[inline(always)]
            pub fn max(self, other: impl Widen<Self>) -> Self {
                let other = other.wide();
                Self { $($c: self.$c.max(other.$c)),* }
            }

            /// Each component limited to 0 to 1.
            #[inline(always)]
            pub fn saturate(self) -> Self {
                Self { $($c: self.$c.saturate()),* }
            }

            /// Each component's magnitude.
            #[inline(always)]
            pub fn abs(self) -> Self {
                Self { $($c: self.$c.abs()),* }
            }

            /// Each component's floor.
            #[inline(always)]
            pub fn floor(self) -> Self {
                Self { $($c: self.$c.floor()),* }
            }
        }

        impl<L: Lanes> Widen<$wide<L>> for $plain {
            #[inline(always)]
            fn wide(self) -> $wide<L> {
                $wide::splat(self)
            }
        }
        impl<L: Lanes> Widen<$wide<L>> for F32<L> {
            #[inline(always)]
            fn wide(self) -> $wide<L> {
                $wide { $($c: self),* }
            }
        }
        impl<L: Lanes> Widen<$wide<L>> for f32 {
            #[inline(always)]
            fn wide(self) -> $wide<L> {
                F32::<L>::splat(self).wide()
            }
        }
        impl<L: Lanes> Neg for $wide<L> {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self { $($c: -self.$c),* }
            }
        }
        impl<L: Lanes> Select<L> for $wide<L> {
            #[inline(always)]
            fn select(mask: Mask<L>, yes: Self, no: Self) -> Self {
                Self { $($c: mask.select(yes.$c, no.$c)),* }
            }
        }

        vector!(@operator $wide, $plain, Add add AddAssign add_assign, $($c),*);
        vector!(@operator $wide, $plain, Sub sub SubAssign sub_assign, $($c),*);
        vector!(@operator $wide, $plain, Mul mul MulAssign mul_assign, $($c),*);
        vector!(@operator $wide, $plain, Div div DivAssign div_assign, $($c),*);
    };
    (@operator $wide:ident, $plain:ident, $trait:ident $method:ident $assign_trait:ident $assign:ident, $($c:ident),*) => {
        impl<L: Lanes, T: Widen<Self>> $trait<T> for $wide<L> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: T) -> Self {
                let other = other.wide();
                Self { $($c: self.$c.$method(other.$c)),* }
            }
        }
        impl<L: Lanes, T: Widen<Self>> $assign_trait<T> for $wide<L> {
            #[inline(always)]
            fn $assign(&mut self, other: T) {
                *self = (*self).$method(other);
            }
        }
        vector!(@on_the_left $wide, $trait $method, f32, F32<L>, $plain);
    };
    (@on_the_left $wide:ident, $trait:ident $method:ident, $($left:ty),*) => {$(
        impl<L: Lanes> $trait<$wide<L>> for $left {
            type Output = $wide<L>;
            #[inline(always)]
            fn $method(self, other: $wide<L>) -> $wide<L> {
                Widen::<$wide<L>>::wide(self).$method(other)
            }
        }
    )*};
}

vector!(Vec2x, Vec2, x, y);
vector!(Vec3x, Vec3, x, y, z);
vector!(Vec4x, Vec4, x, y, z, w);

impl<L: Lanes> Vec2x<L> {
    /// Adds a third component.
    #[inline(always)]
    pub fn extend(self, z: impl Widen<F32<L>>) -> Vec3x<L> {
        Vec3x::new(self.x, self.y, z)
    }
}

impl<L: Lanes> Vec3x<L> {
    /// Adds a fourth component.
    #[inline(always)]
    pub fn extend(self, w: impl Widen<F32<L>>) -> Vec4x<L> {
        Vec4x::new(self.x, self.y, self.z, w)
    }

    /// The first two components.
    #[inline(always)]
    pub fn xy(self) -> Vec2x<L> {
        Vec2x::new(self.x, self.y)
    }

    /// The cross product.
    #[inline(always)]
    pub fn cross(self, other: impl Widen<Self>) -> Self {
        let (a, b) = (self, other.wide());
        Self::new(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
    }

    /// This direction after it bounces off a surface with a unit `normal`.
    #[inline(always)]
    pub fn reflect(self, normal: Self) -> Self {
        self - normal * (2.0 * self.dot(normal))
    }
}

impl<L: Lanes> Vec4x<L> {
    #[inline(always)]
    pub(crate) fn from_bits([x, y, z, w]: [I32<L>; 4]) -> Self {
        Self { x: F32::from_bits(x), y: F32::from_bits(y), z: F32::from_bits(z), w: F32::from_bits(w) }
    }

    #[inline(always)]
    pub(crate) fn to_bits(self) -> [I32<L>; 4] {
        [self.x.to_bits(), self.y.to_bits(), self.z.to_bits(), self.w.to_bits()]
    }

    /// The first two components.
    #[inline(always)]
    pub fn xy(self) -> Vec2x<L> {
        Vec2x::new(self.x, self.y)
    }

    /// The first three components.
    #[inline(always)]
    pub fn xyz(self) -> Vec3x<L> {
        Vec3x::new(self.x, self.y, self.z)
    }
}
