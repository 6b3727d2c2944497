//! Punctual lights, in glTF's units.

use glam::Vec3;

/// A light, which a node places. It shines down -Z.
#[derive(Clone, Debug, PartialEq)]
pub struct Light {
    /// The name in the file, or empty.
    pub name: String,
    /// How it spreads.
    pub kind: LightKind,
    /// Linear colour.
    pub color: Vec3,
    /// Lux for a directional light, and candela for the others.
    pub intensity: f32,
    /// The distance at which a point or spot light has faded out; `None` for no limit.
    pub range: Option<f32>,
}

/// How a light spreads.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// Parallel rays from far away.
    Directional,
    /// Equally in all directions.
    Point,
    /// In a cone.
    Spot {
        /// The angle from the axis at which the light begins to fade.
        inner_radians: f32,
        /// The angle from the axis at which it is gone.
        outer_radians: f32,
    },
}
