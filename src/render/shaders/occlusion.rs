//! Reads the frame's ambient occlusion, by bilateral upsampling.

use glam::{Vec2, Vec3};

use crate::simd::{F32, Gather, I32, Lanes, Vec2x, Vec3x};

pub struct OcclusionMap {
    /// The bits of each depth, and its [packed](Self::pack) shares. A row, and a texel of each row, are spare.
    pub texels: Vec<[u32; 2]>,
    pub stride: usize,
    pub size: Vec2,
    pub texels_per_pixel: Vec2,
    /// See [`View::depth_step`](super::View::depth_step). It is for a texel.
    pub depth_step: Vec2,
    /// The light that falls on whatever occludes.
    pub bouncing: Vec3,
}

/// The light from all around at a fragment.
#[derive(Clone, Copy)]
pub struct Occlusion<L: Lanes> {
    /// The share that arrives directly.
    open: F32<L>,
    /// The share of [`OcclusionMap::bouncing`] that other surfaces send instead.
    bounce: F32<L>,
    bouncing: Vec3,
}

/// The whole of a packed share.
const WHOLE: f32 = 32767.0;
/// A texel counts less from so many texels in front of a fragment, or behind it.
const TOLERANCE: f32 = 3.0;
/// The weight of no occlusion, which prevails for what the map does not show.
const UNSEEN: f32 = 1e-4;

crate::shader!(
    impl OcclusionMap {
        /// The shares of the light that are blocked and that bounce, in one word.
        pub fn pack<L: Lanes>(blocked: F32<L>, bounce: F32<L>) -> I32<L> {
            ((blocked.saturate() * WHOLE).to_i32() << 16) | (bounce.saturate() * WHOLE).to_i32()
        }

        pub fn at<L: Lanes>(&self, pixel: Vec2x<L>, depth: F32<L>) -> Occlusion<L> {
            let at = (pixel * self.texels_per_pixel - 0.5).max(0.0).min(self.size - 1.0);
            let corner = at.floor();
            let (part, start) = (at - corner, corner.y.to_i32() * self.stride as i32 + corner.x.to_i32());
            let scale = (1.0 / TOLERANCE) / (depth * self.depth_step.x + self.depth_step.y);
            let (mut blocked, mut bounce, mut weights) = (F32::splat(0.0), F32::splat(0.0), F32::splat(UNSEEN));
            for &(row, down) in &[(0, 1.0 - part.y), (self.stride as i32, part.y)] {
                let words = Gather::new(self.texels.as_flattened(), (start + row) << 1, 4).quad(0);
                for &(there, shares, across) in &[(words[0], words[1], 1.0 - part.x), (words[2], words[3], part.x)] {
                    // A gap too narrow for the map is at least as dark as what borders it.
                    let height = ((F32::from_bits(there) - depth) * scale).clamp(-1e4, 4.0);
                    let apart = height * height + 1.0;
                    let weight = (across * down + 0.01) / (apart * apart);
                    blocked += (shares >> 16).to_f32() * weight;
                    bounce += (shares & 0xffff).to_f32() * weight;
                    weights += weight;
                }
            }
            let inverse = (1.0 / WHOLE) / weights;
            Occlusion { open: 1.0 - blocked * inverse, bounce: bounce * inverse, bouncing: self.bouncing }
        }
    }

    impl<L: Lanes> Occlusion<L> {
        /// A share of a light that [`apply`](Self::apply) leaves as it is, since its own shadow has counted already.
        pub fn exempt(self, share: F32<L>) -> F32<L> {
            share / self.open.max(1e-3)
        }

        /// What leaves a surface of some albedo, given what would if nothing were in the way.
        ///
        /// An occlusion map mostly tells of the same surfaces, so it counts only as far as it is darker.
        pub fn apply(self, unoccluded: Vec3x<L>, albedo: Vec3x<L>, mapped: F32<L>) -> Vec3x<L> {
            (unoccluded * self.open + albedo * self.bouncing * self.bounce) * (mapped / (self.open + self.bounce).max(1e-6)).min(1.0)
        }
    }
);
