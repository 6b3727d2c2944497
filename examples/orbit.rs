//! A postcard that circles once in five seconds, moved by a `Transform`.

pub(crate) mod support;

use std::f64::consts::TAU;

use rastrum::glam::{dvec2, dvec3, vec2};
use rastrum::image::{Rgba, Rgba32FImage};
use rastrum::prelude::*;
use rastrum::texture::Wrap;
use rastrum::window::Input;

/// At the picture's edge a repeating sampler would mix in the opposite side: sea above the sky.
pub(crate) const SAMPLER: Sampler = Sampler::TRILINEAR.wrapping(Wrap::Clamp);

/// How far before the top the card starts, in radians.
pub(crate) const START: f64 = 1.9;

pub(crate) fn lesson() -> support::Result<impl support::Lesson> {
    let picture = Texture::from_float_image(&Rgba32FImage::from_fn(192, 128, sunset))?;

    Ok(move |frame: &mut Framebuffer, input: &Input| {
        let mut gl = Immediate::new();
        gl.set_camera(&camera()?, input.viewport());
        let circle = |radius: f64| {
            (0..96).map(move |step| (DVec2::from_angle(TAU * f64::from(step) / 96.0) * radius).extend(-0.1))
        };
        gl.color(srgb(0x66718c)).shape(Topology::LineLoop, circle(1.0))?;
        gl.color(srgb(0xffc857)).shape(Topology::Polygon, circle(0.14))?;

        (gl.texture, gl.sampler) = (Some(&picture), SAMPLER);
        postcard(gl.color(Vec4::ONE), input.time.as_secs_f64())?;
        Ok(gl.render(frame, srgb(0x1b1f2a))?)
    })
}

pub(crate) fn camera() -> support::Result<Camera> {
    Ok(Camera::look_at(DVec3::Z, DVec3::ZERO, DVec3::Y, Projection::Orthographic { height: 4.0 })?)
}

pub(crate) fn postcard(gl: &mut Immediate, seconds: f64) -> support::Result {
    // The arm turns, and carries the card at its end. The angle comes from the time, so frame rate plays no part.
    let (mut arm, mut card) = (Transform::default(), Transform::default());
    arm.rotate_z(TAU * seconds / 5.0 - START);
    card.set_position(DVec3::Y).set_scale(dvec3(1.8, 1.2, 1.0));
    gl.load(arm.matrix() * card.matrix());

    gl.begin(Topology::TriangleFan)?;
    for uv in [dvec2(0.0, 0.0), dvec2(0.0, 1.0), dvec2(1.0, 1.0), dvec2(1.0, 0.0)] {
        gl.uv(uv).vertex([uv.x - 0.5, 0.5 - uv.y, 0.0]);
    }
    gl.end()?;
    Ok(())
}

fn sunset(x: u32, y: u32) -> Rgba<f32> {
    let at = vec2(x as f32, y as f32);
    let glitter = (at.x - 120.0).abs() < (128.0 - at.y) * 0.55 && y % 8 < 3;
    let color = match y {
        0..80 if at.y > 46.0 + 0.8 * (at.x - 34.0).abs() => srgb(0x41306b),
        0..80 if at.distance(vec2(120.0, 62.0)) < 26.0 => srgb(0xfff0b8),
        0..80 => srgb(0x5b4bc4).lerp(srgb(0xff9052), at.y * at.y / 6400.0),
        _ if glitter => srgb(0xffc47d),
        _ => srgb(0x1d6fa5).lerp(srgb(0x16b8b0), (at.y - 80.0) / 48.0),
    };
    Rgba(color.into())
}

fn main() -> std::process::ExitCode {
    support::run("Orbit", lesson())
}
