//! Loads a job's models, and keeps its outputs from replacing the files that they name.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use image::DynamicImage;
use rayon::prelude::*;

use super::existing::ExistingOutputs;
use super::plan::Task;
use super::{Job, JobError, Listener};
use crate::formats::paths::{folder_of, is_stream};
use crate::formats::{self, FolderResolver, LoadError, LoadOptions, Loaded, NoFiles, Resolver, WantedMaps};
use crate::golden::{self, GoldenError};
use crate::render::{Environment, Shading, Shot};
use crate::scene::Scene;

/// Loads models as one scene. `-` is standard input, which may read other files only from an asset root.
pub fn load_models(models: &[PathBuf], options: &LoadOptions) -> Result<Loaded, JobError> {
    load_all(models, options, &ExistingOutputs::default())
}

/// Reads an equirectangular picture of the surroundings, such as an HDR or EXR file. One that is to be a backdrop
/// keeps its [detail](Environment::with_detail).
pub fn load_environment(path: &Path, is_backdrop: bool) -> Result<Environment, JobError> {
    let picture = golden::open(path).map_err(|error| match error {
        GoldenError::Read { path, reason } => JobError::name(path, reason),
        other => JobError::name(path, other),
    })?;
    let prepared = match picture {
        DynamicImage::ImageRgb32F(picture) if is_backdrop => Environment::with_detail(&picture),
        DynamicImage::ImageRgba32F(picture) if is_backdrop => Environment::with_detail(&picture),
        DynamicImage::ImageRgb32F(picture) => Environment::new(&picture),
        DynamicImage::ImageRgba32F(picture) => Environment::new(&picture),
        _ => return Err(JobError::name(path, "an environment must hold linear light, as an HDR or EXR file does")),
    };
    prepared.map_err(|error| JobError::name(path, error))
}

impl Job {
    /// Loads and prepares a task's scene.
    pub(super) fn open(&self, task: &Task, listener: Listener) -> Result<Shot, JobError> {
        let scene = self.load(task, listener)?;
        Shot::new(scene, &self.settings).map_err(|fault| task.failure(fault))
    }

    /// Loads a task's scene with only the maps that its shading uses, and reports what is amiss.
    pub(super) fn load(&self, task: &Task, listener: Listener) -> Result<Scene, JobError> {
        let (existing, mut options) = (ExistingOutputs::outputs_of(std::slice::from_ref(task)), self.load_options());
        // A map that is not read could not be told from an earlier output.
        if self.settings.look.shading != Shading::Pbr && !could_read(task, &options, &existing) {
            options.maps = WantedMaps::BaseColor;
        }
        let Loaded { scene, warnings } = load_all(&task.models, &options, &existing)?;
        warnings.iter().try_for_each(|warning| self.warn(warning.to_string(), listener))?;
        let motion = &self.settings.motion;
        if motion.start_seconds.is_some() && motion.animation.is_none() && scene.animations.is_empty() {
            let model = task.models[0].display();
            self.warn(format!("{model}: there is no animation, so the time changes nothing"), listener)?;
        }
        Ok(scene)
    }

    /// Refuses a batch in which one model's output would replace a file that another reads.
    pub(super) fn check_shared_assets(&self, tasks: &[Task]) -> Result<(), JobError> {
        let (existing, options) = (ExistingOutputs::outputs_of(tasks), self.load_options());
        // A stream can be read only once.
        let mut suspects =
            tasks.iter().filter(|task| could_read(task, &options, &existing) && task.models[0].is_file());
        suspects.try_for_each(|task| match load_all(&task.models, &options, &existing) {
            Err(clash @ JobError::Name { .. }) => Err(clash),
            // Other faults are reported in the model's own turn.
            _ => Ok(()),
        })
    }

    fn load_options(&self) -> LoadOptions {
        LoadOptions { asset_root: self.asset_root.clone(), maps: WantedMaps::All }
    }
}

fn could_read(task: &Task, options: &LoadOptions, existing: &ExistingOutputs) -> bool {
    task.models.iter().any(|model| existing.is_open_to(model, root_of(model, options)))
}

fn load_all(models: &[PathBuf], options: &LoadOptions, existing: &ExistingOutputs) -> Result<Loaded, JobError> {
    let each: Vec<_> = models.par_iter().with_max_len(1).map(|model| load_one(model, options, existing)).collect();
    let mut each = each.into_iter();
    let mut whole = each.next().ok_or(JobError::NoModels)??;
    for loaded in each {
        let Loaded { scene, warnings } = loaded?;
        whole.scene.append(scene);
        whole.warnings.extend(warnings);
    }
    Ok(whole)
}

fn load_one(model: &Path, options: &LoadOptions, existing: &ExistingOutputs) -> Result<Loaded, JobError> {
    let root = root_of(model, options);
    if !is_stream(model) && !existing.is_open_to(model, root) {
        return Ok(formats::load(model, options)?);
    }
    let name = if is_stream(model) { "standard input".into() } else { model.to_string_lossy() };
    let bytes = (if is_stream(model) { formats::read_stream(io::stdin(), 0) } else { formats::read_file(model) })
        .map_err(|cause| LoadError::Read { path: name.as_ref().into(), cause })?;
    let folder = if is_stream(model) { options.asset_root.as_deref() } else { Some(folder_of(model)) };
    let files = folder.map(|folder| FolderResolver::new(folder, Some(root))).transpose()?;

    let clash = OnceLock::new();
    let watchful = |path: &str| {
        let found = files.as_ref().map_or_else(|| NoFiles.read(path), |files| files.read(path))?;
        if let Some(name) = existing.holder_of(&found, root) {
            clash.get_or_init(|| name);
        }
        Ok(found)
    };
    let loaded = formats::load_bytes(&bytes, &name, &watchful, options);
    clash.get().map_or_else(|| Ok(loaded?), |name| Err(JobError::replaces_input(name)))
}

fn root_of<'a>(model: &'a Path, options: &'a LoadOptions) -> &'a Path {
    options.asset_root.as_deref().unwrap_or(folder_of(model))
}
