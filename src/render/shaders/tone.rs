//! Tone mapping.

use crate::render::ToneMap;
use crate::simd::{F32, Lanes, Vec3x};

crate::shader!(
    pub fn tone_map<L: Lanes>(curve: ToneMap, color: Vec3x<L>) -> Vec3x<L> {
        match curve {
            ToneMap::Neutral | ToneMap::Aces => neutral(color),
            ToneMap::None => color,
        }
    }

    /// Khronos PBR Neutral.
    fn neutral<L: Lanes>(color: Vec3x<L>) -> Vec3x<L> {
        const FRESNEL: f32 = 0.04;
        const KNEE: f32 = 0.8 - FRESNEL;
        const DESATURATION: f32 = 0.15;
        let least = color.min_element().min(2.0 * FRESNEL);
        let color = color - (least - least * least * (0.25 / FRESNEL));
        let peak = color.max_element();
        let bright = peak.ge(KNEE);
        if !bright.any() {
            return color;
        }
        let new_peak = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + (1.0 - 2.0 * KNEE));
        let kept: F32<L> = 1.0 / (DESATURATION * (peak - new_peak) + 1.0);
        bright.select(Vec3x::new(new_peak, new_peak, new_peak).lerp(color * (new_peak / peak), kept), color)
    }
);
