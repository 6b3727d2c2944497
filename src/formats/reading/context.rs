//! The state of one load, through which a reader warns, fails, fetches files and asks for pictures.

use std::fmt::Display;

use image::RgbaImage;

use super::budget::{Budget, Spent};
use super::images::{ImageRequest, ImageRequests};
use super::resolver::{Accounted, FileFault, refuse_lfs_pointer};
use super::{LoadError, Place, ResolveError, Resolver, WantedMaps, Warning, limits, uri};
use crate::scene::Scene;

type Step = Box<dyn FnOnce(&mut Scene) + Send + Sync>;

pub(crate) struct Context<'a> {
    name: &'a str,
    pub(super) files: Accounted<'a>,
    pub(super) maps: WantedMaps,
    pub(super) images: ImageRequests,
    pub(super) last_steps: Vec<Step>,
    warnings: Vec<Warning>,
    warnings_left_out: usize,
}

impl<'a> Context<'a> {
    pub(super) fn new(name: &'a str, files: Accounted<'a>, maps: WantedMaps) -> Self {
        Self {
            name,
            files,
            maps,
            images: ImageRequests::default(),
            last_steps: vec![],
            warnings: vec![],
            warnings_left_out: 0,
        }
    }

    /// Accounts for bytes that are about to be allocated, where the file's length does not bound them.
    ///
    /// On an error, give up in any way: the load then fails for lack of memory, whatever the reader returns.
    pub fn reserve(&self, bytes: impl TryInto<u64>) -> Result<(), Spent> {
        self.budget().reserve(bytes)
    }

    /// What [`reserve`](Self::reserve) draws on, for code that has no context.
    pub fn budget(&self) -> &'a Budget {
        self.files.budget
    }

    /// The model's name without its folder and extension.
    pub fn model_stem(&self) -> &str {
        std::path::Path::new(self.name).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    /// The failure of a stream that holds the model.
    pub fn read_error(&self, cause: std::io::Error) -> LoadError {
        LoadError::Read { path: self.name.into(), cause }
    }

    /// An error about the model as a whole.
    pub fn error(&self, message: impl Display) -> LoadError {
        self.error_at(Place::File, message)
    }

    /// An error at a place in the model.
    pub fn error_at(&self, place: Place, message: impl Display) -> LoadError {
        self.error_in(self.name, place, message)
    }

    /// An error at a place in another file.
    pub fn error_in(&self, file: &str, place: Place, message: impl Display) -> LoadError {
        LoadError::invalid(file, place, message)
    }

    /// Warns about the model as a whole.
    pub fn warn(&mut self, message: impl Display) {
        self.warn_at(Place::File, message);
    }

    /// Warns about a place in the model.
    pub fn warn_at(&mut self, place: Place, message: impl Display) {
        self.warn_in(self.name, place, message);
    }

    /// Warns about a place in another file.
    pub fn warn_in(&mut self, file: &str, place: Place, message: impl Display) {
        self.keep(Warning::new(file, place, message));
    }

    /// Warns that a file which the model names is of no use.
    pub fn warn_of_file(&mut self, FileFault { message, remedy }: FileFault) {
        self.keep(Warning { remedy, ..Warning::new(self.name, Place::File, message) });
    }

    /// A repeated warning is kept once.
    fn keep(&mut self, warning: Warning) {
        if limits::WARNINGS.check(self.warnings.len() + 1).is_err() {
            self.warnings_left_out += 1;
            return;
        }
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// The bytes of a file that the model names. The error reads on from the path: `"{path} {error}"`.
    pub fn fetch(&self, path: &str) -> Result<Vec<u8>, ResolveError> {
        self.files.read(path)
    }

    /// The bytes that a URI holds or names. The error begins with the file's path.
    pub fn fetch_uri(&self, uri: &str) -> Result<Vec<u8>, FileFault> {
        let bytes = uri::read(uri, &self.files).and_then(refuse_lfs_pointer);
        bytes.map_err(|fault| fault.of(uri::path(uri).unwrap_or("in a data URI".into())))
    }

    /// The index for a `TextureRef` of the picture at `path`.
    ///
    /// Pictures are fetched and decoded after the reader returns, and only those that a wanted map uses. So a
    /// reader asks for all of them whatever the options say, and leaves `Scene::images` empty.
    pub fn image_file(&mut self, path: &str) -> usize {
        self.images.named(path, || ImageRequest::File(path.into()))
    }

    /// The index for a `TextureRef` of the picture that a URI holds or names. `label` names one that it holds.
    pub fn image_uri(&mut self, label: String, uri: &str) -> usize {
        match uri::path(uri) {
            Some(path) => self.images.named(uri, || ImageRequest::Uri { label: path.into(), uri: uri.into() }),
            None => self.images.push(ImageRequest::Uri { label, uri: uri.into() }),
        }
    }

    /// The index for a `TextureRef` of a picture stored in the model. `label` names it in warnings.
    pub fn image_bytes(&mut self, label: String, encoded: Vec<u8>) -> usize {
        self.images.push(ImageRequest::Bytes { label, encoded })
    }

    /// The index for a `TextureRef` of a picture computed from others, such as colour joined with alpha.
    /// `combine` is given `None` for a source that failed, and is not called if they all did.
    pub fn image_combined(
        &mut self,
        sources: Vec<usize>,
        combine: impl Fn(&[Option<&RgbaImage>]) -> RgbaImage + Send + Sync + 'static,
    ) -> usize {
        self.images.push(ImageRequest::Combined { sources, combine: Box::new(combine) })
    }

    /// Leaves `step` until the scene has its pictures, for what a reader can decide only from their texels.
    pub fn after_decoding(&mut self, step: impl FnOnce(&mut Scene) + Send + Sync + 'static) {
        self.last_steps.push(Box::new(step));
    }

    /// The first warning, which often explains why a model came out empty.
    pub(super) fn first_warning(&self) -> Option<&Warning> {
        self.warnings.first()
    }

    pub(super) fn into_warnings(mut self) -> Vec<Warning> {
        if self.warnings_left_out > 0 {
            self.warnings.push(Warning::new(
                self.name,
                Place::File,
                format!("{} more warnings", self.warnings_left_out),
            ));
        }
        self.warnings
    }
}
