//! Colours as people type them.

use glam::Vec4;

use crate::color::{srgb_from_linear, srgb8_table};

/// The opaque linear colour that is written `#rrggbb` in CSS. Add `.with_w(alpha)` to see through it.
///
/// ```
/// use rastrum::prelude::*;
///
/// assert_eq!(srgb(0xff00ff), Vec4::new(1.0, 0.0, 1.0, 1.0));
/// assert!((srgb(0xbcbcbc).x - 0.5).abs() < 0.01);
/// ```
pub fn srgb(hex: u32) -> Vec4 {
    let [_, red, green, blue] = hex.to_be_bytes().map(|level| srgb8_table()[usize::from(level)]);
    Vec4::new(red, green, blue, 1.0)
}

/// A linear colour with straight alpha, from `#rgb`, `#rrggbb`, `#rrggbbaa`, `transparent`, `black` or `white`.
/// The `#` may be left out, since a shell takes it for a comment.
pub fn linear_from_hex(text: &str) -> Option<Vec4> {
    let digits = match text.trim().to_ascii_lowercase().as_str() {
        "transparent" => return Some(Vec4::ZERO),
        "black" => return Some(Vec4::W),
        "white" => return Some(Vec4::ONE),
        hex => {
            hex.strip_prefix('#').unwrap_or(hex).chars().map(|digit| digit.to_digit(16)).collect::<Option<Vec<_>>>()?
        }
    };
    let levels: Vec<_> = match digits.len() {
        3 => digits.iter().map(|digit| digit * 17).collect(),
        6 | 8 => digits.chunks(2).map(|pair| pair[0] * 16 + pair[1]).collect(),
        _ => return None,
    };
    let [red, green, blue] = [0, 1, 2].map(|channel| srgb8_table()[levels[channel] as usize]);
    Some(Vec4::new(red, green, blue, levels.get(3).map_or(1.0, |&alpha| alpha as f32 / 255.0)))
}

/// `#rrggbb`, or `#rrggbbaa` unless the colour is opaque.
pub fn hex_from_linear(color: Vec4) -> String {
    let level = |share: f32| (share * 255.0).round() as u8;
    let ([red, green, blue], alpha) = (color.truncate().to_array().map(srgb_from_linear).map(level), level(color.w));
    format!("#{red:02x}{green:02x}{blue:02x}{}", if alpha == 255 { String::new() } else { format!("{alpha:02x}") })
}
