//! Simple solids, centred on the origin with Y up.
//!
//! Each has outward normals, counter-clockwise fronts and one set of texture coordinates that shows a picture
//! unmirrored from outside. A count of segments too low to make a solid is raised to the least that does.

use std::f64::consts::TAU;

use glam::{Vec2, Vec3};

use super::Primitive;

/// A cube with edges of length `size`, and the whole picture on each face.
pub fn cube(size: f32) -> Primitive {
    let mut shape = Primitive::default();
    let walls = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(|normal| (normal, Vec3::Y));
    for (normal, up) in walls.into_iter().chain([(Vec3::Y, Vec3::NEG_Z), (Vec3::NEG_Y, Vec3::Z)]) {
        add_grid(&mut shape, 1, 1, |uv| {
            ((normal * 0.5 + up.cross(normal) * (uv.x - 0.5) + up * (0.5 - uv.y)) * size, normal)
        });
    }
    shape
}

/// A rectangle that faces +Y, `width` along X and `depth` along Z, with the picture's top toward -Z.
pub fn plane(width: f32, depth: f32) -> Primitive {
    surface(1, 1, |uv| (Vec3::new((uv.x - 0.5) * width, 0.0, (uv.y - 0.5) * depth), Vec3::Y))
}

/// A sphere of `segments` around and `rings` from pole to pole, mapped by longitude and latitude.
pub fn sphere(radius: f32, segments: u32, rings: u32) -> Primitive {
    surface(segments.max(3), rings.max(2), |uv| {
        let latitude = on_circle(uv.y / 2.0);
        let normal = outward(uv.x) * latitude.y + Vec3::Y * latitude.x;
        (normal * radius, normal)
    })
}

/// A closed cylinder about Y. The picture wraps once around it, and each cap shows a disc of it.
pub fn cylinder(radius: f32, height: f32, segments: u32) -> Primitive {
    let segments = segments.max(3);
    let mut shape =
        surface(segments, 1, |uv| (outward(uv.x) * radius + Vec3::Y * (0.5 - uv.y) * height, outward(uv.x)));
    for side in [1.0, -1.0] {
        let first = shape.positions.len();
        // Like the wall, a cap runs downward: out from the top's centre, and in to the bottom's.
        let spoke = |uv: Vec2| outward(uv.x) * if side > 0.0 { uv.y } else { 1.0 - uv.y };
        add_grid(&mut shape, segments, 1, |uv| (spoke(uv) * radius + Vec3::Y * side * height / 2.0, Vec3::Y * side));
        for uv in &mut shape.uv_sets[0][first..] {
            let spoke = spoke(*uv);
            *uv = Vec2::new(spoke.x, spoke.z * side) / 2.0 + 0.5;
        }
    }
    shape
}

/// A ring about Y whose tube's centre is `radius` from the axis, with `segments` around and `sides` to the tube.
pub fn torus(radius: f32, tube_radius: f32, segments: u32, sides: u32) -> Primitive {
    surface(segments.max(3), sides.max(3), |uv| {
        let around = on_circle(uv.y);
        let normal = Vec3::Y * around.y - outward(uv.x) * around.x;
        (outward(uv.x) * radius + normal * tube_radius, normal)
    })
}

/// Any surface, as a grid of quads. `point` gives the position and unit normal at texture coordinates from 0 to 1.
///
/// From the front, `u` runs right and `v` down. Triangles that collapse, as at a pole, are left out.
pub fn surface(columns: u32, rows: u32, point: impl Fn(Vec2) -> (Vec3, Vec3)) -> Primitive {
    let mut shape = Primitive::default();
    add_grid(&mut shape, columns.max(1), rows.max(1), point);
    shape
}

fn add_grid(shape: &mut Primitive, columns: u32, rows: u32, point: impl Fn(Vec2) -> (Vec3, Vec3)) {
    let first = shape.positions.len() as u32;
    let cells = |columns: u32, rows: u32| (0..rows).flat_map(move |row| (0..columns).map(move |column| (column, row)));
    shape.uv_sets.resize(1, vec![]);
    for (column, row) in cells(columns + 1, rows + 1) {
        let uv = Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32);
        let (position, normal) = point(uv);
        shape.positions.push(position);
        shape.normals.push(normal);
        shape.uv_sets[0].push(uv);
    }
    let indices = shape.indices.get_or_insert_default();
    for (column, row) in cells(columns, rows) {
        let top = first + row * (columns + 1) + column;
        let bottom = top + columns + 1;
        for triangle in [[top, bottom, bottom + 1], [top, bottom + 1, top + 1]] {
            let [a, b, c] = triangle.map(|index| shape.positions[index as usize]);
            if a != b && b != c && c != a {
                indices.extend(triangle);
            }
        }
    }
}

/// The horizontal direction at `u`, which starts at the back so that a picture's middle faces +Z.
fn outward(u: f32) -> Vec3 {
    let direction = on_circle(u);
    Vec3::new(-direction.y, 0.0, -direction.x)
}

/// Cosine and sine, exact at quarter turns so that seams and poles close without a crack.
fn on_circle(turns: f32) -> Vec2 {
    let (sin, cos) = libm::sincos(f64::from(turns) * TAU);
    Vec2::from([cos, sin].map(|value| if value.abs() < 1e-12 { 0.0 } else { value as f32 }))
}
