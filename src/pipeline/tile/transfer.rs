//! Loads what earlier passes left into a tile, and stores its samples for later ones.
//!
//! Only the groups that the tile's items reach are moved. Stored colours are compressed without loss, as in a GPU's
//! MSAA targets: a cell in which no pixel's samples differ takes one row instead of four.

use bytemuck::{Pod, Zeroable};

use super::buffers::{Colors, TileBuffers, words, words_mut};
use super::cells::{Plane, STRIDE, cell_in_group};
use super::resolve::is_in;
use crate::pipeline::Format;
use crate::pipeline::context::Context;
use crate::pipeline::kept::Slots;
use crate::pipeline::regions::Regions;
use crate::simd::{Block, I32, Lines, Region, Row, Vec4x, bits_of, dispatch, transpose, transpose_quads};

/// The last row of a slot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Footer {
    epoch: u64,
    /// A bit for each cell whose colours take four rows.
    split: u64,
    unused: [u64; 6],
}

/// Brings in what the pass does not clear, for the groups that it can change.
pub fn load(context: &Context, samples: &mut TileBuffers, reached: u64, regions: &mut Regions) {
    // Rows are written in lines of 16 pixels, which at four samples are two groups.
    const EVEN: u64 = 0x5555_5555_5555_5555;
    let pairs = ((reached | reached >> 1) & EVEN) * 3;
    let groups = if context.sample_grid.multisampled { pairs } else { reached };

    for (attachment, region) in regions.attachments.iter_mut().enumerate() {
        if context.clears.colors[attachment].is_some() {
            continue;
        }
        samples.color(context, groups);
        let (format, colors) = (context.formats[attachment], &mut *samples.colors[attachment]);
        let absent = match regions.color_samples.get_mut(attachment) {
            Some(slots) if format == Format::Id => load_words(context, slots, groups, words_mut(colors)),
            Some(slots) => dispatch!(context.set, B => load_colors::<B>(slots, groups, colors)),
            None => groups,
        };
        if context.latest_clears.colors[attachment].is_none() {
            match format {
                Format::Id => read_words(context, region, absent, words_mut(colors)),
                _ => dispatch!(context.set, B => read_colors::<B>(context, format, region, absent, colors)),
            }
        }
    }
    if let Some(region) = regions.depth.as_mut().filter(|_| context.uses_depth && context.clears.depth.is_none()) {
        dispatch!(context.set, B => samples.touch::<B>(context, groups));
        match &mut regions.depth_samples {
            Some(slots) => _ = load_words(context, slots, groups, &mut samples.planes.depth),
            None => read_words(context, region, groups, &mut samples.planes.depth),
        }
        samples.distrust(groups);
    }
    if let Some(slots) = regions.stencil.as_mut().filter(|_| context.uses_stencil && context.clears.stencil.is_none()) {
        dispatch!(context.set, B => samples.touch::<B>(context, groups));
        load_words(context, slots, groups, &mut samples.planes.stencil);
    }
}

/// Stores the samples that the pass may have changed.
pub fn store(context: &Context, samples: &TileBuffers, regions: &mut Regions) {
    for ((slots, &format), colors) in regions.color_samples.iter_mut().zip(context.formats).zip(&samples.colors) {
        if format == Format::Id {
            store_words(context, slots, samples.colored, words(colors));
        } else {
            dispatch!(context.set, B => store_colors::<B>(slots, samples.colored, colors));
        }
    }
    if let Some(slots) = regions.depth_samples.as_mut().filter(|_| context.writes_depth) {
        store_words(context, slots, samples.touched, &samples.planes.depth);
    }
    if let Some(slots) = regions.stencil.as_mut().filter(|_| context.uses_stencil) {
        store_words(context, slots, samples.touched, &samples.planes.stencil);
    }
}

/// A group's rows and its split cells, if it was stored since the latest clear.
#[inline(always)]
fn slot<'a>(slots: &'a mut Slots<Region>, group: usize) -> Option<(&'a [Row], u64)> {
    let rows: &[Row] = bytemuck::try_cast_slice(slots.memory.row(group / 8)).ok()?;
    let (&footer, rows) = rows.chunks_exact(slots.slot_rows).nth(group % 8)?.split_last()?;
    let footer: Footer = bytemuck::cast(footer);
    (footer.epoch == slots.epoch).then_some((rows, footer.split))
}

/// Fills each group's slot by calling `fill` with the group and its first row. That returns the split cells.
#[inline(always)]
fn fill_slots<B: Block>(slots: &mut Slots<Region>, groups: u64, fill: impl Fn(&mut Lines, usize, usize) -> u64) {
    let (epoch, slot_rows) = (slots.epoch, slots.slot_rows);
    slots.memory.write(
        #[inline(always)]
        |lines| {
            for group in bits_of(groups) {
                let first = group % 8 * slot_rows;
                let footer: Row = bytemuck::cast(Footer { epoch, split: fill(lines, group, first), unused: [0; 6] });
                lines.put(group / 8, first + slot_rows - 1, footer.int::<B>());
            }
        },
    );
}

/// Returns the groups that are not stored.
fn load_words(context: &Context, slots: &mut Slots<Region>, groups: u64, plane: &mut Plane) -> u64 {
    let mut absent = groups;
    dispatch!(context.set, _B => for group in bits_of(groups) {
        let Some((rows, _)) = slot(slots, group) else { continue };
        for (place, row) in rows.iter().enumerate().take(16) {
            plane[cell_in_group(group, place)] = *row;
        }
        absent &= !(1 << group);
    });
    absent
}

fn store_words(context: &Context, slots: &mut Slots<Region>, groups: u64, plane: &Plane) {
    dispatch!(context.set, B => fill_slots::<B>(slots, groups, #[inline(always)] |lines, group, first| {
        for place in 0..16 {
            lines.put(group / 8, first + place, plane[cell_in_group(group, place)].int::<B>());
        }
        0
    }));
}

/// Returns the groups that are not stored.
#[inline(always)]
fn load_colors<B: Block>(slots: &mut Slots<Region>, groups: u64, colors: &mut Colors) -> u64 {
    let mut absent = groups;
    for group in bits_of(groups) {
        let Some((mut rows, split)) = slot(slots, group) else { continue };
        for place in 0..16 {
            let is_split = split >> place & 1 == 1;
            for (channel, row) in colors[cell_in_group(group, place)].iter_mut().enumerate() {
                *row = if is_split {
                    rows[channel]
                } else {
                    rows[0].int::<B>().permute_quads(I32::splat(channel as i32)).row()
                };
            }
            rows = &rows[if is_split { 4 } else { 1 }..];
        }
        absent &= !(1 << group);
    }
    absent
}

#[inline(always)]
fn store_colors<B: Block>(slots: &mut Slots<Region>, groups: u64, colors: &Colors) {
    fill_slots::<B>(
        slots,
        groups,
        #[inline(always)]
        |lines, group, mut next| {
            let mut split = 0;
            for place in 0..16 {
                let [red, green, blue, alpha] = &colors[cell_in_group(group, place)];
                let channels = [red.int::<B>(), green.int(), blue.int(), alpha.int()];
                // Each of these holds one sample of every pixel, a channel to a lane.
                let [first, second, third, fourth] = transpose(channels);
                if ((first ^ second) | (first ^ third) | (first ^ fourth)).eq(0).all() {
                    lines.put(group / 8, next, first);
                    next += 1;
                } else {
                    for channel in channels {
                        lines.put(group / 8, next, channel);
                        next += 1;
                    }
                    split |= 1 << place;
                }
            }
            split
        },
    );
}

/// The `index`th 64 bytes of the four rows of a row of squares, with zeros past the frame.
#[inline(always)]
fn read_lines<B: Block>(region: &mut Region, [index, y]: [usize; 2]) -> [I32<B>; 4] {
    let mut lines = [I32::splat(0); 4];
    for (row, line) in (4 * y..).zip(&mut lines) {
        let bytes = region.row(row).get(64 * index..).unwrap_or_default();
        let mut padded = Row::ZERO;
        match bytes.first_chunk::<64>() {
            Some(whole) => padded = bytemuck::pod_read_unaligned(whole),
            None => bytemuck::bytes_of_mut(&mut padded)[..bytes.len()].copy_from_slice(bytes),
        }
        *line = padded.int();
    }
    lines
}

/// The rows of a square of 4×4 pixels of three floats, each with an alpha of 1.
#[inline(always)]
fn read_triples<B: Block>(region: &mut Region, [x, y]: [usize; 2]) -> [I32<B>; 4] {
    let mut lines = [Row::from_floats([1.0; 16]); 4];
    for (row, line) in (4 * y..).zip(&mut lines) {
        let pixels = region.row(row).as_chunks::<12>().0.iter().skip(4 * x);
        for (pixel, padded) in pixels.zip(bytemuck::bytes_of_mut(line).as_chunks_mut::<16>().0) {
            padded[..12].copy_from_slice(pixel);
        }
    }
    [lines[0].int(), lines[1].int(), lines[2].int(), lines[3].int()]
}

/// Calls `take` with each square of 4×4 four-byte pixels that lies in the groups.
#[inline(always)]
fn each_square<B: Block>(
    context: &Context,
    region: &mut Region,
    groups: u64,
    mut take: impl FnMut([usize; 2], I32<B>),
) {
    let [bytes, rows] = region.size();
    for y in 0..rows.div_ceil(4) {
        for strip in 0..bytes.div_ceil(64) {
            if is_in(context, groups, [4 * strip, y]) || is_in(context, groups, [4 * strip + 2, y]) {
                for (x, pixels) in (4 * strip..).zip(transpose_quads(read_lines(region, [strip, y]))) {
                    if is_in(context, groups, [x, y]) {
                        take([x, y], pixels);
                    }
                }
            }
        }
    }
}

/// Calls `put` with each cell of a square, and its samples, each like its pixel.
#[inline(always)]
fn spread<B: Block>(context: &Context, [x, y]: [usize; 2], pixels: I32<B>, mut put: impl FnMut(usize, Row)) {
    if !context.sample_grid.multisampled {
        return put(y * STRIDE + x, pixels.row());
    }
    let first_cell = Row([0, 0, 0, 0, 1, 1, 1, 1, 4, 4, 4, 4, 5, 5, 5, 5]).int();
    for (cell, pixel) in [(0, 0), (1, 2), (STRIDE, 8), (STRIDE + 1, 10)] {
        put(2 * (y * STRIDE + x) + cell, pixels.permute(first_cell + pixel).row());
    }
}

fn read_words(context: &Context, region: &mut Region, groups: u64, plane: &mut Plane) {
    dispatch!(context.set, B => each_square::<B>(context, region, groups, #[inline(always)] |square, pixels| {
        spread(context, square, pixels, #[inline(always)] |cell, row| plane[cell] = row);
    }));
}

#[inline(always)]
fn read_colors<B: Block>(context: &Context, format: Format, region: &mut Region, groups: u64, colors: &mut Colors) {
    if !format.is_float() {
        return each_square::<B>(
            context,
            region,
            groups,
            #[inline(always)]
            |square, pixels| spread_color(context, square, format.decode(pixels), colors),
        );
    }
    let [bytes, rows] = region.size();
    for y in 0..rows.div_ceil(4) {
        for x in (0..bytes.div_ceil(4 * format.bytes())).filter(|&x| is_in(context, groups, [x, y])) {
            let lines = if format == Format::Float { read_lines(region, [x, y]) } else { read_triples(region, [x, y]) };
            let color = Vec4x::<B>::from_bits(transpose(transpose_quads(lines)));
            spread_color(context, [x, y], color, colors);
        }
    }
}

#[inline(always)]
fn spread_color<B: Block>(context: &Context, square: [usize; 2], color: Vec4x<B>, colors: &mut Colors) {
    for (channel, pixels) in color.to_bits().into_iter().enumerate() {
        spread(
            context,
            square,
            pixels,
            #[inline(always)]
            |cell, row| colors[cell][channel] = row,
        );
    }
}
