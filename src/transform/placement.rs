//! Position, rotation and scale, and the matrix that they make.

use std::sync::OnceLock;

use glam::{DMat4, DQuat, DVec3};

use super::error::positive;
use super::{Animatable, Camera, TransformError};

/// Scales, then rotates, then moves. The matrix is rebuilt only after a change.
///
/// Transforms nest by their matrices: a child's place in the world is `parent.matrix() * child.matrix()`.
#[derive(Clone, Debug)]
pub struct Transform {
    position: DVec3,
    rotation: DQuat,
    scale: DVec3,
    matrix: OnceLock<DMat4>,
}

impl Transform {
    /// A transform from its three parts. The rotation may have any length.
    pub fn new(position: DVec3, rotation: DQuat, scale: DVec3) -> Self {
        Self { position, rotation: rotation.normalized(), scale, matrix: OnceLock::new() }
    }

    /// Where the local origin lands.
    pub fn position(&self) -> DVec3 {
        self.position
    }

    /// The rotation, as a unit quaternion.
    pub fn rotation(&self) -> DQuat {
        self.rotation
    }

    /// The scale along each local axis.
    pub fn scale(&self) -> DVec3 {
        self.scale
    }

    /// Sets the position.
    pub fn set_position(&mut self, position: DVec3) -> &mut Self {
        self.changed().position = position;
        self
    }

    /// Sets the rotation, from a quaternion of any length but zero.
    pub fn set_rotation(&mut self, rotation: DQuat) -> &mut Self {
        self.changed().rotation = rotation.normalize();
        self
    }

    /// Sets the scale along each local axis.
    pub fn set_scale(&mut self, scale: DVec3) -> &mut Self {
        self.changed().scale = scale;
        self
    }

    /// Sets the rotation to turns about the parent's X, then Y, then Z.
    pub fn set_euler(&mut self, radians: DVec3) -> &mut Self {
        self.set_rotation(DQuat::IDENTITY).rotate_x(radians.x).rotate_y(radians.y).rotate_z(radians.z)
    }

    /// Moves by `offset`, in the parent's space.
    pub fn translate(&mut self, offset: DVec3) -> &mut Self {
        self.set_position(self.position + offset)
    }

    /// Adds a turn on the spot, in the parent's space.
    pub fn rotate(&mut self, turn: DQuat) -> &mut Self {
        self.set_rotation(turn * self.rotation)
    }

    /// Turns on the spot about the parent's X axis.
    pub fn rotate_x(&mut self, radians: f64) -> &mut Self {
        self.rotate(DQuat::from_rotation_x(radians))
    }

    /// Turns on the spot about the parent's Y axis.
    pub fn rotate_y(&mut self, radians: f64) -> &mut Self {
        self.rotate(DQuat::from_rotation_y(radians))
    }

    /// Turns on the spot about the parent's Z axis.
    pub fn rotate_z(&mut self, radians: f64) -> &mut Self {
        self.rotate(DQuat::from_rotation_z(radians))
    }

    /// Moves the origin to `distance` along the camera's axis, and keeps the object's place and size on screen.
    ///
    /// Under perspective it slides along the ray to the eye and is scaled by the ratio of the distances, both of
    /// which must be positive. The camera must be given in the parent's space.
    pub fn slide_to_distance(&mut self, camera: &Camera, distance: f64) -> Result<&mut Self, TransformError> {
        let present = camera.distance_ahead(self.position);
        if camera.projection().is_orthographic() {
            return Ok(self.translate(camera.forward() * (distance - present)));
        }
        positive("object's distance ahead of the eye", present)?;
        positive("distance to slide to", distance)?;
        let (ratio, scale) = (distance / present, self.scale);
        Ok(self.set_position(camera.eye() + (self.position - camera.eye()) * ratio).set_scale(scale * ratio))
    }

    fn changed(&mut self) -> &mut Self {
        self.matrix.take();
        self
    }

    /// The matrix from local space to the parent's.
    pub fn matrix(&self) -> DMat4 {
        *self.matrix.get_or_init(|| DMat4::from_scale_rotation_translation(self.scale, self.rotation, self.position))
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::new(DVec3::ZERO, DQuat::IDENTITY, DVec3::ONE)
    }
}

impl PartialEq for Transform {
    fn eq(&self, other: &Self) -> bool {
        (self.position, self.rotation, self.scale) == (other.position, other.rotation, other.scale)
    }
}
