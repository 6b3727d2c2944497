//! A recorded draw call, with what its state implies worked out once.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::clusters::CLUSTER_SIZE;
use super::error::{check_count, check_size};
use super::screen::{Rect, SampleGrid, Screen};
use super::shader::{Kinds, MAX_OUTPUTS, Program};
use super::{
    Clusters, ColorMask, DepthBias, DepthTest, Draw, Framebuffer, MultiDraw, PipelineError, State, Topology, id,
};
use crate::transform::Viewport;

/// How a draw is shaded: what becomes of the samples that pass its tests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shading {
    /// Only depth and stencil change.
    None,
    /// They note their primitive in the visibility buffer, and are shaded later if they still show.
    Deferred,
    /// They are shaded and blended at once.
    Forward,
    /// They are kept as layers, to be blended from back to front (OIT).
    Sorted,
}

pub struct DrawCall<'a> {
    pub program: Box<dyn Program + 'a>,
    pub topology: Topology,
    pub indices: Option<Cow<'a, [u32]>>,
    pub clusters: Option<&'a Clusters>,
    pub multi: Option<&'a MultiDraw>,
    pub vertices: u32,
    pub primitives: u32,
    pub instances: u32,
    pub state: State,
    pub screen: Screen,
    /// The pixels that it may touch.
    pub bounds: Rect,
    /// Whether those end inside a cell, so that cells must be masked.
    pub cuts_cells: bool,
    pub discards: bool,
    pub shading: Shading,
    /// For each attachment that is written, the output that it takes.
    pub outputs: [Option<u8>; MAX_OUTPUTS],
    /// A bit for each of those outputs.
    pub taken_outputs: u32,
    /// Whether its primitives can be drawn in any order, since the nearest and then the earliest always wins.
    pub reorders: bool,
    /// The first call of its run: consecutive calls that are reordered together, or sorted together.
    pub run: u32,
    /// Binning work, in clusters or their equal, that comes before this call.
    pub first_unit: u64,
    /// The first fetch that was out of range.
    pub fault: OnceLock<PipelineError>,
    /// Its number among the pass's draws, and its label, for errors.
    index: usize,
    label: Option<&'a str>,
}

impl<'a> DrawCall<'a> {
    pub fn new(
        program: Box<dyn Program + 'a>,
        writes: Kinds,
        discards: bool,
        draw: &Draw<'a>,
        index: usize,
        frame: &Framebuffer,
    ) -> Result<Self, PipelineError> {
        let holds = frame.kinds();
        let outputs = route(writes, holds, draw.state.attachment_mask)
            .ok_or_else(|| PipelineError::Outputs { writes: writes.to_string(), holds: holds.to_string() })?;
        let taken_outputs = outputs.iter().flatten().fold(0u32, |taken, output| taken | 1 << output);
        let written = taken_outputs.count_ones() as usize;
        let primitives = draw.elements().primitives()?;
        let instances = draw.multi.map_or(draw.instances, MultiDraw::len);
        check_count(instances, "instances")?;
        let mut state = draw.state;
        let whole = Viewport::new(frame.width(), frame.height());
        let viewport = state.viewport.unwrap_or(whole);
        check_size("viewport", viewport.width, viewport.height)?;
        if viewport.x.max(viewport.y) > Framebuffer::MAX_SIDE {
            return Err(PipelineError::ViewportOrigin { x: viewport.x, y: viewport.y });
        }
        for (what, value) in
            [("point size", state.point_size), ("point size", state.largest_point()), ("line width", state.line_width)]
        {
            if !(value > 0.0 && value <= State::MAX_WIDTH) {
                return Err(PipelineError::Width { what, value });
            }
        }
        if let Some(multi) = draw.multi {
            multi.check(draw.topology, primitives)?;
        } else if let Some(clusters) = draw.clusters {
            clusters.check(draw.topology, primitives)?;
        }

        let bounds = Rect::from(whole).within(viewport.into()).within(state.scissor.unwrap_or(whole).into());
        let cell = SampleGrid::new(frame.samples).cell_pixels() as i32;
        let cuts = |axis: usize| {
            bounds.min[axis] % cell != 0 || bounds.max[axis] % cell != 0 && bounds.max[axis] < frame.size[axis] as i32
        };

        state.depth_write &= !state.sorted;
        let shading = match state {
            _ if written == 0 || state.color_mask == ColorMask::NONE => Shading::None,
            State { sorted: true, .. } => Shading::Sorted,
            State { blend: None, color_mask: ColorMask::ALL, .. } if written == holds.count => Shading::Deferred,
            _ => Shading::Forward,
        };
        let reorders = state.depth_test == DepthTest::Nearer
            && state.depth_write
            && state.stencil.is_none()
            && (shading == Shading::Deferred || frame.attachments.is_empty());
        let clusters = draw.clusters.filter(|_| reorders && draw.multi.is_none());
        Ok(Self {
            program,
            topology: draw.topology,
            indices: draw.indices.map(|indices| indices.widened()),
            clusters,
            multi: draw.multi,
            vertices: draw.count as u32,
            primitives,
            instances: instances as u32,
            state,
            screen: Screen::new(viewport),
            bounds,
            cuts_cells: cuts(0) || cuts(1),
            discards,
            shading,
            outputs,
            taken_outputs,
            reorders,
            run: 0,
            first_unit: 0,
            fault: OnceLock::new(),
            index,
            label: draw.label,
        })
    }

    /// What went wrong while it was drawn.
    pub fn error(&self) -> Option<PipelineError> {
        Some(self.fault.get()?.clone().in_draw(self.index, self.label))
    }

    /// Takes its place in the pass, as call number `index`.
    pub fn follow(&mut self, previous: Option<&DrawCall>, index: usize) {
        self.run = index as u32;
        let Some(previous) = previous else { return };
        self.first_unit = previous.first_unit + previous.units();
        let reordered_together = self.reorders
            && previous.reorders
            && self.bounds == previous.bounds
            && self.state.depth_bias == previous.state.depth_bias
            && self.state.front_wins == previous.state.front_wins
            && !index.is_multiple_of(id::SLOTS);
        if reordered_together || (self.shading, previous.shading) == (Shading::Sorted, Shading::Sorted) {
            self.run = previous.run;
        }
    }

    pub fn units_per_instance(&self) -> u64 {
        if self.multi.is_some() { 1 } else { self.primitives.div_ceil(CLUSTER_SIZE as u32).into() }
    }

    pub fn units(&self) -> u64 {
        self.units_per_instance() * u64::from(self.instances)
    }

    pub fn tests_depth(&self) -> bool {
        !matches!(self.state.depth_test, DepthTest::Always | DepthTest::Never)
    }

    /// Whether coverage goes straight to the depth buffer, with nothing else to test.
    pub fn is_direct(&self) -> bool {
        self.reorders && !self.discards && !self.cuts_cells
    }

    /// Whether a sample behind the stored depth has no effect.
    pub fn skips_hidden(&self) -> bool {
        matches!(self.state.depth_test, DepthTest::Nearer | DepthTest::NearerOrEqual) && self.state.stencil.is_none()
    }

    pub fn is_biased(&self) -> bool {
        self.state.depth_bias != DepthBias::default()
    }

    /// If primitives are numbered in their clusters' order, each one's place in the draw.
    #[inline(always)]
    pub fn reordering(&self) -> Option<&'a [u32]> {
        self.clusters.and_then(Clusters::original_numbers)
    }

    /// The place in submission order of the primitive that is stored as `number`.
    pub fn original_number(&self, number: u32) -> u32 {
        self.reordering().map_or(number, |original_numbers| original_numbers[number as usize])
    }
}

/// Pairs the attachments in `mask` with a shader's outputs, if they suit each other.
fn route(writes: Kinds, holds: Kinds, mask: u8) -> Option<[Option<u8>; MAX_OUTPUTS]> {
    let mut outputs = [None; MAX_OUTPUTS];
    if writes == Kinds::NONE {
        return Some(outputs);
    }
    let is_optional = |output: usize| writes.optional >> output & 1 == 1;
    let mut next = 0;
    for (attachment, taken) in outputs.iter_mut().enumerate().take(holds.count) {
        let suits = |&output: &usize| writes.ids >> output & 1 == holds.ids >> attachment & 1;
        let found = (next..writes.count).find(|output| suits(output) || !is_optional(*output)).filter(suits);
        next = found.map_or(next, |output| output + 1);
        if mask >> attachment & 1 == 1 {
            *taken = Some(found? as u8);
        }
    }
    (writes.count <= MAX_OUTPUTS && (next..writes.count).all(is_optional)).then_some(outputs)
}
