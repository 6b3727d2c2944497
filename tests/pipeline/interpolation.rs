//! What a fragment function is given: varyings, derivatives, position, depth and facing.

use rastrum::pipeline::{Derivatives, FragmentDepth, Winding};
use rastrum::prelude::*;

use crate::support::object::Object;
use crate::support::random::Random;
use crate::support::render::{BOTH_SAMPLES, Target, at, floats};
use crate::support::shape::{Covers, Shape, sample_places};

const SIZE: [u32; 2] = [140, 40];

struct Inspect<'a> {
    positions: &'a [Vec4],
    values: &'a [f32],
}

rastrum::shader!(
    impl Shader for Inspect<'_> {
        // The array fills every plane that is left.
        type Varyings<L: Lanes> = ([F32<L>; 29], Derivatives<F32<L>>, FragmentDepth<L>, Flat<F32<L>>);
        type Output<L: Lanes> = (Vec4x<L>, I32<L>, Vec4x<L>, Vec4x<L>);

        fn position<L: Lanes>(&self, vertex: &Vertex<L>) -> Vec4x<L> {
            vertex.get(self.positions)
        }

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> Self::Varyings<L> {
            let value = vertex.get(self.values);
            (std::array::from_fn(|i| value + i as f32), Derivatives::of(value), FragmentDepth::default(), Flat(value))
        }

        fn fragment<L: Lanes>(&self, (many, one, depth, flat): Self::Varyings<L>, fragment: &Fragment<L>) -> Self::Output<L> {
            (
                fragment.position().extend(depth.0).extend(fragment.w()),
                fragment.front_facing().select(I32::splat(1), I32::splat(-1)),
                Vec4x::new(one.value, one.dx, one.dy, flat.0),
                Vec4x::new(many[0], many[3], many[15], many[28]),
            )
        }
    }
);

/// Checks every pixel that lies wholly inside one triangle. Returns how many there were.
fn check(random: &mut Random, corners: [Vec4; 3]) -> usize {
    let (samples, front) = (random.pick(&BOTH_SAMPLES), random.pick(&[Winding::Clockwise, Winding::CounterClockwise]));
    let viewport = random.pick(&[Viewport::new(SIZE[0], SIZE[1]), Viewport { x: 9, y: 3, width: 151, height: 60 }]);
    let values = random.color().truncate();
    let mut frame =
        Target::Everything.frame(SIZE, samples).attach(Format::Float).unwrap().attach(Format::Float).unwrap();
    let mut pass = frame.clear(Vec4::ZERO);
    pass.draw(
        Inspect { positions: &corners, values: values.as_ref() },
        Draw::new(Topology::Triangles, 3).front(front).viewport(viewport),
    )
    .unwrap();
    pass.finish().unwrap();

    let (shape, facing, outputs) =
        (Shape::new(corners, viewport).unwrap(), frame.ids().unwrap(), [0, 2, 3].map(|i| floats(&frame, i)));
    let is_inside = |centre: DVec2| {
        [-0.5, 0.5].iter().all(|&x| [-0.5, 0.5].iter().all(|&y| shape.covers(centre + DVec2::new(x, y)) == Covers::Yes))
            && centre.x > viewport.x.into()
            && centre.y > viewport.y.into()
    };
    let inside: Vec<_> =
        sample_places(SIZE, Samples::One).enumerate().filter(|&(_, centre)| is_inside(centre)).collect();
    for &(pixel, centre) in &inside {
        let value_at = |place| shape.weights(place).0.dot(values.as_dvec3());
        let change = |step: DVec2| (value_at(centre + step * 1e-3) - value_at(centre - step * 1e-3)) / 2e-3;
        let (value, (weights, w)) = (value_at(centre), shape.weights(centre));
        let depth = weights.dot(corners.map(|corner| f64::from(corner.z)).into()) / w;
        let expected = [
            [centre.x, centre.y, depth, w],
            [value, change(DVec2::X), change(DVec2::Y), values.x.into()],
            [0.0, 3.0, 15.0, 28.0].map(|offset| value + offset),
        ];
        for (output, expected) in outputs.iter().zip(expected) {
            let is_close =
                |(&found, expected): (&f32, f64)| (f64::from(found) - expected).abs() < 1e-4 * (1.0 + expected.abs());
            assert!(
                output[pixel].as_ref().iter().zip(expected).all(is_close),
                "{corners:?} at {centre}, {samples:?}: {}, not {expected:?}",
                output[pixel]
            );
        }
        assert_eq!(facing[pixel] == 1, shape.counter_clockwise == (front == Winding::CounterClockwise));
    }
    inside.len()
}

#[test]
fn whole_triangles_are_interpolated_with_perspective() {
    let mut random = Random::new(1);
    let pixels = (0..30).map(|_| {
        let corners = [(); 3]
            .map(|()| random.offset(1.2).extend(random.between(0.1, 0.9)).extend(1.0) * random.between(0.5, 8.0));
        check(&mut random, corners)
    });
    assert!(pixels.sum::<usize>() > 5000);
}

#[test]
fn clipped_triangles_are_interpolated_from_their_own_corners() {
    let mut random = Random::new(2);
    let pixels = (0..30).map(|_| {
        let distances = [random.pick(&[-2.0, 0.0, 0.1]), random.between(-1.0, 4.0), random.between(1.0, 5.0)];
        let corners = distances.map(|distance| random.offset(3.0).extend(0.5).extend(distance));
        check(&mut random, corners)
    });
    assert!(pixels.sum::<usize>() > 5000);
}

#[test]
fn perspective_by_hand() {
    // The pixel lies halfway along an edge whose far end is three times as distant: a quarter of the way in space.
    let corners = vec![Vec4::new(-1.0, 0.0, 0.5, 1.0), Vec4::new(3.0, 0.0, 0.5, 3.0), Vec4::new(0.0, -1.0, 0.5, 1.0)];
    let triangle = Object {
        colors: vec![Vec4::ZERO, Vec4::ONE, Vec4::ZERO],
        smooth: true,
        ..Object::new(Topology::Triangles, corners)
    };
    assert!(
        floats(&Target::Everything.render([1, 1], Samples::One, &[triangle]), 0)[0]
            .abs_diff_eq(Vec4::splat(0.25), 1e-6)
    );
}

/// Checks that colours from 0 to 1 stay near that range, at one sample and at four.
fn assert_bounded(object: Object, overshoots: [f32; 2]) {
    for (samples, overshoot) in BOTH_SAMPLES.into_iter().zip(overshoots) {
        let frame = Target::Everything.render(SIZE, samples, &[Object { smooth: true, ..object.clone() }]);
        let (colors, reach) = (floats(&frame, 0), 0.5 + overshoot);
        let wild = colors.iter().enumerate().find(|(_, color)| !color.abs_diff_eq(Vec4::splat(0.5), reach));
        assert_eq!(wild, None, "{samples:?}");
    }
}

fn slivers(seed: u64, [farthest, nearest]: [f32; 2]) -> Object {
    Random::new(seed).triangles(4000, |random| {
        let (middle, along) = (Vec2::new(70.0, 20.0) + random.offset(20.0), random.offset(60.0));
        let width = random.pick(&[0.004, 0.03, 0.2]);
        let corners = [middle - along, middle + along, middle + random.offset(width)];
        corners.map(|place| at(SIZE, place.x, place.y, random.between(farthest, nearest)) * random.between(1.0, 4.0))
    })
}

#[test]
fn whole_slivers_stay_bounded() {
    assert_bounded(slivers(0, [0.1, 0.9]), [0.05, 2.0]);
}

#[test]
fn clipped_slivers_stay_bounded() {
    assert_bounded(slivers(2, [-0.5, 1.5]), [0.5, 2.0]);
}

#[test]
fn a_floor_stays_bounded_at_its_horizon() {
    let mut random = Random::new(3);
    for _ in 0..40 {
        let (roll, horizon) = (Vec2::from_angle(random.pick(&[0.0, 0.02, 0.7, 3.0])), random.between(-0.1, 0.1));
        let (near, far) = (random.pick(&[-1e4, 0.5]), random.pick(&[1e3, 1e6]));
        let corners = [(-far, near), (far, near), (far, far), (-far, far)];
        let positions = corners
            .map(|(x, distance)| roll.rotate(Vec2::new(x, horizon * distance - 1.0)).extend(0.1).extend(distance));
        assert_bounded(random.colored(Topology::Polygon, positions.into()), [0.05, 2.0]);
    }
}
