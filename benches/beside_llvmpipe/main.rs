//! Times rastrum beside Mesa llvmpipe on generated scenes, and fails if their pictures differ.
//!
//! It needs Mesa's EGL: `cargo bench --bench beside_llvmpipe [NAME...]`.

#[path = "../../tests/llvmpipe/context.rs"]
mod context;
mod peer;
#[path = "../scenes/mod.rs"]
mod scenes;

use std::error::Error;
use std::time::Instant;

use rastrum::prelude::*;
use rastrum::render::PreparedScene;
use scenes::{SIZE, WORKLOADS};

const FRAMES: usize = 12;
const WARM_UP_FRAMES: usize = 2;
/// A pixel is off if a channel differs by more than this, and pictures differ if more than this share of pixels is.
const LEVELS: u8 = 8;
const MAX_OFF: f64 = 0.03;

fn median_ms(mut draw: impl FnMut(usize)) -> f64 {
    (0..WARM_UP_FRAMES).for_each(|_| draw(0));
    let time = |frame| {
        let start = Instant::now();
        draw(frame);
        start.elapsed().as_secs_f64() * 1e3
    };
    let mut times: Vec<f64> = (0..FRAMES).map(time).collect();
    times.sort_by(f64::total_cmp);
    (times[FRAMES / 2 - 1] + times[FRAMES / 2]) / 2.0
}

fn share_off(ours: &[u8], theirs: &[u8]) -> f64 {
    let pixels = ours.chunks(4).zip(theirs.chunks(4));
    let off = pixels.filter(|(a, b)| a[..3].iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > LEVELS)).count();
    off as f64 / (ours.len() / 4) as f64
}

fn main() -> Result<(), Box<dyn Error>> {
    let names: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let (gl, pool) = (context::llvmpipe()?, rayon::ThreadPoolBuilder::new().build()?);
    let (mut ratios, mut differing) = (Vec::new(), Vec::new());
    println!("{:18}{:>12}{:>12}{:>10}{:>12}", "scene", "llvmpipe ms", "rastrum ms", "ratio", "pixels off");
    for workload in
        WORKLOADS.iter().filter(|workload| names.is_empty() || names.iter().any(|name| name == workload.name))
    {
        let scene = (workload.build)();
        let peer = peer::Peer::new(&gl, &scene, workload)?;
        let theirs = median_ms(|frame| peer.draw(&workload.camera(frame, FRAMES)));

        let (scene, look) = (PreparedScene::new(scene, FRAMES)?, workload.look());
        let mut picture = Framebuffer::new(SIZE[0], SIZE[1])?.with_samples(workload.samples);
        let ours = pool
            .install(|| median_ms(|frame| scene.draw(&workload.camera(frame, FRAMES), &look, &mut picture).unwrap()));

        let off = share_off(picture.rgba8(), &peer.picture());
        println!("{:18}{theirs:12.2}{ours:12.2}{:9.1}x{:11.2}%", workload.name, theirs / ours, 100.0 * off);
        ratios.push(libm::log(theirs / ours));
        differing.extend((off > MAX_OFF).then_some(workload.name));
    }
    println!("geometric mean {:.1}x", libm::exp(ratios.iter().sum::<f64>() / ratios.len() as f64));
    if differing.is_empty() { Ok(()) } else { Err(format!("the pictures differ: {differing:?}").into()) }
}
