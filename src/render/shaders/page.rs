//! Alpha for shadows and glass in a transparent picture.
//!
//! A browser lays a picture over the page by mixing stored sRGB values, where a background is mixed in linear light.
//! The same alpha would look up to 60 levels darker there. Shadows and glass have no alpha of their own, so they get
//! the one that looks on a white page as they do on a white background.

use glam::Vec4;

use crate::pipeline::Format;
use crate::simd::{F32, Lanes};

/// What lies behind all that is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Behind {
    /// An opaque background.
    Background,
    /// Whatever a floating-point picture is laid over, in linear light.
    LinearLayer,
    /// Whatever an 8-bit picture is laid over, in stored values.
    Page,
}

impl Behind {
    pub fn new(background: Vec4, format: Option<Format>) -> Self {
        match format {
            _ if background.w >= 1.0 => Self::Background,
            Some(Format::Float3) => Self::Background,
            Some(Format::Float) => Self::LinearLayer,
            _ => Self::Page,
        }
    }
}

crate::shader!(
    impl Behind {
        /// From linear light to the values in which the picture will be mixed.
        pub fn encode<L: Lanes>(self, linear: F32<L>) -> F32<L> {
            if self != Self::Page {
                return linear;
            }
            linear.srgb_from_linear()
        }

        pub fn decode<L: Lanes>(self, encoded: F32<L>) -> F32<L> {
            if self != Self::Page {
                return encoded;
            }
            encoded.linear_from_srgb()
        }

        /// The alpha of a layer that adds `light` and lets `passing` of a white ground through.
        pub fn alpha<L: Lanes>(self, light: F32<L>, passing: F32<L>) -> F32<L> {
            if self != Self::Page {
                return 1.0 - passing;
            }
            // It solves `a encode(light / a) + 1 - a = encode(light + passing)`, with a square root for the first curve.
            let darkening = (1.0 - self.encode(light + passing)).max(0.0);
            let root = (light.sqrt() + (light + darkening * 4.0).sqrt()) * 0.5;
            (root * root).min(1.0)
        }
    }
);
