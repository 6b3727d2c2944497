//! Matrices from view space to clip space.
//!
//! Depth is reversed: 1 at the near plane and 0 at the far one. Floating point is densest near 0, which
//! cancels the crowding of perspective depth and keeps distant surfaces apart.

use std::f64::consts::PI;

use glam::{DMat4, DVec4};

use super::TransformError;
use super::error::{finite, positive};

/// How a [`Camera`](super::Camera) maps what is ahead of it to a picture.
///
/// A perspective or orthographic view fixes the height that is seen. The width follows the frame's shape,
/// so circles stay round in wide and tall frames.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// A pinhole whose axis meets the middle of the picture.
    Perspective {
        /// The angle from the bottom edge to the top edge.
        fov_y_radians: f64,
    },
    /// Parallel rays.
    Orthographic {
        /// The distance from the bottom edge to the top edge, in world units.
        height: f64,
    },
    /// OpenCV's pinhole, in pixels, with pixel centres at whole numbers and y down.
    Intrinsics {
        /// The horizontal focal length.
        fx: f64,
        /// The vertical focal length.
        fy: f64,
        /// The column that the axis meets.
        cx: f64,
        /// The row that the axis meets.
        cy: f64,
    },
}

impl Projection {
    /// Whether rays are parallel, so that size does not change with distance.
    pub fn is_orthographic(&self) -> bool {
        matches!(self, Self::Orthographic { .. })
    }

    pub(super) fn check(&self) -> Result<(), TransformError> {
        match *self {
            Self::Perspective { fov_y_radians: fov } if fov > 0.0 && fov < PI => Ok(()),
            Self::Perspective { fov_y_radians } => Err(TransformError::FieldOfView(fov_y_radians)),
            Self::Orthographic { height } => positive("height of an orthographic view", height),
            Self::Intrinsics { fx, fy, cx, cy } => {
                positive("focal length fx", fx)?;
                positive("focal length fy", fy)?;
                finite("principal point", &[cx, cy])
            }
        }
    }

    /// The sides of the view: at distance 1 for a pinhole, and everywhere for parallel rays.
    pub(super) fn sides(&self, width: f64, height: f64) -> Sides {
        let centred = |top: f64| [-top * width / height, top * width / height, -top, top];
        match *self {
            Self::Perspective { fov_y_radians } => centred(libm::tan(fov_y_radians / 2.0)),
            Self::Orthographic { height } => centred(height / 2.0),
            // OpenCV's picture starts at -0.5.
            Self::Intrinsics { fx, fy, cx, cy } => {
                [-(cx + 0.5) / fx, (width - cx - 0.5) / fx, (cy + 0.5 - height) / fy, (cy + 0.5) / fy]
            }
        }
    }
}

/// Left, right, bottom and top.
pub(super) type Sides = [f64; 4];

/// A centred perspective projection, like `gluPerspective`. `far` may be infinite.
pub fn perspective(fov_y_radians: f64, aspect: f64, near: f64, far: f64) -> Result<DMat4, TransformError> {
    let projection = Projection::Perspective { fov_y_radians };
    projection.check()?;
    positive("aspect ratio", aspect)?;
    check_planes(false, Some(near), Some(far))?;
    Ok(pinhole_matrix(projection.sides(aspect, 1.0), near, far))
}

/// A perspective projection through a rectangle on the near plane, like `glFrustum`. `far` may be infinite.
pub fn frustum(left: f64, right: f64, bottom: f64, top: f64, near: f64, far: f64) -> Result<DMat4, TransformError> {
    let sides = check_sides([left, right, bottom, top])?;
    check_planes(false, Some(near), Some(far))?;
    Ok(pinhole_matrix(sides.map(|side| side / near), near, far))
}

/// A parallel projection of a box, like `glOrtho`. `near` may be negative, to see behind the eye.
pub fn orthographic(
    left: f64,
    right: f64,
    bottom: f64,
    top: f64,
    near: f64,
    far: f64,
) -> Result<DMat4, TransformError> {
    let sides = check_sides([left, right, bottom, top])?;
    finite("far plane of an orthographic view", &[far])?;
    check_planes(true, Some(near), Some(far))?;
    Ok(parallel_matrix(sides, near, far))
}

/// The 2D camera: a matrix to clip space from pixels, with x right and y down from the top left corner.
///
/// A rectangle with whole-number corners covers exactly those pixels. Greater z is nearer, from -32768 to 32768.
/// Since y is down, corners that run counter-clockwise as seen on screen are the front.
pub fn pixel_projection(width: u32, height: u32) -> Result<DMat4, TransformError> {
    // A power of two, so that each whole z has an exact depth of its own in an f32.
    const REACH: f64 = 32768.0;
    orthographic(0.0, width.into(), height.into(), 0.0, -REACH, REACH)
}

fn check_sides(sides @ [left, right, bottom, top]: Sides) -> Result<Sides, TransformError> {
    finite("sides of a view", &sides)?;
    if left == right || bottom == top { Err(TransformError::EmptyVolume) } else { Ok(sides) }
}

pub(super) fn check_planes(parallel: bool, near: Option<f64>, far: Option<f64>) -> Result<(), TransformError> {
    match near {
        Some(near) if parallel => finite("near plane", &[near])?,
        Some(near) => positive("near plane of a perspective view", near)?,
        None => {}
    }
    match (near, far) {
        (Some(near), Some(far)) if near >= far => Err(TransformError::NearNotBeforeFar(near, far)),
        (_, None | Some(f64::INFINITY)) => Ok(()),
        (_, Some(far)) if parallel => finite("far plane", &[far]),
        (_, Some(far)) => positive("far plane of a perspective view", far),
    }
}

pub(super) fn pinhole_matrix([left, right, bottom, top]: Sides, near: f64, far: f64) -> DMat4 {
    // Zero when the far plane is infinite, which leaves depth = near / distance.
    let slope = near / (far - near);
    DMat4::from_cols(
        DVec4::X * (2.0 / (right - left)),
        DVec4::Y * (2.0 / (top - bottom)),
        DVec4::new((right + left) / (right - left), (top + bottom) / (top - bottom), slope, -1.0),
        DVec4::Z * (near * (1.0 + slope)),
    )
}

pub(super) fn parallel_matrix([left, right, bottom, top]: Sides, near: f64, far: f64) -> DMat4 {
    DMat4::from_cols(
        DVec4::X * (2.0 / (right - left)),
        DVec4::Y * (2.0 / (top - bottom)),
        DVec4::Z / (far - near),
        DVec4::new((right + left) / (left - right), (top + bottom) / (bottom - top), far / (far - near), 1.0),
    )
}
