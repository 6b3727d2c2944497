//! A fast CPU rasterizer that gives the same pixels on every machine.

pub mod transform;

pub mod texture;

pub mod scene;

#[cfg(feature = "formats")]
pub mod formats;

pub use {glam, image};
