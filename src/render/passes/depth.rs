//! Draws the depth of whatever blocks light.

use glam::{DMat4, DVec3, Mat4, Vec4};

use super::surfaces::Surfaces;
use crate::pipeline::{Cull, Fragment, FragmentDepth, Lookups, PipelineError, Shader, Tuning, Vertex};
use crate::render::assets::DepthMaps;
use crate::render::shaders::{Surface, Uvs, VertexColor};
use crate::simd::{I32, Lanes, Mask, Vec4x};
use crate::transform::Viewport;

/// A surface casts a shadow where it stops at least this share of the light.
pub const MIN_OPACITY: f32 = 0.5;

/// Whether it does so wherever its alpha is enough.
pub fn blocks_light(surface: &Surface) -> bool {
    !surface.transmits() || surface.material.transmission <= 1.0 - MIN_OPACITY
}

/// A square map for each view, whose matrix takes offsets from `origin` to clip space.
pub fn draw_depth_maps<'a>(
    surfaces: &Surfaces<'a>,
    side: u32,
    origin: DVec3,
    views: &[DMat4],
    tuning: Tuning,
) -> Result<DepthMaps<'a>, PipelineError> {
    let matrices: Vec<_> = views.iter().map(|&view| surfaces.list.clip_matrices(origin, view)).collect();
    surfaces.scene.spares.draw([side, side * views.len() as u32], |frame| {
        frame.tuning = tuning;
        let mut pass = frame.clear(Vec4::ZERO);
        for (matrices, index) in matrices.iter().zip(0..) {
            let viewport = Viewport { y: index * side, ..Viewport::new(side, side) };
            let casters = surfaces.list.batched().iter().filter(|group| group.casts_shadow);
            for (surface, draw) in
                casters.flat_map(|group| surfaces.of_group(group, surfaces.projected(group, matrices, [side; 2])))
            {
                if blocks_light(&surface) {
                    let draw = draw.cull(Cull::None).front_wins(false).point_size(2.0).viewport(viewport);
                    pass.draw(Caster(surface.alpha_tested(MIN_OPACITY)), draw)?;
                }
            }
        }
        pass.finish()
    })
}

/// Writes depth as an id, which later passes can read where it lies.
struct Caster<'a>(Surface<'a>);

crate::shader!(
    impl Shader for Caster<'_> {
        type Varyings<L: Lanes> = (FragmentDepth<L>, Option<(Uvs<L>, VertexColor<L>)>);
        type Output<L: Lanes> = I32<L>;

        fn clip_from_local(&self, instance: usize) -> Option<Mat4> {
            self.0.matrix(instance)
        }

        fn position<L: Lanes>(&self, vertex: &Vertex<L>) -> Vec4x<L> {
            self.0.position(vertex)
        }

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> Self::Varyings<L> {
            (FragmentDepth::default(), if self.0.is_masked() { Some((self.0.uvs(vertex, 1), self.0.vertex_color(vertex))) } else { None })
        }

        fn may_discard(&self) -> bool {
            self.0.is_masked()
        }

        fn lookups<'a>(&'a self, lookups: &mut Lookups<'a>) {
            if lookups.for_discard() {
                self.0.look_up(true, lookups);
            }
        }

        fn discard<L: Lanes>(&self, (_, vertex_color): Self::Varyings<L>, fragment: &Fragment<L>) -> Mask<L> {
            if let Some((_, vertex_color)) = vertex_color { self.0.masked_out(&vertex_color, fragment) } else { Mask::splat(false) }
        }

        fn fragment<L: Lanes>(&self, (depth, _): Self::Varyings<L>, _: &Fragment<L>) -> I32<L> {
            depth.0.max(0.0).to_bits()
        }
    }
);
