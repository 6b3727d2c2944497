//! Texture reads that are made for a whole batch of fragments before any of them is shaded.

use arrayvec::ArrayVec;
use bytemuck::Zeroable;

use super::fragment::BATCH_BLOCKS;
use crate::simd::{InstructionSet, Lanes, Row, Vec4x};
use crate::texture::{Sampler, Texture, Uv, Work, read_work};

const MOST_LOOKUPS: usize = 16;

pub(super) type Reads<'a> = ArrayVec<(&'a Texture, Sampler), MOST_LOOKUPS>;

/// A batch's lookups, first as requests and then as colours.
#[derive(Zeroable)]
pub struct Answers {
    /// The last is white. The spare block staggers cache sets.
    work: [[Work; BATCH_BLOCKS + 1]; MOST_LOOKUPS + 1],
    stretch: [[Work; BATCH_BLOCKS]; MOST_LOOKUPS],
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
    /// What each lookup reads, as the first fragments listed it.
    reads: &'batch mut Reads<'a>,
    count: usize,
    block: usize,
    for_discard: bool,
    lanes: std::marker::PhantomData<L>,
}

impl<'a, 'batch, L: Lanes> Lookups<'a, 'batch, L> {
    #[inline(always)]
    pub(super) fn new(answers: &'batch mut Answers, reads: &'batch mut Reads<'a>, for_discard: bool) -> Self {
        Self { answers, reads, count: 0, block: 0, for_discard, lanes: std::marker::PhantomData }
    }

    /// Starts on the fragments from this block on.
    #[inline(always)]
    pub(super) fn move_to(&mut self, block: usize) {
        (self.block, self.count) = (block, 0);
    }

    #[inline(always)]
    pub(super) fn answer(self, set: InstructionSet, blocks: usize) {
        let Answers { work, stretch, count } = self.answers;
        *count = self.reads.len();
        for (((texture, sampler), work), stretch) in self.reads.iter().zip(work).zip(stretch) {
            texture.answer(set, sampler, &mut work[..blocks], stretch);
        }
    }

    /// Lists the next read, numbered from 0, which [`Fragment::lookup`](super::Fragment::lookup) gives back. The list
    /// must name the same textures and samplers for a whole draw.
    ///
    /// # Panics
    /// If there are 16 already.
    #[inline(always)]
    pub fn sample(&mut self, texture: &'a Texture, sampler: &Sampler, uv: Uv<L>) {
        let (index, block) = (self.count, self.block);
        assert!(index < MOST_LOOKUPS, "a shader can list at most {MOST_LOOKUPS} lookups");
        if block == 0 {
            self.reads.push((texture, *sampler));
        }
        texture.request(sampler, uv, &mut self.answers.work[index][block..], &mut self.answers.stretch[index][block..]);
        self.count += 1;
    }

    /// Whether the reads are for [`discard`](super::Shader::discard), which may need fewer than `fragment`.
    #[inline(always)]
    pub fn for_discard(&self) -> bool {
        self.for_discard
    }
}
