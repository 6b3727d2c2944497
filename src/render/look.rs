//! The choices that decide how a scene looks.

use glam::{Vec3, Vec4};

/// How surfaces respond to light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shading {
    /// glTF's physically based material model.
    #[default]
    Pbr,
    /// Matte base colour, without normal maps.
    Lambert,
    /// The base colour as it is.
    Unlit,
    /// World-space normals as colours.
    Normals,
}

/// How light that passes 1 is brought into a picture's range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ToneMap {
    /// Khronos PBR Neutral, which keeps hues, and most base colours as they are.
    #[default]
    Neutral,
    /// No change: an 8-bit picture clamps.
    None,
}

/// How a scene is lit and coloured. Colours are linear.
#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    /// How surfaces respond to light.
    pub shading: Shading,
    /// Applied to lit surfaces only.
    pub tone_map: ToneMap,
    /// What shows where nothing is drawn, with straight alpha.
    pub background: Vec4,
    /// The colour of parts that have no material and no vertex colours.
    pub color: Vec3,
    /// The side of a point, in pixels.
    pub point_size: f32,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            shading: Shading::default(),
            tone_map: ToneMap::default(),
            background: Vec4::ZERO,
            color: Vec3::splat(0.6),
            point_size: 1.0,
        }
    }
}
