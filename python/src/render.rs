//! Draws frames straight into NumPy's arrays.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use numpy::{Element, PyArray1, PyArrayDyn, PyArrayMethods, PyReadwriteArrayDyn};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;
use rastrum::render::{FrameSlices, PreparedScene, Raster, Renderer, Settings, Shot, ShotError};
use rastrum::transform::Camera;
use rayon::prelude::*;

use crate::errors::{draw_error, value_error};
use crate::model::Model;
use crate::settings::settings;
use crate::threads::{self, Pool, Shared};
use crate::values::matrix;

/// Renderers that no call is using, kept for their working memory.
static SPARE_RENDERERS: Shared<Vec<Renderer>> = Shared::new(Vec::new());

/// A frame's OpenGL pose and OpenCV matrix by rows, and its intrinsics, which are NaN for an orthographic view.
type CameraRow = [f64; 36];
type Layers<'py> = [Option<Bound<'py, PyAny>>; 5];

#[pyclass(frozen, module = "rastrum._native")]
pub struct Prepared(Arc<PreparedScene>);

#[pymethods]
impl Prepared {
    #[new]
    fn new(py: Python, model: &Model) -> PyResult<Self> {
        threads::run(py, || Ok(Self(PreparedScene::new(model.scene.clone(), 1).map_err(draw_error)?.into())))
    }

    /// The same meshes and textures, with the members of `model` in other poses.
    fn moved(&self, py: Python, model: &Model, poses: Vec<[f64; 16]>) -> PyResult<Self> {
        let moved = model.carriers.iter().copied().zip(poses.iter().map(matrix)).collect();
        threads::run(py, || Ok(Self(self.0.with_nodes_moved(moved).map_err(draw_error)?.into())))
    }

    /// Draws every frame of each set of keywords, all of one size. `layers` says which of colour, linear light, depth,
    /// normals and ids are wanted. It returns those, stacked; the cameras; and whether no frame shows anything.
    fn render<'py>(
        &self,
        py: Python<'py>,
        shots: Vec<Bound<'py, PyDict>>,
        frames: Option<u32>,
        layers: [bool; 5],
        threads: usize,
    ) -> PyResult<(Layers<'py>, Bound<'py, PyArray1<f64>>, bool)> {
        let shots = shots.iter().map(|keywords| settings(keywords, frames)).collect::<PyResult<Vec<_>>>()?;
        let first = shots.first().ok_or_else(|| value_error("cameras: there are none"))?;
        let (raster, frames) = (first.raster, first.motion.frame_count(self.0.scene()).map_err(draw_error)?);
        let count = shots.len() * frames as usize;
        let (mut arrays, mut cameras) = (Arrays::new(py, layers, count, raster)?, vec![[0.0; 36]; count]);

        let pool = Pool::of(py, threads)?;
        let mut renderers = take_renderers(py, raster, if raster.is_small() { pool.threads().min(count) } else { 1 })?;
        let batch = Batch { scene: &self.0, shots: &shots, frames, shows_anything: AtomicBool::new(false) };
        let tasks = arrays.slices(count)?.zip(&mut cameras).enumerate();
        let draw = |is_interrupted: &AtomicBool| {
            if count > 1 {
                self.0.expect_frames(count);
            }
            // Made once here, what the frames share is not made by each worker.
            if renderers.len() > 1 && (layers[0] || layers[1]) {
                self.0.prepare_for(&first.look, raster.canvas_size()).map_err(draw_error)?;
            }
            let tasks = Mutex::new(tasks.take_while(|_| !is_interrupted.load(Relaxed)));
            let next = || tasks.lock().unwrap_or_else(PoisonError::into_inner).next();
            let work = |renderer| batch.work(renderer, std::iter::from_fn(next));
            renderers.par_iter_mut().with_max_len(1).try_for_each(work).map_err(draw_error)
        };
        let drawn = if count == 1 {
            pool.run(py, || draw(&AtomicBool::new(false)))
        } else {
            pool.run_until_interrupted(py, draw)
        };
        SPARE_RENDERERS.get(py).append(&mut renderers);
        drawn?;
        Ok((
            arrays.into_objects(),
            PyArray1::from_slice(py, cameras.as_flattened()),
            !batch.shows_anything.into_inner(),
        ))
    }
}

fn take_renderers(py: Python, raster: Raster, count: usize) -> PyResult<Vec<Renderer>> {
    let mut spares = SPARE_RENDERERS.get(py);
    let take = |_| match spares.pop() {
        Some(mut renderer) => renderer.set_raster(raster).map(|()| renderer),
        None => Renderer::new(raster),
    };
    (0..count).map(take).collect::<Result<_, _>>().map_err(draw_error)
}

struct Batch<'a> {
    scene: &'a Arc<PreparedScene>,
    shots: &'a [Settings],
    /// In each shot.
    frames: u32,
    shows_anything: AtomicBool,
}

impl Batch<'_> {
    /// Draws numbered frames until there are no more.
    fn work<'a>(
        &self,
        renderer: &mut Renderer,
        tasks: impl Iterator<Item = (usize, (FrameSlices<'a>, &'a mut CameraRow))>,
    ) -> Result<(), ShotError> {
        let mut last: Option<(usize, Shot)> = None;
        for (number, (slices, camera)) in tasks {
            let (index, frame) = (number / self.frames as usize, (number % self.frames as usize) as u32);
            let mut shot = match last {
                Some((last_index, shot)) if last_index == index => shot,
                _ => Shot::from_prepared(self.scene.clone(), &self.shots[index])?,
            };
            let drawn = shot.draw_into(frame, renderer, slices)?;
            if !self.shows_anything.load(Relaxed) && (!drawn.is_plain() || shot.shows_anything(frame, renderer)?) {
                self.shows_anything.store(true, Relaxed);
            }
            *camera = camera_row(&shot.seek(frame)?, drawn.size);
            last = Some((index, shot));
        }
        Ok(())
    }
}

fn camera_row(camera: &Camera, [width, height]: [u32; 2]) -> CameraRow {
    let mut row = [0.0; 36];
    camera.world_from_view().transpose().write_cols_to_slice(&mut row);
    camera.opencv_from_world().transpose().write_cols_to_slice(&mut row[16..]);
    row[32..].copy_from_slice(&camera.intrinsics(width, height).unwrap_or([f64::NAN; 4]));
    row
}

type Array<'py, T> = Option<PyReadwriteArrayDyn<'py, T>>;

/// Each wanted layer, for all frames.
struct Arrays<'py> {
    color: Array<'py, u8>,
    linear: Array<'py, f32>,
    depth: Array<'py, f32>,
    normals: Array<'py, f32>,
    ids: Array<'py, u32>,
}

impl<'py> Arrays<'py> {
    fn new(
        py: Python<'py>,
        [color, linear, depth, normals, ids]: [bool; 5],
        count: usize,
        raster: Raster,
    ) -> PyResult<Self> {
        fn empty<'py, T: Element>(py: Python<'py>, is_wanted: bool, shape: &[usize]) -> PyResult<Array<'py, T>> {
            static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
            if !is_wanted {
                return Ok(None);
            }
            let array = EMPTY.import(py, "numpy", "empty")?.call1((shape, T::get_dtype(py)))?;
            Ok(Some(array.cast_into::<PyArrayDyn<T>>()?.readwrite()))
        }
        let [width, height] = raster.size.map(|side| side as usize);
        Ok(Self {
            color: empty(py, color, &[count, height, width, 4])?,
            linear: empty(py, linear, &[count, height, width, 4])?,
            depth: empty(py, depth, &[count, height, width])?,
            normals: empty(py, normals, &[count, height, width, 3])?,
            ids: empty(py, ids, &[count, height, width])?,
        })
    }

    /// The slices of each of `count` frames.
    fn slices(&mut self, count: usize) -> PyResult<impl Iterator<Item = FrameSlices<'_>> + Send + use<'_>> {
        fn frames<'a, T: Element>(array: &'a mut Array<T>, count: usize) -> PyResult<std::slice::ChunksMut<'a, T>> {
            let values = array.as_mut().map(|array| array.as_slice_mut()).transpose()?.unwrap_or_default();
            Ok(values.chunks_mut((values.len() / count).max(1)))
        }
        let (mut color, mut linear) = (frames(&mut self.color, count)?, frames(&mut self.linear, count)?);
        let (mut depth, mut normals) = (frames(&mut self.depth, count)?, frames(&mut self.normals, count)?);
        let mut ids = frames(&mut self.ids, count)?;
        Ok((0..count).map(move |_| FrameSlices {
            color: color.next(),
            linear: linear.next(),
            depth: depth.next(),
            normals: normals.next(),
            ids: ids.next(),
        }))
    }

    fn into_objects(self) -> Layers<'py> {
        fn object<T: Element>(array: Array<T>) -> Option<Bound<PyAny>> {
            array.map(|array| array.as_any().clone())
        }
        [object(self.color), object(self.linear), object(self.depth), object(self.normals), object(self.ids)]
    }
}
