//! One point and one direction, seen from two coordinate frames. Space prints their coordinates.
//!
//! From each origin a path along that frame's own axes leads to the gold point: the coordinates differ, and the
//! point is the same. The violet direction has no place, so both origins show it alike.

pub(crate) mod support;

use rastrum::glam::dvec3;
use rastrum::immediate::DirectionalLight;
use rastrum::prelude::*;
use rastrum::scene::shapes;
use rastrum::transform::CoordinateFrame;
use rastrum::window::{Input, Key};

/// Both are given in the dock's frame.
const POINT: DVec3 = dvec3(2.6, 2.6, -2.5);
const DIRECTION: DVec3 = dvec3(-0.9, 1.2, 0.6);
const AXES: [(DVec3, u32); 3] = [(DVec3::X, 0xff6b6b), (DVec3::Z, 0x5aa9ff), (DVec3::Y, 0x6bdc8a)];

pub(crate) fn draw(frame: &mut Framebuffer, input: &Input) -> support::Result {
    let turn = DQuat::from_rotation_y(0.4 * input.time.as_secs_f64()) * DQuat::from_rotation_z(0.25);
    let dock = CoordinateFrame::new(dvec3(-3.0, 0.0, 1.0), DVec3::X, DVec3::Y, DVec3::NEG_Z)?;
    let ship = CoordinateFrame::new(dvec3(2.4, 0.6, 1.4), turn * DVec3::X, turn * DVec3::Y, turn * DVec3::NEG_Z)?;

    let lens = Projection::Perspective { fov_y_radians: 35f64.to_radians() };
    let mut gl = Immediate::new();
    gl.set_camera(&Camera::look_at(dvec3(2.6, 6.0, 11.0), dvec3(-0.4, 0.7, 0.0), DVec3::Y, lens)?, input.viewport());
    gl.color(srgb(0x394258));
    for at in (-4..=4).map(f64::from) {
        gl.shape(Topology::Lines, [[at, 0.0, -4.0], [at, 0.0, 4.0], [-4.0, 0.0, at], [4.0, 0.0, at]])?;
    }

    gl.light = Some(DirectionalLight { toward: dvec3(0.2, 1.0, 0.8), ambient: 0.4 });
    for (name, seen_from) in [("dock", dock), ("ship", ship)] {
        let (point, direction) = (dock.point_to(&seen_from, POINT), dock.direction_to(&seen_from, DIRECTION));
        if input.keys_pressed.contains(&Key::Space) {
            println!("from the {name}: point {point:.2}, direction {direction:.2}");
        }
        // From here on, everything is in this frame's own coordinates.
        gl.load(seen_from.matrix_to(&CoordinateFrame::WORLD));
        arrow(gl.color(srgb(0xc792ff)), DVec3::ZERO, direction, 0.05)?;
        let mut reached = DVec3::ZERO;
        for (axis, color) in AXES {
            arrow(gl.color(srgb(color)), DVec3::ZERO, axis * 1.2, 0.05)?;
            arrow(&mut gl, reached, axis * point, 0.018)?;
            reached += axis * point;
        }
        gl.color(srgb(0xe9edf2)).mesh(&shapes::sphere(0.13, 24, 12))?.translate(point);
        gl.color(srgb(0xffc857)).mesh(&shapes::sphere(0.17, 24, 12))?;
    }
    Ok(gl.render(frame, srgb(0x1b1f2a))?)
}

fn arrow(gl: &mut Immediate, from: DVec3, along: DVec3, radius: f64) -> support::Result {
    let (length, head) = (along.length(), 6.0 * radius);
    let rod = shapes::cylinder(1.0, 1.0, 16);
    let mut cone = rod.clone();
    cone.positions.iter_mut().filter(|corner| corner.y > 0.0).for_each(|corner| *corner = Vec3::Y * 0.5);

    let aim = DQuat::from_rotation_arc(DVec3::Y, along.normalize_or(DVec3::Y));
    for (shape, start, end, radius) in
        [(&rod, 0.0, length - head, radius), (&cone, length - head, length, 2.4 * radius)]
    {
        gl.push()?.multiply(DMat4::from_rotation_translation(aim, from));
        gl.translate(DVec3::Y * (start + end) / 2.0).scale(dvec3(radius, end - start, radius));
        gl.mesh(shape)?.pop()?;
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    support::run("Frames: Space prints coordinates", Ok(draw))
}
