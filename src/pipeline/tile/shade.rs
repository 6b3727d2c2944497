//! Packs one draw's runs into full lanes, shades them, and spreads the results back over their samples.

use super::cells::{Origin, Places, Plane, Run};
use super::id;
use super::interpolate::interpolate;
use super::planes::Records;
use super::resolve::{encode, premultiplied};
use super::samples::{Colors, Samples};
use crate::pipeline::call::Call;
use crate::pipeline::schedule::Context;
use crate::pipeline::shader::{BATCH_BLOCKS, Batch, Column, Layout};
use crate::pipeline::{Blend, ColorMask, Format, Lookups};
use crate::simd::{Block, F32, I32, Lanes, Mask, Ops, Row, Select, Vec4x, dispatch, parts, parts_mut};
use crate::texture::Footprints;

const BATCH: usize = 16 * BATCH_BLOCKS;

/// What shading is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Taking discarded samples out of the runs.
    Discard,
    /// Blending the runs' own triangles into the colours.
    Blend,
    /// Replacing the ids that wait in the runs' samples by colours.
    Replace,
    /// The same where nothing else is to come: finished pixels take the ids' place.
    Finish,
}

#[derive(Default)]
pub struct Shading {
    pub records: Records,
    /// While one batch is shaded, the other one's texels are on their way.
    batches: [Packed; 2],
}

impl Shading {
    /// Shades runs whose primitives have been set up. None may be empty.
    pub fn shade(
        &mut self,
        context: &Context,
        call: &Call,
        origin: Origin,
        purpose: Purpose,
        mut runs: &mut [Run],
        samples: &mut Samples,
    ) {
        let (set, layout) = (context.set, &self.records.layout);
        let mut lookups = Lookups::new(layout, purpose == Purpose::Discard);
        call.program.list_lookups(&mut lookups);
        if let Some(fault) = lookups.fault.take() {
            context.fault.get_or_init(|| fault);
        }
        let ([current, other], mut started) = (&mut self.batches, None);
        let (mut current, mut other) = (current, other);
        while !runs.is_empty() {
            let ids = matches!(purpose, Purpose::Replace | Purpose::Finish).then_some(&samples.planes.ids);
            let taken = dispatch!(set, B => current.pack::<B>(context, runs, ids));
            let now = runs.split_off_mut(..taken).expect("packing takes some of the runs");
            current.batch.inputs.origin = origin;
            interpolate(context, &self.records, &mut current.batch.inputs, current.blocks);
            lookups.locate(set, &mut current.batch, current.blocks, &mut current.footprints);
            if lookups.is_empty() {
                current.shade(context, call, layout, &lookups, purpose, now, samples);
                continue;
            }
            if let Some(before) = started.replace(now) {
                other.shade(context, call, layout, &lookups, purpose, before, samples);
            }
            std::mem::swap(&mut current, &mut other);
        }
        if let Some(before) = started {
            other.shade(context, call, layout, &lookups, purpose, before, samples);
        }
    }
}

/// A batch, and how its fragments were packed.
struct Packed {
    batch: Box<Batch>,
    blocks: usize,
    footprints: Vec<Footprints>,
    /// For each run in the batch, the lanes that became fragments.
    leaders: [u16; BATCH],
    /// This many of the first runs fill a block each, with no packing.
    whole_runs: usize,
    /// With several samples, the sample of its pixel that each lane takes its colour from.
    followed: Box<[Row; BATCH]>,
}

impl Default for Packed {
    fn default() -> Self {
        let mut batch: Box<Batch> = bytemuck::zeroed_box();
        batch.answers.whiten();
        Self {
            batch,
            blocks: 0,
            footprints: Vec::new(),
            leaders: [0; BATCH],
            whole_runs: 0,
            followed: bytemuck::zeroed_box(),
        }
    }
}

impl Packed {
    #[allow(clippy::too_many_arguments, reason = "they are all borrowed apart")]
    fn shade(
        &mut self,
        context: &Context,
        call: &Call,
        layout: &Layout,
        lookups: &Lookups,
        purpose: Purpose,
        runs: &mut [Run],
        samples: &mut Samples,
    ) {
        let (set, blocks) = (context.set, self.blocks);
        lookups.fetch(set, &mut self.batch, blocks, &self.footprints);
        if purpose == Purpose::Discard {
            call.program.discards(set, layout, &mut self.batch, blocks);
            return dispatch!(set, B => self.discard::<B>(context, runs));
        }
        call.program.fragments(set, layout, &mut self.batch, blocks);
        if purpose == Purpose::Finish {
            return dispatch!(set, B => self.finish::<B>(context.formats[0], blocks, runs, samples));
        }
        for (attachment, colors) in samples.colors.iter_mut().enumerate().take(context.formats.len()) {
            dispatch!(set, B => self.merge::<B>(context, call, attachment, runs, colors));
        }
    }

    /// Fills the batch from the first runs. Returns how many it took.
    #[inline(always)]
    fn pack<B: Block>(&mut self, context: &Context, runs: &[Run], waiting_ids: Option<&Plane>) -> usize {
        let (places, inputs) = (Places::of(context.lattice), &mut self.batch.inputs);
        let (mut taken, mut len) = (0, 0);
        let (centres, multisampled) = (places.centres.int::<B>(), context.lattice.multisampled);
        if !multisampled {
            for run in runs.iter().take(BATCH_BLOCKS).take_while(|run| run.mask == u16::MAX) {
                inputs.ids[taken] = waiting_ids.map_or(Row([run.id; 16]), |ids| ids[run.cell()]);
                inputs.places[taken] = (centres + places.corners[run.cell()]).row();
                (taken, len) = (taken + 1, len + 16);
            }
        }
        self.whole_runs = taken;
        while taken < runs.len().min(BATCH) && len <= BATCH - 16 {
            let run = runs[taken];
            let ids = match waiting_ids {
                Some(ids) => ids[run.cell()].int::<B>(),
                None => I32::splat(run.id),
            };
            let (mut leaders, mut place) = (run.mask, centres);
            if multisampled {
                let thin = (ids & id::THIN).gt(0);
                let followed = followed_samples(Mask::from_bits(run.mask).select(ids, I32::splat(id::NONE)), thin);
                leaders &= followed.eq(Row::LANES.int() & 3).bits();
                place = thin.select(places.samples.int(), place);
                self.followed[taken] = followed.row();
            }
            ids.compress(leaders, &mut parts_mut(&mut inputs.ids)[len..]);
            (place + places.corners[run.cell()]).compress(leaders, &mut parts_mut(&mut inputs.places)[len..]);
            self.leaders[taken] = leaders;
            (taken, len) = (taken + 1, len + leaders.count_ones() as usize);
        }
        // Spare lanes repeat the last fragment, so that shaders see only real inputs.
        let blocks = len.next_multiple_of(B::Shading::COUNT) / 16;
        for column in [&mut inputs.ids, &mut inputs.places] {
            let last = I32::<B>::splat(parts(column)[len - 1]);
            for (block, row) in column.iter_mut().enumerate().take(blocks).skip(len / 16) {
                *row = Row::LANES.int().lt(len as i32 - 16 * block as i32).select(row.int(), last).row();
            }
        }
        self.blocks = blocks;
        taken
    }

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
    fn discard<B: Block>(&self, context: &Context, runs: &mut [Run]) {
        let kept = &self.batch.outputs[0][0];
        self.unpack(
            context.lattice.multisampled,
            runs,
            #[inline(always)]
            |run, spread| run.mask &= spread.of::<B>(kept).lt(0).bits(),
        );
    }

    #[inline(always)]
    fn finish<B: Block>(&mut self, format: Format, blocks: usize, runs: &mut [Run], samples: &mut Samples) {
        let [red, green, blue, alpha] = &mut self.batch.outputs[0];
        for value in 0..blocks.min(BATCH_BLOCKS) / B::Shading::BLOCKS {
            let block = value * B::Shading::BLOCKS;
            let [x, y, z, w] = [&red[block..], &green[block..], &blue[block..], &alpha[block..]];
            let mut color = Vec4x::<B::Shading> { x: F32::load(x), y: F32::load(y), z: F32::load(z), w: F32::load(w) };
            // Encoding clamps, and an alpha of 1 changes nothing else.
            if !color.w.eq(1.0).all() {
                color = color.saturate();
                color = if format == Format::Srgba8 { premultiplied(color) } else { color };
            }
            encode(format, color).store(&mut red[block..]);
        }
        let (pixels, ids) = (&self.batch.outputs[0][0], &mut *samples.planes);
        self.unpack(
            false,
            runs,
            #[inline(always)]
            |run, spread| {
                let cell = &mut ids.ids[run.cell()];
                *cell = spread.put(run.mask, spread.of::<B>(pixels), cell.int()).row();
            },
        );
    }

    #[inline(always)]
    fn merge<B: Block>(
        &self,
        context: &Context,
        call: &Call,
        attachment: usize,
        runs: &mut [Run],
        colors: &mut Colors,
    ) {
        let (format, mask) = (context.formats[attachment], call.state.color_mask);
        let merge = Merge {
            shading: self,
            multisampled: context.lattice.multisampled,
            outputs: &self.batch.outputs[attachment],
        };
        // The usual states get their own copies of the loop, with their choices folded away.
        match (format, call.state.blend, mask) {
            (Format::Id, ..) => merge.run::<B>(Format::Id, None, ColorMask::ALL, runs, colors),
            (Format::Srgba8, None, ColorMask::ALL) => {
                merge.run::<B>(Format::Srgba8, None, ColorMask::ALL, runs, colors)
            }
            (Format::Srgba8, Some(blend), ColorMask::ALL) if blend == Blend::ALPHA => {
                merge.run::<B>(Format::Srgba8, Some(&Blend::ALPHA), ColorMask::ALL, runs, colors);
            }
            (Format::Srgba8, Some(blend), ColorMask::ALL) if blend == Blend::PREMULTIPLIED => {
                merge.run::<B>(Format::Srgba8, Some(&Blend::PREMULTIPLIED), ColorMask::ALL, runs, colors);
            }
            (_, blend, _) => merge.run::<B>(format, blend.as_ref(), mask, runs, colors),
        }
    }
}

/// For each sample, the first one of its pixel that shows the same triangle. A thin triangle's follow themselves.
#[inline(always)]
fn followed_samples<B: Block>(ids: I32<B>, thin: Mask<B>) -> I32<B> {
    let own = Row::LANES.int() & 3;
    let mut followed = own;
    for sample in [2, 1, 0] {
        followed = ids.eq(ids.permute_quads(I32::splat(sample))).select(I32::splat(sample), followed);
    }
    thin.select(own, followed)
}

struct Merge<'a> {
    shading: &'a Packed,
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
        self.shading.unpack(
            self.multisampled,
            runs,
            #[inline(always)]
            |run, spread| {
                let stored = &mut colors[run.cell()];
                if format == Format::Id {
                    stored[0] = spread.put(run.mask, spread.of::<B>(red), stored[0].int()).row();
                    return;
                }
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
