//! Why a scene could not be drawn.

use crate::pipeline::PipelineError;
use crate::scene::SceneError;
use crate::texture::TextureError;

/// Why a scene could not be prepared or drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The scene's indices or lengths are wrong.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// A map could not become a texture.
    #[error(transparent)]
    Texture(#[from] TextureError),
    /// The framebuffer or a setting is not usable.
    #[error(transparent)]
    Pipeline(#[from] PipelineError),
}
