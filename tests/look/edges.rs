//! Lines over the solid.

use rastrum::prelude::*;
use rastrum::render::{Edges, Look, Shading};
use rastrum::scene::{Primitive, Scene, shapes};

use crate::support::*;

/// Whether there is ink within a pixel of each point.
fn inked<const N: usize>(shape: Primitive, edges: Edges, camera: &Camera, points: [[f64; 3]; N]) -> [bool; N] {
    let look = Look { edges, shading: Shading::Unlit, color: Vec3::ONE, background: Vec4::ONE, ..Look::default() };
    let picture = Linear::new(Scene::from_mesh(shape), camera, &look, 128);
    points.map(|point| {
        let screen = camera.project(point.into(), Viewport::new(128, 128)).unwrap();
        (0..9).any(|near| picture.at(screen.x as u32 + near % 3 - 1, screen.y as u32 + near / 3 - 1).x < 0.1)
    })
}

#[test]
fn a_cube_shows_its_creases_but_not_the_hidden_ones_or_its_diagonals() {
    let (eye, lens) = (DVec3::new(3.0, 2.0, 6.0), Projection::Perspective { fov_y_radians: 0.7 });
    for camera in [flat_camera(eye, 4.0), Camera::look_at(eye, DVec3::ZERO, DVec3::Y, lens).unwrap()] {
        let points = [[1.0, 0.0, 1.0], [0.0, 1.0, -1.0], [-1.0, -0.3, -1.0], [0.0, 0.0, 1.0]];
        assert_eq!(inked(shapes::cube(2.0), Edges::Creases, &camera, points), [true, true, false, false]);
        assert_eq!(inked(shapes::cube(2.0), Edges::All, &camera, points), [true, true, false, true]);
        assert_eq!(inked(shapes::cube(2.0), Edges::None, &camera, points), [false; 4]);
    }
}

#[test]
fn a_sphere_shows_its_whole_outline_and_not_its_seam() {
    for eye in [DVec3::X, DVec3::Z, -DVec3::X, DVec3::new(0.3, 0.5, -1.0)] {
        let camera = flat_camera(eye * 4.0, 2.4);
        let ring = |radius: f64| {
            std::array::from_fn::<_, 40, _>(|step| {
                let (sine, cosine) = libm::sincos(step as f64 * std::f64::consts::TAU / 40.0);
                ((camera.right() * sine + camera.up() * cosine) * radius).to_array()
            })
        };
        assert_eq!(inked(shapes::sphere(1.0, 64, 32), Edges::Creases, &camera, ring(1.0)), [true; 40]);
        assert_eq!(inked(shapes::sphere(1.0, 64, 32), Edges::Creases, &camera, ring(0.5)), [false; 40]);
    }
}

#[test]
fn a_sheet_shows_its_border_however_its_triangles_are_wound() {
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| Vec3::new(x, y, 0.0));
    let sheet = Primitive::from_triangles(corners.to_vec(), vec![[0, 1, 2], [0, 3, 2], [0, 2, 2]]);
    let points = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0; 3]];
    assert_eq!(inked(sheet, Edges::Creases, &flat_camera(DVec3::Z, 3.0), points), [true, true, false]);
}
