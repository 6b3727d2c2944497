//! One scene in two viewports: in perspective on the left, and orthographic on the right.

pub(crate) mod support;

use rastrum::glam::dvec3;
use rastrum::immediate::{DirectionalLight, ImmediateError};
use rastrum::prelude::*;
use rastrum::scene::shapes;
use rastrum::transform::MatrixMode;
use rastrum::window::Input;

const LETTERS: [(u32, [&str; 3]); 3] =
    [(0xff6b6b, [" # ", "###", " # "]), (0xffc857, ["###", " # ", " # "]), (0x4ecdc4, ["#  ", "#  ", "###"])];

pub(crate) fn draw(frame: &mut Framebuffer, input: &Input) -> support::Result {
    let mut gl = Immediate::new();
    gl.light = Some(DirectionalLight { toward: dvec3(0.3, 1.0, 0.7), ambient: 0.2 });
    gl.state.cull = Cull::Back;
    gl.set_mode(MatrixMode::View).look_at(dvec3(0.0, 4.0, 10.0), DVec3::ZERO, DVec3::Y)?;

    let left = Viewport::new(input.width.div_ceil(2), input.height);
    let right = Viewport { x: left.width, ..left };
    gl.state.viewport = Some(left);
    gl.set_mode(MatrixMode::Projection).perspective(60f64.to_radians(), left.aspect(), 0.01, 1000.0)?;
    scene(&mut gl, input.time.as_secs_f64())?;

    // This height shows the origin as large as the perspective view does.
    let (top, side) = (6.2, 6.2 * right.aspect());
    gl.state.viewport = Some(right);
    gl.set_mode(MatrixMode::Projection).load_identity().orthographic(-side, side, -top, top, -100.0, 100.0)?;
    scene(&mut gl, input.time.as_secs_f64())?;
    Ok(gl.render(frame, srgb(0x1b1f2a))?)
}

fn scene(gl: &mut Immediate, seconds: f64) -> Result<(), ImmediateError> {
    let cube = shapes::cube(0.85);
    let place = |gl: &mut Immediate, centre: DVec3| {
        gl.scoped(|gl| {
            gl.translate(centre);
            gl.mesh(&cube).map(drop)
        })
    };

    gl.set_mode(MatrixMode::Model).load_identity().translate(dvec3(0.0, 1.6, 0.0));
    gl.rotate(0.5 * seconds, dvec3(0.4, 1.0, 0.0))?.scale(DVec3::splat(1.35));
    for number in 0..27 {
        let cell = DVec3::from([number % 3, number / 3 % 3, number / 9].map(f64::from));
        place(gl.color((0.08 + 0.23 * cell * cell).as_vec3().extend(1.0)), cell - 1.0)?;
    }

    for (x, (color, rows)) in [-2.4, 0.0, 2.4].into_iter().zip(LETTERS) {
        gl.color(srgb(color)).load_identity().translate(dvec3(x, -3.6, 0.0));
        gl.rotate(-0.4 * seconds, DVec3::Y)?.scale(DVec3::splat(0.65));
        for (y, row) in [1.0, 0.0, -1.0].into_iter().zip(rows) {
            for (column, _) in row.match_indices('#') {
                place(gl, dvec3(column as f64 - 1.0, y, 0.0))?;
            }
        }
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    support::run("Cubes: perspective and orthographic", Ok(draw))
}
