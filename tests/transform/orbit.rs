use rastrum::glam::{DVec2, DVec3, dvec2, dvec3};
use rastrum::transform::{Camera, Projection};
use rastrum::window::{Buttons, Input, OrbitControls};

use crate::assert_near;
use crate::camera::{FOUR_HIGH, RIGHT_ANGLE, WIDE, front};

fn controls(projection: Projection) -> OrbitControls {
    OrbitControls::new(front(projection), DVec3::ZERO, DVec3::Y)
}

fn still() -> Input {
    Input { width: WIDE.width, height: WIDE.height, cursor: dvec2(150.0, 25.0), ..Input::default() }
}

fn left_drag(x: f64, y: f64) -> Input {
    Input { drag: Buttons { left: dvec2(x, y), ..Buttons::default() }, ..still() }
}

fn on_screen(camera: Camera, point: DVec3) -> DVec3 {
    camera.project(point, WIDE).unwrap().with_z(0.0)
}

#[test]
fn the_model_turns_with_a_left_drag_and_stops_at_the_pole() {
    let mut controls = controls(RIGHT_ANGLE);
    assert!(controls.update(&left_drag(50.0, 0.0)));
    assert_near(controls.camera.eye(), [-4.0, 0.0, 0.0]);
    assert!(!controls.update(&still()));
    for _ in 0..3 {
        controls.update(&left_drag(0.0, 40.0));
    }
    assert_near(controls.camera.eye(), [0.0, 4.0, 0.0]);
    controls.update(&left_drag(0.0, -50.0));
    assert_near(controls.camera.eye(), [-4.0, 0.0, 0.0]);
    assert_near(controls.camera.up(), [0.0, 1.0, 0.0]);
}

#[test]
fn a_pan_keeps_the_model_under_the_cursor() {
    for projection in [RIGHT_ANGLE, FOUR_HIGH] {
        let mut controls = controls(projection);
        controls.update(&Input { drag: Buttons { right: dvec2(30.0, -10.0), ..Buttons::default() }, ..still() });
        assert_near(on_screen(controls.camera, DVec3::ZERO), [130.0, 40.0, 0.0]);
        assert_near(on_screen(controls.camera, controls.pivot()), [100.0, 50.0, 0.0]);
    }
}

#[test]
fn a_zoom_doubles_distances_from_the_cursor() {
    for projection in [RIGHT_ANGLE, FOUR_HIGH] {
        let mut controls = controls(projection);
        controls.zoom(2.0, dvec2(150.0, 25.0), WIDE);
        assert_near(on_screen(controls.camera, DVec3::ZERO), [50.0, 75.0, 0.0]);
    }
}

#[test]
fn the_wheel_cannot_trap_the_camera() {
    let mut controls = controls(RIGHT_ANGLE);
    for (wheel, distance) in [(1e4, 4e-6), (-1e4, 4e6)] {
        controls.update(&Input { wheel, ..still() });
        assert!((controls.camera.distance_ahead(controls.pivot()) / distance - 1.0).abs() < 1e-6);
    }
    controls.pan(DVec2::NAN, WIDE);
    assert!(controls.camera.eye().is_finite());
}

#[test]
fn a_new_pivot_stays_put_on_screen() {
    let mut controls = controls(RIGHT_ANGLE);
    controls.set_pivot(dvec3(1.0, 1.0, 2.0));
    controls.update(&left_drag(17.0, 9.0));
    assert_near(on_screen(controls.camera, dvec3(1.0, 1.0, 2.0)), [125.0, 25.0, 0.0]);
}
