//! Past the sizes at which the pipeline must start afresh: 65,536 triangles in a tile, and 8,192 draws.

use rastrum::pipeline::State;
use rastrum::prelude::*;

use crate::support::object::Object;
use crate::support::oracle::assert_matches;
use crate::support::random::Random;
use crate::support::render::{Target, assert_every_way_gives, at};

/// No tile is smaller.
const SIZE: [u32; 2] = [16, 16];

/// A triangle that surely covers a pixel's centre and its first sample, at one of many exact depths.
fn speck(random: &mut Random) -> [Vec4; 3] {
    let [x, y] = SIZE.map(|side| random.0.u32(..side) as f32);
    let depth = random.0.u32(1..=256) as f32 / 256.0;
    [(0.1, 0.0), (0.9, 0.05), (0.5, 0.9)].map(|(right, down)| at(SIZE, x + right, y + down, depth))
}

fn crowd_one_tile(state: State, cutout: bool, targets: &[Target]) {
    let mut random = Random::new(1);
    let mut objects = [70_000, 300].map(|count| Object { state, cutout, ..random.triangles(count, speck) });
    if state.blend.is_some() {
        // Faint layers, so that the first still shows through the last.
        objects.iter_mut().flat_map(|object| &mut object.colors).for_each(|color| color.w *= 0.02);
    }
    assert_matches(targets, SIZE, Samples::One, &objects, "one tile");
    assert_matches(targets, SIZE, Samples::Four, &objects, "one tile");
    assert_every_way_gives(&targets[0].render(SIZE, Samples::One, &objects), targets[0], &objects, "one tile");
}

#[test]
fn opaque_and_depth_only_triangles_in_one_tile() {
    crowd_one_tile(State::default(), false, &Target::MAIN);
}

#[test]
fn cut_outs_in_one_tile() {
    crowd_one_tile(State::default(), true, &Target::MAIN);
}

#[test]
fn ordered_triangles_in_one_tile() {
    crowd_one_tile(State { depth_test: DepthTest::NearerOrEqual, ..State::default() }, false, &Target::MAIN);
}

#[test]
fn blended_triangles_in_one_tile() {
    crowd_one_tile(
        State { blend: Some(Blend::ALPHA), depth_write: false, ..State::default() },
        false,
        &[Target::Everything],
    );
}

#[test]
fn sorted_triangles_in_one_tile() {
    crowd_one_tile(State { blend: Some(Blend::ALPHA), sorted: true, ..State::default() }, false, &[Target::Everything]);
}

#[test]
fn many_draws_in_one_pass() {
    let opaque = State::default();
    let (ordered, blended) =
        (State { depth_test: DepthTest::NearerOrEqual, ..opaque }, State { blend: Some(Blend::ALPHA), ..opaque });
    let sorted = State { sorted: true, ..blended };
    for (seed, states) in (0..).zip([&[opaque][..], &[ordered], &[sorted], &[opaque, ordered, blended, sorted]]) {
        let mut random = Random::new(seed);
        let objects: Vec<_> =
            (0..17_000).map(|_| Object { state: random.pick(states), ..random.triangles(1, speck) }).collect();
        assert_matches(
            &Target::MAIN,
            SIZE,
            random.pick(&[Samples::One, Samples::Four]),
            &objects,
            &format!("{states:?}"),
        );
    }
}
