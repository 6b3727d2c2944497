//! What a draw is made of: primitives, instances and state.

use glam::Vec3;

use super::topology::{Elements, Indices};
use super::{
    Blend, ClusterBuilder, Clusters, ColorMask, Cull, DepthBias, DepthTest, MultiDraw, PipelineError, PointAttenuation,
    State, Stencil, Topology, Winding,
};
use crate::transform::Viewport;

/// Primitives to draw, and the state to draw them with.
///
/// ```
/// use rastrum::pipeline::{Cull, Draw, Topology};
///
/// let quad = Draw::indexed(Topology::Triangles, &[0, 1, 2, 0, 2, 3]).cull(Cull::Back).instances(100);
/// let dots = Draw::new(Topology::Points, 500).point_size(3.0);
/// ```
#[derive(Clone, Copy)]
#[doc(alias = "draw call")]
#[must_use]
pub struct Draw<'a> {
    pub(super) topology: Topology,
    pub(super) indices: Option<Indices<'a>>,
    /// The number of indices, or of vertices if there are none.
    pub(super) count: usize,
    pub(super) instances: usize,
    pub(super) clusters: Option<&'a Clusters>,
    pub(super) multi: Option<&'a MultiDraw>,
    pub(super) state: State,
    pub(super) label: Option<&'a str>,
}

impl std::fmt::Debug for Draw<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (formatter.debug_struct("Draw"))
            .field("label", &self.label)
            .field("topology", &self.topology)
            .field(if self.indices.is_some() { "indices" } else { "vertices" }, &self.count)
            .field("instances", &self.instances)
            .finish_non_exhaustive()
    }
}

macro_rules! setters {
    ($($name:ident: $type:ty),*) => {$(
        #[doc = concat!("Sets [`State::", stringify!($name), "`].")]
        pub fn $name(mut self, $name: $type) -> Self {
            self.state.$name = $name.into();
            self
        }
    )*};
}

impl<'a> Draw<'a> {
    /// Primitives made of the vertices 0 to `vertices`, in order.
    pub fn new(topology: Topology, vertices: usize) -> Self {
        Self {
            topology,
            indices: None,
            count: vertices,
            instances: 1,
            clusters: None,
            multi: None,
            state: State::default(),
            label: None,
        }
    }

    /// Primitives made of the vertices that `indices` lists.
    pub fn indexed(topology: Topology, indices: &'a [u32]) -> Self {
        Self { indices: Some(Indices::U32(indices)), ..Self::new(topology, indices.len()) }
    }

    /// The same with 16-bit indices. They are widened each time the draw is recorded, so a large mesh of which little
    /// shows is cheaper with 32-bit ones.
    pub fn indexed_u16(topology: Topology, indices: &'a [u16]) -> Self {
        Self { indices: Some(Indices::U16(indices)), ..Self::new(topology, indices.len()) }
    }

    /// Draws everything this many times. [`Vertex::get_instance`](super::Vertex::get_instance) tells them apart.
    pub fn instances(self, instances: usize) -> Self {
        Self { instances, ..self }
    }

    /// Lets the pipeline skip hidden parts of these primitives, if the shader has a
    /// [`clip_from_local`](super::Shader::clip_from_local). No pixel changes.
    pub fn clustered(self, clusters: &'a Clusters) -> Self {
        Self { clusters: Some(clusters), ..self }
    }

    /// Draws one instance for each range, which has only that range's primitives. It overrides
    /// [`instances`](Self::instances) and [`clustered`](Self::clustered).
    pub fn multi(self, ranges: &'a MultiDraw) -> Self {
        Self { multi: Some(ranges), ..self }
    }

    /// Names the draw in errors.
    pub fn label(self, label: &'a str) -> Self {
        Self { label: Some(label), ..self }
    }

    /// Replaces the whole state.
    pub fn state(self, state: State) -> Self {
        Self { state, ..self }
    }

    /// Blends each sample's layers from back to front, whatever their order. See [`State::sorted`].
    #[doc(alias = "OIT", alias = "order-independent transparency")]
    pub fn blend_sorted(mut self, blend: Blend) -> Self {
        self.state.sorted = true;
        self.blend(blend)
    }

    setters! {
        cull: Cull, front: Winding, depth_test: DepthTest, depth_write: bool, depth_bias: DepthBias, stencil: Stencil,
        blend: Blend, color_mask: ColorMask, viewport: Viewport, scissor: Viewport, point_size: f32, line_width: f32,
        front_wins: bool, point_attenuation: PointAttenuation, attachment_mask: u8
    }

    pub(super) fn elements(&self) -> Elements<'a> {
        Elements { topology: self.topology, indices: self.indices, count: self.count }
    }
}

impl Clusters {
    /// Groups the primitives of `draw`, whose vertices lie at `positions`.
    pub fn new(draw: &Draw, positions: &[Vec3]) -> Result<Self, PipelineError> {
        Self::of_elements(&draw.elements(), positions)
    }

    /// The same groups for the same draw after its vertices have moved, in a small part of the time that new ones
    /// take. They skip what is out of view or hidden, but no longer what faces away.
    pub fn refit(&self, draw: &Draw, positions: &[Vec3]) -> Result<Self, PipelineError> {
        self.refit_elements(&draw.elements(), positions)
    }
}

impl MultiDraw {
    /// Ranges of so many primitives each, which must add up to those of `draw`. Its vertices lie at `positions`.
    pub fn new(draw: &Draw, positions: &[Vec3], lengths: impl IntoIterator<Item = u32>) -> Result<Self, PipelineError> {
        Self::of_elements(&draw.elements(), positions, lengths)
    }
}

impl ClusterBuilder {
    pub(crate) fn advance(
        &mut self,
        draw: &Draw,
        positions: &[Vec3],
        work: &mut usize,
    ) -> Result<Option<Clusters>, PipelineError> {
        self.advance_elements(&draw.elements(), positions, work)
    }
}
