//! A walking robot made of one cube, by push and pop. The arrow keys circle it, and W and S come and go.

pub(crate) mod support;

use rastrum::glam::{DVec4, dvec3};
use rastrum::immediate::{DirectionalLight, ImmediateError};
use rastrum::prelude::*;
use rastrum::scene::{Primitive, shapes};
use rastrum::transform::{Repeat, Track};
use rastrum::window::{Input, Key, OrbitControls};

const SUN: DVec3 = dvec3(-0.35, 1.0, 0.6);
const COLORS: [u32; 4] = [0xff8a3d, 0xe9edf2, 0x46536b, 0x4de1ff];

pub(crate) fn lesson() -> support::Result<impl support::Lesson> {
    let cube = shapes::cube(1.0);
    let degrees = Track::cubic([(0.0, -30.0), (0.6, 30.0)])?.repeating(Repeat::PingPong);
    let (target, lens) = (dvec3(0.0, 1.9, 0.0), Projection::Perspective { fov_y_radians: 35f64.to_radians() });
    let mut controls =
        OrbitControls::new(Camera::look_at(dvec3(6.0, 4.2, 6.5), target, DVec3::Y, lens)?, target, DVec3::Y);

    Ok(move |frame: &mut Framebuffer, input: &Input| {
        let held = |key| if input.keys_held.contains(&key) { 1.5 * input.elapsed.as_secs_f64() } else { 0.0 };
        controls.orbit(held(Key::Right) - held(Key::Left), held(Key::Up) - held(Key::Down));
        controls.zoom(libm::exp(held(Key::W) - held(Key::S)), input.viewport().center(), input.viewport());

        let seconds = input.time.as_secs_f64();
        let swing = f64::to_radians(degrees.sample(seconds));
        let mut gl = Immediate::new();
        gl.set_camera(&controls.camera, input.viewport());

        // The path slides back, so the robot walks on the spot.
        for slab in -14..14 {
            let centre = dvec3(0.0, -0.1, f64::from(slab) * 1.5 - (seconds * 2.7) % 3.0);
            block(gl.color(srgb([0x9fb0c8, 0xaebdd2][slab as usize % 2])), &cube, centre, dvec3(4.4, 0.2, 1.5))?;
        }
        // A shadow is the same robot, flattened along the sun's rays.
        let flatten = DMat4 { y_axis: DVec4::new(-SUN.x, 0.0, -SUN.z, 0.0), ..DMat4::IDENTITY };
        gl.scoped(|gl| {
            gl.translate(DVec3::Y * 0.01).multiply(flatten);
            robot(gl, &cube, swing, [0x6d7d98; 4])
        })?;
        gl.light = Some(DirectionalLight { toward: SUN + DVec3::X * 0.6, ambient: 0.35 });
        gl.scoped(|gl| robot(gl, &cube, swing, COLORS))?;
        Ok(gl.render(frame, srgb(0x1b1f2a))?)
    })
}

fn robot(gl: &mut Immediate, cube: &Primitive, swing: f64, colors: [u32; 4]) -> Result<(), ImmediateError> {
    let [paint, metal, dark, glow] = colors.map(srgb);
    // Everything hangs from the hips, which sink as the legs part.
    gl.translate(DVec3::Y * (0.1 + 1.5 * libm::cos(swing)));
    block(gl.color(paint), cube, dvec3(0.0, 0.75, 0.0), dvec3(1.3, 1.5, 0.8))?;
    block(gl.color(dark), cube, dvec3(0.0, 0.95, 0.4), dvec3(0.7, 0.45, 0.05))?;
    block(gl.color(metal), cube, dvec3(0.0, 2.0, 0.0), dvec3(1.0, 0.85, 0.85))?;
    block(gl.color(dark), cube, dvec3(0.0, 2.05, 0.42), dvec3(0.8, 0.4, 0.05))?;
    for side in [-1.0, 1.0] {
        block(gl.color(glow), cube, dvec3(0.2 * side, 2.05, 0.45), dvec3(0.16, 0.2, 0.05))?;
        // An arm swings with the opposite leg.
        for (joint, angle) in [(dvec3(0.87 * side, 1.35, 0.0), swing), (dvec3(0.35 * side, 0.0, 0.0), -swing)] {
            gl.push()?.translate(joint).rotate(angle * side, DVec3::X)?;
            block(gl.color(metal), cube, dvec3(0.0, -0.55, 0.0), dvec3(0.38, 1.3, 0.38))?;
            block(gl.color(dark), cube, dvec3(0.0, -1.33, 0.03), dvec3(0.46, 0.3, 0.55))?;
            gl.pop()?;
        }
    }
    Ok(())
}

fn block(gl: &mut Immediate, cube: &Primitive, centre: DVec3, size: DVec3) -> Result<(), ImmediateError> {
    gl.push()?.translate(centre).scale(size);
    gl.mesh(cube)?.pop()?;
    Ok(())
}

fn main() -> std::process::ExitCode {
    support::run("Robot: arrow keys, W and S", lesson())
}
