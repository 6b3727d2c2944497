//! Triangles that share edges cover each sample exactly once, clipped or not.

use rastrum::pipeline::{State, Stencil, StencilOp, StencilTest};
use rastrum::prelude::*;

use crate::support::object::Object;
use crate::support::random::Random;
use crate::support::render::{BOTH_SAMPLES, Target, floats, sheet};

/// Counts in the stencil buffer, where a gap and an overlap in one pixel cannot cancel.
#[track_caller]
fn assert_covered_once(size: [u32; 2], meshes: &[Object], label: &str) {
    let stenciled = |stencil| State { depth_test: DepthTest::Always, stencil: Some(stencil), ..State::default() };
    let count = stenciled(Stencil::new(StencilTest::Always, 0, StencilOp::IncrementClamp));
    let mut objects: Vec<_> = meshes.iter().map(|mesh| Object { state: count, ..mesh.clone() }).collect();
    objects.push(sheet(0.5, Vec4::Y, stenciled(Stencil::new(StencilTest::Equal, 1, StencilOp::Keep))));
    for samples in BOTH_SAMPLES {
        for (objects, color) in [(&objects[..], Vec4::Y), (meshes, Vec4::ONE)] {
            let frame = Target::Color(Format::Float).render(size, samples, objects);
            let wrong: Vec<_> =
                floats(&frame, 0).into_iter().enumerate().filter(|pixel| pixel.1 != color).take(5).collect();
            assert!(wrong.is_empty(), "{label}, {frame:?}: {wrong:?} are not {color}");
        }
    }
}

/// A jittered square from -1 to 1 with straight sides, in triangles of either winding.
fn grid(random: &mut Random, cells: u32, mut place: impl FnMut(&mut Random, Vec2) -> Vec4) -> Object {
    let mut positions = Vec::new();
    for (x, y) in (0..=cells).flat_map(|y| (0..=cells).map(move |x| (x, y))) {
        let jitter = if x % cells == 0 || y % cells == 0 { Vec2::ZERO } else { random.offset(0.2) };
        positions.push(place(random, (Vec2::new(x as f32, y as f32) + jitter) * 2.0 / cells as f32 - 1.0));
    }
    let mut indices = Vec::new();
    for corner in (0..cells * cells).map(|cell| cell + cell / cells) {
        let [a, b, c, d] = [corner, corner + 1, corner + cells + 2, corner + cells + 1];
        indices.extend(random.pick(&[[a, b, c, a, c, d], [b, a, d, c, d, b]]));
    }
    Object { indices: Some(indices), ..Object::new(Topology::Triangles, positions) }
}

#[test]
fn grids_of_every_fineness() {
    let mut random = Random::new(1);
    for (size, cells, reach) in [
        ([1, 1], 5, 1.1),
        ([61, 47], 90, 1.1),
        ([131, 70], 30, 1.1),
        ([131, 70], 7, 1.1),
        ([300, 200], 3, 2.0),
        ([131, 70], 4, 400.0),
        ([131, 70], 2, 1e6),
        ([16384, 3], 9, 2.5),
    ] {
        let mesh =
            grid(&mut random, cells, |random, at| (at * reach).extend(0.5).extend(1.0) * random.between(0.5, 2.0));
        assert_covered_once(size, &[mesh], &format!("{cells} cells out to {reach}"));
    }
}

#[test]
fn grids_whose_corners_lie_on_samples() {
    for steps in [64.0, 256.0] {
        let mesh = grid(&mut Random::new(2), 16, |_, at| ((at * steps).round() / steps).extend(0.5).extend(1.0));
        assert_covered_once([64, 64], &[mesh], "on samples");
    }
}

#[test]
fn fans_of_slivers_that_pass_the_guard_band() {
    let mut random = Random::new(3);
    for reach in [3.0, 330.0, 1e5] {
        let rim = (0..=500).map(|step| Vec2::from_angle((step % 500) as f32 / 500.0 * std::f32::consts::TAU) * reach);
        let positions = [random.offset(0.9)].into_iter().chain(rim).map(|at| at.extend(0.5).extend(1.0)).collect();
        assert_covered_once([90, 70], &[Object::new(Topology::TriangleFan, positions)], &format!("fan out to {reach}"));
    }
}

#[test]
fn a_closed_room_seen_from_inside() {
    for seed in 0..24 {
        let mut random = Random::new(seed);
        let turn = DQuat::from_vec4((random.color() - 0.5).as_dvec4()).normalize();
        let (eye, cells) = ((random.color().truncate() * 1.9 - 0.95).as_dvec3(), random.pick(&[1, 2, 4, 16]));
        let near = random.pick(&[1e-2, 1e-5]);
        let walls = [0, 1, 2, 3, 4, 5].map(|wall| {
            grid(&mut random, cells, |_, at| {
                let mut point = [at.x, at.y, if wall < 3 { 1.0 } else { -1.0 }];
                point.rotate_left(wall % 3);
                let view = (turn * (Vec3::from(point).as_dvec3() - eye)).as_vec3();
                Vec4::new(view.x, view.y, near, -view.z)
            })
        });
        assert_covered_once([83, 61], &walls, &format!("room {seed}"));
    }
}
