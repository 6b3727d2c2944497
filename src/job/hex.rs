//! Colours as people type them.

use glam::Vec4;

use crate::texture::{linear_from_srgb8, srgb_from_linear};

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
    let [red, green, blue] = [0, 1, 2].map(|channel| linear_from_srgb8()[levels[channel] as usize]);
    Some(Vec4::new(red, green, blue, levels.get(3).map_or(1.0, |&alpha| alpha as f32 / 255.0)))
}

/// `#rrggbb`, or `#rrggbbaa` unless the colour is opaque.
pub fn hex_from_linear(color: Vec4) -> String {
    let level = |share: f32| (share * 255.0).round() as u8;
    let ([red, green, blue], alpha) = (color.truncate().to_array().map(srgb_from_linear).map(level), level(color.w));
    format!("#{red:02x}{green:02x}{blue:02x}{}", if alpha == 255 { String::new() } else { format!("{alpha:02x}") })
}
