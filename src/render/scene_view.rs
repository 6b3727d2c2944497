//! A scene under one camera and one look, as draws for any pass.

use std::fmt;

use super::error::RenderError;
use super::lighting::{IndirectLight, Lights};
use super::look::{Lighting, Look, Shading};
use super::passes::{Backdrop, EdgeStyle, Floor, Ground, MaterialPass, Surfaces, occlusion, refraction, shadow};
use super::prepared::PreparedScene;
use super::shaders::shadow::Shadows;
use super::shaders::{Behind, Beyond, OcclusionMap, Scalars, Surface};
use crate::pipeline::{DepthBias, Draw, Format, Framebuffer, Pass};
use crate::transform::Camera;

/// A scene that is ready to join a pass, beside your own draws. Its shadow and occlusion maps are drawn already.
///
/// Its glass does not refract or blur, so that your draws show through it.
///
/// ```
/// use rastrum::prelude::*;
/// use rastrum::render::{Look, PreparedScene};
/// use rastrum::scene::{Scene, shapes};
///
/// let scene = PreparedScene::new(Scene::from_mesh(shapes::cube(1.0)), 1)?;
/// let lens = Projection::Perspective { fov_y_radians: 0.6 };
/// let camera = Camera::look_at(DVec3::splat(2.0), DVec3::ZERO, DVec3::Y, lens)?;
/// let (look, mut frame) = (Look::default(), Framebuffer::new(64, 48)?);
///
/// let view = scene.view(&camera, &look, &frame)?;
/// let mut gl = Immediate::new();
/// gl.set_camera(view.camera(), Viewport::new(64, 48));
/// gl.shape(Topology::Lines, [[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]])?;
///
/// let mut pass = frame.clear(look.background);
/// view.add_opaque(&mut pass)?;
/// gl.add_to(&mut pass)?;
/// view.add_blended(&mut pass)?;
/// pass.finish()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct SceneView<'a> {
    surfaces: Surfaces<'a>,
    look: &'a Look,
    lights: Lights<'a>,
    shadow: Option<Shadows<'a>>,
    occlusion: Option<OcclusionMap>,
    ground: Option<Ground>,
    edges: Option<EdgeStyle>,
    behind: Behind,
}

impl PreparedScene {
    /// The scene as a camera sees it, for a pass in `target`. Clip planes that the camera leaves unset are fitted to
    /// the scene.
    ///
    /// The target has one colour attachment. If an id attachment follows, it gets the parts' ids.
    pub fn view<'a>(
        &'a self,
        camera: &Camera,
        look: &'a Look,
        target: &Framebuffer,
    ) -> Result<SceneView<'a>, RenderError> {
        self.prepare_for(look, target.size())?;
        let scalars = Scalars { id: target.format(1) == Some(Format::Id), distance: false };
        SceneView::new(Surfaces::new(self, camera, target.size(), 1, look, scalars), look, target)
    }

    /// Clears a framebuffer and draws the scene's [`view`](Self::view) in it, with glass that refracts.
    pub fn draw(&self, camera: &Camera, look: &Look, frame: &mut Framebuffer) -> Result<(), RenderError> {
        self.view(camera, look, frame)?.draw(frame)
    }
}

impl<'a> SceneView<'a> {
    /// The scene must be prepared for the look.
    pub(super) fn new(surfaces: Surfaces<'a>, look: &'a Look, target: &Framebuffer) -> Result<Self, RenderError> {
        let lights = Lights::new(surfaces.scene, &surfaces.camera, look);
        let has_backdrop = look.backdrop && matches!(lights.indirect, IndirectLight::Picture(_));
        let behind = if has_backdrop { Behind::Background } else { Behind::new(look.background, target.format(0)) };

        let is_lit = matches!(look.shading, Shading::Pbr | Shading::Lambert);
        let has_surround = lights.surround_key.is_some() && look.lighting.without_environment() != Lighting::Headlight;
        let has_occlusion = is_lit && has_surround && look.occlusion > 0.0;
        let occlusion = if has_occlusion {
            occlusion::draw(&surfaces, &lights.indirect, look.occlusion, target.tuning)?
        } else {
            None
        };
        let shadow = if is_lit && look.shadows { shadow::draw(&surfaces, &lights, target.tuning)? } else { None };
        let up = look.unit_up();
        let floor = if look.ground { Floor::new(surfaces.list, lights.key_for_ground(up), up) } else { None };
        let ground = floor.map(|floor| Ground::new(&surfaces, &floor, behind, target.tuning)).transpose()?;
        let edges = EdgeStyle::new(look.edges, surfaces.line_width, surfaces.size);
        Ok(Self { surfaces, look, lights, shadow, occlusion, ground, edges, behind })
    }

    /// The camera with the clip planes that the scene is drawn with. Draws of your own must use it, or their depths
    /// will not compare with the scene's. To see more than the scene, set the planes before making the view.
    pub fn camera(&self) -> &Camera {
        &self.surfaces.camera
    }

    /// Adds the backdrop, the ground, all that hides what lies behind it, and the edges. They come first in a pass.
    pub fn add_opaque<'pass>(&'pass self, pass: &mut Pass<'pass, '_>) -> Result<(), RenderError> {
        self.add_solid(self.surfaces.all(), None, pass)?;
        self.edges
            .map_or(Ok(()), |edges| self.surfaces.unbatched().try_for_each(|(surface, _)| edges.draw(surface, pass)))
    }

    /// Adds the glass and the blended surfaces, which come after every opaque draw. Your own
    /// [`blend_sorted`](crate::pipeline::Draw::blend_sorted) draws just before or after are sorted among them.
    pub fn add_blended<'pass>(&'pass self, pass: &mut Pass<'pass, '_>) -> Result<(), RenderError> {
        self.add_clear(self.surfaces.all(), None, pass)
    }

    /// A pass of the scene alone.
    pub(super) fn draw(&self, target: &mut Framebuffer) -> Result<(), RenderError> {
        let beyond = self.beyond(target)?;
        let mut pass = target.clear(self.look.background);
        match &beyond {
            Some(beyond) => self.add_solid(self.surfaces.all(), Some(beyond), &mut pass)?,
            None => self.add_opaque(&mut pass)?,
        }
        self.add_clear(self.surfaces.all(), beyond.as_ref(), &mut pass)?;
        Ok(pass.finish()?)
    }

    /// What refracting glass shows. With edges there is none, since lines would not follow it.
    fn beyond(&self, target: &Framebuffer) -> Result<Option<Beyond>, RenderError> {
        if self.look.shading != Shading::Pbr || self.edges.is_some() {
            return Ok(None);
        }
        let color = self.look.background;
        let background = if self.behind == Behind::Page { (color.truncate() * color.w).extend(color.w) } else { color };
        refraction::draw_beyond(&self.surfaces, target, |view, peel, frame| {
            let peeled =
                || self.surfaces.all().map(|(surface, draw)| (Surface { view, peel: Some(peel), ..surface }, draw));
            let mut pass = frame.clear(background);
            self.add_solid(peeled(), None, &mut pass)?;
            // Blur follows the distance to what is seen in the end, so the layers before it leave that alone.
            self.add_clear(peeled().map(|(surface, draw)| (surface, draw.attachment_mask(0b01))), None, &mut pass)?;
            Ok(pass.finish()?)
        })
    }

    fn add_solid<'pass>(
        &'pass self,
        mut surfaces: impl Iterator<Item = (Surface<'pass>, Draw<'pass>)>,
        beyond: Option<&'pass Beyond>,
        pass: &mut Pass<'pass, '_>,
    ) -> Result<(), RenderError> {
        if let (IndirectLight::Picture(picture), true) = (&self.lights.indirect, self.look.backdrop) {
            pass.draw(Backdrop { picture, view: &self.surfaces.view }, Backdrop::draw())?;
        }
        if let Some(ground) = &self.ground {
            ground.draw(pass)?;
        }
        let materials = self.materials(beyond);
        surfaces.try_for_each(|(surface, draw)| materials.add_opaque(surface, draw, pass))
    }

    fn add_clear<'pass>(
        &'pass self,
        mut surfaces: impl Iterator<Item = (Surface<'pass>, Draw<'pass>)>,
        beyond: Option<&'pass Beyond>,
        pass: &mut Pass<'pass, '_>,
    ) -> Result<(), RenderError> {
        let materials = self.materials(beyond);
        surfaces.try_for_each(|(surface, draw)| materials.add_blended(surface, draw, pass))
    }

    fn materials<'pass>(&'pass self, beyond: Option<&'pass Beyond>) -> MaterialPass<'pass> {
        MaterialPass {
            look: self.look,
            lights: &self.lights,
            shadow: self.shadow.as_ref(),
            occlusion: self.occlusion.as_ref(),
            bias: self.edges.map_or(DepthBias::default(), EdgeStyle::solid_bias),
            behind: self.behind,
            beyond,
        }
    }
}

impl fmt::Debug for SceneView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("SceneView").field("scene", self.surfaces.scene).field("camera", self.camera()).finish()
    }
}
