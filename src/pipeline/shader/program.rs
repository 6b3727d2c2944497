//! A shader with its type erased.
//!
//! These four loops are all the code that is compiled for each shader. The rest of the pipeline reaches them
//! through one dynamic call a batch.

use std::marker::PhantomData;
use std::sync::OnceLock;

use glam::Mat4;

use super::fragment::{BATCH_BLOCKS, Batch, Fragment, Output};
use super::varyings::{Layout, MOST_FLATS, MOST_PLANES, VaryingReader, VaryingWriter, Varyings, VertexValues};
use super::{Lookups, Shader, Vertex};
use crate::pipeline::PipelineError;
use crate::simd::{Block, I32, InstructionSet, Lanes, Row, Vec4x, dispatch};

/// Blocks of vertices to run a shader on. Lanes with no vertex repeat another lane.
#[derive(Clone, Copy)]
pub struct Vertices<'a> {
    pub indices: &'a [Row],
    /// Each row of instances goes with this many rows of indices.
    pub instances: &'a [Row],
    pub rows_per_instance: usize,
    /// Some of the vertices of the call after this one.
    pub soon: Option<&'a Row>,
    pub fault: &'a OnceLock<PipelineError>,
}

/// The clip-space x, y, z and w of a block of vertices.
pub type Positions = [Row; 4];

pub trait Program: Send + Sync {
    fn positions(&self, set: InstructionSet, vertices: &Vertices, out: &mut [Positions]);

    fn varyings(&self, set: InstructionSet, vertices: &Vertices, out: &mut [VertexValues]) -> Layout;

    fn list_lookups<'a>(&'a self, lookups: &mut Lookups<'a>);

    /// Runs `fragment` for the batch's first blocks, which must fill whole shading values.
    fn fragments(&self, set: InstructionSet, layout: &Layout, batch: &mut Batch, blocks: usize);

    /// Runs `discard` likewise, and leaves -1 as the first output of each fragment that stays.
    fn discards(&self, set: InstructionSet, layout: &Layout, batch: &mut Batch, blocks: usize);

    fn matrix(&self, instance: usize) -> Option<Mat4>;
}

impl<S: Shader> Program for S {
    fn positions(&self, set: InstructionSet, vertices: &Vertices, out: &mut [Positions]) {
        dispatch!(set, B => positions::<B, S>(self, *vertices, out));
    }

    fn varyings(&self, set: InstructionSet, vertices: &Vertices, out: &mut [VertexValues]) -> Layout {
        dispatch!(set, B => varyings::<B, S>(self, *vertices, out))
    }

    fn list_lookups<'a>(&'a self, lookups: &mut Lookups<'a>) {
        self.lookups(lookups);
    }

    fn fragments(&self, set: InstructionSet, layout: &Layout, batch: &mut Batch, blocks: usize) {
        dispatch!(set, B => fragments::<<B as Block>::Shading, S>(self, layout, batch, blocks));
    }

    fn discards(&self, set: InstructionSet, layout: &Layout, batch: &mut Batch, blocks: usize) {
        dispatch!(set, B => discards::<<B as Block>::Shading, S>(self, layout, batch, blocks));
    }

    fn matrix(&self, instance: usize) -> Option<Mat4> {
        self.clip_from_local(instance)
    }
}

/// Steps through [`Vertices`] a block at a time.
struct Cursor<'a, B: Block> {
    rest: Vertices<'a>,
    vertex: Vertex<'a, B>,
    rows_left: usize,
}

impl<'a, B: Block> Cursor<'a, B> {
    #[inline(always)]
    fn new(vertices: Vertices<'a>) -> Self {
        let (zero, fault) = (I32::splat(0), vertices.fault);
        Self {
            rest: vertices,
            vertex: Vertex { index: zero, instance: zero, only_instance: None, soon: None, fault },
            rows_left: 0,
        }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<&Vertex<'a, B>> {
        self.vertex.index = self.rest.indices.split_off_first()?.int();
        // Asking last keeps the requests from queueing ahead of the loads that are needed now.
        self.vertex.soon = if self.rest.indices.is_empty() { self.rest.soon } else { None };
        if self.rows_left == 0 {
            let instances = self.rest.instances.split_off_first()?;
            (self.vertex.instance, self.rows_left) = (instances.int(), self.rest.rows_per_instance);
            self.vertex.only_instance =
                self.vertex.instance.eq(instances.0[0]).all().then_some(instances.0[0] as usize);
        }
        self.rows_left -= 1;
        Some(&self.vertex)
    }
}

#[inline(always)]
fn positions<B: Block, S: Shader>(shader: &S, vertices: Vertices, out: &mut [Positions]) {
    let mut cursor = Cursor::<B>::new(vertices);
    for out in out {
        let Some(vertex) = cursor.next() else { break };
        let Vec4x { x, y, z, w } = shader.position(vertex);
        *out = [x.row(), y.row(), z.row(), w.row()];
    }
}

#[inline(always)]
fn varyings<B: Block, S: Shader>(shader: &S, vertices: Vertices, out: &mut [VertexValues]) -> Layout {
    const {
        let [interpolated, flat] = <S::Varyings<B> as Varyings<B>>::SIZE;
        assert!(interpolated < MOST_PLANES && flat <= MOST_FLATS, "the shader has too many varyings");
    }
    let (mut cursor, mut layout) = (Cursor::<B>::new(vertices), Layout::default());
    for out in out {
        let Some(vertex) = cursor.next() else { break };
        let mut writer = VaryingWriter::new(out);
        shader.vertex(vertex).write(&mut writer);
        layout = writer.layout;
    }
    layout
}

#[inline(always)]
fn fragments<L: Lanes, S: Shader>(shader: &S, layout: &Layout, batch: &mut Batch, blocks: usize) {
    for value in 0..blocks.min(BATCH_BLOCKS) / L::BLOCKS {
        let (inputs, answers, block) = (&batch.inputs, &batch.answers, value * L::BLOCKS);
        let varyings = Varyings::read(&mut VaryingReader::new(inputs, block, layout));
        shader
            .fragment::<L>(varyings, &Fragment { inputs, answers, block, lanes: PhantomData })
            .write(&mut batch.outputs, block);
    }
}

#[inline(always)]
fn discards<L: Lanes, S: Shader>(shader: &S, layout: &Layout, batch: &mut Batch, blocks: usize) {
    for value in 0..blocks.min(BATCH_BLOCKS) / L::BLOCKS {
        let (inputs, answers, block) = (&batch.inputs, &batch.answers, value * L::BLOCKS);
        let varyings = Varyings::read(&mut VaryingReader::new(inputs, block, layout));
        let discarded = shader.discard::<L>(varyings, &Fragment { inputs, answers, block, lanes: PhantomData });
        Output::write(discarded.select(I32::splat(0), I32::splat(-1)), &mut batch.outputs, block);
    }
}
