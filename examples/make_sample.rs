//! Makes the sample model: a rastrum, the five-nibbed pen that rules music staves, at work on a sheet.
//!
//! `cargo run --example make_sample` writes `examples/models/sample.glb`.

#[path = "make_sample/glb.rs"]
mod glb;
#[path = "make_sample/paint.rs"]
mod paint;

use std::f32::consts::{FRAC_PI_2, TAU};

use rastrum::formats::write::{WriteError, save_bytes};
use rastrum::glam::{Affine3A, Vec2, Vec3, vec2, vec3};
use rastrum::scene::{Primitive, shapes};
use serde_json::{Value, json};

// Lengths are in centimetres. The sheet lies at y = 0, with its top toward -z.
const SHEET: Vec2 = vec2(17.0, 12.0);
const LINE_GAP: f32 = 0.4;
/// Where the middle nib touches the last, unfinished staff.
const NIB: Vec2 = vec2(-3.6, 3.5);
const PEN_TURN: f32 = 0.1;
const INKWELL: Vec2 = vec2(6.0, -3.3);

fn main() -> Result<(), WriteError> {
    let mut file = glb::Glb::default();
    let pen = Affine3A::from_translation(vec3(NIB.x, 0.0, NIB.y)) * Affine3A::from_rotation_y(PEN_TURN);
    // A turned part's axis runs along the pen, at the height of the handle's widest radius.
    let turned = pen * Affine3A::from_translation(Vec3::Y * 0.68) * Affine3A::from_rotation_z(FRAC_PI_2);
    let well = Affine3A::from_translation(vec3(INKWELL.x, 0.0, INKWELL.y));
    let here = Affine3A::IDENTITY;

    let wood = file.texture(&paint::walnut().into());
    let ink = file.texture(&paint::score().into());
    let textured = |index, roughness| json!({"baseColorTexture": {"index": index}, "metallicFactor": 0, "roughnessFactor": roughness});
    let walnut = file.material(json!({"name": "walnut", "pbrMetallicRoughness": textured(wood, 0.45)}));
    let paper = file.material(json!({
        "name": "paper", "pbrMetallicRoughness": textured(ink, 0.9), "doubleSided": true,
    }));
    let brass = file.material(plain("brass", [0.91, 0.66, 0.27], 1.0, 0.3));
    let silver = file.material(plain("silver", [0.85, 0.85, 0.86], 1.0, 0.22));
    let lacquer = file.material(plain("red lacquer", [0.42, 0.015, 0.012], 0.0, 0.2));
    let glaze = file.material(plain("blue glaze", [0.012, 0.06, 0.28], 0.0, 0.15));
    let wet_ink = file.material(plain("ink", [0.003, 0.004, 0.012], 0.0, 0.08));

    file.part("board", vec![(board(), here, walnut)]);
    file.part("sheet", vec![(sheet(), here, paper)]);
    let mut pieces: Vec<_> = (-2..=2).map(|line| (nib(line as f32), pen, brass)).collect();
    pieces.extend([
        (lathe(FERRULE, 16), turned, brass),
        (lathe(HANDLE, 20), turned, lacquer),
        (lathe(FINIAL, 12), turned, brass),
    ]);
    file.part("rastrum", pieces);
    let pool = shapes::cylinder(0.8, 0.2, 16);
    let pool_place = well * Affine3A::from_translation(Vec3::Y * 2.8);
    file.part(
        "inkwell",
        vec![(lathe(POT, 32), well, glaze), (lathe(COLLAR, 28), well, silver), (pool, pool_place, wet_ink)],
    );
    save_bytes(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/models/sample.glb"), &file.finish())
}

fn plain(name: &str, [red, green, blue]: [f64; 3], metallic: f64, roughness: f64) -> Value {
    let factors =
        json!({"baseColorFactor": [red, green, blue, 1], "metallicFactor": metallic, "roughnessFactor": roughness});
    json!({"name": name, "pbrMetallicRoughness": factors})
}

/// Radius and height, from the top down.
type Profile = &'static [[f32; 2]];
#[rustfmt::skip]
const FERRULE: Profile = &[
    [0.0, -2.5], [0.36, -2.55], [0.42, -2.9], [0.2, -3.2], [0.24, -3.5], [0.5, -3.6], [0.36, -3.85], [0.43, -4.6], [0.58, -4.75], [0.4, -4.95],
];
const HANDLE: Profile =
    &[[0.42, -4.8], [0.52, -5.3], [0.34, -6.0], [0.56, -7.6], [0.74, -9.6], [0.56, -10.7], [0.2, -11.0]];
const FINIAL: Profile = &[[0.36, -10.8], [0.34, -11.05], [0.1, -11.1], [0.3, -11.35], [0.18, -11.62], [0.0, -11.62]];
const POT: Profile = &[[0.9, 2.7], [0.9, 2.25], [1.75, 1.95], [2.05, 0.9], [1.7, 0.2], [1.6, 0.0]];
const COLLAR: Profile =
    &[[0.76, 2.75], [0.76, 3.25], [1.2, 3.25], [1.15, 2.95], [0.95, 2.85], [1.12, 2.5], [0.9, 2.42]];

/// Rounds a polyline by cutting its corners (Chaikin's method), keeping its ends.
fn rounded(points: &[[f32; 2]], times: u32) -> Vec<Vec2> {
    (0..times).fold(points.iter().map(|&point| point.into()).collect(), |line: Vec<Vec2>, _| {
        let mut cut: Vec<_> =
            line.windows(2).flat_map(|ends| [0.25, 0.75].map(|share| ends[0].lerp(ends[1], share))).collect();
        let last = cut.len() - 1;
        (cut[0], cut[last]) = (line[0], line[line.len() - 1]);
        cut
    })
}

/// The unit circle, from the back and counter-clockwise from above, as x and z.
fn around(u: f32) -> Vec2 {
    -Vec2::from(libm::sincosf(u.fract() * TAU))
}

/// Carries a profile along `path`, which gives a point and the outward direction there, for `u` from 0 to 1.
fn sweep(profile: Profile, segments: u32, path: impl Fn(f32) -> (Vec2, Vec2)) -> Primitive {
    let line = rounded(profile, 2);
    let last = line.len() - 1;
    shapes::surface(segments, last as u32, |uv| {
        let (index, (base, outward)) = ((uv.y * last as f32).round() as usize, path(uv.x));
        let normal = (line[(index + 1).min(last)] - line[index.saturating_sub(1)]).perp().normalize();
        let lift = |flat: Vec2, height| vec3(flat.x, height, flat.y);
        (lift(base + outward * line[index].x, line[index].y), lift(outward * normal.x, normal.y))
    })
}

fn lathe(profile: Profile, segments: u32) -> Primitive {
    sweep(profile, segments, |u| (Vec2::ZERO, around(u)))
}

/// A grid whose normals come from its own slopes.
fn smooth_surface(columns: u32, rows: u32, point: impl Fn(Vec2) -> Vec3) -> Primitive {
    shapes::surface(columns, rows, |uv| {
        let slope = |step: Vec2| point(uv + step * 0.004) - point(uv - step * 0.004);
        (point(uv), slope(Vec2::Y).cross(slope(Vec2::X)).normalize())
    })
}

/// A slab with rounded corners and edges, whose grain runs along x.
fn board() -> Primitive {
    const EDGE: Profile = &[[0.0, -0.04], [0.8, -0.04], [1.2, -0.04], [1.2, -0.8], [0.8, -0.8], [0.0, -0.8]];
    const PER_CORNER: u32 = 6;
    let reach = SHEET / 2.0 + 0.1;
    let mut slab = sweep(EDGE, 4 * PER_CORNER, |u| {
        let step = (u * 4.0 * PER_CORNER as f32).round() as u32 % (4 * PER_CORNER);
        let (corner, share) = ((step / PER_CORNER) as f32, (step % PER_CORNER) as f32 / (PER_CORNER - 1) as f32);
        (around((corner + 0.5) / 4.0).signum() * reach, around((corner + share) / 4.0))
    });
    // The sweep leaves the top and the bottom open. Their corners are those of its first and last rows.
    let row = 4 * PER_CORNER + 1;
    let [a, b, c, d] = [0, 1, 2, 3].map(|corner| corner * PER_CORNER);
    let bottom = slab.positions.len() as u32 - row;
    slab.indices.get_or_insert_default().extend([[a, b, c, a, c, d], [a, c, b, a, d, c].map(|i| i + bottom)].concat());
    slab.uv_sets[0] = slab.positions.iter().map(|at| vec2(at.x / 30.0, (at.z + at.y) / 7.0)).collect();
    slab
}

/// The sheet, with its near left corner curling up.
fn sheet() -> Primitive {
    smooth_surface(16, 16, |uv| {
        let flat = (uv - 0.5) * SHEET;
        let curl = ((flat.y - flat.x - 10.2) / 4.3).max(0.0);
        vec3(flat.x + 0.2 * curl * curl * curl, curl * curl, flat.y - 0.2 * curl * curl * curl)
    })
}

/// One of the five nibs, numbered from -2 to 2. It arches from the ferrule down to its line.
fn nib(line: f32) -> Primitive {
    smooth_surface(8, 16, |uv| {
        let (along, girth) = (uv.y, around(uv.x));
        let fanned = (along / 0.55).clamp(0.0, 1.0);
        let spread = 0.2 + 0.8 * fanned * fanned * (3.0 - 2.0 * fanned);
        let spine = vec3(2.85 * (1.0 - along), 0.7 + along * (0.9 - 1.58 * along * along), line * LINE_GAP * spread);
        let taper = ((1.02 - along) * 3.0).min(1.0);
        spine + vec3(0.0, -girth.x * 0.075, girth.y * (0.07 + 0.08 * spread)) * taper
    })
}
