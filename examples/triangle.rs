//! The least that draws: three coloured corners.

pub(crate) mod support;

use rastrum::prelude::*;
use rastrum::window::Input;

pub(crate) fn draw(frame: &mut Framebuffer, _: &Input) -> support::Result {
    // With no matrices, x and y run from -1 to 1, and z from 0 (far) to 1 (near).
    let mut gl = Immediate::new();
    gl.begin(Topology::Triangles)?;
    gl.color(srgb(0xff0000)).vertex([-0.7, -0.7, 0.5]);
    gl.color(srgb(0x00ff00)).vertex([0.7, -0.7, 0.5]);
    gl.color(srgb(0x0000ff)).vertex([0.0, 0.8, 0.5]);
    gl.end()?;
    Ok(gl.render(frame, srgb(0x1b1f2a))?)
}

fn main() -> std::process::ExitCode {
    support::run("Triangle", Ok(draw))
}
