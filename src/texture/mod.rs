//! Pictures that shaders sample: storage, mip chains and filtering.
//!
//! A [`Texture`] holds linear values, so sRGB pictures are decoded before they are filtered. Coordinates run
//! from (0, 0) at the top left corner to (1, 1) at the bottom right.

mod address;
mod color;
mod depth;
mod error;
mod filter;
mod levels;
mod sampler;
mod source;
mod uv;

pub use color::Texture;
pub(crate) use color::read_work;
pub use depth::DepthTexture;
pub use error::TextureError;
pub(crate) use filter::{Footprints, Work};
pub use sampler::{Filter, Sampler, Wrap};
pub(crate) use source::Channel;
pub use source::Encoding;
pub use uv::Uv;
