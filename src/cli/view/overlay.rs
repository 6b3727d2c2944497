//! Text over the picture.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use crate::cli::terminal::plain;
use crate::color::flatten;
use crate::scene::Counts;
use crate::window::Picture;

const HEIGHT: usize = RasterHeight::Size20.val();
const WIDTH: usize = get_raster_width(FontWeight::Regular, RasterHeight::Size20);
/// Pixels between the text and the window's edge.
const MARGIN: usize = 8;

/// Lines for the left corners of the window.
#[derive(Default, PartialEq)]
pub struct Overlay {
    pub top: Vec<String>,
    /// At the bottom, above the fault.
    pub notice: Option<String>,
    pub fault: Option<String>,
}

impl Overlay {
    pub fn paint(&self, picture: &mut Picture) {
        let [width, height] = picture.size();
        let columns = (width.saturating_sub(2 * MARGIN) / WIDTH).saturating_sub(2).max(1);
        let wrapped = |texts: &[String]| -> Vec<_> { texts.iter().flat_map(|text| wrap(text, columns)).collect() };
        let (dark, red) = ([16, 17, 20, 190], [150, 24, 24, 240]);
        paint_panel(picture, &wrapped(&self.top), MARGIN, dark);
        let mut bottom = height;
        for (text, color) in [(&self.fault, red), (&self.notice, dark)] {
            let lines = wrapped(text.as_slice());
            if !lines.is_empty() {
                bottom = bottom.saturating_sub(MARGIN + lines.len() * HEIGHT);
                paint_panel(picture, &lines, bottom, color);
            }
        }
    }
}

/// Breaks text at spaces where it can, and gives at least one line.
fn wrap(text: &str, columns: usize) -> Vec<Vec<char>> {
    let characters: Vec<_> = plain(text).chars().collect();
    let (mut rest, mut lines) = (&characters[..], vec![]);
    while rest.len() > columns {
        let end = rest[..columns].iter().rposition(|&c| c == ' ').map_or(columns, |space| space + 1);
        lines.push(rest[..end].to_vec());
        rest = &rest[end..];
    }
    lines.push(rest.to_vec());
    lines
}

/// White lines on a tinted box, with a blank column on either side.
fn paint_panel(picture: &mut Picture, lines: &[Vec<char>], top: usize, tint: [u8; 4]) {
    let columns = lines.iter().map(Vec::len).max().unwrap_or(0) + 2;
    let [width, _] = picture.size();
    let rows = picture.pixels_mut().chunks_mut(width).skip(top);
    for (y, row) in rows.take(lines.len() * HEIGHT).enumerate() {
        let characters = [' '].iter().chain(&lines[y / HEIGHT]).chain(std::iter::repeat(&' '));
        for (cell, &character) in row[MARGIN.min(width)..].chunks_mut(WIDTH).zip(characters).take(columns) {
            let glyph = |character| get_raster(character, FontWeight::Regular, RasterHeight::Size20);
            let Some(glyph) = glyph(character).or_else(|| glyph('?')) else { continue };
            for (pixel, &ink) in cell.iter_mut().zip(&glyph.pixels()[y % HEIGHT * WIDTH..]) {
                let [_, behind @ ..] = pixel.to_be_bytes();
                let [red, green, blue] = flatten([255, 255, 255, ink], flatten(tint, behind));
                *pixel = u32::from_be_bytes([0, red, green, blue]);
            }
        }
    }
}

/// Such as "1,204 triangles, 1 point".
pub fn describe(counts: Counts) -> String {
    let kinds = [(counts.triangles, "triangle"), (counts.lines, "line"), (counts.points, "point")];
    let named = |&(count, what): &(u64, &str)| {
        format!("{} {what}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
    };
    kinds.iter().filter(|kind| kind.0 > 0).map(named).collect::<Vec<_>>().join(", ")
}
