//! Textures of four channels.

use bytemuck::Zeroable;
use image::{Rgba32FImage, RgbaImage};

use super::address::squared_side_at;
use super::filter::{self, Footprints, Work};
use super::levels::{Levels, PATCH_COLUMNS, Texel};
use super::source::{Channel, Encoding, Source};
use super::{Sampler, TextureError, Uv};
use crate::simd::{F32, InstructionSet, Lanes, Vec2x, Vec3x, Vec4x, Widen, parts, parts_mut};

/// Levels are filled down narrow bands, in which the CPU does not foresee the next row.
const ROWS_AHEAD: usize = 4;

/// A picture of any size with its mip chain, ready to sample.
///
/// ```
/// use rastrum::texture::{Encoding, Texture};
///
/// let checks = Texture::from_rgba8(2, 1, &[0, 0, 0, 255, 255, 255, 255, 255], Encoding::Srgb)?;
/// assert_eq!((checks.width(), checks.height(), checks.level_count()), (2, 1, 2));
/// # Ok::<(), rastrum::texture::TextureError>(())
/// ```
#[derive(Debug)]
pub struct Texture {
    pub(super) levels: Levels,
    pub(super) is_float: bool,
    /// The pictures that stand in for the first level, if that is not stored.
    pub(super) unstored: Option<[Channel; 4]>,
}

impl Texture {
    /// A texture from rows of RGBA bytes, top row first, such as a framebuffer's.
    pub fn from_rgba8(width: u32, height: u32, bytes: &[u8], encoding: Encoding) -> Result<Self, TextureError> {
        let levels = Levels::new::<[u16; 4]>(width, height, 0..usize::MAX)?;
        levels.check_length(0, 4, bytes.len())?;
        Ok(Self::from_source(levels, &Source::from_rgba([width, height], bytes, encoding)))
    }

    /// A texture whose channels come from pictures of one size.
    pub(crate) fn from_channels(channels: &[Channel; 4]) -> Result<Self, TextureError> {
        let source = Source::from_channels(channels);
        Ok(Self::from_source(Levels::new::<[u16; 4]>(source.size[0], source.size[1], 0..usize::MAX)?, &source))
    }

    fn from_source(mut levels: Levels, source: &Source) -> Self {
        levels.fill(0, |y, columns, out| {
            source.prefetch(columns.start, y + ROWS_AHEAD, out.len());
            source.decode(columns.start, y, out);
        });
        levels.shrink::<[u16; 4]>(1);
        Self { levels, is_float: false, unstored: None }
    }

    /// A texture with the same colours in a quarter of the memory and time, for pictures whose sides are even. It reads
    /// its first level from the pictures themselves, which is slow.
    pub(crate) fn without_first_level(channels: [Channel; 4]) -> Result<Self, TextureError> {
        let source = Source::from_channels(&channels);
        let mut levels = Levels::new::<[u16; 4]>(source.size[0], source.size[1], 1..usize::MAX)?;
        levels.fill(1, |y, columns, out: &mut [[u16; 4]]| {
            let mut rows = [[[0; 4]; 2 * (PATCH_COLUMNS + 1)]; 2];
            for (y, row) in (2 * y..).zip(&mut rows) {
                source.prefetch(2 * columns.start, y + ROWS_AHEAD, 2 * out.len());
                source.decode(2 * columns.start, y, &mut row[..2 * out.len()]);
            }
            let squares = rows[0].as_chunks().0.iter().zip(rows[1].as_chunks().0);
            out.iter_mut().zip(squares).for_each(|(texel, (&[a, b], &[c, d]))| *texel = Texel::mean([a, b, c, d]));
        });
        levels.shrink::<[u16; 4]>(2);
        Ok(Self { levels, is_float: false, unstored: Some(channels) })
    }

    /// A texture from rows of linear RGBA floats, top row first.
    pub fn from_floats(width: u32, height: u32, values: &[f32]) -> Result<Self, TextureError> {
        let mut texture = Self::from_float_levels(width, height, &[values], usize::MAX)?;
        texture.levels.shrink::<[f32; 4]>(1);
        Ok(texture)
    }

    /// A float texture whose mip levels are given, as a prefiltered environment's are. Each level has half the
    /// sides of the one before, rounded down, and the chain may stop early.
    pub fn from_levels(width: u32, height: u32, levels: &[&[f32]]) -> Result<Self, TextureError> {
        Self::from_float_levels(width, height, if levels.is_empty() { &[&[]] } else { levels }, levels.len().max(1))
    }

    fn from_float_levels(width: u32, height: u32, given: &[&[f32]], most: usize) -> Result<Self, TextureError> {
        let mut levels = Levels::new::<[f32; 4]>(width, height, 0..most)?;
        for (level, values) in given.iter().enumerate().take(levels.count) {
            levels.copy::<[f32; 4]>(level, values)?;
        }
        Ok(Self { levels, is_float: true, unstored: None })
    }

    /// A texture from an 8-bit picture.
    pub fn from_image(image: &RgbaImage, encoding: Encoding) -> Result<Self, TextureError> {
        Self::from_rgba8(image.width(), image.height(), image, encoding)
    }

    /// A texture from a linear floating-point picture.
    pub fn from_float_image(image: &Rgba32FImage) -> Result<Self, TextureError> {
        Self::from_floats(image.width(), image.height(), image)
    }

    /// The number of columns at full size.
    pub fn width(&self) -> u32 {
        self.levels.size[0]
    }

    /// The number of rows at full size.
    pub fn height(&self) -> u32 {
        self.levels.size[1]
    }

    /// The number of mip levels, the full-size one included.
    pub fn level_count(&self) -> usize {
        self.levels.count
    }

    /// The linear colour at `uv`, filtered over the area of a pixel.
    ///
    /// Where the coordinates are varyings, [`Shader::lookups`](crate::pipeline::Shader::lookups) gives the same
    /// colour sooner.
    #[inline(always)]
    pub fn sample<L: Lanes>(&self, sampler: &Sampler, uv: Uv<L>) -> Vec4x<L> {
        let (mut work, mut stretch) = (L::Each::<Work>::zeroed(), L::Each::<Work>::zeroed());
        self.request(sampler, uv, parts_mut(&mut work), parts_mut(&mut stretch));
        if sampler.anisotropy > 1 {
            filter::anisotropic(L::SET, self, sampler, parts_mut(&mut work), parts(&stretch));
        } else {
            filter::isotropic(L::SET, self, sampler, parts_mut(&mut work));
        }
        read_work(parts(&work))
    }

    /// The linear colour at `at` in a mip level. Level 0 is the full size, and fractions lie between levels.
    #[inline(always)]
    pub fn sample_level<L: Lanes>(&self, sampler: &Sampler, at: Vec2x<L>, level: impl Widen<F32<L>>) -> Vec4x<L> {
        let mut work = L::Each::<Work>::zeroed();
        write_work(at.extend(squared_side_at(level.wide())), parts_mut(&mut work));
        filter::isotropic(L::SET, self, sampler, parts_mut(&mut work));
        read_work(parts(&work))
    }

    /// Starts a sample in `work`. Only an anisotropic one writes `stretch`.
    #[inline(always)]
    pub(crate) fn request<L: Lanes>(&self, sampler: &Sampler, uv: Uv<L>, work: &mut [Work], stretch: &mut [Work]) {
        let size = Vec2x::<L>::splat(self.levels.float_size);
        let (across, down) = (uv.dx * size, uv.dy * size);
        let (across, down) = (across.dot(across), down.dot(down));
        write_work(uv.at.extend(across.max(down)), work);
        if sampler.anisotropy > 1 {
            write_work(across.gt(down).select(uv.dx, uv.dy).extend(across.min(down)), stretch);
        }
    }

    /// Finds the texels of up to 16 blocks of requests, and asks for them. The blocks must fill whole shading values.
    pub(crate) fn locate(
        &self,
        set: InstructionSet,
        sampler: &Sampler,
        work: &mut [Work],
        footprints: &mut Footprints,
    ) {
        if sampler.anisotropy <= 1 {
            footprints.locate(set, self, sampler, work);
        }
    }

    /// Turns requests that were located into colours.
    pub(crate) fn fetch(
        &self,
        set: InstructionSet,
        sampler: &Sampler,
        work: &mut [Work],
        stretch: &[Work],
        footprints: &Footprints,
    ) {
        if sampler.anisotropy > 1 {
            filter::anisotropic(set, self, sampler, work, stretch);
        } else {
            footprints.fetch(set, self, sampler, work);
        }
    }
}

#[inline(always)]
fn write_work<L: Lanes>(values: Vec3x<L>, work: &mut [Work]) {
    let rows = work[..L::BLOCKS].as_flattened_mut();
    values.x.store_strided(rows, 4);
    values.y.store_strided(&mut rows[1..], 4);
    values.z.store_strided(&mut rows[2..], 4);
}

/// The colours in answered work.
#[inline(always)]
pub(crate) fn read_work<L: Lanes>(work: &[Work]) -> Vec4x<L> {
    let rows = work[..L::BLOCKS].as_flattened();
    Vec4x {
        x: F32::load_strided(rows, 4),
        y: F32::load_strided(&rows[1..], 4),
        z: F32::load_strided(&rows[2..], 4),
        w: F32::load_strided(&rows[3..], 4),
    }
}
