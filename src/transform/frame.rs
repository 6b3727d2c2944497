//! Coordinate frames, and the change from one to another.

use glam::{DMat3, DMat4, DVec3};

use super::TransformError;
use super::error::{finite, unit};

/// An origin and three axes, given in world coordinates.
///
/// As for a camera, the frame's +X is `right`, its +Y is `up` and its **-Z** is `look`. The axes may have any
/// length, and need not be at right angles.
///
/// ```
/// use rastrum::glam::{DVec3, dvec3};
/// use rastrum::transform::CoordinateFrame;
///
/// let ship = CoordinateFrame::new(dvec3(10.0, 0.0, 0.0), DVec3::Z, DVec3::Y, DVec3::X)?;
/// let ahead = dvec3(0.0, 0.0, -2.0);
/// assert_eq!(ship.point_to(&CoordinateFrame::WORLD, ahead), dvec3(12.0, 0.0, 0.0));
/// assert_eq!(ship.direction_to(&CoordinateFrame::WORLD, ahead), dvec3(2.0, 0.0, 0.0));
/// # Ok::<(), rastrum::transform::TransformError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CoordinateFrame {
    origin: DVec3,
    axes: DMat3,
}

impl CoordinateFrame {
    /// The world's own frame.
    pub const WORLD: Self = Self { origin: DVec3::ZERO, axes: DMat3::IDENTITY };

    /// A frame from its origin and axes, which must not lie in one plane.
    pub fn new(origin: DVec3, right: DVec3, up: DVec3, look: DVec3) -> Result<Self, TransformError> {
        finite("origin", &origin.to_array())?;
        let volume = unit("right axis", right)?.cross(unit("up axis", up)?).dot(unit("look axis", look)?);
        if volume.abs() < 1e-12 {
            return Err(TransformError::FlatFrame);
        }
        Ok(Self { origin, axes: DMat3::from_cols(right, up, -look) })
    }

    /// The frame that an affine matrix from local to world space describes.
    pub fn from_matrix(world_from_local: DMat4) -> Result<Self, TransformError> {
        let axes = DMat3::from_mat4(world_from_local);
        Self::new(world_from_local.w_axis.truncate(), axes.x_axis, axes.y_axis, -axes.z_axis)
    }

    /// Where the frame's (0, 0, 0) is.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// The frame's +X.
    pub fn right(&self) -> DVec3 {
        self.axes.x_axis
    }

    /// The frame's +Y.
    pub fn up(&self) -> DVec3 {
        self.axes.y_axis
    }

    /// The frame's -Z.
    pub fn look(&self) -> DVec3 {
        -self.axes.z_axis
    }

    /// The matrix from this frame's coordinates to `other`'s.
    pub fn matrix_to(&self, other: &Self) -> DMat4 {
        DMat4::from_mat3(other.axes.inverse())
            * DMat4::from_translation(self.origin - other.origin)
            * DMat4::from_mat3(self.axes)
    }

    /// A point of this frame in `other`'s coordinates. It moves with the origin.
    pub fn point_to(&self, other: &Self, point: DVec3) -> DVec3 {
        self.matrix_to(other).transform_point3(point)
    }

    /// A direction of this frame in `other`'s coordinates. The origins play no part.
    pub fn direction_to(&self, other: &Self, direction: DVec3) -> DVec3 {
        self.matrix_to(other).transform_vector3(direction)
    }
}
