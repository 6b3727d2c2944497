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
    /// The scene's own lights and [`Look::ambient`], added to an environment.
    FileAndEnvironment(Environment),
    /// The headlight, added to an environment.
    HeadlightAndEnvironment(Environment),
}

impl Lighting {
    /// This light added to an environment. The studio is one itself, so it gives way, as another environment does.
    pub fn with_environment(&self, environment: Environment) -> Self {
        match self {
            Self::Studio | Self::Environment(_) => Self::Environment(environment),
            Self::File | Self::FileAndEnvironment(_) => Self::FileAndEnvironment(environment),
            Self::Headlight | Self::HeadlightAndEnvironment(_) => Self::HeadlightAndEnvironment(environment),
        }
    }

    /// The environment, if there is one.
    pub fn environment(&self) -> Option<&Environment> {
        match self {
            Self::Studio | Self::Headlight | Self::File => None,
            Self::Environment(environment)
            | Self::FileAndEnvironment(environment)
            | Self::HeadlightAndEnvironment(environment) => Some(environment),
        }
    }

    /// What [`with_environment`](Self::with_environment) started from.
    pub fn without_environment(&self) -> Self {
        match self {
            Self::Studio | Self::Environment(_) => Self::Studio,
            Self::File | Self::FileAndEnvironment(_) => Self::File,
            Self::Headlight | Self::HeadlightAndEnvironment(_) => Self::Headlight,
        }
    }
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
    /// Beside the scene's own lights, the share of their base colour that surfaces show wherever they face.
    pub ambient: f32,
    /// Turns an environment about [`up`](Self::up), anticlockwise as seen from above.
    pub environment_rotation_radians: f64,
    /// How much nearby surfaces block the studio's or an environment's light: 1 is natural, and 0 is off.
    pub occlusion: f32,
    /// The world's upward direction, of any length. It stands the lighting and the ground upright.
    pub up: DVec3,
    /// Multiplies the light that leaves lit surfaces, before tone mapping. [`AUTO`](Self::AUTO) is 1, and scales the
    /// scene's own lights if they would turn the model white or leave it black.
    pub exposure: f32,
    /// Applied to lit surfaces only.
    pub tone_map: ToneMap,
    /// What shows where nothing is drawn, with straight alpha.
    pub background: Vec4,
    /// Shows the lighting's environment in place of the background.
    pub backdrop: bool,
    /// The colour of parts that have no material and no vertex colours. While it is the default, a light grey,
    /// points and lines are a middle grey that shows on both white and black.
    pub color: Vec3,
    /// The side of a point, in pixels. [`AUTO`](Self::AUTO) follows the spacing of the points in the picture.
    pub point_size: f32,
    /// The width of a model's lines, and the least width of edges, in pixels.
    pub line_width: f32,
    /// Which lines are drawn over the solid.
    pub edges: Edges,
    /// Whether the lights cast shadows on the model.
    pub shadows: bool,
    /// Whether the model stands on a floor that shows only the shadow on it.
    pub ground: bool,
}

impl Look {
    /// As an exposure or a point size, it leaves the choice to the renderer.
    pub const AUTO: f32 = 0.0;

    const PLAIN_SURFACES: Vec3 = Vec3::splat(0.6);
    const PLAIN_POINTS_AND_LINES: Vec3 = Vec3::splat(0.2);

    /// The colour of points and lines that have none.
    pub(super) fn point_and_line_color(&self) -> Vec3 {
        if self.color == Self::PLAIN_SURFACES { Self::PLAIN_POINTS_AND_LINES } else { self.color }
    }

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
            environment_rotation_radians: 0.0,
            occlusion: 1.0,
            up: DVec3::Y,
            exposure: Self::AUTO,
            tone_map: ToneMap::default(),
            background: Vec4::ZERO,
            backdrop: false,
            color: Self::PLAIN_SURFACES,
            point_size: Self::AUTO,
            line_width: 1.0,
            edges: Edges::default(),
            shadows: false,
            ground: false,
        }
    }
}
