//! Between a tile's samples and the framebuffer's rows: averaging, encoding, and the way back.

use super::cells::{STRIDE, cell_in_group, group_corner};
use super::samples::{Colors, Samples, clear_value};
use crate::color::{encode_srgb8, srgb8_table};
use crate::pipeline::Format;
use crate::pipeline::context::Context;
use crate::pipeline::shader::MAX_OUTPUTS;
use crate::simd::{
    Block, F32, I32, Lanes, Lines, Region, Row, Vec4x, Widen, bits_of, dispatch, transpose, transpose_quads,
};

/// A tile's part of each attachment, and of the stored samples.
pub struct Regions<'a> {
    pub attachments: [Option<Region<'a>>; MAX_OUTPUTS],
    pub stored: Option<Region<'a>>,
}

#[inline(always)]
pub fn premultiplied<L: Lanes>(color: Vec4x<L>) -> Vec4x<L> {
    (color.xyz() * color.w).extend(color.w)
}

/// The bytes of an 8-bit format, from a tile's colours.
#[inline(always)]
pub fn encode<L: Lanes>(format: Format, color: Vec4x<L>) -> I32<L> {
    let (mut rgb, mut alpha) = (color.xyz(), I32::splat(0xff << 24));
    if !color.w.eq(1.0).all() {
        alpha = (color.w * 255.0 + 0.5).truncate() << 24;
        if format == Format::Srgba8 {
            rgb *= color.w.gt(0.0).select(1.0 / color.w, F32::splat(0.0));
        }
    }
    encode_srgb8(rgb.x) | (encode_srgb8(rgb.y) << 8) | (encode_srgb8(rgb.z) << 16) | alpha
}

/// The word of a cleared pixel in a format of four bytes.
pub fn background(context: &Context, attachment: usize) -> i32 {
    let (format, color) = (context.formats[attachment], glam::Vec4::from_array(clear_value(context, attachment)));
    if format.is_srgb() { dispatch!(context.set, B => encode::<B>(format, color.wide()).first()) } else { 0 }
}

/// Writes a tile to its attachments. With `finished`, the ids' plane holds the pixels of the `waiting` groups.
pub fn write(context: &Context, samples: &Samples, finished: bool, regions: &mut Regions) {
    for (attachment, region) in regions.attachments.iter_mut().flatten().enumerate() {
        let (format, colors) = (context.formats[attachment], &*samples.colors[attachment]);
        let groups = if finished { samples.waiting } else { samples.colored };
        if groups == 0 && context.clears.colors[attachment].is_none() {
            continue;
        }
        if format == Format::Float {
            let clear = clear_value(context, attachment);
            region.write(|lines| dispatch!(context.set, B => write_floats::<B>(context, colors, groups, clear, lines)));
        } else {
            let (source, clear) = (
                if finished { Words::Finished(&samples.planes.ids) } else { Words::From(colors, format) },
                background(context, attachment),
            );
            region.write(|lines| dispatch!(context.set, B => write_words::<B>(context, source, groups, clear, lines)));
        }
    }
}

#[derive(Clone, Copy)]
enum Words<'a> {
    Finished(&'a super::cells::Plane),
    From(&'a Colors, Format),
}

/// Whether the square of 4×4 pixels at this column and row of such squares lies in one of the groups.
#[inline(always)]
fn is_drawn(context: &Context, groups: u64, [x, y]: [usize; 2]) -> bool {
    let shift = if context.lattice.multisampled { 1 } else { 2 };
    groups >> (((y >> shift) * 8 + (x >> shift)) % 64) & 1 == 1
}

/// One channel of a square of 4×4 pixels: the mean of each pixel's samples, or with `first_only` its first.
#[inline(always)]
fn resolved<B: Block>(
    context: &Context,
    colors: &Colors,
    [x, y]: [usize; 2],
    channel: usize,
    first_only: bool,
) -> F32<B> {
    if !context.lattice.multisampled {
        return colors[y * STRIDE + x][channel].float();
    }
    let cells = &colors[2 * (y * STRIDE + x)..][..STRIDE + 2];
    let cells = [
        cells[0][channel].int(),
        cells[1][channel].int(),
        cells[STRIDE][channel].int(),
        cells[STRIDE + 1][channel].int(),
    ];
    let samples = Vec4x::from_bits(transpose::<B>(cells));
    let pixels = if first_only { samples.x } else { ((samples.x + samples.y) + (samples.z + samples.w)) * 0.25 };
    // Lane `4p + c` holds pixel `p` of cell `c`.
    F32::from_bits(pixels.to_bits().permute(Row([0, 4, 1, 5, 8, 12, 9, 13, 2, 6, 3, 7, 10, 14, 11, 15]).int()))
}

#[inline(always)]
fn resolved_color<B: Block>(context: &Context, colors: &Colors, square: [usize; 2]) -> Vec4x<B> {
    Vec4x {
        x: resolved(context, colors, square, 0, false),
        y: resolved(context, colors, square, 1, false),
        z: resolved(context, colors, square, 2, false),
        w: resolved(context, colors, square, 3, false),
    }
}

#[inline(always)]
fn write_words<B: Block>(context: &Context, source: Words, groups: u64, clear: i32, lines: &mut Lines) {
    let ([bytes, rows], clear) = (lines.size(), I32::<B>::splat(clear));
    if groups == 0 {
        for y in 0..rows {
            for strip in 0..bytes.div_ceil(64) {
                lines.put(y, strip, clear);
            }
        }
        return;
    }
    for y in 0..rows.div_ceil(4) {
        for strip in 0..bytes.div_ceil(64) {
            let mut squares = [clear; 4];
            for (x, pixels) in (4 * strip..).zip(&mut squares) {
                if is_drawn(context, groups, [x, y]) {
                    *pixels = match source {
                        Words::Finished(plane) => plane[y * STRIDE + x].int(),
                        Words::From(colors, Format::Id) => resolved(context, colors, [x, y], 0, true).to_bits(),
                        Words::From(colors, format) => encode(format, resolved_color(context, colors, [x, y])),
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
fn write_floats<B: Block>(context: &Context, colors: &Colors, groups: u64, clear: [f32; 4], lines: &mut Lines) {
    let [bytes, rows] = lines.size();
    for y in 0..rows.div_ceil(4) {
        for x in 0..bytes.div_ceil(64) {
            let drawn = is_drawn(context, groups, [x, y]);
            let color =
                if drawn { resolved_color::<B>(context, colors, [x, y]) } else { glam::Vec4::from_array(clear).wide() };
            for (line, pixels) in transpose_quads(transpose(color.to_bits())).into_iter().enumerate() {
                lines.put(4 * y + line, x, pixels);
            }
        }
    }
}

/// Fills the colours of the attachments that are not cleared from their pixels, each sample like its pixel.
pub fn read(context: &Context, samples: &mut Samples, regions: &mut Regions) {
    let (side, per_pixel) = (context.lattice.cell_pixels(), if context.lattice.multisampled { 4 } else { 1 });
    let decoded = srgb8_table();
    for (attachment, region) in regions.attachments.iter_mut().flatten().enumerate() {
        let (format, colors) = (context.formats[attachment], &mut *samples.colors[attachment]);
        for y in (0..region.size()[1]).filter(|_| context.clears.colors[attachment].is_none()) {
            for (x, pixel) in region.row(y).chunks_exact(format.bytes()).enumerate() {
                let words: [i32; 4] = match format {
                    Format::Float => bytemuck::pod_read_unaligned(pixel),
                    Format::Id => [bytemuck::pod_read_unaligned(pixel), 0, 0, 0],
                    Format::Srgba8 | Format::Srgba8Raw => {
                        let alpha = f32::from(pixel[3]) / 255.0;
                        let weight = if format == Format::Srgba8 { alpha } else { 1.0 };
                        let [red, green, blue] = [0, 1, 2].map(|channel| decoded[usize::from(pixel[channel])] * weight);
                        bytemuck::cast([red, green, blue, alpha])
                    }
                };
                let (cell, lane) =
                    (&mut colors[y / side * STRIDE + x / side], context.lattice.first_lane(x % side, y % side));
                cell.iter_mut().zip(words).for_each(|(row, word)| row.0[lane..lane + per_pixel].fill(word));
            }
        }
    }
}

/// Which way stored samples move.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// Into the tile, for what the pass does not clear.
    Load,
    Store,
}

/// Moves the samples that last from pass to pass. Every group of the tile must be valid.
pub fn move_stored(context: &Context, samples: &mut Samples, groups: u64, region: &mut Region, direction: Direction) {
    let (stored, clears) = (context.stored, context.clears);
    dispatch!(context.set, _B => for (group, place) in bits_of(groups).flat_map(|group| (0..16).map(move |place| (group, place))) {
        let ([column, row], cell) = (group_corner(group), cell_in_group(group, place));
        let line: &mut [Row] = bytemuck::try_cast_slice_mut(region.row(row + place / 4)).unwrap_or_default();
        let mut rows = line.iter_mut().skip((column + place % 4) * stored.rows_per_cell());
        let mut exchange = |own: &mut Row, kept: bool| match (rows.next(), direction) {
            (Some(row), Direction::Store) => *row = *own,
            (Some(row), Direction::Load) if kept => *own = *row,
            _ => {}
        };
        if stored.depth {
            exchange(&mut samples.planes.depth[cell], clears.depth.is_none());
        }
        if stored.stencil {
            exchange(&mut samples.planes.stencil[cell], clears.stencil.is_none());
        }
        for (colors, clear) in samples.colors.iter_mut().zip(clears.colors).take(stored.colors) {
            colors[cell].iter_mut().for_each(|own| exchange(own, clear.is_none() && context.colors_are_stored));
        }
    });
}
