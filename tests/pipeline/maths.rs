//! The wide maths against libm and hand-worked values, with equal bits on every instruction set.

use rastrum::prelude::*;

use crate::support::probe::{Function, evaluate};
use crate::support::random::{Random, WILD};

fn inputs(pairs: impl IntoIterator<Item = (f32, f32)>) -> Vec<[Vec4; 2]> {
    pairs.into_iter().map(|(x, y)| [Vec4::new(x, y, y, x), Vec4::new(y, x, 1.0, 1.0)]).collect()
}

/// Checks one of a function's four results. `truth` gives the right value and the error allowed.
#[track_caller]
fn check(
    function: Function,
    part: usize,
    mut pair: impl FnMut(&mut Random) -> (f32, f32),
    truth: impl Fn(f64, f64) -> (f64, f64),
) {
    let mut random = Random::new(1);
    let inputs = inputs((0..4000).map(|_| pair(&mut random)));
    for (result, [input, _]) in evaluate(function, &inputs).into_iter().zip(inputs) {
        let (found, (expected, allowed)) = (f64::from(result[part]), truth(input.x.into(), input.y.into()));
        assert!((found - expected).abs() <= allowed, "({}, {}) gives {found}, not {expected}", input.x, input.y);
    }
}

/// Half a step of an `f32`: no result or argument can be closer.
fn rounding(value: f64) -> f64 {
    value.abs() * f64::from(f32::EPSILON) / 2.0
}

fn any_magnitude(random: &mut Random) -> f32 {
    let reach = random.pick(&[1.0, 8.0, 120.0]);
    libm::exp2f(random.between(-reach, reach))
}

#[test]
fn exponentials() {
    check(
        Function::Exponentials,
        0,
        |random| (libm::log2f(any_magnitude(random)), 0.0),
        |x, _| (libm::exp2(x), 1e-6 * libm::exp2(x)),
    );
    check(
        Function::Exponentials,
        1,
        |random| random.offset(80.0).into(),
        |x, _| (libm::exp(x), (1e-6 + 2.0 * rounding(x)) * libm::exp(x)),
    );
}

#[test]
fn logarithms() {
    for (part, truth) in [(2, libm::log2 as fn(f64) -> f64), (3, libm::log)] {
        check(
            Function::Exponentials,
            part,
            |random| (any_magnitude(random), 0.0),
            |x, _| (truth(x), 1e-6 + 3.0 * rounding(truth(x))),
        );
    }
}

#[test]
fn powers() {
    check(
        Function::Angles,
        3,
        |random| (random.between(0.01, 4.0), random.between(-8.0, 8.0)),
        |x, y| (libm::pow(x, y), 1e-5 * libm::pow(x, y)),
    );
}

#[test]
fn sines_and_cosines() {
    for (part, truth) in [(0, libm::sin as fn(f64) -> f64), (1, libm::cos)] {
        for reach in [7.0, 1000.0] {
            check(
                Function::Angles,
                part,
                |random| random.offset(reach).into(),
                |x, _| (truth(x), 1e-6 + 3.0 * rounding(x)),
            );
        }
    }
}

#[test]
fn arc_tangents() {
    check(
        Function::Angles,
        2,
        |random| (random.offset(1.0) * any_magnitude(random).max(1e-20)).into(),
        |y, x| (libm::atan2(y, x), 1e-6),
    );
}

#[test]
fn rounding_is_exact() {
    let mut random = Random::new(2);
    let values: Vec<f32> =
        (0..2000).map(|_| any_magnitude(&mut random) * random.pick(&[-3.0, 1.0])).chain(WILD).collect();
    for (result, x) in evaluate(Function::Rounding, &inputs(values.iter().map(|&x| (x, 0.0)))).into_iter().zip(values) {
        for (found, expected) in [(result.x, x.floor()), (result.y, x - x.floor()), (result.z, x.sqrt())] {
            assert!(found == expected || found.is_nan() && expected.is_nan(), "{x} gives {result}");
        }
        // The greatest `f32` that fits is 127 short of the limit.
        let (found, expected) = (result.w.to_bits() as i32, if x.is_nan() { i32::MIN } else { x as i32 });
        assert!(found == expected || expected == i32::MAX && found == i32::MAX - 127, "{x} gives {found}");
    }
}

#[test]
fn documented_special_cases() {
    let one = |function, x, y| evaluate(function, &inputs([(x, y)]))[0];
    assert_eq!([-127.0, -500.0, 0.0, 10.0].map(|x| one(Function::Exponentials, x, 0.0).x), [0.0, 0.0, 1.0, 1024.0]);
    assert_eq!(
        [0.0, -1.0, f32::NAN, 1.0, 8.0].map(|x| one(Function::Exponentials, x, 0.0).z),
        [-126.0, -126.0, -126.0, 0.0, 3.0]
    );
    assert_eq!([0.0, -2.0, f32::NAN, 1.0].map(|x| one(Function::Angles, x, 2.0).w), [0.0, 0.0, 0.0, 1.0]);
    assert_eq!(one(Function::Limits, f32::NAN, 7.0), Vec4::new(7.0, 7.0, 0.0, 0.0));
    assert_eq!(one(Function::Limits, 1.5, -7.0), Vec4::new(-7.0, 1.5, 1.0, 0.15625));
    assert!(one(Function::Limits, 7.0, f32::NAN).x.is_nan());
    assert_eq!(one(Function::Direction, 0.0, 0.0), Vec4::ZERO);
}

#[test]
fn vectors_by_hand() {
    let input = [[Vec4::new(2.0, -3.0, 6.0, 24.0), Vec4::new(1.0, 4.0, 5.0, 0.0)]];
    assert!(evaluate(Function::Direction, &input)[0].abs_diff_eq(Vec4::new(2.0, -3.0, 6.0, 140.0) / 7.0, 2e-7));
    assert_eq!(evaluate(Function::Cross, &input), [Vec4::new(-39.0, -4.0, 11.0, 25.0)]);
}

#[test]
fn wild_inputs_give_the_same_bits_on_every_instruction_set() {
    use Function::{Angles, Cross, Direction, Exponentials, Limits, Rounding};
    let inputs = inputs(WILD.into_iter().flat_map(|x| WILD.map(|y| (x, y))));
    for function in [Exponentials, Angles, Rounding, Limits, Direction, Cross] {
        evaluate(function, &inputs);
    }
}
