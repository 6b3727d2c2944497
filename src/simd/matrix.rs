//! Matrices times wide vectors: one matrix for all lanes, or one for each.

use std::ops::Mul;

use glam::{Mat3, Mat4};

use super::{Lanes, Vec3x, Vec4x, Widen};

/// A [`Mat3`] for each lane, as columns.
#[derive(Clone, Copy)]
pub struct Mat3x<L: Lanes>(pub [Vec3x<L>; 3]);

/// A [`Mat4`] for each lane, as columns.
#[derive(Clone, Copy)]
pub struct Mat4x<L: Lanes>(pub [Vec4x<L>; 4]);

impl<L: Lanes> Widen<Mat3x<L>> for Mat3 {
    #[inline(always)]
    fn wide(self) -> Mat3x<L> {
        Mat3x([self.x_axis.wide(), self.y_axis.wide(), self.z_axis.wide()])
    }
}

impl<L: Lanes> Widen<Mat4x<L>> for Mat4 {
    #[inline(always)]
    fn wide(self) -> Mat4x<L> {
        Mat4x([self.x_axis.wide(), self.y_axis.wide(), self.z_axis.wide(), self.w_axis.wide()])
    }
}

impl<L: Lanes> Mul<Vec3x<L>> for Mat3x<L> {
    type Output = Vec3x<L>;
    #[inline(always)]
    fn mul(self, v: Vec3x<L>) -> Vec3x<L> {
        self.0[0] * v.x + self.0[1] * v.y + self.0[2] * v.z
    }
}

impl<L: Lanes> Mul<Vec4x<L>> for Mat4x<L> {
    type Output = Vec4x<L>;
    #[inline(always)]
    fn mul(self, v: Vec4x<L>) -> Vec4x<L> {
        (self.0[0] * v.x + self.0[1] * v.y) + (self.0[2] * v.z + self.0[3] * v.w)
    }
}

impl<L: Lanes> Mul<Vec3x<L>> for Mat3 {
    type Output = Vec3x<L>;
    #[inline(always)]
    fn mul(self, v: Vec3x<L>) -> Vec3x<L> {
        Widen::<Mat3x<L>>::wide(self) * v
    }
}

impl<L: Lanes> Mul<Vec4x<L>> for Mat4 {
    type Output = Vec4x<L>;
    #[inline(always)]
    fn mul(self, v: Vec4x<L>) -> Vec4x<L> {
        Widen::<Mat4x<L>>::wide(self) * v
    }
}
