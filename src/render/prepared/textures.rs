//! A scene's textures, each made when a frame first needs it.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::distinct;
use crate::scene::Scene;
use crate::texture::{Channel, Encoding, Texture, TextureError};

/// For each of a texture's channels: the image, its channel and their encoding.
pub type Recipe = [(usize, usize, Encoding); 4];

/// A stored first level repays its making once the frames have one pixel for about this many of its texels.
const TEXELS_FOR_A_PIXEL: u64 = 2;

#[derive(Debug)]
pub struct Textures(Vec<Slot>);

/// A texture in the two forms that give the same colours.
#[derive(Debug)]
struct Slot {
    recipe: Recipe,
    whole: OnceLock<Texture>,
    without_first_level: OnceLock<Texture>,
}

impl Textures {
    pub fn new(recipes: Vec<Recipe>) -> Self {
        let slot = |recipe| Slot { recipe, whole: OnceLock::new(), without_first_level: OnceLock::new() };
        Self(recipes.into_iter().map(slot).collect())
    }

    /// Makes the listed textures ready for frames with so many pixels in all.
    pub fn make(&self, scene: &Scene, wanted: impl Iterator<Item = usize>, pixels: u64) -> Result<(), TextureError> {
        let should_be_whole = |slot: &Slot| {
            let (width, height) = scene.images[slot.recipe[0].0].dimensions();
            width % 2 == 1 || height % 2 == 1 || u64::from(width) * u64::from(height) / TEXELS_FOR_A_PIXEL <= pixels
        };
        let is_missing = |&index: &usize| {
            let slot = &self.0[index];
            slot.whole.get().is_none() && (slot.without_first_level.get().is_none() || should_be_whole(slot))
        };
        // Threads that race here each make their own. Waiting for one could deadlock, as its work is shared out.
        distinct(wanted.filter(is_missing)).into_par_iter().with_max_len(1).filter(is_missing).try_for_each(|index| {
            let slot = &self.0[index];
            let channel = |(image, channel, encoding): (usize, _, _)| Channel {
                image: scene.images[image].clone(),
                channel,
                encoding,
            };
            if should_be_whole(slot) {
                _ = slot.whole.set(Texture::from_channels(&slot.recipe.map(channel))?);
            } else {
                _ = slot.without_first_level.set(Texture::without_first_level(slot.recipe.map(channel))?);
            }
            Ok(())
        })
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&Texture> {
        self.0[index].whole.get().or_else(|| self.0[index].without_first_level.get())
    }
}
