//! Bilinear, trilinear and anisotropic filtering.
//!
//! This runs out of line, over all of a shader's blocks: first every address, then every texel. Doing one block
//! from start to end would wait on each load in turn.

use arrayvec::ArrayVec;
use glam::Vec4;

use super::Sampler;
use super::address::{self, FRACTION, FRACTION_BITS, Footprint, ONE};
use super::color::{FIXED_ONE, Texture};
use super::levels::Levels;
use crate::simd::{Block, F32, GatherList, I32, InstructionSet, Row, Vec2x, Vec4x, dispatch};

/// One block's values, changed in place. In go `u`, `v` and the square of a pixel's longer side in texels. Out come
/// the four channels.
pub(super) type Work = [Row; 4];

/// A shader's value has up to four blocks, each with a footprint in up to two levels.
const MOST_FOOTPRINTS: usize = 8;

type Rows<'a> = GatherList<'a, { 2 * MOST_FOOTPRINTS }>;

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
    let mut rows = Rows::new(levels.words(), 2 << T::WORDS_SHIFT);
    let mut weights = ArrayVec::<[Row; 2], MOST_FOOTPRINTS>::new();
    let mut any_level = I32::<B>::splat(0);
    for work in &mut *work {
        let (at, detail) = (address::wrap(pair::<B>(work, 0), sampler), address::level_of_detail(work[2].float()));
        let (level, nearest) =
            (address::choose_level(detail, levels, sampler), address::nearest_lanes(detail, sampler));
        note::<B, T>(address::footprint(levels, level >> FRACTION_BITS, at, sampler, nearest), &mut rows, &mut weights);
        any_level |= level;
    }
    // One choice for all blocks is easier to predict. A second level with no weight changes nothing.
    if !(any_level & FRACTION).gt(0).any() {
        for (block, work) in work.iter_mut().enumerate() {
            save(T::to_floats(T::bilinear::<B>(&rows, block, &weights[block])), work);
        }
        return;
    }
    for work in &mut *work {
        let (at, detail) = (address::wrap(pair::<B>(work, 0), sampler), address::level_of_detail(work[2].float()));
        let (level, nearest) =
            (address::choose_level(detail, levels, sampler), address::nearest_lanes(detail, sampler));
        note::<B, T>(
            address::footprint(levels, (level + FRACTION) >> FRACTION_BITS, at, sampler, nearest),
            &mut rows,
            &mut weights,
        );
        work[3] = T::weight(level & FRACTION).row();
    }
    let blocks = work.len();
    for (block, work) in work.iter_mut().enumerate() {
        let first = T::bilinear::<B>(&rows, block, &weights[block]);
        let second = T::bilinear(&rows, blocks + block, &weights[blocks + block]);
        save(T::to_floats(T::lerp(first, second, work[3].int())), work);
    }
}

#[inline(always)]
fn note<B: Block, T: Texels>(
    footprint: Footprint<B>,
    rows: &mut Rows,
    weights: &mut ArrayVec<[Row; 2], MOST_FOOTPRINTS>,
) {
    rows.push(footprint.rows[0] << T::WORDS_SHIFT);
    rows.push(footprint.rows[1] << T::WORDS_SHIFT);
    weights.push([T::weight(footprint.weights[0]).row(), T::weight(footprint.weights[1]).row()]);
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
    /// Two neighbouring texels.
    fn fetch<B: Block>(rows: &Rows, row: usize) -> [Self::Color<B>; 2];
    fn lerp<B: Block>(from: Self::Color<B>, to: Self::Color<B>, weight: I32<B>) -> Self::Color<B>;
    fn to_floats<B: Block>(color: Self::Color<B>) -> Vec4x<B>;

    #[inline(always)]
    fn bilinear<B: Block>(rows: &Rows, footprint: usize, [right, down]: &[Row; 2]) -> Self::Color<B> {
        let [left_texel, right_texel] = Self::fetch(rows, 2 * footprint);
        let upper = Self::lerp(left_texel, right_texel, right.int());
        let [left_texel, right_texel] = Self::fetch(rows, 2 * footprint + 1);
        Self::lerp(upper, Self::lerp(left_texel, right_texel, right.int()), down.int())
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
    fn fetch<B: Block>(rows: &Rows, row: usize) -> [[I32<B>; 2]; 2] {
        let [a, b, c, d] = rows.quad(row, 0);
        [[a, b], [c, d]]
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
    fn fetch<B: Block>(rows: &Rows, row: usize) -> [Vec4x<B>; 2] {
        [Vec4x::from_bits(rows.quad(row, 0)), Vec4x::from_bits(rows.quad(row, 4))]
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
