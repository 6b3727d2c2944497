//! JPEG, with transparency flattened on white.

use jpeg_encoder::{ColorType, Encoder, SamplingFactor};
use rayon::prelude::*;

use super::WriteProblem;
use crate::color::flatten;

const QUALITY: u8 = 92;

pub(super) fn encode(width: u32, height: u32, rgba: &[u8]) -> Result<Vec<u8>, WriteProblem> {
    let [width, height] = WriteProblem::short_sides("JPEG", width, height)?;
    let rgb: Vec<_> =
        rgba.as_chunks().0.par_iter().with_min_len(1 << 16).map(|&pixel| flatten(pixel, [255; 3])).collect();
    let mut file = vec![];
    let mut encoder = Encoder::new(&mut file, QUALITY);
    // Coloured edges stay sharp.
    encoder.set_sampling_factor(SamplingFactor::F_1_1);
    encoder.encode(rgb.as_flattened(), width, height, ColorType::Rgb).map_err(WriteProblem::data)?;
    Ok(file)
}
