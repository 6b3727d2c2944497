//! Draws a [`Scene`](crate::scene::Scene): its prepared form, and the built-in shaders.
//!
//! | Use | For |
//! |---|---|
//! | [`Shot`] with a [`Renderer`] | Pictures as the command line draws them: framing, animation, depth, normals and ids |
//! | [`Renderer`] with a [`PreparedScene`] | The same layers from a camera of your own |
//! | [`PreparedScene::draw`] | Colour alone, in a framebuffer of your own |
//!
//! The shaders here are ordinary ones on the public [`pipeline`](crate::pipeline). Everything is drawn relative to
//! the camera, so models far from the origin keep their shape.

mod draw;
mod edges;
mod environment;
mod error;
mod lighting;
mod look;
mod names;
mod prepared;
mod renderer;
mod shaders;
mod shadows;
mod shot;
mod stage;

pub use environment::Environment;
pub use error::RenderError;
pub use look::{Edges, Lighting, Look, Shading, ToneMap};
pub use names::{Named, axis_from_name};
pub use prepared::PreparedScene;
pub use renderer::{Frame, FrameLayers, FrameSlices, Raster, Renderer};
pub use shot::{CameraOptions, Motion, NamedView, Optics, Pick, Settings, Shot, ShotError, Vantage, Viewpoint};
