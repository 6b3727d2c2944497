//! Depth tests, bias, stencil, masks, scissors and viewports, within a pass and across passes.

use rastrum::pipeline::{ColorMask, DepthBias, State, Stencil, StencilOp, StencilTest};
use rastrum::prelude::*;
use rastrum::transform::perspective;

use crate::support::object::Object;
use crate::support::oracle::assert_matches;
use crate::support::random::{DEPTH_TESTS, Random, STENCIL_OPS, STENCIL_TESTS};
use crate::support::render::{BACKGROUND, BOTH_SAMPLES, Target, assert_same_bits, at, floats, sheet};

fn random_states(seed: u64, size: [u32; 2]) -> [Object; 14] {
    let mut random = Random::new(seed);
    [(); 14].map(|()| Object {
        state: random.state(size),
        cutout: random.one_in(5),
        ..random.triangles(6, Random::level_triangle)
    })
}

#[test]
fn random_states_match_the_oracle() {
    let targets = [Target::MAIN.as_slice(), &[Target::Color(Format::Srgba8Raw)]].concat();
    for seed in 0..48 {
        let size = if seed % 12 < 2 { [141, 67] } else { [37, 22] };
        assert_matches(
            &targets,
            size,
            BOTH_SAMPLES[seed as usize % 2],
            &random_states(seed, size),
            &format!("seed {seed}"),
        );
    }
}

/// Whether a sheet shows in a pass that starts from this depth and stencil value.
fn shows(depth: f32, stencil: u8, objects: &[Object]) -> bool {
    let mut frame = Target::Everything.frame([1, 1], Samples::One);
    Target::Everything.finish(frame.clear(Vec4::ZERO).clear_depth(depth).clear_stencil(stencil), objects, 0).unwrap();
    floats(&frame, 0) == [Vec4::ONE]
}

#[test]
fn depth_and_stencil_tests_by_hand() {
    // For a new value that is farther, equal and nearer; or a reference that is greater, equal and less.
    let outcomes = ["---", "--+", "-++", "-+-", "+-+", "++-", "+--", "+++"];
    for ((depth_test, stencil_test), expected) in DEPTH_TESTS.into_iter().zip(STENCIL_TESTS).zip(outcomes) {
        let expected: Vec<_> = expected.chars().map(|sign| sign == '+').collect();
        let by_depth = |depth| shows(0.5, 0, &[sheet(depth, Vec4::ONE, State { depth_test, ..State::default() })]);
        assert_eq!([0.25, 0.5, 0.75].map(by_depth), *expected, "{depth_test:?}");
        let stencil = Some(Stencil::new(stencil_test, 7, StencilOp::Keep));
        let by_stencil = |stored| shows(0.0, stored, &[sheet(0.5, Vec4::ONE, State { stencil, ..State::default() })]);
        assert_eq!([6, 7, 8].map(by_stencil), *expected, "{stencil_test:?}");
    }
}

#[test]
fn stencil_operations_by_hand() {
    let from_0_and_255 = [[0, 255], [0, 0], [9, 9], [255, 0], [1, 255], [0, 254], [1, 0], [255, 254]];
    for (operation, results) in STENCIL_OPS.into_iter().zip(from_0_and_255) {
        for (stored, result) in [0, 255].into_iter().zip(results) {
            let stenciled = |stencil| State { stencil: Some(stencil), ..State::default() };
            let change = sheet(0.25, Vec4::ZERO, stenciled(Stencil::new(StencilTest::Always, 9, operation)));
            let test = sheet(0.5, Vec4::ONE, stenciled(Stencil::new(StencilTest::Equal, result, StencilOp::Keep)));
            assert!(shows(0.0, stored, &[change, test]), "{operation:?} of {stored}");
        }
    }
}

#[test]
fn bias_moves_depth_by_steps_and_by_slope() {
    // Large and small triangles are rasterized apart.
    for side in [8, 128] {
        let (size, far) = ([side; 2], side as f32);
        let depth = |rise: f32, constant, slope| {
            let corners = vec![
                at(size, 0.0, 0.0, 0.5),
                at(size, far, 0.0, 0.5 + rise * far),
                at(size, 0.0, far, 0.5 - rise * far / 2.0),
            ];
            let state = State { depth_bias: DepthBias { constant, slope }, ..State::default() };
            let triangle = Object { state, ..Object::new(Topology::Triangles, corners) };
            Target::Everything.render(size, Samples::One, &[triangle]).depth().unwrap()[side as usize + 1]
        };
        assert_eq!(depth(0.0, 3.0, 5.0), 0.5f32.next_up().next_up().next_up());
        assert_eq!(depth(0.0, -4.0, 0.0), 0.5 - 2.0 * f32::EPSILON);
        let rise = 1.0 / 512.0;
        for slope in [0.0, 2.0, -1.5] {
            assert!(
                (depth(rise, 0.0, slope) - (0.5 + (0.75 + slope) * rise)).abs() < 2e-7,
                "{side} pixels, slope {slope}"
            );
        }
    }
}

#[test]
fn a_depth_prepass_leaves_exactly_equal_depths() {
    let mut random = Random::new(5);
    let mesh = random.triangles(200, |random| {
        let (centre, reach) = (random.offset(1.0), random.pick(&[0.05, 0.2, 1.0]));
        [(); 3].map(|()| (centre + random.offset(reach)).extend(random.between(-0.1, 1.1)).extend(1.0))
    });
    let with = |state| Object { state, ..mesh.clone() };
    let prepass = with(State { color_mask: ColorMask::NONE, ..State::default() });
    let again = with(State { depth_test: DepthTest::Equal, ..State::default() });
    let once = with(State { depth_test: DepthTest::NearerOrEqual, ..State::default() });
    for samples in BOTH_SAMPLES {
        let render = |objects: &[Object]| Target::Color(Format::Float).render([150, 90], samples, objects);
        assert_same_bits(&render(&[prepass.clone(), again.clone()]), &render(std::slice::from_ref(&once)), "prepass");
    }
}

#[test]
fn a_near_plane_of_a_hundredth_and_a_far_one_of_a_thousand_do_not_z_fight() {
    let projection = perspective(1.0, 1.5, 0.01, 1000.0).unwrap().as_mat4();
    for distance in [0.02, 1.0, 100.0, 700.0] {
        // Two tilted walls, the second nearer by a ten-thousandth of their distance.
        let wall = |distance: f32, color| {
            let corners = [(-1.0, -0.7, -1.1), (1.0, -0.7, -0.9), (1.0, 0.7, -0.8), (-1.0, 0.7, -1.0)];
            let positions = corners.map(|corner| (Vec3::from(corner) * distance).extend(1.0)).into();
            Object { matrices: vec![projection], colors: vec![color; 4], ..Object::new(Topology::Polygon, positions) }
        };
        let mut walls = [wall(distance, Vec4::X), wall(distance * 0.9999, Vec4::Y)];
        for samples in BOTH_SAMPLES {
            let frame = Target::Everything.render([96, 64], samples, &walls);
            assert!(floats(&frame, 0).iter().all(|&color| color == Vec4::Y), "at {distance}");
            walls.reverse();
        }
    }
}

#[test]
fn two_passes_equal_one() {
    for seed in 0..16 {
        let (size, samples) = ([139, 45], BOTH_SAMPLES[seed as usize % 2]);
        let (objects, target) = (random_states(seed, size), Target::Everything);
        let mut frame = target.frame(size, samples);
        target.finish(frame.clear(BACKGROUND), &objects[..5], 0).unwrap();
        target.finish(frame.resume(), &[], 0).unwrap();
        target.finish(frame.resume(), &objects[..6], 5).unwrap();
        target.finish(frame.resume(), &objects, 6).unwrap();
        assert_same_bits(&frame, &target.render(size, samples, &objects), &format!("seed {seed}"));
    }
}

#[test]
fn a_pass_clears_only_what_it_is_told_to() {
    let (target, plain) = (Target::Everything, State::default());
    let marking = State { stencil: Some(Stencil::new(StencilTest::Always, 5, StencilOp::Replace)), ..plain };
    let marked = State { stencil: Some(Stencil::new(StencilTest::Equal, 5, StencilOp::Keep)), ..plain };
    let (behind, on_mark) = ([sheet(0.25, Vec4::Y, plain)], [sheet(0.75, Vec4::Y, marked)]);
    for samples in BOTH_SAMPLES {
        for (case, expected) in
            [(Vec4::X, 0.5), (Vec4::Z, 0.5), (Vec4::Y, 0.25), (Vec4::Y, 0.75), (Vec4::X, 0.5), (Vec4::W, 0.5)]
                .into_iter()
                .enumerate()
        {
            let mut frame = target.render([133, 5], samples, &[sheet(0.5, Vec4::X, marking)]);
            let (pass, objects) = match (case, frame.resume()) {
                (0, pass) => (pass, &behind),
                (1, pass) => (pass.clear_color(Vec4::Z), &behind),
                (2, pass) => (pass.clear_depth(0.0), &behind),
                (3, pass) => (pass.clear_depth(0.0), &on_mark),
                (4, pass) => (pass.clear_stencil(4), &on_mark),
                (_, pass) => (pass.clear_attachment(0, Vec4::W).unwrap(), &behind),
            };
            target.finish(pass, objects, 0).unwrap();
            let mut pixels = floats(&frame, 0).into_iter().zip(frame.depth().unwrap());
            assert_eq!(pixels.find(|&pixel| pixel != expected), None, "case {case}, {samples:?}");
            assert_eq!(frame.ids().unwrap(), [u32::from(case != 1); 133 * 5], "case {case}, {samples:?}");
        }
    }
}
