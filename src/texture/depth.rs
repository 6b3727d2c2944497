//! Depth as a texture, for shadow maps.

use bytemuck::Zeroable;

use super::address::{self, ONE, Shape};
use super::levels::{Levels, STRIP_ROW};
use super::{Filter, Sampler, TextureError};
use crate::simd::{Block, F32, Gather, InstructionSet, Lanes, Row, Vec2x, Widen, dispatch, parts_mut};

/// One float for each texel, with no mip chain. It is filtered by the sampler's `magnify`.
#[derive(Debug)]
pub struct DepthTexture {
    levels: Levels,
}

/// One block's `u`, `v` and reference depth. The result replaces `u`.
type Work = [Row; 3];

impl DepthTexture {
    /// A texture from rows of depths, top row first, such as a framebuffer's.
    pub fn new(width: u32, height: u32, depths: &[f32]) -> Result<Self, TextureError> {
        let mut levels = Levels::new::<f32>(width, height, 0..1)?;
        levels.copy::<f32>(0, depths)?;
        Ok(Self { levels })
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.levels.size[0]
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.levels.size[1]
    }

    /// The depth at `at`.
    #[inline(always)]
    pub fn sample<L: Lanes>(&self, sampler: &Sampler, at: Vec2x<L>) -> F32<L> {
        self.filter(sampler, at, None)
    }

    /// The share of the texels at `at`, from 0 to 1, than which `depth` is nearer or equal: 1 where a shadow
    /// map's light reaches. Each texel is compared before it is filtered.
    #[inline(always)]
    pub fn compare<L: Lanes>(&self, sampler: &Sampler, at: Vec2x<L>, depth: F32<L>) -> F32<L> {
        self.filter(sampler, at, Some(depth))
    }

    #[inline(always)]
    fn filter<L: Lanes>(&self, sampler: &Sampler, at: Vec2x<L>, reference: Option<F32<L>>) -> F32<L> {
        let mut work = L::Each::<Work>::zeroed();
        let rows = parts_mut(&mut work);
        at.x.store_strided(rows, 3);
        at.y.store_strided(&mut rows[1..], 3);
        reference.unwrap_or(0.0.wide()).store_strided(&mut rows[2..], 3);
        self.filter_blocks(L::SET, sampler, reference.is_some(), rows.as_chunks_mut().0);
        F32::load_strided(rows, 3)
    }

    fn filter_blocks(&self, set: InstructionSet, sampler: &Sampler, compare: bool, work: &mut [Work]) {
        dispatch!(set, B => for work in work {
            work[0] = self.filter_block::<B>(sampler, compare, work).row();
        });
    }

    #[inline(always)]
    fn filter_block<B: Block>(&self, sampler: &Sampler, compare: bool, work: &Work) -> F32<B> {
        let at = address::wrap(Vec2x { x: work[0].float(), y: work[1].float() }, sampler);
        let nearest = if sampler.magnify == Filter::Nearest { Some(true.wide()) } else { None };
        let footprint = address::footprint(Shape::first(&self.levels), at, sampler, nearest);
        let mut rows = [F32::splat(0.0); 2];
        let texels = Gather::new(self.levels.words(), footprint.first, STRIP_ROW + 4);
        for (row, offset) in rows.iter_mut().zip([0, STRIP_ROW]) {
            let [left, right, ..] = texels.quad(offset);
            let mut pair = [F32::from_bits(left), F32::from_bits(right)];
            if compare {
                for texel in &mut pair {
                    *texel = work[2].float().ge(*texel).select(F32::splat(1.0), F32::splat(0.0));
                }
            }
            *row = pair[0].lerp(pair[1], footprint.weights[0].to_f32() * (1.0 / ONE));
        }
        rows[0].lerp(rows[1], footprint.weights[1].to_f32() * (1.0 / ONE))
    }
}
