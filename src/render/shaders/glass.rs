//! Thin transmission, as sorted draws of one surface: ties keep their order, so each pixel gets them in turn.
//!
//! One alpha cannot tint what a picture is later laid over. Where the picture is transparent, glass therefore gets
//! the colour and the least alpha that are right over white.

use super::tone::Tone;
use crate::pipeline::{Blend, BlendComponent, BlendFactor};
use crate::simd::{F32, Lanes, Vec3x, Vec4x, Widen};

/// What a draw of [`Pbr`](super::Pbr) gives.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The colour of a surface that transmits nothing.
    Whole,
    /// The same for a matte surface.
    Lambert,
    /// The share of what lies behind that passes.
    Filter,
    /// The colour that glass adds where nothing lies behind.
    Tint,
    /// The light that leaves the glass itself.
    Shine,
}

const KEEP: BlendComponent = BlendComponent::add(BlendFactor::Zero, BlendFactor::One);
const ADD: BlendComponent = BlendComponent::add(BlendFactor::One, BlendFactor::One);

impl Role {
    /// The draws that make glass, in order. The tint adds nothing to an opaque picture.
    pub const GLASS: [(Self, Blend); 3] = [
        (Self::Filter, Blend::MULTIPLY),
        (Self::Tint, Blend::new(BlendComponent::add(BlendFactor::OneMinusDestinationAlpha, BlendFactor::One), KEEP)),
        (Self::Shine, Blend::new(ADD, Blend::PREMULTIPLIED.alpha)),
    ];
}

crate::shader!(
    impl Role {
        pub fn is_lit(self) -> bool {
            !matches!(self, Self::Filter | Self::Tint)
        }

        /// One of glass's outputs, from its own light, the share that passes, and the share of the pixel it covers.
        pub fn output<L: Lanes>(self, tone: Tone, light: Vec3x<L>, passing: Vec3x<L>, cover: F32<L>) -> Vec4x<L> {
            let (passing, cover) = (passing.saturate(), cover.saturate());
            let clear = passing.min_element();
            match self {
                Self::Filter => Widen::<Vec3x<L>>::wide(1.0).lerp(passing, cover).extend(1.0),
                Self::Tint => ((passing - clear) * cover).extend(0.0),
                _ => {
                    let light = tone.apply_over(light, clear);
                    // A highlight needs as much alpha as it has light, or straight alpha would clip it.
                    let alpha = (light + passing - clear).max_element().clamp(1.0 - clear, 1.0);
                    light.extend(alpha) * cover
                }
            }
        }
    }
);
