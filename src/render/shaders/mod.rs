//! The built-in shaders.

mod anisotropy;
mod brdf;
mod extensions;
mod glass;
mod inputs;
mod iridescence;
mod matte;
mod occlusion;
mod page;
mod pbr;
mod refraction;
mod scalars;
pub mod shadow;
mod surface;
mod tone;
mod view;

pub use extensions::is_layered;
pub use glass::Role;
pub use matte::Matte;
pub use occlusion::OcclusionMap;
pub use page::Behind;
pub use pbr::{Case, Pbr};
pub use refraction::{Beyond, Peel};
pub use scalars::{ColorAndScalars, ScalarVaryings};
pub use surface::{Surface, Uvs, VertexColor};
pub use view::{Scalars, View};
