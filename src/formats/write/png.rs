//! PNG, compressed in parallel bands of rows.
//!
//! Each band is deflated alone and ends on a byte boundary, so the bands join into one stream. Their height
//! depends on the picture only, and so the bytes are the same on any number of threads.

use zlib_rs::adler32::{adler32, adler32_combine};
use zlib_rs::crc32::crc32;
use zlib_rs::{Deflate, DeflateFlush, compress_bound};

use super::mark;
use crate::parallel;
use crate::simd::{InstructionSet, dispatch};

/// Large enough that a fresh dictionary costs little, and small enough to stay in cache.
const BAND_BYTES: usize = 128 << 10;
/// The quickest level that builds its own Huffman codes. With fixed codes, smooth shading is 2 to 3 times as large.
pub(super) const DEFLATE_LEVEL: i32 = 2;
const PAETH_FILTER: u8 = 4;

/// The bit depth and colour type of the header, and the size of a pixel.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    bits: u8,
    color_type: u8,
    pixel_bytes: usize,
}

impl Layout {
    pub const RGBA8: Self = Self { bits: 8, color_type: 6, pixel_bytes: 4 };
    pub const RGBA16: Self = Self { bits: 16, color_type: 6, pixel_bytes: 8 };
    pub const GREY16: Self = Self { bits: 16, color_type: 0, pixel_bytes: 2 };
}

/// A whole file, from rows of big-endian samples.
pub(super) fn encode(width: u32, height: u32, layout: Layout, rows: &[u8]) -> Vec<u8> {
    let mut file = header(width, height, layout);
    for piece in compress(width, layout, rows) {
        add_chunk(&mut file, b"IDAT", &[&piece]);
    }
    file.extend(end(crc32(0, &file)));
    file
}

/// The mark and the last chunk, after bytes whose CRC is `earlier`.
pub(super) fn end(earlier: u32) -> Vec<u8> {
    let chunks = |text: &[u8]| {
        let mut bytes = vec![];
        add_chunk(&mut bytes, b"tEXt", &[text]);
        add_chunk(&mut bytes, b"IEND", &[]);
        bytes
    };
    let text = format!("Software\0{}", mark::BLANK);
    let mut draft = chunks(text.as_bytes());
    mark::fill(earlier, &mut draft, &[]);
    // Made again from the text after the length and the name, since the chunk's CRC has changed.
    chunks(&draft[8..][..text.len()])
}

pub(super) fn header(width: u32, height: u32, layout: Layout) -> Vec<u8> {
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    let fields = [layout.bits, layout.color_type, 0, 0, 0];
    add_chunk(&mut file, b"IHDR", &[&width.to_be_bytes(), &height.to_be_bytes(), &fields]);
    file
}

pub(super) fn add_chunk(file: &mut Vec<u8>, name: &[u8; 4], fields: &[&[u8]]) {
    file.extend((fields.iter().map(|field| field.len()).sum::<usize>() as u32).to_be_bytes());
    let start = file.len();
    file.extend(name);
    fields.iter().for_each(|field| file.extend_from_slice(field));
    file.extend(crc32(0, &file[start..]).to_be_bytes());
}

/// The zlib stream of the filtered rows, in one piece for each band.
pub(super) fn compress(width: u32, layout: Layout, rows: &[u8]) -> Vec<Vec<u8>> {
    let stride = width as usize * layout.pixel_bytes;
    let band_bytes = BAND_BYTES.div_ceil(stride) * stride;
    let zeros = vec![0; stride];
    let scratch = || (Deflate::new(DEFLATE_LEVEL, false, 15), vec![], vec![]);
    let bands = parallel::map_with(
        rows.chunks(band_bytes).enumerate(),
        scratch,
        |(deflate, filtered, packed), (index, band)| {
            let start = index * band_bytes;
            let above = if start == 0 { &zeros } else { &rows[start - stride..start] };
            filter_band(band, above, layout.pixel_bytes, filtered);
            let flush = if start + band.len() == rows.len() { DeflateFlush::Finish } else { DeflateFlush::SyncFlush };
            // The bound leaves out the few bytes of a flush.
            packed.resize(compress_bound(filtered.len()) + 16, 0);
            deflate.reset();
            deflate.compress(filtered, packed, flush).expect("a fresh stream has room for its worst case");
            (packed[..deflate.total_out() as usize].to_vec(), (adler32(1, filtered), filtered.len() as u64))
        },
    );
    let (mut pieces, sums): (Vec<_>, Vec<_>) = bands.into_iter().unzip();
    let checksum = sums.into_iter().fold(1, |total, (sum, length)| adler32_combine(total, sum, length));
    // zlib's header: deflate with a 32 kB window, at a fast level.
    pieces[0].splice(..0, [0x78, 0x5e]);
    let last = pieces.len() - 1;
    pieces[last].extend(checksum.to_be_bytes());
    pieces
}

fn filter_band<'a>(band: &'a [u8], mut above: &'a [u8], pixel_bytes: usize, filtered: &mut Vec<u8>) {
    let stride = above.len();
    filtered.resize(band.len() / stride * (stride + 1), 0);
    dispatch!(InstructionSet::best(), B => for (row, out) in band.chunks_exact(stride).zip(filtered.chunks_exact_mut(stride + 1)) {
        out[0] = PAETH_FILTER;
        let (first, rest) = out[1..].split_at_mut(pixel_bytes);
        for byte in 0..pixel_bytes {
            first[byte] = row[byte].wrapping_sub(above[byte]);
        }
        let length = rest.len();
        let (values, lefts, ups, corners) =
            (&row[pixel_bytes..][..length], &row[..length], &above[pixel_bytes..][..length], &above[..length]);
        for byte in 0..length {
            rest[byte] = values[byte].wrapping_sub(paeth(lefts[byte], ups[byte], corners[byte]));
        }
        above = row;
    });
}

/// The neighbour nearest to `left + up - corner`, worked out in bytes so that it vectorises well.
#[inline(always)]
fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    let (from_left, from_up) = (up.abs_diff(corner), left.abs_diff(corner));
    // With both on one side of the corner, its distance is the sum of theirs and it cannot win.
    let from_corner = if (left < corner) == (up < corner) { u8::MAX } else { from_left.abs_diff(from_up) };
    let (nearer, distance) = if from_left <= from_up { (left, from_left) } else { (up, from_up) };
    if distance <= from_corner { nearer } else { corner }
}
