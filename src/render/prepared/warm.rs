//! Makes what a frame is about to need: batches, textures, clusters and edge lists.

use std::sync::atomic::Ordering::Relaxed;

use super::PreparedScene;
use crate::parallel;
use crate::render::assets::{SharedMaterial, distinct, warm_clusters, warm_textures};
use crate::render::error::RenderError;
use crate::render::look::{Edges, Look, Shading};
use crate::scene::AlphaMode;

impl PreparedScene {
    /// Makes the textures, clusters and edge lists that a look needs at a size in pixels.
    ///
    /// A frame does so itself. Call this before drawing on threads of your own, or each may repeat the work.
    pub fn prepare_for(&self, look: &Look, size: [u32; 2]) -> Result<(), RenderError> {
        self.warm(Some(look), size, 1)
    }

    /// The same for so many frames. With no look, they need only the shape, with its cut-outs and clear parts.
    pub(in crate::render) fn warm(
        &self,
        look: Option<&Look>,
        [width, height]: [u32; 2],
        frames: usize,
    ) -> Result<(), RenderError> {
        let list = self.list();
        let frames = frames.max(self.frames_to_come.swap(0, Relaxed));
        let maps = |material: &'_ SharedMaterial| match look {
            Some(look) if look.shading == Shading::Pbr => material.maps().all.len(),
            None if material.material().alpha_mode == AlphaMode::Opaque => 0,
            _ => material.maps().only_base().len(),
        };
        list.warm_batches(frames)?;
        let materials = list.batched().iter().flat_map(|group| &list.materials[group.materials.clone()]);
        let used = materials.flatten().flat_map(|material| &material.maps().all[..maps(material)]);
        warm_textures(used.map(|map| &*map.texture), u64::from(width) * u64::from(height), frames)?;
        let unjoined = list.batched().iter().filter(|group| group.mesh.ranges.is_none());
        warm_clusters(
            unjoined.map(|group| (&group.mesh.clustering, group.mesh.drawn(), group.instances.len())),
            frames,
        )?;

        if look.is_some_and(|look| look.edges != Edges::None) {
            let meshes = distinct(list.groups.iter().map(|group| &*group.mesh));
            let primitives =
                meshes.into_iter().flat_map(|mesh| (0..mesh.drawn().primitives.len()).map(move |index| (mesh, index)));
            let lacking: Vec<_> = primitives.filter(|(mesh, index)| !mesh.has_edge_list(*index)).collect();
            parallel::for_each(lacking, |(mesh, index)| _ = mesh.edge_list(index));
        }
        Ok(())
    }
}
