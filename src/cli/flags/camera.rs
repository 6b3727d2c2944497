//! The flags that choose the camera.

use clap::Args;
use glam::{DMat4, DVec3};

use super::values::{self, number, one_of, point};
use crate::render::{CameraOptions, NamedView, Pick, ShotError, Viewpoint};
use crate::transform::Projection;

const DIRECTION: [&str; 3] = ["view", "azimuth", "elevation"];

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Camera")]
pub struct CameraFlags {
    /// The side from which to frame the model [default: a three-quarter view]
    #[arg(long, value_parser = one_of::<NamedView>())]
    view: Option<NamedView>,
    /// The direction from which to frame it, counter-clockwise from the front
    #[arg(long, value_name = "DEG", value_parser = number, allow_hyphen_values = true)]
    azimuth: Option<f64>,
    /// That direction's angle above the horizon
    #[arg(long, value_name = "DEG", value_parser = number, allow_hyphen_values = true)]
    elevation: Option<f64>,
    /// The camera's position, in the file's coordinates
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, conflicts_with_all = DIRECTION)]
    eye: Option<DVec3>,
    /// The point to face and to orbit [default: the model's middle]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    target: Option<DVec3>,
    /// The upward direction, or an axis such as z or -y [default: z for STL and 3MF, else y]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::direction, allow_hyphen_values = true)]
    up: Option<DVec3>,
    /// The vertical field of view [default: 30 when framing, else 45]
    #[arg(long, value_name = "DEG", value_parser = number, allow_hyphen_values = true, overrides_with_all = ["ortho", "intrinsics"])]
    fov: Option<f64>,
    /// An orthographic view, so many model units high [default: fitted]
    #[arg(long, value_name = "HEIGHT", value_parser = values::positive, require_equals = true, overrides_with = "intrinsics")]
    ortho: Option<Option<f64>>,
    /// The distance of the near plane [default: cuts nothing]
    #[arg(long, value_name = "DISTANCE", value_parser = number, allow_hyphen_values = true)]
    near: Option<f64>,
    /// The distance of the far plane [default: cuts nothing]
    #[arg(long, value_name = "DISTANCE", allow_hyphen_values = true)]
    far: Option<f64>,
    /// A camera of the file, by its number from 0 or its name
    #[arg(long, value_name = "N|NAME", conflicts_with_all = DIRECTION, conflicts_with = "eye")]
    camera: Option<Pick>,
    /// OpenCV's intrinsics in pixels, with pixel centres at whole numbers
    #[arg(long, value_name = "FX,FY,CX,CY", value_parser = values::intrinsics, allow_hyphen_values = true)]
    intrinsics: Option<Projection>,
    /// OpenCV's pose [R|t], as 12 or 16 numbers by rows: x right, y down, z ahead
    #[arg(long, value_name = "NUMBERS", value_parser = values::matrix_by_rows, allow_hyphen_values = true)]
    #[arg(conflicts_with_all = DIRECTION, conflicts_with_all = ["eye", "camera"])]
    world_to_camera: Option<DMat4>,
}

impl CameraFlags {
    pub fn viewpoint(&self) -> Result<Viewpoint, ShotError> {
        let Self {
            view, azimuth, elevation, eye, target, up, fov, ortho, near, far, intrinsics, world_to_camera, ..
        } = *self;
        let (camera, camera_to_world) = (self.camera.clone(), None);
        CameraOptions {
            view,
            azimuth,
            elevation,
            eye,
            target,
            up,
            fov,
            ortho,
            near,
            far,
            camera,
            intrinsics,
            world_to_camera,
            camera_to_world,
        }
        .viewpoint()
    }
}
