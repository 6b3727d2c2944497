//! Lines over the solid: creases, borders and silhouettes, or the wireframe.

use glam::{Vec3, Vec4};

use crate::pipeline::{DepthBias, DepthTest, Draw, Fragment, Pass, Shader, Topology, Vertex};
use crate::render::assets::EdgeList;
use crate::render::error::RenderError;
use crate::render::look::Edges;
use crate::render::shaders::{ColorAndScalars, ScalarVaryings, Surface};
use crate::simd::{Lanes, Vec3x, Vec4x, Widen};

const COLOR: Vec4 = Vec4::new(0.012, 0.012, 0.012, 1.0);
/// A place in clip space that is off the screen, but needs no clipping.
const NOWHERE: Vec4 = Vec4::new(1.5, 1.5, 0.5, 1.0);

/// How one frame's edges are drawn.
#[derive(Clone, Copy)]
pub struct EdgeStyle {
    edges: Edges,
    width: f32,
}

impl EdgeStyle {
    /// Lines widen with the picture, so that a larger or supersampled one looks the same.
    pub fn new(edges: Edges, line_width: f32, [width, height]: [u32; 2]) -> Option<Self> {
        let pixels_for_each = match edges {
            Edges::None => return None,
            Edges::Creases => 512.0,
            Edges::All => 1024.0,
        };
        Some(Self { edges, width: (width.min(height) as f32 / pixels_for_each).max(line_width) })
    }

    /// Pushes a solid back just far enough that it does not cut into the lines on it.
    pub fn solid_bias(self) -> DepthBias {
        DepthBias { constant: -64.0, slope: -(self.width * 0.75 + 0.5) }
    }

    /// It must come after the opaque surfaces, which hide it.
    pub fn draw<'a>(self, surface: Surface<'a>, pass: &mut Pass<'a, '_>) -> Result<(), RenderError> {
        let list: &EdgeList = surface.mesh.edge_list(surface.index);
        let pieces = list.smooth.iter().map(|piece| (Some(&piece[..]), Draw::new(Topology::Lines, 2 * piece.len())));
        for (smooth, draw) in [(None, Draw::indexed(Topology::Lines, &list.sharp))].into_iter().chain(pieces) {
            let draw =
                draw.instances(surface.clip_from_local.len()).line_width(self.width).depth_test(DepthTest::Nearer);
            pass.draw(EdgeShader { surface, smooth, only_silhouettes: self.edges == Edges::Creases }, draw)?;
        }
        Ok(())
    }
}

struct EdgeShader<'a> {
    surface: Surface<'a>,
    /// Without these, the draw's indices are the lines' ends.
    smooth: Option<&'a [[u32; 4]]>,
    only_silhouettes: bool,
}

crate::shader!(
    impl Shader for EdgeShader<'_> {
        type Varyings<L: Lanes> = ScalarVaryings<L>;
        type Output<L: Lanes> = ColorAndScalars<L>;

        fn position<L: Lanes>(&self, vertex: &Vertex<L>) -> Vec4x<L> {
            let Some(smooth) = self.smooth else { return self.surface.position(vertex) };
            let positions: &[Vec3] = &self.surface.primitive.positions;
            let ([a, b, c, d], matrix) = (vertex.get_at(smooth, vertex.index() >> 1), vertex.get_instance(self.surface.clip_from_local));
            let (start, finish) = (vertex.get_at(positions, a), vertex.get_at(positions, b));
            let end = matrix * (vertex.index() & 1).eq(0).select(start, finish).extend(1.0);
            if !self.only_silhouettes {
                return end;
            }
            // At a silhouette, both triangles lie on one side of the plane through the edge and the eye.
            let plane = projected(matrix * start.extend(1.0)).cross(projected(matrix * (finish - start).extend(0.0))).normalize();
            let one = plane.dot(projected(matrix * (vertex.get_at(positions, c) - start).extend(0.0)));
            let other = plane.dot(projected(matrix * (vertex.get_at(positions, d) - start).extend(0.0)));
            (one.lt(0.0) ^ other.lt(0.0)).select(NOWHERE.wide(), end)
        }

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> ScalarVaryings<L> {
            self.surface.scalar_varyings(vertex)
        }

        fn fragment<L: Lanes>(&self, scalars: ScalarVaryings<L>, fragment: &Fragment<L>) -> ColorAndScalars<L> {
            self.surface.with_scalars(COLOR.wide(), &scalars, fragment)
        }
    }

    /// A clip-space vector in the screen's homogeneous coordinates.
    fn projected<L: Lanes>(clip: Vec4x<L>) -> Vec3x<L> {
        Vec3x::new(clip.x, clip.y, clip.w)
    }
);
