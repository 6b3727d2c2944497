//! Textures of four channels.

use std::fmt;
use std::sync::Arc;

use bytemuck::Zeroable;
use image::{Rgba32FImage, RgbaImage};

use super::address::squared_side_at;
use super::decode::{Channel, Decoder, Encoding};
use super::filter::{self, Footprints, Work, read_work, write_request};
use super::levels::{ALL_BANDS, Levels};
use super::on_demand::OnDemand;
use super::rows::{RowFormat, Rows};
use super::{Sampler, TextureError, Uv};
use crate::simd::{F32, Inlined, InstructionSet, Vec2x, Vec4x, Widen, parts, parts_mut};

/// A picture of any size with its mip chain, ready to sample.
///
/// ```
/// use rastrum::texture::{Encoding, Texture};
///
/// let checks = Texture::from_rgba8(2, 1, &[0, 0, 0, 255, 255, 255, 255, 255], Encoding::Srgb)?;
/// assert_eq!((checks.width(), checks.height(), checks.level_count()), (2, 1, 2));
/// # Ok::<(), rastrum::texture::TextureError>(())
/// ```
pub struct Texture {
    levels: Levels,
    storage: Storage,
}

/// Where the texels are, and of what kind.
enum Storage {
    /// In the levels, with 15 bits a channel.
    Fixed,
    /// In the levels, as floats.
    Float,
    /// As `Fixed`, but for mip 0.
    OnDemand(Box<OnDemand>),
    /// In a render target. The levels hold only its size.
    Target(Rows, RowFormat),
}

impl fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let note = if self.decodes_on_demand() { ", mip 0 on demand" } else { "" };
        write!(formatter, "Texture({}x{}, {} levels{note})", self.width(), self.height(), self.level_count())
    }
}

impl Texture {
    /// A texture from rows of RGBA bytes, top row first, such as a framebuffer's.
    pub fn from_rgba8(width: u32, height: u32, bytes: &[u8], encoding: Encoding) -> Result<Self, TextureError> {
        let levels = Levels::new::<[u16; 4]>(width, height, 0..usize::MAX)?;
        levels.check_length(0, 4, bytes.len())?;
        Ok(Self::from_decoder(levels, &Decoder::from_rgba([width, height], bytes, encoding)))
    }

    /// A texture whose channels come from pictures of one size.
    pub(crate) fn from_channels(channels: &[Channel; 4]) -> Result<Self, TextureError> {
        let decoder = Decoder::from_channels(channels);
        Ok(Self::from_decoder(Levels::new::<[u16; 4]>(decoder.size[0], decoder.size[1], 0..usize::MAX)?, &decoder))
    }

    fn from_decoder(mut levels: Levels, decoder: &Decoder) -> Self {
        decoder.fill_first_level(&mut levels, ALL_BANDS);
        levels.shrink::<[u16; 4]>(1);
        Self { levels, storage: Storage::Fixed }
    }

    /// As [`from_image`](Self::from_image), with the same colours, but mip 0 is decoded from the picture at each read
    /// until [`warm`](Self::warm) stores it. That takes a quarter of the memory and time to make, and suits a large
    /// picture that may only be seen from afar. A picture with an odd side is stored whole at once.
    pub fn on_demand(image: Arc<RgbaImage>, encoding: Encoding) -> Result<Self, TextureError> {
        if image.is_empty() {
            return Self::from_image(&image, encoding);
        }
        let encodings = [encoding, encoding, encoding, Encoding::Linear];
        let channel = |channel| Channel { image: image.clone(), channel, encoding: encodings[channel] };
        Self::without_first_level(std::array::from_fn(channel))
    }

    /// The same for channels that come from pictures of one size.
    pub(crate) fn without_first_level(channels: [Channel; 4]) -> Result<Self, TextureError> {
        let decoder = Decoder::from_channels(&channels);
        if decoder.size.iter().any(|side| side % 2 == 1) {
            return Self::from_channels(&channels);
        }
        let mut levels = Levels::new::<[u16; 4]>(decoder.size[0], decoder.size[1], 1..usize::MAX)?;
        decoder.fill_second_level(&mut levels);
        levels.shrink::<[u16; 4]>(2);
        Ok(Self { levels, storage: Storage::OnDemand(Box::new(OnDemand::new(channels))) })
    }

    /// Goes on storing mip 0 of an [`on_demand`](Self::on_demand) texture, if it has been read often enough to repay
    /// that. Call it for each texture before each frame, with one budget for all, and no frame stalls.
    ///
    /// The texels that it makes are taken off the budget, which it may pass by a band of 96 columns. No colour
    /// changes, and other threads may sample meanwhile.
    pub fn warm(&self, budget_texels: &mut usize) {
        if let Storage::OnDemand(first) = &self.storage {
            first.warm(&self.levels, budget_texels);
        }
    }

    /// Whether mip 0 is still decoded at each read.
    pub fn decodes_on_demand(&self) -> bool {
        matches!(&self.storage, Storage::OnDemand(first) if first.whole().is_none())
    }

    /// A zeroed render target, whose rows have no padding.
    pub(crate) fn target(size @ [width, height]: [u32; 2], format: RowFormat) -> Result<Self, TextureError> {
        let levels = Levels::new::<f32>(width, height, 1..1)?;
        let rows = Rows::new(size, width as usize * if format == RowFormat::Float { 4 } else { 1 })?;
        Ok(Self { levels, storage: Storage::Target(rows, format) })
    }

    /// A render target's rows.
    pub(crate) fn rows(&self) -> Option<&Rows> {
        if let Storage::Target(rows, _) = &self.storage { Some(rows) } else { None }
    }

    pub(crate) fn rows_mut(&mut self) -> Option<&mut Rows> {
        if let Storage::Target(rows, _) = &mut self.storage { Some(rows) } else { None }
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
        Ok(Self { levels, storage: Storage::Float })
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
    pub fn sample<L: Inlined>(&self, sampler: &Sampler, uv: Uv<L>) -> Vec4x<L> {
        let (mut work, mut stretch) = (L::Each::<Work>::zeroed(), L::Each::<Work>::zeroed());
        self.request(sampler, uv, parts_mut(&mut work), parts_mut(&mut stretch));
        if sampler.anisotropy > 1 {
            self.anisotropic(L::SET, sampler, parts_mut(&mut work), parts(&stretch));
        } else {
            self.isotropic(L::SET, sampler, parts_mut(&mut work));
        }
        read_work(parts(&work))
    }

    /// The linear colour at `at` in a mip level. Level 0 is the full size, and fractions lie between levels.
    #[inline(always)]
    pub fn sample_level<L: Inlined>(&self, sampler: &Sampler, at: Vec2x<L>, level: impl Widen<F32<L>>) -> Vec4x<L> {
        let mut work = L::Each::<Work>::zeroed();
        write_request(at, squared_side_at(level.wide()), parts_mut(&mut work));
        self.isotropic(L::SET, sampler, parts_mut(&mut work));
        read_work(parts(&work))
    }

    /// Starts a sample in `work`. Only an anisotropic one writes `stretch`.
    #[inline(always)]
    pub(crate) fn request<L: Inlined>(&self, sampler: &Sampler, uv: Uv<L>, work: &mut [Work], stretch: &mut [Work]) {
        write_request(uv.at, self.squared_side(uv), work);
        if sampler.anisotropy > 1 {
            let [across, down] = self.squared_sides(uv);
            write_request(across.gt(down).select(uv.dx, uv.dy), across.min(down), stretch);
        }
    }

    /// The square of a pixel's longer side, in texels.
    #[inline(always)]
    pub(crate) fn squared_side<L: Inlined>(&self, uv: Uv<L>) -> F32<L> {
        let [across, down] = self.squared_sides(uv);
        across.max(down)
    }

    #[inline(always)]
    fn squared_sides<L: Inlined>(&self, uv: Uv<L>) -> [F32<L>; 2] {
        let size = Vec2x::<L>::splat(self.levels.float_size);
        let (across, down) = (uv.dx * size, uv.dy * size);
        [across.dot(across), down.dot(down)]
    }

    /// Finds the texels of some blocks of requests, and asks for them. The blocks must fill whole wide values.
    pub(crate) fn locate(
        &self,
        set: InstructionSet,
        sampler: &Sampler,
        work: &mut [Work],
        footprints: &mut Footprints,
    ) {
        if sampler.anisotropy <= 1 {
            self.locate_footprints(set, sampler, work, footprints);
        }
    }

    /// Whether both store all their levels in the same way, so that footprints in one serve the other. It stays so.
    pub(crate) fn is_laid_out_like(&self, other: &Self) -> bool {
        self.levels.size == other.levels.size && self.fixed_levels().and(other.fixed_levels()).is_some()
    }

    /// Asks for the texels of footprints in a texture that is laid out like this one.
    pub(crate) fn prefetch(&self, footprints: &Footprints) {
        if let Some(levels) = self.fixed_levels() {
            footprints.prefetch(levels);
        }
    }

    /// A whole mip chain of 15-bit channels, if there is one.
    fn fixed_levels(&self) -> Option<&Levels> {
        match &self.storage {
            Storage::Fixed => Some(&self.levels),
            Storage::OnDemand(first) => first.whole(),
            Storage::Float | Storage::Target(..) => None,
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
            self.anisotropic(set, sampler, work, stretch);
        } else {
            self.fetch_footprints(set, sampler, work, footprints);
        }
    }

    /// Both steps at once, for any number of blocks up to [`MAX_BLOCKS`](filter::MAX_BLOCKS).
    fn isotropic(&self, set: InstructionSet, sampler: &Sampler, work: &mut [Work]) {
        let mut footprints = Footprints::default();
        self.locate_footprints(set, sampler, work, &mut footprints);
        self.fetch_footprints(set, sampler, work, &footprints);
    }

    fn anisotropic(&self, set: InstructionSet, sampler: &Sampler, work: &mut [Work], stretch: &[Work]) {
        let plain = Sampler { anisotropy: 1, ..*sampler };
        filter::anisotropic(set, sampler.anisotropy, work, stretch, |probe| self.isotropic(set, &plain, probe));
    }

    fn locate_footprints(
        &self,
        set: InstructionSet,
        sampler: &Sampler,
        work: &mut [Work],
        footprints: &mut Footprints,
    ) {
        footprints.lack_first_level = false;
        match &self.storage {
            Storage::Fixed => footprints.locate_fixed(set, &self.levels, sampler, work),
            Storage::Float => footprints.locate_floats(set, &self.levels, sampler, work),
            Storage::OnDemand(first) => {
                let whole = first.whole();
                footprints.lack_first_level = whole.is_none();
                footprints.locate_fixed(set, whole.unwrap_or(&self.levels), sampler, work);
            }
            Storage::Target(..) => {}
        }
    }

    fn fetch_footprints(&self, set: InstructionSet, sampler: &Sampler, work: &mut [Work], footprints: &Footprints) {
        match &self.storage {
            Storage::Fixed => footprints.fetch_fixed(set, &self.levels, work),
            Storage::Float => footprints.fetch_floats(set, &self.levels, work),
            // Another thread may have finished warming since the footprints were located.
            Storage::OnDemand(first) => match first.whole().filter(|_| !footprints.lack_first_level) {
                Some(whole) => footprints.fetch_fixed(set, whole, work),
                None => {
                    first.count_reads(footprints.fetch_decoding(set, &self.levels, &first.decoder(), sampler, work))
                }
            },
            Storage::Target(rows, format) => rows.filter(set, *format, &self.levels, sampler, work),
        }
    }
}
