//! Closure shaders, immediate drawing, 2D layers and the examples.

mod closure;
#[cfg(feature = "window")]
mod examples;
mod immediate;
mod layers;

use rastrum::prelude::*;

const BLACK: Vec4 = Vec4::W;
const RED: Vec4 = Vec4::new(1.0, 0.0, 0.0, 1.0);
const GREEN: Vec4 = Vec4::new(0.0, 1.0, 0.0, 1.0);
const BLUE: Vec4 = Vec4::new(0.0, 0.0, 1.0, 1.0);

/// A letter for each pixel, with a space between rows. Any colour but the five pure ones is a `?`.
fn letters(frame: &Framebuffer) -> String {
    let letter = |pixel: &[u8; 4]| match pixel {
        [0, 0, 0, 255] => '.',
        [255, 0, 0, 255] => 'R',
        [0, 255, 0, 255] => 'G',
        [0, 0, 255, 255] => 'B',
        [255, 255, 255, 255] => '#',
        _ => '?',
    };
    let rows = frame.rgba8().as_chunks().0.chunks(frame.width() as usize);
    rows.map(|row| row.iter().map(letter).collect()).collect::<Vec<String>>().join(" ")
}

/// Red and green above blue and white.
fn quarters() -> Texture {
    Texture::from_floats(2, 2, [RED, GREEN, BLUE, Vec4::ONE].map(<[f32; 4]>::from).as_flattened()).unwrap()
}

fn float_frame(width: u32, height: u32) -> Framebuffer<'static> {
    Framebuffer::empty(width, height).unwrap().attach(Format::Float).unwrap()
}

#[track_caller]
fn assert_pixel(frame: &Framebuffer, x: u32, y: u32, expected: [f32; 4]) {
    let found = Vec4::from(frame.to_float_image().unwrap().get_pixel(x, y).0);
    assert!(found.abs_diff_eq(expected.into(), 1e-4), "({x}, {y}) is {found}, not {expected:?}");
}
