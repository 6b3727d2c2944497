//! Texel storage, mip chains and samplers.

mod sampler;
mod srgb;

pub use sampler::{Filter, Sampler, Wrap};
pub use srgb::{linear_from_srgb, linear_from_srgb8, srgb_from_linear};
