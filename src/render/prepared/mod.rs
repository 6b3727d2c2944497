//! The scene that is drawn and edited: shared models, each with a pose and its own overrides.

mod batches;
mod cue;
mod draw_list;
mod edit;
mod member;
mod warm;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};

pub(super) use cue::{Carrier, Points};
pub(super) use draw_list::{DrawList, Instance, InstanceGroup};
use glam::{DMat4, DVec3};
pub use member::Handle;
use member::{Member, Shape};

use super::assets::{PosedModel, PreparedModel, Spares, once};
use super::error::RenderError;
use crate::scene::{Bounds, Light, NormalsFrom, PosedLight, Scene};
use crate::transform::Camera;

/// Models and lights, ready to draw from any number of threads, and to edit between frames.
///
/// An edit costs in proportion to what it touches, and a frame has the same bits whatever edits led to it. A clone
/// shares every mesh and texture, takes the same handles, and is edited apart.
///
/// ```
/// use rastrum::prelude::*;
/// use rastrum::render::{PreparedModel, PreparedScene};
/// use rastrum::scene::{Scene, shapes};
///
/// let cube = PreparedModel::new(Scene::from_mesh(shapes::cube(1.0)))?;
/// let mut scene = PreparedScene::default();
/// let left = scene.add(&cube, DMat4::from_translation(-DVec3::X));
/// let right = scene.add(&cube, DMat4::from_translation(DVec3::X));
/// scene.set_color(left, Some(srgb(0xff8800)))?;
/// scene.set_visible(right, false)?;
/// assert_eq!(scene.bounds().unwrap().max.x, -0.5);
/// # Ok::<(), rastrum::render::RenderError>(())
/// ```
#[derive(Clone, Default)]
pub struct PreparedScene {
    /// By serial number, and so in the order of their adding.
    members: BTreeMap<u64, Member>,
    normals_from: NormalsFrom,
    /// The member that a shot animates, and its pose.
    cue: Option<(u64, Arc<PosedModel>)>,
    /// These two are made by the first frame after an edit that touches them.
    list: OnceLock<Arc<DrawList>>,
    pub(super) light_level: OnceLock<f32>,
    /// The frames that were announced and that nothing has been prepared for yet.
    frames_to_come: Arc<AtomicUsize>,
    pub(super) spares: Arc<Spares>,
}

impl PreparedScene {
    /// A scene of one model, which is to be drawn about `frames` times. That number changes only the speed: what it
    /// repays is prepared before the first frame, and the rest a little with each.
    pub fn new(scene: impl Into<Arc<Scene>>, frames: usize) -> Result<Self, RenderError> {
        let mut prepared = Self { frames_to_come: Arc::new(frames.into()), ..Self::default() };
        prepared.add(&PreparedModel::new(scene)?, DMat4::IDENTITY);
        Ok(prepared)
    }

    /// Each model with its handle, in the order of their adding.
    pub fn models(&self) -> impl ExactSizeIterator<Item = (Handle, &PreparedModel)> + Clone {
        self.members.iter().map(|(&serial, member)| (Handle { serial, part: None }, &member.model))
    }

    /// The first part of this name.
    pub fn find(&self, name: &str) -> Option<Handle> {
        self.models().find_map(|(handle, model)| {
            model.scene().parts.iter().position(|part| part.name == name).map(|index| handle.part(index))
        })
    }

    /// The upward direction of the first model that has any meshes.
    pub fn up(&self) -> DVec3 {
        let mut scenes = self.models().map(|(_, model)| model.scene());
        scenes.clone().find(|scene| !scene.meshes.is_empty()).or(scenes.next()).map_or(DVec3::Y, |scene| scene.up)
    }

    /// A box that holds all that shows, though not tightly.
    pub fn bounds(&self) -> Option<Bounds> {
        self.list().bounds()
    }

    /// The camera with its unset clip planes chosen to keep all of the scene that is ahead of it, as a frame has them.
    pub fn fit_depth(&self, camera: &Camera) -> Camera {
        self.list().fit_depth(camera)
    }

    pub(super) fn list(&self) -> &DrawList {
        let list: &Arc<_> = once(&self.list, || Arc::new(DrawList::new(self.posed_members(), self.normals_from)));
        list
    }

    fn posed_members(&self) -> impl Iterator<Item = (u64, &Member, &PosedModel)> + Clone {
        self.members.iter().map(|(&serial, member)| (serial, member, posed(&self.cue, serial, member)))
    }

    /// The lights as they stand, in the world.
    pub(super) fn lights(&self) -> impl Iterator<Item = (&Light, PosedLight)> {
        self.posed_members().flat_map(|(_, member, posed)| member.lights(posed))
    }

    /// The lights with no animation playing.
    pub(super) fn lights_at_rest(&self) -> impl Iterator<Item = (&Light, PosedLight)> {
        self.members.values().flat_map(|member| member.lights(member.model.rest()))
    }

    /// The meshes that show with no animation playing.
    pub(super) fn shapes_at_rest(&self) -> impl Iterator<Item = Shape<'_>> {
        self.members.values().flat_map(Member::shapes_at_rest)
    }
}

/// A member's pose: a shot's, or else its own.
fn posed<'a>(cue: &'a Option<(u64, Arc<PosedModel>)>, serial: u64, member: &'a Member) -> &'a PosedModel {
    cue.as_ref().filter(|(cued, _)| *cued == serial).map_or(&member.posed, |(_, posed)| posed)
}

impl fmt::Debug for PreparedScene {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "PreparedScene({} models)", self.members.len())
    }
}
