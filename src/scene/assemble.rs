//! Makes one scene of several.

use std::collections::HashMap;

use glam::DMat4;

use super::{LocalTransform, Material, Node, Scene};

/// One model in an [assembled](Scene::assemble) scene.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    /// What is placed.
    pub model: &'a Scene,
    /// Where it stands.
    pub world_from_model: DMat4,
    /// An id for all of its parts.
    pub id: Option<u32>,
}

impl Scene {
    /// A scene of many models, and for each the node that carries it. Members that borrow the same model share its
    /// meshes, and are drawn as instances.
    pub fn assemble(members: &[Member]) -> (Self, Vec<usize>) {
        let up = members.iter().find(|member| !member.model.meshes.is_empty()).map(|member| member.model.up);
        let (mut scene, mut first_meshes) = (Self::default(), HashMap::new());
        let add = |&Member { model, world_from_model, id }: &Member| {
            let first_mesh =
                *first_meshes.entry(std::ptr::from_ref(model)).or_insert_with(|| scene.take_assets(&mut model.clone()));
            let (carrier, first_part) = (scene.nodes.len(), scene.parts.len());
            scene.nodes.push(Node { transform: LocalTransform::Matrix(world_from_model), ..Node::default() });
            scene.add_nodes(model.without_assets(), first_mesh, Some(carrier));
            scene.parts[first_part..].iter_mut().for_each(|part| part.id = id.or(part.id));
            carrier
        };
        let carriers = members.iter().map(add).collect();
        scene.up = up.unwrap_or(scene.up);
        (scene, carriers)
    }

    /// Adds all of another scene, in its own coordinates. Its parts follow this scene's, and the first scene with any
    /// nodes decides which way is up.
    pub fn append(&mut self, mut other: Scene) {
        if self.nodes.is_empty() {
            self.up = other.up;
        }
        let first_mesh = self.take_assets(&mut other);
        self.add_nodes(other, first_mesh, None);
    }

    /// Takes another scene's meshes, materials and images, and returns the index of the first mesh.
    fn take_assets(&mut self, other: &mut Scene) -> usize {
        for primitive in other.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
            shift(&mut primitive.material, self.materials.len());
        }
        for map in other.materials.iter_mut().flat_map(Material::maps_mut).flatten() {
            map.image += self.images.len();
        }
        let first_mesh = self.meshes.len();
        self.meshes.append(&mut other.meshes);
        self.materials.append(&mut other.materials);
        self.images.append(&mut other.images);
        first_mesh
    }

    fn without_assets(&self) -> Self {
        Self {
            meshes: vec![],
            materials: vec![],
            images: vec![],
            nodes: self.nodes.clone(),
            parts: self.parts.clone(),
            up: self.up,
            cameras: self.cameras.clone(),
            lights: self.lights.clone(),
            skins: self.skins.clone(),
            animations: self.animations.clone(),
        }
    }

    /// Takes the rest of a scene whose meshes are here from `first_mesh` on. Its roots get `parent`.
    fn add_nodes(&mut self, mut other: Scene, first_mesh: usize, parent: Option<usize>) {
        for node in &mut other.nodes {
            shift(&mut node.parent, self.nodes.len());
            node.parent = node.parent.or(parent);
            shift(&mut node.mesh, first_mesh);
            shift(&mut node.camera, self.cameras.len());
            shift(&mut node.light, self.lights.len());
            shift(&mut node.skin, self.skins.len());
            node.part += self.parts.len();
        }
        let joints = other.skins.iter_mut().flat_map(|skin| &mut skin.joints).map(|joint| &mut joint.node);
        let channels = other.animations.iter_mut().flat_map(|animation| &mut animation.channels);
        joints.chain(channels.map(|channel| &mut channel.node)).for_each(|node| *node += self.nodes.len());
        self.nodes.extend(other.nodes);
        self.parts.extend(other.parts);
        self.cameras.extend(other.cameras);
        self.lights.extend(other.lights);
        self.skins.extend(other.skins);
        self.animations.extend(other.animations);
    }
}

fn shift(index: &mut Option<usize>, by: usize) {
    *index = index.map(|index| index + by);
}
