use std::f64::consts::{FRAC_PI_2, PI};

use rastrum::glam::{DMat4, DVec3, dvec2, dvec3};
use rastrum::transform::{Camera, Projection, Space, Spaces, TransformError, Viewport};

use crate::assert_near;

pub const RIGHT_ANGLE: Projection = Projection::Perspective { fov_y_radians: FRAC_PI_2 };
pub const FOUR_HIGH: Projection = Projection::Orthographic { height: 4.0 };
const OPENCV: Projection = Projection::Intrinsics { fx: 500.0, fy: 400.0, cx: 300.0, cy: 200.0 };
pub const WIDE: Viewport = Viewport::new(200, 100);

pub fn front(projection: Projection) -> Camera {
    Camera::look_at(dvec3(0.0, 0.0, 4.0), DVec3::ZERO, DVec3::Y, projection).unwrap()
}

#[test]
fn a_point_passes_through_every_space_and_back() {
    let camera = front(RIGHT_ANGLE).with_clip_planes(Some(1.0), Some(5.0)).unwrap();
    let spaces = Spaces {
        world_from_local: DMat4::from_translation(dvec3(1.0, 0.0, 2.0)),
        ..camera.spaces(Viewport { x: 10, y: 20, ..WIDE })
    };
    // Depth is near (far - d) / (d (far - near)) = 3 / 8 at d = 2.
    let stops = [
        (Space::Local, [1.0, 1.0, 0.0]),
        (Space::World, [2.0, 1.0, 2.0]),
        (Space::View, [2.0, 1.0, -2.0]),
        (Space::Ndc, [0.5, 0.5, 0.375]),
        (Space::Screen, [160.0, 45.0, 0.375]),
    ];
    for (from, start) in stops {
        for (to, end) in stops {
            assert_near(spaces.convert(start.into(), from, to).unwrap(), end);
        }
    }
    assert_eq!(camera.distance_from_depth(0.375), 2.0);
}

#[test]
fn points_behind_the_eye_or_at_infinity_have_no_place() {
    assert_eq!(front(RIGHT_ANGLE).project(dvec3(0.0, 0.0, 5.0), WIDE), None);
    assert_eq!(front(RIGHT_ANGLE).unproject(dvec3(3.0, 4.0, 0.0), WIDE), None);
}

#[test]
fn squares_stay_square_in_wide_and_tall_frames() {
    for (projection, pixels_per_unit) in [(RIGHT_ANGLE, 12.5), (FOUR_HIGH, 25.0)] {
        for width in [300, 40] {
            let corner = front(projection).project(dvec3(1.0, 1.0, 0.0), Viewport::new(width, 100)).unwrap();
            assert_near(corner.with_z(0.0), [f64::from(width / 2) + pixels_per_unit, 50.0 - pixels_per_unit, 0.0]);
        }
    }
}

#[test]
fn opencv_cameras_follow_the_pinhole_formula() {
    // A quarter turn about z, then a shift: (1, 2, 3) lands at (-2, 1, 3) + (3, 1, 7) = (1, 2, 10).
    let matrix = DMat4::from_translation(dvec3(3.0, 1.0, 7.0)) * DMat4::from_rotation_z(FRAC_PI_2);
    let camera = Camera::from_opencv(matrix, OPENCV).unwrap();
    let viewport = Viewport::new(640, 480);
    // OpenCV's pixel (350, 280), whose centre is a half further here.
    assert_near(camera.project(dvec3(1.0, 2.0, 3.0), viewport).unwrap(), [350.5, 280.5, 0.001]);
    assert_near(camera.point_at(dvec2(350.5, 280.5), 10.0, viewport), [1.0, 2.0, 3.0]);
    assert_near(camera.eye(), [-1.0, 3.0, -7.0]);

    let mirror = DMat4::from_scale(dvec3(1.0, -1.0, 1.0));
    for bad in [matrix.transpose(), DMat4::from_scale(DVec3::splat(2.0)), mirror] {
        assert!(matches!(Camera::from_opencv(bad, OPENCV), Err(TransformError::NotRigid(_))));
    }
}

#[test]
fn an_opengl_pose_loses_its_scale() {
    let pose =
        DMat4::from_translation(DVec3::X) * DMat4::from_rotation_y(FRAC_PI_2) * DMat4::from_scale(DVec3::splat(7.0));
    let camera = Camera::from_opengl(pose, RIGHT_ANGLE).unwrap();
    assert_near(camera.view_from_world().transform_point3(dvec3(-2.0, 1.0, -5.0)), [5.0, 1.0, -3.0]);
    assert_near(camera.world_from_view().transform_point3(dvec3(5.0, 1.0, -3.0)), [-2.0, 1.0, -5.0]);
}

#[test]
fn looking_along_up_keeps_x_to_the_right() {
    for (eye, up, top) in
        [(DVec3::Y, DVec3::Y, DVec3::NEG_Z), (DVec3::NEG_Y, DVec3::Y, DVec3::Z), (DVec3::Z, DVec3::Z, DVec3::Y)]
    {
        let camera = Camera::look_at(eye, DVec3::ZERO, up, RIGHT_ANGLE).unwrap();
        assert_eq!((camera.right(), camera.up()), (DVec3::X, top));
    }
    assert_eq!(Camera::look_at(DVec3::X, DVec3::ZERO, DVec3::X, RIGHT_ANGLE).unwrap().up(), DVec3::Z);
}

#[test]
fn a_quarter_orbit_goes_from_the_front_to_the_right() {
    let camera = front(RIGHT_ANGLE).orbited(DVec3::Z, DVec3::Y * 9.0, FRAC_PI_2);
    assert_near(camera.eye(), [3.0, 0.0, 1.0]);
    assert_near(camera.forward(), [-1.0, 0.0, 0.0]);
}

#[test]
fn surfaces_a_millimetre_apart_keep_their_order_from_a_centimetre_to_a_kilometre() {
    let camera = front(RIGHT_ANGLE).with_clip_planes(Some(0.01), Some(1000.0)).unwrap();
    let matrix = camera.clip_from_view(1, 1).as_mat4();
    let depth = |distance: f32| (matrix.w_axis.z - matrix.z_axis.z * distance) / distance;
    assert!((0..1000).map(|metre| metre as f32 + 0.5).all(|distance| depth(distance) > depth(distance + 0.001)));
}

#[test]
fn fitted_planes_hold_the_range_and_leave_set_planes_alone() {
    for projection in [RIGHT_ANGLE, FOUR_HIGH, OPENCV] {
        for (nearest, farthest) in [(2.0, 6.0), (3.0, 3.0), (1e-9, 2e-9), (1e9, 2e9), (-5.0, 5.0)] {
            let camera = front(projection).fit_depth(nearest, farthest);
            let (near, far) = camera.clip_planes();
            assert!(near < nearest.max(farthest / 1e5) && far > farthest, "{camera:?}");
            assert!((camera.distance_from_depth(1.0) - near).abs() <= 1e-9 * near.abs());
        }
        let (near, far) =
            front(projection).with_clip_planes(Some(10.0), None).unwrap().fit_depth(2.0, 6.0).clip_planes();
        assert!(near == 10.0 && far > near);
        let (near, far) =
            front(projection).with_clip_planes(None, Some(1.0)).unwrap().fit_depth(4.0, 6.0).clip_planes();
        assert!(far == 1.0 && near < far);
    }
}

#[test]
fn mistakes_are_named() {
    let look = |eye, up, projection| Camera::look_at(eye, DVec3::ZERO, up, projection).unwrap_err();
    assert_eq!(look(DVec3::ZERO, DVec3::Y, RIGHT_ANGLE), TransformError::EyeOnTarget(DVec3::ZERO));
    assert_eq!(look(DVec3::NAN, DVec3::Y, RIGHT_ANGLE).to_string(), "the eye must be finite");
    assert_eq!(look(DVec3::Z, DVec3::ZERO, RIGHT_ANGLE).to_string(), "the up direction must not be zero");
    for fov_y_radians in [0.0, -1.0, PI, f64::NAN] {
        let error = look(DVec3::Z, DVec3::Y, Projection::Perspective { fov_y_radians });
        assert!(matches!(error, TransformError::FieldOfView(_)));
    }
    let planes = |near, far| front(RIGHT_ANGLE).with_clip_planes(Some(near), Some(far));
    assert_eq!(planes(2.0, 2.0), Err(TransformError::NearNotBeforeFar(2.0, 2.0)));
    assert!(planes(0.0, 1.0).is_err() && planes(1.0, f64::NAN).is_err() && planes(1.0, f64::INFINITY).is_ok());
    assert!(front(FOUR_HIGH).with_clip_planes(Some(-1.0), None).unwrap().with_projection(RIGHT_ANGLE).is_err());
}
