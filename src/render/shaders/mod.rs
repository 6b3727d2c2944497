//! The built-in shaders.

mod matte;
mod pbr;
mod surface;
mod tone;
mod view;

pub use matte::Matte;
pub use pbr::Pbr;
pub use surface::{Paint, Surface};
pub use view::View;

/// The headlight's shares of ambient and of direct light.
const AMBIENT: f32 = 0.2;
const DIRECT: f32 = 0.8;
