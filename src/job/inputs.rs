//! Loads a job's models, and learns which files they refer to.

use std::collections::HashSet;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use image::DynamicImage;

use super::footprint::check_memory;
use super::guard::{Guard, Inputs};
use super::outputs::layers;
use super::plan::Task;
use super::{Job, JobError, Listener};
use crate::formats::hdr::Scanlines;
use crate::formats::paths::{folder_of, is_archive_path, is_stream};
use crate::formats::table::may_have_references;
use crate::formats::{Budget, FileCache, LoadOptions, Loaded, ModelFile, WantedMaps};
use crate::golden::{self, GoldenError};
use crate::parallel;
use crate::render::{Environment, Shading, Shot};
use crate::scene::Scene;

/// Loads models as one scene. `-` is standard input, which may read other files only from an asset root.
pub fn load_models(models: &[PathBuf], options: &LoadOptions) -> Result<Loaded, JobError> {
    load_all(models, options, &FileCache::default(), &|_| {})
}

/// Reads an equirectangular picture of the surroundings, such as an HDR or EXR file. One that is to be a backdrop
/// keeps its [detail](Environment::with_detail).
pub fn load_environment(path: &Path, is_backdrop: bool) -> Result<Environment, JobError> {
    let failure = |source| JobError::Environment { path: path.into(), source };
    // A picture 8,192 wide would take 400 MB as floats. A pipe cannot be opened again if it holds something else.
    let file = path.is_file().then(|| File::open(path).ok()).flatten();
    if let Some(mut rows) = file.and_then(|file| Scanlines::of_upright(BufReader::with_capacity(1 << 16, file))) {
        return Environment::from_rows(rows.size, is_backdrop, |values| Ok(rows.read(values)?)).map_err(failure);
    }
    let picture = golden::open(path).map_err(|error| match error {
        GoldenError::Read { source, .. } => failure(source),
        other => failure(other.into()),
    })?;
    let prepared = match picture {
        DynamicImage::ImageRgb32F(picture) if is_backdrop => Environment::with_detail(&picture),
        DynamicImage::ImageRgba32F(picture) if is_backdrop => Environment::with_detail(&picture),
        DynamicImage::ImageRgb32F(picture) => Environment::new(&picture),
        DynamicImage::ImageRgba32F(picture) => Environment::new(&picture),
        _ => return Err(failure("an environment must hold linear light, as an HDR or EXR file does".into())),
    };
    prepared.map_err(|error| failure(error.into()))
}

/// Larger files are scanned one at a time, which bounds memory.
const SCANNED_SIDE_BY_SIDE_BYTES: u64 = 4 << 20;

/// What the loads of one run share.
pub(super) struct Inventory<'a> {
    /// The folders that stand for the models in them.
    collections: HashSet<PathBuf>,
    cache: FileCache,
    pub guard: Guard<'a>,
}

impl<'a> Inventory<'a> {
    pub fn of(job: &Job, tasks: &'a [Task]) -> Result<Self, JobError> {
        let collections = job.models.iter().filter(|path| path.is_dir()).cloned().collect();
        let mut inventory = Self { collections, cache: FileCache::default(), guard: Guard::new(tasks)? };
        let models = || tasks.iter().flat_map(|task| &task.models);
        inventory.guard.inputs.extend(models().map(|model| ModelFile::holder_of(model)));
        inventory.guard.inputs.extend(&job.environment_file);

        let named =
            job.models.iter().map(|path| if inventory.collections.contains(path) { path } else { folder_of(path) });
        if tasks.len() > 1 && inventory.guard.may_meet_files_in(named.chain(job.asset_root.as_deref())) {
            let references = inventory.references_of(job, tasks);
            inventory.guard.inputs.extend(references);
        }
        Ok(inventory)
    }

    /// What all the models of a batch refer to, so that the order in which they are drawn decides nothing.
    fn references_of(&self, job: &Job, tasks: &[Task]) -> Vec<PathBuf> {
        // A stream can be read only once.
        let may_refer = |model: &Path| may_have_references(model) && !is_archive_path(model) && model.is_file();
        let (small, large): (Vec<_>, Vec<_>) = tasks
            .iter()
            .filter(|task| may_refer(&task.models[0]))
            .partition(|task| task.models[0].metadata().is_ok_and(|found| found.len() <= SCANNED_SIDE_BY_SIDE_BYTES));
        let scan = |task: &Task| {
            // A model that is too large to draw still has its files. Other faults are reported in its own turn.
            let options = LoadOptions { memory: None, ..job.load_options(task, self) };
            let file = ModelFile::open_within(&task.models[0], &options, &Budget::new(None), &self.cache);
            file.map(|file| file.references(&options)).unwrap_or_default()
        };
        let mut references = parallel::map(small, scan).concat();
        references.extend(large.into_iter().flat_map(scan));
        references
    }

    /// The outermost, if folders within one another were named.
    fn collection_of(&self, model: &Path) -> Option<PathBuf> {
        model.ancestors().skip(1).filter(|folder| self.collections.contains(*folder)).last().map(PathBuf::from)
    }
}

impl Job {
    /// Loads and prepares a task's scene, and checks the files that it will write. A model that does not fit in `memory`
    /// fails before any warning is given.
    pub(super) fn open(
        &self,
        task: &Task,
        inventory: &Inventory,
        memory: Option<u64>,
        listener: Listener,
    ) -> Result<Shot, JobError> {
        let (scene, references) = self.load(task, inventory, memory, listener)?;
        let shot = Shot::new(scene, &self.settings).map_err(|fault| task.failure(fault))?;
        inventory.guard.admit(task, shot.frames(), &references)?;
        Ok(shot)
    }

    /// Loads a task's scene with only the maps that its shading uses, and reports what is amiss. It also returns what
    /// the models refer to.
    pub(super) fn load(
        &self,
        task: &Task,
        inventory: &Inventory,
        memory: Option<u64>,
        listener: Listener,
    ) -> Result<(Scene, Inputs), JobError> {
        let options = LoadOptions { memory, ..self.load_options(task, inventory) };
        let references = Mutex::new(Inputs::default());
        let note = |file: &ModelFile| {
            let paths = file.references(&options);
            references.lock().unwrap_or_else(PoisonError::into_inner).extend(paths);
        };
        let Loaded { scene, warnings } = load_all(&task.models, &options, &inventory.cache, &note)?;
        check_memory(&scene, &self.settings, layers(&task.outputs), memory, task.models[0].display())?;
        warnings.into_iter().try_for_each(|warning| self.warn(warning, listener))?;
        let motion = &self.settings.motion;
        if motion.start_seconds.is_some() && motion.animation.is_none() && scene.animations.is_empty() {
            self.warn_about(&task.models[0], "there is no animation, so the time changes nothing", listener)?;
        }
        Ok((scene, references.into_inner().unwrap_or_else(PoisonError::into_inner)))
    }

    fn load_options(&self, task: &Task, inventory: &Inventory) -> LoadOptions {
        LoadOptions {
            asset_root: self.asset_root.clone(),
            maps: if self.settings.look.shading == Shading::Pbr { WantedMaps::All } else { WantedMaps::BaseColor },
            collection: inventory.collection_of(&task.models[0]),
            memory: self.memory,
        }
    }
}

/// The models share one allowance of memory, as they make one scene.
fn load_all(
    models: &[PathBuf],
    options: &LoadOptions,
    cache: &FileCache,
    note: &(dyn Fn(&ModelFile) + Sync),
) -> Result<Loaded, JobError> {
    let budget = Budget::new(options.memory);
    let load = |model: &PathBuf| {
        let file = if is_stream(model) {
            ModelFile::from_stdin(options, &budget)?
        } else {
            ModelFile::open_within(model, options, &budget, cache)?
        };
        note(&file);
        Ok::<_, JobError>(file.load(options.maps, &budget)?)
    };
    let mut each = parallel::try_map(models, load)?.into_iter();
    let mut whole = each.next().ok_or(JobError::NoModels)?;
    for Loaded { scene, warnings } in each {
        whole.scene.append(scene);
        whole.warnings.extend(warnings);
    }
    Ok(whole)
}
