//! Turning, sliding and zooming a camera about a pivot.

use std::f64::consts::PI;

use glam::{DVec2, DVec3};

use super::Input;
use crate::transform::{Camera, Projection, Viewport};

/// How much larger things look after one notch of the wheel.
const ZOOM_PER_NOTCH: f64 = 1.15;
/// Zoom stops at this factor in or out from the start, long before rounding would trap the camera.
const ZOOM_RANGE: f64 = 1e6;

/// Turntable controls: the model follows the cursor, and the horizon stays level.
///
/// The clip planes are left as they are, so leave them unset and call [`Camera::fit_depth`] for each frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrbitControls {
    /// The camera as it stands.
    pub camera: Camera,
    pivot: DVec3,
    up: DVec3,
    magnification: f64,
}

impl OrbitControls {
    /// Controls that turn `camera` about `pivot`, with `up` as the turntable's axis.
    pub fn new(camera: Camera, pivot: DVec3, up: DVec3) -> Self {
        Self { camera, pivot, up: up.normalize_or(camera.up()), magnification: 1.0 }
    }

    /// The point that the camera turns about.
    pub fn pivot(&self) -> DVec3 {
        self.pivot
    }

    /// Turns about `point` from now on. The picture does not move.
    ///
    /// For a double click, pass [`Camera::point_at`] with the distance drawn under the cursor.
    pub fn set_pivot(&mut self, point: DVec3) {
        if point.is_finite() {
            self.pivot = point;
        }
    }

    /// Applies a frame's input, and tells whether the camera moved. A left drag orbits; a right, middle or
    /// Shift-left drag pans; the wheel zooms toward the cursor.
    pub fn update(&mut self, input: &Input) -> bool {
        let before = self.camera;
        let (turn, slide) = if input.shift() { (DVec2::ZERO, input.drag.left) } else { (input.drag.left, DVec2::ZERO) };
        // A drag as long as the window is high makes half a turn.
        let radians = turn * PI / f64::from(input.height.max(1));
        self.orbit(-radians.x, radians.y);
        self.pan(slide + input.drag.right + input.drag.middle, input.viewport());
        self.zoom(libm::pow(ZOOM_PER_NOTCH, input.wheel), input.cursor, input.viewport());
        self.camera != before
    }

    /// Carries the eye counter-clockwise as seen from above, and upward. It stops at looking straight down or up.
    pub fn orbit(&mut self, around_radians: f64, upward_radians: f64) {
        let elevation = libm::atan2(-self.camera.forward().dot(self.up), self.camera.up().dot(self.up));
        let rise = upward_radians.clamp((-PI / 2.0 - elevation).min(0.0), (PI / 2.0 - elevation).max(0.0));
        let raised = self.camera.orbited(self.pivot, self.camera.right(), -rise);
        self.camera = raised.orbited(self.pivot, self.up, around_radians);
    }

    /// Slides the camera and the pivot, so that things at the pivot's distance move by `pixels` on screen.
    pub fn pan(&mut self, pixels: DVec2, viewport: Viewport) {
        let offset =
            self.point_under(viewport.center(), viewport) - self.point_under(viewport.center() + pixels, viewport);
        if offset.is_finite() {
            self.camera = self.camera.translated(offset);
            self.pivot += offset;
        }
    }

    /// Makes things at the pivot's distance look `factor` times as large. What is under `cursor` stays there.
    pub fn zoom(&mut self, factor: f64, cursor: DVec2, viewport: Viewport) {
        let magnification = (self.magnification * factor).clamp(1.0 / ZOOM_RANGE, ZOOM_RANGE);
        let shrink = self.magnification / magnification;
        // The eye and the pivot both close in on the point under the cursor.
        let anchor = self.point_under(cursor, viewport);
        let pivot_offset = (anchor - self.pivot) * (1.0 - shrink);
        if shrink == 1.0 || !pivot_offset.is_finite() {
            return;
        }
        self.camera = match self.camera.projection() {
            // Coming nearer would enlarge nothing here, and would cut into the model.
            Projection::Orthographic { height } => {
                let narrowed = self.camera.with_projection(Projection::Orthographic { height: height * shrink });
                let across = (anchor - self.camera.eye()).reject_from_normalized(self.camera.forward());
                narrowed.unwrap_or(self.camera).translated(across * (1.0 - shrink))
            }
            _ => self.camera.translated((anchor - self.camera.eye()) * (1.0 - shrink)),
        };
        self.pivot += pivot_offset;
        self.magnification = magnification;
    }

    fn point_under(&self, pixel: DVec2, viewport: Viewport) -> DVec3 {
        let distance = self.camera.distance_ahead(self.pivot);
        // A pivot behind a pinhole would reverse every motion.
        let distance = if self.camera.projection().is_orthographic() { distance } else { distance.abs() };
        self.camera.point_at(pixel, distance, viewport)
    }
}
