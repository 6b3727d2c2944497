//! Packs one draw's runs into full lanes, shades them, and spreads the results back over their samples.

use super::cells::{Origin, Places, Run};
use super::id;
use super::interpolate::interpolate;
use super::planes::Records;
use super::resolve::{encode, premultiplied};
use super::samples::{Colors, Samples};
use crate::pipeline::call::Call;
use crate::pipeline::schedule::Context;
use crate::pipeline::shader::{BATCH_BLOCKS, Batch, Column};
use crate::pipeline::{Blend, ColorMask, Format};
use crate::simd::{Block, I32, Lanes, Mask, Row, Vec4x, dispatch, parts, parts_mut};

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

pub struct Shading {
    pub records: Records,
    batch: Box<Batch>,
    /// For each run in the batch, the lanes that became fragments.
    leaders: [u16; BATCH],
    /// With several samples, the sample of its pixel that each lane takes its colour from.
    followed: Box<[Row; BATCH]>,
}

impl Default for Shading {
    fn default() -> Self {
        let mut batch: Box<Batch> = bytemuck::zeroed_box();
        batch.answers.whiten();
        Self { records: Records::default(), batch, leaders: [0; BATCH], followed: bytemuck::zeroed_box() }
    }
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
        let set = context.set;
        self.batch.inputs.origin = origin;
        while !runs.is_empty() {
            let ids = matches!(purpose, Purpose::Replace | Purpose::Finish).then_some(&samples.planes.ids);
            let (taken, blocks) = dispatch!(set, B => self.pack::<B>(context, runs, ids));
            let (now, later) = runs.split_at_mut(taken);
            interpolate(context, &self.records, &mut self.batch.inputs, blocks);
            call.program.look_up(set, &self.records.layout, &mut self.batch, blocks, purpose == Purpose::Discard);
            if purpose == Purpose::Discard {
                call.program.discards(set, &self.records.layout, &mut self.batch, blocks);
                dispatch!(set, B => self.discard::<B>(context, now));
            } else {
                call.program.fragments(set, &self.records.layout, &mut self.batch, blocks);
                if purpose == Purpose::Finish {
                    dispatch!(set, B => self.finish::<B>(context.formats[0], blocks, now, samples));
                } else {
                    for (attachment, colors) in samples.colors.iter_mut().enumerate().take(context.formats.len()) {
                        dispatch!(set, B => self.merge::<B>(context, call, attachment, now, colors));
                    }
                }
            }
            runs = later;
        }
    }

    /// Fills the batch from the first runs. Returns how many it took, and the blocks to shade.
    #[inline(always)]
    fn pack<B: Block>(
        &mut self,
        context: &Context,
        runs: &[Run],
        waiting_ids: Option<&super::cells::Plane>,
    ) -> (usize, usize) {
        let (places, inputs) = (Places::of(context.lattice), &mut self.batch.inputs);
        let (mut taken, mut len) = (0, 0);
        while taken < runs.len().min(BATCH) && len <= BATCH - 16 {
            let run = runs[taken];
            let ids = match waiting_ids {
                Some(ids) => ids[run.cell()].int::<B>(),
                None => I32::splat(run.id),
            };
            let (mut leaders, mut place) = (run.mask, places.centres.int::<B>());
            if context.lattice.multisampled {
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
        (taken, blocks)
    }

    /// One output of run `index`, whose fragments start at `start`, for each of its samples.
    #[inline(always)]
    fn spread<B: Block>(&self, multisampled: bool, column: &Column, index: usize, start: usize) -> I32<B> {
        let values = I32::expand(&parts(column)[start.min(BATCH)..], self.leaders[index % BATCH]);
        if multisampled { values.permute_quads(self.followed[index % BATCH].int()) } else { values }
    }

    #[inline(always)]
    fn fragments_of(&self, index: usize) -> usize {
        self.leaders[index % BATCH].count_ones() as usize
    }

    #[inline(always)]
    fn discard<B: Block>(&self, context: &Context, runs: &mut [Run]) {
        let mut start = 0;
        for (index, run) in runs.iter_mut().enumerate() {
            run.mask &=
                self.spread::<B>(context.lattice.multisampled, &self.batch.outputs[0][0], index, start).lt(0).bits();
            start += self.fragments_of(index);
        }
    }

    #[inline(always)]
    fn finish<B: Block>(&mut self, format: Format, blocks: usize, runs: &[Run], samples: &mut Samples) {
        let [red, green, blue, alpha] = &mut self.batch.outputs[0];
        for block in 0..blocks.min(BATCH_BLOCKS) {
            let mut color = Vec4x::<B> {
                x: red[block].float(),
                y: green[block].float(),
                z: blue[block].float(),
                w: alpha[block].float(),
            };
            // Encoding clamps, and an alpha of 1 changes nothing else.
            if !color.w.eq(1.0).all() {
                color = color.saturate();
                color = if format == Format::Srgba8 { premultiplied(color) } else { color };
            }
            red[block] = encode(format, color).row();
        }
        let (mut start, ids) = (0, &mut samples.planes.ids);
        for (index, run) in runs.iter().enumerate() {
            let pixels = self.spread::<B>(false, &self.batch.outputs[0][0], index, start);
            ids[run.cell()] = Mask::from_bits(run.mask).select(pixels, ids[run.cell()].int()).row();
            start += self.fragments_of(index);
        }
    }

    #[inline(always)]
    fn merge<B: Block>(&self, context: &Context, call: &Call, attachment: usize, runs: &[Run], colors: &mut Colors) {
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
    shading: &'a Shading,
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
        runs: &[Run],
        colors: &mut Colors,
    ) {
        let mut start = 0;
        for (index, run) in runs.iter().enumerate() {
            let (covered, stored) = (Mask::<B>::from_bits(run.mask), &mut colors[run.cell()]);
            let (shading, multisampled, [red, green, blue, alpha]) = (self.shading, self.multisampled, self.outputs);
            let first = shading.spread::<B>(multisampled, red, index, start);
            if format == Format::Id {
                stored[0] = covered.select(first, stored[0].int()).row();
            } else {
                let old =
                    Vec4x { x: stored[0].float(), y: stored[1].float(), z: stored[2].float(), w: stored[3].float() };
                let new = Vec4x::from_bits([
                    first,
                    shading.spread(multisampled, green, index, start),
                    shading.spread(multisampled, blue, index, start),
                    shading.spread(multisampled, alpha, index, start),
                ]);
                let new = if format.is_srgb() { new.saturate() } else { new };
                let new = match blend {
                    Some(blend) if format.is_srgb() => blend.apply(new, old).saturate(),
                    Some(blend) => blend.apply(new, old),
                    None if format == Format::Srgba8 => premultiplied(new),
                    None => new,
                };
                *stored = [
                    (covered & channels.red).select(new.x, old.x).row(),
                    (covered & channels.green).select(new.y, old.y).row(),
                    (covered & channels.blue).select(new.z, old.z).row(),
                    (covered & channels.alpha).select(new.w, old.w).row(),
                ];
            }
            start += shading.fragments_of(index);
        }
    }
}
