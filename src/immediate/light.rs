//! The one light of immediate drawing.

use glam::{DVec3, Vec4};

/// A distant white light. It scales each vertex's colour by `ambient + (1 - ambient) × max(normal · toward, 0)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DirectionalLight {
    /// The direction to the light in world space, of any length.
    pub toward: DVec3,
    /// The brightness of what faces away, from 0 to 1.
    pub ambient: f64,
}

impl DirectionalLight {
    /// Neither vector need have length 1; a zero one leaves only the ambient part.
    pub(super) fn shade(&self, color: Vec4, normal: DVec3) -> Vec4 {
        let cosine = normal.dot(self.toward) / (normal.length_squared() * self.toward.length_squared()).sqrt();
        let brightness = self.ambient + (1.0 - self.ambient) * if cosine > 0.0 { cosine } else { 0.0 };
        (color.truncate() * brightness as f32).extend(color.w)
    }
}
