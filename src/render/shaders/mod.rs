//! The built-in shaders.

mod backdrop;
mod brdf;
mod glass;
mod layers;
mod matte;
mod pbr;
mod substance;
mod surface;
mod tone;
mod view;

pub use backdrop::Backdrop;
pub use glass::Role;
pub use layers::is_layered;
pub use matte::Matte;
pub use pbr::{Case, Pbr};
pub use surface::{Paint, Surface, Uvs};
pub use view::View;
