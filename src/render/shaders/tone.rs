//! Exposure and tone mapping.

use glam::{Mat3, Vec3};

use crate::render::ToneMap;
use crate::simd::{F32, Lanes, Vec3x, out_of_line};

/// What Khronos PBR Neutral takes away, so that a dielectric's reflection does not pale its colour.
const FRESNEL: f32 = 0.04;

#[derive(Clone, Copy)]
pub struct Tone {
    pub curve: ToneMap,
    pub exposure: f32,
}

crate::shader!(
    impl Tone {
        pub fn apply<L: Lanes>(self, light: Vec3x<L>) -> Vec3x<L> {
            self.map(light * self.exposure)
        }

        /// For light that is added to a share of a colour which has been mapped, and so has lost its offset already.
        pub fn apply_over<L: Lanes>(self, light: Vec3x<L>, share: F32<L>) -> Vec3x<L> {
            let light = light * self.exposure;
            self.map(light + share * if self.curve == ToneMap::Neutral { FRESNEL } else { 0.0 })
        }

        fn map<L: Lanes>(self, color: Vec3x<L>) -> Vec3x<L> {
            match self.curve {
                ToneMap::Neutral => neutral(color),
                ToneMap::Aces => out_of_line!(L, move aces(color)),
                ToneMap::None => color,
            }
        }
    }

    /// Khronos PBR Neutral.
    fn neutral<L: Lanes>(color: Vec3x<L>) -> Vec3x<L> {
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

    /// Stephen Hill's fit of ACES, brightened as Khronos' Sample Viewer brightens it.
    fn aces<L: Lanes>(color: Vec3x<L>) -> Vec3x<L> {
        const INTO: Mat3 = Mat3::from_cols(Vec3::new(0.59719, 0.076, 0.0284), Vec3::new(0.35458, 0.90834, 0.13383), Vec3::new(0.04823, 0.01566, 0.83777));
        const BACK: Mat3 = Mat3::from_cols(Vec3::new(1.60475, -0.10208, -0.00327), Vec3::new(-0.53108, 1.10813, -0.07276), Vec3::new(-0.07367, -0.00605, 1.07602));
        let wide = (INTO * (color * (1.0 / 0.6))).min(1e6);
        (BACK * ((wide * (wide + 0.024_578_6) - 0.000_090_537) / (wide * (wide * 0.983_729 + 0.432_951) + 0.238_081))).saturate()
    }
);
