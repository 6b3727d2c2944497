//! Shades one draw's runs, batch by batch.

use super::buffers::{TileBuffers, words_mut};
use super::cells::Run;
use super::interpolate::interpolate;
use super::packing::Packed;
use super::planes::Records;
use crate::pipeline::context::Context;
use crate::pipeline::draw_call::DrawCall;
use crate::pipeline::origin::Origin;
use crate::pipeline::shader::Layout;
use crate::pipeline::{Format, Lookups};
use crate::simd::dispatch;

/// What shading is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Taking discarded samples out of the runs.
    Discard,
    /// Blending the runs' own triangles into the colours.
    Blend,
    /// Replacing the ids that wait in the runs' samples by colours.
    Replace,
    /// The same where nothing else is to come: finished pixels are stored, with no colours on the way.
    Finish,
}

#[derive(Default)]
pub struct BatchShader {
    pub records: Records,
    /// While one batch is shaded, the other one's texels are on their way.
    batches: [Packed; 2],
}

impl BatchShader {
    /// Shades runs whose primitives have been set up. None may be empty.
    pub fn shade(
        &mut self,
        context: &Context,
        call: &DrawCall,
        origin: Origin,
        purpose: Purpose,
        mut runs: &mut [Run],
        samples: &mut TileBuffers,
    ) {
        // With nothing set up, the layout is still that of another call.
        if runs.is_empty() {
            return;
        }
        let (set, layout) = (context.set, &self.records.layout);
        let mut lookups = Lookups::new(layout, purpose == Purpose::Discard);
        call.program.list_lookups(&mut lookups);
        if let Some(fault) = lookups.fault.take() {
            call.fault.get_or_init(|| fault);
        }
        let wanted = lookups.wanted(*layout);
        let ([current, other], mut started) = (&mut self.batches, None);
        let (mut current, mut other) = (current, other);
        while !runs.is_empty() {
            let ids = matches!(purpose, Purpose::Replace | Purpose::Finish).then_some(&samples.planes.ids);
            let taken = dispatch!(set, B => current.pack::<B>(context, runs, ids));
            let now = runs.split_off_mut(..taken).expect("packing takes some of the runs");
            (current.batch.inputs.origin, current.batch.taken_outputs) = (origin, call.taken_outputs);
            interpolate(context, &self.records, wanted.after(&current.footprints), &mut current.batch, current.blocks);
            lookups.locate(set, wanted, &mut current.batch, current.blocks, &mut current.footprints);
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

impl Packed {
    #[allow(clippy::too_many_arguments, reason = "they are all borrowed apart")]
    fn shade(
        &mut self,
        context: &Context,
        call: &DrawCall,
        layout: &Layout,
        lookups: &Lookups,
        purpose: Purpose,
        runs: &mut [Run],
        samples: &mut TileBuffers,
    ) {
        let (set, blocks) = (context.set, self.blocks);
        lookups.fetch(set, &mut self.batch, blocks, &self.footprints);
        if purpose == Purpose::Discard {
            call.program.discards(set, layout, &mut self.batch, blocks);
            return dispatch!(set, B => self.discard::<B>(context, runs));
        }
        call.program.fragments(set, layout, &mut self.batch, blocks);
        for (attachment, &format) in context.formats.iter().enumerate() {
            let Some(output) = call.outputs[attachment].map(usize::from) else { continue };
            if purpose == Purpose::Finish && !format.is_float() {
                if format != Format::Id {
                    dispatch!(set, B => self.encode::<B>(format, output));
                }
                self.replace_words(context, output, runs, samples.finished(attachment));
            } else if format == Format::Id {
                self.replace_words(context, output, runs, words_mut(&mut samples.colors[attachment]));
            } else {
                let colors = &mut *samples.colors[attachment];
                dispatch!(set, B => self.merge::<B>(context, &call.state, format, output, runs, colors));
            }
        }
    }
}
