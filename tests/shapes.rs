//! The simple solids against their formulas.

use std::collections::HashMap;
use std::f32::consts::PI;

use rastrum::scene::{Primitive, shapes};

fn triangles(shape: &Primitive) -> impl Iterator<Item = [usize; 3]> {
    shape.indices.as_ref().unwrap().as_chunks::<3>().0.iter().map(|corners| corners.map(|index| index as usize))
}

fn solids() -> [(Primitive, f32); 4] {
    [
        (shapes::cube(2.0), 8.0),
        (shapes::sphere(3.0, 64, 32), 36.0 * PI),
        (shapes::cylinder(2.0, 5.0, 61), 20.0 * PI),
        (shapes::torus(3.0, 0.5, 64, 48), 1.5 * PI * PI),
    ]
}

#[test]
fn solids_are_closed_and_have_their_volumes() {
    for (shape, expected) in solids() {
        let mut volume = 0.0;
        let mut edges = HashMap::<_, i32>::new();
        for corners in triangles(&shape) {
            let [a, b, c] = corners.map(|index| shape.positions[index]);
            volume += a.cross(b).dot(c) / 6.0;
            // Adding zero turns -0 into 0.
            let [a, b, c] = [a, b, c].map(|corner| (corner + 0.0).to_array().map(f32::to_bits));
            for (from, to) in [(a, b), (b, c), (c, a)] {
                *edges.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
            }
        }
        assert!((volume / expected - 1.0).abs() < 0.01, "{volume} is not {expected}");
        assert!(edges.values().all(|&unmatched| unmatched == 0), "the solid of volume {expected} has a crack");
    }
}

#[test]
fn normals_face_the_front_and_pictures_are_not_mirrored() {
    for shape in solids().map(|(shape, _)| shape).into_iter().chain([shapes::plane(2.0, 3.0)]) {
        for corners in triangles(&shape) {
            let [a, b, c] = corners.map(|index| shape.positions[index]);
            let front = (b - a).cross(c - a).normalize();
            assert!(corners.iter().all(|&index| (shape.normals[index].dot(front) - 1.0).abs() < 0.01));
            // With v down, counter-clockwise corners have a negative area.
            let [a, b, c] = corners.map(|index| shape.uv_sets[0][index]);
            assert!((b - a).perp_dot(c - a) < 0.0);
        }
    }
}
