//! Between linear light, in which everything is drawn, and sRGB, in which people and pictures give colours.

mod hex;
mod srgb;

pub use hex::{hex_from_linear, linear_from_hex, srgb};
#[cfg(any(feature = "formats", feature = "window"))]
pub(crate) use srgb::flatten;
pub(crate) use srgb::{encode_srgb8, srgb8_table};
pub use srgb::{linear_from_srgb, srgb_from_linear};
