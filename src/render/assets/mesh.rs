//! A mesh with what is made from it.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::{Mat2, Vec3};

use super::cloud::Cloud;
use super::clustering::{Clustering, plain_draw};
use super::edge_list::EdgeList;
use super::once::once;
use super::opacity::least_vertex_alpha;
use crate::parallel;
use crate::pipeline::{Draw, MultiDraw, PipelineError};
use crate::scene::{Material, Mesh, NormalsFrom, Primitive, PrimitiveKind, Scene};

pub struct PreparedMesh {
    given: Given,
    /// A copy with flat normals, if some of its triangles have none.
    flattened: Option<Mesh>,
    /// The box around it, in its own space.
    pub corners: Option<[Vec3; 2]>,
    pub clustering: Clustering,
    /// If its one primitive is several meshes, their ranges. It then needs no clusters.
    pub ranges: Option<MultiDraw>,
    /// What a skinned or morphed mesh was made from. It supplies the details, so that they hold still.
    rest: Option<Arc<Self>>,
    /// One for each primitive.
    details: Vec<Details>,
    variants: Mutex<Vec<(Variant, Arc<Self>)>>,
}

enum Given {
    InScene(Arc<Scene>, usize),
    Alone(Arc<Mesh>),
}

struct Details {
    edges: OnceLock<EdgeList>,
    least_alpha: OnceLock<f32>,
    cloud: Option<Cloud>,
}

/// The normals of a copy of a mesh, and for each primitive that needs new tangents, the UV set and its transform.
type Variant = (NormalsFrom, Vec<(usize, usize, Mat2)>);

impl PreparedMesh {
    pub fn in_scene(scene: &Arc<Scene>, index: usize) -> Self {
        Self::new(Given::InScene(scene.clone(), index), None)
    }

    pub fn alone(mesh: Mesh) -> Self {
        Self::new(Given::Alone(Arc::new(mesh)), None)
    }

    /// Meshes of so many triangles each, one after the other, of which each instance draws one. It is blended as the
    /// `first` of them is.
    pub fn joined(all: Primitive, lengths: impl Iterator<Item = u32>, first: &Self) -> Result<Self, PipelineError> {
        let ranges = Some(MultiDraw::new(&plain_draw(&all), &all.positions, lengths)?);
        let mut joined = Self { ranges, ..Self::alone(all.into()) };
        joined.details[0].least_alpha = first.least_alpha(0).into();
        Ok(joined)
    }

    /// This mesh after skinning or morphing.
    pub fn deformed(self: &Arc<Self>, mesh: Arc<Mesh>) -> Self {
        let deformed = Self::new(Given::Alone(mesh), Some(self.clone()));
        deformed.clustering.join(&self.clustering);
        deformed
    }

    fn new(given: Given, rest: Option<Arc<Self>>) -> Self {
        let mesh = given.mesh();
        let details =
            |primitive| Details { edges: OnceLock::new(), least_alpha: OnceLock::new(), cloud: Cloud::new(primitive) };
        Self {
            flattened: flattened(mesh),
            corners: mesh_box(mesh),
            clustering: Clustering::default(),
            ranges: None,
            details: if rest.is_some() { Vec::new() } else { mesh.primitives.iter().map(details).collect() },
            variants: Mutex::default(),
            rest,
            given,
        }
    }

    /// Lets it refit the clusters of a mesh that it replaces, if only the vertices differ.
    pub fn succeed(&self, earlier: &Self) {
        let same_indices = |(a, b): (&Primitive, &Primitive)| {
            (a.kind, a.positions.len()) == (b.kind, b.positions.len()) && a.indices == b.indices
        };
        let (mine, theirs) = (&self.drawn().primitives, &earlier.drawn().primitives);
        if !std::ptr::eq(self, earlier) && mine.len() == theirs.len() && mine.iter().zip(theirs).all(same_indices) {
            self.clustering.join(&earlier.clustering);
        }
    }

    pub fn given(&self) -> &Mesh {
        self.given.mesh()
    }

    pub fn drawn(&self) -> &Mesh {
        self.flattened.as_ref().unwrap_or(self.given())
    }

    /// A primitive's draw in the default state.
    pub fn draw(&self, index: usize) -> Draw<'_> {
        let draw = plain_draw(&self.drawn().primitives[index]);
        match (&self.ranges, self.clustering.get()) {
            (Some(ranges), _) => draw.multi(ranges),
            (_, Some(clusters)) => draw.clustered(&clusters[index]),
            _ => draw,
        }
    }

    fn at_rest(&self) -> &Self {
        self.rest.as_deref().unwrap_or(self)
    }

    pub fn has_edge_list(&self, index: usize) -> bool {
        self.at_rest().details[index].edges.get().is_some()
    }

    pub fn edge_list(&self, index: usize) -> &EdgeList {
        let rest = self.at_rest();
        once(&rest.details[index].edges, || EdgeList::new(&rest.drawn().primitives[index]))
    }

    pub fn least_alpha(&self, index: usize) -> f32 {
        let rest = self.at_rest();
        *once(&rest.details[index].least_alpha, || least_vertex_alpha(&rest.given().primitives[index]))
    }

    pub fn cloud(&self, index: usize) -> Option<Cloud> {
        self.at_rest().details[index].cloud
    }

    /// A box outside which a primitive's points are strays.
    pub fn fence(&self, index: usize) -> Option<[Vec3; 2]> {
        self.details.get(index)?.cloud?.fence
    }

    /// The mesh with other normals, and with the tangents that a material which is not its own needs.
    pub fn variant(self: &Arc<Self>, normals_from: NormalsFrom, material: Option<&Material>) -> Arc<Self> {
        let tangents = material.and_then(Material::tangent_frame).into_iter().flat_map(|(uv_set, transform)| {
            let lacking = self.given().primitives.iter().enumerate().filter(|(_, shape)| shape.tangents.is_empty());
            lacking.map(move |(index, _)| (index, uv_set, transform))
        });
        let variant: Variant = (normals_from, tangents.collect());
        if variant == (NormalsFrom::File, Vec::new()) {
            return self.clone();
        }
        let variants = || self.variants.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = variants().iter().find(|(known, _)| *known == variant) {
            return known.clone();
        }
        let mut scene = Scene::from_mesh(self.given().clone());
        if let Some(material) = material {
            scene.meshes[0].primitives.iter_mut().for_each(|shape| shape.complete_tangents(material));
        }
        scene.replace_normals(normals_from);
        let made = Arc::new(Self::alone(scene.meshes.remove(0)));
        let mut variants = variants();
        // A texture transform that changes with every frame must not pile up copies.
        variants.retain(|(known, _)| known.0 != normals_from || known.1.is_empty() != variant.1.is_empty());
        variants.push((variant, made.clone()));
        made
    }
}

impl Given {
    fn mesh(&self) -> &Mesh {
        match self {
            Self::InScene(scene, index) => &scene.meshes[*index],
            Self::Alone(mesh) => mesh,
        }
    }
}

/// A copy with flat normals for the triangles that have none, if there are such.
fn flattened(mesh: &Mesh) -> Option<Mesh> {
    let is_bare = |primitive: &Primitive| primitive.kind == PrimitiveKind::Triangles && primitive.normals.is_empty();
    let mut mesh = mesh.primitives.iter().any(is_bare).then(|| mesh.clone())?;
    mesh.primitives.iter_mut().filter(|primitive| is_bare(primitive)).for_each(Primitive::make_flat);
    Some(mesh)
}

fn mesh_box(mesh: &Mesh) -> Option<[Vec3; 2]> {
    let union = |[low, high]: [Vec3; 2], other: [Vec3; 2]| [low.min(other[0]), high.max(other[1])];
    let of_points =
        |points: &[Vec3]| points.iter().filter(|point| point.is_finite()).map(|&point| [point; 2]).reduce(union);
    let pieces: Vec<_> = mesh.primitives.iter().flat_map(|primitive| primitive.positions.chunks(1 << 15)).collect();
    parallel::map(pieces, of_points).into_iter().flatten().reduce(union)
}
