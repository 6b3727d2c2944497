//! How much a mesh or a scene holds.

use super::{Mesh, PrimitiveKind, Scene};

/// Numbers of vertices and of what they make.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Vertices.
    pub vertices: u64,
    /// Triangles.
    pub triangles: u64,
    /// Line segments.
    pub lines: u64,
    /// Points.
    pub points: u64,
}

impl Counts {
    /// Triangles, lines and points together.
    pub fn elements(self) -> u64 {
        self.triangles.saturating_add(self.lines).saturating_add(self.points)
    }

    fn add(&mut self, other: Self, times: u64) {
        let add = |total: &mut u64, count: u64| *total = total.saturating_add(count.saturating_mul(times));
        add(&mut self.vertices, other.vertices);
        add(&mut self.triangles, other.triangles);
        add(&mut self.lines, other.lines);
        add(&mut self.points, other.points);
    }
}

impl Mesh {
    /// What the mesh holds.
    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for primitive in &self.primitives {
            counts.vertices += primitive.positions.len() as u64;
            *match primitive.kind {
                PrimitiveKind::Points => &mut counts.points,
                PrimitiveKind::Lines => &mut counts.lines,
                PrimitiveKind::Triangles => &mut counts.triangles,
            } += primitive.element_count() as u64;
        }
        counts
    }
}

impl Scene {
    /// What is drawn: a mesh counts each time that it is placed.
    pub fn counts(&self) -> Counts {
        let meshes: Vec<_> = self.meshes.iter().map(Mesh::counts).collect();
        let mut counts = Counts::default();
        for node in &self.nodes {
            if let Some(mesh) = node.mesh {
                counts.add(meshes[mesh], node.instances.len().max(1) as u64);
            }
        }
        counts
    }
}
