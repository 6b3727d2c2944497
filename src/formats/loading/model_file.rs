//! Opens a model by its path: a file, a ZIP archive, or a file within one.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::archive::Archive;
use super::file::{head_of_large, read_file_within, read_stream};
use super::folder::{FolderResolver, Listings, refuse_escape};
use super::package::{self, Package};
use crate::debug::short_debug;
use crate::formats::paths::is_archive_path;
use crate::formats::reading::{Accounted, Budget, LoadError, LoadOptions, NoFiles, Place, Resolver, default_memory};
use crate::formats::table::{self, ReadStream};

/// A model's bytes, and the files that it may read. [`load`](super::load) gives them to [`load_bytes`](super::load_bytes).
pub struct ModelFile {
    name: String,
    bytes: Vec<u8>,
    /// If those are only the start of a large file: the rest, and its reader.
    pub(super) stream: Option<(File, ReadStream)>,
    files: Files,
}

short_debug!(ModelFile { name; bytes });

enum Files {
    None,
    Folder(FolderResolver),
    Package(Package<'static>),
}

/// What the models of a batch share. Without it each would list its folder or its archive again.
#[derive(Default)]
pub(crate) struct FileCache {
    listings: Listings,
    last_archive: Mutex<Option<(PathBuf, Arc<Archive<'static>>)>>,
}

impl FileCache {
    fn archive(&self, path: &Path) -> io::Result<Arc<Archive<'static>>> {
        let mut last = self.last_archive.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = last.take().filter(|(known, _)| known == path).map(|(_, archive)| archive);
        let archive = kept.map_or_else(|| Archive::new(BufReader::new(File::open(path)?)).map(Arc::new), Ok)?;
        *last = Some((path.into(), archive.clone()));
        Ok(archive)
    }
}

impl ModelFile {
    /// Reads a file, the only model in a ZIP archive, or one that is named as in `download.zip/source/chair.obj`.
    pub fn open(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, LoadError> {
        refuse_escape(Self::holder_of(path.as_ref()), options)?;
        Self::open_whole(path.as_ref(), options, &Budget::new(options.memory), &FileCache::default())
    }

    /// The same for one [`load`](Self::load), which may be left to read most of the file.
    pub(crate) fn open_within(
        path: &Path,
        options: &LoadOptions,
        budget: &Budget,
        cache: &FileCache,
    ) -> Result<Self, LoadError> {
        refuse_escape(Self::holder_of(path), options)?;
        if let Some((bytes, rest)) = head_of_large(path)
            && let Some(read) = table::stream_reader(&bytes, path)
        {
            return Ok(Self {
                name: path.to_string_lossy().into(),
                bytes,
                stream: Some((rest, read)),
                files: Files::None,
            });
        }
        Self::open_whole(path, options, budget, cache)
    }

    fn open_whole(path: &Path, options: &LoadOptions, budget: &Budget, cache: &FileCache) -> Result<Self, LoadError> {
        let file = Self::holder_of(path);
        let failure = |cause| read_error(path, cause, budget);
        if is_archive_path(file) && file.is_file() {
            let member = path.strip_prefix(file).unwrap_or(path);
            match cache.archive(file) {
                Ok(archive) if !archive.is_3mf() => {
                    let (package, member, bytes) = Package::open(archive, member, budget).map_err(failure)?;
                    let name = file.join(member).to_string_lossy().into();
                    return Ok(Self { name, bytes, stream: None, files: Files::Package(package) });
                }
                Err(cause) if file != path => return Err(failure(cause)),
                // Its content tells what it is instead.
                _ => {}
            }
        }
        let bytes = read_file_within(path, budget).map_err(failure)?;
        let files = Files::Folder(FolderResolver::beside(path, options, cache.listings.clone())?);
        Ok(Self { name: path.to_string_lossy().into(), bytes, stream: None, files })
    }

    pub(super) fn is_in_package(&self) -> bool {
        matches!(self.files, Files::Package(_))
    }

    /// Reads standard input, which may read other files only from an asset root.
    pub(crate) fn from_stdin(options: &LoadOptions, budget: &Budget) -> Result<Self, LoadError> {
        let name = "standard input";
        let bytes = read_stream(io::stdin(), 0, budget).map_err(|cause| read_error(name.as_ref(), cause, budget))?;
        let folder = options.asset_root.as_deref().map(|root| FolderResolver::new(root, None)).transpose()?;
        Ok(Self { name: name.into(), bytes, stream: None, files: folder.map_or(Files::None, Files::Folder) })
    }

    /// The file on disk that holds a model: its own, or the archive in its path.
    pub(crate) fn holder_of(path: &Path) -> &Path {
        path.ancestors().skip(1).find(|file| is_archive_path(file) && file.is_file()).unwrap_or(path)
    }

    /// The model's path, which for one in an archive runs on past the archive's.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The model itself.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The model itself, to keep.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// The source of its other files.
    pub fn resolver(&self) -> &dyn Resolver {
        match &self.files {
            Files::None => &NoFiles,
            Files::Folder(folder) => folder,
            Files::Package(package) => package,
        }
    }

    /// Every other path on disk that the model refers to: used, unused, missing or blocked. Each is absolute, but may
    /// lead through links. The model is not loaded, and need not be whole.
    pub(crate) fn references(&self, options: &LoadOptions) -> Vec<PathBuf> {
        let Files::Folder(folder) = &self.files else { return vec![] };
        let files = Accounted { resolver: folder, budget: &Budget::new(options.memory) };
        table::references(&self.bytes, &self.name, &files).iter().flat_map(|path| folder.places_of(path)).collect()
    }
}

/// The paths of the models within a ZIP archive, or `None` if it cannot be opened or is a model itself.
pub(crate) fn models_in_archive(path: &Path) -> Option<Vec<PathBuf>> {
    let archive = FileCache::default().archive(path).ok().filter(|archive| !archive.is_3mf())?;
    Some(package::models_in(&archive, default_memory()))
}

pub(super) fn read_error(path: &Path, cause: io::Error, budget: &Budget) -> LoadError {
    if cause.kind() == io::ErrorKind::OutOfMemory {
        budget.refused_by_system();
    }
    budget.check(path.display()).err().unwrap_or_else(|| match cause.kind() {
        // An archive's fault is one of content, and may quote its names.
        io::ErrorKind::Other => LoadError::invalid(&path.to_string_lossy(), Place::File, cause),
        _ => LoadError::Read { path: path.into(), cause },
    })
}
