//! Light from a picture of the surroundings.
//!
//! The picture is blurred once for each of a few roughnesses, and the results are the mip levels of one texture.

mod panorama;
mod prefilter;

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DVec3, Vec3};
use image::{ImageBuffer, Pixel};
use panorama::{HdrImage, Panorama};

use super::RenderError;
use crate::simd::{F32, Lanes, Vec2x, Vec3x};
use crate::texture::{Sampler, Texture, Wrap};

/// The width of the level that mirrors reflect.
const WIDTH: usize = 1024;
/// The level for roughness 1, whose blur is also that of diffuse light.
const LAST_LEVEL: usize = 5;
const WIDEST_BACKDROP: usize = 4096;
const SAMPLER: Sampler = Sampler { wrap: [Wrap::Repeat, Wrap::Clamp], ..Sampler::TRILINEAR };

/// A picture of the surroundings, ready to light a scene. Clones share it, and only clones are equal.
#[derive(Clone, Debug)]
pub struct Environment(Arc<Filtered>);

#[derive(Debug)]
struct Filtered {
    levels: Texture,
    /// For a picture with more detail than the first level.
    backdrop: Option<Texture>,
    key: Key,
    /// The radiance, over the whole sphere.
    mean: Vec3,
}

/// The brightest part of an environment, as a distant light.
#[derive(Clone, Copy, Debug)]
pub(super) struct Key {
    pub toward: DVec3,
    /// What a white surface that faces it returns.
    pub color: Vec3,
}

impl Environment {
    /// Prepares an equirectangular picture in linear RGB or RGBA, on the current rayon pool.
    ///
    /// With Y up, its middle lies toward +X, and +Z is a quarter of its width to the right. Alpha is ignored, and
    /// values that are negative or not numbers count as 0.
    ///
    /// As a [backdrop](super::Look::backdrop) it shows 1024 pixels around.
    pub fn new<P: Pixel<Subpixel = f32>>(picture: &ImageBuffer<P, Vec<f32>>) -> Result<Self, RenderError> {
        Self::from_panoramas(Panorama::resampled(HdrImage::new(picture)?, WIDTH), None)
    }

    /// The same, but keeps up to 4096 pixels around for a backdrop. That takes longer, and up to 300 MB.
    pub fn with_detail<P: Pixel<Subpixel = f32>>(picture: &ImageBuffer<P, Vec<f32>>) -> Result<Self, RenderError> {
        let source = HdrImage::new(picture)?;
        let backdrop = backdrop_width(picture.width()).map(|width| Panorama::resampled(source, width));
        Self::from_panoramas(Panorama::resampled(source, WIDTH), backdrop)
    }

    /// Either of those for a picture that is never held whole: `read` gives its next rows of RGB values.
    #[cfg(feature = "formats")]
    pub(crate) fn from_rows<E: From<RenderError>>(
        size: [u32; 2],
        keeps_detail: bool,
        read: impl FnMut(&mut [f32]) -> Result<(), E>,
    ) -> Result<Self, E> {
        let widths = [WIDTH].into_iter().chain(backdrop_width(size[0]).filter(|_| keeps_detail));
        let mut panoramas: Vec<_> = widths.map(Panorama::black).collect();
        Panorama::resample_bands(&mut panoramas, size.map(|side| side as usize), read)?;
        Ok(Self::from_panoramas(panoramas.remove(0), panoramas.pop())?)
    }

    fn from_panoramas(first: Panorama, backdrop: Option<Panorama>) -> Result<Self, RenderError> {
        let mut sharp = vec![first];
        for level in 1..=LAST_LEVEL {
            sharp.push(sharp[level - 1].halved());
        }
        let blurred: Vec<_> = (1..=LAST_LEVEL).map(|level| prefilter::blurred_level(&sharp, level)).collect();
        let levels: Vec<_> = sharp[..1].iter().chain(&blurred).collect();
        let backdrop = backdrop.map(|backdrop| texture(&[&backdrop]));
        let key = prefilter::key(levels[prefilter::COARSEST_SOURCE], &sharp[prefilter::COARSEST_SOURCE]);
        let mean = sharp[LAST_LEVEL].mean();
        Ok(Self(Arc::new(Filtered { levels: texture(&levels)?, backdrop: backdrop.transpose()?, key, mean })))
    }

    pub(super) fn mean(&self) -> Vec3 {
        self.0.mean
    }

    pub(super) fn key(&self) -> Key {
        self.0.key
    }
}

impl PartialEq for Environment {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// For a picture with more detail than the first level.
fn backdrop_width(picture_width: u32) -> Option<usize> {
    Some((picture_width as usize).min(WIDEST_BACKDROP) & !1).filter(|&width| width > WIDTH)
}

fn texture(levels: &[&Panorama]) -> Result<Texture, RenderError> {
    let values: Vec<_> = levels.iter().map(|level| level.texels.as_flattened()).collect();
    Ok(Texture::from_levels(levels[0].width as u32, levels[0].height() as u32, &values)?)
}

/// The roughness that a level is blurred for: the inverse of the curve in [`Environment::blurred`].
fn roughness_of(level: usize) -> f64 {
    1.0 - (1.0 - level as f64 / LAST_LEVEL as f64).sqrt()
}

crate::shader!(
    impl Environment {
        /// The light from around a direction, blurred for a roughness.
        pub(super) fn blurred<L: Lanes>(&self, direction: Vec3x<L>, roughness: F32<L>) -> Vec3x<L> {
            let level = roughness * (2.0 - roughness) * LAST_LEVEL as f32;
            self.0.levels.sample_level(&SAMPLER, place(direction), level).xyz()
        }

        /// The picture itself.
        pub(super) fn sharp<L: Lanes>(&self, direction: Vec3x<L>) -> Vec3x<L> {
            self.0.backdrop.as_ref().unwrap_or(&self.0.levels).sample_level(&SAMPLER, place(direction), 0.0).xyz()
        }
    }

    fn place<L: Lanes>(Vec3x { x, y, z }: Vec3x<L>) -> Vec2x<L> {
        Vec2x::new(z.atan2(x) * (1.0 / TAU) + 0.5, (x * x + z * z).sqrt().atan2(y) * (1.0 / PI))
    }
);
