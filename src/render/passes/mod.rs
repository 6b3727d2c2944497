//! The passes of a frame, a file each, and the surfaces that they all draw.
//!
//! `shadow`, `occlusion` and `ground` draw depth maps first, and `refraction` what glass shows. Then `backdrop`,
//! `ground`, `material` and `edges` share one pass of the pipeline.
//! `aov` draws depth, normals and ids, and `pick` does so for one pixel.

pub(super) mod aov;
mod backdrop;
mod cascades;
mod depth;
mod edges;
mod ground;
mod material;
pub(super) mod occlusion;
pub(super) mod pick;
pub(super) mod refraction;
pub(super) mod shadow;
mod surfaces;

pub(super) use backdrop::Backdrop;
pub(super) use edges::EdgeStyle;
pub(super) use ground::{Floor, Ground, Shade};
pub(super) use material::MaterialPass;
pub use pick::Hit;
pub(super) use surfaces::Surfaces;
