//! What a matrix does to directions.

use glam::DMat3;

/// The matrix that carries normals: the inverse transpose, up to a positive factor.
///
/// Cofactors need no division, so a matrix that flattens its model has one too.
#[inline]
pub(crate) fn normal_matrix(DMat3 { x_axis: x, y_axis: y, z_axis: z }: DMat3) -> DMat3 {
    DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if x.dot(y.cross(z)) < 0.0 { -1.0 } else { 1.0 }
}

/// A matrix scaled so that its largest entry is 1, which keeps `f32` in range, and what that entry was.
pub(crate) fn unit_scaled(matrix: DMat3) -> (DMat3, f64) {
    let largest = matrix.abs().to_cols_array().into_iter().fold(f64::MIN_POSITIVE, f64::max);
    (matrix / largest, largest)
}
