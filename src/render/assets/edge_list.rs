//! The edges of a primitive, for outlines and wireframes.

use crate::parallel;
use crate::scene::weld::{distinct, weld_key};
use crate::scene::{Primitive, PrimitiveKind};
use crate::simd::written_zeros;

const POINTS_IN_A_PIECE: usize = 1 << 14;

/// The edges of one primitive, each once. Vertices at one position count as one, so seams are not borders,
/// and so do a triangle and its twin on the other side.
#[derive(Debug, Default)]
pub struct EdgeList {
    /// The ends of creases and borders.
    pub sharp: Vec<u32>,
    /// The ends of each other edge, then the far corners of its two triangles. They stay in the pieces that they were
    /// found in, as a copy would double the peak of memory.
    pub smooth: Vec<Vec<[u32; 4]>>,
}

/// A triangle's side, named by the corner that it starts at.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Side {
    /// The greater of its two points.
    upper: u32,
    corner: u32,
    /// The triangle's third point.
    far: u32,
}

impl EdgeList {
    pub fn new(primitive: &Primitive) -> Self {
        if primitive.kind != PrimitiveKind::Triangles {
            return Self::default();
        }
        let positions = &primitive.positions;
        let (points, count) = {
            let found = distinct(positions.len(), |vertex| weld_key(positions[vertex].to_array()));
            (found.ids, found.keys.len())
        };
        let vertices =
            |corner: usize| [0, 1, 2].map(|ahead| primitive.vertex_at(corner / 3 * 3 + (corner + ahead) % 3));
        let (starts, corners) = sides_by_lower_point(primitive, &points, count);
        let crease = libm::cos(Primitive::CREASE_RADIANS);
        let is_sharp = |edge: [u32; 4]| {
            let [a, b, c, d] = edge.map(|vertex| positions[vertex as usize].as_dvec3());
            let (one, other) = ((b - a).cross(c - a), (d - a).cross(b - a));
            one.dot(other) < crease * one.length() * other.length()
        };
        let pieces = parallel::map((0..count).step_by(POINTS_IN_A_PIECE), |first| {
            let starts = &starts[first..=count.min(first + POINTS_IN_A_PIECE)];
            let (mut sharp, mut sides) = (Vec::new(), Vec::new());
            let mut smooth = Vec::with_capacity((starts[starts.len() - 1] - starts[0]) as usize / 2);
            for range in starts.windows(2) {
                sides.clear();
                sides.extend(corners[range[0] as usize..range[1] as usize].iter().map(|&corner| {
                    let [a, b, far] = vertices(corner as usize).map(|vertex| points[vertex]);
                    Side { upper: a.max(b), corner, far }
                }));
                sides.sort_unstable();
                for sides in sides.chunk_by(|a, b| a.upper == b.upper) {
                    let [a, b, c] = vertices(sides[0].corner as usize).map(|vertex| vertex as u32);
                    let edge =
                        only_other_triangle(sides).map(|other| [a, b, c, vertices(other.corner as usize)[2] as u32]);
                    match edge.filter(|&edge| !is_sharp(edge)) {
                        Some(edge) => smooth.push(edge),
                        None => sharp.extend([a, b]),
                    }
                }
            }
            (sharp, smooth)
        });
        let (sharp, smooth): (Vec<_>, _) = pieces.into_iter().unzip();
        Self { sharp: sharp.concat(), smooth }
    }
}

/// Of the sides along one edge, the second triangle's, if there are just two but for twins.
fn only_other_triangle(sides: &[Side]) -> Option<&Side> {
    let mut others = sides.iter().filter(|side| side.far != sides[0].far);
    others.next().filter(|second| others.all(|side| side.far == second.far))
}

/// A counting sort of the sides of triangles with three distinct points: where each point's run starts, and the corners.
fn sides_by_lower_point(primitive: &Primitive, points: &[u32], count: usize) -> (Vec<u32>, Vec<u32>) {
    let triangles = (0..primitive.element_count()).filter_map(|triangle| {
        let [a, b, c] = [0, 1, 2].map(|corner| points[primitive.vertex_at(3 * triangle + corner)] as usize);
        (a != b && b != c && c != a).then(|| (3 * triangle as u32, [a.min(b), b.min(c), c.min(a)]))
    });
    // Each entry is first its point's count, then where its run ends, and at last where it starts.
    let mut starts = written_zeros::<u32>(count + 1);
    triangles.clone().for_each(|(_, lower)| lower.into_iter().for_each(|point| starts[point] += 1));
    let total = starts.iter_mut().fold(0, |total, start| {
        *start += total;
        *start
    });
    let mut corners = vec![0; total as usize];
    for (first, lower) in triangles {
        for (corner, point) in (first..).zip(lower) {
            starts[point] -= 1;
            corners[starts[point] as usize] = corner;
        }
    }
    (starts, corners)
}
