//! From a tile's samples to the framebuffer's rows: the MSAA resolve, and encoding.

use super::buffers::{Colors, TileBuffers, words};
use super::cells::{Plane, STRIDE};
use crate::pipeline::Format;
use crate::pipeline::context::Context;
use crate::pipeline::regions::Regions;
use crate::simd::{Block, F32, I32, Lines, Region, Row, Vec4x, Widen, dispatch, transpose, transpose_quads};

/// Writes a tile to its attachments and its depth. With `finished`, the `waiting` groups hold finished pixels.
pub fn write(context: &Context, samples: &mut TileBuffers, finished: bool, regions: &mut Regions) {
    let groups = if finished { samples.waiting } else { samples.colored };
    for (attachment, region) in regions.attachments.iter_mut().enumerate() {
        let background = context.clears.colors[attachment].map(|_| context.backgrounds[attachment]);
        let primitive = match context.formats[attachment] {
            format @ (Format::Float | Format::Float3) => {
                let (colors, clear) = (&*samples.colors[attachment], background.map(|background| background.color));
                region.write(|lines| match format {
                    Format::Float => {
                        dispatch!(context.set, B => write_floats::<B>(context, colors, groups, clear, lines))
                    }
                    _ => dispatch!(context.set, B => write_triples::<B>(context, colors, groups, clear, lines)),
                });
                continue;
            }
            _ if finished => Words::Plain(samples.finished(attachment)),
            Format::Id => Words::Plain(words(&samples.colors[attachment])),
            format => Words::Encoded(&samples.colors[attachment], format),
        };
        primitive.write(context, groups, background.map(|background| background.word), region);
    }
    if let Some(region) = &mut regions.depth {
        let groups = if context.writes_depth { samples.touched } else { 0 };
        let clear = context.clears.depth.map(|depth| depth.to_bits() as i32);
        Words::Plain(&samples.planes.depth).write(context, groups, clear, region);
    }
}

/// Where pixels of four bytes come from.
#[derive(Clone, Copy)]
enum Words<'a> {
    /// Each pixel's first sample.
    Plain(&'a Plane),
    /// The mean of its samples.
    Encoded(&'a Colors, Format),
}

impl Words<'_> {
    /// Writes the pixels of `groups`. The others get `clear`, or without it stay as they are.
    fn write(self, context: &Context, groups: u64, clear: Option<i32>, region: &mut Region) {
        region.write(|lines| dispatch!(context.set, B => write_words::<B>(context, self, groups, clear, lines)));
    }
}

/// Whether the square of 4×4 pixels at this column and row of such squares lies in one of the groups.
#[inline(always)]
pub fn is_in(context: &Context, groups: u64, [x, y]: [usize; 2]) -> bool {
    let shift = if context.sample_grid.multisampled { 1 } else { 2 };
    groups >> (((y >> shift) * 8 + (x >> shift)) % 64) & 1 == 1
}

/// The rows of a multisampled square's four cells, as one value for each sample of a pixel.
#[inline(always)]
fn by_sample<B: Block>([a, b, c, d]: [&Row; 4]) -> Vec4x<B> {
    Vec4x::from_bits(transpose([a.int(), b.int(), c.int(), d.int()]))
}

/// Puts the lanes of [`by_sample`], where lane `4p + c` holds pixel `p` of cell `c`, in the order of rows.
#[inline(always)]
fn in_rows<B: Block>(pixels: F32<B>) -> F32<B> {
    F32::from_bits(pixels.to_bits().permute(Row([0, 4, 1, 5, 8, 12, 9, 13, 2, 6, 3, 7, 10, 14, 11, 15]).int()))
}

#[inline(always)]
fn first_samples<B: Block>(context: &Context, plane: &Plane, [x, y]: [usize; 2]) -> I32<B> {
    if !context.sample_grid.multisampled {
        return plane[y * STRIDE + x].int();
    }
    let cells = &plane[2 * (y * STRIDE + x)..][..STRIDE + 2];
    in_rows(by_sample::<B>([&cells[0], &cells[1], &cells[STRIDE], &cells[STRIDE + 1]]).x).to_bits()
}

/// One channel of a square of 4×4 pixels: the mean of each pixel's samples.
#[inline(always)]
fn mean<B: Block>(context: &Context, colors: &Colors, [x, y]: [usize; 2], channel: usize) -> F32<B> {
    if !context.sample_grid.multisampled {
        return colors[y * STRIDE + x][channel].float();
    }
    let cells = &colors[2 * (y * STRIDE + x)..][..STRIDE + 2];
    let samples =
        by_sample::<B>([&cells[0][channel], &cells[1][channel], &cells[STRIDE][channel], &cells[STRIDE + 1][channel]]);
    in_rows(((samples.x + samples.y) + (samples.z + samples.w)) * 0.25)
}

#[inline(always)]
fn mean_color<B: Block>(context: &Context, colors: &Colors, square: [usize; 2]) -> Vec4x<B> {
    Vec4x {
        x: mean(context, colors, square, 0),
        y: mean(context, colors, square, 1),
        z: mean(context, colors, square, 2),
        w: mean(context, colors, square, 3),
    }
}

/// Without `clear`, the groups must fill whole lines of 16 pixels.
#[inline(always)]
fn write_words<B: Block>(context: &Context, primitive: Words, groups: u64, clear: Option<i32>, lines: &mut Lines) {
    let ([bytes, rows], background) = (lines.size(), I32::<B>::splat(clear.unwrap_or(0)));
    if groups == 0 {
        for y in 0..if clear.is_some() { rows } else { 0 } {
            for strip in 0..bytes.div_ceil(64) {
                lines.put(y, strip, background);
            }
        }
        return;
    }
    for y in 0..rows.div_ceil(4) {
        for strip in 0..bytes.div_ceil(64) {
            if clear.is_none() && !is_in(context, groups, [4 * strip, y]) {
                continue;
            }
            let mut squares = [background; 4];
            for (x, pixels) in (4 * strip..).zip(&mut squares) {
                if is_in(context, groups, [x, y]) {
                    *pixels = match primitive {
                        Words::Plain(plane) => first_samples(context, plane, [x, y]),
                        Words::Encoded(colors, format) => format.encode(mean_color(context, colors, [x, y])),
                    };
                }
            }
            for (line, pixels) in transpose_quads(squares).into_iter().enumerate() {
                lines.put(4 * y + line, strip, pixels);
            }
        }
    }
}

#[inline(always)]
fn write_floats<B: Block>(
    context: &Context,
    colors: &Colors,
    groups: u64,
    clear: Option<glam::Vec4>,
    lines: &mut Lines,
) {
    let [bytes, rows] = lines.size();
    for y in 0..rows.div_ceil(4) {
        for x in 0..bytes.div_ceil(64) {
            let color = match clear {
                _ if is_in(context, groups, [x, y]) => mean_color::<B>(context, colors, [x, y]),
                Some(clear) => clear.wide(),
                None => continue,
            };
            for (line, pixels) in transpose_quads(transpose(color.to_bits())).into_iter().enumerate() {
                lines.put(4 * y + line, x, pixels);
            }
        }
    }
}

/// Without `clear`, the groups must fill whole strips of 16 pixels, which are three lines.
#[inline(always)]
fn write_triples<B: Block>(
    context: &Context,
    colors: &Colors,
    groups: u64,
    clear: Option<glam::Vec4>,
    lines: &mut Lines,
) {
    const WITHOUT_ALPHA: u16 = 0x7777;
    let ([bytes, rows], mut strips) = (lines.size(), [[0; 64]; 4]);
    for y in 0..rows.div_ceil(4) {
        for strip in
            (0..bytes.div_ceil(3 * 64)).filter(|strip| clear.is_some() || is_in(context, groups, [4 * strip, y]))
        {
            for x in 0..4 {
                let square = [4 * strip + x, y];
                let color = if is_in(context, groups, square) {
                    mean_color::<B>(context, colors, square)
                } else {
                    clear.unwrap_or_default().wide()
                };
                for (pixels, words) in transpose_quads(transpose(color.to_bits())).into_iter().zip(&mut strips) {
                    pixels.compress(WITHOUT_ALPHA, &mut words[12 * x..]);
                }
            }
            for (row, words) in strips.iter().enumerate() {
                for line in 0..3 {
                    lines.put(4 * y + row, 3 * strip + line, I32::<B>::read_from(&words[16 * line..]));
                }
            }
        }
    }
}
