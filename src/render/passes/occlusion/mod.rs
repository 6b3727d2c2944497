//! Screen-space ambient occlusion: draws a small depth map of the view, and finds how much of the sky each texel sees.

mod horizons;
mod occluder;

use bytemuck::cast_slice_mut;
use glam::{UVec2, Vec4};

use super::depth::{MIN_OPACITY, blocks_light};
use super::surfaces::Surfaces;
use crate::pipeline::{Format, Framebuffer, PipelineError, Tuning};
use crate::render::lighting::IndirectLight;
use crate::render::shaders::{OcclusionMap, Surface};
use crate::scene::PrimitiveKind;
use horizons::HeightField;
use occluder::Occluder;

/// The map is half as fine as the picture, until its shorter side has this many texels.
const MOST_TEXELS: u32 = 768;

/// `None` if no lit triangle is drawn.
pub fn draw(
    surfaces: &Surfaces,
    surround: &IndirectLight,
    strength: f32,
    tuning: Tuning,
) -> Result<Option<OcclusionMap>, PipelineError> {
    let is_solid = |surface: &Surface| surface.primitive.kind == PrimitiveKind::Triangles && blocks_light(surface);
    let occluders = || surfaces.all().filter(|(surface, _)| is_solid(surface));
    if !occluders().any(|(surface, _)| surface.is_lit()) {
        return Ok(None);
    }
    let picture = UVec2::from(surfaces.size);
    let factor = picture.min_element().div_ceil(MOST_TEXELS).max(2);
    let size = picture.map(|side| side.div_ceil(factor));
    let texels_per_pixel = size.as_vec2() / picture.as_vec2();
    let mut field = HeightField::new(size, surfaces.view.depth_step() / texels_per_pixel.x);

    let (rows, stride) = field.rows();
    let mut frame = Framebuffer::empty(size.x, size.y)?.attach_buffer(Format::Id, cast_slice_mut(rows), 4 * stride)?;
    frame.tuning = tuning;
    let mut pass = frame.clear(Vec4::ZERO);
    for (surface, draw) in occluders() {
        pass.draw(Occluder(surface.alpha_tested(MIN_OPACITY)), draw)?;
    }
    pass.finish()?;
    drop(frame);

    let (depth_step, (texels, stride)) = (field.depth_step, field.blocked_light(strength, tuning.instruction_set));
    Ok(Some(OcclusionMap {
        texels,
        stride,
        size: size.as_vec2(),
        texels_per_pixel,
        depth_step,
        bouncing: surround.bouncing(),
    }))
}
