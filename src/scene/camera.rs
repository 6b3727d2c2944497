//! The cameras that a file describes.

use super::Scene;

/// A camera, which a node places. It looks down -Z with +Y up.
#[derive(Clone, Debug, PartialEq)]
pub struct SceneCamera {
    /// The name in the file, or empty.
    pub name: String,
    /// How it projects.
    pub lens: Lens,
}

/// A camera's projection. Distances are in model units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// Rays meet at the eye.
    Perspective {
        /// The full vertical field of view.
        fov_y_radians: f64,
        /// Width over height; `None` takes the picture's.
        aspect: Option<f64>,
        /// The distance of the near plane.
        near: f64,
        /// The distance of the far plane; `None` for no limit.
        far: Option<f64>,
    },
    /// Rays are parallel.
    Orthographic {
        /// The full width of the view.
        width: f64,
        /// The full height of the view.
        height: f64,
        /// The distance of the near plane.
        near: f64,
        /// The distance of the far plane.
        far: f64,
    },
}

impl Scene {
    /// The name by which each camera can be picked: its own, or else that of the first node that places it.
    pub(crate) fn camera_names(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.cameras.iter().map(|camera| camera.name.as_str()).collect();
        for node in &self.nodes {
            if let Some(name) = node.camera.and_then(|camera| names.get_mut(camera)).filter(|name| name.is_empty()) {
                *name = &node.name;
            }
        }
        names
    }
}
