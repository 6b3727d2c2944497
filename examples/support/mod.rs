//! What the lessons share: a window to draw in, or with `-o FILE`, one picture and no display.

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

use rastrum::formats::write::{Pixels, save};
use rastrum::prelude::*;
use rastrum::window::{Input, Key, Window};

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Draws one frame.
pub trait Lesson: FnMut(&mut Framebuffer, &Input) -> Result {}
impl<F: FnMut(&mut Framebuffer, &Input) -> Result> Lesson for F {}

const WIDTH: u32 = 800;
const HEIGHT: u32 = 600;

pub fn run(title: &str, lesson: Result<impl Lesson>) -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let outcome = lesson.and_then(|draw| match &arguments[..] {
        [] => show(title, draw),
        [flag, path] if flag == "-o" => write(path, draw),
        _ => Err("pass no arguments to open a window, or `-o FILE` to write a picture".into()),
    });
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::from(2)
}

/// The moment that a saved picture shows.
pub fn still(width: u32, height: u32) -> Input {
    Input { width, height, time: Duration::from_millis(1200), ..Input::default() }
}

pub fn framebuffer(input: &Input) -> Result<Framebuffer<'static>> {
    Ok(Framebuffer::new(input.width, input.height)?.with_samples(Samples::Four))
}

fn write(path: &OsString, mut draw: impl Lesson) -> Result {
    let input = still(WIDTH, HEIGHT);
    let mut frame = framebuffer(&input)?;
    draw(&mut frame, &input)?;
    Ok(save(path, WIDTH, HEIGHT, Pixels::Color(frame.rgba8()))?)
}

fn show(title: &str, mut draw: impl Lesson) -> Result {
    let mut window = Window::open(title, WIDTH, HEIGHT).map_err(|error| format!("{error}; try `-o FILE`"))?;
    let mut frame = Framebuffer::new(1, 1)?;
    while let Some(input) = window.next_frame().filter(|input| !input.keys_pressed.contains(&Key::Escape)) {
        if input.resized {
            frame = framebuffer(&input)?;
        }
        draw(&mut frame, &input)?;
        window.show(frame.width(), frame.height(), frame.rgba8())?;
    }
    Ok(())
}
