//! From primitives to triangles on the sub-pixel grid, and from those to tiles.
//!
//! Bins hold only primitives' numbers. A tile runs the same assembly again for what is in its bin, which costs less
//! than carrying vertices through memory, and lets it skip hidden clusters before any vertex is touched.

mod assemble;
mod bin;
mod clip;
mod cull;
mod expand;
mod primitives;
mod queue;
mod shared;
mod vertices;

pub use assemble::{Assembler, Numbers};
pub use bin::{Bin, Binner, Item, Tally};
pub use clip::corner as clip_corner;
pub use queue::{PrimitiveRef, Queue, Triangles, doubled_area};
pub use vertices::{BLOCKS, clip_position};
