//! Meshes, materials, nodes, lights and animation, as plain data.

mod animation;
mod arrays;
mod build;
mod camera;
mod counts;
mod deform;
mod light;
mod material;
mod mesh;
mod node;
pub(crate) mod normals;
mod pose;
pub mod shapes;
mod tangents;
mod validate;
mod vertices;

use std::sync::Arc;

use glam::DVec3;
use image::RgbaImage;

pub use animation::{Animation, Channel, Joint, Motion, Skin};
pub use camera::{Camera, Lens};
pub use counts::Counts;
pub use light::{Light, LightKind};
pub use material::{AlphaMode, Map, Material};
pub use mesh::{Influence, Mesh, MorphTarget, Primitive, PrimitiveKind};
pub use node::{LocalTransform, Node, Part};
pub use pose::{Bounds, Placement, Pose, PosedCamera, PosedLight};
pub use validate::SceneError;
#[cfg(feature = "formats")]
pub(crate) use {validate::greatest_index, vertices::BATCH, vertices::face_normal};

/// Everything that a model file describes. Items refer to one another by index.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The nodes, each after its parent.
    pub nodes: Vec<Node>,
    /// The geometry that nodes place.
    pub meshes: Vec<Mesh>,
    /// The materials that primitives name.
    pub materials: Vec<Material>,
    /// The decoded pictures that materials' maps name, with straight alpha.
    pub images: Vec<Arc<RgbaImage>>,
    /// The parts in file order. A part's id is its index plus 1.
    pub parts: Vec<Part>,
    /// The direction that the format takes as up.
    pub up: DVec3,
    /// The cameras that nodes place, in file order.
    pub cameras: Vec<Camera>,
    /// The lights that nodes place.
    pub lights: Vec<Light>,
    /// The skeletons that nodes name.
    pub skins: Vec<Skin>,
    /// The animations, in file order.
    pub animations: Vec<Animation>,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            nodes: vec![],
            meshes: vec![],
            materials: vec![],
            images: vec![],
            parts: vec![],
            up: DVec3::Y,
            cameras: vec![],
            lights: vec![],
            skins: vec![],
            animations: vec![],
        }
    }
}
