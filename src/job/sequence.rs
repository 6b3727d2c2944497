//! Draws a shot's frames and writes them.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use super::footprint::{effect_bytes, frame_bytes};
use super::outputs::layers;
use super::plan::Task;
use super::{Event, Job, JobError, Listener};
use crate::formats::write::{AnimationWriter, WriteError};
use crate::parallel;
use crate::render::{Frame, Renderer, Shot, ShotError};

/// Frames are drawn in waves, so that an animation gets them in order. One takes at most this much memory, or this
/// share of what the model may take.
const WAVE_BYTES: u64 = 256 << 20;
const WAVES_IN_MEMORY: u64 = 8;
const FRAMES_FOR_A_THREAD: usize = 4;

impl Task {
    pub fn failure(&self, fault: ShotError) -> JobError {
        JobError::Draw { model: self.models[0].clone(), fault }
    }

    /// Writes one frame to each output from the `first` on.
    pub fn save(&self, frame: &Frame, index: u32, frames: u32, first: usize) -> Result<(), WriteError> {
        parallel::try_map(&self.outputs[first..], |output| output.save(&output.path_of(index, frames), frame)).map(drop)
    }
}

impl Job {
    pub(super) fn write_frames(
        &self,
        task: &Task,
        shot: &Shot,
        renderer: &mut Renderer,
        memory: Option<u64>,
        listener: Listener,
    ) -> Result<(), JobError> {
        let (frames, layers, picture) = (shot.frames(), layers(&task.outputs), &task.outputs[0]);
        task.outputs.iter().try_for_each(|output| output.check_frames(frames))?;
        let mut animation = None;
        if frames > 1 && !picture.is_numbered() {
            let [width, height] = self.settings.raster.size;
            let path = picture.path_of(0, frames);
            picture.make_folder(&path)?;
            animation = Some(AnimationWriter::create(path, width, height, frames, self.settings.motion.fps)?);
        }

        let (is_animated, seen, done) = (animation.is_some(), AtomicBool::new(false), Mutex::new(0));
        let draw = |renderer: &mut Renderer, (index, for_animation): (u32, &mut Vec<u8>)| {
            let mut shot = shot.clone();
            shot.draw(index, renderer, layers).map_err(|fault| task.failure(fault))?;
            if seen.load(Relaxed) || shot.shows_anything(index, renderer).map_err(|fault| task.failure(fault))? {
                seen.store(true, Relaxed);
            } else if frames == 1 {
                self.warn_of_blank(task, listener)?;
            }
            if is_animated {
                renderer.frame().color.clone_into(for_animation);
            }
            task.save(&renderer.frame(), index, frames, is_animated.into())?;
            let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
            *done += 1;
            listener(Event::Progress { done: *done, total: frames.into() });
            Ok::<_, JobError>(())
        };
        let mut encode = |wave: &[Vec<u8>]| {
            wave.iter().try_for_each(|color| animation.as_mut().map_or(Ok(()), |writer| writer.add_frame(color)))
        };

        let room = WAVE_BYTES.min(memory.map_or(u64::MAX, |memory| memory / WAVES_IN_MEMORY));
        let effects = shot.prepared().models().map(|(_, model)| effect_bytes(model.scene(), &self.settings, layers));
        let most = ((room / (frame_bytes(&self.settings, layers) + effects.max().unwrap_or(0))) as usize)
            .clamp(1, FRAMES_FOR_A_THREAD * rayon::current_num_threads());
        let (mut drawing, mut encoding) = (Vec::new(), Vec::new());
        for first in (0..frames).step_by(most) {
            drawing.resize_with(most.min((frames - first) as usize), Vec::new);
            let views = drawing.iter_mut().enumerate().map(|(step, color)| (first + step as u32, color));
            let (drew, encoded) = parallel::join(
                || renderer.draw_many(shot.prepared(), shot.look(), layers, views, draw),
                || encode(&encoding),
            );
            drew.and(encoded.map_err(JobError::from))?;
            std::mem::swap(&mut drawing, &mut encoding);
        }
        encode(&encoding)?;
        if frames > 1 && !seen.into_inner() {
            self.warn_of_blank(task, listener)?;
        }
        Ok(animation.map_or(Ok(()), AnimationWriter::finish)?)
    }

    pub(super) fn warn_of_blank(&self, task: &Task, listener: Listener) -> Result<(), JobError> {
        let causes = "the camera misses the model or clips it away, or sees only its edge, back faces or clear parts";
        self.warn_about(&task.models[0], format_args!("nothing is in view: {causes}"), listener)
    }
}
