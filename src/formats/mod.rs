//! A module per model format, bytes in and [`Scene`](crate::scene::Scene) out.
//!
//! Each reader is a `fn read(bytes, &mut Context) -> Result<Scene, LoadError>`. What they share is in `loading`.

mod gltf;
mod loading;
mod meshes;
mod obj;
mod ply;
mod stl;
mod threemf;
pub mod write;

#[cfg(feature = "cli")]
pub(crate) use loading::load_noting;
pub use loading::{
    FolderResolver, LoadError, LoadOptions, Loaded, Location, Maps, NoFiles, Place, ResolveError, Resolver, Warning,
    is_model_path, limits, load, load_bytes,
};
