//! Screen-space refraction: glass shows a shifted and blurred part of a picture of what lies behind it.

use glam::Vec2;

use super::surface::Surface;
use crate::pipeline::Fragment;
use crate::simd::{F32, Lanes, Mask, Vec2x, Vec3x, Vec4x, Widen, out_of_line};
use crate::texture::{Sampler, Texture, Wrap};

const SAMPLER: Sampler = Sampler { wrap: [Wrap::Clamp; 2], ..Sampler::TRILINEAR };
/// A rotated grid, as shares of the blur's radius. It hides the squares of a mip level.
const TAPS: [Vec2; 4] =
    [Vec2::new(0.25, 0.75), Vec2::new(0.75, -0.25), Vec2::new(-0.25, -0.75), Vec2::new(-0.75, 0.25)];

/// Depth peeling: for each pixel, the bits of the distance to the nearest glass that refracts, or 0.
pub struct Peel<'a> {
    pub distances: &'a [u32],
    pub width: u32,
}

/// The frame without that glass, and without all that covers it.
pub struct Beyond {
    /// Premultiplied, with its mip chain.
    pub picture: Texture,
    /// In red, the [`View::nearness`](super::View::nearness) of what it shows, at a lower resolution.
    pub nearness: Texture,
    pub size: Vec2,
}

/// Where a ray from the eye enters glass.
pub struct Entry<L: Lanes> {
    /// From the eye.
    pub offset: Vec3x<L>,
    pub to_eye: Vec3x<L>,
    pub normal: Vec3x<L>,
    pub roughness: F32<L>,
    /// How far it then goes within.
    pub thickness: F32<L>,
}

crate::shader!(
    impl Peel<'_> {
        pub fn removes<L: Lanes>(&self, surface: &Surface, distance: F32<L>, fragment: &Fragment<L>) -> Mask<L> {
            let pixel = fragment.position().floor();
            let bits = fragment.get_at(self.distances, pixel.y.to_i32() * self.width as i32 + pixel.x.to_i32());
            // With MSAA, the triangles beside the one at the pixel's centre give slightly other distances.
            let slack = surface.view.pixel_width(distance) * if surface.refracts() { 0.25 } else { 0.0 };
            !bits.eq(0) & distance.le(F32::from_bits(bits) + slack)
        }
    }

    impl Beyond {
        /// What shows through a surface, before its tint.
        pub fn seen<L: Lanes>(&self, surface: &Surface, entry: &Entry<L>, pixel: Vec2x<L>) -> Vec4x<L> {
            let (ior, dispersion) = (surface.material.ior, surface.material.dispersion);
            let mut color = out_of_line!(L, self.through(surface, entry, pixel, ior));
            if dispersion > 0.0 {
                // Dispersion is 20 over the Abbe number, which relates the indices of red and blue.
                let half_spread = (ior - 1.0) * dispersion / 40.0;
                let red = out_of_line!(L, self.through(surface, entry, pixel, (ior - half_spread).max(1.0)));
                let blue = out_of_line!(L, self.through(surface, entry, pixel, ior + half_spread));
                // One alpha must hold all three.
                color.x = red.x * (color.w / red.w.max(1e-6)).min(1.0);
                color.z = blue.z * (color.w / blue.w.max(1e-6)).min(1.0);
            }
            color
        }

        fn through<L: Lanes>(&self, surface: &Surface, entry: &Entry<L>, pixel: Vec2x<L>, ior: f32) -> Vec4x<L> {
            let (view, texel) = (surface.view, self.size.recip());
            let within = (-entry.to_eye).refract(entry.normal, 1.0 / ior) * entry.thickness;
            let at = (pixel + view.shift(entry.offset, within)) * texel;
            if surface.material.roughness <= 0.0 {
                return self.picture.sample_level(&SAMPLER, at, 0.0);
            }
            // A facet bends a ray as a thin prism does, so the blur grows with the gap to what is seen.
            let gap = view.gap_in_pixels(entry.offset, self.nearness.sample_level(&SAMPLER, at, 0.0).x);
            let radius = (entry.roughness * entry.roughness * gap * (ior - 1.0)).min(self.size.max_element());
            let (level, mut sum): (F32<L>, Vec4x<L>) = (radius.max(1.0).log2(), 0.0.wide());
            for &tap in &TAPS {
                sum += self.picture.sample_level(&SAMPLER, at + Vec2x::splat(tap * texel) * radius, level);
            }
            sum * 0.25
        }
    }
);
