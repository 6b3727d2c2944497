//! Seeded random scenes, drawn here and by Mesa's llvmpipe. Run it with `cargo test --test llvmpipe`.

mod context;
mod peer;
mod state;

#[path = "../pipeline/support"]
#[allow(dead_code, reason = "the pipeline's own tests use the rest")]
mod support {
    pub mod object;
    pub mod random;
}

use std::f32::consts::TAU;
use std::sync::{Arc, LazyLock};

use rastrum::color::srgb_from_linear;
use rastrum::image::{Rgba, RgbaImage};
use rastrum::pipeline::{BlendOperation, DepthBias, State};
use rastrum::prelude::*;
use rastrum::texture::{Filter, Wrap};

use crate::peer::Peer;
use crate::support::object::{Object, Paint};
use crate::support::random::Random;

const SIZE: [u32; 2] = [200, 150];
const PIXELS: usize = (SIZE[0] * SIZE[1]) as usize;
const BACKGROUND: Vec4 = Vec4::new(0.2, 0.3, 0.4, 0.6);
const SCENES: u64 = 25;
const TRIANGLES: [Topology; 4] =
    [Topology::Triangles, Topology::TriangleStrip, Topology::TriangleFan, Topology::Polygon];

/// Gentle waves, since OpenGL leaves room in the choice of mip level.
static PICTURE: LazyLock<RgbaImage> = LazyLock::new(|| {
    RgbaImage::from_fn(64, 32, |x, y| {
        let (u, v) = (x as f32 / 64.0, y as f32 / 32.0);
        Rgba([u, v, u + v, u - v].map(|turns| (150.0 + 80.0 * libm::sinf(TAU * turns + 1.0)) as u8))
    })
});

/// Stored values as 8-bit sRGB levels.
fn levels(format: Format, pixels: Vec<Vec4>) -> Vec<Vec4> {
    let encode =
        |color: Vec4| if format == Format::Float { color.map(srgb_from_linear).with_w(color.w) } else { color };
    pixels.into_iter().map(|color| (encode(color.clamp(Vec4::ZERO, Vec4::ONE)) * 255.0).round()).collect()
}

fn render(format: Format, samples: Samples, objects: &[Object]) -> Result<Vec<Vec4>, PipelineError> {
    let mut frame = Framebuffer::empty(SIZE[0], SIZE[1])?.with_samples(samples).attach(format)?;
    let mut pass = frame.clear(BACKGROUND);
    objects.iter().try_for_each(|object| pass.draw(Paint::<Vec4>::new(object, 0), object.draw()))?;
    pass.finish()?;
    Ok(match frame.to_float_image() {
        Some(image) => bytemuck::pod_collect_to_vec(&image),
        None => frame.rgba8().as_chunks::<4>().0.iter().map(|pixel| Vec4::from(pixel.map(f32::from)) / 255.0).collect(),
    })
}

/// The pixels of `these` that are more than 3 levels from every pixel of `those` within `reach`.
fn strays(these: &[Vec4], those: &[Vec4], reach: usize) -> usize {
    let [width, height] = SIZE.map(|side| side as usize);
    let around = |at: usize, end: usize| at.saturating_sub(reach)..end.min(at + reach + 1);
    let has_match = |pixel: usize| {
        around(pixel / width, height)
            .any(|y| around(pixel % width, width).any(|x| these[pixel].abs_diff_eq(those[y * width + x], 3.0)))
    };
    (0..PIXELS).filter(|&pixel| !has_match(pixel)).count()
}

/// OpenGL rounds an 8-bit target after each draw, and rastrum after the pass. Subtracting down to near black, where
/// sRGB is steepest, would turn that rounding into many levels.
fn avoid_subtraction(object: &mut Object) {
    if let Some(Blend { color, .. }) = &mut object.state.blend
        && matches!(color.operation, BlendOperation::Subtract | BlendOperation::ReverseSubtract)
    {
        color.operation = BlendOperation::Add;
    }
}

/// Implementations differ on how much shows of a wide point or line whose middle leaves the view.
fn bring_into_view(object: &mut Object) {
    for position in &mut object.positions {
        [position.x, position.y] = [position.x, position.y].map(|at| at % position.w);
    }
}

/// Writes ours, llvmpipe's and their difference, and returns the path.
fn save_side_by_side(name: &str, ours: &[Vec4], theirs: &[Vec4]) -> String {
    let picture = RgbaImage::from_fn(3 * SIZE[0], SIZE[1], |x, y| {
        let [a, b] = [ours, theirs].map(|pixels| pixels[(y * SIZE[0] + x % SIZE[0]) as usize]);
        let panels = [a, b, Vec4::splat(32.0 * (a - b).abs().max_element())];
        Rgba(panels[(x / SIZE[0]) as usize].with_w(255.0).to_array().map(|level| level as u8))
    });
    let path = format!("{}/llvmpipe-{name}.png", env!("CARGO_TARGET_TMPDIR"));
    picture.save(&path).unwrap();
    path
}

/// In each scene, format and sample count, at most 0.5% of the pixels may be strays.
fn compare(name: &str, reach: usize, scene: impl Fn(&mut Random) -> Vec<Object>) {
    let (mut failures, mut drawn) = (Vec::new(), 0);
    let setups = [Format::Float, Format::Srgba8Raw].map(|format| [(format, Samples::One), (format, Samples::Four)]);
    for (first_seed, &(format, samples)) in (0..).step_by(SCENES as usize).zip(setups.as_flattened()) {
        let (peer, mut worst) = (Peer::new(SIZE, format, samples, &PICTURE), 0);
        let empty = levels(format, peer.render(BACKGROUND, &[]));
        for seed in first_seed..first_seed + SCENES {
            let mut objects = scene(&mut Random::new(seed));
            if format != Format::Float {
                objects.iter_mut().for_each(avoid_subtraction);
            }
            let ours = levels(format, render(format, samples, &objects).unwrap());
            let theirs = levels(format, peer.render(BACKGROUND, &objects));
            let count = strays(&ours, &theirs, reach).max(strays(&theirs, &ours, reach));
            (worst, drawn) = (worst.max(count), drawn + strays(&theirs, &empty, 0));
            if count > PIXELS / 200 {
                let picture = save_side_by_side(&format!("{name}-{seed}"), &ours, &theirs);
                failures.push(format!("{format:?}, {samples:?}: {count} of {PIXELS} pixels differ in {picture}"));
            }
        }
        println!("{format:?}, {samples:?}: at most {worst} of {PIXELS} pixels differ");
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(drawn > 4 * SCENES as usize * PIXELS / 50, "the scenes are too empty to tell");
}

fn objects(
    random: &mut Random,
    count: usize,
    topologies: &[Topology],
    change: impl Fn(&mut Random, &mut Object),
) -> Vec<Object> {
    let object = |_| {
        let topology = random.pick(topologies);
        let mut object = random.object(SIZE, topology);
        change(random, &mut object);
        object
    };
    (0..count).map(object).collect()
}

#[test]
fn triangles_in_every_state() {
    compare("triangles", 0, |random| {
        objects(random, 8, &TRIANGLES, |random, object| {
            if random.one_in(4) {
                object.state.depth_bias =
                    DepthBias { constant: random.between(-100.0, 100.0), slope: random.between(-3.0, 3.0) };
            }
        })
    });
}

#[test]
fn textured_triangles() {
    let texture = Arc::new(Texture::from_image(&PICTURE, Encoding::Srgb).unwrap());
    compare("textures", 0, |random| {
        objects(random, 4, &TRIANGLES, |random, object| {
            let wrap = [(); 2].map(|()| random.pick(&[Wrap::Repeat, Wrap::Mirror, Wrap::Clamp]));
            let nearest_level = Sampler { mip: Some(Filter::Nearest), ..Sampler::TRILINEAR };
            let filters = random.pick(&[Sampler::NEAREST, Sampler::BILINEAR, Sampler::TRILINEAR, nearest_level]);
            object.texture = Some((texture.clone(), Sampler { wrap, ..filters }));
            // One tilted plane, evenly mapped. Across a sliver with coordinates of its own, exact derivatives and
            // llvmpipe's differences between pixels would choose other levels.
            let (tilt, turn) =
                (random.offset(0.15), Vec2::from_angle(random.between(0.0, TAU)) * random.pick(&[0.3, 1.0, 4.0]));
            for (position, uv) in object.positions.iter_mut().zip(&mut object.colors) {
                let screen = position.truncate() / position.w;
                *position = screen.extend(1.0) / (1.0 + tilt.dot(screen.truncate()));
                *uv = turn.rotate(Vec2::new(position.x, position.y)).extend(0.0).extend(0.0);
            }
            (object.state, object.cutout) = (State::default(), false);
        })
    });
}

#[test]
fn points_in_every_state() {
    compare("points", 0, |random| objects(random, 16, &[Topology::Points], |_, object| bring_into_view(object)));
}

#[test]
fn lines_agree_to_within_a_pixel() {
    compare("lines", 1, |random| {
        objects(random, 6, &[Topology::Lines, Topology::LineStrip, Topology::LineLoop], |_, object| {
            if object.state.line_width > 2.0 {
                bring_into_view(object);
                // OpenGL leaves open how colour changes across a line's width.
                object.smooth = false;
            }
        })
    });
}
