//! Scenes that never change, from files, arrays and one another.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::cast_slice;
use numpy::{Element, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyDict};
use rastrum::formats::{self, FolderResolver, LoadOptions, Loaded, MeshArrays, ResolveError, Resolver};
use rastrum::glam::Vec4;
use rastrum::job::summary::Summary;
use rastrum::scene::{Member, Scene};

use crate::errors::{in_our_words, load_error, os_error, value_error};
use crate::values::{Value, direction, matrix};
use crate::{material, threads};

/// Our own or Python's.
type Bytes = Box<dyn Deref<Target = [u8]> + Send + Sync>;
/// The files that a model names, by the paths that it gives.
type Files<T> = BTreeMap<String, T>;

#[pyclass(frozen, module = "rastrum._native")]
pub struct Model {
    pub scene: Arc<Scene>,
    #[pyo3(get)]
    warnings: Vec<String>,
    /// The node that carries each member of an assembled model.
    pub carriers: Vec<usize>,
    /// What a loaded model was made from, which is what it pickles as.
    source: Option<(Bytes, Files<Vec<u8>>)>,
}

impl From<Scene> for Model {
    fn from(scene: Scene) -> Self {
        Self { scene: Arc::new(scene), warnings: Vec::new(), carriers: Vec::new(), source: None }
    }
}

impl From<Loaded> for Model {
    fn from(loaded: Loaded) -> Self {
        Self { warnings: loaded.warnings.iter().map(in_our_words).collect(), ..loaded.scene.into() }
    }
}

#[pymethods]
impl Model {
    /// Reads `data`, or with `None` the file `name`. Other files come from `files`, and then from `folder`.
    #[staticmethod]
    fn load(
        py: Python,
        name: PathBuf,
        data: Option<PyBackedBytes>,
        files: Files<PyBackedBytes>,
        folder: Option<PathBuf>,
        asset_root: Option<PathBuf>,
    ) -> PyResult<Self> {
        threads::run(py, || {
            let bytes: Bytes = match data {
                Some(data) => Box::new(data),
                None => Box::new(formats::read_file(&name).map_err(|cause| os_error(&name, cause))?),
            };
            let folder = folder.map(|folder| FolderResolver::new(&folder, asset_root.as_deref()));
            let (folder, used) = (folder.transpose().map_err(load_error)?, Mutex::new(Files::new()));
            let fetch = |path: &str| {
                let given = files.get(path).map(|bytes| bytes.to_vec());
                let found = given.map_or_else(|| folder.as_ref().ok_or(ResolveError::Missing)?.read(path), Ok)?;
                used.lock().unwrap_or_else(PoisonError::into_inner).insert(path.into(), found.clone());
                Ok(found)
            };
            let loaded = formats::load_bytes(&bytes, &name.to_string_lossy(), &fetch, &LoadOptions::default());
            let source = Some((bytes, used.into_inner().unwrap_or_else(PoisonError::into_inner)));
            Ok(Self { source, ..loaded.map_err(load_error)?.into() })
        })
    }

    /// The bytes of a loaded model, and of the files that it used.
    fn source<'py>(&self, py: Python<'py>) -> Option<(Bound<'py, PyBytes>, Files<Bound<'py, PyBytes>>)> {
        let (bytes, files) = self.source.as_ref()?;
        Some((
            PyBytes::new(py, bytes),
            files.iter().map(|(path, bytes)| (path.clone(), PyBytes::new(py, bytes))).collect(),
        ))
    }

    #[staticmethod]
    #[pyo3(signature = (vertices, faces, normals, uvs, colors, face_colors, smooth, material, up, name = ""))]
    #[allow(clippy::too_many_arguments, reason = "they are the keywords of `Scene.from_arrays`")]
    fn from_arrays(
        vertices: PyReadonlyArray2<f64>,
        faces: Option<PyReadonlyArray2<u32>>,
        normals: Option<PyReadonlyArray2<f32>>,
        uvs: Option<PyReadonlyArray2<f32>>,
        colors: Option<PyReadonlyArray2<f32>>,
        face_colors: Option<PyReadonlyArray2<f32>>,
        smooth: Option<bool>,
        material: Option<&Bound<PyDict>>,
        up: Value,
        name: &str,
    ) -> PyResult<Self> {
        // glam's `Vec4` is aligned more strictly than NumPy's rows.
        let rgba = |array| PyResult::Ok(values(array)?.chunks_exact(4).map(Vec4::from_slice).collect::<Vec<_>>());
        let (colors, face_colors) = (rgba(&colors)?, rgba(&face_colors)?);
        let arrays = MeshArrays {
            vertices: cast_slice(vertices.as_slice()?),
            faces: values(&faces)?,
            corners: faces.as_ref().map_or(0, |faces| faces.shape()[1]),
            normals: cast_slice(values(&normals)?),
            uvs: cast_slice(values(&uvs)?),
            colors: &colors,
            face_colors: &face_colors,
            smooth,
        };
        let (paint, up) = (material.map(material::paint).transpose()?, upward(up)?);
        threads::run(vertices.py(), || {
            let mut loaded = formats::load_arrays(&arrays, "from_arrays").map_err(value_error)?;
            loaded.scene.up = up;
            loaded.scene.parts.iter_mut().for_each(|part| part.name = name.into());
            if let Some((material, images)) = paint {
                loaded.scene.paint(material, images);
            }
            Ok(loaded.into())
        })
    }

    #[staticmethod]
    fn light(fields: &Bound<PyDict>) -> PyResult<Self> {
        material::lamp(fields).map(Self::from)
    }

    /// A copy in which everything has one material.
    fn painted(&self, fields: &Bound<PyDict>) -> PyResult<Self> {
        let (material, images) = material::paint(fields)?;
        threads::run(fields.py(), || {
            let mut scene = Scene::clone(&self.scene);
            scene.paint(material, images);
            Ok(scene.into())
        })
    }

    /// Each member is a model, its pose by rows, and its id.
    #[staticmethod]
    fn assemble(py: Python, members: Vec<(Py<Self>, [f64; 16], Option<u32>)>, up: Option<Value>) -> PyResult<Self> {
        let members: Vec<_> = (members.iter())
            .map(|(model, pose, id)| Member { model: &model.get().scene, world_from_model: matrix(pose), id: *id })
            .collect();
        let up = up.map(upward).transpose()?;
        threads::run(py, || {
            let (scene, carriers) = Scene::assemble(&members);
            Ok(Self { carriers, ..Scene { up: up.unwrap_or(scene.up), ..scene }.into() })
        })
    }

    /// What `rastrum info --json` prints.
    fn summary(&self, py: Python) -> PyResult<String> {
        threads::run(py, || serde_json::to_string(&Summary::new(&self.scene)).map_err(value_error))
    }
}

fn values<'a, T: Element>(array: &'a Option<PyReadonlyArray2<T>>) -> PyResult<&'a [T]> {
    Ok(array.as_ref().map(|array| array.as_slice()).transpose()?.unwrap_or_default())
}

fn upward(value: Value) -> PyResult<rastrum::glam::DVec3> {
    let up = direction(value).ok().and_then(|up| up.try_normalize());
    up.ok_or_else(|| value_error(format!("up: {value:?} is not a direction, or an axis such as 'z'")))
}
