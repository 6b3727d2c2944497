//! Draws many models, each alone.

use std::io::ErrorKind;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use rayon::prelude::*;

use super::plan::Task;
use super::{Event, Job, JobError, Listener};
use crate::formats::write::{WriteError, WriteProblem};

/// Up to this size each thread takes a model of its own, since much of a small model's time is serial. Larger
/// ones go one at a time, which bounds memory.
const SMALL_FILE_BYTES: u64 = 16 << 20;

impl Job {
    pub(super) fn run_batch(&self, tasks: &[Task], listener: Listener) -> Result<usize, JobError> {
        if tasks.len() > 1 {
            self.check_shared_assets(tasks)?;
        }
        let (small, large): (Vec<_>, Vec<_>) = tasks.iter().partition(|task| {
            self.settings.raster.is_small()
                && task.models[0].metadata().map_or(0, |found| found.len()) <= SMALL_FILE_BYTES
        });

        let (done, failed) = (AtomicU64::new(0), AtomicUsize::new(0));
        let without_frames = |event: Event| {
            if !matches!(event, Event::Progress { .. }) {
                listener(event);
            }
        };
        for (queue, workers) in [(small, rayon::current_num_threads()), (large, 1)] {
            // A fixed number of workers, and not a task for each model: a thread that waits steals other tasks, and
            // could open any number of models at once.
            let taken = AtomicUsize::new(0);
            (0..workers.min(queue.len())).into_par_iter().try_for_each(|_| {
                let mut renderers = self.renderers()?;
                while let Some(task) = queue.get(taken.fetch_add(1, Relaxed)) {
                    let write = |mut shot| self.write_frames(task, &mut shot, &mut renderers, &without_frames);
                    match self.open(task, &without_frames).and_then(write) {
                        Ok(()) => {}
                        Err(JobError::Write(error)) if would_recur(&error) => return Err(error.into()),
                        Err(error) => {
                            failed.fetch_add(1, Relaxed);
                            listener(Event::Failed(&error));
                        }
                    }
                    listener(Event::Progress { done: done.fetch_add(1, Relaxed) + 1, total: tasks.len() as u64 });
                }
                Ok::<_, JobError>(())
            })?;
        }
        Ok(failed.into_inner())
    }
}

/// Whether it is the disk or the folder that refuses, and not the one file.
fn would_recur(error: &WriteError) -> bool {
    let WriteProblem::Io(cause) = &error.problem else { return false };
    match cause.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::ReadOnlyFilesystem => true,
        ErrorKind::PermissionDenied => !error.path.exists(),
        _ => false,
    }
}
