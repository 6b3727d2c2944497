//! Pictures that shaders sample: storage, mip chains and filtering.
//!
//! A [`Texture`] holds linear values, so sRGB pictures are decoded before they are filtered. Coordinates run
//! from (0, 0) at the top left corner to (1, 1) at the bottom right.

mod address;
mod color;
mod depth;
mod filter;
mod levels;
mod sampler;
mod srgb;
mod uv;

pub(crate) use color::{Channel, read_work};
pub use color::{Encoding, Texture};
pub use depth::DepthTexture;
pub(crate) use filter::{Footprints, Work};
pub use levels::TextureError;
pub use sampler::{Filter, Sampler, Wrap};
pub(crate) use srgb::encode_srgb8;
pub use srgb::{linear_from_srgb, linear_from_srgb8, srgb_from_linear};
pub use uv::Uv;
