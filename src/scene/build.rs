//! Puts scenes together, by hand or from other scenes.

use std::sync::Arc;

use glam::{DMat4, Vec3};
use image::RgbaImage;

use super::{LocalTransform, Material, Mesh, Node, Part, Primitive, Scene};

impl Scene {
    /// Adds a picture and returns its index, for a [`Map`](super::Map).
    pub fn add_image(&mut self, image: impl Into<Arc<RgbaImage>>) -> usize {
        push(&mut self.images, image.into())
    }

    /// Adds a material and returns its index, for a [`Primitive`].
    pub fn add_material(&mut self, material: Material) -> usize {
        push(&mut self.materials, material)
    }

    /// Adds a mesh or a lone primitive and returns its index. It is not drawn until it is placed.
    pub fn add_mesh(&mut self, mesh: impl Into<Mesh>) -> usize {
        push(&mut self.meshes, mesh.into())
    }

    /// Draws a mesh as a new part, named after the mesh, and returns the index of its node.
    pub fn place(&mut self, mesh: usize, world_from_local: DMat4) -> usize {
        let name = self.meshes.get(mesh).map(|mesh| mesh.name.clone()).unwrap_or_default();
        let part = push(&mut self.parts, Part { name: name.clone() });
        let transform = LocalTransform::Matrix(world_from_local);
        push(&mut self.nodes, Node { name, transform, mesh: Some(mesh), part, ..Node::default() })
    }

    /// Adds all of another scene, in its own coordinates. Its part ids follow this scene's, and the first scene with
    /// any nodes decides which way is up.
    pub fn append(&mut self, mut other: Scene) {
        let shift = |index: &mut Option<usize>, by: usize| *index = index.map(|index| index + by);
        for node in &mut other.nodes {
            shift(&mut node.parent, self.nodes.len());
            shift(&mut node.mesh, self.meshes.len());
            shift(&mut node.camera, self.cameras.len());
            shift(&mut node.light, self.lights.len());
            shift(&mut node.skin, self.skins.len());
            node.part += self.parts.len();
        }
        for primitive in other.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
            shift(&mut primitive.material, self.materials.len());
        }
        for map in other.materials.iter_mut().flat_map(Material::maps_mut).flatten() {
            map.image += self.images.len();
        }
        let joints = other.skins.iter_mut().flat_map(|skin| &mut skin.joints).map(|joint| &mut joint.node);
        let channels = other.animations.iter_mut().flat_map(|animation| &mut animation.channels);
        joints.chain(channels.map(|channel| &mut channel.node)).for_each(|node| *node += self.nodes.len());

        let Scene { nodes, meshes, materials, images, parts, up, cameras, lights, skins, animations } = other;
        if self.nodes.is_empty() {
            self.up = up;
        }
        self.nodes.extend(nodes);
        self.meshes.extend(meshes);
        self.materials.extend(materials);
        self.images.extend(images);
        self.parts.extend(parts);
        self.cameras.extend(cameras);
        self.lights.extend(lights);
        self.skins.extend(skins);
        self.animations.extend(animations);
    }

    /// A scene of one mesh or primitive, at the origin.
    pub fn from_mesh(mesh: impl Into<Mesh>) -> Self {
        let mut scene = Self::default();
        let mesh = scene.add_mesh(mesh);
        scene.place(mesh, DMat4::IDENTITY);
        scene
    }
}

fn push<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

impl From<Primitive> for Mesh {
    fn from(primitive: Primitive) -> Self {
        Self { primitives: vec![primitive], ..Self::default() }
    }
}

impl Primitive {
    /// Indexed triangles with no other attribute and no material.
    pub fn from_triangles(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self { positions, indices: Some(triangles.into_flattened()), ..Self::default() }
    }
}
