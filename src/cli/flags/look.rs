//! The flags that choose lighting and colours.

use std::path::PathBuf;

use clap::Args;
use glam::{Vec3, Vec4};

use super::values::{self, EDGES, LIGHTINGS, SHADINGS, TONE_MAPS, one_of};
use crate::job::{JobError, load_environment};
use crate::render::{Edges, Lighting, Look, Shading, ToneMap};

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Look")]
pub struct LookFlags {
    /// How surfaces respond to light [default: pbr]
    #[arg(long, value_name = "MODE", value_parser = one_of(SHADINGS))]
    shading: Option<Shading>,
    /// Where light comes from; file is the model's own lights [default: studio]
    #[arg(long, value_name = "MODE", value_parser = one_of(&LIGHTINGS), overrides_with = "environment")]
    lighting: Option<Lighting>,
    /// Light the model with an equirectangular HDR or EXR picture
    #[arg(long, value_name = "FILE")]
    pub environment: Option<PathBuf>,
    /// Show the environment behind the model
    #[arg(long, requires = "environment")]
    backdrop: bool,
    /// How bright light is brought into range [default: neutral]
    #[arg(long, value_name = "CURVE", value_parser = one_of(TONE_MAPS))]
    tone_map: Option<ToneMap>,
    /// Multiply the light by this [default: 1]
    #[arg(long, value_name = "FACTOR", value_parser = values::exposure, allow_hyphen_values = true)]
    exposure: Option<f64>,
    /// transparent, '#rrggbb' or '#rrggbbaa' [default: transparent]
    #[arg(long, value_name = "COLOR", value_parser = values::background)]
    background: Option<Vec4>,
    /// The colour of parts that have no material, as '#rrggbb'
    #[arg(long, value_parser = values::color)]
    color: Option<Vec3>,
    /// Draw creases, borders and silhouettes, or the whole wireframe, over the solid
    #[arg(long, value_name = "WHICH", value_parser = one_of(EDGES))]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "creases")]
    edges: Option<Edges>,
    /// Let the strongest light cast shadows on the model
    #[arg(long)]
    shadows: bool,
    /// Stand the model on a floor that shows only its shadow
    #[arg(long)]
    ground: bool,
    /// The side of a point [default: 1]
    #[arg(long, value_name = "PIXELS", value_parser = values::width)]
    point_size: Option<f64>,
}

impl LookFlags {
    pub fn apply(&self, look: &mut Look) -> Result<(), JobError> {
        fn set<T>(field: &mut T, given: Option<T>) {
            if let Some(value) = given {
                *field = value;
            }
        }
        let environment = self.environment.as_deref().map(load_environment).transpose()?;
        set(&mut look.lighting, environment.map(Lighting::Environment).or(self.lighting.clone()));
        set(&mut look.shading, self.shading);
        set(&mut look.tone_map, self.tone_map);
        set(&mut look.exposure, self.exposure.map(|factor| factor as f32));
        set(&mut look.background, self.background);
        set(&mut look.color, self.color);
        set(&mut look.edges, self.edges);
        set(&mut look.point_size, self.point_size.map(|side| side as f32));
        (look.backdrop, look.shadows, look.ground) = (self.backdrop, self.shadows, self.ground);
        Ok(())
    }
}
