//! Spreads a shaded batch back over its runs' samples.

use super::buffers::Colors;
use super::cells::{Plane, Run};
use super::packing::{BATCH, Packed};
use crate::pipeline::context::Context;
use crate::pipeline::format::premultiplied;
use crate::pipeline::shader::{BATCH_BLOCKS, Column};
use crate::pipeline::{Blend, ColorMask, Format, State};
use crate::simd::{Block, F32, I32, Mask, Ops, Row, Select, Vec4x, dispatch, parts};

impl Packed {
    /// Calls `take` with each run of the batch, and a way to spread an output over that run's samples.
    #[inline(always)]
    fn unpack(&self, multisampled: bool, runs: &mut [Run], mut take: impl FnMut(&mut Run, Spread)) {
        let (whole, packed) = runs.split_at_mut(self.whole_runs.min(BATCH_BLOCKS));
        for (block, run) in whole.iter_mut().enumerate() {
            take(run, Spread::Whole { block });
        }
        let mut start = 16 * whole.len();
        for ((run, &leaders), followed) in
            packed.iter_mut().zip(&self.leaders[whole.len()..]).zip(&self.followed[whole.len()..])
        {
            take(run, Spread::Packed { start: start.min(BATCH), leaders, followed: multisampled.then_some(followed) });
            start += leaders.count_ones() as usize;
        }
    }

    #[inline(always)]
    pub(super) fn discard<B: Block>(&self, context: &Context, runs: &mut [Run]) {
        let kept = &self.batch.outputs[0][0];
        self.unpack(
            context.sample_grid.multisampled,
            runs,
            #[inline(always)]
            |run, spread| run.mask &= spread.of::<B>(kept).lt(0).bits(),
        );
    }

    /// Turns a colour output into 8-bit pixels, in its first channel.
    #[inline(always)]
    pub(super) fn encode<B: Block>(&mut self, format: Format, output: usize) {
        let [red, green, blue, alpha] = &mut self.batch.outputs[output];
        for value in 0..self.blocks.min(BATCH_BLOCKS) / B::Wide::BLOCKS {
            let block = value * B::Wide::BLOCKS;
            let [x, y, z, w] = [&red[block..], &green[block..], &blue[block..], &alpha[block..]];
            let mut color = Vec4x::<B::Wide> { x: F32::load(x), y: F32::load(y), z: F32::load(z), w: F32::load(w) };
            // Encoding clamps, and an alpha of 1 changes nothing else.
            if !color.w.eq(1.0).all() {
                color = color.saturate();
                color = if format.is_premultiplied() { premultiplied(color) } else { color };
            }
            format.encode(color).store(&mut red[block..]);
        }
    }

    /// Stores an output's first channel: ids, or finished pixels.
    pub(super) fn replace_words(&self, context: &Context, output: usize, runs: &mut [Run], plane: &mut Plane) {
        let words = &self.batch.outputs[output][0];
        dispatch!(context.set, B => self.unpack(context.sample_grid.multisampled, runs, #[inline(always)] |run, spread| {
            let cell = &mut plane[run.cell()];
            *cell = spread.put(run.mask, spread.of::<B>(words), cell.int()).row();
        }));
    }

    /// Blends a colour output into an attachment's colours, or replaces them.
    #[inline(always)]
    pub(super) fn merge<B: Block>(
        &self,
        context: &Context,
        state: &State,
        format: Format,
        output: usize,
        runs: &mut [Run],
        colors: &mut Colors,
    ) {
        let outputs = &self.batch.outputs[output];
        let merge = Merge { packed: self, multisampled: context.sample_grid.multisampled, outputs };
        // Within a tile, the premultiplied formats are all alike, and so are the float ones.
        let format = match format {
            Format::Float3 => Format::Float,
            _ if format.is_premultiplied() => Format::Srgba8,
            _ => format,
        };
        // The usual states get their own copies of the loop, with their choices folded away.
        match (format, state.blend, state.color_mask) {
            (Format::Float, None, ColorMask::ALL) => merge.run::<B>(Format::Float, None, ColorMask::ALL, runs, colors),
            (Format::Srgba8, None, ColorMask::ALL) => {
                merge.run::<B>(Format::Srgba8, None, ColorMask::ALL, runs, colors)
            }
            (Format::Srgba8, Some(blend), ColorMask::ALL) if blend == Blend::ALPHA => {
                merge.run::<B>(Format::Srgba8, Some(&Blend::ALPHA), ColorMask::ALL, runs, colors);
            }
            (Format::Srgba8, Some(blend), ColorMask::ALL) if blend == Blend::PREMULTIPLIED => {
                merge.run::<B>(Format::Srgba8, Some(&Blend::PREMULTIPLIED), ColorMask::ALL, runs, colors);
            }
            (_, blend, mask) => merge.run::<B>(format, blend.as_ref(), mask, runs, colors),
        }
    }
}

struct Merge<'a> {
    packed: &'a Packed,
    multisampled: bool,
    outputs: &'a [Column; 4],
}

impl Merge<'_> {
    #[inline(always)]
    fn run<B: Block>(
        &self,
        format: Format,
        blend: Option<&Blend>,
        channels: ColorMask,
        runs: &mut [Run],
        colors: &mut Colors,
    ) {
        let [red, green, blue, alpha] = self.outputs;
        // Mixing values from 0 to 1 this way stays in that range.
        let needs_clamp = format.is_srgb() && blend != Some(&Blend::ALPHA);
        self.packed.unpack(
            self.multisampled,
            runs,
            #[inline(always)]
            |run, spread| {
                let stored = &mut colors[run.cell()];
                let old = Vec4x::<B> {
                    x: stored[0].float(),
                    y: stored[1].float(),
                    z: stored[2].float(),
                    w: stored[3].float(),
                };
                let new = Vec4x::from_bits([spread.of(red), spread.of(green), spread.of(blue), spread.of(alpha)]);
                let new = if format.is_srgb() { new.saturate() } else { new };
                let new = match blend {
                    Some(blend) if needs_clamp => blend.apply(new, old).saturate(),
                    Some(blend) => blend.apply(new, old),
                    None if format == Format::Srgba8 => premultiplied(new),
                    None => new,
                };
                let Vec4x { x, y, z, w } = spread.put(run.mask, new, old);
                *stored = [
                    if channels.red { x } else { old.x }.row(),
                    if channels.green { y } else { old.y }.row(),
                    if channels.blue { z } else { old.z }.row(),
                    if channels.alpha { w } else { old.w }.row(),
                ];
            },
        );
    }
}

/// Where one run's fragments lie in the batch.
#[derive(Clone, Copy)]
enum Spread<'a> {
    Whole { block: usize },
    Packed { start: usize, leaders: u16, followed: Option<&'a Row> },
}

impl Spread<'_> {
    /// An output for each of the run's samples.
    #[inline(always)]
    fn of<B: Block>(self, column: &Column) -> I32<B> {
        match self {
            Self::Whole { block } => column[block].int(),
            Self::Packed { start, leaders, followed } => {
                let values = I32::expand(&parts(column)[start..], leaders);
                if let Some(followed) = followed { values.permute_quads(followed.int()) } else { values }
            }
        }
    }

    /// `new` in the run's samples, and `old` in the others.
    #[inline(always)]
    fn put<B: Block, T: Select<B>>(self, mask: u16, new: T, old: T) -> T {
        if matches!(self, Self::Whole { .. }) { new } else { Mask::from_bits(mask).select(new, old) }
    }
}
