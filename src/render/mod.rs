//! Draws a [`Scene`](crate::scene::Scene): its prepared form, and the built-in shaders.
//!
//! The shaders here are ordinary ones on the public [`pipeline`](crate::pipeline). Everything is drawn relative to
//! the camera, so models far from the origin keep their shape.

mod edges;
mod environment;
mod error;
mod frame;
mod lighting;
mod look;
mod maps;
mod opacity;
mod prepared;
mod renderer;
mod shaders;
mod shadows;
mod shot;
mod stage;
mod textures;

pub use environment::Environment;
pub use error::RenderError;
pub use look::{Edges, Lighting, Look, Shading, ToneMap};
pub use prepared::PreparedScene;
pub use renderer::{Buffers, Frame, Layers, Raster, Renderer};
pub use shot::{Motion, NamedView, Optics, Pick, Settings, Shot, ShotError, Vantage, Viewpoint};
