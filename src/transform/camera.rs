//! A pose and a projection.

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4};

use super::error::{finite, unit};
use super::projection::{check_planes, parallel_matrix, pinhole_matrix};
use super::{Projection, Space, Spaces, TransformError, Viewport};

/// Where a picture is taken from, and how. In view space it looks down -Z, with Y up.
///
/// ```
/// use rastrum::glam::dvec3;
/// use rastrum::transform::{Camera, Projection, Viewport};
///
/// let lens = Projection::Perspective { fov_y_radians: 90f64.to_radians() };
/// let camera = Camera::look_at(dvec3(0.0, 0.0, 4.0), dvec3(0.0, 0.0, 0.0), dvec3(0.0, 1.0, 0.0), lens)?;
/// let screen = camera.project(dvec3(0.0, 2.0, 0.0), Viewport::new(200, 100)).unwrap();
/// assert_eq!((screen.x.round(), screen.y.round()), (100.0, 25.0));
/// # Ok::<(), rastrum::transform::TransformError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    eye: DVec3,
    /// Right, up and back, orthonormal.
    axes: DMat3,
    projection: Projection,
    near: Option<f64>,
    far: Option<f64>,
}

impl Camera {
    /// A camera at `eye` that faces `target`, rolled so that `up` points up the picture.
    ///
    /// When the view runs along `up`, the picture is that of a front view tilted until it looks straight down or
    /// up: for Y up and for Z up, +X is to the right.
    pub fn look_at(eye: DVec3, target: DVec3, up: DVec3, projection: Projection) -> Result<Self, TransformError> {
        Self::new(eye, axes_looking_at(eye, target, up)?, projection)
    }

    /// A camera from its camera-to-world matrix as OpenGL, glTF and Blender have it. Any scale is ignored.
    pub fn from_opengl(world_from_view: DMat4, projection: Projection) -> Result<Self, TransformError> {
        finite("camera's matrix", &world_from_view.to_cols_array())?;
        let eye = world_from_view.w_axis.truncate();
        Self::new(eye, axes_from(world_from_view.z_axis.truncate(), world_from_view.y_axis.truncate())?, projection)
    }

    /// A camera from OpenCV's world-to-camera matrix `[R|t]`: x right, y down and z ahead.
    ///
    /// `R` must be a rotation, to within the rounding of numbers typed to two decimal places.
    pub fn from_opencv(camera_from_world: DMat4, projection: Projection) -> Result<Self, TransformError> {
        finite("world-to-camera matrix", &camera_from_world.to_cols_array())?;
        let rotation = DMat3::from_mat4(camera_from_world);
        if !camera_from_world.row(3).abs_diff_eq(DVec4::W, 1e-6) {
            return Err(TransformError::NotRigid("does not end in the row 0, 0, 0, 1 (is it transposed?)"));
        } else if !(rotation * rotation.transpose()).abs_diff_eq(DMat3::IDENTITY, 0.02) {
            return Err(TransformError::NotRigid("scales or shears"));
        } else if rotation.determinant() < 0.0 {
            return Err(TransformError::NotRigid("mirrors"));
        }
        let eye = rotation.inverse() * -camera_from_world.w_axis.truncate();
        Self::new(eye, axes_from(-rotation.row(2), -rotation.row(1))?, projection)
    }

    fn new(eye: DVec3, axes: DMat3, projection: Projection) -> Result<Self, TransformError> {
        projection.check()?;
        Ok(Self { eye, axes, projection, near: None, far: None })
    }

    /// The same pose and clip planes with another projection.
    pub fn with_projection(self, projection: Projection) -> Result<Self, TransformError> {
        Self::new(self.eye, self.axes, projection)?.with_clip_planes(self.near, self.far)
    }

    /// Sets the distances between which things are seen. `None` leaves one to [`fit_depth`](Self::fit_depth).
    ///
    /// `far` may be infinite. `near` may be zero or negative only in an orthographic view.
    pub fn with_clip_planes(self, near: Option<f64>, far: Option<f64>) -> Result<Self, TransformError> {
        check_planes(self.projection.is_orthographic(), near, far)?;
        Ok(Self { near, far, ..self })
    }

    /// Chooses the clip planes that are still unset, to keep all that lies between two distances along the axis.
    ///
    /// An orthographic view sees behind its eye if `nearest` is negative. A range that is empty or not finite
    /// changes nothing.
    #[must_use]
    pub fn fit_depth(self, nearest: f64, farthest: f64) -> Self {
        if !(nearest <= farthest && (farthest - nearest).is_finite()) {
            return self;
        }
        let farthest = farthest.min(self.far.unwrap_or(farthest));
        let nearest = nearest.min(farthest);
        if let Projection::Orthographic { height } = self.projection {
            // The margin outweighs f32 rounding, and gives a flat subject some depth.
            let margin = (farthest - nearest + height) / 64.0 + farthest.abs() * 1e-5;
            let floor = if nearest >= 0.0 && farthest > 0.0 { 0.0 } else { f64::MIN };
            let near = self.near.unwrap_or((nearest - margin).max(floor));
            let far = self.far.filter(|far| far.is_finite()).unwrap_or(farthest.max(near) + margin);
            Self { near: Some(near), far: Some(far), ..self }
        } else {
            // Reversed depth is as precise with no far plane, and with a near plane that is far too close.
            let near = Some((nearest / 2.0).max(farthest * 1e-6)).filter(|&near| near > 0.0);
            Self { near: self.near.or(near), ..self }
        }
    }

    /// The near and far distances in use. Unless they were set or fitted, a perspective view sees from 0.01 to
    /// infinity, and an orthographic one from 0 to 1000 times its height.
    pub fn clip_planes(&self) -> (f64, f64) {
        let far = self.far.filter(|far| far.is_finite());
        if let Projection::Orthographic { height } = self.projection {
            let reach = 1000.0 * height;
            let near = self.near.unwrap_or(far.filter(|&far| far <= 0.0).map_or(0.0, |far| far - reach));
            (near, far.unwrap_or(near + reach))
        } else {
            let far = far.unwrap_or(f64::INFINITY);
            (self.near.unwrap_or((far / 100.0).min(0.01)), far)
        }
    }

    /// The projection.
    pub fn projection(&self) -> Projection {
        self.projection
    }

    /// The position in the world.
    pub fn eye(&self) -> DVec3 {
        self.eye
    }

    /// The unit direction of view.
    pub fn forward(&self) -> DVec3 {
        -self.axes.z_axis
    }

    /// The unit direction that points right in the picture.
    pub fn right(&self) -> DVec3 {
        self.axes.x_axis
    }

    /// The unit direction that points up in the picture.
    pub fn up(&self) -> DVec3 {
        self.axes.y_axis
    }

    /// The view matrix.
    pub fn view_from_world(&self) -> DMat4 {
        DMat4::from_mat3(self.axes.transpose()) * DMat4::from_translation(-self.eye)
    }

    /// The pose: the inverse of the view matrix.
    pub fn world_from_view(&self) -> DMat4 {
        DMat4::from_translation(self.eye) * DMat4::from_mat3(self.axes)
    }

    /// OpenCV's world-to-camera matrix, as [`from_opencv`](Self::from_opencv) takes it.
    pub fn opencv_from_world(&self) -> DMat4 {
        DMat4::from_scale(DVec3::new(1.0, -1.0, -1.0)) * self.view_from_world()
    }

    /// OpenCV's `fx`, `fy`, `cx` and `cy` for a picture of this many pixels, unless the view is orthographic.
    pub fn intrinsics(&self, width: u32, height: u32) -> Option<[f64; 4]> {
        let [left, right, bottom, top] = self.projection.sides(width.into(), height.into());
        let (fx, fy) = (f64::from(width) / (right - left), f64::from(height) / (top - bottom));
        (!self.projection.is_orthographic()).then_some([fx, fy, -left * fx - 0.5, top * fy - 0.5])
    }

    /// The projection matrix for a picture of this many pixels.
    pub fn clip_from_view(&self, width: u32, height: u32) -> DMat4 {
        let matrix = if self.projection.is_orthographic() { parallel_matrix } else { pinhole_matrix };
        let (near, far) = self.clip_planes();
        matrix(self.projection.sides(width.into(), height.into()), near, far)
    }

    /// The projection matrix times the view matrix.
    pub fn clip_from_world(&self, width: u32, height: u32) -> DMat4 {
        self.clip_from_view(width, height) * self.view_from_world()
    }

    /// The camera moved by `offset`, facing the same way.
    #[must_use]
    pub fn translated(self, offset: DVec3) -> Self {
        Self { eye: self.eye + offset, ..self }
    }

    /// The camera carried about the line through `target` along `axis`, counter-clockwise as seen from the
    /// axis's tip. The axis may have any length; a zero one changes nothing.
    #[must_use]
    pub fn orbited(self, target: DVec3, axis: DVec3, radians: f64) -> Self {
        let Some(axis) = axis.try_normalize().filter(|_| radians != 0.0) else { return self };
        let turn = DMat3::from_axis_angle(axis, radians);
        // Rebuilding the axes keeps rounding from adding up over many small turns.
        let axes = axes_from(turn * self.axes.z_axis, turn * self.axes.y_axis).unwrap_or(self.axes);
        Self { eye: target + turn * (self.eye - target), axes, ..self }
    }

    /// How far ahead of the eye a point lies, along the axis of view.
    pub fn distance_ahead(&self, point: DVec3) -> f64 {
        (point - self.eye).dot(self.forward())
    }

    /// The distance along the axis of view that a stored depth stands for: 1 is the near plane and 0 the far.
    pub fn distance_from_depth(&self, depth: f64) -> f64 {
        let (near, far) = self.clip_planes();
        if self.projection.is_orthographic() {
            far - depth * (far - near)
        } else {
            near / (depth + (1.0 - depth) * (near / far))
        }
    }

    /// The chain of spaces from the world to a viewport.
    pub fn spaces(&self, viewport: Viewport) -> Spaces {
        Spaces {
            world_from_local: DMat4::IDENTITY,
            view_from_world: self.view_from_world(),
            clip_from_view: self.clip_from_view(viewport.width, viewport.height),
            viewport,
        }
    }

    /// A world point's pixel position and stored depth, or `None` if it is not ahead of a perspective eye.
    pub fn project(&self, point: DVec3, viewport: Viewport) -> Option<DVec3> {
        self.spaces(viewport).convert(point, Space::World, Space::Screen)
    }

    /// The world point at a pixel position and stored depth, or `None` if it is infinitely far.
    pub fn unproject(&self, screen: DVec3, viewport: Viewport) -> Option<DVec3> {
        self.spaces(viewport).convert(screen, Space::Screen, Space::World)
    }

    /// The world point that is seen at a pixel position and lies `distance` along the axis of view.
    pub fn point_at(&self, pixel: DVec2, distance: f64, viewport: Viewport) -> DVec3 {
        let size = DVec2::new(viewport.width.into(), viewport.height.into());
        let [left, right, bottom, top] = self.projection.sides(size.x, size.y);
        let share = (pixel - viewport.center()) / size + 0.5;
        let across = DVec2::new(left, top) + share * DVec2::new(right - left, bottom - top);
        let spread = if self.projection.is_orthographic() { 1.0 } else { distance };
        self.eye + self.axes * (across * spread).extend(-distance)
    }
}

/// The view matrix of an eye that faces `target`, like `gluLookAt`. See [`Camera::look_at`].
pub fn look_at(eye: DVec3, target: DVec3, up: DVec3) -> Result<DMat4, TransformError> {
    Ok(Camera::look_at(eye, target, up, Projection::Orthographic { height: 1.0 })?.view_from_world())
}

fn axes_looking_at(eye: DVec3, target: DVec3, up: DVec3) -> Result<DMat3, TransformError> {
    finite("eye", &eye.to_array())?;
    finite("target", &target.to_array())?;
    if eye == target { Err(TransformError::EyeOnTarget(eye)) } else { axes_from(eye - target, up) }
}

fn axes_from(back: DVec3, up: DVec3) -> Result<DMat3, TransformError> {
    let back = unit("direction of view", back)?;
    let mut right = unit("up direction", up)?.cross(back);
    if right.length_squared() < 1e-20 {
        right = if back.x.abs() < 0.9 { DVec3::X } else { DVec3::Y };
    }
    let up = back.cross(right).normalize();
    Ok(DMat3::from_cols(up.cross(back), up, back))
}
