//! The transform toolkit against values worked out by hand.

mod camera;
mod conventions;
#[cfg(feature = "window")]
mod orbit;
mod placement;
mod stack;

use rastrum::glam::DVec3;

#[track_caller]
fn assert_near(actual: DVec3, expected: [f64; 3]) {
    assert!(actual.abs_diff_eq(expected.into(), 1e-9), "{actual} is not {expected:?}");
}
