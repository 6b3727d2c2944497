//! One frame of a prepared scene: a draw for each primitive of each batch.

use glam::{DMat4, DVec3, Mat4};
use rayon::prelude::*;

use super::maps::Maps;
use super::shaders::{Matte, Pbr, Surface, View};
use super::{Look, PreparedScene, RenderError, Shading};
use crate::pipeline::{Blend, Cull, Framebuffer, Winding};
use crate::scene::{AlphaMode, Material};
use crate::transform::Camera;

impl PreparedScene {
    /// Clears a framebuffer with one colour attachment, and draws the scene in it. Clip planes that the camera
    /// leaves unset are fitted to the scene.
    pub fn draw(&self, camera: &Camera, look: &Look, frame: &mut Framebuffer) -> Result<(), RenderError> {
        let (camera, size) = (self.fit_depth(camera), [frame.width(), frame.height()]);
        let (view, clip_from_local) = (View::new(&camera, size, look), self.clip_from_local(&camera, size));
        let (plain, white, no_maps) =
            (Material::from_color(look.color.extend(1.0)), Material::default(), Maps::default());

        let mut pass = frame.clear(look.background);
        for blended in [false, true] {
            for batch in &self.batches {
                for (primitive, draw) in self.draws(batch) {
                    let (material, maps) = match primitive.material {
                        Some(index) => (&self.scene().materials[index], &self.maps[index]),
                        None => (if primitive.colors.is_empty() { &plain } else { &white }, &no_maps),
                    };
                    if blended != (material.alpha_mode == AlphaMode::Blend) {
                        continue;
                    }
                    let surface = Surface {
                        primitive,
                        material,
                        maps,
                        textures: &self.textures,
                        clip_from_local: &clip_from_local[batch.instances.clone()],
                        instances: &self.instances[batch.instances.clone()],
                        mirrored: batch.mirrored,
                        view: &view,
                    };
                    let draw = draw
                        .cull(if material.double_sided { Cull::None } else { Cull::Back })
                        .front(if batch.mirrored { Winding::Clockwise } else { Winding::CounterClockwise })
                        .point_size(look.point_size);
                    let draw = if blended { draw.blend_sorted(Blend::ALPHA) } else { draw };
                    match look.shading {
                        Shading::Normals => pass.draw(Matte { surface, shading: Shading::Normals }, draw)?,
                        _ if material.unlit || primitive.normals.is_empty() => {
                            pass.draw(Matte { surface, shading: Shading::Unlit }, draw)?
                        }
                        Shading::Pbr => pass.draw(Pbr { surface }, draw)?,
                        shading => pass.draw(Matte { surface, shading }, draw)?,
                    }
                }
            }
        }
        Ok(pass.finish()?)
    }

    /// The camera with its unset clip planes chosen to keep the whole scene.
    pub fn fit_depth(&self, camera: &Camera) -> Camera {
        let Some(bounds) = self.bounds else { return *camera };
        let centre = camera.distance_to((bounds.min + bounds.max) / 2.0);
        let reach = camera.forward().abs().dot(bounds.max - bounds.min) / 2.0;
        camera.fit_depth(centre - reach, centre + reach)
    }

    /// Each instance's matrix. The eye's position cancels in `f64`, before anything is rounded.
    fn clip_from_local(&self, camera: &Camera, [width, height]: [u32; 2]) -> Vec<Mat4> {
        let (eye, clip_from_offset): (DVec3, _) =
            (camera.eye(), camera.translated(-camera.eye()).clip_from_world(width, height));
        (self.world_from_local.par_iter().with_min_len(4096))
            .map(|&(mut matrix)| {
                matrix.translation -= eye;
                (clip_from_offset * DMat4::from(matrix)).as_mat4()
            })
            .collect()
    }
}
