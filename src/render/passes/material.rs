//! Chooses each surface's shader and blending.

use glam::Vec3;

use crate::pipeline::{Blend, DepthBias, Draw, Pass};
use crate::render::assets::opacity::SOLID;
use crate::render::error::RenderError;
use crate::render::lighting::Lights;
use crate::render::look::{Lighting, Look, Shading};
use crate::render::shaders::shadow::Shadows;
use crate::render::shaders::{Behind, Beyond, Case, Matte, OcclusionMap, Pbr, Role, Surface, is_layered};
use crate::scene::AlphaMode;

/// Glass that is drawn as opaque must lose a tie with what is printed on it.
const UNDER_DECALS: DepthBias = DepthBias { constant: -16.0, slope: -1.0 / 64.0 };

pub struct MaterialPass<'a> {
    pub look: &'a Look,
    pub lights: &'a Lights<'a>,
    pub shadow: Option<&'a Shadows<'a>>,
    pub occlusion: Option<&'a OcclusionMap>,
    pub bias: DepthBias,
    pub behind: Behind,
    /// Without it, all glass is thin.
    pub beyond: Option<&'a Beyond>,
}

impl<'a> MaterialPass<'a> {
    /// Draws as much of a surface as hides what lies behind it.
    pub fn add_opaque(&self, surface: Surface<'a>, draw: Draw<'a>, pass: &mut Pass<'a, '_>) -> Result<(), RenderError> {
        match surface.alpha_mode {
            _ if self.beyond_of(&surface).is_some() => {
                let draw = if self.behind == Behind::Background { draw } else { draw.blend(Role::REPLACE) };
                self.add(surface, Role::Whole, draw, pass)
            }
            _ if self.is_glass(&surface) => Ok(()),
            AlphaMode::Blend if !surface.maps.alpha().is_often_solid(surface.material) => Ok(()),
            // The blended draw of the same surface will fail the depth test there.
            AlphaMode::Blend => {
                self.add(Surface { alpha_mode: AlphaMode::Mask(SOLID), ..surface }, Role::Whole, draw, pass)
            }
            _ => self.add(surface, Role::Whole, draw, pass),
        }
    }

    /// Draws the rest of it.
    pub fn add_blended(
        &self,
        surface: Surface<'a>,
        draw: Draw<'a>,
        pass: &mut Pass<'a, '_>,
    ) -> Result<(), RenderError> {
        if self.is_glass(&surface) && self.beyond_of(&surface).is_none() {
            for (role, blend) in
                Role::GLASS.into_iter().filter(|&(role, _)| role != Role::Tint || self.behind != Behind::Background)
            {
                self.add(surface, role, draw.blend_sorted(blend), pass)?;
            }
        } else if surface.alpha_mode == AlphaMode::Blend {
            self.add(surface, Role::Whole, draw.blend_sorted(Blend::ALPHA), pass)?;
        }
        Ok(())
    }

    fn beyond_of(&self, surface: &Surface) -> Option<&'a Beyond> {
        self.beyond.filter(|_| surface.refracts())
    }

    fn is_glass(&self, surface: &Surface) -> bool {
        self.look.shading == Shading::Pbr && surface.transmits()
    }

    fn add(
        &self,
        surface: Surface<'a>,
        mut role: Role,
        draw: Draw<'a>,
        pass: &mut Pass<'a, '_>,
    ) -> Result<(), RenderError> {
        let beyond = self.beyond_of(&surface);
        let bias = if beyond.is_some() { UNDER_DECALS } else { self.bias };
        let (lights, shadow, draw) = (self.lights, self.shadow, draw.depth_bias(bias));
        let plain_headlight = self.look.lighting == Lighting::Headlight && shadow.is_none();
        let shading =
            if surface.is_lit() || self.look.shading == Shading::Normals { self.look.shading } else { Shading::Unlit };
        match shading {
            Shading::Pbr => {}
            Shading::Lambert if !plain_headlight => role = Role::Lambert,
            _ => {
                let material = surface.material;
                let emits = self.look.shading == Shading::Pbr && !material.unlit && material.emissive != Vec3::ZERO;
                return Ok(pass.draw(Matte { surface, shading, emits }, draw)?);
            }
        }
        let is_core = role == Role::Lambert || !is_layered(surface.material);
        let case = match is_core && shadow.is_none() {
            true if plain_headlight => Case::Headlight,
            true if lights.punctual.is_empty() && lights.ambient == 0.0 => Case::Indirect,
            _ => Case::General,
        };
        let occlusion = self.occlusion.filter(|_| role.is_lit());
        Ok(pass.draw(Pbr { surface, lights, shadow, occlusion, role, case, behind: self.behind, beyond }, draw)?)
    }
}
