//! Outputs that exist already, any of which may really be a texture of one of the models.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::has_extension;
use super::plan::{Task, identity};

/// The files that some tasks would replace.
#[derive(Default)]
pub struct ExistingOutputs {
    /// Each one's name as it was given, by its real path.
    names: BTreeMap<PathBuf, PathBuf>,
    by_length: HashMap<u64, Vec<PathBuf>>,
}

impl ExistingOutputs {
    pub fn outputs_of(tasks: &[Task]) -> Self {
        let mut existing = Self::default();
        for output in tasks.iter().flat_map(|task| &task.outputs) {
            // The number of frames may not be known yet, so numbered files count while they run on from 0 or 1.
            for frame in 0..if output.is_numbered { u32::MAX } else { 1 } {
                let name = output.path_of(frame, 1);
                match fs::metadata(&name).ok().filter(fs::Metadata::is_file) {
                    Some(found) => existing.add(name, found.len()),
                    None if frame > 0 => break,
                    None => {}
                }
            }
        }
        existing
    }

    fn add(&mut self, name: PathBuf, length: u64) {
        let real = identity(&name);
        self.by_length.entry(length).or_default().push(real.clone());
        self.names.insert(real, name);
    }

    /// Whether a model that may read from `root` could reach one of the files.
    pub fn is_open_to(&self, model: &Path, root: &Path) -> bool {
        if self.names.is_empty() || has_extension(model, &["stl", "3mf"]) {
            return false;
        }
        let root = identity(root);
        let mut from_root = self.names.range::<Path, _>((Bound::Included(root.as_path()), Bound::Unbounded));
        from_root.next().is_some_and(|(real, _)| real.starts_with(&root))
    }

    /// The file within `root` that holds these bytes. A model can spell a path in many ways, so content tells best.
    pub fn holder_of(&self, bytes: &[u8], root: &Path) -> Option<&Path> {
        let (as_long, root) = (self.by_length.get(&(bytes.len() as u64))?, identity(root));
        let real =
            as_long.iter().find(|real| real.starts_with(&root) && fs::read(real).is_ok_and(|own| own == bytes))?;
        Some(&self.names[real])
    }
}
