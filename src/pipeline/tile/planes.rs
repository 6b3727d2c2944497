//! Plane equations for the varyings of the primitives that show, and their values at fragments.
//!
//! A varying over w is linear on the screen: `a·x + b·y + c`, in the frame's pixel coordinates. Plane 0 is 1/w itself.
//! A primitive's record holds four planes' `a`, `b` and `c` at a time, then its flat values.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::cells::Origin;
use super::id;
use crate::pipeline::call::Call;
use crate::pipeline::geometry::{
    BLOCKS, SUBPIXEL_BITS, Screen, clip_corner, clip_position, doubled_area, find_corners,
};
use crate::pipeline::schedule::Context;
use crate::pipeline::shader::{Batch, ClipCorners, Corners, Layout, VertexValues};
use crate::simd::{Block, F32, Gather, I32, Mask, Row, Vec2x, Vec3x, Vec4x, Widen, bits_of, dispatch, scatter_quads};

const PIXELS_PER_SUBPIXEL: f32 = 1.0 / (1 << SUBPIXEL_BITS) as f32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Scratch {
    indices: [Row; BLOCKS],
    corners: [Corners; BLOCKS],
    positions: [ClipCorners; BLOCKS],
    values: [[VertexValues; 3]; BLOCKS],
}

pub struct Records {
    scratch: Box<Scratch>,
    /// A record for each index; only those that were set up mean anything.
    table: Vec<Row>,
    pub layout: Layout,
}

impl Default for Records {
    fn default() -> Self {
        Self { scratch: bytemuck::zeroed_box(), table: Vec::new(), layout: Layout::default() }
    }
}

/// The words in a record.
#[inline(always)]
fn record_words(layout: &Layout) -> usize {
    12 * layout.planes.div_ceil(4) + layout.flats.next_multiple_of(4)
}

impl Records {
    /// Makes the records of one call's primitives. `ids` holds `count` of them in rising order, and 16 more words.
    pub fn set_up(&mut self, context: &Context, call: &Call, pairs: &[u32], ids: &[i32], count: usize) {
        dispatch!(context.set, B => for first in (0..count).step_by(16 * BLOCKS) {
            let (blocks, corner_count) = (BLOCKS.min((count - first).div_ceil(16)), call.topology.corners());
            let Scratch { indices, corners, positions, values } = &mut *self.scratch;
            let last_index = id::index(ids[count - 1]);
            for block in 0..blocks {
                let start = first + 16 * block;
                let live = Row::LANES.int::<B>().lt((count - start) as i32);
                let index = live.select(I32::read_from(&ids[start..]) & id::INDEX, I32::splat(last_index as i32));
                let [number, instance, ..] = Gather::new(pairs, index << 1, 4).quad(0);
                (indices[block], corners[block]) = (index.row(), find_corners(call, number, instance));
            }
            call.program.positions(context.set, &corners[..blocks], corner_count, &context.fault, positions);
            self.layout = call.program.varyings(context.set, &corners[..blocks], corner_count, &context.fault, values);
            let rows = ((last_index + 1) * record_words(&self.layout)).div_ceil(16) + 1;
            if self.table.len() < rows {
                self.table.resize(rows, Row::ZERO);
            }
            for block in 0..blocks {
                let weights = Weights::<B>::new(&call.screen, corner_count, &positions[block]);
                let (table, index) = (bytemuck::cast_slice_mut(&mut self.table), indices[block].int());
                write_records(table, index, &self.layout, &weights, corner_count, &positions[block], &mut values[block]);
            }
        });
    }

    /// Fills in a batch's inputs, from its ids and its places, which wait in `x`.
    pub fn interpolate(&self, context: &Context, origin: Origin, batch: &mut Batch, blocks: usize) {
        let (layout, table, words) = (self.layout, bytemuck::cast_slice(&self.table), record_words(&self.layout));
        let inputs = &mut batch.inputs;
        dispatch!(context.set, B => for block in 0..blocks.min(inputs.ids.len()) {
            let (ids, first_id) = (inputs.ids[block].int::<B>(), inputs.ids[block].0[0]);
            let record = if ids.eq(first_id).all() {
                Record::Shared(&table[id::index(first_id) * words..][..words])
            } else {
                Record::Own(Gather::new(table, (ids & id::INDEX) * words as i32, words + 4))
            };
            let mut at = origin.pixels(inputs.x[block].int::<B>());
            (inputs.x[block], inputs.y[block]) = (at.x.row(), at.y.row());

            let [a, b, c] = record.planes(0);
            let slope = Vec2x { x: a.x, y: b.x };
            if context.lattice.multisampled {
                at = clear_of_horizon(at, slope, c.x, (ids & id::THIN).eq(0));
            }
            let w = 1.0 / (slope.dot(at) + c.x);
            inputs.values[0][block] = w.row();
            let mut planes = [a, b, c];
            for first in (0..layout.planes.min(32)).step_by(4) {
                if first > 0 {
                    planes = record.planes(first / 4);
                }
                let [a, b, c] = planes;
                macro_rules! evaluate {
                    ($($offset:literal: $part:ident),*) => {$(
                        let plane = first + $offset;
                        if plane > 0 && plane < layout.planes {
                            let value = (a.$part * at.x + b.$part * at.y + c.$part) * w;
                            inputs.values[plane % 32][block] = value.row();
                            if layout.derivatives >> plane & 1 == 1 {
                                inputs.dx[plane % 32][block] = ((a.$part - value * slope.x) * w).row();
                                inputs.dy[plane % 32][block] = ((b.$part - value * slope.y) * w).row();
                            }
                        }
                    )*};
                }
                evaluate!(0: x, 1: y, 2: z, 3: w);
            }
            for first in (0..layout.flats).step_by(4) {
                let values = record.quad(12 * layout.planes.div_ceil(4) + first).to_bits();
                for (column, value) in inputs.flats[first..first + 4].iter_mut().zip(values) {
                    column[block] = value.row();
                }
            }
        });
    }
}

/// A pixel's centre can lie past the horizon of a surface that one of its samples sees. There, the varyings are taken
/// from the pixel's nearest corner instead.
#[inline(always)]
fn clear_of_horizon<B: Block>(at: Vec2x<B>, slope: Vec2x<B>, constant: F32<B>, at_centre: Mask<B>) -> Vec2x<B> {
    const REACH: f32 = 0.375;
    let too_close = at_centre & (slope.dot(at) + constant).lt((slope.x.abs() + slope.y.abs()) * (2.0 * REACH));
    if !too_close.any() {
        return at;
    }
    let (back, forth) = (F32::splat(-REACH), F32::splat(REACH));
    too_close.select(at + Vec2x { x: slope.x.lt(0.0).select(back, forth), y: slope.y.lt(0.0).select(back, forth) }, at)
}

/// The records of a block of fragments. Either way they give the same values, so the bits agree.
enum Record<'a, B: Block> {
    Shared(&'a [u32]),
    Own(Gather<'a, B>),
}

impl<B: Block> Record<'_, B> {
    #[inline(always)]
    fn quad(&self, offset: usize) -> Vec4x<B> {
        match self {
            Self::Shared(words) => splat_quad(&words[offset..]),
            Self::Own(gather) => Vec4x::from_bits(gather.quad(offset)),
        }
    }

    #[inline(always)]
    fn planes(&self, group: usize) -> [Vec4x<B>; 3] {
        let offset = 12 * group;
        match self {
            Self::Shared(words) => {
                let words = &words[offset..][..12];
                [splat_quad(words), splat_quad(&words[4..]), splat_quad(&words[8..])]
            }
            Self::Own(gather) => {
                let [a, b, c] = gather.dozen(offset);
                [Vec4x::from_bits(a), Vec4x::from_bits(b), Vec4x::from_bits(c)]
            }
        }
    }
}

#[inline(always)]
fn splat_quad<B: Block>(words: &[u32]) -> Vec4x<B> {
    let words = &words[..4];
    Vec4x::new(f32::from_bits(words[0]), f32::from_bits(words[1]), f32::from_bits(words[2]), f32::from_bits(words[3]))
}

/// Planes, as `a`, `b` and `c`: that of 1/w, and those of the second and third corners' weights over w.
struct Weights<B: Block>([Vec3x<B>; 3]);

impl<B: Block> Weights<B> {
    #[inline(always)]
    fn new(screen: &Screen, corners: usize, positions: &ClipCorners) -> Self {
        let p = screen.project::<B>(clip_position(&positions[0]));
        let flat = Vec3x::new(0.0, 0.0, p.inverse_w);
        if corners == 1 {
            return Self([flat, 0.0.wide(), 0.0.wide()]);
        }
        let (q, r) = (
            screen.project::<B>(clip_position(&positions[1])),
            screen.project::<B>(clip_position(&positions[corners - 1])),
        );
        // Snapped corners, so that a covered sample is never outside the triangle that is interpolated.
        let mut start = Vec2x::new(p.x.to_f32(), p.y.to_f32()) * PIXELS_PER_SUBPIXEL;
        let to_q = Vec2x::new((q.x - p.x).to_f32(), (q.y - p.y).to_f32()) * PIXELS_PER_SUBPIXEL;
        let to_r = Vec2x::new((r.x - p.x).to_f32(), (r.y - p.y).to_f32()) * PIXELS_PER_SUBPIXEL;
        let slopes = if corners == 3 {
            let inverse = (1 << (2 * SUBPIXEL_BITS)) as f32 / doubled_area([p.x, q.x, r.x], [p.y, q.y, r.y]);
            [Vec2x::new(to_r.y, -to_r.x) * inverse, Vec2x::new(-to_q.y, to_q.x) * inverse]
        } else {
            // A line shorter than a pixel changes as slowly as one a pixel long, or its pixel would overshoot its ends.
            let length = to_q.length();
            start -= to_q.normalize() * ((1.0 - length).max(0.0) * 0.5);
            [to_q.normalize() / length.max(1.0), 0.0.wide()]
        };
        let (second, third) = (slopes[0].extend(-slopes[0].dot(start)), slopes[1].extend(-slopes[1].dot(start)));
        let inverse_w = flat + (second * (q.inverse_w - p.inverse_w) + third * (r.inverse_w - p.inverse_w));
        let mut weights = Self([inverse_w, second * q.inverse_w, third * r.inverse_w]);
        let cut = !(p.inside & q.inside & r.inside);
        if cut.any() {
            let planes = homogeneous_weights(screen, corners, positions, cut.bits());
            for (weight, [a, b, c]) in weights.0.iter_mut().zip(&planes) {
                *weight = cut.select(Vec3x { x: a.float(), y: b.float(), z: c.float() }, *weight);
            }
        }
        weights
    }
}

/// The weights of primitives that were clipped, from their whole clip-space corners (Olano and Greer, 1997).
#[cold]
fn homogeneous_weights(screen: &Screen, corners: usize, positions: &ClipCorners, lanes: u16) -> [[Row; 3]; 3] {
    let mut rows = [[Row::ZERO; 3]; 3];
    for lane in bits_of(lanes) {
        let [p, q, r] = positions.each_ref().map(|corner| {
            let clip = clip_corner(corner, lane);
            let [x, y] =
                [0, 1].map(|axis| clip[axis] * f64::from(screen.scale[axis]) + clip.w * f64::from(screen.centre[axis]));
            DVec3::new(x * f64::from(PIXELS_PER_SUBPIXEL), y * f64::from(PIXELS_PER_SUBPIXEL), clip.w)
        });
        // A line's third corner lies infinitely far to its side, and has no weight.
        let (r, share) = if corners == 3 { (r, 1.0) } else { (p.cross(q).with_z(0.0), 0.0) };
        let [first, second, third] =
            [q.cross(r), r.cross(p), p.cross(q) * share].map(|plane| plane / p.dot(q.cross(r)));
        for (rows, plane) in rows.iter_mut().zip([first + second + third, second, third]) {
            rows.iter_mut()
                .zip(plane.as_vec3().to_array())
                .for_each(|(row, value)| row.0[lane] = value.to_bits() as i32);
        }
    }
    rows
}

#[inline(always)]
fn write_records<B: Block>(
    table: &mut [u32],
    index: I32<B>,
    layout: &Layout,
    Weights([inverse_w, second, third]): &Weights<B>,
    corners: usize,
    positions: &ClipCorners,
    values: &mut [VertexValues; 3],
) {
    for plane in bits_of(layout.depths) {
        values.iter_mut().zip(positions).for_each(|(values, position)| values.planes[plane] = position[2]);
    }
    let (p, q, r) = (&values[0].planes, &values[1.min(corners - 1)].planes, &values[corners - 1].planes);
    let mut at = index * record_words(layout) as i32;
    for first in (0..layout.planes.min(32)).step_by(4) {
        let mut planes = [*inverse_w; 4];
        for (offset, plane) in planes.iter_mut().enumerate() {
            let number = (first + offset) % 32;
            if number > 0 && number < layout.planes {
                let start = p[number].float::<B>();
                *plane =
                    *inverse_w * start + (*second * (q[number].float() - start) + *third * (r[number].float() - start));
            }
        }
        let [s, t, u, v] = planes;
        scatter_quads(table, at, Vec4x::new(s.x, t.x, u.x, v.x).to_bits());
        scatter_quads(table, at + 4, Vec4x::new(s.y, t.y, u.y, v.y).to_bits());
        scatter_quads(table, at + 8, Vec4x::new(s.z, t.z, u.z, v.z).to_bits());
        at += 12;
    }
    for [a, b, c, d] in &values[0].flats.as_chunks().0[..layout.flats.div_ceil(4)] {
        scatter_quads(table, at, [a.int(), b.int(), c.int(), d.int()]);
        at += 4;
    }
}
