//! Light from a picture of the surroundings.

use std::sync::Arc;

use image::Rgba32FImage;

use super::RenderError;

/// A picture of the surroundings, ready to light a scene. Clones share it.
#[derive(Clone, Debug, PartialEq)]
pub struct Environment(Arc<Rgba32FImage>);

impl Environment {
    /// Prepares an equirectangular picture in linear light.
    pub fn new(picture: &Rgba32FImage) -> Result<Self, RenderError> {
        Ok(Self(Arc::new(picture.clone())))
    }
}
