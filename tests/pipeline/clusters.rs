//! Clusters skip and reorder work, and change no bit.

use std::f32::consts::{PI, TAU};

use rastrum::pipeline::{Clusters, DepthBias, MultiDraw, State, Winding};
use rastrum::prelude::*;
use rastrum::transform::{look_at, orthographic, perspective};

use crate::support::object::Object;
use crate::support::random::Random;
use crate::support::render::{BOTH_SAMPLES, Target, assert_every_way_gives, assert_same_bits, sheet};

const SIZE: [u32; 2] = [161, 119];

fn clustered(objects: &[Object]) -> Vec<Object> {
    let cluster = |object: &Object| {
        let positions: Vec<Vec3> = object.positions.iter().map(|position| position.truncate()).collect();
        Object { clusters: Some(Clusters::new(&object.draw(), &positions).unwrap()), ..object.clone() }
    };
    objects.iter().map(cluster).collect()
}

/// Compares with and without clusters on many seeded scenes, and in every way on the first.
fn check(scenes: u64, scene: impl Fn(&mut Random) -> Vec<Object>) {
    let mut drawn = 0;
    for seed in 0..scenes {
        let (plain, label) = (scene(&mut Random::new(seed)), format!("seed {seed}"));
        let (prepared, samples) = (clustered(&plain), BOTH_SAMPLES[seed as usize % 2]);
        for target in Target::MAIN {
            let expected = target.render(SIZE, samples, &plain);
            assert_same_bits(&target.render(SIZE, samples, &prepared), &expected, &label);
            drawn += expected.ids().into_iter().flatten().filter(|&id| id != 0).count();
            if seed == 0 {
                assert_every_way_gives(&expected, target, &prepared, &label);
            }
        }
    }
    assert!(drawn as u64 > 300 * scenes, "the scenes are nearly empty");
}

/// A surface over the unit square, its triangles shuffled.
fn surface(random: &mut Random, [columns, rows]: [u32; 2], place: impl Fn(f32, f32) -> Vec3) -> Object {
    let vertex = |index: u32| {
        place((index % (columns + 1)) as f32 / columns as f32, (index / (columns + 1)) as f32 / rows as f32)
    };
    let positions = (0..(columns + 1) * (rows + 1)).map(|index| vertex(index).extend(1.0)).collect();
    let corners = (0..columns * rows).map(|cell| cell + cell / columns);
    let mut triangles: Vec<_> =
        corners.flat_map(|a| [[a, a + 1, a + columns + 2], [a + columns + 2, a + columns + 1, a]]).collect();
    random.0.shuffle(&mut triangles);
    Object { indices: Some(triangles.concat()), smooth: true, ..random.colored(Topology::Triangles, positions) }
}

/// A bumpy ball with a slice missing, and slivers at its poles.
fn ball(random: &mut Random) -> Object {
    let (cells, bumps) = (random.pick(&[[48, 32], [300, 5], [6, 200]]), random.pick(&[0.0, 0.05]));
    surface(random, cells, |u, v| {
        let (around, up) = (Vec2::from_angle(u * 0.85 * TAU), Vec2::from_angle((v - 0.5) * PI));
        (around * up.x).extend(up.y) * (1.0 + bumps * libm::sinf(40.0 * u + 25.0 * v))
    })
}

fn direction(random: &mut Random) -> DVec3 {
    (random.color().truncate() - 0.5).as_dvec3().normalize()
}

fn camera(random: &mut Random, distance: f64) -> DMat4 {
    let eye = direction(random) * distance;
    let view = look_at(eye, direction(random) * 0.4, direction(random)).unwrap();
    let near = random.pick(&[0.01, (distance - 0.5).max(0.02)]);
    let far = distance + random.pick(&[0.6, 100.0]);
    let projection = if random.one_in(3) {
        orthographic(-1.6, 1.6, -1.2, 1.2, near, far)
    } else {
        perspective((2.6 / distance).min(1.8), 1.35, near, far)
    };
    projection.unwrap() * view
}

/// Turned, stretched, and as often as not mirrored.
fn placement(random: &mut Random, spread: f64, size: f64) -> DMat4 {
    let scale = DVec3::new(random.pick(&[-1.0, 1.0]), random.pick(&[0.3, 1.0, 1.5]), 1.0) * size;
    let turn = DQuat::from_axis_angle(direction(random), random.between(0.0, TAU).into());
    DMat4::from_scale_rotation_translation(scale, turn, direction(random) * spread * random.0.f64())
}

fn placed(random: &mut Random, object: Object, camera: DMat4) -> Object {
    let (cull, front) = (
        random.pick(&[Cull::Back, Cull::Back, Cull::Front, Cull::None]),
        random.pick(&[Winding::Clockwise, Winding::CounterClockwise]),
    );
    let matrices = vec![(camera * placement(random, 0.3, 1.0)).as_mat4()];
    Object { matrices, state: State { cull, front, ..object.state }, ..object }
}

fn ball_seen_from(random: &mut Random, distance: f64) -> Object {
    let (ball, camera) = (ball(random), camera(random, distance));
    placed(random, ball, camera)
}

#[test]
fn open_meshes_from_near_and_far() {
    check(40, |random| {
        let distance = random.pick(&[1.2, 3.0, 40.0, 3000.0]);
        vec![ball_seen_from(random, distance)]
    });
}

#[test]
fn meshes_whose_triangles_mostly_lie_between_samples() {
    check(8, |random| {
        let (ball, camera) = (surface(random, [48, 32], |u, v| Vec3::new(u, v, u * v)), camera(random, 4.0));
        let size = random.pick(&[0.1, 0.2, 0.4]);
        vec![Object { matrices: (0..12).map(|_| (camera * placement(random, 1.2, size)).as_mat4()).collect(), ..ball }]
    });
}

#[test]
fn a_multi_draw_equals_a_draw_for_each_range() {
    for seed in 0..8 {
        let mut random = Random::new(seed);
        let (sheet, camera) = (surface(&mut random, [20, 20], |u, v| Vec3::new(u, v, u * v)), camera(&mut random, 3.0));
        let state = if seed < 4 { State::default() } else { random.state(SIZE) };
        let (indices, mut each, mut start) = (sheet.indices.clone().unwrap(), Vec::new(), 0);
        while start < indices.len() {
            let end = indices.len().min(start + 3 * random.pick(&[0, 1, 1, 12, 12, 70]));
            // Those that are not moved lie on one another.
            let place = if random.one_in(3) { DMat4::IDENTITY } else { placement(&mut random, 2.0, 1.0) };
            let indices = Some(indices[start..end].to_vec());
            each.push(Object { indices, matrices: vec![(camera * place).as_mat4()], state, ..sheet.clone() });
            start = end;
        }
        let positions: Vec<_> = sheet.positions.iter().map(|position| position.truncate()).collect();
        let lengths = each.iter().map(|object| object.indices.as_ref().unwrap().len() as u32 / 3);
        let ranges = Some(MultiDraw::new(&sheet.draw(), &positions, lengths.clone()).unwrap());
        let too_many = MultiDraw::new(&sheet.draw(), &positions, lengths.chain([1])).unwrap_err();
        assert_eq!(too_many, PipelineError::RangeMismatch { ranged: 2403, drawn: 2400 });

        let joined =
            Object { ranges, matrices: each.iter().map(|object| object.matrices[0]).collect(), state, ..sheet };
        let expected = Target::Everything.render(SIZE, BOTH_SAMPLES[seed as usize % 2], &each);
        assert!(seed >= 4 || expected.ids().unwrap().iter().filter(|&&id| id != 0).count() > 300);
        assert_every_way_gives(&expected, Target::Everything, &[joined], &format!("seed {seed}"));
    }
}

#[test]
fn the_camera_inside_the_mesh() {
    check(20, |random| vec![ball_seen_from(random, 0.3)]);
}

#[test]
fn slivers_seen_nearly_edge_on() {
    // Snapping turns some of these over, so they show although their true normals face away.
    check(30, |random| {
        let (cells, bend) = (random.pick(&[[900, 2], [40, 40]]), random.pick(&[0.0, 0.02, 0.3]));
        let strip = surface(random, cells, |u, v| Vec3::new(2.0 * u - 1.0, 2.0 * v - 1.0, bend * u * u));
        let eye = DVec3::new(0.3, -3.0, 0.0);
        let camera = perspective(0.9, 1.35, 0.1, 10.0).unwrap() * look_at(eye, DVec3::ZERO, direction(random)).unwrap();
        let tilted = |step| {
            DMat4::from_rotation_x(f64::from(step) * 0.02) * DMat4::from_translation(DVec3::Z * f64::from(step) * 0.03)
        };
        let state = State { cull: random.pick(&[Cull::Back, Cull::Front]), ..State::default() };
        vec![Object { matrices: (-3..=3).map(|step| (camera * tilted(step)).as_mat4()).collect(), state, ..strip }]
    });
}

#[test]
fn instances_and_cut_outs_that_hide_one_another() {
    check(10, |random| {
        let camera = camera(random, 4.0);
        let mut crowd = |count, size| Object {
            matrices: (0..count).map(|_| (camera * placement(random, 1.5, size)).as_mat4()).collect(),
            cutout: random.one_in(3),
            state: State { cull: random.pick(&[Cull::None, Cull::Back]), ..State::default() },
            ..ball(random)
        };
        let mut objects = vec![crowd(2, 1.0), crowd(9, 0.3), crowd(1, 1.2)];
        let matrices = (0..300).map(|_| (camera * placement(random, 2.0, 0.3)).as_mat4()).collect();
        objects.push(Object { matrices, ..surface(random, [2, 3], |u, v| Vec3::new(u, v, u * v)) });
        objects
    });
}

#[test]
fn other_states_between_clustered_draws() {
    check(16, |random| {
        let mut objects = vec![];
        for _ in 0..4 {
            let mut object = Object { state: random.state(SIZE), ..ball_seen_from(random, 3.0) };
            object.state.depth_bias =
                DepthBias { constant: random.pick(&[0.0, 0.0, 1e6, -1e6]), slope: random.pick(&[0.0, 0.0, 9.0]) };
            objects.extend([object, ball_seen_from(random, 3.0)]);
        }
        objects
    });
}

#[test]
fn points_lines_and_strips() {
    use Topology::{LineLoop, LineStrip, Lines, Points, TriangleFan, TriangleStrip};
    check(12, |random| {
        let mut objects = vec![ball_seen_from(random, 3.0)];
        for topology in [Points, Lines, LineStrip, LineLoop, TriangleStrip, TriangleFan] {
            let (point_size, line_width) = (random.pick(&[1.0, 2.5, 21.0]), random.pick(&[1.0, 9.0]));
            let indices = Some((300..if topology == TriangleFan { 400 } else { 1100 }).collect());
            let state = State { point_size, line_width, ..objects[0].state };
            objects.push(Object { topology, indices, state, ..objects[0].clone() });
        }
        random.0.shuffle(&mut objects);
        objects
    });
}

#[test]
fn coplanar_duplicates_tie_to_the_first_submitted() {
    check(10, |random| {
        let mut ball = ball_seen_from(random, 3.0);
        let (count, indices) = (ball.positions.len() as u32, ball.indices.take().unwrap());
        ball.indices = Some(indices.iter().copied().chain(indices.iter().map(|index| index + count)).collect());
        (ball.positions, ball.colors, ball.matrices) =
            (ball.positions.repeat(2), ball.colors.repeat(2), ball.matrices.repeat(2));
        let objects = vec![ball.clone(), ball];
        let ids = Target::Everything.render(SIZE, Samples::One, &clustered(&objects)).ids().unwrap();
        assert!(ids.iter().all(|&id| id <= count));
        objects
    });
}

#[test]
fn overlapping_triangles_at_equal_depths() {
    check(8, |random| {
        let mut objects = vec![sheet(0.25, Vec4::ONE, State::default())];
        objects.extend([(); 3].map(|()| {
            let mut triangles = random.triangles(400, Random::level_triangle);
            triangles.positions.iter_mut().for_each(|position| position.z = position.z.min(0.625));
            Object {
                matrices: vec![Mat4::IDENTITY, Mat4::from_scale(Vec3::new(-0.5, 0.5, 1.0))],
                cutout: random.one_in(3),
                ..triangles
            }
        }));
        objects
    });
}

#[test]
fn vertices_that_are_not_finite() {
    check(6, |random| {
        let mut ball = ball_seen_from(random, 3.0);
        for value in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 3e38] {
            let vertex = random.0.usize(..ball.positions.len());
            ball.positions[vertex][random.0.usize(..3)] = value;
        }
        vec![ball]
    });
}
