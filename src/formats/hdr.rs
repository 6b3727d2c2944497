//! Radiance HDR pictures. The `image` crate decodes their scanlines, but takes only one signature and one orientation,
//! and leaves the exposure in.

use std::io::{self, BufRead, Read};

use image::codecs::hdr::HdrDecoder;
use image::{ImageDecoder, ImageResult, Rgb32FImage, imageops};

use super::limits;

/// The signature is `#?` and the name of any program.
pub(crate) fn is_hdr(bytes: &[u8]) -> bool {
    bytes.starts_with(b"#?")
}

/// One half of a resolution line such as `-Y 512 +X 1024`. X runs right and Y up, and the slower axis comes first.
#[derive(Clone, Copy)]
struct Axis {
    is_x: bool,
    /// Whether it runs against the order of a picture in memory.
    is_reversed: bool,
    length: u32,
}

impl Axis {
    fn parse(direction: &str, length: &str) -> Option<Self> {
        let length = length.parse().ok().filter(|&length| length > 0)?;
        let (is_x, is_reversed) = match direction {
            "+X" => (true, false),
            "-X" => (true, true),
            "-Y" => (false, false),
            "+Y" => (false, true),
            _ => return None,
        };
        Some(Self { is_x, is_reversed, length })
    }
}

struct Header<'a> {
    /// What the stored values were multiplied by: the product of all `EXPOSURE` and `COLORCORR` lines.
    gains: [f32; 3],
    axes: [Axis; 2],
    scanlines: &'a [u8],
}

impl<'a> Header<'a> {
    fn read(mut rest: &'a [u8]) -> Result<Self, String> {
        let mut next_line = || {
            let (line, after) = rest.split_at(memchr::memchr(b'\n', rest).ok_or("it is cut short in its header")?);
            rest = &after[1..];
            Ok::<_, String>(String::from_utf8_lossy(line.trim_ascii_end()))
        };
        // Some programs write a gain of 0 for none.
        let gain = |word: &str| word.trim().parse().ok().filter(|&gain: &f32| gain.is_normal() && gain > 0.0);
        let mut gains = [1.0; 3];
        while let line = next_line()?
            && !line.is_empty()
        {
            // An indented line is the history of a picture from which this one was computed.
            let factors = match line.split_once('=') {
                Some(("EXPOSURE", value)) => vec![gain(value); 3],
                Some(("COLORCORR", values)) => values.split_whitespace().map(gain).collect(),
                Some(("FORMAT", format)) if format.trim() != "32-bit_rle_rgbe" => {
                    return Err(format!("its format is {:?}, and only 32-bit_rle_rgbe can be read", format.trim()));
                }
                _ => vec![],
            };
            gains.iter_mut().zip(factors).for_each(|(gain, factor)| *gain *= factor.unwrap_or(1.0));
        }
        let resolution = next_line()?;
        let axes = match resolution.split_whitespace().collect::<Vec<_>>()[..] {
            [slow, rows, fast, columns] => Axis::parse(slow, rows).zip(Axis::parse(fast, columns)),
            _ => None,
        };
        let axes = axes.filter(|(slow, fast)| slow.is_x != fast.is_x);
        let (slow, fast) = axes.ok_or("its header does not end in a size such as `-Y 512 +X 1024`")?;
        limits::IMAGE_PIXELS.check(u64::from(slow.length) * u64::from(fast.length))?;
        Ok(Self { gains, axes: [slow, fast], scanlines: rest })
    }
}

const USUAL_SIDE: u32 = 1 << 15;

/// The stored scanlines of a file, in turn.
pub(crate) struct Scanlines<R> {
    /// The length of each, and how many there are.
    pub size: [u32; 2],
    gains: [f32; 3],
    rest: R,
}

impl<R: BufRead> Scanlines<R> {
    /// `None` unless a sound header lies in the buffer, and the scanlines are rows from the top left, of a usual size.
    pub fn of_upright(mut file: R) -> Option<Self> {
        let start = file.fill_buf().ok().filter(|start| is_hdr(start))?;
        let Header { gains, axes: [slow, fast], scanlines } = Header::read(start).ok()?;
        let header_bytes = start.len() - scanlines.len();
        file.consume(header_bytes);
        let is_upright = fast.is_x && !slow.is_reversed && !fast.is_reversed;
        (is_upright && fast.length.max(slow.length) <= USUAL_SIDE).then_some(Self {
            size: [fast.length, slow.length],
            gains,
            rest: file,
        })
    }

    /// Fills `values` with the radiance of the next whole scanlines.
    pub fn read(&mut self, values: &mut [f32]) -> ImageResult<()> {
        let length = self.size[0] as usize;
        let usual_header = format!("#?RADIANCE\n\n-Y {} +X {length}\n", values.len() / (3 * length));
        HdrDecoder::new(usual_header.as_bytes().chain(&mut self.rest))?.read_image(bytemuck::cast_slice_mut(values))?;
        if self.gains != [1.0; 3] {
            values.iter_mut().zip(self.gains.iter().cycle()).for_each(|(value, gain)| *value /= gain);
        }
        Ok(())
    }
}

/// The radiance of each pixel, with the top row first.
pub(crate) fn decode(bytes: &[u8]) -> ImageResult<Rgb32FImage> {
    let Header { gains, axes: [slow, fast], scanlines } = Header::read(bytes).map_err(io::Error::other)?;
    let values = bytemuck::allocation::try_zeroed_vec(3 * slow.length as usize * fast.length as usize).ok();
    let picture = values.and_then(|values| Rgb32FImage::from_raw(fast.length, slow.length, values));
    let mut picture = picture.ok_or(io::Error::from(io::ErrorKind::OutOfMemory))?;
    Scanlines { size: [fast.length, slow.length], gains, rest: scanlines }.read(&mut picture)?;
    if slow.is_reversed {
        imageops::flip_vertical_in_place(&mut picture);
    }
    if fast.is_reversed {
        imageops::flip_horizontal_in_place(&mut picture);
    }
    Ok(if slow.is_x { Rgb32FImage::from_fn(slow.length, fast.length, |x, y| picture[(y, x)]) } else { picture })
}
