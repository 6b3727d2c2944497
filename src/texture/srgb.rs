//! The sRGB transfer function (IEC 61966-2-1), one value at a time.

/// Linear light from an sRGB value, both 0 to 1.
pub fn linear_from_srgb(encoded: f32) -> f32 {
    let encoded = f64::from(encoded);
    (if encoded <= 0.04045 { encoded / 12.92 } else { libm::pow((encoded + 0.055) / 1.055, 2.4) }) as f32
}

/// An sRGB value from linear light, both 0 to 1.
pub fn srgb_from_linear(linear: f32) -> f32 {
    let linear = f64::from(linear);
    (if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::pow(linear, 1.0 / 2.4) - 0.055 }) as f32
}

/// Linear light for each 8-bit sRGB level.
pub fn linear_from_srgb8() -> &'static [f32; 256] {
    static TABLE: std::sync::LazyLock<[f32; 256]> =
        std::sync::LazyLock::new(|| std::array::from_fn(|level| linear_from_srgb(level as f32 / 255.0)));
    &TABLE
}
