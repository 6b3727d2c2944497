//! Matrices times wide vectors: one matrix for all lanes, or one for each.

use std::ops::Mul;

use glam::{Mat3, Mat4};

use super::{Lanes, Vec3x, Vec4x};

/// A [`Mat3`] for each lane, as columns.
#[derive(Clone, Copy)]
pub struct Mat3x<L: Lanes>(pub [Vec3x<L>; 3]);

/// A [`Mat4`] for each lane, as columns.
#[derive(Clone, Copy)]
pub struct Mat4x<L: Lanes>(pub [Vec4x<L>; 4]);

impl<L: Lanes> From<Mat3> for Mat3x<L> {
    #[inline(always)]
    fn from(matrix: Mat3) -> Self {
        Self([matrix.x_axis.into(), matrix.y_axis.into(), matrix.z_axis.into()])
    }
}

impl<L: Lanes> From<Mat4> for Mat4x<L> {
    #[inline(always)]
    fn from(matrix: Mat4) -> Self {
        Self([matrix.x_axis.into(), matrix.y_axis.into(), matrix.z_axis.into(), matrix.w_axis.into()])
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
        Mat3x::from(self) * v
    }
}

impl<L: Lanes> Mul<Vec4x<L>> for Mat4 {
    type Output = Vec4x<L>;
    #[inline(always)]
    fn mul(self, v: Vec4x<L>) -> Vec4x<L> {
        Mat4x::from(self) * v
    }
}
