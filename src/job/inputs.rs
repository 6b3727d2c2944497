//! Loads a job's models, and keeps its outputs from replacing the files that they name.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rayon::prelude::*;

use super::plan::{Task, identity};
use super::{Job, JobError, Listener};
use crate::formats::{self, FolderResolver, LoadError, LoadOptions, Loaded, Maps, NoFiles, Resolver, limits};
use crate::render::{Environment, Shading, Shot};
use crate::scene::Scene;

/// Loads models as one scene. `-` is standard input, which may read other files only from an asset root.
pub fn load_models(models: &[PathBuf], options: &LoadOptions) -> Result<Loaded, JobError> {
    load_all(models, options, &[])
}

/// Reads an equirectangular picture of the surroundings, such as an HDR or EXR file.
pub fn load_environment(path: &Path) -> Result<Environment, JobError> {
    let picture = crate::golden::open(path).map_err(|error| match error {
        crate::golden::GoldenError::Read { path, reason } => JobError::name(path, reason),
        other => JobError::name(path, other),
    })?;
    if picture.color().bytes_per_pixel() / picture.color().channel_count() < 4 {
        return Err(JobError::name(path, "an environment must hold linear light, as an HDR or EXR file does"));
    }
    Environment::new(&picture.into_rgba32f()).map_err(|error| JobError::name(path, error))
}

pub(super) fn is_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

impl Job {
    /// Loads and prepares a task's scene.
    pub(super) fn open(&self, task: &Task, listener: Listener) -> Result<Shot, JobError> {
        let scene = self.load(task, listener)?;
        Shot::new(scene, &self.settings).map_err(|fault| task.failure(fault))
    }

    /// Loads a task's scene with only the maps that its shading uses, and reports what is amiss.
    pub(super) fn load(&self, task: &Task, listener: Listener) -> Result<Scene, JobError> {
        let standing = self.within_reach(task, &standing_outputs(std::slice::from_ref(task)));
        // A map that is not read could not be told from an earlier output.
        let maps = if self.settings.look.shading == Shading::Pbr || !standing.is_empty() {
            Maps::All
        } else {
            Maps::BaseColor
        };
        let options = LoadOptions { asset_root: self.asset_root.clone(), maps };
        let Loaded { scene, warnings } = load_all(&task.models, &options, &standing)?;
        warnings.iter().try_for_each(|warning| self.warn(warning.to_string(), listener))?;
        if self.settings.motion.start_seconds.is_some()
            && self.settings.motion.animation.is_none()
            && scene.animations.is_empty()
        {
            self.warn(
                format!("{}: there is no animation, so the time changes nothing", task.models[0].display()),
                listener,
            )?;
        }
        Ok(scene)
    }

    /// Refuses a batch in which one model's output would replace a file that another reads.
    pub(super) fn check_shared_assets(&self, tasks: &[Task]) -> Result<(), JobError> {
        let standing = standing_outputs(tasks);
        let options = LoadOptions { asset_root: self.asset_root.clone(), maps: Maps::All };
        // A stream can be read only once.
        tasks.iter().filter(|task| task.models[0].is_file()).try_for_each(|task| {
            let within_reach = self.within_reach(task, &standing);
            match (!within_reach.is_empty()).then(|| load_all(&task.models, &options, &within_reach)) {
                Some(Err(clash @ JobError::Name { .. })) => Err(clash),
                // Other faults are reported in the model's own turn.
                _ => Ok(()),
            }
        })
    }

    /// Those of some files that a task's models could read.
    fn within_reach<'a>(&self, task: &Task, files: &[Standing<'a>]) -> Vec<Standing<'a>> {
        let is_whole = |model: &Path| {
            model.extension().is_some_and(|given| ["stl", "3mf"].iter().any(|whole| given.eq_ignore_ascii_case(whole)))
        };
        let open_models = task.models.iter().filter(|model| !files.is_empty() && !is_whole(model));
        let roots: Vec<_> =
            open_models.map(|model| identity(self.asset_root.as_deref().unwrap_or(folder_of(model)))).collect();
        files.iter().filter(|file| roots.iter().any(|root| file.real.starts_with(root))).cloned().collect()
    }
}

/// An output's file that exists already.
#[derive(Clone)]
struct Standing<'a> {
    name: &'a Path,
    real: PathBuf,
    len: u64,
}

fn standing_outputs(tasks: &[Task]) -> Vec<Standing<'_>> {
    let files = tasks.iter().flat_map(|task| &task.outputs).flat_map(|output| {
        // The number of frames may not be known yet, so numbered files count for as long as they run on.
        let frames = 0..if output.is_numbered { 10_000 } else { 1 };
        frames
            .filter_map(|frame| {
                let path = output.path_of(frame, 1);
                Some((frame, fs::metadata(&path).ok().filter(fs::Metadata::is_file).map(|found| (path, found.len()))))
            })
            .take_while(|(frame, found)| found.is_some() || *frame == 0)
            .filter_map(|(_, found)| {
                found.map(|(path, len)| Standing { name: &output.path, real: identity(&path), len })
            })
    });
    files.collect()
}

fn load_all(models: &[PathBuf], options: &LoadOptions, standing: &[Standing]) -> Result<Loaded, JobError> {
    let each: Vec<_> = models.par_iter().map(|model| load_one(model, options, standing)).collect();
    let mut each = each.into_iter();
    let mut whole = each.next().ok_or(JobError::NoModels)??;
    for loaded in each {
        let Loaded { scene, warnings } = loaded?;
        whole.scene.append(scene);
        whole.warnings.extend(warnings);
    }
    Ok(whole)
}

fn load_one(model: &Path, options: &LoadOptions, standing: &[Standing]) -> Result<Loaded, JobError> {
    if standing.is_empty() && !is_stream(model) {
        return Ok(formats::load(model, options)?);
    }
    let name = if is_stream(model) { "standard input".into() } else { model.to_string_lossy() };
    let bytes = read(model).map_err(|cause| LoadError::Read { path: name.as_ref().into(), cause })?;
    let root = options.asset_root.as_deref();
    let folder = if is_stream(model) { root } else { Some(folder_of(model)) };
    let files = folder.map(|folder| FolderResolver::new(folder, root)).transpose()?;

    // A resolver finds a file under many spellings, so it is known by its content.
    let clash = OnceLock::new();
    let watchful = |path: &str| {
        let found = files.as_ref().map_or_else(|| NoFiles.read(path), |files| files.read(path))?;
        let is_same =
            |file: &&Standing| file.len == found.len() as u64 && fs::read(&file.real).is_ok_and(|own| own == found);
        if let Some(file) = standing.iter().find(is_same) {
            clash.get_or_init(|| file.name);
        }
        Ok(found)
    };
    let loaded = formats::load_bytes(&bytes, &name, &watchful, options);
    clash.get().map_or_else(|| Ok(loaded?), |name| Err(JobError::replaces_input(name)))
}

fn read(model: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> = if is_stream(model) { Box::new(io::stdin()) } else { Box::new(File::open(model)?) };
    let mut bytes = vec![];
    source.take(limits::FILE_BYTES.most + 1).read_to_end(&mut bytes)?;
    limits::FILE_BYTES.check(bytes.len() as u64).map_err(io::Error::other)?;
    Ok(bytes)
}

fn folder_of(model: &Path) -> &Path {
    model.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
