use std::f64::consts::FRAC_PI_2;

use rastrum::glam::{DQuat, DVec3, dvec3};
use rastrum::transform::{Camera, CoordinateFrame, Projection, Transform, TransformError, Viewport};

use crate::assert_near;

#[test]
fn the_matrix_follows_each_change() {
    let mut transform = Transform::default();
    let moved_x = |transform: &Transform| transform.matrix().transform_point3(DVec3::X);
    assert_near(moved_x(&transform), [1.0, 0.0, 0.0]);
    assert_near(moved_x(transform.set_scale(dvec3(2.0, 5.0, 5.0))), [2.0, 0.0, 0.0]);
    assert_near(moved_x(transform.translate(DVec3::Z)), [2.0, 0.0, 1.0]);
    assert_near(moved_x(transform.rotate_z(FRAC_PI_2)), [0.0, 2.0, 1.0]);
    assert_near(moved_x(transform.rotate_x(FRAC_PI_2)), [0.0, 0.0, 3.0]);
    assert_near(moved_x(transform.set_euler(dvec3(FRAC_PI_2, FRAC_PI_2, 0.0))), [0.0, 0.0, -1.0]);
}

#[test]
fn sliding_keeps_place_and_size_on_screen() {
    for projection in [Projection::Perspective { fov_y_radians: 1.0 }, Projection::Orthographic { height: 9.0 }] {
        let camera = Camera::look_at(dvec3(1.0, 2.0, 6.0), DVec3::ZERO, DVec3::Y, projection).unwrap();
        let mut object = Transform::new(dvec3(2.0, -1.0, 0.0), DQuat::from_rotation_x(0.4), DVec3::ONE);
        let corners = |object: &Transform| {
            [DVec3::ZERO, DVec3::ONE, DVec3::NEG_X].map(|corner| {
                camera.project(object.matrix().transform_point3(corner), Viewport::new(64, 48)).unwrap().with_z(0.0)
            })
        };
        let before = corners(&object);
        object.slide_to_distance(&camera, 20.0).unwrap();
        assert!((camera.distance_ahead(object.position()) - 20.0).abs() < 1e-9);
        corners(&object).into_iter().zip(before).for_each(|(after, before)| assert_near(after, before.into()));
        assert_eq!(object.slide_to_distance(&camera, -1.0).is_ok(), projection.is_orthographic());
    }
}

#[test]
fn points_move_with_a_frames_origin_and_directions_do_not() {
    let ship = CoordinateFrame::new(dvec3(10.0, 0.0, 0.0), DVec3::Z, DVec3::Y, DVec3::X).unwrap();
    let dock = CoordinateFrame::new(dvec3(0.0, 4.0, 0.0), DVec3::X * 2.0, DVec3::Z, DVec3::Y).unwrap();
    assert_eq!([ship.origin(), ship.right(), ship.up(), ship.look()], [DVec3::X * 10.0, DVec3::Z, DVec3::Y, DVec3::X]);
    // In the world, the ship's (1, 3, -2) is (12, 3, 1) as a point and (2, 3, 1) as a direction.
    assert_near(ship.point_to(&dock, dvec3(1.0, 3.0, -2.0)), [6.0, 1.0, 1.0]);
    assert_near(ship.direction_to(&dock, dvec3(1.0, 3.0, -2.0)), [1.0, 1.0, -3.0]);
    assert_eq!(CoordinateFrame::from_matrix(ship.matrix_to(&CoordinateFrame::WORLD)), Ok(ship));
    let flat = CoordinateFrame::new(DVec3::ZERO, DVec3::X, DVec3::Y, dvec3(1.0, 1.0, 0.0));
    assert_eq!(flat, Err(TransformError::FlatFrame));
}

#[test]
fn a_rotation_of_any_length_only_turns() {
    let transform = Transform::new(DVec3::ZERO, DQuat::from_rotation_z(FRAC_PI_2) * 3.0, DVec3::ONE);
    assert_near(transform.matrix().transform_point3(DVec3::X), [0.0, 1.0, 0.0]);
}
