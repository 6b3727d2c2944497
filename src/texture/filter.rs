//! Bilinear, trilinear and anisotropic filtering.
//!
//! This runs out of line, over many blocks: first every address, then every texel. Doing one block from start to end
//! would wait on each cache miss in turn.

use arrayvec::ArrayVec;
use bytemuck::Zeroable;
use glam::Vec4;

use super::Sampler;
use super::address::{self, FRACTION, FRACTION_BITS, ONE};
use super::color::{FIXED_ONE, Texture, read_work};
use super::levels::{Levels, STRIP_ROW};
use crate::simd::{
    Block, F32, GatherList, I32, InstructionSet, Lanes, Ops, Row, Vec2x, Vec4x, dispatch, parts, parts_mut,
};

/// One block's values, changed in place. In go `u`, `v` and the square of a pixel's longer side in texels. Out come
/// the four channels.
pub(crate) type Work = [Row; 4];

/// Up to 16 blocks, each with a footprint in up to two levels.
const MOST_FOOTPRINTS: usize = 32;
/// Texels are asked for this many footprints before they are used, if the texture is too large to stay in cache.
const FOOTPRINTS_AHEAD: usize = 8;
const CACHED_WORDS: usize = 1 << 19;
/// The blocks in the widest shading value.
const WIDEST: usize = 4;

pub(super) fn isotropic(set: InstructionSet, texture: &Texture, sampler: &Sampler, work: &mut [Work]) {
    let levels = &texture.levels;
    if !work.len().is_multiple_of(set.shading_blocks()) {
        let mut padded = [work[0]; WIDEST];
        padded[..work.len()].copy_from_slice(work);
        isotropic(set, texture, sampler, &mut padded[..set.shading_blocks()]);
        work.copy_from_slice(&padded[..work.len()]);
    } else if texture.is_float {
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
    let (words, blocks) = (levels.words(), work.len());
    let (mut texels, mut weights) = (Places::new(words, (2 * STRIP_ROW) << T::WORDS_SHIFT), ArrayVec::new());
    let prefetches = words.len() > CACHED_WORDS;
    // A second level is read for all blocks or for none, which is easy to predict. With no weight it changes nothing.
    for rounding in [0, FRACTION] {
        let between_levels = locate::<B::Lean, T>(levels, sampler, work, rounding, &mut texels, &mut weights);
        for footprint in (0..FOOTPRINTS_AHEAD).filter(|_| prefetches && rounding == 0) {
            texels.prefetch(footprint);
        }
        if !between_levels {
            break;
        }
    }
    let (lean, two_levels) = (B::BLOCKS, weights.len() > blocks);
    for first in (0..weights.len()).step_by(lean) {
        for footprint in (0..lean).filter(|_| prefetches) {
            texels.prefetch(first + footprint + FOOTPRINTS_AHEAD);
        }
        let color = T::bilinear::<B>(&texels, first, weights[first..][..lean].as_flattened());
        let (in_second, rows) =
            (first >= blocks, work[if first >= blocks { first - blocks } else { first }..][..lean].as_flattened_mut());
        let color = if in_second {
            T::lerp(T::load(rows), color, load(&weights[first - blocks..].as_flattened()[2..], 3))
        } else {
            color
        };
        if two_levels && !in_second { T::save(color, rows) } else { Float::save(T::to_floats(color), rows) }
    }
}

type Places<'a> = GatherList<'a, MOST_FOOTPRINTS>;

/// A block's weights: of the right column, of the lower row and of the second level.
type Weights = [Row; 3];

/// Lists each block's footprint in its level, rounded down after adding `rounding`. Returns whether any lane lies
/// between levels.
#[inline(always)]
fn locate<L: Lanes, T: Texels>(
    levels: &Levels,
    sampler: &Sampler,
    work: &[Work],
    rounding: i32,
    texels: &mut Places,
    weights: &mut ArrayVec<Weights, MOST_FOOTPRINTS>,
) -> bool {
    let mut any_level = I32::<L>::splat(0);
    for work in work.chunks_exact(L::BLOCKS) {
        let rows = work.as_flattened();
        let at =
            address::wrap(Vec2x { x: F32::<L>::load_strided(rows, 4), y: F32::load_strided(&rows[1..], 4) }, sampler);
        let detail = address::level_of_detail(F32::load_strided(&rows[2..], 4));
        let (level, nearest) =
            (address::choose_level(detail, levels, sampler), address::nearest_lanes(detail, sampler));
        let footprint = address::footprint(levels, (level + rounding) >> FRACTION_BITS, at, sampler, nearest);
        texels.push(footprint.first << T::WORDS_SHIFT);
        let mut new = L::Each::<Weights>::zeroed();
        store(T::weight(footprint.weights[0]), parts_mut(&mut new), 3);
        store(T::weight(footprint.weights[1]), &mut parts_mut(&mut new)[1..], 3);
        store(T::weight(level & FRACTION), &mut parts_mut(&mut new)[2..], 3);
        weights.try_extend_from_slice(parts(&new)).expect("there is room for every block");
        any_level |= level;
    }
    (any_level & FRACTION).gt(0).any()
}

#[inline(always)]
fn load<L: Lanes>(rows: &[Row], stride: usize) -> I32<L> {
    F32::load_strided(rows, stride).to_bits()
}

#[inline(always)]
fn store<L: Lanes>(values: I32<L>, rows: &mut [Row], stride: usize) {
    F32::from_bits(values).store_strided(rows, stride);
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
    type Color<L: Lanes>: Copy;

    /// A fixed-point fraction in the form that `lerp` takes.
    fn weight<L: Lanes>(fraction: I32<L>) -> I32<L>;
    /// A footprint's upper row and its lower one.
    fn fetch<L: Lanes>(texels: &Places, index: usize) -> [[Self::Color<L>; 2]; 2];
    fn lerp<L: Lanes>(from: Self::Color<L>, to: Self::Color<L>, weight: I32<L>) -> Self::Color<L>;
    fn to_floats<L: Lanes>(color: Self::Color<L>) -> Vec4x<L>;
    /// Keeps a colour in the rows of some [`Work`], and takes it back.
    fn save<L: Lanes>(color: Self::Color<L>, rows: &mut [Row]);
    fn load<L: Lanes>(rows: &[Row]) -> Self::Color<L>;

    #[inline(always)]
    fn bilinear<L: Lanes>(texels: &Places, index: usize, weights: &[Row]) -> Self::Color<L> {
        let ([upper, lower], right, down) = (Self::fetch(texels, index), load(weights, 3), load(&weights[1..], 3));
        Self::lerp(Self::lerp(upper[0], upper[1], right), Self::lerp(lower[0], lower[1], right), down)
    }
}

/// Fifteen-bit channels, mixed two to a lane: red with green, and blue with alpha. One load fetches two texels.
struct Fixed;

impl Texels for Fixed {
    const WORDS_SHIFT: u32 = 1;
    type Color<L: Lanes> = [I32<L>; 2];

    #[inline(always)]
    fn weight<L: Lanes>(fraction: I32<L>) -> I32<L> {
        fraction | (fraction << 16)
    }

    #[inline(always)]
    fn fetch<L: Lanes>(texels: &Places, index: usize) -> [[[I32<L>; 2]; 2]; 2] {
        let [[a, b, c, d], [e, f, g, h]] = texels.even_quads(index);
        [[[a, b], [c, d]], [[e, f], [g, h]]]
    }

    #[inline(always)]
    fn lerp<L: Lanes>(from: [I32<L>; 2], to: [I32<L>; 2], weight: I32<L>) -> [I32<L>; 2] {
        [
            from[0].add_halves(to[0].sub_halves(from[0]).scale_halves(weight)),
            from[1].add_halves(to[1].sub_halves(from[1]).scale_halves(weight)),
        ]
    }

    #[inline(always)]
    fn save<L: Lanes>(color: [I32<L>; 2], rows: &mut [Row]) {
        store(color[0], rows, 4);
        store(color[1], &mut rows[1..], 4);
    }

    #[inline(always)]
    fn load<L: Lanes>(rows: &[Row]) -> [I32<L>; 2] {
        [load(rows, 4), load(&rows[1..], 4)]
    }

    #[inline(always)]
    fn to_floats<L: Lanes>([red_green, blue_alpha]: [I32<L>; 2]) -> Vec4x<L> {
        let [red, green, blue, alpha] =
            [red_green & 0xffff, red_green & !0xffff, blue_alpha & 0xffff, blue_alpha & !0xffff];
        let (low, high) = (1.0 / FIXED_ONE, 1.0 / FIXED_ONE / 65536.0);
        Vec4x::new(red.to_f32() * low, green.to_f32() * high, blue.to_f32() * low, alpha.to_f32() * high)
    }
}

struct Float;

impl Texels for Float {
    const WORDS_SHIFT: u32 = 2;
    type Color<L: Lanes> = Vec4x<L>;

    #[inline(always)]
    fn weight<L: Lanes>(fraction: I32<L>) -> I32<L> {
        (fraction.to_f32() * (1.0 / ONE)).to_bits()
    }

    #[inline(always)]
    fn fetch<L: Lanes>(texels: &Places, index: usize) -> [[Vec4x<L>; 2]; 2] {
        const LOWER: usize = 4 * STRIP_ROW;
        [
            [Vec4x::from_bits(texels.quad(index, 0)), Vec4x::from_bits(texels.quad(index, 4))],
            [Vec4x::from_bits(texels.quad(index, LOWER)), Vec4x::from_bits(texels.quad(index, LOWER + 4))],
        ]
    }

    /// A texel with no weight has no say, even an infinite one.
    #[inline(always)]
    fn lerp<L: Lanes>(from: Vec4x<L>, to: Vec4x<L>, weight: I32<L>) -> Vec4x<L> {
        weight.eq(0).select(from, from.lerp(to, F32::from_bits(weight)))
    }

    #[inline(always)]
    fn save<L: Lanes>(color: Vec4x<L>, rows: &mut [Row]) {
        color.x.store_strided(rows, 4);
        color.y.store_strided(&mut rows[1..], 4);
        color.z.store_strided(&mut rows[2..], 4);
        color.w.store_strided(&mut rows[3..], 4);
    }

    #[inline(always)]
    fn load<L: Lanes>(rows: &[Row]) -> Vec4x<L> {
        read_work(rows.as_chunks().0)
    }

    #[inline(always)]
    fn to_floats<L: Lanes>(color: Vec4x<L>) -> Vec4x<L> {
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
