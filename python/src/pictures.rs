//! Arrays to and from picture files, and golden images.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use numpy::{
    PyArray1, PyArray3, PyArrayMethods, PyReadonlyArray3, PyReadonlyArray4, PyReadonlyArrayDyn, PyUntypedArrayMethods,
};
use pyo3::exceptions::PyAssertionError;
use pyo3::prelude::*;
use rastrum::formats::write::{self, AnimationWriter, FileFormat, Pixels};
use rastrum::golden::{self, GoldenError, Goldens, Tolerance};
use rastrum::image::RgbaImage;

use crate::errors::{LoadError, value_error, write_error};
use crate::threads::{self, Pool, Shared};
use crate::values::Value;

/// The width and height of rows of pixels.
fn size(shape: &[usize]) -> PyResult<[u32; 2]> {
    match *shape {
        [height, width, ..] => Ok([width.try_into()?, height.try_into()?]),
        _ => Err(value_error("a picture needs rows and columns")),
    }
}

pub fn image(array: PyReadonlyArray3<u8>) -> PyResult<RgbaImage> {
    let [width, height] = size(array.shape())?;
    RgbaImage::from_raw(width, height, array.to_vec()?).ok_or_else(|| value_error("a picture needs four channels"))
}

#[pyfunction]
pub fn read_picture(py: Python<'_>, path: PathBuf) -> PyResult<Bound<'_, PyArray3<u8>>> {
    let read = || {
        golden::open(&path).map(|picture| picture.into_rgba8()).map_err(|fault| LoadError::new_err(fault.to_string()))
    };
    let picture = threads::run(py, read)?;
    let shape = [picture.height() as usize, picture.width() as usize, 4];
    PyArray1::from_vec(py, picture.into_raw()).reshape(shape)
}

/// Writes one of a frame's layers, named as its attribute is.
#[pyfunction]
pub fn save(path: PathBuf, layer: &str, array: Value, depth_scale: Option<f64>) -> PyResult<()> {
    let [width, height] = size(array.cast::<numpy::PyUntypedArray>()?.shape())?;
    let save =
        |pixels: Pixels| threads::run(array.py(), || write::save(&path, width, height, pixels).map_err(write_error));
    let floats = || array.extract::<PyReadonlyArrayDyn<f32>>();
    match layer {
        "color" => save(Pixels::Color(array.extract::<PyReadonlyArrayDyn<u8>>()?.as_slice()?)),
        "linear" => save(Pixels::Linear(floats()?.as_slice()?)),
        "depth" => save(Pixels::Depth { distances: floats()?.as_slice()?, scale: depth_scale }),
        "normals" => save(Pixels::Normals(floats()?.as_slice()?)),
        _ => save(Pixels::Ids(array.extract::<PyReadonlyArrayDyn<u32>>()?.as_slice()?)),
    }
}

#[pyfunction]
pub fn encode_png(color: PyReadonlyArray3<u8>) -> PyResult<Vec<u8>> {
    let ([width, height], pixels) = (size(color.shape())?, Pixels::Color(color.as_slice()?));
    threads::run(color.py(), || write::encode(FileFormat::Png, width, height, pixels).map_err(value_error))
}

#[pyfunction]
pub fn save_animation(path: PathBuf, color: PyReadonlyArray4<u8>, fps: f64) -> PyResult<()> {
    let ([width, height], count, bytes) = (size(&color.shape()[1..])?, color.shape()[0], color.as_slice()?);
    Pool::of(color.py(), 0)?.run_until_interrupted(color.py(), |is_interrupted| {
        let mut writer = AnimationWriter::create(&path, width, height, count.try_into()?, fps).map_err(write_error)?;
        let mut frames = bytes.chunks((bytes.len() / count).max(1)).take_while(|_| !is_interrupted.load(Relaxed));
        // With frames missing, it fails and leaves no file.
        frames.try_for_each(|frame| writer.add_frame(frame)).and_then(|()| writer.finish()).map_err(write_error)
    })
}

#[pyfunction]
pub fn check_golden(
    folder: PathBuf,
    name: &str,
    color: PyReadonlyArray3<u8>,
    levels: f64,
    share: f64,
    update: bool,
) -> PyResult<()> {
    type Key = (PathBuf, u64, u64, bool);
    /// Kept, since each notices two different pictures under one name.
    static STORES: Shared<BTreeMap<Key, Arc<Goldens>>> = Shared::new(BTreeMap::new());
    let py = color.py();
    let new = || {
        let mut goldens = Goldens::new(&folder);
        (goldens.tolerance, goldens.update) = (Tolerance { levels, share }, update);
        Arc::new(goldens)
    };
    let key = (folder.clone(), levels.to_bits(), share.to_bits(), update);
    let (goldens, picture) = (STORES.get(py).entry(key).or_insert_with(new).clone(), image(color)?);
    // A check holds a lock, and a thread that waited for others could take up a second check meanwhile.
    Pool::of(py, 1)?.run(py, || {
        goldens.check(name, &picture).map_err(|fault| match fault {
            GoldenError::Write(fault) => write_error(fault),
            GoldenError::Name(_) => value_error(fault),
            _ => PyAssertionError::new_err(fault.to_string()),
        })
    })
}
