//! Bilinear, trilinear and anisotropic filtering.
//!
//! This runs out of line, over many blocks: first every address, then every texel. Doing one block from start to end
//! would wait on each cache miss in turn.

use arrayvec::ArrayVec;
use glam::Vec4;

use super::Sampler;
use super::address::{self, FRACTION, FRACTION_BITS, Footprint, ONE};
use super::color::{FIXED_ONE, Texture};
use super::levels::{Levels, STRIP_ROW};
use crate::simd::{Block, F32, GatherList, I32, InstructionSet, Row, Vec2x, Vec4x, dispatch};

/// One block's values, changed in place. In go `u`, `v` and the square of a pixel's longer side in texels. Out come
/// the four channels.
pub(crate) type Work = [Row; 4];

/// Up to 16 blocks, each with a footprint in up to two levels.
const MOST_FOOTPRINTS: usize = 32;
/// Texels are asked for this many blocks before they are used, if the texture is too large to stay in cache.
const BLOCKS_AHEAD: usize = 6;
const CACHED_WORDS: usize = 1 << 19;

/// The footprints' places and weights: those in each block's first level, then those in its second.
struct Footprints<'a> {
    texels: GatherList<'a, MOST_FOOTPRINTS>,
    weights: ArrayVec<[Row; 2], MOST_FOOTPRINTS>,
}

pub(super) fn isotropic(set: InstructionSet, texture: &Texture, sampler: &Sampler, work: &mut [Work]) {
    let levels = &texture.levels;
    if texture.is_float {
        dispatch!(set, B => filter::<B, Float>(levels, sampler, work));
    } else if *sampler == Sampler::TRILINEAR {
        // The usual case gets its own copy, with the sampler's choices folded away.
        dispatch!(set, B => filter::<B, Fixed>(levels, &Sampler::TRILINEAR, work));
    } else {
        dispatch!(set, B => filter::<B, Fixed>(levels, sampler, work));
    }
}

#[inline(always)]
fn filter<B: Block, T: Texels>(levels: &Levels, sampler: &Sampler, work: &mut [Work]) {
    let words = levels.words();
    let mut footprints =
        Footprints { texels: GatherList::new(words, (2 * STRIP_ROW) << T::WORDS_SHIFT), weights: ArrayVec::new() };
    let (blocks, prefetches, mut any_level) = (work.len(), words.len() > CACHED_WORDS, I32::<B>::splat(0));
    for (block, work) in work.iter().enumerate() {
        any_level |= footprints.add::<B, T>(levels, sampler, work, 0);
        if prefetches && block < BLOCKS_AHEAD {
            footprints.texels.prefetch::<2>(block);
        }
    }
    // One choice for all blocks is easier to predict. A second level with no weight changes nothing.
    if !(any_level & FRACTION).gt(0).any() {
        for (block, work) in work.iter_mut().enumerate() {
            if prefetches {
                footprints.texels.prefetch::<4>(block + BLOCKS_AHEAD);
            }
            save(T::to_floats(T::bilinear::<B>(&footprints, block)), work);
        }
        return;
    }
    for (block, work) in work.iter_mut().enumerate() {
        work[3] = T::weight(footprints.add::<B, T>(levels, sampler, work, FRACTION) & FRACTION).row();
        if prefetches && block < BLOCKS_AHEAD {
            footprints.texels.prefetch::<4>(blocks + block);
        }
    }
    for (block, work) in work.iter_mut().enumerate() {
        if prefetches && block + BLOCKS_AHEAD < blocks {
            footprints.texels.prefetch::<2>(block + BLOCKS_AHEAD);
            footprints.texels.prefetch::<4>(blocks + block + BLOCKS_AHEAD);
        }
        let (first, second) = (T::bilinear::<B>(&footprints, block), T::bilinear(&footprints, blocks + block));
        save(T::to_floats(T::lerp(first, second, work[3].int())), work);
    }
}

impl Footprints<'_> {
    /// Adds a block's footprint in its level, rounded down after adding `rounding`. Returns the level as it was.
    #[inline(always)]
    fn add<B: Block, T: Texels>(&mut self, levels: &Levels, sampler: &Sampler, work: &Work, rounding: i32) -> I32<B> {
        let (at, detail) = (address::wrap(pair::<B>(work, 0), sampler), address::level_of_detail(work[2].float()));
        let (level, nearest) =
            (address::choose_level(detail, levels, sampler), address::nearest_lanes(detail, sampler));
        let Footprint { first, weights } =
            address::footprint(levels, (level + rounding) >> FRACTION_BITS, at, sampler, nearest);
        self.texels.push(first << T::WORDS_SHIFT);
        self.weights.push([T::weight(weights[0]).row(), T::weight(weights[1]).row()]);
        level
    }
}

#[inline(always)]
fn pair<B: Block>(work: &Work, first: usize) -> Vec2x<B> {
    Vec2x { x: work[first].float(), y: work[first + 1].float() }
}

#[inline(always)]
fn save<B: Block>(color: Vec4x<B>, work: &mut Work) {
    *work = [color.x.row(), color.y.row(), color.z.row(), color.w.row()];
}

/// How texels of one kind are fetched and mixed.
trait Texels {
    /// From texels to words.
    const WORDS_SHIFT: u32;
    type Color<B: Block>: Copy;

    /// A fixed-point fraction in the form that `lerp` takes.
    fn weight<B: Block>(fraction: I32<B>) -> I32<B>;
    /// A footprint's upper row and its lower one.
    fn fetch<B: Block>(footprints: &Footprints, index: usize) -> [[Self::Color<B>; 2]; 2];
    fn lerp<B: Block>(from: Self::Color<B>, to: Self::Color<B>, weight: I32<B>) -> Self::Color<B>;
    fn to_floats<B: Block>(color: Self::Color<B>) -> Vec4x<B>;

    #[inline(always)]
    fn bilinear<B: Block>(footprints: &Footprints, index: usize) -> Self::Color<B> {
        let ([upper, lower], [right, down]) = (Self::fetch(footprints, index), &footprints.weights[index]);
        Self::lerp(Self::lerp(upper[0], upper[1], right.int()), Self::lerp(lower[0], lower[1], right.int()), down.int())
    }
}

/// Fifteen-bit channels, mixed two to a lane: red with green, and blue with alpha. One load fetches two texels.
struct Fixed;

impl Texels for Fixed {
    const WORDS_SHIFT: u32 = 1;
    type Color<B: Block> = [I32<B>; 2];

    #[inline(always)]
    fn weight<B: Block>(fraction: I32<B>) -> I32<B> {
        fraction | (fraction << 16)
    }

    #[inline(always)]
    fn fetch<B: Block>(footprints: &Footprints, index: usize) -> [[[I32<B>; 2]; 2]; 2] {
        let [[a, b, c, d], [e, f, g, h]] = footprints.texels.even_quads(index);
        [[[a, b], [c, d]], [[e, f], [g, h]]]
    }

    #[inline(always)]
    fn lerp<B: Block>(from: [I32<B>; 2], to: [I32<B>; 2], weight: I32<B>) -> [I32<B>; 2] {
        [
            from[0].add_halves(to[0].sub_halves(from[0]).scale_halves(weight)),
            from[1].add_halves(to[1].sub_halves(from[1]).scale_halves(weight)),
        ]
    }

    #[inline(always)]
    fn to_floats<B: Block>([red_green, blue_alpha]: [I32<B>; 2]) -> Vec4x<B> {
        let [red, green, blue, alpha] =
            [red_green & 0xffff, red_green & !0xffff, blue_alpha & 0xffff, blue_alpha & !0xffff];
        let (low, high) = (1.0 / FIXED_ONE, 1.0 / FIXED_ONE / 65536.0);
        Vec4x::new(red.to_f32() * low, green.to_f32() * high, blue.to_f32() * low, alpha.to_f32() * high)
    }
}

struct Float;

impl Texels for Float {
    const WORDS_SHIFT: u32 = 2;
    type Color<B: Block> = Vec4x<B>;

    #[inline(always)]
    fn weight<B: Block>(fraction: I32<B>) -> I32<B> {
        (fraction.to_f32() * (1.0 / ONE)).to_bits()
    }

    #[inline(always)]
    fn fetch<B: Block>(Footprints { texels, .. }: &Footprints, index: usize) -> [[Vec4x<B>; 2]; 2] {
        const LOWER: usize = 4 * STRIP_ROW;
        [
            [Vec4x::from_bits(texels.quad(index, 0)), Vec4x::from_bits(texels.quad(index, 4))],
            [Vec4x::from_bits(texels.quad(index, LOWER)), Vec4x::from_bits(texels.quad(index, LOWER + 4))],
        ]
    }

    /// A texel with no weight has no say, even an infinite one.
    #[inline(always)]
    fn lerp<B: Block>(from: Vec4x<B>, to: Vec4x<B>, weight: I32<B>) -> Vec4x<B> {
        weight.eq(0).select(from, from.lerp(to, F32::from_bits(weight)))
    }

    #[inline(always)]
    fn to_floats<B: Block>(color: Vec4x<B>) -> Vec4x<B> {
        color
    }
}

/// Averages probes along a pixel's longer side, as EXT_texture_filter_anisotropic describes. `stretch` holds that
/// side in coordinates, then the square of the shorter one in texels.
pub(super) fn anisotropic(
    set: InstructionSet,
    texture: &Texture,
    sampler: &Sampler,
    work: &mut [Work],
    stretch: &[Work],
) {
    let plain = Sampler { anisotropy: 1, ..*sampler };
    dispatch!(set, B => for (work, stretch) in work.iter_mut().zip(stretch) {
        let (centre, axis, longer) = (pair::<B>(work, 0), pair(stretch, 0), work[2].float::<B>());
        let probes = (-(-(longer / stretch[2].float().max(1.0)).sqrt()).floor()).clamp(1.0, f32::from(sampler.anisotropy));
        let mut sum = Vec4x::<B>::splat(Vec4::ZERO);
        for probe in 0..probes.truncate().reduce_max() {
            let at = centre + axis * ((probe as f32 + 0.5) / probes - 0.5);
            save(at.extend(longer / (probes * probes)).extend(0.0), work);
            isotropic(set, texture, &plain, std::slice::from_mut(work));
            let color = Vec4x::new(work[0].float(), work[1].float(), work[2].float(), work[3].float());
            sum = probes.gt(probe as f32).select(sum + color, sum);
        }
        save(sum / probes, work);
    });
}
