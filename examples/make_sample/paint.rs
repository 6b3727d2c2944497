//! The sample's textures.

use rastrum::glam::{Vec2, Vec3, vec2, vec3};
use rastrum::image::{GrayImage, Rgb, RgbImage};

use crate::{INKWELL, LINE_GAP, NIB, PEN_TURN, SHEET, rounded};

const PIXELS_PER_CM: f32 = 60.0;

/// A treble clef, in line gaps right of its middle and above the bottom line.
#[rustfmt::skip]
const CLEF: &[[f32; 2]] = &[
    [0.0, 0.45], [-0.55, 0.8], [-0.3, 1.75], [0.7, 1.9], [1.25, 0.9], [0.8, -0.1], [-0.6, -0.1], [-1.4, 1.2], [-0.6, 2.5],
    [0.6, 3.5], [0.8, 4.8], [0.3, 5.9], [-0.35, 4.7], [0.1, 2.0], [0.6, -0.9], [0.2, -1.7], [-0.6, -1.4], [-0.5, -0.95],
];
/// The opening of Beethoven's "Ode to Joy", in steps above the bottom line.
const TUNE: [&[i32]; 2] = [&[0, 0, 1, 2, 2, 1, 0, -1], &[-2, -2, -1, 0]];

/// How much ink covers each pixel of the sheet.
struct Ink(GrayImage);

impl Ink {
    /// A straight stroke with round ends, in the sheet's centimetres.
    fn stroke(&mut self, from: Vec2, to: Vec2, width: f32) {
        let [from, to] = [from, to].map(|point| (point + SHEET / 2.0) * PIXELS_PER_CM);
        let reach = width * PIXELS_PER_CM / 2.0 + 0.5;
        let (low, high) = ((from.min(to) - reach).as_uvec2(), (from.max(to) + reach).as_uvec2());
        for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
            let cover = reach - distance_to_segment(vec2(x as f32, y as f32) + 0.5, from, to);
            self.0[(x, y)][0] = self.0[(x, y)][0].max((cover * 255.0) as u8);
        }
    }

    /// A clef and crotchets, on the staff whose middle line starts at `start`.
    fn music(&mut self, start: Vec2, steps: &[i32]) {
        let at = |x: f32, y: f32| start + vec2(x, 2.0 - y) * LINE_GAP;
        for ends in rounded(CLEF, 3).windows(2) {
            // A broad nib is widest on one diagonal.
            let width = 0.045 + 0.075 * (ends[1] - ends[0]).normalize().dot(vec2(0.8, 0.6)).abs();
            self.stroke(at(ends[0].x + 2.2, ends[0].y), at(ends[1].x + 2.2, ends[1].y), width);
        }
        for (beat, &step) in (0u8..).zip(steps) {
            let (x, y) = (6.0 + f32::from(beat) * 2.4 + f32::from(beat / 4) * 0.8, step as f32 / 2.0);
            self.stroke(at(x - 0.2, y - 0.1), at(x + 0.2, y + 0.1), 0.33);
            self.stroke(at(x + 0.55, y + 0.2), at(x + 0.55, y + 3.4), 0.05);
            if step == -2 {
                self.stroke(at(x - 0.95, y), at(x + 0.95, y), 0.045);
            }
            if beat % 4 == 3 {
                self.stroke(at(x + 1.8, 0.0), at(x + 1.8, 4.0), 0.05);
            }
        }
    }
}

/// Three staves on cream paper: two with music, and one being ruled.
pub fn score() -> RgbImage {
    let size = (SHEET * PIXELS_PER_CM).as_uvec2();
    let mut ink = Ink(GrayImage::new(size.x, size.y));
    for (middle, end) in [(-3.7, 7.4), (-0.1, 7.4), (NIB.y, NIB.x)] {
        for line in -2..=2 {
            let y = middle + line as f32 * LINE_GAP;
            // The unfinished lines end at the nibs, which stand aslant.
            let end = if middle == NIB.y { end + (y - middle) * PEN_TURN } else { end };
            ink.stroke(vec2(-7.4, y), vec2(end, y), 0.045);
        }
    }
    ink.music(vec2(-7.4, -3.7), TUNE[0]);
    ink.music(vec2(-7.4, -0.1), TUNE[1]);
    RgbImage::from_fn(size.x, size.y, |x, y| {
        let paper =
            vec3(244.0, 235.0, 212.0) * daylight((vec2(x as f32, y as f32) + 0.5) / PIXELS_PER_CM - SHEET / 2.0);
        mix(paper, vec3(24.0, 22.0, 40.0), f32::from(ink.0[(x, y)][0]) / 255.0)
    })
}

/// How much light the pen and the inkwell leave at a point of the sheet. It is painted in, so that they rest on
/// the paper even when no shadows are drawn.
fn daylight(point: Vec2) -> f32 {
    let pen = |along: f32| NIB + Vec2::from_angle(-PEN_TURN) * along;
    // Each is a segment, a radius and a strength.
    let blockers = [
        (INKWELL, INKWELL, 2.0, 0.65),
        (pen(0.8), pen(1.6), 1.1, 0.16),
        (pen(2.8), pen(10.8), 0.65, 0.3),
        (pen(8.0), pen(10.2), 0.8, 0.3),
    ];
    let light = blockers.map(|(from, to, radius, strength)| {
        let away = distance_to_segment(point, from, to) / radius;
        1.0 - strength / (1.0 + away * away * away * away)
    });
    light.iter().product()
}

/// Wavering grain that runs along x.
pub fn walnut() -> RgbImage {
    RgbImage::from_fn(96, 256, |x, y| {
        let point = vec2(x as f32, y as f32);
        let across = point.y + 22.0 * noise(point / vec2(30.0, 70.0));
        let grain =
            0.55 * noise(vec2(point.x / 60.0, across / 13.0)) + 0.45 * noise(vec2(point.x / 14.0, across / 2.2));
        // Few shades keep the file small.
        mix(vec3(52.0, 30.0, 18.0), vec3(128.0, 82.0, 48.0), (grain * 24.0).round() / 24.0)
    })
}

/// Smooth value noise, from 0 to 1.
fn noise(point: Vec2) -> f32 {
    let (cell, share) = (point.floor().as_uvec2(), point.fract());
    let ease = share * share * (3.0 - 2.0 * share);
    let corner = |x: u32, y: u32| fastrand::Rng::with_seed(u64::from((cell.x + x) * 7919 + cell.y + y)).f32();
    let row = |y| corner(0, y) * (1.0 - ease.x) + corner(1, y) * ease.x;
    row(0) * (1.0 - ease.y) + row(1) * ease.y
}

fn mix(from: Vec3, to: Vec3, share: f32) -> Rgb<u8> {
    Rgb(from.lerp(to, share).to_array().map(|level| level.round() as u8))
}

fn distance_to_segment(point: Vec2, from: Vec2, to: Vec2) -> f32 {
    let along = (point - from).dot(to - from) / from.distance_squared(to).max(1e-9);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
}
