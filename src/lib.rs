//! A fast CPU rasterizer that gives the same pixels on every machine.

pub mod simd;

pub mod transform;

pub mod texture;

pub mod pipeline;

pub mod immediate;

pub mod scene;

pub mod render;

#[cfg(feature = "formats")]
pub mod formats;
/// Picture writers. The `formats` feature adds model readers, and formats other than PNG.
#[cfg(not(feature = "formats"))]
pub mod formats {
    pub mod write;
}

pub mod golden;

#[cfg(feature = "window")]
pub mod window;

pub mod prelude;

pub use {glam, image};
