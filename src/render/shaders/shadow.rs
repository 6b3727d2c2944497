//! Reads shadow maps, by percentage-closer filtering (PCF) with a receiver-plane depth bias.
//!
//! Each tap of a wide filter is compared with the receiver's own plane, and every bias is measured in texels, so
//! there is no acne at any slope or scale.

use glam::{Mat3, Vec2, Vec3};

use crate::render::assets::DepthMaps;
use crate::simd::{F32, Gather, Lanes, Vec2x, Vec3x, Widen, out_of_line};

/// The filter is a tent over a square of this many texels.
const TAPS: usize = 8;
const RADIUS: f32 = TAPS as f32 / 2.0;
/// In texels: how far a receiver is lifted along its normal, and the depth over which a blocker fades in.
const LIFT: f32 = 2.0;
const FADE: f32 = 2.0;
/// Bounds a receiver's slope where the light grazes it.
const MIN_COSINE: f32 = 0.08;

pub struct Shadows<'a> {
    /// For the brightest part of the light from all around.
    pub surround: Option<ShadowMap<'a>>,
    /// For the first of the punctual lights.
    pub lamps: Vec<ShadowMap<'a>>,
}

/// A square of a distant light's view, which has a map of its own.
#[derive(Clone, Copy)]
pub struct Cascade {
    pub centre: Vec2,
    pub zoom: f32,
}

impl Cascade {
    pub const WHOLE: Self = Self { centre: Vec2::ZERO, zoom: 1.0 };
    /// The share of its width that leaves room for the filter.
    pub const USABLE: f32 = 0.94;
}

/// How points in the light's space, where it shines along +z, fall on the maps.
pub enum ShadowProjection {
    /// From -1 to 1 across, and from `-reach` to `reach` along the light. The finest cascade comes first.
    Parallel { reach: f32, cascades: Vec<Cascade> },
    /// One view that holds the model or the beam, or with `cube`, six that look all around. Depth is `near / z`.
    Pinhole { focal: f32, near: f32, cube: bool },
}

pub struct ShadowMap<'a> {
    pub maps: DepthMaps<'a>,
    pub side: u32,
    pub projection: ShadowProjection,
    /// The light's space from the world's: a turn, then a scale, about `origin`, which is given from the eye.
    pub turn: Mat3,
    pub scale: f32,
    pub origin: Vec3,
}

/// A surface as the light's map has it.
struct Receiver<L: Lanes> {
    /// From -1 to 1 across its view.
    at: Vec2x<L>,
    view: F32<L>,
    depth: F32<L>,
    /// The change of depth for each texel across and down, and for a texel's width along the light.
    slope: Vec2x<L>,
    step: F32<L>,
}

crate::shader!(
    impl ShadowMap<'_> {
        /// The share of the light that reaches a surface, at an offset from the eye.
        pub fn reaching<L: Lanes>(&self, at: Vec3x<L>, normal: Vec3x<L>) -> F32<L> {
            let receiver = out_of_line!(L, self.receiver(self.turn * (at - self.origin) * self.scale, self.turn * normal));
            out_of_line!(L, self.filter(receiver))
        }

        fn receiver<L: Lanes>(&self, at: Vec3x<L>, normal: Vec3x<L>) -> Receiver<L> {
            let texel = 2.0 / self.side as f32;
            match self.projection {
                ShadowProjection::Parallel { reach, ref cascades } => {
                    let (mut centre, mut zoom, mut view): (Vec2x<L>, _, _) = (0.0.wide(), F32::splat(1.0), F32::splat(0.0));
                    for index in (0..cascades.len()).rev() {
                        let cascade = cascades[index];
                        let limit = if index + 1 == cascades.len() { f32::INFINITY } else { Cascade::USABLE / cascade.zoom };
                        let holds = (at.xy() - cascade.centre).abs().max_element().le(limit);
                        (centre, zoom, view) = (holds.select(Vec2x::splat(cascade.centre), centre), holds.select(F32::splat(cascade.zoom), zoom), holds.select(F32::splat(index as f32), view));
                    }
                    let texel = texel / zoom;
                    let (at, step) = (at + normal * (LIFT * texel), texel / 2.0 / reach);
                    let slope = normal.xy() * (step / normal.z.min(-MIN_COSINE));
                    Receiver { at: (at.xy() - centre) * zoom, view, depth: 0.5 - at.z * (0.5 / reach), slope, step }
                }
                ShadowProjection::Pinhole { focal, near, cube } => {
                    let texel = texel / focal;
                    let (mut at, mut normal) = (at + normal * (at.abs().max_element() * (LIFT * texel)), normal);
                    let mut view = F32::splat(0.0);
                    if cube {
                        (at, normal, view) = onto_face(at, normal);
                    }
                    let inverse = 1.0 / at.z.max(near);
                    let (depth, step) = (inverse * near, inverse * (near * texel));
                    let slope = normal.xy() * (step / (normal.dot(at) * inverse).min(-MIN_COSINE));
                    Receiver { at: at.xy() * (inverse * focal), view, depth, slope, step }
                }
            }
        }

        fn filter<L: Lanes>(&self, Receiver { at, view, depth, slope, step }: Receiver<L>) -> F32<L> {
            let (side, stride) = (self.side as f32, self.side as i32);
            let centre = ((at + 1.0) * (side / 2.0)).max(RADIUS).min(side - RADIUS);
            let corner = (centre - (RADIUS - 0.5)).floor();
            let (first, gain) = (corner + 0.5 - centre, 1.0 / (step * FADE));
            let start = (corner.y + view * side).to_i32() * stride + corner.x.to_i32();
            let mut blocked = F32::splat(0.0);
            for row in 0..TAPS as i32 {
                let (down, mut across) = (first.y + row as f32, first.x);
                let (texels, mut sum) = (Gather::new(self.maps.texels(), start + row * stride, TAPS), F32::splat(0.0));
                let level = depth + slope.y * down;
                for quad in 0..TAPS / 4 {
                    let quad = texels.quad(4 * quad);
                    for &texel in &quad {
                        let nearer = F32::from_bits(texel) - (level + slope.x * across);
                        sum += (nearer * gain).saturate() * (RADIUS - across.abs());
                        across += 1.0;
                    }
                }
                blocked += sum * (RADIUS - down.abs());
            }
            (1.0 - blocked * (1.0 / (RADIUS * RADIUS * RADIUS * RADIUS))).max(0.0)
        }
    }

    /// A point and a normal in the space of the cube's face that sees the point, and that face's number.
    fn onto_face<L: Lanes>(at: Vec3x<L>, normal: Vec3x<L>) -> (Vec3x<L>, Vec3x<L>, F32<L>) {
        let (mut best, mut turned) = ((at, normal, F32::splat(4.0)), (at, normal));
        for face in [0.0, 2.0] {
            let (at, normal) = turned;
            turned = (Vec3x::new(at.y, at.z, at.x), Vec3x::new(normal.y, normal.z, normal.x));
            let better = turned.0.z.abs().gt(best.0.z.abs());
            best = (better.select(turned.0, best.0), better.select(turned.1, best.1), better.select(F32::splat(face), best.2));
        }
        let (at, normal, face) = best;
        let behind = at.z.lt(0.0);
        (at.xy().extend(at.z.abs()), normal.xy().extend(behind.select(-normal.z, normal.z)), behind.select(face + 1.0, face))
    }
);
