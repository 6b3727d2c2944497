//! Colours, and the one light that shades them.

use glam::{DVec3, Vec4};

use crate::texture::linear_from_srgb8;

/// The opaque linear colour that is written `#rrggbb` in CSS. Add `.with_w(alpha)` to see through it.
///
/// ```
/// use rastrum::prelude::*;
///
/// assert_eq!(srgb(0xff00ff), Vec4::new(1.0, 0.0, 1.0, 1.0));
/// assert!((srgb(0xbcbcbc).x - 0.5).abs() < 0.01);
/// ```
pub fn srgb(hex: u32) -> Vec4 {
    let [_, red, green, blue] = hex.to_be_bytes().map(|level| linear_from_srgb8()[usize::from(level)]);
    Vec4::new(red, green, blue, 1.0)
}

/// A distant white light. It scales each vertex's colour by `ambient + (1 - ambient) × max(normal · toward, 0)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// The direction to the light in world space, of any length.
    pub toward: DVec3,
    /// The brightness of what faces away, from 0 to 1.
    pub ambient: f64,
}

impl Light {
    /// Neither vector need have length 1; a zero one leaves only the ambient part.
    pub(super) fn shade(&self, color: Vec4, normal: DVec3) -> Vec4 {
        let cosine = normal.dot(self.toward) / (normal.length_squared() * self.toward.length_squared()).sqrt();
        let brightness = self.ambient + (1.0 - self.ambient) * if cosine > 0.0 { cosine } else { 0.0 };
        (color.truncate() * brightness as f32).extend(color.w)
    }
}
