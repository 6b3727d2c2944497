//! Pictures that shaders sample: storage, mip chains and filtering.
//!
//! A [`Texture`] holds linear values, so sRGB pictures are decoded before they are filtered. Coordinates run
//! from (0, 0) at the top left corner to (1, 1) at the bottom right.

mod address;
mod color;
mod decode;
mod depth;
mod error;
mod filter;
mod levels;
mod on_demand;
mod rows;
mod sampler;
mod uv;

pub use color::Texture;
pub use decode::Encoding;
pub(crate) use decode::{Channel, SrgbTable};
pub use depth::DepthTexture;
pub use error::TextureError;
pub(crate) use filter::{Footprints, MAX_BLOCKS, Work, read_request, read_work, write_request};
pub(crate) use rows::{RowFormat, Rows};
pub use sampler::{Filter, Sampler, Wrap};
pub use uv::Uv;
