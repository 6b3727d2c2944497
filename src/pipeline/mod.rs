//! The rasterizer: shaders and draws in, pixels out. It knows nothing of scenes or files.
//!
//! Record draws in a [`Pass`] over a [`Framebuffer`], then [`finish`](Pass::finish) it. Each draw pairs a
//! [`Shader`] with a [`Draw`], which holds the indices and the fixed-function [`State`].
//!
//! A pass runs in two parallel phases, on the rayon pool that is current:
//!
//! 1. `geometry` finds the tiles that each cluster or primitive can touch, and notes only its number there.
//! 2. `tile` assembles, clips, rasterizes, shades, blends and resolves one tile at a time, in cache.
//!
//! The picture is always that of drawing every primitive in order, on every CPU and with any number of threads.

mod blend;
mod clusters;
mod context;
mod draw;
mod draw_call;
mod error;
mod format;
mod framebuffer;
mod geometry;
mod id;
mod kept;
mod origin;
mod pass;
mod profile;
mod regions;
mod schedule;
mod scratch;
mod screen;
mod shader;
mod state;
mod tile;
mod tiling;
mod topology;

pub use blend::{Blend, BlendComponent, BlendFactor, BlendOperation};
pub(crate) use clusters::ClusterBuilder;
pub use clusters::{Clusters, MultiDraw};
pub use draw::Draw;
pub use error::PipelineError;
pub use format::{Format, Samples};
pub use framebuffer::{Framebuffer, Tuning};
pub use pass::Pass;
pub use profile::Profile;
pub use scratch::release_working_memory;
pub use shader::{
    Attribute, ClosureShader, Derivatives, Flat, Fragment, FragmentDepth, Lookups, Output, Pixel, PlainOutput,
    PlainVaryings, Shader, TexCoord, VaryingReader, VaryingWriter, Varyings, Vertex, VertexId,
};
pub use state::{
    ColorMask, Cull, DepthBias, DepthTest, PointAttenuation, State, Stencil, StencilFace, StencilOp, StencilTest,
    Winding,
};
pub use topology::Topology;
