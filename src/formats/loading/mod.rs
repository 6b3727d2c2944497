//! From a path or bytes to a reader: files, folders and ZIP archives, and which other files a model may read.

mod archive;
mod file;
mod folder;
mod listing;
mod model_file;
mod package;
mod search;

use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use archive::Archive;
pub use folder::FolderResolver;
pub use model_file::ModelFile;
pub(crate) use model_file::{FileCache, models_in_archive};
use package::Package;

use super::paths::{has_extension, is_archive_path};
use super::reading::{Accounted, Budget, LoadError, LoadOptions, Loaded, Resolver, WantedMaps, run_reader};
use super::table;

/// Loads a model and the files that it names, using rayon's current pool.
///
/// A ZIP archive stands for the only model in it, and `download.zip/source/chair.obj` names one of several.
pub fn load(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Loaded, LoadError> {
    let budget = Budget::new(options.memory);
    ModelFile::open_within(path.as_ref(), options, &budget, &FileCache::default())?.load(options.maps, &budget)
}

/// Loads a model, and first tells `note` of its file and of its [references](ModelFile::references).
#[cfg(feature = "cli")]
pub(crate) fn load_noting(
    path: &Path,
    options: &LoadOptions,
    note: &(dyn Fn(&Path) + Sync),
) -> Result<Loaded, LoadError> {
    note(ModelFile::holder_of(path));
    let budget = Budget::new(options.memory);
    let file = ModelFile::open_within(path, options, &budget, &FileCache::default())?;
    file.references(options).iter().for_each(|path| note(path));
    file.load(options.maps, &budget)
}

/// Loads a model from memory. `name` appears in messages, and its extension, if any, hints at the format.
///
/// Other files come from `resolver` alone, or from the archive alone if the bytes are a ZIP archive. So
/// `options.asset_root` and `options.collection` play no part.
pub fn load_bytes(
    bytes: &[u8],
    name: &str,
    resolver: &dyn Resolver,
    options: &LoadOptions,
) -> Result<Loaded, LoadError> {
    let budget = Budget::new(options.memory);
    budget.reserve(bytes.len()).or_else(|_| budget.check(name))?;
    load_model_or_archive(bytes, name, resolver, options.maps, &budget)
}

impl ModelFile {
    /// `budget` is the one with which the file was opened.
    pub(crate) fn load(&self, maps: WantedMaps, budget: &Budget) -> Result<Loaded, LoadError> {
        if let Some((rest, read)) = &self.stream {
            let files = Accounted { resolver: self.resolver(), budget };
            return run_reader(self.name(), files, maps, &|context| read(&mut self.bytes().chain(rest), context));
        }
        // Unpacking a package's member again would start its limits afresh.
        let load = if self.is_in_package() { load_model } else { load_model_or_archive };
        load(self.bytes(), self.name(), self.resolver(), maps, budget)
    }
}

fn load_model_or_archive(
    bytes: &[u8],
    name: &str,
    resolver: &dyn Resolver,
    maps: WantedMaps,
    budget: &Budget,
) -> Result<Loaded, LoadError> {
    // A 3MF file is a ZIP archive too. Its reader has the better words for one that is named so and broken.
    let may_be_package = bytes.starts_with(b"PK") && !has_extension(name.as_ref(), &["3mf"]);
    let failure = |cause| model_file::read_error(name.as_ref(), cause, budget);
    match may_be_package.then(|| Archive::new(Cursor::new(bytes))) {
        Some(Ok(archive)) if !archive.is_3mf() => {
            let (package, member, bytes) = Package::open(Arc::new(archive), Path::new(""), budget).map_err(failure)?;
            load_model(&bytes, &Path::new(name).join(member).to_string_lossy(), &package, maps, budget)
        }
        Some(Err(cause)) if is_archive_path(name.as_ref()) => Err(failure(cause)),
        _ => load_model(bytes, name, resolver, maps, budget),
    }
}

fn load_model(
    bytes: &[u8],
    name: &str,
    resolver: &dyn Resolver,
    maps: WantedMaps,
    budget: &Budget,
) -> Result<Loaded, LoadError> {
    run_reader(name, Accounted { resolver, budget }, maps, &|context| {
        let format = table::format_of(bytes, name.as_ref()).map_err(|message| context.error(message))?;
        (format.read)(bytes, context)
    })
}
