//! OpenEXR, as lossless 32-bit floats.

use std::io::Cursor;

use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, WritableImage};

use super::WriteProblem;
use crate::texture::linear_from_srgb8;

pub(super) const RGBA: [&str; 4] = ["R", "G", "B", "A"];

/// A file with the named channels, whose values are interleaved.
pub(super) fn encode(width: u32, height: u32, names: &[&str], values: &[f32]) -> Result<Vec<u8>, WriteProblem> {
    let channels = names.iter().enumerate().map(|(index, &name)| {
        AnyChannel::new(name, FlatSamples::F32(values[index..].iter().step_by(names.len()).copied().collect()))
    });
    let size = (width as usize, height as usize);
    let image = Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, AnyChannels::sort(channels.collect()));
    let mut file = Cursor::new(vec![]);
    // Its parallel mode would start a pool of its own, and write blocks in the order that they finish.
    image.write().non_parallel().to_unbuffered(&mut file).map_err(WriteProblem::data)?;
    Ok(file.into_inner())
}

/// Premultiplied linear light from sRGB with straight alpha.
pub(super) fn linear_light(rgba: &[u8]) -> Vec<f32> {
    let linear = linear_from_srgb8();
    let pixel = |&[r, g, b, a]: &[u8; 4]| {
        [linear[usize::from(r)], linear[usize::from(g)], linear[usize::from(b)], 1.0]
            .map(|value| value * (f32::from(a) / 255.0))
    };
    rgba.as_chunks().0.iter().flat_map(pixel).collect()
}
