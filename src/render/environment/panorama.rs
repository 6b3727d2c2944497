//! Equirectangular pictures: their directions, and changing their size.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, Vec4};
use image::Rgba32FImage;
use rayon::prelude::*;

/// Brighter values, such as an overflowed sun, are cut to this so that sums of them stay finite.
const BRIGHTEST: f32 = 1e9;

/// Twice as wide as it is high, with the top row first.
#[derive(Clone)]
pub struct Panorama {
    pub width: usize,
    pub texels: Vec<[f32; 4]>,
}

impl Panorama {
    pub fn from_picture(picture: &Rgba32FImage, width: usize) -> Self {
        let texels = &picture.as_chunks().0[..picture.width() as usize * picture.height() as usize];
        Self::resampled(texels, picture.width() as usize, width)
    }

    pub fn halved(&self) -> Self {
        Self::resampled(&self.texels, self.width, self.width / 2)
    }

    fn resampled(source: &[[f32; 4]], source_width: usize, width: usize) -> Self {
        let (source_height, mut texels) = (source.len() / source_width, vec![[0.0; 4]; width * width / 2]);
        let columns: Vec<_> = (0..width).map(|x| tent(x, width, source_width, isize::rem_euclid)).collect();
        texels.par_chunks_mut(width).enumerate().for_each_init(Vec::new, |line, (y, row)| {
            line.clear();
            line.resize(source_width, Vec4::ZERO);
            for (y, weight) in tent(y, width / 2, source_height, |y, height| y.clamp(0, height - 1)) {
                for (sum, &texel) in line.iter_mut().zip(&source[y * source_width..]) {
                    let texel = Vec4::from_array(texel);
                    *sum +=
                        Vec4::select(texel.cmpgt(Vec4::ZERO), texel, Vec4::ZERO).min(Vec4::splat(BRIGHTEST)) * weight;
                }
            }
            for (texel, taps) in row.iter_mut().zip(&columns) {
                *texel = taps.iter().map(|&(x, weight)| line[x] * weight).sum::<Vec4>().to_array();
            }
        });
        Self { width, texels }
    }

    pub fn height(&self) -> usize {
        self.width / 2
    }

    pub fn row(&self, y: usize) -> &[[f32; 4]] {
        &self.texels[y * self.width..][..self.width]
    }

    /// The angle that a texel spans each way.
    pub fn texel_radians(&self) -> f64 {
        TAU / self.width as f64
    }

    /// The sine and cosine of a row's angle from straight up. The sine is also its texels' relative area.
    pub fn latitude(&self, y: usize) -> (f64, f64) {
        libm::sincos((y as f64 + 0.5) * self.texel_radians())
    }

    pub fn direction(&self, texel: usize) -> DVec3 {
        let (radius, height) = self.latitude(texel / self.width);
        let (z, x) = libm::sincos(((texel % self.width) as f64 + 0.5) * self.texel_radians() - PI);
        DVec3::new(x * radius, height, z * radius)
    }

    /// Gives the top and bottom rows one colour each, so that a floor's light does not depend on rounding.
    pub fn close_poles(&mut self) {
        for y in [0, self.height() - 1] {
            let mean = self.row(y).iter().map(|&texel| Vec4::from_array(texel)).sum::<Vec4>() / self.width as f32;
            self.texels[y * self.width..][..self.width].fill(mean.to_array());
        }
    }
}

/// The source texels, and their weights, that make texel `index` of `count`.
fn tent(index: usize, count: usize, source_count: usize, wrap: fn(isize, isize) -> isize) -> Vec<(usize, f32)> {
    let scale = source_count as f64 / count as f64;
    let (centre, radius) = ((index as f64 + 0.5) * scale - 0.5, scale.max(1.0));
    let taps = ((centre - radius).floor() as isize + 1..(centre + radius).ceil() as isize)
        .map(|tap| (wrap(tap, source_count as isize) as usize, radius - (tap as f64 - centre).abs()));
    let total: f64 = taps.clone().map(|(_, weight)| weight).sum();
    taps.map(|(tap, weight)| (tap, (weight / total) as f32)).collect()
}
