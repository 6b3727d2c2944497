use rastrum::glam::{DVec3, dcamera, dvec3};
use rastrum::transform::{Viewport, adapt, frustum, orthographic, perspective, pixel_projection};

use crate::assert_near;

#[test]
fn the_corners_of_a_volume_land_on_the_corners_of_clip_space() {
    let pinhole = frustum(-1.0, 3.0, -2.0, 1.0, 2.0, 8.0).unwrap();
    assert_near(pinhole.project_point3(dvec3(-1.0, -2.0, -2.0)), [-1.0, -1.0, 1.0]);
    assert_near(pinhole.project_point3(dvec3(12.0, 4.0, -8.0)), [1.0, 1.0, 0.0]);
    let parallel = orthographic(-1.0, 3.0, -2.0, 1.0, -2.0, 8.0).unwrap();
    assert_near(parallel.project_point3(dvec3(-1.0, -2.0, 2.0)), [-1.0, -1.0, 1.0]);
    assert_near(parallel.project_point3(dvec3(3.0, 1.0, -8.0)), [1.0, 1.0, 0.0]);
}

#[test]
fn other_libraries_projections_become_ours() {
    let ours = perspective(1.0, 1.5, 0.5, 20.0).unwrap();
    let direct3d_rows = dcamera::lh::proj::directx::perspective(1.0, 1.5, 0.5, 20.0).to_cols_array_2d();
    for theirs in [
        adapt::from_opengl_projection(dcamera::rh::proj::opengl::perspective(1.0, 1.5, 0.5, 20.0)),
        adapt::from_wgpu_projection(dcamera::rh::proj::directx::perspective(1.0, 1.5, 0.5, 20.0)),
        adapt::from_wgpu_projection(adapt::from_left_handed_projection(adapt::from_row_vector(direct3d_rows))),
    ] {
        assert!(theirs.abs_diff_eq(ours, 1e-12), "{theirs}");
    }
}

#[test]
fn a_left_handed_row_vector_matrix_moves_mirrored_points_alike() {
    // There, (1, 0, 0) turns to (0, 0, -1) and moves to (1, 2, 2).
    let rows = [[0.0, 0.0, -1.0, 0.0], [0.0, 1.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [1.0, 2.0, 3.0, 1.0]];
    assert_near(adapt::from_left_handed(adapt::from_row_vector(rows)).transform_point3(DVec3::X), [1.0, 2.0, -2.0]);
}

#[test]
fn the_2d_camera_maps_pixels_to_themselves() {
    let matrix = Viewport::new(333, 77).screen_from_clip() * pixel_projection(333, 77).unwrap();
    assert_near(matrix.project_point3(dvec3(5.0, 70.0, 0.0)), [5.0, 70.0, 0.5]);
    assert_near(matrix.project_point3(dvec3(333.0, 0.0, 16384.0)), [333.0, 0.0, 0.75]);
    assert!(pixel_projection(0, 1).is_err());
}
