//! Draws a [`Scene`](crate::scene::Scene): its prepared form, and the built-in shaders.
//!
//! The shaders here are ordinary ones on the public [`pipeline`](crate::pipeline). Everything is drawn relative to
//! the camera, so models far from the origin keep their shape.

mod environment;
mod error;
mod frame;
mod look;
mod maps;
mod prepared;
mod renderer;
mod shaders;
mod shot;
mod stage;

pub use environment::Environment;
pub use error::RenderError;
pub use look::{Edges, Lighting, Look, Shading, ToneMap};
pub use prepared::PreparedScene;
pub use renderer::{Buffers, Frame, Layers, Raster, Renderer};
pub use shot::{Motion, NamedView, Optics, Pick, Settings, Shot, ShotError, Vantage, Viewpoint};
