//! A scene's textures, each made when a frame first needs it.

use std::sync::OnceLock;

use rayon::prelude::*;

use crate::scene::Scene;
use crate::texture::{Channel, Encoding, Texture, TextureError};

/// For each of a texture's channels: the image, its channel and their encoding.
pub type Recipe = [(usize, usize, Encoding); 4];

#[derive(Debug)]
pub struct Textures(Vec<(Recipe, OnceLock<Texture>)>);

impl Textures {
    pub fn new(recipes: Vec<Recipe>) -> Self {
        Self(recipes.into_iter().map(|recipe| (recipe, OnceLock::new())).collect())
    }

    /// Makes those of the listed textures that are missing.
    pub fn make(&self, scene: &Scene, wanted: impl Iterator<Item = usize>) -> Result<(), TextureError> {
        let mut missing: Vec<_> = wanted.filter(|&index| self.get(index).is_none()).collect();
        missing.sort_unstable();
        missing.dedup();
        missing.into_par_iter().try_for_each(|index| {
            // Threads that race here each make their own. Waiting for one could deadlock, as its work is shared out.
            let (recipe, slot) = &self.0[index];
            if slot.get().is_none() {
                let channels =
                    recipe.map(|(image, channel, encoding)| Channel { image: &scene.images[image], channel, encoding });
                _ = slot.set(Texture::from_channels(channels)?);
            }
            Ok(())
        })
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&Texture> {
        self.0[index].1.get()
    }
}
