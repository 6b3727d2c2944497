//! The models that the keys step through.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::formats::is_model_path;
use crate::formats::paths::is_stream;
use crate::job::models_in;

/// At least one model, and the one that is wanted now.
pub struct Files {
    paths: Vec<PathBuf>,
    index: usize,
}

impl Files {
    /// A folder stands for the models in it. A lone file brings the models beside it.
    pub fn new(arguments: &[PathBuf]) -> anyhow::Result<Self> {
        let mut paths = vec![];
        for argument in arguments {
            if is_stream(argument) {
                ensure!(arguments.len() == 1, "standard input can be read only once, so it must be the only model");
                paths.push(argument.clone());
            } else if argument.metadata().with_context(|| format!("cannot read {}", argument.display()))?.is_dir() {
                paths.extend(models_in(argument)?.into_iter().map(|(path, _)| path));
            } else {
                paths.push(argument.clone());
            }
        }
        let mut index = 0;
        if let [lone] = arguments
            && !is_stream(lone)
            && lone.is_file()
        {
            paths.extend(neighbours(lone));
            paths.sort();
            index = paths.partition_point(|path| path < lone);
        }
        Ok(Self { paths, index })
    }

    pub fn current(&self) -> &Path {
        &self.paths[self.index]
    }

    /// Moves on or back, from either end to the other, and tells whether that is another file.
    pub fn step(&mut self, by: isize) -> bool {
        self.index = (self.index as isize + by).rem_euclid(self.paths.len() as isize) as usize;
        self.paths.len() > 1
    }

    /// The file's name, with its place among the others.
    pub fn label(&self) -> String {
        let path = self.current();
        let name = if is_stream(path) { "standard input".as_ref() } else { path.file_name().unwrap_or_default() };
        match self.paths.len() {
            1 => name.display().to_string(),
            count => format!("{} ({}/{count})", name.display(), self.index + 1),
        }
    }
}

/// The other models in a file's folder. One that cannot be listed has none.
fn neighbours(file: &Path) -> impl Iterator<Item = PathBuf> {
    let names = file.with_file_name(".").read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    let shown = names.filter(|name| !name.as_encoded_bytes().starts_with(b"."));
    shown
        .map(|name| file.with_file_name(name))
        .filter(move |path| path != file && is_model_path(path) && path.is_file())
}
