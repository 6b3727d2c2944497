use rastrum::glam::{dvec2, dvec3, vec2, vec3};
use rastrum::immediate::{Arrays, DirectionalLight, ImmediateError, MAX_CONCAVE_CORNERS, TooManyCorners};
use rastrum::prelude::*;
use rastrum::transform::{MatrixMode, TransformError, pixel_projection};

use crate::{BLACK, BLUE, GREEN, RED, assert_pixel, float_frame, letters, quarters};

fn in_pixels<'a>(width: u32, height: u32) -> Immediate<'a> {
    let mut gl = Immediate::new();
    gl.set_mode(MatrixMode::Projection).load(pixel_projection(width, height).unwrap()).set_mode(MatrixMode::Model);
    gl
}

fn drawn(gl: &Immediate, width: u32, height: u32) -> String {
    let mut frame = Framebuffer::new(width, height).unwrap();
    gl.render(&mut frame, BLACK).unwrap();
    letters(&frame)
}

/// From the origin to (1, 1), in position and in texture coordinates.
fn square(gl: &mut Immediate) -> Result<(), ImmediateError> {
    gl.begin(Topology::TriangleFan)?;
    for corner in [DVec2::ZERO, DVec2::Y, DVec2::ONE, DVec2::X] {
        gl.uv(corner).vertex(corner.extend(0.0));
    }
    gl.end().map(drop)
}

#[test]
fn each_topology_draws_what_the_pipelines_own_does() {
    use Topology::*;
    let hexagon = [[-0.4, -0.8], [0.5, -0.7], [0.9, 0.1], [0.4, 0.8], [-0.5, 0.7], [-0.9, 0.0]];
    let positions = hexagon.map(|[x, y]| vec3(x, y, 0.5));
    let plain = ClosureShader::new(&positions, |at, _| (at.extend(1.0), ()), |(), _| Vec3::ONE);
    for topology in [Points, Lines, LineStrip, LineLoop, Triangles, TriangleStrip, TriangleFan, Polygon] {
        let mut frame = Framebuffer::new(24, 24).unwrap();
        let mut pass = frame.clear(BLACK);
        pass.draw(plain, Draw::new(topology, 6).cull(Cull::Back).point_size(3.0)).unwrap();
        pass.finish().unwrap();

        let mut gl = Immediate::new();
        (gl.state.cull, gl.state.point_size) = (Cull::Back, 3.0);
        // An earlier shape of the same batch, out of sight, must not be joined to it.
        gl.shape(topology, positions.map(|at| at + 5.0)).unwrap().shape(topology, positions).unwrap();
        assert!(letters(&frame).contains('#'));
        assert_eq!((drawn(&gl, 24, 24), gl.draw_count()), (letters(&frame), 1), "{topology:?}");
    }
}

#[test]
fn a_concave_polygon_keeps_its_notch_and_its_winding() {
    let outline = [[0, 0], [0, 3], [3, 3], [3, 0], [2, 0], [2, 2], [1, 2], [1, 0]];
    let mut corners = outline.map(|[x, y]| dvec3(x.into(), y.into(), 0.0));
    for expected in ["#.# #.# ###", "... ... ..."] {
        let mut gl = in_pixels(3, 3);
        gl.state.cull = Cull::Back;
        assert_eq!(drawn(gl.shape(Topology::Polygon, corners).unwrap(), 3, 3), expected);
        corners.reverse();
    }
}

#[test]
fn a_scope_restores_the_matrix_even_when_it_fails() {
    let mut gl = in_pixels(5, 2);
    gl.translate(DVec3::X);
    let failed = gl.scoped(|gl| {
        gl.translate(DVec3::ONE).scale(dvec3(3.0, 1.0, 1.0));
        square(gl.color(RED))?;
        Ok(gl.pop().map(drop)?)
    });
    assert_eq!(failed, Err(TransformError::StackUnderflow(MatrixMode::Model).into()));
    square(gl.color(GREEN)).unwrap();
    assert_eq!((drawn(&gl, 5, 2).as_str(), gl.draw_count()), (".G... ..RRR", 1));
}

#[test]
fn a_vertex_takes_the_matrix_of_its_moment() {
    let mut gl = in_pixels(4, 1);
    gl.begin(Topology::Points).unwrap().vertex([0.5, 0.5, 0.0]).translate(DVec3::X * 2.0);
    assert_eq!(drawn(gl.vertex([0.5, 0.5, 0.0]).end().unwrap(), 4, 1), "#.#.");
}

#[test]
fn the_texture_matrix_moves_coordinates() {
    let texture = quarters();
    let quarter_turn = DMat4::from_rotation_z(90f64.to_radians());
    for (matrix, expected) in [
        (DMat4::IDENTITY, "RG B#"),
        (DMat4::from_translation(DVec3::X * 0.5), "GR #B"),
        (DMat4::from_scale(dvec3(1.0, 0.5, 1.0)), "RG RG"),
        (quarter_turn, "G# RB"),
    ] {
        let mut gl = in_pixels(2, 2);
        (gl.texture, gl.sampler) = (Some(&texture), Sampler::NEAREST);
        gl.scale(DVec3::splat(2.0)).set_mode(MatrixMode::Texture).load(matrix);
        square(&mut gl).unwrap();
        assert_eq!(drawn(&gl, 2, 2), expected);
    }
}

#[test]
fn state_holds_for_later_shapes_and_only_a_change_starts_a_draw() {
    let mut gl = in_pixels(1, 1);
    square(gl.color(RED)).unwrap();
    square(gl.color(GREEN)).unwrap();
    (gl.state.depth_test, gl.state.blend) = (DepthTest::Always, Some(Blend::ALPHA));
    gl.state.viewport = Some(Viewport { x: 1, ..Viewport::new(1, 1) });
    square(gl.color(BLUE.with_w(0.5))).unwrap();
    square(&mut gl).unwrap();
    let mut frame = float_frame(2, 1);
    gl.render(&mut frame, BLACK).unwrap();
    assert_pixel(&frame, 0, 0, RED.into());
    assert_pixel(&frame, 1, 0, [0.25, 0.0, 0.75, 1.0]);
    assert_eq!(gl.draw_count(), 2);
    gl.clear();
    assert_eq!((drawn(&gl, 2, 1).as_str(), gl.draw_count()), ("..", 0));
}

#[test]
fn light_follows_normals_through_stretches_and_mirrors() {
    // Stretched to twice its width, the plane with normal (6, 0, 4) has the normal (3, 0, 4) / 5.
    for (scale, toward, brightness) in [
        (dvec3(2.0, 1.0, 1.0), DVec3::Z * 9.0, 0.84),
        (dvec3(2.0, 1.0, -1.0), DVec3::NEG_Z, 0.84),
        (dvec3(2.0, 1.0, 1.0), DVec3::X, 0.68),
        (dvec3(2.0, 1.0, 1.0), DVec3::NEG_Z, 0.2),
        (dvec3(1.0, 1.0, 0.0), DVec3::Z, 1.0),
        (DVec3::ONE, DVec3::ZERO, 0.2),
    ] {
        let (mut gl, mut frame) = (in_pixels(1, 1), float_frame(1, 1));
        gl.light = Some(DirectionalLight { toward, ambient: 0.2 });
        gl.scale(scale);
        square(gl.color([1.0, 0.5, 0.0, 0.75]).normal([6.0, 0.0, 4.0])).unwrap();
        gl.render(&mut frame, BLACK).unwrap();
        assert_pixel(&frame, 0, 0, [brightness, brightness / 2.0, 0.0, 0.75]);
    }
}

#[test]
fn a_meshs_arrays_are_indexed_tinted_lit_and_textured() {
    let (texture, mut frame) = (quarters(), float_frame(3, 1));
    let arrays = Arrays {
        normals: &[Vec3::Z, Vec3::Z, Vec3::X],
        uvs: &[vec2(0.25, 0.25), Vec2::ZERO, vec2(0.75, 0.75)],
        colors: &[Vec4::ONE, Vec4::ONE, GREEN],
        indices: Some(&[2, 0]),
        ..Arrays::new(Topology::Points, &[Vec3::ZERO, Vec3::X, const { vec3(2.0, 0.0, 0.0) }])
    };
    let mut gl = in_pixels(3, 1);
    (gl.texture, gl.light) = (Some(&texture), Some(DirectionalLight { toward: DVec3::Z, ambient: 0.25 }));
    gl.translate(DVec3::splat(0.5));
    gl.color([0.5, 0.5, 0.5, 1.0]).mesh(arrays).unwrap().render(&mut frame, BLUE).unwrap();
    assert_pixel(&frame, 0, 0, [0.5, 0.0, 0.0, 1.0]);
    assert_pixel(&frame, 1, 0, BLUE.into());
    assert_pixel(&frame, 2, 0, [0.0, 0.125, 0.0, 1.0]);
}

#[test]
fn a_camera_far_from_the_origin_places_a_cube_exactly() {
    let (far_away, lens) = (dvec3(5e8, -7e8, 0.0), Projection::Perspective { fov_y_radians: 90f64.to_radians() });
    let mut gl = Immediate::new();
    let camera = Camera::look_at(far_away + DVec3::Z * 3.0, far_away, DVec3::Y, lens).unwrap();
    gl.set_camera(&camera, Viewport::new(6, 4)).translate(far_away + DVec3::X);
    assert_eq!(drawn(gl.mesh(&rastrum::scene::shapes::cube(2.0)).unwrap(), 6, 4), "...... ...##. ...##. ......");
}

#[test]
fn calls_out_of_order_are_errors() {
    let (mut gl, mut frame) = (Immediate::new(), float_frame(1, 1));
    assert_eq!(gl.end().err(), Some(ImmediateError::NotBegun("end")));
    assert_eq!(gl.vertex(DVec3::ZERO).render(&mut frame, BLACK), Err(ImmediateError::NotBegun("vertex")));
    assert_eq!(gl.begin(Topology::Lines).err(), Some(ImmediateError::NotBegun("vertex")));
    gl.begin(Topology::Lines).unwrap();
    let not_ended = Some(ImmediateError::NotEnded(Topology::Lines));
    assert_eq!(gl.begin(Topology::Points).err(), not_ended);
    assert_eq!(gl.mesh(Arrays::new(Topology::Points, &[])).err(), not_ended);
    assert_eq!(gl.render(&mut frame, BLACK).err(), not_ended);
    assert_eq!(gl.end().unwrap().draw_count(), 0);
}

#[test]
fn a_bad_shape_is_refused_and_leaves_no_trace() {
    let mut gl = in_pixels(2, 1);
    let partial = |count, what| Some(PipelineError::PartialPrimitive { count, what }.into());
    assert_eq!(gl.shape(Topology::Triangles, [DVec3::X; 4]).err(), partial(4, "triangles"));
    assert_eq!(gl.shape(Topology::Polygon, [DVec3::X; 2]).err(), partial(2, "triangles"));
    assert_eq!(gl.shape(Topology::LineLoop, [DVec3::X]).err(), partial(1, "lines"));
    assert_eq!(gl.shape(Topology::Lines, [DVec3::X, DVec3::NAN]).err(), Some(ImmediateError::NotFinite(1)));

    let points = Arrays::new(Topology::Points, &[Vec3::X; 2]);
    let lengths = ImmediateError::Lengths { what: "normals", count: 1, positions: 2 };
    assert_eq!(gl.mesh(Arrays { normals: &[Vec3::Z], ..points }).err(), Some(lengths));
    let range = PipelineError::IndexOutOfRange { index: 2, len: 2 };
    assert_eq!(gl.mesh(Arrays { indices: Some(&[2, 0]), ..points }).err(), Some(range.into()));

    let count = MAX_CONCAVE_CORNERS + 1;
    let saw = (0..count).map(|corner| dvec2(corner as f64, (corner % 2) as f64).extend(0.0));
    assert_eq!(gl.shape(Topology::Polygon, saw).err(), Some(TooManyCorners(count).into()));

    square(&mut gl).unwrap();
    assert_eq!(drawn(&gl, 2, 1), "#.");
}
