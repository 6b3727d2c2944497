//! Position, rotation and scale, and the matrix that they make.

use std::sync::OnceLock;

use glam::{DMat4, DQuat, DVec3};

/// Scales, then rotates, then moves. The matrix is rebuilt only after a change.
#[derive(Clone, Debug)]
pub struct Transform {
    position: DVec3,
    rotation: DQuat,
    scale: DVec3,
    matrix: OnceLock<DMat4>,
}

impl Transform {
    /// A transform from its three parts.
    pub fn new(position: DVec3, rotation: DQuat, scale: DVec3) -> Self {
        Self { position, rotation, scale, matrix: OnceLock::new() }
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
