//! A scene, a camera and their motion: what each frame shows.

mod aim;
mod framing;
mod settings;
mod timeline;

use std::sync::Arc;

use glam::DVec3;

use aim::Aim;
pub use settings::{Motion, NamedView, Optics, Pick, Settings, Vantage, Viewpoint};
use timeline::Timeline;

use super::{Frame, Layers, Look, PreparedScene, RenderError, Renderer};
use crate::pipeline::PipelineError;
use crate::scene::{Bounds, Scene};
use crate::transform::{Camera, TransformError};

/// Why [`Settings`] cannot be used, at all or on one scene.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ShotError {
    /// A setting is out of range.
    #[error("{0}")]
    Setting(&'static str),
    /// The scene has no such camera or animation.
    #[error("there is no {what} {wanted:?}; the model has {choices}")]
    NotFound {
        /// The kind of thing.
        what: &'static str,
        /// The number or name that was asked for.
        wanted: String,
        /// Those that there are.
        choices: String,
    },
    /// The settings make no camera.
    #[error(transparent)]
    Camera(#[from] TransformError),
    /// The picture's size is not usable.
    #[error(transparent)]
    Size(#[from] PipelineError),
    /// The scene could not be prepared or drawn.
    #[error(transparent)]
    Render(#[from] RenderError),
}

/// A prepared scene with its camera chosen and its frames counted.
///
/// ```
/// use rastrum::glam::Vec3;
/// use rastrum::render::{Layers, Renderer, Settings, Shot};
/// use rastrum::scene::{Primitive, Scene};
///
/// let scene = Scene::from_mesh(Primitive::from_triangles(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![[0, 1, 2]]));
/// let settings = Settings::default();
/// let (mut shot, mut renderer) = (Shot::new(scene, &settings)?, Renderer::new(settings.raster)?);
/// let frame = shot.draw(0, &mut renderer, Layers::COLOR)?;
/// assert_eq!(frame.color.len(), 1024 * 768 * 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Shot {
    prepared: PreparedScene,
    /// A loose box around the scene at rest.
    rough_bounds: Option<Bounds>,
    look: Look,
    timeline: Timeline,
    aim: Aim,
    /// The animation and time of the prepared scene's pose.
    moment: Option<(usize, f64)>,
}

impl Shot {
    /// Prepares a scene and chooses the camera.
    pub fn new(scene: impl Into<Arc<Scene>>, settings: &Settings) -> Result<Self, ShotError> {
        settings.check()?;
        let scene: Arc<Scene> = scene.into();
        let frames = Timeline::new(&scene, &settings.motion)?.frames;
        Self::from_prepared(PreparedScene::new(scene, frames as usize)?, settings)
    }

    /// Chooses the camera for a scene that is already prepared, and at rest.
    pub fn from_prepared(prepared: PreparedScene, settings: &Settings) -> Result<Self, ShotError> {
        let rough_bounds = prepared.bounds;
        let (timeline, aim, look) = plan(prepared.scene(), rough_bounds, settings)?;
        prepared.prepare_for(&look)?;
        let mut shot = Self { prepared, rough_bounds, look, timeline, aim, moment: None };
        shot.seek(0)?;
        Ok(shot)
    }

    /// Takes new settings, and keeps what was prepared.
    pub fn set(&mut self, settings: &Settings) -> Result<(), ShotError> {
        (self.timeline, self.aim, self.look) = plan(self.prepared.scene(), self.rough_bounds, settings)?;
        if self.aim.is_carried() {
            self.aim.follow(&self.prepared.scene().pose(self.moment))?;
        }
        Ok(())
    }

    /// The number of frames.
    pub fn frames(&self) -> u32 {
        self.timeline.frames
    }

    /// The point that an orbit turns about. An automatic camera faces it.
    pub fn target(&self) -> DVec3 {
        self.aim.target
    }

    /// The look, with the viewpoint's up.
    pub fn look(&self) -> &Look {
        &self.look
    }

    /// The scene, in the pose of the frame that was last sought.
    pub fn prepared(&self) -> &PreparedScene {
        &self.prepared
    }

    /// The animation and the time of that pose, or `None` at rest.
    pub fn moment(&self) -> Option<(usize, f64)> {
        self.moment
    }

    /// Poses the scene for a frame, counted from 0, and returns that frame's camera.
    pub fn seek(&mut self, frame: u32) -> Result<Camera, ShotError> {
        let moment = self.timeline.moment(frame);
        if moment != self.moment {
            let pose = self.prepared.scene().pose(moment);
            self.prepared.set_pose(&pose)?;
            self.aim.follow(&pose)?;
            self.moment = moment;
        }
        Ok(self.aim.camera.orbited(self.aim.target, self.look.up, self.timeline.turn(frame)))
    }

    /// Draws a frame, counted from 0.
    pub fn draw<'a>(&mut self, frame: u32, renderer: &'a mut Renderer, layers: Layers) -> Result<Frame<'a>, ShotError> {
        let camera = self.seek(frame)?;
        Ok(renderer.draw(&self.prepared, &camera, &self.look, layers)?)
    }

    /// Whether any of the scene shows in a frame that `renderer` has just drawn. It is quick when something does.
    pub fn shows_anything(&mut self, frame: u32, renderer: &mut Renderer) -> Result<bool, ShotError> {
        let camera = self.seek(frame)?;
        Ok(renderer.shows_anything(&self.prepared, &camera, &self.look)?)
    }
}

fn plan(scene: &Scene, rough_bounds: Option<Bounds>, settings: &Settings) -> Result<(Timeline, Aim, Look), ShotError> {
    settings.check()?;
    let timeline = Timeline::new(scene, &settings.motion)?;
    let up = settings.viewpoint.up.unwrap_or(scene.up);
    let up = (up / up.abs().max_element()).normalize_or(DVec3::Y);
    let aim = Aim::new(scene, rough_bounds, &timeline, settings, up)?;
    Ok((timeline, aim, Look { up, ..settings.look.clone() }))
}
