//! The choices that decide how a scene looks.

use glam::{DVec3, Vec3, Vec4};

use super::Environment;

/// How surfaces respond to light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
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

/// Where light comes from.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Lighting {
    /// A neutral photographer's studio, which stands along [`Look::up`] and turns about it with the camera.
    #[default]
    Studio,
    /// One white light along the camera's axis, and a fifth of ambient light.
    Headlight,
    /// The scene's own lights, and [`Look::ambient`]. With neither, the studio stands in.
    File,
    /// A picture of the surroundings, fixed in the world.
    Environment(Environment),
}

/// Which lines are drawn over the solid. Hidden ones are removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edges {
    /// No lines.
    #[default]
    None,
    /// Creases, borders and silhouettes.
    Creases,
    /// Every side of every triangle.
    All,
}

/// How light that passes 1 is brought into a picture's range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneMap {
    /// Khronos PBR Neutral, which keeps hues, and most base colours as they are.
    #[default]
    Neutral,
    /// The filmic curve of ACES, as Khronos' Sample Viewer has it.
    Aces,
    /// No change: an 8-bit picture clamps.
    None,
}

/// How a scene is lit and coloured. Colours are linear.
#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    /// How surfaces respond to light.
    pub shading: Shading,
    /// Where light comes from.
    pub lighting: Lighting,
    /// With [`Lighting::File`], the share of their base colour that surfaces show wherever they face.
    pub ambient: f32,
    /// The world's upward direction, of any length. It stands the lighting and the ground upright.
    pub up: DVec3,
    /// Multiplies the light that leaves lit surfaces, before tone mapping.
    pub exposure: f32,
    /// Applied to lit surfaces only.
    pub tone_map: ToneMap,
    /// What shows where nothing is drawn, with straight alpha.
    pub background: Vec4,
    /// Shows a [`Lighting::Environment`] in place of the background.
    pub backdrop: bool,
    /// The colour of parts that have no material and no vertex colours.
    pub color: Vec3,
    /// The side of a point, in pixels.
    pub point_size: f32,
    /// The width of a model's lines, and the least width of edges, in pixels.
    pub line_width: f32,
    /// Which lines are drawn over the solid.
    pub edges: Edges,
    /// Whether the strongest light casts shadows on the model.
    pub shadows: bool,
    /// Whether the model stands on a floor that shows only the shadow on it.
    pub ground: bool,
}

impl Look {
    /// Y stands in for a direction that is zero or not finite.
    pub(super) fn unit_up(&self) -> DVec3 {
        self.up.normalize_or(DVec3::Y)
    }
}

impl Default for Look {
    fn default() -> Self {
        Self {
            shading: Shading::default(),
            lighting: Lighting::default(),
            ambient: 0.0,
            up: DVec3::Y,
            exposure: 1.0,
            tone_map: ToneMap::default(),
            background: Vec4::ZERO,
            backdrop: false,
            color: Vec3::splat(0.6),
            point_size: 1.0,
            line_width: 1.0,
            edges: Edges::default(),
            shadows: false,
            ground: false,
        }
    }
}
