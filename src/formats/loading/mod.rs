//! What every reader shares: choosing the format, reaching other files, decoding pictures and reporting faults.

mod context;
mod detect;
mod error;
mod file;
mod finish;
mod images;
pub mod limits;
mod listing;
pub(super) mod panics;
mod resolver;
mod uri;

use std::path::{Path, PathBuf};

pub(crate) use context::Context;
#[cfg(feature = "cli")]
pub(crate) use context::plain;
use detect::Format;
pub use detect::is_model_path;
pub use error::{LoadError, Location, Place, Warning};
pub use file::read_file;
pub(crate) use file::read_stream;
use panics::catching_panics;
pub use resolver::{FolderResolver, NoFiles, ResolveError, Resolver};

use super::paths::folder_of;
use crate::scene::Scene;

/// Which of the materials' maps are decoded. The others are left as `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum WantedMaps {
    /// No picture is read.
    None,
    /// Colour and alpha alone, which is all that unlit and Lambert shading use. No tangents are made.
    BaseColor,
    /// Every map.
    #[default]
    All,
}

/// How a model is loaded.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// The only folder from which [`load`] lets a model read other files. `None` is the model's own folder.
    pub asset_root: Option<PathBuf>,
    /// Which maps are decoded.
    pub maps: WantedMaps,
}

/// A model, and what had to be left out of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The model. Every primitive made of triangles has normals.
    pub scene: Scene,
    /// Faults that did not stop the load.
    pub warnings: Vec<Warning>,
}

/// Loads a model and the files that it names, using rayon's current pool.
pub fn load(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Loaded, LoadError> {
    load_noting(path.as_ref(), options, &|_| {})
}

/// Loads a model, and tells `note` of each file on which the result depends, just before it is read.
pub(crate) fn load_noting(
    path: &Path,
    options: &LoadOptions,
    note: &(dyn Fn(&Path) + Sync),
) -> Result<Loaded, LoadError> {
    note(path);
    let bytes = read_file(path).map_err(|cause| LoadError::Read { path: path.into(), cause })?;
    let resolver = FolderResolver::new(folder_of(path), options.asset_root.as_deref())?;
    load_bytes(&bytes, &path.to_string_lossy(), &|name: &str| resolver.read_noting(name, note), options)
}

/// Loads a model from memory. `name` appears in messages, and its extension, if any, hints at the format.
///
/// Other files come from `resolver` alone, so `options.asset_root` plays no part.
pub fn load_bytes(
    bytes: &[u8],
    name: &str,
    resolver: &dyn Resolver,
    options: &LoadOptions,
) -> Result<Loaded, LoadError> {
    load_with(name, resolver, options, |context| {
        read(detect::format_of(bytes, name).map_err(|message| context.error(message))?, bytes, context)
    })
}

/// Runs a reader, and finishes its scene.
pub(super) fn load_with(
    name: &str,
    resolver: &dyn Resolver,
    options: &LoadOptions,
    read: impl FnOnce(&mut Context) -> Result<Scene, LoadError>,
) -> Result<Loaded, LoadError> {
    let mut context = Context::new(name, resolver, options.maps);
    let scene = catching_panics(|| read(&mut context).and_then(|scene| finish::finish(scene, &mut context)))
        .map_err(|message| context.error(message))??;
    Ok(Loaded { scene, warnings: context.into_warnings() })
}

fn read(format: Format, bytes: &[u8], context: &mut Context) -> Result<Scene, LoadError> {
    match format {
        Format::Gltf => super::gltf::read(bytes, context),
        Format::Obj => super::obj::read(bytes, context),
        Format::Stl => super::stl::read(bytes, context),
        Format::Ply => super::ply::read(bytes, context),
        Format::ThreeMf => super::threemf::read(bytes, context),
    }
}
