//! Texture reads that are made for a whole batch of fragments before any of them is shaded.

use arrayvec::ArrayVec;
use bytemuck::Zeroable;

use super::fragment::BATCH_BLOCKS;
use crate::simd::{InstructionSet, Lanes, Row, Vec4x};
use crate::texture::{Sampler, Texture, Uv, Work, read_work};

const MOST_LOOKUPS: usize = 16;

/// A batch's lookups, first as requests and then as colours.
#[derive(Zeroable)]
pub struct Answers {
    /// The last is white. The spare block staggers cache sets.
    work: [[Work; BATCH_BLOCKS + 1]; MOST_LOOKUPS + 1],
    count: usize,
}

impl Answers {
    pub fn whiten(&mut self) {
        self.work[MOST_LOOKUPS].fill([Row::from_floats([1.0; 16]); 4]);
    }

    #[inline(always)]
    pub(super) fn get<L: Lanes>(&self, index: usize, block: usize) -> Vec4x<L> {
        read_work(&self.work[if index < self.count { index % MOST_LOOKUPS } else { MOST_LOOKUPS }][block..])
    }
}

/// Where [`Shader::lookups`](super::Shader::lookups) lists its texture reads.
pub struct Lookups<'a, 'batch, L: Lanes> {
    answers: &'batch mut Answers,
    /// For each lookup, what it reads, unless it was answered at once.
    waiting: ArrayVec<Option<(&'a Texture, Sampler)>, MOST_LOOKUPS>,
    block: usize,
    for_discard: bool,
    lanes: std::marker::PhantomData<L>,
}

impl<'a, 'batch, L: Lanes> Lookups<'a, 'batch, L> {
    #[inline(always)]
    pub(super) fn new(answers: &'batch mut Answers, for_discard: bool) -> Self {
        Self { answers, waiting: ArrayVec::new(), block: 0, for_discard, lanes: std::marker::PhantomData }
    }

    /// Starts on the fragments from this block on.
    #[inline(always)]
    pub(super) fn move_to(&mut self, block: usize) {
        self.block = block;
        self.waiting.clear();
    }

    #[inline(always)]
    pub(super) fn answer(self, set: InstructionSet, blocks: usize) {
        self.answers.count = self.waiting.len();
        for (waiting, work) in self.waiting.iter().zip(&mut self.answers.work) {
            if let Some((texture, sampler)) = waiting {
                texture.answer(set, sampler, &mut work[..blocks]);
            }
        }
    }

    /// Lists the next read, numbered from 0, which [`Fragment::lookup`](super::Fragment::lookup) gives back. The list
    /// must name the same textures and samplers for a whole draw.
    ///
    /// # Panics
    /// If there are 16 already.
    #[inline(always)]
    pub fn sample(&mut self, texture: &'a Texture, sampler: &Sampler, uv: Uv<L>) {
        assert!(!self.waiting.is_full(), "a shader can list at most {MOST_LOOKUPS} lookups");
        let waits = texture.request(sampler, uv, &mut self.answers.work[self.waiting.len()][self.block..]);
        self.waiting.push(waits.then_some((texture, *sampler)));
    }

    /// Whether the reads are for [`discard`](super::Shader::discard), which may need fewer than `fragment`.
    #[inline(always)]
    pub fn for_discard(&self) -> bool {
        self.for_discard
    }
}
