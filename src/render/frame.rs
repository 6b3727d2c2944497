//! One frame of a prepared scene: a draw for each primitive of each batch.

use super::shaders::{Matte, Pbr};
use super::stage::Stage;
use super::{Look, PreparedScene, RenderError, Shading};
use crate::pipeline::{Blend, Framebuffer};
use crate::scene::AlphaMode;
use crate::transform::Camera;

impl PreparedScene {
    /// Clears a framebuffer with one colour attachment, and draws the scene in it. Clip planes that the camera
    /// leaves unset are fitted to the scene.
    pub fn draw(&self, camera: &Camera, look: &Look, frame: &mut Framebuffer) -> Result<(), RenderError> {
        let stage = Stage::new(self, camera, [frame.width(), frame.height()], look);
        let mut pass = frame.clear(look.background);
        for blended in [false, true] {
            for (surface, draw) in stage.surfaces() {
                if blended != (surface.material.alpha_mode == AlphaMode::Blend) {
                    continue;
                }
                let draw = if blended { draw.blend_sorted(Blend::ALPHA) } else { draw };
                match look.shading {
                    Shading::Normals => pass.draw(Matte { surface, shading: Shading::Normals }, draw)?,
                    _ if surface.material.unlit || surface.primitive.normals.is_empty() => {
                        pass.draw(Matte { surface, shading: Shading::Unlit }, draw)?
                    }
                    Shading::Pbr => pass.draw(Pbr { surface }, draw)?,
                    shading => pass.draw(Matte { surface, shading }, draw)?,
                }
            }
        }
        Ok(pass.finish()?)
    }
}
