//! Coverage, ids and depth of every kind of triangle, against the oracle.

use rastrum::pipeline::State;
use rastrum::prelude::*;

use crate::support::object::Object;
use crate::support::oracle::assert_matches;
use crate::support::random::Random;
use crate::support::render::{BOTH_SAMPLES, Target, at, coverage};

/// More than a tile each way. With a power of two, places on the sample grid are exact in clip space.
const SIZES: [[u32; 2]; 2] = [[256, 32], [45, 139]];

/// Draws triangles with the depth test, then blended with none, so that hidden ones are checked too.
fn check(count: usize, corners: impl Fn(&mut Random, [u32; 2]) -> [Vec4; 3]) {
    for (seed, (size, samples)) in
        (0..).zip(SIZES.into_iter().flat_map(|size| BOTH_SAMPLES.map(|samples| (size, samples))))
    {
        let mut objects = [Random::new(seed).triangles(count, |random| corners(random, size))];
        assert_matches(&Target::MAIN, size, samples, &objects, "opaque");
        let blend = Some(Blend::ADDITIVE);
        objects[0].state = State { depth_test: DepthTest::Always, cull: Cull::Back, blend, ..State::default() };
        assert_matches(&[Target::Everything], size, samples, &objects, "blended");
    }
}

fn anywhere(random: &mut Random, size: [u32; 2]) -> Vec2 {
    Vec2::from(size.map(|side| random.between(-2.0, side as f32 + 2.0)))
}

/// A corner at a place in pixels, with a random depth and w.
fn lifted(random: &mut Random, size: [u32; 2], place: Vec2) -> Vec4 {
    at(size, place.x, place.y, random.between(0.01, 0.99)) * random.between(0.2, 5.0)
}

fn within(reach: f32) -> impl Fn(&mut Random, [u32; 2]) -> [Vec4; 3] {
    move |random, size| {
        let centre = anywhere(random, size);
        [(); 3].map(|()| centre + random.offset(reach)).map(|place| lifted(random, size, place))
    }
}

#[test]
fn the_top_left_rule_by_hand() {
    // The square's sides and its diagonal all pass through pixel centres.
    let [a, b, c, d] = [(0.5, 0.5), (2.5, 0.5), (2.5, 2.5), (0.5, 2.5)].map(|(x, y)| at([4, 4], x, y, 0.5));
    let halves = Object::new(Topology::Triangles, vec![a, b, c, d, c, a]);
    let ids = Target::Everything.render([4, 4], Samples::One, &[halves]).ids().unwrap();
    assert_eq!(ids, [[1, 1, 0, 0], [4, 1, 0, 0], [0; 4], [0; 4]].as_flattened());
}

#[test]
fn four_samples_lie_at_the_standard_places() {
    for (x, y) in (0..8).flat_map(|x| (0..8).map(move |y| (x, y))) {
        let speck = [(-0.4, -0.4), (0.4, -0.4), (0.0, 0.4)]
            .map(|(dx, dy)| at([1, 1], (x as f32 + dx) / 8.0, (y as f32 + dy) / 8.0, 0.5));
        let expected = if [(3, 1), (7, 3), (1, 5), (5, 7)].contains(&(x, y)) { 0.25 } else { 0.0 };
        assert_eq!(coverage([1, 1], Samples::Four, &Object::new(Topology::Triangles, speck.into())), [expected]);
    }
}

#[test]
fn tiny_triangles() {
    check(3000, within(0.8));
}

#[test]
fn small_triangles() {
    check(600, within(4.0));
}

#[test]
fn triangles_of_mixed_sizes() {
    check(120, |random, size| within(random.pick(&[2.0, 9.0, 14.0, 22.0, 30.0, 90.0]))(random, size));
}

#[test]
fn huge_triangles() {
    check(16, |random, size| {
        let mut corners = within(random.pick(&[500.0, 13_000.0, 16_000.0, 1e5, 1e7]))(random, size);
        corners[0] = within(1.0)(random, size)[0];
        corners
    });
}

#[test]
fn slivers() {
    check(150, |random, size| {
        let (middle, reach, width) =
            (anywhere(random, size), random.pick(&[8.0, 60.0, 5000.0]), random.pick(&[0.01, 0.3, 1.0]));
        let along = random.offset(reach);
        [middle - along, middle + along, middle + random.offset(width)].map(|place| lifted(random, size, place))
    });
}

#[test]
fn corners_on_samples_and_on_tile_borders() {
    // Each grid is a spacing, an offset, and a reach in steps.
    for (step, offset, reach) in [(1.0, 0.5, 5.0), (0.125, 0.0, 20.0), (16.0, 0.0, 2.0), (16.0, 0.5, 2.0)] {
        check(if step < 16.0 { 400 } else { 30 }, |random, size| {
            let (centre, depth) = (anywhere(random, size) / step, random.pick(&[0.25, 0.5, 1.0]));
            let places = [(); 3].map(|()| (centre + random.offset(reach)).round() * step + offset);
            places.map(|place| at(size, place.x, place.y, depth))
        });
    }
}

#[test]
fn triangles_that_cross_each_clip_plane() {
    for (axis, beyond) in [(0, -900.0), (0, 900.0), (1, -2000.0), (1, 2000.0), (2, -1.5), (2, 2.5)] {
        check(10, |random, size| {
            let mut corners = within(40.0)(random, size);
            for corner in &mut corners[..random.0.usize(1..=2)] {
                corner[axis] = beyond * random.between(0.5, 1.0) * corner.w;
            }
            random.0.shuffle(&mut corners);
            corners
        });
    }
}

#[test]
fn triangles_behind_the_eye() {
    check(16, |random, _| {
        [(); 3].map(|()| {
            let distance = if random.one_in(8) { 0.0 } else { random.between(-3.0, 6.0) };
            // The near plane is at 0.1 and the far one at 5.
            random.offset(3.0).extend((5.0 - distance) * (0.1 / 4.9)).extend(distance)
        })
    });
}

#[test]
fn degenerate_and_non_finite_triangles_draw_nothing_and_spare_their_neighbours() {
    check(300, |random, size| {
        let mut corners = within(12.0)(random, size);
        match random.0.u32(..5) {
            0 => corners[1] = corners[0],
            1 => corners = [corners[0]; 3],
            2 => corners[random.0.usize(..3)] = Vec4::ZERO,
            3 => {
                corners[random.0.usize(..3)][random.0.usize(..4)] =
                    random.pick(&[f32::NAN, f32::INFINITY, f32::NEG_INFINITY])
            }
            _ => {}
        }
        corners
    });
}

#[test]
fn odd_sizes() {
    let sizes = [[1, 1], [2, 3], [1, 257], [7, 5], [17, 15], [129, 33], [16384, 1], [16383, 2], [1, 16384]];
    for (seed, size) in (0..).zip(sizes) {
        let mut random = Random::new(seed);
        let mut objects = vec![random.triangles(6, Random::level_triangle)];
        objects.push(random.triangles(8 + size[0].max(size[1]) as usize / 20, |random| within(3.0)(random, size)));
        for samples in BOTH_SAMPLES {
            assert_matches(&Target::MAIN, size, samples, &objects, "odd size");
        }
    }
}
