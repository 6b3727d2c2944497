//! OpenEXR, as lossless 32-bit floats.

use std::io::Cursor;

use exr::block::chunk::{Chunk, CompressedBlock, CompressedScanLineBlock};
use exr::block::writer::ChunksWriter;
use exr::meta::BlockDescription;
use exr::meta::header::Header;
use exr::prelude::{ChannelDescription, Compression, LineOrder, SampleType};

use zlib_rs::{Deflate, DeflateFlush, compress_bound};

use super::png::DEFLATE_LEVEL;
use super::{WriteProblem, mark};
use crate::color::srgb8_table;
use crate::parallel;
use crate::simd::{InstructionSet, dispatch};

pub(super) const RGBA: [&str; 4] = ["R", "G", "B", "A"];
/// The rows in a block of [`Compression::ZIP16`].
const BAND_ROWS: usize = 16;

/// A file with the named channels, whose values are interleaved.
pub(super) fn encode(width: u32, height: u32, names: &[&str], values: &[f32]) -> Result<Vec<u8>, WriteProblem> {
    let (width, height) = (width as usize, height as usize);
    // The format wants channels in the order of their names.
    let mut order: Vec<_> = (0..names.len()).collect();
    order.sort_by_key(|&channel| names[channel]);
    let channels = order.iter().map(|&channel| ChannelDescription::named(names[channel], SampleType::F32)).collect();
    let mut header = Header::new("layer".into(), (width, height), channels).with_encoding(
        Compression::ZIP16,
        BlockDescription::ScanLines,
        LineOrder::Increasing,
    );
    header.own_attributes.layer_name = None;
    header.own_attributes.software_name = Some(mark::BLANK.into());

    let mut file = Cursor::new(vec![]);
    // The crate's own compression takes three times as long, and its threads write blocks in the order that they finish.
    exr::block::write(&mut file, [header].into_iter().collect(), true, |_, writer| {
        let bands = values.chunks(BAND_ROWS * width * names.len());
        let bands = parallel::map_with(bands, Zip::default, |zip, band| zip.compress(band, width, &order));
        bands.into_iter().enumerate().try_for_each(|(number, compressed_pixels_le)| {
            let block = CompressedScanLineBlock { y_coordinate: (number * BAND_ROWS) as i32, compressed_pixels_le };
            writer.write_chunk(number, Chunk { layer_index: 0, compressed_block: CompressedBlock::ScanLine(block) })
        })
    })
    .map_err(WriteProblem::data)?;
    mark::fill(0, file.get_mut(), &[]);
    Ok(file.into_inner())
}

/// OpenEXR's ZIP compression: the even bytes and then the odd ones, as differences, deflated.
struct Zip {
    deflate: Deflate,
    samples: Vec<u32>,
    split: Vec<u8>,
    differences: Vec<u8>,
}

impl Default for Zip {
    fn default() -> Self {
        Self { deflate: Deflate::new(DEFLATE_LEVEL, true, 15), samples: vec![], split: vec![], differences: vec![] }
    }
}

impl Zip {
    /// A block from rows of interleaved values, whose channels it stores in this order.
    fn compress(&mut self, rows: &[f32], width: usize, order: &[usize]) -> Vec<u8> {
        let Self { deflate, samples, split, differences } = self;
        samples.clear();
        for row in rows.chunks(width * order.len()) {
            order.iter().for_each(|&channel| {
                samples.extend(row.chunks_exact(order.len()).map(|pixel| pixel[channel].to_bits()))
            });
        }
        let length = size_of_val(rows);
        split.resize(length, 0);
        differences.resize(length, 0);
        let (even, odd) = split.as_chunks_mut::<2>().0.split_at_mut(samples.len());
        dispatch!(InstructionSet::best(), B => for ((even, odd), sample) in even.iter_mut().zip(odd).zip(&*samples) {
            let [a, b, c, d] = sample.to_le_bytes();
            (*even, *odd) = ([a, c], [b, d]);
        });
        differences[0] = split[0];
        for ((difference, byte), before) in differences[1..].iter_mut().zip(&split[1..]).zip(&*split) {
            *difference = byte.wrapping_sub(*before) ^ 0x80;
        }
        split.resize(compress_bound(length), 0);
        deflate.reset();
        deflate.compress(differences, split, DeflateFlush::Finish).expect("a fresh stream has room for its worst case");
        match deflate.total_out() as usize {
            packed if packed < length => split[..packed].to_vec(),
            // A reader knows a plain block by its length.
            _ => samples.iter().flat_map(|sample| sample.to_le_bytes()).collect(),
        }
    }
}

/// Premultiplied linear light from sRGB with straight alpha.
pub(super) fn linear_light(rgba: &[u8]) -> Vec<f32> {
    let linear = srgb8_table();
    let pixel = |&[r, g, b, a]: &[u8; 4]| {
        [linear[usize::from(r)], linear[usize::from(g)], linear[usize::from(b)], 1.0]
            .map(|value| value * (f32::from(a) / 255.0))
    };
    rgba.as_chunks().0.iter().flat_map(pixel).collect()
}
