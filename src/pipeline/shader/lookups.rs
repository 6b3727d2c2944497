//! Texture reads that are made for a whole batch of fragments before any of them is shaded.

use std::fmt;

use arrayvec::ArrayVec;
use glam::Affine2;

use super::batch::{BATCH_BLOCKS, FragmentBatch, Inputs, LookupResults, MAX_LOOKUPS};
use super::varyings::Layout;
use crate::pipeline::PipelineError;
use crate::simd::{Block, F32, Inlined, InstructionSet, Vec2x, bits_of, dispatch};
use crate::texture::{Footprints, Sampler, Texture, Uv, Work};

struct Lookup<'a> {
    texture: &'a Texture,
    sampler: Sampler,
    /// The plane of `u`, which `v` follows.
    plane: usize,
    transform: Option<&'a Affine2>,
    /// The first lookup with the same footprints, which may be itself.
    leader: usize,
}

/// What interpolation has to supply for a shader and its lookups.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    /// It may be only the start of the records' layout.
    pub layout: Layout,
    /// If only the first lookup needs planes 1 and 2, its texture. Its requests then take the place of their values.
    pub first_read: Option<&'a Texture>,
    /// A guess about that texture, from an earlier batch. It changes no bit.
    pub may_be_magnified: bool,
}

/// Where [`Shader::lookups`](super::Shader::lookups) lists its texture reads.
pub struct Lookups<'a> {
    list: ArrayVec<Lookup<'a>, MAX_LOOKUPS>,
    /// A bit for the first plane of each [`Uv`].
    uvs: u32,
    for_discard: bool,
    tests_alpha_alone: bool,
    alone_read_uvs: bool,
    pub(in crate::pipeline) fault: Option<PipelineError>,
}

impl Wanted<'_> {
    /// For a batch that is likely to be like the one that had these footprints.
    pub fn after(self, footprints: &[Footprints]) -> Self {
        let may_be_magnified = self.first_read.is_some() && footprints.first().is_some_and(Footprints::are_magnified);
        Self { may_be_magnified, ..self }
    }
}

impl<'a> Lookups<'a> {
    pub(in crate::pipeline) fn new(layout: &Layout, for_discard: bool) -> Self {
        Self {
            list: ArrayVec::new(),
            uvs: layout.uvs,
            for_discard,
            tests_alpha_alone: false,
            alone_read_uvs: false,
            fault: None,
        }
    }

    /// Lists a read at the `uv`th [`Uv`] among the varyings, counting from 0 those that are present. Reads are
    /// numbered from 0 too, for [`Fragment::lookup`](super::Fragment::lookup), and there can be 20.
    pub fn sample(&mut self, texture: &'a Texture, sampler: &Sampler, uv: usize) {
        self.sample_transformed(texture, sampler, uv, None);
    }

    /// The same, after a transform of the coordinates if there is one.
    pub fn sample_transformed(
        &mut self,
        texture: &'a Texture,
        &sampler: &Sampler,
        uv: usize,
        transform: Option<&'a Affine2>,
    ) {
        match bits_of(self.uvs).nth(uv) {
            Some(plane) if !self.list.is_full() => {
                let leads = |other: &Lookup| {
                    (other.plane, other.sampler, other.transform) == (plane, sampler, transform)
                        && sampler.anisotropy <= 1
                        && other.texture.is_laid_out_like(texture)
                };
                let leader = self.list.iter().find(|other| leads(other)).map_or(self.list.len(), |other| other.leader);
                self.list.push(Lookup { texture, sampler, plane, transform, leader });
            }
            _ => {
                self.fault =
                    Some(PipelineError::Lookup { index: self.list.len(), uv, uvs: self.uvs.count_ones() as usize })
            }
        }
    }

    /// Whether the reads are for [`discard`](super::Shader::discard), which may need fewer than `fragment`.
    pub fn for_discard(&self) -> bool {
        self.for_discard
    }

    /// Promises that [`discard`](super::Shader::discard) uses none of its varyings, and of these reads only the alpha,
    /// as a plain alpha test does. It then runs sooner, and the rest holds anything there.
    pub fn discard_by_alpha_alone(&mut self) {
        self.tests_alpha_alone = self.for_discard;
    }

    /// Promises that the shader's own functions use none of its [`Uv`] varyings, which then serve only these reads.
    /// They run sooner, and those varyings hold anything.
    pub fn alone_read_uvs(&mut self) {
        self.alone_read_uvs = true;
    }

    pub(in crate::pipeline) fn wanted(&self, mut layout: Layout) -> Wanted<'a> {
        if self.tests_alpha_alone {
            layout = layout.first_planes(self.list.iter().map(|lookup| lookup.plane + 2).max().unwrap_or(1));
        }
        let first = self.list.first().filter(|first| {
            (self.alone_read_uvs || self.tests_alpha_alone)
                && (first.plane, first.transform) == (1, None)
                && first.sampler.anisotropy <= 1
                && self.list.iter().all(|lookup| lookup.plane != 1 || lookup.leader == 0)
        });
        Wanted { layout, first_read: first.map(|first| first.texture), may_be_magnified: false }
    }

    pub(in crate::pipeline) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Starts the reads for a batch's first blocks.
    pub(in crate::pipeline) fn locate(
        &self,
        set: InstructionSet,
        wanted: Wanted,
        batch: &mut FragmentBatch,
        blocks: usize,
        footprints: &mut Vec<Footprints>,
    ) {
        let (LookupResults { work, stretch, count }, inputs) = (&mut batch.lookups, &batch.inputs);
        *count = self.list.len();
        if footprints.len() < *count {
            footprints.resize_with(*count, Footprints::default);
        }
        for (index, lookup) in self.list.iter().enumerate() {
            let (work, stretch) = (&mut work[index][..blocks], &mut stretch[index]);
            if lookup.leader != index {
                lookup.texture.prefetch(&footprints[lookup.leader]);
                continue;
            }
            if index > 0 || wanted.first_read.is_none() {
                dispatch!(set, B => lookup.request::<<B as Block>::Wide>(inputs, work, stretch));
            }
            footprints[index].alpha_suffices = self.tests_alpha_alone;
            lookup.texture.locate(set, &lookup.sampler, work, &mut footprints[index]);
        }
    }

    /// Finishes them.
    pub(in crate::pipeline) fn fetch(
        &self,
        set: InstructionSet,
        batch: &mut FragmentBatch,
        blocks: usize,
        footprints: &[Footprints],
    ) {
        let LookupResults { work, stretch, .. } = &mut batch.lookups;
        for (index, Lookup { texture, sampler, leader, .. }) in self.list.iter().enumerate() {
            texture.fetch(set, sampler, &mut work[index][..blocks], &stretch[index], &footprints[*leader]);
        }
    }
}

impl fmt::Debug for Lookups<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Lookups")
            .field("len", &self.list.len())
            .field("for_discard", &self.for_discard)
            .finish()
    }
}

impl Lookup<'_> {
    #[inline(always)]
    fn request<L: Inlined>(&self, inputs: &Inputs, work: &mut [Work], stretch: &mut [Work; BATCH_BLOCKS]) {
        let (texture, sampler, transform) = (self.texture, self.sampler, self.transform.copied());
        let [at, dx, dy] = [&inputs.values, &inputs.dx, &inputs.dy].map(|columns| &columns[self.plane..self.plane + 2]);
        for (value, work) in work.chunks_exact_mut(L::BLOCKS).enumerate().take(BATCH_BLOCKS / L::BLOCKS) {
            let block = value * L::BLOCKS;
            let mut uv = Uv::<L> {
                at: Vec2x { x: F32::load(&at[0][block..]), y: F32::load(&at[1][block..]) },
                dx: Vec2x { x: F32::load(&dx[0][block..]), y: F32::load(&dx[1][block..]) },
                dy: Vec2x { x: F32::load(&dy[0][block..]), y: F32::load(&dy[1][block..]) },
            };
            if let Some(transform) = &transform {
                uv = uv.transformed(transform);
            }
            texture.request(&sampler, uv, work, &mut stretch[block..]);
        }
    }
}
