//! Meshes, materials, nodes, lights and animation, as plain data.

mod material;
mod mesh;
mod node;
pub(crate) mod normals;
pub mod shapes;

use std::sync::Arc;

use glam::DVec3;
use image::RgbaImage;

pub use material::{AlphaMode, Map, Material};
pub use mesh::{Mesh, Primitive, PrimitiveKind};
pub use node::{LocalTransform, Node, Part};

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
}

impl Default for Scene {
    fn default() -> Self {
        Self { nodes: vec![], meshes: vec![], materials: vec![], images: vec![], parts: vec![], up: DVec3::Y }
    }
}
