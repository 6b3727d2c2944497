//! Chooses and runs the passes that fill a frame's layers.

use std::borrow::Cow;

use bytemuck::cast_slice_mut;

use super::frame::FrameSlices;
use super::layer::Layer;
use super::raster::Raster;
use super::shrink::shrink;
use crate::pipeline::{Format, Framebuffer, PipelineError, Profile, Samples, Tuning};
use crate::render::error::RenderError;
use crate::render::look::{Edges, Look, ToneMap};
use crate::render::passes::{Hit, Surfaces, aov, pick};
use crate::render::prepared::PreparedScene;
use crate::render::scene_view::SceneView;
use crate::render::shaders::Scalars;
use crate::transform::{Camera, Projection};

/// What one frame shows.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub scene: &'a PreparedScene,
    pub camera: &'a Camera,
    pub look: &'a Look,
}

/// What drawing needs, wherever the frame goes.
#[derive(Default)]
pub struct Scheduler {
    pub raster: Raster,
    pub tuning: Tuning,
    pub profile: Profile,
    /// Pixels on their way to a layer.
    supersampled: Layer,
}

impl Scheduler {
    /// Fills the layers for which there are slices.
    pub fn draw(&mut self, subject: Subject, slices: &mut FrameSlices) -> Result<(), RenderError> {
        let FrameSlices { color, linear, depth, normals, ids } = slices;
        let has_picture = color.is_some() || linear.is_some();
        let size = if has_picture { self.raster.canvas_size() } else { self.raster.size };
        subject.scene.warm(has_picture.then_some(subject.look), size, 1)?;

        let mut scalars = ScalarLayers { ids: ids.as_deref_mut(), depth: depth.as_deref_mut() };
        let pictures =
            [(Format::Srgba8, color.as_deref_mut()), (Format::Float, linear.as_deref_mut().map(cast_slice_mut))];
        for (format, picture) in pictures {
            if let Some(picture) = picture {
                self.draw_picture(subject, format, picture, normals.is_none().then_some(&mut scalars))?;
            }
        }
        match normals {
            Some(normals) => self.draw_with_normals(subject, normals, scalars),
            None => self.draw_scalars(subject, scalars),
        }
    }

    /// It takes the scalars into its own pass where that gives what theirs would: at one sample, with no edges that
    /// push the surfaces back, and with nothing blended, which they would count as solid.
    fn draw_picture(
        &mut self,
        Subject { scene, camera, look }: Subject,
        format: Format,
        picture: &mut [u8],
        scalars: Option<&mut ScalarLayers>,
    ) -> Result<(), RenderError> {
        let (size, factor) = (self.raster.canvas_size(), self.raster.supersample);
        let look = adapted(look, format);
        let mut surfaces = Surfaces::new(scene, &magnified(camera, factor), size, factor, &look, Scalars::default());
        let is_one_sample = self.raster.samples == Samples::One && factor == 1;
        let fused = scalars.filter(|scalars| {
            scalars.wanted() != Scalars::default()
                && is_one_sample
                && look.edges == Edges::None
                && !surfaces.may_blend()
        });
        let fused = fused.map(std::mem::take).unwrap_or_default();
        surfaces.view.scalars = fused.wanted();

        let mut large = (factor > 1).then(|| self.supersampled.sized(size, format.bytes())).transpose()?;
        let layers = [(format, large.as_deref_mut().unwrap_or(picture))].into_iter().chain(fused.attachments());
        let mut target = target(size, self.tuning, layers)?.with_samples(self.raster.samples);
        SceneView::new(surfaces, &look, &target)?.draw(&mut target)?;
        self.profile += target.profile();
        drop(target);
        if let Some(large) = large {
            shrink(format, large, picture, self.raster.size[0] as usize, factor as usize);
        }
        Ok(())
    }

    fn draw_scalars(&mut self, subject: Subject, scalars: ScalarLayers) -> Result<(), RenderError> {
        if scalars.wanted() != Scalars::default() {
            let surfaces = subject.surfaces(self.raster, scalars.wanted());
            let mut target = target(self.raster.size, self.tuning, scalars.attachments())?;
            aov::draw::<aov::OnlyScalars>(surfaces.all(), &mut target)?;
            self.profile += target.profile();
        }
        Ok(())
    }

    fn draw_with_normals(
        &mut self,
        subject: Subject,
        normals: &mut [f32],
        scalars: ScalarLayers,
    ) -> Result<(), RenderError> {
        let surfaces = subject.surfaces(self.raster, scalars.wanted());
        let layers = [(Format::Float3, cast_slice_mut(normals))].into_iter().chain(scalars.attachments());
        let mut target = target(self.raster.size, self.tuning, layers)?;
        aov::draw::<aov::WithNormals>(surfaces.all(), &mut target)?;
        self.profile += target.profile();
        Ok(())
    }

    pub fn pick(&self, subject: Subject, pixel: [u32; 2]) -> Result<Option<Hit>, RenderError> {
        subject.scene.warm(None, self.raster.size, 1)?;
        let mut values = [[0; 16]; 3];
        let layers =
            pick::FORMATS.into_iter().zip(&mut values).map(|(format, bytes)| (format, &mut bytes[..format.bytes()]));
        let mut target = target([1, 1], Tuning { threads: 1, ..self.tuning }, layers)?;
        Ok(pick::pick(subject.surfaces(self.raster, Scalars { id: true, distance: true }), pixel, &mut target)?)
    }
}

impl<'a> Subject<'a> {
    /// At the picture's own size.
    fn surfaces(self, raster: Raster, scalars: Scalars) -> Surfaces<'a> {
        Surfaces::new(self.scene, self.camera, raster.size, 1, self.look, scalars)
    }
}

/// The ids and depths that are still to be drawn.
#[derive(Default)]
struct ScalarLayers<'a> {
    ids: Option<&'a mut [u32]>,
    depth: Option<&'a mut [f32]>,
}

impl<'a> ScalarLayers<'a> {
    fn wanted(&self) -> Scalars {
        Scalars { id: self.ids.is_some(), distance: self.depth.is_some() }
    }

    /// Distances are drawn as ids, by their bits.
    fn attachments(self) -> impl Iterator<Item = (Format, &'a mut [u8])> {
        [self.ids.map(cast_slice_mut), self.depth.map(cast_slice_mut)]
            .into_iter()
            .flatten()
            .map(|bytes| (Format::Id, bytes))
    }
}

/// A framebuffer over rows with no padding.
fn target<'a>(
    [width, height]: [u32; 2],
    tuning: Tuning,
    layers: impl IntoIterator<Item = (Format, &'a mut [u8])>,
) -> Result<Framebuffer<'a>, PipelineError> {
    let mut target = Framebuffer::empty(width, height)?;
    target.tuning = tuning;
    layers.into_iter().try_fold(target, |target, (format, bytes)| {
        target.attach_buffer(format, bytes, width as usize * format.bytes())
    })
}

/// The look for a canvas of this format.
fn adapted(look: &Look, format: Format) -> Cow<'_, Look> {
    let mut look = Cow::Borrowed(look);
    if format == Format::Float {
        let (background, look) = (look.background, look.to_mut());
        look.background = (background.truncate() * background.w).extend(background.w);
        look.tone_map = ToneMap::None;
    }
    look
}

/// The camera for a canvas that is `factor` times as large. Only intrinsics are measured in pixels.
fn magnified(camera: &Camera, factor: u32) -> Camera {
    let Projection::Intrinsics { fx, fy, cx, cy } = camera.projection() else { return *camera };
    let factor = f64::from(factor);
    let [cx, cy] = [cx, cy].map(|centre| centre * factor + (factor - 1.0) / 2.0);
    camera.with_projection(Projection::Intrinsics { fx: fx * factor, fy: fy * factor, cx, cy }).unwrap_or(*camera)
}
