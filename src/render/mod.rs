//! Draws [`Scene`](crate::scene::Scene)s.
//!
//! | Type | Job |
//! |---|---|
//! | [`PreparedScene`] | Holds [`PreparedModel`]s and lights, and takes edits |
//! | [`SceneView`] | That scene under one camera and [`Look`], as draws for any pass. Every picture is made through it |
//! | [`Renderer`] | Runs a frame's passes into colour, depth, normals and ids; many frames side by side; picking |
//! | [`Shot`] | Chooses each frame's camera and pose from [`Settings`], as the command line does |
//!
//! The shaders here are ordinary ones on the public [`pipeline`](crate::pipeline). Everything is drawn relative to
//! the camera, so models far from the origin keep their shape.

mod assets;
mod environment;
mod error;
mod lighting;
mod look;
mod names;
mod passes;
mod prepared;
mod renderer;
mod scene_view;
mod shaders;
mod shot;

pub use assets::{PreparedModel, SharedImage, SharedMaterial};
pub use environment::Environment;
pub use error::RenderError;
pub use look::{Edges, Lighting, Look, Shading, ToneMap};
pub use names::{Named, axis_from_name};
pub use passes::Hit;
#[cfg(feature = "formats")]
pub(crate) use passes::shadow::most_shadow_bytes;
pub use prepared::{Handle, PreparedScene};
pub use renderer::{Frame, FrameLayers, FrameSlices, Raster, Renderer};
pub use scene_view::SceneView;
pub use shot::{Motion, NameOrIndex, NamedView, ProjectionMode, Settings, Shot, ShotError, Vantage, Viewpoint};
