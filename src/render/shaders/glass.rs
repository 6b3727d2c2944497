//! Transmission. Thin glass is sorted draws of one surface: ties keep their order, so each pixel gets them in turn.
//! Glass that refracts does the same sums itself, on the colour that it has looked up.
//!
//! One alpha cannot tint what a picture is later laid over. Where the picture is transparent, glass therefore gets
//! the colour and the least alpha that are right over white.

use super::page::Behind;
use super::tone::Tone;
use crate::pipeline::{Blend, BlendComponent, BlendFactor};
use crate::simd::{F32, Lanes, Vec3x, Vec4x, Widen, out_of_line};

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
const STORE: BlendComponent = BlendComponent::add(BlendFactor::One, BlendFactor::Zero);
const ADD: BlendComponent = BlendComponent::add(BlendFactor::One, BlendFactor::One);

impl Role {
    /// Stores a premultiplied colour as it is.
    pub const REPLACE: Blend = Blend::new(STORE, STORE);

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
        pub fn output<L: Lanes>(self, tone: Tone, behind: Behind, light: Vec3x<L>, passing: Vec3x<L>, cover: F32<L>) -> Vec4x<L> {
            let (passing, cover) = (passing.saturate(), cover.saturate());
            let clear = passing.min_element();
            match self {
                Self::Filter => Widen::<Vec3x<L>>::wide(1.0).lerp(passing, cover).extend(1.0),
                Self::Tint => (tint(behind, passing) * cover).extend(0.0),
                _ => {
                    let light = tone.apply_over(light, clear);
                    // A highlight needs as much alpha as it has light, or straight alpha would clip it.
                    let alpha = (light + tint(behind, passing)).max_element().clamp(behind.alpha(light.min_element().max(0.0), clear), 1.0);
                    light.extend(alpha) * cover
                }
            }
        }
    }

    /// What the draws of [`Role::GLASS`] make of a premultiplied colour.
    pub fn laid_over<L: Lanes>(seen: Vec4x<L>, tone: Tone, behind: Behind, light: Vec3x<L>, passing: Vec3x<L>) -> Vec4x<L> {
        let shine = out_of_line!(L, Role::Shine.output(tone, behind, light, passing, F32::splat(1.0)));
        let (passing, empty) = (passing.saturate(), if behind == Behind::Background { F32::splat(0.0) } else { 1.0 - seen.w });
        (seen.xyz() * passing + tint(behind, passing) * empty + shine.xyz()).extend(1.0 - empty * (1.0 - shine.w))
    }

    /// The premultiplied colour that, with the least alpha, turns white into `passing`.
    fn tint<L: Lanes>(behind: Behind, passing: Vec3x<L>) -> Vec3x<L> {
        if behind != Behind::Page {
            return passing - passing.min_element();
        }
        out_of_line!(L, move {
            let shown = Vec3x::new(behind.encode(passing.x), behind.encode(passing.y), behind.encode(passing.z));
            let alpha = 1.0 - shown.min_element();
            let straight = (shown - shown.min_element()) / alpha.max(1e-6);
            Vec3x::new(behind.decode(straight.x), behind.decode(straight.y), behind.decode(straight.z)) * alpha
        })
    }
);
