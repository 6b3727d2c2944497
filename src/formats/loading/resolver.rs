//! Finds the files that a model names, without letting it out of its folder.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::listing::Listing;
use super::{LoadError, limits, read_file};

/// Where downloads keep the pictures that a model names without a folder.
const PICTURE_FOLDERS: [&str; 3] = ["textures", "maps", "images"];

/// Supplies the buffers, material libraries and pictures that a model names. Closures are resolvers too.
pub trait Resolver: Sync {
    /// The bytes of `path`, which is relative to the model and untrusted. URI escapes are already decoded.
    fn read(&self, path: &str) -> Result<Vec<u8>, ResolveError>;
}

impl<F: Fn(&str) -> Result<Vec<u8>, ResolveError> + Sync> Resolver for F {
    fn read(&self, path: &str) -> Result<Vec<u8>, ResolveError> {
        self(path)
    }
}

/// Why a file was not supplied. Each message reads on from the file's path.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ResolveError {
    /// There is no such file.
    #[error("was not found")]
    Missing,
    /// The path leads out of the allowed folder.
    #[error("is outside the folder that the model may read; allow a wider one with --asset-root")]
    Blocked,
    /// The path is a URL.
    #[error("is a URL, which is never fetched; put the file beside the model or in --asset-root")]
    Remote,
    /// The file exists but could not be read.
    #[error("cannot be read: {0}")]
    Io(std::io::Error),
}

impl From<std::io::Error> for ResolveError {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::NotFound { Self::Missing } else { Self::Io(error) }
    }
}

/// Supplies nothing, for a model that must be complete in itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoFiles;

impl Resolver for NoFiles {
    fn read(&self, _path: &str) -> Result<Vec<u8>, ResolveError> {
        Err(ResolveError::Missing)
    }
}

/// Reads regular files inside one folder, after following links.
///
/// A path that another computer wrote still finds its file: either slash separates, a name may be spelled in another
/// way, and leading folders are dropped one by one until the rest is found beside the model or in the root.
#[derive(Debug)]
pub struct FolderResolver {
    folder: PathBuf,
    root: PathBuf,
    /// Kept so that many misses cost one listing.
    listings: Mutex<HashMap<PathBuf, Listing>>,
}

impl FolderResolver {
    /// Resolves paths from `folder` and confines them to `asset_root`, or to `folder` if there is none.
    pub fn new(folder: &Path, asset_root: Option<&Path>) -> Result<Self, LoadError> {
        let real = |path: &Path| path.canonicalize().map_err(|cause| LoadError::Read { path: path.into(), cause });
        Ok(Self { folder: real(folder)?, root: real(asset_root.unwrap_or(folder))?, listings: Mutex::default() })
    }

    /// The real path of a regular file. Nothing outside the root is opened or listed.
    fn locate(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        let path = without_dots(path);
        let mut real = self.root.clone();
        for name in path.strip_prefix(&self.root).map_err(|_| ResolveError::Blocked)? {
            let respelled = |_| self.entry_in_any_spelling(&real, &name.to_string_lossy())?.canonicalize().ok();
            real = real.join(name).canonicalize().map_or_else(respelled, Some).ok_or(ResolveError::Missing)?;
            if !real.starts_with(&self.root) {
                return Err(ResolveError::Blocked);
            }
        }
        if real.is_file() { Ok(real) } else { Err(ResolveError::Missing) }
    }

    fn entry_in_any_spelling(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        Some(folder.join(listings.entry(folder.into()).or_insert_with(|| Listing::new(folder)).find(name)?))
    }

    /// Reads a file, after telling `note` where it is or, if it is missing, where it was expected.
    pub(super) fn read_noting(&self, path: &str, note: impl Fn(&Path)) -> Result<Vec<u8>, ResolveError> {
        limits::PATH_BYTES.check(path.len()).map_err(|message| ResolveError::Io(std::io::Error::other(message)))?;
        let path = path.replace('\\', "/");
        let path = path.strip_prefix("file://").unwrap_or(&path);
        let as_written =
            if path.contains("://") { Err(ResolveError::Remote) } else { self.locate(&self.folder.join(path)) };
        let found = as_written.or_else(|fault| {
            let names: Vec<_> = path.split(['/', ':']).filter(|name| !matches!(*name, "" | "." | "..")).collect();
            let tails = (0..names.len()).map(|first| names[first..].join("/"));
            let places = tails.flat_map(|tail| [self.folder.join(&tail), self.root.join(&tail)]);
            let gathered =
                names.last().into_iter().flat_map(|name| PICTURE_FOLDERS.map(|f| self.folder.join(f).join(name)));
            places.chain(gathered).find_map(|place| self.locate(&place).ok()).ok_or(fault)
        });
        match &found {
            Ok(file) => note(file),
            Err(ResolveError::Missing) => note(&without_dots(&self.folder.join(path))),
            Err(_) => {}
        }
        read_file(&found?).map_err(ResolveError::Io)
    }
}

impl Resolver for FolderResolver {
    fn read(&self, path: &str) -> Result<Vec<u8>, ResolveError> {
        self.read_noting(path, |_| {})
    }
}

/// Works out `..` from the text alone, as a URI does.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(component),
        }
    }
    plain
}
