//! Bilinear, trilinear and anisotropic filtering.
//!
//! This runs out of line, over all of a shader's blocks: first every address, then every texel. Doing one block
//! from start to end would wait on each load in turn.

use glam::Vec4;

use super::Sampler;
use super::address::{self, FRACTION, FRACTION_BITS, Footprint, ONE};
use super::color::{FIXED_ONE, Texture};
use super::levels::Levels;
use crate::simd::{Block, F32, Gather, I32, InstructionSet, Row, Vec2x, Vec4x, dispatch};

/// One block's values, changed in place. In go `u` and `v`, then their four derivatives or a level. Out come the
/// four channels. In between it holds a footprint in each of two levels, and the second one's weight.
pub(super) type Work = [Row; 7];
const SECOND_WEIGHT: usize = 6;

/// What chooses the mip level.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Derivatives,
    Level,
}

pub(super) fn sample(set: InstructionSet, texture: &Texture, sampler: &Sampler, detail: Detail, work: &mut [Work]) {
    if detail == Detail::Derivatives && sampler.anisotropy > 1 {
        for work in work {
            dispatch!(set, B => anisotropic::<B>(texture, sampler, work));
        }
    } else if *sampler == Sampler::TRILINEAR && !texture.is_float {
        // The usual case gets its own copy, with the sampler's choices folded away.
        dispatch!(set, B => isotropic::<B>(&texture.levels, false, &Sampler::TRILINEAR, detail, work));
    } else {
        dispatch!(set, B => isotropic::<B>(&texture.levels, texture.is_float, sampler, detail, work));
    }
}

/// The squared lengths, in texels, of a pixel's two sides.
#[inline(always)]
fn squared_sides<B: Block>(levels: &Levels, work: &Work) -> [F32<B>; 2] {
    let size = Vec2x::<B>::new(levels.size[0] as f32, levels.size[1] as f32);
    let (across, down) = (pair(work, 2) * size, pair(work, 4) * size);
    [across.dot(across), down.dot(down)]
}

#[inline(always)]
fn pair<B: Block>(work: &Work, first: usize) -> Vec2x<B> {
    Vec2x { x: work[first].float(), y: work[first + 1].float() }
}

#[inline(always)]
fn isotropic<B: Block>(levels: &Levels, is_float: bool, sampler: &Sampler, detail: Detail, work: &mut [Work]) {
    let mut two_levels = 0;
    for (block, work) in work.iter_mut().enumerate() {
        let detail = match detail {
            Detail::Derivatives => {
                let [across, down] = squared_sides::<B>(levels, work);
                address::level_of_detail(across.max(down))
            }
            Detail::Level => (work[2].float().clamp(-1.0, 16.0) * ONE).truncate(),
        };
        let at = address::wrap(pair(work, 0), sampler);
        let (level, nearest) =
            (address::choose_level(detail, levels, sampler), address::nearest_lanes(detail, sampler));
        let (first, weight) = (level >> FRACTION_BITS, level & FRACTION);
        save(address::footprint(levels, first, at, sampler, nearest), &mut work[..3]);
        if weight.gt(0).any() {
            let second = (level + FRACTION) >> FRACTION_BITS;
            save(address::footprint(levels, second, at, sampler, nearest), &mut work[3..6]);
            work[SECOND_WEIGHT] = weight.row();
            two_levels |= 1 << block;
        }
    }
    let words = levels.words();
    for (block, work) in work.iter_mut().enumerate() {
        let two_levels = two_levels >> block & 1 == 1;
        let color =
            if is_float { blend_floats::<B>(words, work, two_levels) } else { blend_fixed(words, work, two_levels) };
        save_color(color, work);
    }
}

#[inline(always)]
fn save<B: Block>(footprint: Footprint<B>, rows: &mut [Row]) {
    rows[0] = footprint.rows[0].row();
    rows[1] = footprint.rows[1].row();
    rows[2] = (footprint.weights[0] | (footprint.weights[1] << 16)).row();
}

#[inline(always)]
fn save_color<B: Block>(color: Vec4x<B>, work: &mut Work) {
    [work[0], work[1], work[2], work[3]] = [color.x.row(), color.y.row(), color.z.row(), color.w.row()];
}

#[inline(always)]
fn blend_fixed<B: Block>(words: &[u32], work: &Work, two_levels: bool) -> Vec4x<B> {
    let [mut red_green, mut blue_alpha] = bilinear_fixed::<B>(words, &work[..3]);
    if two_levels {
        let second = bilinear_fixed(words, &work[3..6]);
        let weight = work[SECOND_WEIGHT].int();
        let weight = weight | (weight << 16);
        [red_green, blue_alpha] =
            [lerp_halves(red_green, second[0], weight), lerp_halves(blue_alpha, second[1], weight)];
    }
    let [red, green, blue, alpha] = [red_green & 0xffff, red_green >> 16, blue_alpha & 0xffff, blue_alpha >> 16];
    Vec4x::new(red.to_f32(), green.to_f32(), blue.to_f32(), alpha.to_f32()) * (1.0 / FIXED_ONE)
}

/// Red with green and blue with alpha, two 15-bit channels to a lane. One load fetches two neighbouring texels.
#[inline(always)]
fn bilinear_fixed<B: Block>(words: &[u32], footprint: &[Row]) -> [I32<B>; 2] {
    let upper = Gather::new(words, footprint[0].int() << 1, 4).quad(0);
    let lower = Gather::new(words, footprint[1].int() << 1, 4).quad(0);
    let (right, down) = (footprint[2].int::<B>() & 0xffff, footprint[2].int::<B>() >> 16);
    let (right, down) = (right | (right << 16), down | (down << 16));
    [
        lerp_halves(lerp_halves(upper[0], lower[0], down), lerp_halves(upper[2], lower[2], down), right),
        lerp_halves(lerp_halves(upper[1], lower[1], down), lerp_halves(upper[3], lower[3], down), right),
    ]
}

#[inline(always)]
fn lerp_halves<B: Block>(from: I32<B>, to: I32<B>, weight: I32<B>) -> I32<B> {
    from.add_halves(to.sub_halves(from).scale_halves(weight))
}

#[inline(always)]
fn blend_floats<B: Block>(words: &[u32], work: &Work, two_levels: bool) -> Vec4x<B> {
    let first = bilinear_floats(words, &work[..3]);
    if !two_levels {
        return first;
    }
    lerp_floats(first, bilinear_floats(words, &work[3..6]), work[SECOND_WEIGHT].int())
}

#[inline(always)]
fn bilinear_floats<B: Block>(words: &[u32], footprint: &[Row]) -> Vec4x<B> {
    let (right, down) = (footprint[2].int() & 0xffff, footprint[2].int() >> 16);
    let mut rows = [Vec4x::splat(Vec4::ZERO); 2];
    for (row, first) in rows.iter_mut().zip(footprint) {
        let texels = Gather::new(words, first.int() << 2, 8);
        *row = lerp_floats(Vec4x::from_bits(texels.quad(0)), Vec4x::from_bits(texels.quad(4)), right);
    }
    lerp_floats(rows[0], rows[1], down)
}

/// A texel with no weight has no say, even an infinite one.
#[inline(always)]
fn lerp_floats<B: Block>(from: Vec4x<B>, to: Vec4x<B>, weight: I32<B>) -> Vec4x<B> {
    weight.eq(0).select(from, from.lerp(to, weight.to_f32() * (1.0 / ONE)))
}

/// Averages probes along a pixel's longer side, as EXT_texture_filter_anisotropic describes.
#[inline(always)]
fn anisotropic<B: Block>(texture: &Texture, sampler: &Sampler, work: &mut Work) {
    let [across, down] = squared_sides::<B>(&texture.levels, work);
    let (centre, axis) = (pair(work, 0), across.gt(down).select(pair(work, 2), pair(work, 4)));
    let (longer, shorter) = (across.max(down), across.min(down).max(1.0));
    let probes = (-(-(longer / shorter).sqrt()).floor()).clamp(1.0, f32::from(sampler.anisotropy));
    let level = address::level_of_detail(longer / (probes * probes)).to_f32() * (1.0 / ONE);
    let mut sum = Vec4x::<B>::splat(Vec4::ZERO);
    for probe in 0..probes.truncate().reduce_max() {
        let at = centre + axis * ((probe as f32 + 0.5) / probes - 0.5);
        [work[0], work[1], work[2]] = [at.x.row(), at.y.row(), level.row()];
        sample(B::SET, texture, sampler, Detail::Level, std::slice::from_mut(work));
        let color = Vec4x::new(work[0].float(), work[1].float(), work[2].float(), work[3].float());
        sum = probes.gt(probe as f32).select(sum + color, sum);
    }
    save_color(sum / probes, work);
}
