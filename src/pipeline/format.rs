//! The formats of attachments, and the way between their pixels and the linear colours that a tile holds.

use glam::Vec4;

use crate::color::encode_srgb8;
use crate::simd::{Block, F32, I32, Inlined, Vec4x};
use crate::texture::{RowFormat, SrgbTable};

/// What an attachment holds for each pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Four bytes: sRGB colour and straight alpha, as a PNG has them.
    ///
    /// While a pass runs, the picture is held multiplied by its alpha, so that edges and blends over a transparent
    /// background come out right. A blend's destination is that product.
    Srgba8,
    /// Four bytes: sRGB colour and alpha just as shaders and blends leave them, as in OpenGL.
    Srgba8Raw,
    /// As `Srgba8` with blue first, which makes the `u32` `0xAARRGGBB`.
    #[doc(alias = "ARGB")]
    Bgra8,
    /// The `u32` `0x00RRGGBB` in sRGB, as minifb and softbuffer show it. What is not opaque lies on black.
    #[doc(alias = "0RGB")]
    Xrgb8,
    /// Four `f32`: linear and unclamped, just as shaders and blends leave them.
    Float,
    /// Three `f32`: the same with no alpha, as for normals. A later pass finds its pixels opaque, and cannot sample it.
    Float3,
    /// One `u32`. With several samples, a pixel takes its first sample's.
    Id,
}

impl Format {
    /// The size of a pixel in bytes.
    pub const fn bytes(self) -> usize {
        match self {
            Self::Float => 16,
            Self::Float3 => 12,
            _ => 4,
        }
    }

    #[inline(always)]
    pub(super) fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::Float3)
    }

    #[inline(always)]
    pub(super) fn is_srgb(self) -> bool {
        !self.is_float() && self != Self::Id
    }

    pub(super) fn is_rgba8(self) -> bool {
        matches!(self, Self::Srgba8 | Self::Srgba8Raw)
    }

    /// Whether a tile holds its colours multiplied by their alpha.
    #[inline(always)]
    pub(super) fn is_premultiplied(self) -> bool {
        matches!(self, Self::Srgba8 | Self::Bgra8 | Self::Xrgb8)
    }

    /// The byte that holds red. Blue is in the other of 0 and 2.
    #[inline(always)]
    fn red_byte(self) -> u32 {
        if matches!(self, Self::Bgra8 | Self::Xrgb8) { 2 } else { 0 }
    }

    /// How a texture reads it.
    pub(super) fn as_texels(self) -> Option<RowFormat> {
        match self {
            Self::Srgba8 | Self::Srgba8Raw => Some(RowFormat::Rgba),
            Self::Bgra8 => Some(RowFormat::Bgra),
            Self::Xrgb8 => Some(RowFormat::Bgrx),
            Self::Float => Some(RowFormat::Float),
            Self::Float3 | Self::Id => None,
        }
    }

    /// A colour with straight alpha, as a tile holds it.
    pub(super) fn held(self, color: Vec4) -> Vec4 {
        let limited = color.map(|value| if value > 0.0 { value.min(1.0) } else { 0.0 });
        match self {
            Self::Srgba8 | Self::Bgra8 | Self::Xrgb8 => (limited.truncate() * limited.w).extend(limited.w),
            Self::Srgba8Raw => limited,
            Self::Float | Self::Float3 => color,
            Self::Id => Vec4::ZERO,
        }
    }

    /// The pixels of an 8-bit format, from a tile's colours.
    #[inline(always)]
    pub(super) fn encode<L: Inlined>(self, color: Vec4x<L>) -> I32<L> {
        let has_alpha = self != Self::Xrgb8;
        let (mut rgb, mut alpha) = (color.xyz(), I32::splat(if has_alpha { 0xff << 24 } else { 0 }));
        if has_alpha && !color.w.eq(1.0).all() {
            alpha = (color.w * 255.0 + 0.5).truncate() << 24;
            if self.is_premultiplied() {
                rgb *= color.w.gt(0.0).select(1.0 / color.w, F32::splat(0.0));
            }
        }
        let red = 8 * self.red_byte();
        (encode_srgb8(rgb.x) << red) | (encode_srgb8(rgb.y) << 8) | (encode_srgb8(rgb.z) << (16 - red)) | alpha
    }

    /// The inverse of [`encode`](Self::encode). Every pixel comes back from it unchanged, so it does not show which
    /// ones a pass has loaded.
    #[inline(always)]
    pub(super) fn decode<B: Block>(self, pixels: I32<B>) -> Vec4x<B> {
        /// Carries the colour of a wholly transparent pixel. It is too faint to change any byte.
        const TRACE: f32 = 1.0 / (1u64 << 60) as f32;
        let table = SrgbTable::get();
        let red = 8 * self.red_byte();
        let alpha = pixels.shr_unsigned(24).to_f32() / 255.0;
        let color =
            Vec4x::new(table.float(pixels >> red), table.float(pixels >> 8), table.float(pixels >> (16 - red)), alpha);
        match self {
            Self::Xrgb8 => color.xyz().extend(1.0),
            Self::Srgba8Raw => color,
            _ => premultiplied(color.xyz().extend(pixels.eq(0).select(alpha, alpha.max(TRACE)))),
        }
    }
}

/// How many points of each pixel are tested for coverage and depth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "MSAA")]
#[non_exhaustive]
pub enum Samples {
    /// The centre.
    #[default]
    One,
    /// The four standard positions. A primitive is still shaded once a pixel.
    Four,
}

#[inline(always)]
pub fn premultiplied<L: Inlined>(color: Vec4x<L>) -> Vec4x<L> {
    (color.xyz() * color.w).extend(color.w)
}
