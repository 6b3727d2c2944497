//! Bilinear, trilinear and anisotropic filtering.
//!
//! This runs out of line, over many blocks: first every address, then every texel. Doing one block from start to end
//! would wait on each cache miss in turn.

use std::ops::Range;

use arrayvec::ArrayVec;
use bytemuck::Zeroable;
use glam::Vec4;

use super::address::{self, FRACTION, FRACTION_BITS, Footprint, ONE, Shape};
use super::decode::{Decoder, FIXED_ONE};
use super::levels::{Levels, STRIP_ROW};
use super::{Filter, Sampler};
use crate::simd::{
    Block, F32, GatherList, I32, IndexList, Inlined, InstructionSet, Row, Vec2x, Vec4x, bits_of, dispatch, parts,
    parts_mut,
};

/// One block's values, changed in place. In go `u`, `v` and the square of a pixel's longer side in texels. Out come
/// the four channels.
pub(crate) type Work = [Row; 4];

/// The most blocks that are filtered at once.
pub(crate) const MAX_BLOCKS: usize = 32;
/// A larger texture does not stay in cache, so its texels are asked for as soon as their places are known.
const CACHED_WORDS: usize = 1 << 18;

/// Some blocks' footprints, one for each lane.
#[derive(Default)]
struct FootprintList {
    places: IndexList<MAX_BLOCKS>,
    /// The weights of the right column and of the lower row.
    weights: ArrayVec<[Row; 2], MAX_BLOCKS>,
}

/// Where some blocks' texels lie and how they are mixed.
#[derive(Default)]
pub(crate) struct Footprints {
    /// Those in each lane's larger level, and if any lane lies between levels, in its smaller one.
    larger: FootprintList,
    smaller: FootprintList,
    /// The weight of the smaller level. It is empty if the texture is magnified.
    shares: ArrayVec<Row, MAX_BLOCKS>,
    /// Whether they were located in levels whose mip 0 is decoded on demand.
    pub(super) lack_first_level: bool,
    /// Whether the other channels may be left out.
    pub alpha_suffices: bool,
}

#[inline(always)]
pub(crate) fn write_request<L: Inlined>(at: Vec2x<L>, squared_side: F32<L>, work: &mut [Work]) {
    let rows = work[..L::BLOCKS].as_flattened_mut();
    at.x.store_strided(rows, 4);
    at.y.store_strided(&mut rows[1..], 4);
    squared_side.store_strided(&mut rows[2..], 4);
}

/// The coordinates in a request.
#[inline(always)]
pub(crate) fn read_request<L: Inlined>(work: &[Work]) -> Vec2x<L> {
    let rows = work[..L::BLOCKS].as_flattened();
    Vec2x { x: F32::load_strided(rows, 4), y: F32::load_strided(&rows[1..], 4) }
}

/// The colours in answered work.
#[inline(always)]
pub(crate) fn read_work<L: Inlined>(work: &[Work]) -> Vec4x<L> {
    let rows = work[..L::BLOCKS].as_flattened();
    Vec4x {
        x: F32::load_strided(rows, 4),
        y: F32::load_strided(&rows[1..], 4),
        z: F32::load_strided(&rows[2..], 4),
        w: F32::load_strided(&rows[3..], 4),
    }
}

impl Footprints {
    /// Finds the texels of requests that fill whole wide values, or one block.
    pub(super) fn locate_fixed(&mut self, set: InstructionSet, levels: &Levels, sampler: &Sampler, work: &mut [Work]) {
        match work.len() {
            1 => dispatch!(set, B => self.locate_levels::<B, Fixed>(levels, sampler, work)),
            // The usual case gets its own copy, with the sampler's choices folded away.
            _ if *sampler == Sampler::TRILINEAR => {
                dispatch!(set, B => self.locate_levels::<<B as Block>::Wide, Fixed>(levels, &Sampler::TRILINEAR, work));
            }
            _ => dispatch!(set, B => self.locate_levels::<<B as Block>::Wide, Fixed>(levels, sampler, work)),
        }
    }

    pub(super) fn locate_floats(&mut self, set: InstructionSet, levels: &Levels, sampler: &Sampler, work: &mut [Work]) {
        match work.len() {
            1 => dispatch!(set, B => self.locate_levels::<B, Float>(levels, sampler, work)),
            _ => dispatch!(set, B => self.locate_levels::<<B as Block>::Wide, Float>(levels, sampler, work)),
        }
    }

    /// Turns the same requests into colours.
    pub(super) fn fetch_fixed(&self, set: InstructionSet, levels: &Levels, work: &mut [Work]) {
        let words = levels.words();
        match work.len() {
            1 => dispatch!(set, B => self.mix::<B, B, Fixed>(words, work)),
            _ if self.alpha_suffices => dispatch!(set, B => self.mix::<B, <B as Block>::Wide, FixedAlpha>(words, work)),
            _ => dispatch!(set, B => self.mix::<B, <B as Block>::Wide, Fixed>(words, work)),
        }
    }

    pub(super) fn fetch_floats(&self, set: InstructionSet, levels: &Levels, work: &mut [Work]) {
        let words = levels.words();
        match work.len() {
            1 => dispatch!(set, B => self.mix::<B, B, Float>(words, work)),
            _ => dispatch!(set, B => self.mix::<B, <B as Block>::Wide, Float>(words, work)),
        }
    }

    /// The same for levels that lack mip 0. Returns how many lanes had it decoded.
    pub(super) fn fetch_decoding(
        &self,
        set: InstructionSet,
        levels: &Levels,
        decoder: &Decoder,
        sampler: &Sampler,
        work: &mut [Work],
    ) -> usize {
        dispatch!(set, B => {
            let ([mut larger, mut smaller], mut reads) = ([ArrayVec::new(), ArrayVec::new()], 0);
            self.larger.read::<B, Fixed>(levels.words(), &mut larger);
            self.smaller.read::<B, Fixed>(levels.words(), &mut smaller);
            for ((color, weights), work) in larger.iter_mut().zip(&self.larger.weights).zip(&*work) {
                reads += read_first_level::<B>(levels, decoder, sampler, work, weights, color);
            }
            self.mix_levels::<B, Fixed>([&larger, &smaller], work);
            reads
        })
    }

    /// Whether every lane lay in the first level alone.
    pub fn are_magnified(&self) -> bool {
        self.shares.is_empty()
    }

    /// Asks for the same texels of other levels of the same shape.
    pub(super) fn prefetch(&self, levels: &Levels) {
        self.prefetch_blocks(levels.words(), 0..self.larger.places.len());
    }

    #[inline(always)]
    fn prefetch_blocks(&self, words: &[u32], blocks: Range<usize>) {
        if words.len() > CACHED_WORDS {
            for block in blocks {
                // Only a larger level that is minified spreads a block over many lines.
                self.larger.places.prefetch(words, block, !self.are_magnified());
                if block < self.smaller.places.len() {
                    self.smaller.places.prefetch(words, block, false);
                }
            }
        }
    }

    #[inline(always)]
    fn locate_levels<L: Inlined, T: Texels>(&mut self, levels: &Levels, sampler: &Sampler, work: &[Work]) {
        let words = levels.words();
        self.larger.start::<T>(words);
        self.smaller.start::<T>(words);
        self.shares.clear();
        let mut longest = F32::<L>::splat(0.0);
        for work in work.chunks_exact(L::BLOCKS) {
            longest = F32::load_strided(&work.as_flattened()[2..], 4).max(longest);
        }
        // Each choice is made for all blocks, which is easy to predict. None changes a colour.
        if !longest.gt(1.0).any() {
            let (shape, nearest) = (Shape::<L>::first(levels), address::nearest_lanes(I32::splat(0), sampler));
            for (value, work) in work.chunks_exact(L::BLOCKS).enumerate() {
                self.larger.push::<L, T>(address::footprint(shape, wrapped(work, sampler), sampler, nearest));
                self.prefetch_blocks(words, value * L::BLOCKS..(value + 1) * L::BLOCKS);
            }
            return;
        }
        let mut any_level = I32::<L>::splat(0);
        for (value, work) in work.chunks_exact(L::BLOCKS).enumerate() {
            let (at, detail) =
                (wrapped(work, sampler), address::level_of_detail(F32::load_strided(&work.as_flattened()[2..], 4)));
            let (level, nearest) =
                (address::choose_level(detail, levels, sampler), address::nearest_lanes(detail, sampler));
            self.shares.try_extend_from_slice(parts(&T::weight(level & FRACTION).to_rows())).expect(ROOM);
            any_level |= level;
            self.larger.push::<L, T>(address::footprint(
                Shape::of(levels, level >> FRACTION_BITS),
                at,
                sampler,
                nearest,
            ));
            if sampler.mip == Some(Filter::Linear) {
                let shape = Shape::of(levels, (level + FRACTION) >> FRACTION_BITS);
                self.smaller.push::<L, T>(address::footprint(shape, at, sampler, nearest));
            }
            self.prefetch_blocks(words, value * L::BLOCKS..(value + 1) * L::BLOCKS);
        }
        if !(any_level & FRACTION).gt(0).any() {
            self.smaller.start::<T>(words);
        }
    }

    #[inline(always)]
    fn mix<B: Block, L: Inlined, T: Texels>(&self, words: &[u32], work: &mut [Work]) {
        // Short loops overlap their iterations better than one long one.
        let mut colors = [ArrayVec::new(), ArrayVec::new()];
        for (list, colors) in [&self.larger, &self.smaller].into_iter().zip(&mut colors) {
            list.read::<B, T>(words, colors);
        }
        self.mix_levels::<L, T>([&colors[0], &colors[1]], work);
    }

    /// Answers each request from its footprints' colours.
    #[inline(always)]
    fn mix_levels<L: Inlined, T: Texels>(&self, [larger, smaller]: [&[T::Rows]; 2], work: &mut [Work]) {
        for (value, work) in work.chunks_exact_mut(L::BLOCKS).enumerate() {
            let (block, rows) = (value * L::BLOCKS, work.as_flattened_mut());
            let mut color = T::load::<L>(&larger[block..]);
            if !smaller.is_empty() {
                color = T::lerp(color, T::load(&smaller[block..]), I32::load(&self.shares[block..]));
            }
            let Vec4x { x, y, z, w } = T::to_floats(color);
            if T::HAS_COLOR {
                x.store_strided(rows, 4);
                y.store_strided(&mut rows[1..], 4);
                z.store_strided(&mut rows[2..], 4);
            }
            w.store_strided(&mut rows[3..], 4);
        }
    }
}

const ROOM: &str = "there is room for every block";

impl FootprintList {
    #[inline(always)]
    fn start<T: Texels>(&mut self, words: &[u32]) {
        self.places.start(words, T::FOOTPRINT_WORDS);
        self.weights.clear();
    }

    #[inline(always)]
    fn push<L: Inlined, T: Texels>(&mut self, footprint: Footprint<L>) {
        self.places.push(footprint.first << T::WORDS_SHIFT);
        let mut weights = L::Each::<[Row; 2]>::zeroed();
        store(T::weight(footprint.weights[0]), parts_mut(&mut weights), 2);
        store(T::weight(footprint.weights[1]), &mut parts_mut(&mut weights)[1..], 2);
        self.weights.try_extend_from_slice(parts(&weights)).expect(ROOM);
    }

    /// Lists each footprint's colour.
    #[inline(always)]
    fn read<B: Block, T: Texels>(&self, words: &[u32], colors: &mut ArrayVec<T::Rows, MAX_BLOCKS>) {
        let texels = self.places.within(words, T::FOOTPRINT_WORDS);
        for (index, weights) in self.weights.iter().enumerate() {
            colors.push(T::to_rows(T::bilinear::<B>(&texels, index, weights)));
        }
    }
}

/// The coordinates of some requests, from 0 to 1.
#[inline(always)]
fn wrapped<L: Inlined>(work: &[Work], sampler: &Sampler) -> Vec2x<L> {
    address::wrap(read_request(work), sampler)
}

/// Replaces the colours of a block's first footprints where they lie in a first level that is not stored. A second
/// footprint there has no weight. Returns how many lanes lie there.
#[inline(always)]
fn read_first_level<B: Block>(
    levels: &Levels,
    decoder: &Decoder,
    sampler: &Sampler,
    work: &Work,
    weights: &[Row; 2],
    color: &mut [Row; 2],
) -> usize {
    let detail = address::level_of_detail(work[2].float::<B>());
    let lanes = address::choose_level(detail, levels, sampler).lt(1 << FRACTION_BITS);
    if !lanes.any() {
        return 0;
    }
    let at = wrapped::<B>(std::slice::from_ref(work), sampler);
    let [x, y] = Shape::first(levels).positions(at, sampler, address::nearest_lanes(detail, sampler));
    let (columns, rows) = ((x >> FRACTION_BITS).row(), (y >> FRACTION_BITS).row());
    // Each lane's texels are laid out as two rows of a strip.
    let mut strips = [[[[0; 4]; STRIP_ROW]; 2]; 16];
    for lane in bits_of(lanes.bits()) {
        let square = decoder.square([columns.0[lane] as usize, rows.0[lane] as usize]);
        strips[lane].iter_mut().zip(square).for_each(|(row, texels)| row[..2].copy_from_slice(&texels));
    }
    let strips: [Row; 16] = bytemuck::cast::<[[[[u16; 4]; STRIP_ROW]; 2]; 16], _>(strips);
    let (words, mut places) = (parts(&strips), IndexList::<1>::default());
    places.start(words, Fixed::FOOTPRINT_WORDS);
    places.push(Row::LANES.int::<B>() * Fixed::FOOTPRINT_WORDS as i32);
    let read = Fixed::bilinear::<B>(&places.within(words, Fixed::FOOTPRINT_WORDS), 0, weights);
    *color = [lanes.select(read[0], color[0].int()).row(), lanes.select(read[1], color[1].int()).row()];
    lanes.bits().count_ones() as usize
}

#[inline(always)]
fn load<L: Inlined>(rows: &[Row], stride: usize) -> I32<L> {
    F32::load_strided(rows, stride).to_bits()
}

#[inline(always)]
fn store<L: Inlined>(values: I32<L>, rows: &mut [Row], stride: usize) {
    F32::from_bits(values).store_strided(rows, stride);
}

#[inline(always)]
fn pair<B: Block>(work: &Work, first: usize) -> Vec2x<B> {
    Vec2x { x: work[first].float(), y: work[first + 1].float() }
}

/// How texels of one kind are fetched and mixed.
pub(super) trait Texels {
    /// From texels to words.
    const WORDS_SHIFT: u32;
    const FOOTPRINT_WORDS: usize = (2 * STRIP_ROW) << Self::WORDS_SHIFT;
    /// Whether it gives more than alpha.
    const HAS_COLOR: bool = true;
    type Color<L: Inlined>: Copy;
    /// One block's colours in memory.
    type Rows;

    /// A fixed-point fraction in the form that `lerp` takes.
    fn weight<L: Inlined>(fraction: I32<L>) -> I32<L>;
    /// A footprint's upper row and its lower one.
    fn fetch<L: Inlined>(texels: &GatherList, index: usize) -> [[Self::Color<L>; 2]; 2];
    fn lerp<L: Inlined>(from: Self::Color<L>, to: Self::Color<L>, weight: I32<L>) -> Self::Color<L>;
    fn to_floats<L: Inlined>(color: Self::Color<L>) -> Vec4x<L>;
    fn to_rows<B: Block>(color: Self::Color<B>) -> Self::Rows;
    fn load<L: Inlined>(blocks: &[Self::Rows]) -> Self::Color<L>;

    #[inline(always)]
    fn bilinear<B: Block>(texels: &GatherList, index: usize, weights: &[Row; 2]) -> Self::Color<B> {
        let ([upper, lower], right, down) = (Self::fetch(texels, index), weights[0].int(), weights[1].int());
        Self::lerp(Self::lerp(upper[0], upper[1], right), Self::lerp(lower[0], lower[1], right), down)
    }
}

/// Fifteen-bit channels, mixed two to a lane: red with green, and blue with alpha. One load fetches two texels.
pub(super) struct Fixed;

impl Texels for Fixed {
    const WORDS_SHIFT: u32 = 1;
    type Color<L: Inlined> = [I32<L>; 2];
    type Rows = [Row; 2];

    #[inline(always)]
    fn to_rows<B: Block>(color: [I32<B>; 2]) -> [Row; 2] {
        [color[0].row(), color[1].row()]
    }

    #[inline(always)]
    fn load<L: Inlined>(blocks: &[[Row; 2]]) -> [I32<L>; 2] {
        let rows = blocks[..L::BLOCKS].as_flattened();
        [load(rows, 2), load(&rows[1..], 2)]
    }

    #[inline(always)]
    fn weight<L: Inlined>(fraction: I32<L>) -> I32<L> {
        I32::from_halves(fraction, fraction)
    }

    #[inline(always)]
    fn fetch<L: Inlined>(texels: &GatherList, index: usize) -> [[[I32<L>; 2]; 2]; 2] {
        let [[a, b, c, d], [e, f, g, h]] = texels.even_quads(index);
        [[[a, b], [c, d]], [[e, f], [g, h]]]
    }

    #[inline(always)]
    fn lerp<L: Inlined>(from: [I32<L>; 2], to: [I32<L>; 2], weight: I32<L>) -> [I32<L>; 2] {
        [FixedAlpha::lerp(from[0], to[0], weight), FixedAlpha::lerp(from[1], to[1], weight)]
    }

    #[inline(always)]
    fn to_floats<L: Inlined>([red_green, blue_alpha]: [I32<L>; 2]) -> Vec4x<L> {
        let [red, green, blue, alpha] =
            [red_green & 0xffff, red_green & !0xffff, blue_alpha & 0xffff, blue_alpha & !0xffff];
        let (low, high) = (1.0 / FIXED_ONE, 1.0 / FIXED_ONE / 65536.0);
        Vec4x::new(red.to_f32() * low, green.to_f32() * high, blue.to_f32() * low, alpha.to_f32() * high)
    }
}

/// The half of [`Fixed`] that holds alpha.
struct FixedAlpha;

impl Texels for FixedAlpha {
    const WORDS_SHIFT: u32 = Fixed::WORDS_SHIFT;
    const HAS_COLOR: bool = false;
    type Color<L: Inlined> = I32<L>;
    type Rows = Row;

    #[inline(always)]
    fn to_rows<B: Block>(color: I32<B>) -> Row {
        color.row()
    }

    #[inline(always)]
    fn load<L: Inlined>(blocks: &[Row]) -> I32<L> {
        I32::load(blocks)
    }

    #[inline(always)]
    fn weight<L: Inlined>(fraction: I32<L>) -> I32<L> {
        Fixed::weight(fraction)
    }

    #[inline(always)]
    fn fetch<L: Inlined>(texels: &GatherList, index: usize) -> [[I32<L>; 2]; 2] {
        let [[[_, a], [_, b]], [[_, c], [_, d]]] = Fixed::fetch(texels, index);
        [[a, b], [c, d]]
    }

    #[inline(always)]
    fn lerp<L: Inlined>(from: I32<L>, to: I32<L>, weight: I32<L>) -> I32<L> {
        from.add_halves(to.sub_halves(from).scale_halves(weight))
    }

    #[inline(always)]
    fn to_floats<L: Inlined>(blue_alpha: I32<L>) -> Vec4x<L> {
        Fixed::to_floats([I32::splat(0), blue_alpha & !0xffff])
    }
}

pub(super) struct Float;

impl Texels for Float {
    const WORDS_SHIFT: u32 = 2;
    type Color<L: Inlined> = Vec4x<L>;
    type Rows = Work;

    #[inline(always)]
    fn to_rows<B: Block>(color: Vec4x<B>) -> Work {
        [color.x.row(), color.y.row(), color.z.row(), color.w.row()]
    }

    #[inline(always)]
    fn load<L: Inlined>(blocks: &[Work]) -> Vec4x<L> {
        read_work(blocks)
    }

    #[inline(always)]
    fn weight<L: Inlined>(fraction: I32<L>) -> I32<L> {
        (fraction.to_f32() * (1.0 / ONE)).to_bits()
    }

    #[inline(always)]
    fn fetch<L: Inlined>(texels: &GatherList, index: usize) -> [[Vec4x<L>; 2]; 2] {
        const LOWER: usize = 4 * STRIP_ROW;
        [
            [Vec4x::from_bits(texels.quad(index, 0)), Vec4x::from_bits(texels.quad(index, 4))],
            [Vec4x::from_bits(texels.quad(index, LOWER)), Vec4x::from_bits(texels.quad(index, LOWER + 4))],
        ]
    }

    /// A texel with no weight has no say, even an infinite one.
    #[inline(always)]
    fn lerp<L: Inlined>(from: Vec4x<L>, to: Vec4x<L>, weight: I32<L>) -> Vec4x<L> {
        weight.eq(0).select(from, from.lerp(to, F32::from_bits(weight)))
    }

    #[inline(always)]
    fn to_floats<L: Inlined>(color: Vec4x<L>) -> Vec4x<L> {
        color
    }
}

/// Averages probes along a pixel's longer side, as EXT_texture_filter_anisotropic describes. `stretch` holds that
/// side in coordinates, then the square of the shorter one in texels.
pub(super) fn anisotropic(
    set: InstructionSet,
    most_probes: u8,
    work: &mut [Work],
    stretch: &[Work],
    isotropic: impl Fn(&mut [Work]),
) {
    dispatch!(set, B => for (work, stretch) in work.iter_mut().zip(stretch) {
        let (centre, axis, longer) = (pair::<B>(work, 0), pair(stretch, 0), work[2].float::<B>());
        let probes = (-(-(longer / stretch[2].float().max(1.0)).sqrt()).floor()).clamp(1.0, f32::from(most_probes));
        let mut sum = Vec4x::<B>::splat(Vec4::ZERO);
        for probe in 0..probes.truncate().reduce_max() {
            let at = centre + axis * ((probe as f32 + 0.5) / probes - 0.5);
            *work = Float::to_rows(at.extend(longer / (probes * probes)).extend(0.0));
            isotropic(std::slice::from_mut(work));
            let color = Vec4x::new(work[0].float(), work[1].float(), work[2].float(), work[3].float());
            sum = probes.gt(probe as f32).select(sum + color, sum);
        }
        *work = Float::to_rows(sum / probes);
    });
}
