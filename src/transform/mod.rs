//! Placing things in space and looking at them.

mod placement;

pub use placement::Transform;
