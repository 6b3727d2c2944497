//! Cards under perspective that change depth, and so order, while their place and size on screen stay the same.
//!
//! The gauge below them is drawn in 2D layers. It shows each card's distance, with the eye at the left.

pub(crate) mod support;

use rastrum::glam::dvec3;
use rastrum::immediate::{Layers, Rectangle};
use rastrum::prelude::*;
use rastrum::window::Input;

const CARDS: [(u32, DVec3); 4] = [
    (0xff6b6b, dvec3(-0.95, 0.85, 0.0)),
    (0xffc857, dvec3(0.55, 1.15, 0.0)),
    (0x4ecdc4, dvec3(0.95, 0.05, 0.0)),
    (0x7c83ff, dvec3(-0.55, -0.25, 0.0)),
];

pub(crate) fn draw(frame: &mut Framebuffer, input: &Input) -> support::Result {
    let lens = Projection::Perspective { fov_y_radians: 50f64.to_radians() };
    let camera = Camera::look_at(DVec3::Z * 5.0, DVec3::ZERO, DVec3::Y, lens)?;
    let (mut gl, mut gauge) = (Immediate::new(), Layers::new());
    gl.set_camera(&camera, input.viewport());

    let (unit, row) = (input.height / 30, input.height as i32 * 13 / 15);
    let column = |distance: f64| (f64::from(input.width) * distance / 12.0) as i32;
    gauge.line(i32::MIN, [column(1.5), row], [column(10.5), row], srgb(0x8792ad));

    for (phase, (color, home)) in [0.0, 1.4, 3.3, 4.6].into_iter().zip(CARDS) {
        let distance = 6.0 + 4.0 * libm::sin(input.time.as_secs_f64() + phase);
        // The card slides along its ray to the eye, and is scaled by the ratio of the distances.
        let mut card = Transform::new(home, DQuat::IDENTITY, dvec3(1.1, 0.8, 1.0));
        gl.load(card.slide_to_distance(&camera, distance)?.matrix());
        gl.begin(Topology::TriangleStrip)?;
        gl.color(srgb(color)).vertex([-1.0, 1.0, 0.0]).vertex([1.0, 1.0, 0.0]);
        gl.color((srgb(color) * 0.6).with_w(1.0)).vertex([-1.0, -1.0, 0.0]).vertex([1.0, -1.0, 0.0]).end()?;

        let marker = Rectangle::new(column(distance) - unit as i32, row - unit as i32, 2 * unit, 2 * unit);
        gauge.rectangle(-column(distance), marker, srgb(color));
    }

    let mut pass = frame.clear(srgb(0x1b1f2a));
    gl.add_to(&mut pass)?;
    gauge.add_to(&mut pass)?;
    Ok(pass.finish()?)
}

fn main() -> std::process::ExitCode {
    support::run("Layers", Ok(draw))
}
