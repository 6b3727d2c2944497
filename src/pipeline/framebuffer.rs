//! Where a pass draws: attachments of pixels, and the samples that are stored from pass to pass.

use std::ops::{Deref, DerefMut};

use image::{Rgba32FImage, RgbaImage};

use super::error::{MAX_SIDE, check_size};
use super::kept::Kept;
use super::shader::{Kinds, MAX_OUTPUTS};
use super::{Format, PipelineError, Profile, Samples};
use crate::simd::{InstructionSet, Pages};
use crate::texture::{DepthTexture, Rows, Texture};

/// Settings that change how a picture is made, but never a bit of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuning {
    /// The instructions to use.
    pub instruction_set: InstructionSet,
    /// How many threads of the current rayon pool a pass is tiled for and drawn by, if it has so many; 0 takes as many as
    /// its pixels and primitives repay. With 1 it runs wholly on the calling thread, which suits many small frames side by side.
    pub threads: usize,
    /// The most bytes that tiles' lists of primitives may take. Past it, the frame is drawn in parts.
    pub bin_budget: usize,
    /// Whether to time the stages, for [`Framebuffer::profile`].
    pub profile: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { instruction_set: InstructionSet::best(), threads: 0, bin_budget: 64 << 20, profile: false }
    }
}

/// The memory of an attachment.
pub(super) enum Pixels<'a> {
    Colors(Box<Texture>),
    /// Ids and `Float3`, which no pass samples.
    Plain(Pages),
    Borrowed(&'a mut [u8]),
}

impl Deref for Pixels<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Colors(texture) => texture.rows().map_or(&[], Rows::bytes),
            Self::Plain(bytes) => bytes,
            Self::Borrowed(bytes) => bytes,
        }
    }
}

impl DerefMut for Pixels<'_> {
    fn deref_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Colors(texture) => texture.rows_mut().map_or(&mut [], Rows::bytes_mut),
            Self::Plain(bytes) => bytes,
            Self::Borrowed(bytes) => bytes,
        }
    }
}

pub(super) struct Attachment<'a> {
    pub format: Format,
    pub pixels: Pixels<'a>,
    /// Bytes from one row to the next.
    pub stride: usize,
}

/// What a framebuffer keeps, or what the one that it was rebound from does.
pub(super) enum Keeping<'a> {
    Own(Box<Kept>),
    Borrowed(&'a mut Kept),
}

impl Deref for Keeping<'_> {
    type Target = Kept;

    fn deref(&self) -> &Kept {
        match self {
            Self::Own(kept) => kept,
            Self::Borrowed(kept) => kept,
        }
    }
}

impl DerefMut for Keeping<'_> {
    fn deref_mut(&mut self) -> &mut Kept {
        match self {
            Self::Own(kept) => kept,
            Self::Borrowed(kept) => kept,
        }
    }
}

/// A picture to draw in: a render target.
///
/// Every pass has depth and stencil, but they last beyond it only if the framebuffer is told to store them.
///
/// ```
/// use rastrum::prelude::*;
///
/// let picture = Framebuffer::new(640, 480)?.with_samples(Samples::Four);
/// let shadow_map = Framebuffer::empty(1024, 1024)?.with_depth();
/// let with_ids = Framebuffer::new(640, 480)?.attach(Format::Id)?;
/// let mut bytes = vec![0; 640 * 480 * 4];
/// let in_my_buffer = Framebuffer::empty(640, 480)?.attach_buffer(Format::Srgba8, &mut bytes, 640 * 4)?;
/// # Ok::<(), PipelineError>(())
/// ```
#[doc(alias = "render target")]
pub struct Framebuffer<'a> {
    pub(super) size: [u32; 2],
    pub(super) samples: Samples,
    pub(super) attachments: Vec<Attachment<'a>>,
    pub(super) stores_depth: bool,
    pub(super) stores_stencil: bool,
    pub(super) kept: Keeping<'a>,
    pub(crate) profile: Profile,
    /// Settings that change no pixel.
    pub tuning: Tuning,
}

impl<'a> Framebuffer<'a> {
    /// The most pixels along a side.
    pub const MAX_SIDE: u32 = MAX_SIDE;

    /// A transparent picture with one [`Format::Srgba8`] attachment.
    pub fn new(width: u32, height: u32) -> Result<Self, PipelineError> {
        Self::empty(width, height)?.attach(Format::Srgba8)
    }

    /// A framebuffer with no attachments yet.
    pub fn empty(width: u32, height: u32) -> Result<Self, PipelineError> {
        check_size("framebuffer", width, height)?;
        Ok(Self {
            size: [width, height],
            samples: Samples::One,
            attachments: Vec::new(),
            stores_depth: false,
            stores_stencil: false,
            kept: Keeping::Own(Box::default()),
            profile: Profile::default(),
            tuning: Tuning::default(),
        })
    }

    /// A copy of a picture, to draw over.
    pub fn from_image(image: &RgbaImage) -> Result<Self, PipelineError> {
        let mut frame = Self::new(image.width(), image.height())?;
        let len = frame.rgba8().len();
        frame.rgba8_mut().copy_from_slice(&image.as_raw()[..len]);
        Ok(frame)
    }

    /// Adds a zeroed attachment, for the shader's next output. There can be eight.
    pub fn attach(self, format: Format) -> Result<Self, PipelineError> {
        let stride = self.width() as usize * format.bytes();
        let pixels = match format.as_texels() {
            Some(texels) => Texture::target(self.size, texels).ok().map(|texture| Pixels::Colors(Box::new(texture))),
            None => stride.checked_mul(self.height() as usize).and_then(Pages::zeroed).map(Pixels::Plain),
        };
        let pixels = pixels.ok_or(PipelineError::Memory { width: self.width(), height: self.height() })?;
        self.push(Attachment { format, pixels, stride })
    }

    /// Adds an attachment that lives in the caller's buffer, top row first, with rows `stride` bytes apart.
    pub fn attach_buffer(self, format: Format, bytes: &'a mut [u8], stride: usize) -> Result<Self, PipelineError> {
        let attachment = self.borrow(format, bytes, stride)?;
        self.push(attachment)
    }

    /// This framebuffer with one attachment in the caller's buffer, for as long as that is borrowed. The buffer may be
    /// of `u32`, bytes or floats, and its rows lie `stride` of those apart.
    ///
    /// Depth, stencil and the other attachments are this framebuffer's own, so they last from one buffer to the next.
    /// A pass that does not clear goes on from the buffer's pixels.
    ///
    /// ```
    /// use rastrum::prelude::*;
    ///
    /// let mut frame = Framebuffer::empty(2, 2)?.attach(Format::Xrgb8)?.with_depth();
    /// let mut surface = [7_u32; 6];
    /// frame.rebind(0, &mut surface, 3)?.clear(srgb(0xff8800)).finish()?;
    /// assert_eq!(surface, [0xff8800, 0xff8800, 7, 0xff8800, 0xff8800, 7]);
    /// # Ok::<(), PipelineError>(())
    /// ```
    pub fn rebind<'b, T: bytemuck::Pod>(
        &'b mut self,
        attachment: usize,
        buffer: &'b mut [T],
        stride: usize,
    ) -> Result<Framebuffer<'b>, PipelineError> {
        let missing = PipelineError::Attachment { index: attachment, count: self.attachments.len() };
        let format = self.format(attachment).ok_or(missing)?;
        let bound = self.borrow(format, bytemuck::cast_slice_mut(buffer), stride.saturating_mul(size_of::<T>()))?;
        let lend = |own: &'b mut Attachment| Attachment {
            format: own.format,
            stride: own.stride,
            pixels: Pixels::Borrowed(&mut own.pixels),
        };
        let mut attachments: Vec<_> = self.attachments.iter_mut().map(lend).collect();
        attachments[attachment] = bound;
        self.kept.colors[attachment].forget();
        Ok(Framebuffer {
            size: self.size,
            samples: self.samples,
            attachments,
            stores_depth: self.stores_depth,
            stores_stencil: self.stores_stencil,
            kept: Keeping::Borrowed(&mut self.kept),
            profile: Profile::default(),
            tuning: self.tuning,
        })
    }

    fn borrow<'b>(&self, format: Format, bytes: &'b mut [u8], stride: usize) -> Result<Attachment<'b>, PipelineError> {
        let (rows, row_bytes) = (self.height() as usize, self.width() as usize * format.bytes());
        if stride < row_bytes || bytes.len() < stride.saturating_mul(rows - 1).saturating_add(row_bytes) {
            return Err(PipelineError::BufferLength { found: bytes.len(), stride, rows, row_bytes });
        }
        // A single row may come with any stride, which must not overflow what is worked out from it.
        Ok(Attachment { format, stride: stride.min(bytes.len()), pixels: Pixels::Borrowed(bytes) })
    }

    fn push(mut self, attachment: Attachment<'a>) -> Result<Self, PipelineError> {
        if self.attachments.len() == MAX_OUTPUTS {
            return Err(PipelineError::Attachment { index: MAX_OUTPUTS, count: MAX_OUTPUTS });
        }
        self.attachments.push(attachment);
        Ok(self.reshaped())
    }

    /// Sets the number of samples in a pixel.
    #[must_use]
    pub fn with_samples(self, samples: Samples) -> Self {
        Self { samples, ..self }.reshaped()
    }

    /// Stores depth after each pass, to [read](Self::depth) or to go on from. With several samples their colours
    /// are stored too, so that two passes give what one would.
    #[must_use]
    pub fn with_depth(self) -> Self {
        Self { stores_depth: true, ..self }.reshaped()
    }

    /// Stores stencil values after each pass, to go on from.
    #[must_use]
    pub fn with_stencil(self) -> Self {
        Self { stores_stencil: true, ..self }.reshaped()
    }

    fn reshaped(self) -> Self {
        Self { kept: Keeping::Own(Box::default()), ..self }
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.size[0]
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.size[1]
    }

    /// The width and the height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The number of samples in a pixel.
    pub fn samples(&self) -> Samples {
        self.samples
    }

    /// An attachment's format, if there is such an attachment.
    pub fn format(&self, attachment: usize) -> Option<Format> {
        self.attachments.get(attachment).map(|attachment| attachment.format)
    }

    /// The bytes of an attachment, top row first, with any padding that the caller's buffer has between rows.
    pub fn bytes(&self, attachment: usize) -> Option<&[u8]> {
        Some(&self.attachments.get(attachment)?.pixels)
    }

    /// A colour attachment, for a later pass to sample where it lies. It has no mip chain, and otherwise gives the bits
    /// of a [`Texture`] made from a copy. `None` for ids, `Float3` and borrowed memory.
    pub fn texture(&self, attachment: usize) -> Option<&Texture> {
        if let Pixels::Colors(texture) = &self.attachments.get(attachment)?.pixels { Some(texture) } else { None }
    }

    /// The stored [`depth`](Self::depth) likewise, as a shadow map needs it. `None` before the first pass.
    pub fn depth_texture(&self) -> Option<&DepthTexture> {
        self.kept.depth.as_ref()
    }

    /// The [`bytes`](Self::bytes) of the first `Srgba8` or `Srgba8Raw` attachment; empty if there is none.
    pub fn rgba8(&self) -> &[u8] {
        self.find(Format::is_rgba8).map_or(&[], |index| &self.attachments[index].pixels)
    }

    /// The same bytes, to change. A later pass goes on from these pixels, not from stored samples.
    pub fn rgba8_mut(&mut self) -> &mut [u8] {
        let Some(index) = self.find(Format::is_rgba8) else { return &mut [] };
        self.kept.colors[index].forget();
        &mut self.attachments[index].pixels
    }

    /// A copy of the same attachment; an empty picture if there is none.
    pub fn to_image(&self) -> RgbaImage {
        self.copy(Format::is_rgba8)
            .and_then(|bytes| RgbaImage::from_raw(self.width(), self.height(), bytes))
            .unwrap_or_default()
    }

    /// A copy of the first [`Format::Float`] attachment.
    pub fn to_float_image(&self) -> Option<Rgba32FImage> {
        Rgba32FImage::from_raw(self.width(), self.height(), self.copy(|format| format == Format::Float)?)
    }

    /// A copy of the first id attachment, top row first.
    pub fn ids(&self) -> Option<Vec<u32>> {
        self.copy(|format| format == Format::Id)
    }

    /// A copy of the stored depth, top row first: 1 at the near plane and 0 at the far one. With several samples,
    /// a pixel gives its first sample's. `None` without [`with_depth`](Self::with_depth).
    pub fn depth(&self) -> Option<Vec<f32>> {
        let [width, height] = self.size.map(|side| side as usize);
        match self.depth_texture().and_then(|depth| depth.rows.as_ref()) {
            Some(rows) => Some(unpadded(rows.bytes(), rows.stride(), [width * size_of::<f32>(), height])),
            None => self.stores_depth.then(|| vec![0.0; width * height]),
        }
    }

    /// The time that passes have taken while [`Tuning::profile`] was on.
    pub fn profile(&self) -> Profile {
        self.profile
    }

    fn find(&self, wanted: fn(Format) -> bool) -> Option<usize> {
        self.attachments.iter().position(|attachment| wanted(attachment.format))
    }

    fn copy<T: bytemuck::Pod>(&self, wanted: fn(Format) -> bool) -> Option<Vec<T>> {
        let Attachment { format, pixels, stride } = &self.attachments[self.find(wanted)?];
        Some(unpadded(pixels, *stride, [self.width() as usize * format.bytes(), self.height() as usize]))
    }

    pub(super) fn kinds(&self) -> Kinds {
        let kind = |attachment: &Attachment| if attachment.format == Format::Id { Kinds::ID } else { Kinds::COLOR };
        self.attachments.iter().map(kind).fold(Kinds::NONE, Kinds::then)
    }
}

impl std::fmt::Debug for Framebuffer<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let formats: Vec<_> = self.attachments.iter().map(|attachment| attachment.format).collect();
        write!(formatter, "Framebuffer({}x{}, {:?}, {formats:?})", self.width(), self.height(), self.samples)
    }
}

/// A copy of rows that lie `stride` bytes apart.
fn unpadded<T: bytemuck::Pod>(bytes: &[u8], stride: usize, [row_bytes, rows]: [usize; 2]) -> Vec<T> {
    let mut values = vec![T::zeroed(); row_bytes * rows / size_of::<T>()];
    for (copy, row) in bytemuck::cast_slice_mut::<T, u8>(&mut values).chunks_mut(row_bytes).zip(bytes.chunks(stride)) {
        copy.copy_from_slice(&row[..row_bytes]);
    }
    values
}
