use std::f64::consts::FRAC_PI_2;

use rastrum::glam::{DMat4, DVec3, dvec2, dvec3};
use rastrum::transform::{MatrixMode, MatrixStacks, TransformError};

use crate::assert_near;

#[test]
fn the_last_operation_acts_first_and_stacks_are_apart() -> Result<(), TransformError> {
    let mut stacks = MatrixStacks::new();
    stacks.translate(DVec3::X).rotate(FRAC_PI_2, DVec3::Z * 1e-200)?.scale(DVec3::splat(2.0));
    stacks.set_mode(MatrixMode::View).look_at(dvec3(0.0, 0.0, 4.0), DVec3::ZERO, DVec3::Y)?;
    stacks.set_mode(MatrixMode::Projection).perspective(FRAC_PI_2, 2.0, 1.0, f64::INFINITY)?;
    stacks.set_mode(MatrixMode::Texture).translate(DVec3::X).scale(DVec3::splat(2.0));
    assert_near(stacks.view_from_local().transform_point3(DVec3::X), [1.0, 2.0, -4.0]);
    assert_near(stacks.clip_from_local().project_point3(DVec3::X), [0.125, 0.5, 0.25]);
    assert_eq!(stacks.transform_uv(dvec2(0.5, 0.25)), dvec2(2.0, 0.5));
    assert!(stacks.rotate(1.0, DVec3::ZERO).is_err());
    Ok(())
}

#[test]
fn overflow_and_underflow_are_errors() {
    let mut stacks = MatrixStacks::new();
    for _ in 1..MatrixStacks::MAX_DEPTH {
        stacks.push().unwrap().translate(DVec3::X);
    }
    assert_eq!(stacks.push().err(), Some(TransformError::StackOverflow(MatrixMode::Model)));
    for x in (0..MatrixStacks::MAX_DEPTH - 1).rev() {
        assert_eq!(stacks.pop().unwrap().top().w_axis.x, x as f64);
    }
    assert_eq!(stacks.pop().err(), Some(TransformError::StackUnderflow(MatrixMode::Model)));
}

#[test]
fn a_scope_cannot_be_left_unbalanced() -> Result<(), TransformError> {
    let mut stacks = MatrixStacks::new();
    stacks.push()?.translate(DVec3::X);
    stacks.scoped(|inner| {
        assert!(inner.pop().is_err());
        inner.translate(DVec3::Y).push()?.set_mode(MatrixMode::View).push()?.translate(DVec3::Z);
        Ok(())
    })??;
    assert_eq!((stacks.mode(), stacks.depth()), (MatrixMode::Model, 2));
    assert_eq!(stacks.view_from_local(), DMat4::from_translation(DVec3::X));
    assert_eq!(stacks.pop()?.top(), DMat4::IDENTITY);
    Ok(())
}
