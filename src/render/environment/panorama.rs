//! Equirectangular pictures: their directions, and changing their size.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use glam::{DVec3, DVec4, Vec3, Vec4};
use image::{ImageBuffer, Pixel};

use crate::parallel;
use crate::render::RenderError;
use crate::simd::{InstructionSet, dispatch};

/// Brighter values, such as an overflowed sun, are cut to this so that sums of them stay finite.
const BRIGHTEST: f32 = 1e9;

/// Twice as wide as it is high, with the top row first.
#[derive(Clone)]
pub struct Panorama {
    pub width: usize,
    pub texels: Vec<[f32; 4]>,
}

/// Rows of pixels of any number of channels, from some row of a picture on.
#[derive(Clone, Copy)]
pub struct HdrImage<'a> {
    values: &'a [f32],
    first_row: usize,
    size: [usize; 2],
    channels: usize,
}

impl<'a> HdrImage<'a> {
    pub fn new<P: Pixel<Subpixel = f32>>(picture: &'a ImageBuffer<P, Vec<f32>>) -> Result<Self, RenderError> {
        let (size, channels) = ([picture.width(), picture.height()].map(|side| side as usize), P::CHANNEL_COUNT.into());
        if size.contains(&0) || channels < 3 {
            return Err(RenderError::EmptyEnvironment);
        }
        Ok(Self { values: picture.as_raw(), first_row: 0, size, channels })
    }
}

impl Panorama {
    pub fn black(width: usize) -> Self {
        Self { width, texels: bytemuck::zeroed_vec(width * width / 2) }
    }

    /// The radiance over the whole sphere.
    pub fn mean(&self) -> Vec3 {
        let weighted = |(texel, color): (usize, &[f32; 4])| {
            Vec3::from_slice(color).as_dvec3().extend(1.0) * self.latitude(texel / self.width).0
        };
        let sum: DVec4 = self.texels.iter().enumerate().map(weighted).sum();
        (sum.truncate() / sum.w).as_vec3()
    }

    pub fn halved(&self) -> Self {
        let size = [self.width, self.height()];
        Self::resampled(
            HdrImage { values: self.texels.as_flattened(), first_row: 0, size, channels: 4 },
            self.width / 2,
        )
    }

    pub fn resampled(source: HdrImage, width: usize) -> Self {
        let mut panorama = Self::black(width);
        panorama.resample(source, 0..width / 2);
        panorama
    }

    /// Fills panoramas from a picture of which `read` gives the next rows of RGB values, and holds only a band of it.
    #[cfg(feature = "formats")]
    pub fn resample_bands<E>(
        panoramas: &mut [Self],
        size: [usize; 2],
        mut read: impl FnMut(&mut [f32]) -> Result<(), E>,
    ) -> Result<(), E> {
        const BAND_ROWS: usize = 64;
        let ([width, height], mut values, mut first_row) = (size, Vec::new(), 0);
        let mut filled = vec![0; panoramas.len()];
        for start in (0..height).step_by(BAND_ROWS) {
            let end = height.min(start + BAND_ROWS);
            values.resize(3 * width * (end - first_row), 0.0);
            read(&mut values[3 * width * (start - first_row)..])?;
            let mut first_needed = end;
            for (panorama, filled) in panoramas.iter_mut().zip(&mut filled) {
                let waits = |&y: &usize| panorama.source_rows(y, height).iter().any(|&(row, _)| row >= end);
                let waiting = (*filled..panorama.height()).find(waits);
                first_needed = waiting.map_or(first_needed, |y| first_needed.min(panorama.source_rows(y, height)[0].0));
                let ready = *filled..waiting.unwrap_or(panorama.height());
                *filled = ready.end;
                panorama.resample(HdrImage { values: &values, first_row, size, channels: 3 }, ready);
            }
            values.drain(..3 * width * (first_needed - first_row));
            first_row = first_needed;
        }
        Ok(())
    }

    /// The rows of a picture so high that make one of its own, from the top, with their weights.
    fn source_rows(&self, y: usize, height: usize) -> Vec<(usize, f32)> {
        tent(y, self.height(), height, |y, height| y.clamp(0, height - 1))
    }

    fn resample(&mut self, source: HdrImage, rows: Range<usize>) {
        let (width, stride) = (self.width, source.size[0] * source.channels);
        let columns: Vec<_> = (0..width).map(|x| tent(x, width, source.size[0], isize::rem_euclid)).collect();
        let taps: Vec<_> = rows.clone().map(|y| self.source_rows(y, source.size[1])).collect();
        parallel::map_with(self.texels.chunks_mut(width).skip(rows.start).zip(taps), Vec::new, |line, (row, taps)| {
            line.clear();
            line.resize(stride, 0.0);
            for (y, weight) in taps {
                let values = &source.values[(y - source.first_row) * stride..];
                dispatch!(InstructionSet::best(), B => for (sum, &value) in line.iter_mut().zip(values) {
                    *sum += if value > 0.0 { value.min(BRIGHTEST) } else { 0.0 } * weight;
                });
            }
            let color = |x: usize| Vec3::from_slice(&line[x * source.channels..]).extend(1.0);
            for (texel, taps) in row.iter_mut().zip(&columns) {
                *texel = taps.iter().map(|&(x, weight)| color(x) * weight).sum::<Vec4>().to_array();
            }
        });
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
