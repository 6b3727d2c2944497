//! Collects the pictures that a reader asks for, then decodes the wanted ones in parallel.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Cursor;
use std::sync::Arc;

use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};
use rayon::prelude::*;

use super::detect::refuse_lfs_pointer;
use super::panics::run_decoder;
use super::{Resolver, limits, uri};
use crate::simd::{InstructionSet, dispatch};

type Combine = dyn Fn(&[Option<&RgbaImage>]) -> RgbaImage + Send + Sync;

pub(super) enum Source {
    File(String),
    Uri { label: String, uri: String },
    Bytes { label: String, encoded: Vec<u8> },
    Combined { sources: Vec<usize>, combine: Box<Combine> },
}

#[derive(Default)]
pub(super) struct ImageRequests {
    sources: Vec<Source>,
    by_path: HashMap<String, usize>,
}

/// For each request, the picture if it was wanted and could be had; and a warning for each that could not.
pub(super) struct Decoded {
    pub images: Vec<Option<Arc<RgbaImage>>>,
    pub warnings: Vec<String>,
}

/// A picture whose header has been read.
struct Encoded<'a> {
    bytes: Cow<'a, [u8]>,
    format: ImageFormat,
    pixels: u64,
}

impl ImageRequests {
    pub fn push(&mut self, source: Source) -> usize {
        self.sources.push(source);
        self.sources.len() - 1
    }

    /// Makes a request unless one was made for the same path.
    pub fn named(&mut self, path: &str, source: impl FnOnce() -> Source) -> usize {
        if let Some(&index) = self.by_path.get(path) {
            return index;
        }
        self.by_path.insert(path.into(), self.sources.len());
        self.push(source())
    }

    pub fn decode(&self, wanted: &[usize], resolver: &dyn Resolver) -> Result<Decoded, String> {
        let mut needed = vec![false; self.sources.len()];
        for &index in wanted {
            needed[index] = true;
            self.sources[index].inputs().iter().for_each(|&input| needed[input] = true);
        }
        let opened: Vec<_> = (self.sources.par_iter().zip(&needed))
            .map(|(source, &needed)| if needed { source.open(resolver) } else { Ok(None) })
            .collect();

        let pixels = |&index: &usize| if let Ok(Some(encoded)) = &opened[index] { encoded.pixels } else { 0 };
        let needed_indices = || (0..needed.len()).filter(|&index| needed[index]);
        let size = |index: usize| self.sources[index].inputs().iter().map(pixels).max().unwrap_or(pixels(&index));
        limits::IMAGE_PIXELS.check(needed_indices().map(size).sum::<u64>())?;

        let is_cut_short = |&index: &usize| matches!(&opened[index], Ok(Some(encoded)) if encoded.is_cut_short());
        let cut_short = |index: usize| format!("texture {} is cut short", self.sources[index].label());
        let warnings = needed_indices().filter(is_cut_short).map(cut_short).collect();

        // Each picture is one serial job, so the longest start first and threads take the next as they come free.
        let mut jobs: Vec<_> = opened.into_iter().enumerate().collect();
        jobs.sort_by_key(|(_, job)| {
            std::cmp::Reverse(job.as_ref().ok().and_then(Option::as_ref).map(|e| e.bytes.len()))
        });
        let mut results: Vec<_> = (jobs.into_iter().par_bridge())
            .map(|(index, job)| (index, job.and_then(|encoded| encoded.map(|e| e.decode()).transpose())))
            .collect();
        results.sort_by_key(|&(index, _)| index);

        let mut decoded = Decoded { images: vec![], warnings };
        for (index, result) in results {
            let label = self.sources[index].label();
            let mut warn = |fault| decoded.warnings.push(format!("texture {label} {fault}"));
            decoded.images.push(result.map_err(&mut warn).ok().flatten().map(Arc::new));
        }
        let combined: Vec<_> = (self.sources.par_iter().zip(needed))
            .map(|(source, needed)| if needed { source.combine(&decoded.images) } else { None })
            .collect();
        for (slot, image) in decoded.images.iter_mut().zip(combined) {
            *slot = slot.take().or(image.map(Arc::new));
        }
        Ok(decoded)
    }
}

impl Source {
    fn inputs(&self) -> &[usize] {
        if let Self::Combined { sources, .. } = self { sources } else { &[] }
    }

    fn label(&self) -> &str {
        match self {
            Self::File(label) | Self::Uri { label, .. } | Self::Bytes { label, .. } => label,
            Self::Combined { .. } => "",
        }
    }

    fn open(&self, resolver: &dyn Resolver) -> Result<Option<Encoded<'_>>, String> {
        let bytes = match self {
            Self::File(path) => {
                Cow::Owned(refuse_lfs_pointer(resolver.read(path).map_err(|fault| fault.to_string())?)?)
            }
            Self::Uri { uri, .. } => Cow::Owned(refuse_lfs_pointer(uri::read(uri, resolver)?)?),
            Self::Bytes { encoded, .. } => Cow::Borrowed(&encoded[..]),
            Self::Combined { .. } => return Ok(None),
        };
        let header = |format| decoding(|| ImageReader::with_format(Cursor::new(&bytes), format).into_dimensions());
        let (format, (width, height)) = match image::guess_format(&bytes) {
            Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP | ImageFormat::Bmp)) => {
                (format, header(format)?)
            }
            // TGA has no signature.
            _ => (
                ImageFormat::Tga,
                header(ImageFormat::Tga).map_err(|_| "is not a PNG, JPEG, WebP, TGA or BMP picture")?,
            ),
        };
        limits::IMAGE_SIDE.check(width.max(height)).map_err(|message| format!("is too large: {message}"))?;
        if width == 0 || height == 0 {
            return Err("has no pixels".into());
        }
        Ok(Some(Encoded { bytes, format, pixels: u64::from(width) * u64::from(height) }))
    }

    fn combine(&self, images: &[Option<Arc<RgbaImage>>]) -> Option<RgbaImage> {
        let Self::Combined { sources, combine } = self else { return None };
        let inputs: Vec<_> = sources.iter().map(|&source| images[source].as_deref()).collect();
        inputs.iter().any(Option::is_some).then(|| combine(&inputs))
    }
}

impl Encoded<'_> {
    /// The JPEG decoder fills in what is missing and says nothing. The other decoders fail.
    fn is_cut_short(&self) -> bool {
        const START_OF_SCAN: u8 = 0xda;
        const END_OF_IMAGE: &[u8] = b"\xff\xd9";
        if self.format != ImageFormat::Jpeg {
            return false;
        }
        // The segments before the scan may hold a thumbnail, which has an end of its own.
        let mut rest = &self.bytes[2..];
        while let &[0xff, marker @ 0xc0..=0xfe, high, low, ..] = rest
            && marker != START_OF_SCAN
        {
            rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
        }
        memchr::memmem::rfind(rest, END_OF_IMAGE).is_none()
    }

    fn decode(&self) -> Result<RgbaImage, String> {
        let mut reader = ImageReader::with_format(Cursor::new(&self.bytes), self.format);
        // The default would refuse the largest allowed pictures. This is 16-bit RGBA with room for the decoder.
        let mut allowed = image::Limits::default();
        allowed.max_alloc = allowed.max_alloc.map(|default| default + 8 * self.pixels);
        reader.limits(allowed);
        decoding(|| rgba(reader.into_decoder()?))
    }
}

/// Most pictures are RGB. Widening those where they lie spares a second buffer, whose fresh pages cost more than the copy.
fn rgba(decoder: impl ImageDecoder) -> image::ImageResult<RgbaImage> {
    const STEP: usize = 1024;
    if decoder.color_type() != ColorType::Rgb8 {
        return Ok(DynamicImage::from_decoder(decoder)?.into_rgba8());
    }
    let (width, height) = decoder.dimensions();
    let (mut image, pixels) = (RgbaImage::new(width, height), width as usize * height as usize);
    decoder.read_image(&mut (*image)[pixels..])?;
    let mut narrow = [[0; 3]; STEP];
    for first in (0..pixels).step_by(STEP) {
        let narrow = &mut narrow[..STEP.min(pixels - first)];
        let bytes = narrow.as_flattened_mut();
        bytes.copy_from_slice(&(*image)[pixels + 3 * first..][..bytes.len()]);
        let wide = &mut image.as_chunks_mut().0[first..];
        dispatch!(InstructionSet::best(), B => for (wide, &[red, green, blue]) in wide.iter_mut().zip(&*narrow) {
            *wide = [red, green, blue, u8::MAX];
        });
    }
    Ok(image)
}

fn decoding<T>(step: impl FnOnce() -> image::ImageResult<T>) -> Result<T, String> {
    let result = run_decoder(|| step().map_err(|fault| fault.to_string()));
    result.map_err(|fault| format!("cannot be decoded: {}", fault.trim()))
}
