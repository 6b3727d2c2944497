//! Shapes of work that have a path of their own get the bits of the general one.

use rastrum::pipeline::{DepthBias, State, Stencil, StencilFace, StencilOp, StencilTest};
use rastrum::prelude::*;

use crate::support::object::Object;
use crate::support::random::Random;
use crate::support::render::{BOTH_SAMPLES, Target, assert_every_way_gives, at};

/// Several tiles each way, and the last ones cut.
const SIZE: [u32; 2] = [301, 270];

/// Draws primitives with each state that changes depths. `places` gives one primitive's corners, in pixels.
fn check(topology: Topology, count: usize, width: f32, places: impl Fn(&mut Random, Vec2) -> Vec<Vec2>) {
    // It changes nothing, but a stencil test takes every primitive in order, through whole cells.
    let face = StencilFace {
        test: StencilTest::Always,
        fail: StencilOp::Keep,
        depth_fail: StencilOp::Keep,
        pass: StencilOp::Keep,
    };
    let stencil = Some(Stencil { front: face, back: face, reference: 0, read_mask: 0xff, write_mask: 0xff });
    let plain = State { point_size: width, line_width: width, ..State::default() };
    let scissor = Some(Viewport { x: 36, y: 8, width: 200, height: 180 });
    let biased = State { depth_bias: DepthBias { constant: 300.0, slope: -1.5 }, ..plain };
    for (seed, state) in (0..).zip([plain, biased, State { front_wins: true, scissor, ..plain }]) {
        let mut random = Random::new(seed);
        let mut positions = Vec::new();
        for _ in 0..count {
            let centre = Vec2::from(SIZE.map(|side| random.between(-2.0, side as f32 + 2.0)));
            // Some lie level, so that depths tie.
            let level = random.one_in(3);
            for place in places(&mut random, centre) {
                let (depth, w) =
                    if level { (0.5, 1.0) } else { (random.between(0.01, 0.99), random.between(0.2, 5.0)) };
                positions.push(at(SIZE, place.x, place.y, depth) * w);
            }
        }
        let fast = Object { state, smooth: true, ..random.colored(topology, positions) };
        let general = [Object { state: State { stencil, ..state }, ..fast.clone() }];
        for samples in BOTH_SAMPLES {
            let expected = Target::Everything.render(SIZE, samples, &general);
            assert!(expected.ids().unwrap().iter().filter(|&&id| id != 0).count() > 200);
            assert_every_way_gives(&expected, Target::Everything, std::slice::from_ref(&fast), &format!("{state:?}"));
        }
    }
}

#[test]
fn tiny_triangles() {
    check(Topology::Triangles, 3000, 1.0, |random, centre| {
        let reach = random.pick(&[0.4, 0.9, 1.2, 2.2, 6.0]);
        (0..3).map(|_| centre + random.offset(reach)).collect()
    });
}

#[test]
fn slivers_of_any_slope() {
    check(Topology::Triangles, 300, 1.0, |random, centre| {
        let anyhow = random.offset(1.0);
        let along = random.pick(&[anyhow, anyhow, Vec2::X, Vec2::Y, Vec2::ONE]) * random.pick(&[25.0, 150.0, 14_000.0]);
        let width = random.pick(&[0.02, 0.3, 0.7, 1.5]);
        let apex = centre + along * random.between(-1.0, 1.0) + random.offset(width);
        vec![centre - along, centre + along, apex]
    });
}

#[test]
fn slivers_with_their_sides_on_samples() {
    check(Topology::Triangles, 300, 1.0, |random, centre| {
        let start = centre.round() + random.pick(&[0.0, 0.125, 0.375, 0.5]);
        let along = random.pick(&[Vec2::X, Vec2::NEG_Y, Vec2::ONE, Vec2::new(1.0, -0.5)]) * 96.0;
        vec![start, start + along, start + random.pick(&[Vec2::X, Vec2::NEG_X, Vec2::Y]) * random.pick(&[0.5, 1.0])]
    });
}

#[test]
fn points() {
    for size in [1.0, 2.5] {
        check(Topology::Points, 4000, size, |random, centre| {
            vec![if random.one_in(2) { centre } else { (centre / 16.0).round() * 16.0 + random.pick(&[0.0, 0.5]) }]
        });
    }
}

#[test]
fn lines() {
    check(Topology::Lines, 600, 1.0, |random, centre| {
        let reach = random.pick(&[1.5, 3.0, 12.0, 200.0]);
        vec![centre, centre + random.offset(reach)]
    });
}

#[test]
fn short_lines_through_centres_and_corners_of_pixels() {
    check(Topology::Lines, 600, 1.0, |random, centre| {
        let start = centre.round() + Vec2::new(random.pick(&[0.0, 0.25, 0.5]), random.pick(&[0.0, 0.5]));
        let reach = random.pick(&[1.0, 4.0, 41.0]);
        let anyhow = random.offset(reach);
        vec![start, start + random.pick(&[(anyhow * 2.0).round() / 2.0, Vec2::splat(anyhow.x), Vec2::Y * anyhow.y])]
    });
}
