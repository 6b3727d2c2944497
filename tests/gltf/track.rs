//! Keyframe tracks.

use rastrum::glam::DQuat;
use rastrum::transform::{Repeat, Track, TrackError};

#[test]
fn a_track_clamps_loops_or_turns_back() {
    let track = Track::linear([(1.0, 0.0), (3.0, 8.0)]).unwrap();
    let samples = |repeat| [0.5, 1.5, 3.5, 5.5].map(|time| track.clone().repeating(repeat).sample(time));
    assert_eq!(samples(Repeat::Clamp), [0.0, 2.0, 8.0, 8.0]);
    assert_eq!(samples(Repeat::Loop), [6.0, 2.0, 2.0, 2.0]);
    assert_eq!(samples(Repeat::PingPong), [2.0, 2.0, 6.0, 2.0]);
    assert_eq!(Track::linear([(1.0, 5.0)]).unwrap().repeating(Repeat::Loop).sample(7.0), 5.0);
}

#[test]
fn steps_and_jumps_take_effect_at_their_time() {
    assert_eq!([0.99, 1.0].map(|time| Track::step([(0.0, 1.0), (1.0, 2.0)]).unwrap().sample(time)), [1.0, 2.0]);
    let jump = Track::linear([(0.0, 0.0), (1.0, 1.0), (1.0, 5.0), (2.0, 6.0)]).unwrap();
    assert_eq!([0.5, 1.0, 1.5].map(|time| jump.sample(time)), [0.5, 5.0, 5.5]);
}

#[test]
fn a_cubic_eases_at_its_ends_and_is_exact_for_an_inner_parabola() {
    assert_eq!(Track::cubic([(0.0, 0.0), (1.0, 32.0)]).unwrap().sample(0.25), 5.0);
    assert_eq!(Track::cubic([0.0, 1.0, 2.0, 3.0].map(|time| (time, time * time))).unwrap().sample(1.5), 2.25);
}

#[test]
fn rotations_take_the_short_way() {
    let keys = [(0.0, DQuat::IDENTITY), (1.0, -DQuat::from_rotation_z(2.0))];
    assert!(Track::linear(keys).unwrap().sample(0.25).angle_between(DQuat::from_rotation_z(0.5)) < 1e-6);
    assert!(Track::cubic(keys).unwrap().sample(0.5).angle_between(DQuat::from_rotation_z(1.0)) < 1e-6);
}

#[test]
fn a_short_list_of_weights_ends_in_zeros() {
    assert_eq!(Track::linear([(0.0, vec![2.0]), (1.0, vec![4.0, 1.0])]).unwrap().sample(0.5), [3.0, 0.5]);
}

#[test]
fn bad_keys_are_refused() {
    assert_eq!(Track::<f64>::step([]).unwrap_err(), TrackError::Empty);
    assert_eq!(Track::linear([(1.0, 0.0), (0.0, 0.0)]).unwrap_err(), TrackError::Time(1));
    assert_eq!(Track::cubic([(f64::NAN, 0.0)]).unwrap_err(), TrackError::Time(0));
}
