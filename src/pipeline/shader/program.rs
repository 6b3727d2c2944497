//! A shader with its type erased.
//!
//! These four loops are all the code that is compiled for each shader. The rest of the pipeline reaches them
//! through one dynamic call a batch.

use std::marker::PhantomData;
use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use glam::Mat4;

use super::fragment::{BATCH_BLOCKS, Batch, Fragment, Output};
use super::varyings::{Layout, MOST_FLATS, MOST_PLANES, VaryingReader, VaryingWriter, Varyings, VertexValues};
use super::{Shader, Vertex};
use crate::pipeline::PipelineError;
use crate::simd::{Block, I32, InstructionSet, Lanes, Row, Vec4x, dispatch};

/// The vertices of 16 primitives. Lanes with no primitive repeat another lane.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Corners {
    pub vertices: [Row; 3],
    pub instances: Row,
}

/// The clip-space positions of [`Corners`]: x, y, z and w for each corner.
pub type ClipCorners = [[Row; 4]; 3];

type Fault = OnceLock<PipelineError>;

pub trait Program: Send + Sync {
    /// Runs `position` for the first `count` corners of each block.
    fn positions(&self, set: InstructionSet, blocks: &[Corners], count: usize, fault: &Fault, out: &mut [ClipCorners]);

    /// Runs `vertex` likewise.
    fn varyings(
        &self,
        set: InstructionSet,
        blocks: &[Corners],
        count: usize,
        fault: &Fault,
        out: &mut [[VertexValues; 3]],
    ) -> Layout;

    /// Runs `fragment` for the batch's first blocks, which must fill whole shading values.
    fn fragments(&self, set: InstructionSet, layout: &Layout, batch: &mut Batch, blocks: usize);

    /// Runs `discard` likewise, and leaves -1 as the first output of each fragment that stays.
    fn discards(&self, set: InstructionSet, layout: &Layout, batch: &mut Batch, blocks: usize);

    fn matrix(&self, instance: usize) -> Option<Mat4>;
}

impl<S: Shader> Program for S {
    fn positions(&self, set: InstructionSet, blocks: &[Corners], count: usize, fault: &Fault, out: &mut [ClipCorners]) {
        dispatch!(set, B => positions::<B, S>(self, blocks, count, fault, out));
    }

    fn varyings(
        &self,
        set: InstructionSet,
        blocks: &[Corners],
        count: usize,
        fault: &Fault,
        out: &mut [[VertexValues; 3]],
    ) -> Layout {
        dispatch!(set, B => varyings::<B, S>(self, blocks, count, fault, out))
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

#[inline(always)]
fn first_vertex<'a, B: Block>(corners: &Corners, fault: &'a Fault) -> Vertex<'a, B> {
    let (instance, first) = (corners.instances.int(), corners.instances.0[0]);
    let only_instance = instance.eq(first).all().then_some(first as usize);
    Vertex { index: corners.vertices[0].int(), instance, only_instance, fault }
}

#[inline(always)]
fn positions<B: Block, S: Shader>(
    shader: &S,
    blocks: &[Corners],
    count: usize,
    fault: &Fault,
    out: &mut [ClipCorners],
) {
    for (corners, out) in blocks.iter().zip(out) {
        let mut vertex = first_vertex::<B>(corners, fault);
        for (index, out) in corners.vertices.iter().zip(out).take(count) {
            vertex.index = index.int();
            let Vec4x { x, y, z, w } = shader.position(&vertex);
            *out = [x.row(), y.row(), z.row(), w.row()];
        }
    }
}

#[inline(always)]
fn varyings<B: Block, S: Shader>(
    shader: &S,
    blocks: &[Corners],
    count: usize,
    fault: &Fault,
    out: &mut [[VertexValues; 3]],
) -> Layout {
    const {
        let [interpolated, flat] = <S::Varyings<B> as Varyings<B>>::SIZE;
        assert!(interpolated < MOST_PLANES && flat <= MOST_FLATS, "the shader has too many varyings");
    }
    let mut layout = Layout::default();
    for (corners, out) in blocks.iter().zip(out) {
        let mut vertex = first_vertex::<B>(corners, fault);
        for (index, out) in corners.vertices.iter().zip(out).take(count) {
            vertex.index = index.int();
            let mut writer = VaryingWriter::new(out);
            shader.vertex(&vertex).write(&mut writer);
            layout = writer.layout;
        }
    }
    layout
}

#[inline(always)]
fn fragments<L: Lanes, S: Shader>(shader: &S, layout: &Layout, batch: &mut Batch, blocks: usize) {
    for value in 0..blocks.min(BATCH_BLOCKS) / L::BLOCKS {
        let (inputs, block) = (&batch.inputs, value * L::BLOCKS);
        let varyings = Varyings::read(&mut VaryingReader::new(inputs, block, layout));
        shader
            .fragment::<L>(varyings, &Fragment { inputs, block, lanes: PhantomData })
            .write(&mut batch.outputs, block);
    }
}

#[inline(always)]
fn discards<L: Lanes, S: Shader>(shader: &S, layout: &Layout, batch: &mut Batch, blocks: usize) {
    for value in 0..blocks.min(BATCH_BLOCKS) / L::BLOCKS {
        let (inputs, block) = (&batch.inputs, value * L::BLOCKS);
        let varyings = Varyings::read(&mut VaryingReader::new(inputs, block, layout));
        let discarded = shader.discard::<L>(varyings, &Fragment { inputs, block, lanes: PhantomData });
        Output::write(discarded.select(I32::splat(0), I32::splat(-1)), &mut batch.outputs, block);
    }
}
