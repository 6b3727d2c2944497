//! Horizon-based occlusion of a height field, with light bounced back by what occludes.
//!
//! All texels of a row look the same ways, so each step reads 16 neighbours at once. Rows take turns among four sets of
//! distances, and a blur of the far part joins them. Nothing is random.

use glam::{IVec2, UVec2, Vec2};

use super::occluder::ALBEDO;
use crate::parallel;
use crate::render::shaders::OcclusionMap;
use crate::simd::{Block, F32, I32, InstructionSet, Vec2x, dispatch};

/// A quarter of the directions, each with the degrees that it stands for. Whole multiples of them hit texels exactly.
const QUADRANT: [(IVec2, f32); 4] =
    [(IVec2::new(1, 0), 26.6), (IVec2::new(2, 1), 22.5), (IVec2::new(1, 1), 18.4), (IVec2::new(1, 2), 22.5)];
/// The first steps are the same in every row, and their occlusion is not blurred.
const NEAR_STEPS: [i32; 2] = [1, 2];
const FAR_STEPS: usize = 4;
/// Where each of four rows puts its far steps, as shares of a step.
const PHASES: [f32; 4] = [0.25, 0.75, 0.5, 1.0];
/// How far a search goes, as a share of the shorter side.
const REACH: f32 = 0.25;
/// A steeper rise counts less, and at twice this not at all: it floats in front, and would give a halo.
const STEEPEST: f32 = 3.5;
/// A height field has no undersides, so light gets in where it seems that none can: this much where all is hidden.
const LEAK: f32 = 0.2;
/// The relative error of a depth that carries an albedo, as the slope and a step together may meet it.
const ROUNDING: f32 = 2.5 * ALBEDO as f32 * f32::EPSILON;
/// Keeps subnormal numbers, which are slow, out of the products.
const LOWEST_RISE: f32 = 1e-6;
/// In degrees of hidden sky.
const TRACE: f32 = 0.5;
/// The depth of a texel that shows nothing: far below any other.
const NOTHING: f32 = -1e4;
/// One of each pair of opposite taps of the blur, with its weight. Every phase gets the same in all.
const BLUR: [(isize, isize, f32); 7] =
    [(2, 0, 1.0), (-2, 1, 1.0), (0, 1, 1.0), (2, 1, 1.0), (-2, 2, 0.5), (0, 2, 0.5), (2, 2, 0.5)];
/// A search gives three shares of so many bits in a word.
const FIELD_BITS: u32 = 10;
const FIELD: i32 = (1 << FIELD_BITS) - 1;
const ROWS_FOR_A_TASK: usize = 8;

/// The bits of depths, within a margin that no step passes.
pub struct HeightField {
    depths: Vec<i32>,
    size: UVec2,
    margin: usize,
    stride: usize,
    /// See [`View::depth_step`](crate::render::shaders::View::depth_step). It is for a texel.
    pub depth_step: Vec2,
}

/// The search along one direction.
struct Ray {
    unit: Vec2,
    weight: f32,
    /// Each step's offset in the field, and the inverse of its length.
    steps: [(isize, f32); NEAR_STEPS.len() + FAR_STEPS],
}

impl HeightField {
    pub fn new(size: UVec2, depth_step: Vec2) -> Self {
        let margin = Self::reach(size) as usize + 4;
        let stride = (size.x as usize).next_multiple_of(16) + margin;
        let depths = vec![0; (size.y as usize + 2 * margin + 1) * stride];
        Self { depths, size, margin, stride, depth_step }
    }

    fn reach(size: UVec2) -> f32 {
        (size.min_element() as f32 * REACH).max(8.0)
    }

    fn row_start(&self, y: usize) -> usize {
        (y + self.margin) * self.stride + self.margin
    }

    /// The texels to draw in, from the first on, and the length of a row.
    pub fn rows(&mut self) -> (&mut [i32], usize) {
        let start = self.row_start(0);
        (&mut self.depths[start..], self.stride)
    }

    /// The texels of an [`OcclusionMap`], and the length of a row.
    pub fn blocked_light(mut self, strength: f32, set: InstructionSet) -> (Vec<[u32; 2]>, usize) {
        self.depths.iter_mut().for_each(|bits| *bits = if *bits == 0 { NOTHING.to_bits() as i32 } else { *bits });
        let (height, stride) = (self.size.y as usize, (self.size.x as usize).next_multiple_of(16) + 2);
        let (rays, first) = (PHASES.map(|phase| self.rays(phase)), 2 * stride + 2);
        let mut found = vec![0; (height + 5) * stride];
        for_rows(&mut found[first..][..height * stride], stride, |y, row| {
            dispatch!(set, B => self.search_row::<B>(y, &rays[y % PHASES.len()], row));
        });
        let mut texels = vec![[0; 2]; (height + 1) * stride];
        for_rows(&mut texels[..height * stride], stride, |y, row| {
            dispatch!(set, B => self.finish_row::<B>(y, &found, first + y * stride, strength, row));
        });
        (texels, stride)
    }

    fn rays(&self, phase: f32) -> Vec<Ray> {
        let turned = |(way, weight): (IVec2, f32)| [way, way.perp(), -way, -way.perp()].map(|way| (way, weight));
        let ray = |(way, weight): (IVec2, f32)| {
            let length = way.as_vec2().length();
            let nearest = NEAR_STEPS[NEAR_STEPS.len() - 1] as f32 * length;
            let steps = std::array::from_fn(|step| {
                let multiple = NEAR_STEPS.get(step).copied().unwrap_or_else(|| {
                    let share = ((step - NEAR_STEPS.len()) as f32 + phase) / FAR_STEPS as f32;
                    (nearest * libm::powf(Self::reach(self.size) / nearest, share) / length + 0.5) as i32
                });
                let offset = way * multiple;
                (offset.y as isize * self.stride as isize + offset.x as isize, 1.0 / (length * multiple as f32))
            });
            Ray { unit: way.as_vec2() / length, weight, steps }
        };
        QUADRANT.into_iter().flat_map(turned).map(ray).collect()
    }

    #[inline(always)]
    fn depths_at<B: Block>(&self, at: usize, offset: isize) -> F32<B> {
        F32::from_bits(I32::read_from(&self.depths[at.wrapping_add_signed(offset)..]))
    }

    /// What turns a change of depth into a height in texels.
    #[inline(always)]
    fn height_scale<B: Block>(&self, depth: F32<B>) -> F32<B> {
        1.0 / (depth.max(0.0) * self.depth_step.x + self.depth_step.y)
    }

    /// Writes three fields: the sky that near steps hide, what far ones hide besides, and the albedo of what hides it.
    #[inline(always)]
    fn search_row<B: Block>(&self, y: usize, rays: &[Ray], row: &mut [i32]) {
        for (block, found) in row.chunks_exact_mut(16).enumerate() {
            let at = self.row_start(y) + 16 * block;
            let depth = self.depths_at::<B>(at, 0);
            if !depth.gt(0.0).any() {
                continue;
            }
            let scale = self.height_scale(depth);
            let gradient = self.gradient(at, depth) * scale;
            let secant = (gradient.length_squared() + 1.0).sqrt();
            let cosine = 1.0 / secant;
            // A trace of its own albedo stands in where nothing occludes.
            let (mut near, mut all, mut bright) = (F32::splat(0.0), F32::splat(TRACE), albedo(depth) * TRACE);
            let mut weights = F32::splat(0.0);
            for ray in rays {
                let slope = gradient.dot(ray.unit);
                let plane = Plane { depth, scale: scale * cosine, slope, secant, cosine };
                // A tilted surface crowds the directions that run up and down it.
                let weight = ray.weight / (slope * slope + 1.0);
                let (near_steps, far_steps) = ray.steps.split_at(NEAR_STEPS.len());
                let near_horizon = self.highest(at, near_steps, plane, F32::splat(LOWEST_RISE));
                let horizon = self.highest(at, far_steps, plane, near_horizon);
                let hidden = plane.hidden(horizon) * weight;
                near += plane.hidden(near_horizon) * weight;
                (all, bright, weights) = (all + hidden, bright + hidden * albedo(horizon), weights + weight);
            }
            let (near, far, albedo) = (near / weights, (all - TRACE - near) / weights, bright / (all * ALBEDO as f32));
            (to_field(near, 0) | to_field(far, 1) | to_field(albedo, 2)).write_to(found);
        }
    }

    #[inline(always)]
    fn gradient<B: Block>(&self, at: usize, depth: F32<B>) -> Vec2x<B> {
        Vec2x::new(self.slope(at, 1, depth), self.slope(at, self.stride as isize, depth))
    }

    /// The difference toward the side that continues the surface better, or 0 on a ridge that neither continues.
    #[inline(always)]
    fn slope<B: Block>(&self, at: usize, step: isize, depth: F32<B>) -> F32<B> {
        let (previous, next) = (self.depths_at::<B>(at, -step), self.depths_at::<B>(at, step));
        let (before, after) = (depth - previous, next - depth);
        let bend_before = (previous - self.depths_at(at, -2 * step) - before).abs();
        let bend_after = (self.depths_at::<B>(at, 2 * step) - next - after).abs();
        let looks_back = (before.abs() + bend_before).lt(after.abs() + bend_after);
        let (slope, bend) = (looks_back.select(before, after), looks_back.select(bend_before, bend_after));
        (before.gt(0.0) & after.lt(0.0) & (bend * 2.0).gt(slope.abs())).select(F32::splat(0.0), slope)
    }

    /// The steepest rise above the plane, with the albedo of what rises in its lowest bits.
    #[inline(always)]
    fn highest<B: Block>(&self, at: usize, steps: &[(isize, f32)], plane: Plane<B>, mut horizon: F32<B>) -> F32<B> {
        // What the rounding of depths could make of a plane does not count.
        let plane_rise = plane.slope * plane.cosine + plane.depth * plane.scale * ROUNDING;
        for &(offset, inverse_length) in steps {
            let there = self.depths_at::<B>(at, offset);
            let rise = (there - plane.depth) * (plane.scale * inverse_length) - plane_rise;
            let rise = rise.min(2.0 * STEEPEST - rise);
            horizon = horizon.max(F32::from_bits(rise.to_bits() & !ALBEDO | there.to_bits() & ALBEDO));
        }
        horizon
    }

    /// Blurs the far fields, and works out the bounce. `start` is the row's place in `found`.
    #[inline(always)]
    fn finish_row<B: Block>(&self, y: usize, found: &[i32], start: usize, strength: f32, row: &mut [[u32; 2]]) {
        let stride = row.len() as isize;
        for (block, texels) in row.chunks_exact_mut(16).enumerate() {
            let (at, start) = (self.row_start(y) + 16 * block, start + 16 * block);
            let depth = self.depths_at::<B>(at, 0);
            if !depth.gt(0.0).any() {
                continue;
            }
            let (scale, own) = (self.height_scale(depth), I32::<B>::read_from(&found[start..]));
            let (mut far, mut albedo, mut weights) = (field(own, 1).to_f32(), field(own, 2).to_f32(), F32::splat(1.0));
            let gradient = self.gradient(at, depth);
            for &(x, y, weight) in &BLUR {
                let rise = gradient.dot(Vec2::new(x as f32, y as f32));
                for &side in &[-1, 1] {
                    // A tap counts as far as it lies in the tangent plane.
                    let there = self.depths_at(at, side * (y * self.stride as isize + x));
                    let weight = (1.0 - ((there - depth - rise * side as f32) * scale).abs() * 0.25).max(0.0) * weight;
                    let word = I32::<B>::read_from(&found[start.wrapping_add_signed(side * (y * stride + x))..]);
                    far += field(word, 1).to_f32() * weight;
                    albedo += field(word, 2).to_f32() * weight;
                    weights += weight;
                }
            }
            let hidden = (field(own, 0).to_f32() + far / weights) * (1.0 / FIELD as f32);
            let open = 1.0 - hidden * (1.0 - hidden * hidden * LEAK);
            let open = if strength == 1.0 { open } else { open.powf(strength) }.clamp(1e-3, 1.0);
            // What occludes is taken to be as occluded itself, which makes the bounces a geometric series.
            let returned = (1.0 - open) * albedo / (weights * FIELD as f32);
            let shares = OcclusionMap::pack(1.0 - open, returned * open / (1.0 - returned));
            let ([low, high], words) = (depth.to_bits().interleave(shares), bytemuck::cast_slice_mut(texels));
            low.write_to(words);
            high.write_to(&mut words[16..]);
        }
    }
}

/// A surface's tangent plane along one direction.
#[derive(Clone, Copy)]
struct Plane<B: Block> {
    depth: F32<B>,
    /// What turns a change of depth into a height along its normal.
    scale: F32<B>,
    slope: F32<B>,
    /// Of its tilt from the picture's plane.
    secant: F32<B>,
    cosine: F32<B>,
}

impl<B: Block> Plane<B> {
    /// The cosine-weighted share of a slice below a horizon is the squared sine of its elevation.
    #[inline(always)]
    fn hidden(self, rise: F32<B>) -> F32<B> {
        let tangent = rise * self.secant + self.slope;
        let overhangs = (tangent * self.slope).lt(-1.0);
        overhangs.select(
            (self.slope * self.slope + 1.0) * self.cosine * self.cosine,
            rise * rise / (tangent * tangent + 1.0),
        )
    }
}

#[inline(always)]
fn albedo<B: Block>(carrier: F32<B>) -> F32<B> {
    (carrier.to_bits() & ALBEDO).to_f32()
}

#[inline(always)]
fn to_field<B: Block>(share: F32<B>, index: u32) -> I32<B> {
    (share.saturate() * FIELD as f32 + 0.5).to_i32() << (index * FIELD_BITS)
}

#[inline(always)]
fn field<B: Block>(word: I32<B>, index: u32) -> I32<B> {
    (word >> (index * FIELD_BITS)) & FIELD
}

fn for_rows<T: Send>(rows: &mut [T], stride: usize, body: impl Fn(usize, &mut [T]) + Sync) {
    parallel::for_each(rows.chunks_mut(ROWS_FOR_A_TASK * stride).enumerate(), |(task, rows)| {
        rows.chunks_mut(stride).zip(task * ROWS_FOR_A_TASK..).for_each(|(row, y)| body(y, row));
    });
}
