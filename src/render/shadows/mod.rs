//! Shadows on the model and on the ground, from depth maps drawn afresh for each frame.

mod blur;
mod cast;
mod ground;
mod key;

pub use cast::Spares;
pub use ground::Ground;
pub use key::Shadow;
