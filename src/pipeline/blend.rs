//! Combining a new colour with the one already there, in linear light.

use glam::Vec4;

use crate::simd::{Block, F32, Vec4x};

/// The blend equations. The source is what the shader returns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blend {
    /// For red, green and blue.
    pub color: BlendComponent,
    /// For alpha.
    pub alpha: BlendComponent,
    /// What [`BlendFactor::Constant`] stands for.
    pub constant: Vec4,
}

/// `operation(source × factor, destination × factor)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlendComponent {
    /// Multiplies the new value.
    pub source: BlendFactor,
    /// Multiplies the value already there.
    pub destination: BlendFactor,
    /// Combines the two.
    pub operation: BlendOperation,
}

/// A multiplier in a blend equation, as OpenGL and wgpu define them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum BlendFactor {
    Zero,
    One,
    Source,
    OneMinusSource,
    SourceAlpha,
    OneMinusSourceAlpha,
    Destination,
    OneMinusDestination,
    DestinationAlpha,
    OneMinusDestinationAlpha,
    /// The lesser of the source's alpha and one minus the destination's; 1 for alpha itself.
    SourceAlphaSaturated,
    Constant,
    OneMinusConstant,
}

/// How the two terms of a blend equation combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlendOperation {
    /// Source plus destination.
    Add,
    /// Source minus destination.
    Subtract,
    /// Destination minus source.
    ReverseSubtract,
    /// The lesser value. The factors are ignored.
    Min,
    /// The greater value. The factors are ignored.
    Max,
}

impl BlendComponent {
    /// The sum of the two terms.
    pub const fn add(source: BlendFactor, destination: BlendFactor) -> Self {
        Self { source, destination, operation: BlendOperation::Add }
    }

    const OVER: Self = Self::add(BlendFactor::One, BlendFactor::OneMinusSourceAlpha);

    /// One channel's result. Each pair is that channel and alpha.
    #[inline(always)]
    fn apply<B: Block>(self, source: [F32<B>; 2], destination: [F32<B>; 2], constant: f32, is_alpha: bool) -> F32<B> {
        let new = self.source.times(source[0], source, destination, constant, is_alpha);
        let old = self.destination.times(destination[0], source, destination, constant, is_alpha);
        match self.operation {
            BlendOperation::Add => new + old,
            BlendOperation::Subtract => new - old,
            BlendOperation::ReverseSubtract => old - new,
            BlendOperation::Min => source[0].min(destination[0]),
            BlendOperation::Max => source[0].max(destination[0]),
        }
    }
}

impl BlendFactor {
    #[inline(always)]
    fn times<B: Block>(
        self,
        value: F32<B>,
        source: [F32<B>; 2],
        destination: [F32<B>; 2],
        constant: f32,
        is_alpha: bool,
    ) -> F32<B> {
        match self {
            Self::Zero => F32::splat(0.0),
            Self::One => value,
            Self::Source => value * source[0],
            Self::OneMinusSource => value * (1.0 - source[0]),
            Self::SourceAlpha => value * source[1],
            Self::OneMinusSourceAlpha => value * (1.0 - source[1]),
            Self::Destination => value * destination[0],
            Self::OneMinusDestination => value * (1.0 - destination[0]),
            Self::DestinationAlpha => value * destination[1],
            Self::OneMinusDestinationAlpha => value * (1.0 - destination[1]),
            Self::SourceAlphaSaturated if is_alpha => value,
            Self::SourceAlphaSaturated => value * source[1].min(1.0 - destination[1]),
            Self::Constant => value * constant,
            Self::OneMinusConstant => value * (1.0 - constant),
        }
    }
}

impl Blend {
    /// Lays a colour with straight alpha over the picture.
    pub const ALPHA: Self = Self::new(
        BlendComponent::add(BlendFactor::SourceAlpha, BlendFactor::OneMinusSourceAlpha),
        BlendComponent::OVER,
    );
    /// Lays a colour that is already multiplied by its alpha over the picture.
    pub const PREMULTIPLIED: Self = Self::new(BlendComponent::OVER, BlendComponent::OVER);
    /// Adds light, weighted by its alpha.
    pub const ADDITIVE: Self =
        Self::new(BlendComponent::add(BlendFactor::SourceAlpha, BlendFactor::One), BlendComponent::OVER);
    /// Tints the picture, and leaves its alpha.
    pub const MULTIPLY: Self = Self::new(
        BlendComponent::add(BlendFactor::Zero, BlendFactor::Source),
        BlendComponent::add(BlendFactor::Zero, BlendFactor::One),
    );

    /// A blend from its two equations.
    pub const fn new(color: BlendComponent, alpha: BlendComponent) -> Self {
        Self { color, alpha, constant: Vec4::ZERO }
    }

    #[inline(always)]
    pub(super) fn apply<B: Block>(&self, source: Vec4x<B>, destination: Vec4x<B>) -> Vec4x<B> {
        let (new, old, constant) = (source, destination, self.constant);
        Vec4x {
            x: self.color.apply([new.x, new.w], [old.x, old.w], constant.x, false),
            y: self.color.apply([new.y, new.w], [old.y, old.w], constant.y, false),
            z: self.color.apply([new.z, new.w], [old.z, old.w], constant.z, false),
            w: self.alpha.apply([new.w; 2], [old.w; 2], constant.w, true),
        }
    }
}
