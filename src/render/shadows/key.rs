//! The key light's shadow on the model.
//!
//! Each tap of a wide filter is compared with the receiver's own plane, and every bias is measured in texels, so
//! there is no acne at any slope or scale.

use glam::{DMat3, DMat4, DVec3, DVec4, Mat3, Vec3};

use super::cast::DepthMaps;
use crate::pipeline::Tuning;
use crate::render::RenderError;
use crate::render::lighting::Key;
use crate::render::stage::Stage;
use crate::simd::{F32, Gather, Lanes, Vec2x, Vec3x, Widen, out_of_line};

const SIDE: u32 = 1024;
/// The filter is a tent over a square of this many texels.
const TAPS: usize = 8;
const RADIUS: f32 = TAPS as f32 / 2.0;
/// Views are this much wider than what they must hold, to leave room for the filter.
const MARGIN: f64 = 1.03;
/// In texels: how far a receiver is lifted along its normal, and the depth over which a blocker fades in.
const LIFT: f32 = 2.0;
const FADE: f32 = 2.0;
/// Bounds a receiver's slope where the light grazes it.
const MIN_COSINE: f32 = 0.08;

/// How points in the light's space, where it shines along +z, fall on the maps.
#[derive(Clone, Copy)]
enum Lens {
    /// From -1 to 1 across, and from `-reach` to `reach` along the light.
    Parallel { reach: f32 },
    /// One view that holds the model, or with `cube`, six that look all around. Depth is `near / z`.
    Pinhole { focal: f32, near: f32, cube: bool },
}

pub struct Shadow<'a> {
    maps: DepthMaps<'a>,
    lens: Lens,
    /// The light's space from the world's: a turn, then a scale, about `origin`, which is given from the eye.
    turn: Mat3,
    scale: f32,
    origin: Vec3,
}

impl<'a> Shadow<'a> {
    /// `None` if the scene has no extent.
    pub fn cast(stage: &Stage<'a>, key: Key, tuning: Tuning) -> Result<Option<Self>, RenderError> {
        let (Some((centre, radius)), Some(bounds)) = (stage.scene.sphere(), stage.scene.batches.bounds) else {
            return Ok(None);
        };
        let (origin, along) = match key {
            Key::Toward(toward) => (centre, -toward),
            Key::At(position) => (position, (centre - position).normalize_or(DVec3::Z)),
        };
        let (x, y) = along.any_orthonormal_pair();
        let turn = DMat3::from_cols(x, y, along).transpose();
        let (scale, lens) = if let Key::At(position) = key {
            let distance = position.distance(centre) / radius;
            let cube = distance < std::f64::consts::SQRT_2;
            let focal = if cube { 1.0 } else { (distance * distance - 1.0).sqrt() } / MARGIN;
            (1.0 / radius, Lens::Pinhole { focal: focal as f32, near: ((distance - 1.0) / 2.0).max(1e-3) as f32, cube })
        } else {
            let reach = turn.abs() * (bounds.max - bounds.min) / 2.0;
            let across = reach.x.max(reach.y).max(radius / 64.0) * MARGIN;
            (1.0 / across, Lens::Parallel { reach: (reach.z / across + 0.1) as f32 })
        };
        let views: Vec<_> = lens.views().into_iter().map(|view| view * DMat4::from_mat3(turn * scale)).collect();
        let maps = DepthMaps::draw(stage, SIDE, origin, &views, tuning)?;
        let origin = (origin - stage.camera.eye()).as_vec3();
        Ok(Some(Self { maps, lens, turn: turn.as_mat3(), scale: scale as f32, origin }))
    }
}

impl Lens {
    /// Clip space from the light's. Rows run along +y, and faces come in the order +x, -x, +y, -y, +z, -z.
    fn views(self) -> Vec<DMat4> {
        let by_rows = |x, y, z, w| DMat4::from_cols(x, y, z, w).transpose();
        match self {
            Self::Parallel { reach } => {
                vec![by_rows(DVec4::X, -DVec4::Y, (DVec4::W - DVec4::Z / f64::from(reach)) / 2.0, DVec4::W)]
            }
            Self::Pinhole { focal, near, cube } => (if cube { 0..6 } else { 4..5 })
                .map(|face| {
                    let [z, x, y] = [0, 1, 2].map(|step| DVec4::AXES[(face / 2 + step) % 3]);
                    let (focal, near) = (f64::from(focal), f64::from(near));
                    by_rows(x * focal, -y * focal, DVec4::W * near, if face % 2 == 0 { z } else { -z })
                })
                .collect(),
        }
    }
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
    impl Shadow<'_> {
        /// The share of the key light that reaches a surface, at an offset from the eye.
        pub fn reaching<L: Lanes>(&self, at: Vec3x<L>, normal: Vec3x<L>) -> F32<L> {
            let receiver = out_of_line!(L, self.receiver(self.turn * (at - self.origin) * self.scale, self.turn * normal));
            out_of_line!(L, self.filter(receiver))
        }

        fn receiver<L: Lanes>(&self, at: Vec3x<L>, normal: Vec3x<L>) -> Receiver<L> {
            const TEXEL: f32 = 2.0 / SIDE as f32;
            match self.lens {
                Lens::Parallel { reach } => {
                    let (at, step) = (at + normal * (LIFT * TEXEL), F32::splat(TEXEL / 2.0 / reach));
                    let slope = normal.xy() * (step / normal.z.min(-MIN_COSINE));
                    Receiver { at: at.xy(), view: 0.0.wide(), depth: 0.5 - at.z * (0.5 / reach), slope, step }
                }
                Lens::Pinhole { focal, near, cube } => {
                    let texel = TEXEL / focal;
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
            let side = SIDE as f32;
            let centre = ((at + 1.0) * (side / 2.0)).max(RADIUS).min(side - RADIUS);
            let corner = (centre - (RADIUS - 0.5)).floor();
            let (first, gain) = (corner + 0.5 - centre, 1.0 / (step * FADE));
            let start = (corner.y + view * side).to_i32() * SIDE as i32 + corner.x.to_i32();
            let mut blocked = F32::splat(0.0);
            for row in 0..TAPS as i32 {
                let (down, mut across) = (first.y + row as f32, first.x);
                let (texels, mut sum) = (Gather::new(self.maps.texels(), start + row * SIDE as i32, TAPS), F32::splat(0.0));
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
