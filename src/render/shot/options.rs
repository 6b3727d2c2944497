//! A camera as the command line's flags and Python's keywords describe it.

use glam::{DMat4, DVec3};

use super::{NamedView, Optics, Pick, ShotError, Vantage, Viewpoint};
use crate::transform::{Camera, Projection};

/// A [`Viewpoint`] as a flat list of options, any of which may be left out. Angles are in degrees.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs, reason = "they are the flags of `rastrum render`")]
pub struct CameraOptions {
    pub view: Option<NamedView>,
    pub azimuth: Option<f64>,
    pub elevation: Option<f64>,
    pub eye: Option<DVec3>,
    pub target: Option<DVec3>,
    pub up: Option<DVec3>,
    pub fov: Option<f64>,
    /// An orthographic view, with its height unless that is to be fitted.
    pub ortho: Option<Option<f64>>,
    pub near: Option<f64>,
    pub far: Option<f64>,
    pub camera: Option<Pick>,
    pub intrinsics: Option<Projection>,
    /// As [`Camera::from_opencv`] takes it.
    pub world_to_camera: Option<DMat4>,
    /// As [`Camera::from_opengl`] takes it.
    pub camera_to_world: Option<DMat4>,
}

impl CameraOptions {
    /// What the options describe, unless they contradict one another.
    pub fn viewpoint(&self) -> Result<Viewpoint, ShotError> {
        let has_direction = self.view.is_some() || self.azimuth.is_some() || self.elevation.is_some();
        let matrices = [self.world_to_camera, self.camera_to_world].map(|matrix| matrix.is_some());
        let several = |given: &[bool]| given.iter().filter(|&&is_given| is_given).count() > 1;
        if several(&[has_direction, self.eye.is_some(), self.camera.is_some(), matrices[0], matrices[1]]) {
            return Err(ShotError::Setting(
                "give only one of view (with azimuth and elevation), eye, camera, world_to_camera and camera_to_world",
            ));
        } else if several(&[self.fov.is_some(), self.ortho.is_some(), self.intrinsics.is_some()]) {
            return Err(ShotError::Setting("give only one of fov, ortho and intrinsics"));
        }
        let vantage = if let Some(matrix) = self.world_to_camera {
            Vantage::Camera(Camera::from_opencv(matrix, Viewpoint::PLACED_LENS)?)
        } else if let Some(matrix) = self.camera_to_world {
            Vantage::Camera(Camera::from_opengl(matrix, Viewpoint::PLACED_LENS)?)
        } else if let Some(pick) = &self.camera {
            Vantage::File(pick.clone())
        } else if let Some(eye) = self.eye {
            Vantage::Eye(eye)
        } else {
            let angle = |given: Option<f64>, index: usize| {
                given.map(f64::to_radians).or(self.view.map(|view| view.angles()[index]))
            };
            Vantage::Around { azimuth_radians: angle(self.azimuth, 0), elevation_radians: angle(self.elevation, 1) }
        };
        let optics = match (self.ortho, self.fov) {
            (Some(None), _) => Some(Optics::FittedOrthographic),
            (Some(Some(height)), _) => Some(Optics::Exact(Projection::Orthographic { height })),
            (_, Some(fov)) => Some(Optics::Exact(Projection::Perspective { fov_y_radians: fov.to_radians() })),
            _ => self.intrinsics.map(Optics::Exact),
        };
        Ok(Viewpoint { vantage, target: self.target, up: self.up, optics, near: self.near, far: self.far })
    }
}
