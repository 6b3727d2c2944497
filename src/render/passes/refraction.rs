//! Draws what refracting glass shows.

use glam::UVec2;

use super::aov;
use super::surfaces::Surfaces;
use crate::parallel;
use crate::pipeline::{Format, Framebuffer};
use crate::render::error::RenderError;
use crate::render::shaders::{Beyond, Peel, Scalars, Surface, View};
use crate::texture::{Encoding, Texture};

/// The side, in pixels, of the squares over which nearness is averaged.
const SQUARE: u32 = 8;

/// Peels away the nearest refracting glass, has `draw_scene` draw the rest, and makes textures of it. It gives `None` if
/// no such glass is in view. The framebuffer holds premultiplied colours.
pub fn draw_beyond(
    surfaces: &Surfaces,
    target: &Framebuffer,
    draw_scene: impl FnOnce(&View, &Peel, &mut Framebuffer) -> Result<(), RenderError>,
) -> Result<Option<Beyond>, RenderError> {
    // Looking at the materials first spares most scenes a walk over every surface.
    let has_glass = surfaces.list.materials.iter().flatten().any(|shared| shared.material().transmission > 0.0);
    let glass = || surfaces.all().filter(|(surface, _)| surface.refracts());
    if !has_glass || glass().next().is_none() {
        return Ok(None);
    }
    let [width, height] = surfaces.size;
    let view = surfaces.view.with_scalars(Scalars { id: false, distance: true });
    let mut nearest = Framebuffer::empty(width, height)?.attach(Format::Id)?;
    nearest.tuning = target.tuning;
    aov::draw::<aov::OnlyScalars>(
        glass().map(|(surface, draw)| (Surface { view: &view, ..surface }, draw)),
        &mut nearest,
    )?;
    let peel = Peel { distances: words(&nearest, 0), width };
    if peel.distances.iter().all(|&bits| bits == 0) {
        return Ok(None);
    }

    let is_float = matches!(target.format(0), Some(Format::Float | Format::Float3));
    let format = if is_float { Format::Float } else { Format::Srgba8Raw };
    let mut frame =
        Framebuffer::empty(width, height)?.attach(format)?.attach(Format::Id)?.with_samples(target.samples());
    frame.tuning = target.tuning;
    draw_scene(&view, &peel, &mut frame)?;
    let picture = match is_float {
        true => Texture::from_floats(width, height, bytemuck::cast_slice(words(&frame, 0))),
        false => Texture::from_rgba8(width, height, bytemuck::cast_slice(words(&frame, 0)), Encoding::Srgb),
    }?;
    let size = UVec2::new(width, height);
    Ok(Some(Beyond { picture, nearness: mean_nearness(&view, words(&frame, 1), size)?, size: size.as_vec2() }))
}

fn words<'a>(frame: &'a Framebuffer, attachment: usize) -> &'a [u32] {
    bytemuck::cast_slice(frame.bytes(attachment).unwrap_or_default())
}

fn mean_nearness(view: &View, distances: &[u32], size: UVec2) -> Result<Texture, RenderError> {
    let squares = (size / SQUARE).max(UVec2::ONE);
    let means = parallel::tabulate(squares.element_product() as usize, 1024, |index| {
        let square = UVec2::new(index as u32 % squares.x, index as u32 / squares.x);
        let [low, high] = [square, square + 1].map(|corner| corner * size / squares);
        let row = |y: u32| &distances[(y * size.x) as usize..][low.x as usize..high.x as usize];
        let shown = (low.y..high.y).flat_map(row).filter(|&&bits| bits != 0);
        let sum: f32 = shown.map(|&bits| view.nearness(f32::from_bits(bits))).sum();
        [sum / (high - low).element_product() as f32, 0.0, 0.0, 0.0]
    });
    Ok(Texture::from_floats(squares.x, squares.y, means.as_flattened())?)
}
