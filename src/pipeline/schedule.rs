//! Runs a pass: all threads bin, then all threads draw tiles.
//!
//! Threads take work from one counter a phase, and own all the memory that they write.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use arrayvec::ArrayVec;

use super::context::{Background, Clears, Context};
use super::draw_call::{DrawCall, Shading};
use super::geometry::{Binner, Tally};
use super::regions::Grids;
use super::scratch::{BINNERS, TILES, with_room_for_shaders};
use super::screen::SampleGrid;
use super::shader::MAX_OUTPUTS;
use super::tiling::Tiling;
use super::{Framebuffer, PipelineError, Profile};
use crate::parallel;

/// Less binning work than this is not worth waking another thread for.
const MIN_CHUNK_UNITS: u64 = 32;
const MAX_CHUNK_UNITS: u64 = 2048;
/// Either takes about as long to draw as a sleeping thread takes to join in.
const PIXELS_FOR_A_THREAD: u32 = 1 << 13;
const UNITS_FOR_A_THREAD: u64 = 64;
const TILES_FOR_A_THREAD: usize = 8;

pub fn run(frame: &mut Framebuffer, clears: &Clears, calls: &[DrawCall]) -> Result<(), PipelineError> {
    let tuning = frame.tuning;
    let threads = match if tuning.threads == 0 { threads_repaid(frame.size, calls) } else { tuning.threads } {
        1 => 1,
        most => most.min(rayon::current_num_threads()),
    };
    let sample_grid = SampleGrid::new(frame.samples);
    let tiling = choose_tiling(frame.size, sample_grid, calls, threads);
    let formats: ArrayVec<_, MAX_OUTPUTS> = frame.attachments.iter().map(|attachment| attachment.format).collect();

    let (grids, latest_clears) = Grids::new(frame, tiling, clears)?;
    let background = |(&format, clear)| Background::new(tuning.instruction_set, format, clear);
    let backgrounds: ArrayVec<_, MAX_OUTPUTS> = formats.iter().zip(latest_clears.colors).map(background).collect();
    let context = Context {
        set: tuning.instruction_set,
        sample_grid,
        tiling,
        calls,
        formats: &formats,
        clears,
        latest_clears,
        backgrounds: &backgrounds,
        loads: clears.colors[..formats.len()].contains(&None)
            || grids.depth.is_some() && clears.depth.is_none()
            || grids.stencil.is_some() && clears.stencil.is_none(),
        uses_depth: calls.iter().any(|call| call.tests_depth() || call.state.depth_write),
        writes_depth: calls.iter().any(|call| call.state.depth_write),
        uses_stencil: calls.iter().any(|call| call.state.stencil.is_some()),
        profile: tuning.profile,
    };

    let mut profile = Profile::default();
    BINNERS.lend(0, |binners| {
        let count = threads.min(Tally::MAX_BINNERS);
        binners.resize_with(count.max(binners.len()), Binner::default);
        let (binners, mut tallies) = (&mut binners[..count], Vec::new());
        let mut parts = vec![[0..tiling.columns, 0..tiling.rows]];
        while let Some(part) = parts.pop() {
            // A single tile cannot be split, so it takes what it needs.
            let budget = if part[0].len() * part[1].len() == 1 { usize::MAX } else { tuning.bin_budget };
            tallies.resize_with(tiling.count(), Tally::default);
            if bin(&context, &part, budget, binners, &tallies) {
                profile += draw_tiles(&context, &part, (binners, &tallies), &grids, threads);
            } else {
                tallies.clear();
                parts.extend(halves(part));
            }
        }
        binners.iter_mut().for_each(|binner| profile += binner.stopwatch.take());
    });
    drop(grids);
    frame.profile += profile;
    calls.iter().find_map(DrawCall::error).map_or(Ok(()), Err)
}

/// Columns and rows of tiles.
type Part = [Range<usize>; 2];

fn units(calls: &[DrawCall]) -> u64 {
    calls.last().map_or(0, |last| last.first_unit + last.units())
}

/// The most threads that are worth waking.
fn threads_repaid([width, height]: [u32; 2], calls: &[DrawCall]) -> usize {
    (1 + u64::from(width * height / PIXELS_FOR_A_THREAD) + units(calls) / UNITS_FOR_A_THREAD).min(1 << 16) as usize
}

/// Large tiles repeat less geometry; small ones keep more in cache and share out better. No bit depends on the choice.
fn choose_tiling(size: [u32; 2], sample_grid: SampleGrid, calls: &[DrawCall], threads: usize) -> Tiling {
    let blends = calls.iter().any(|call| matches!(call.shading, Shading::Forward | Shading::Sorted));
    let largest = if blends { Tiling::LARGEST_SHIFT - 1 } else { Tiling::LARGEST_SHIFT };
    let mut choices = (Tiling::SMALLEST_SHIFT..=largest).rev().map(|shift| Tiling::new(size, sample_grid, shift));
    choices.find(|tiling| tiling.count() >= TILES_FOR_A_THREAD * (threads - 1)).unwrap_or(Tiling::new(
        size,
        sample_grid,
        Tiling::SMALLEST_SHIFT,
    ))
}

fn halves(part: Part) -> [Part; 2] {
    let axis = usize::from(part[1].len() >= part[0].len());
    let middle = part[axis].start + part[axis].len() / 2;
    let [mut first, mut second] = [part.clone(), part];
    (first[axis].end, second[axis].start) = (middle, middle);
    [first, second]
}

/// Runs `work` once for each worker, in parallel. A single one stays on this thread.
fn share_out<W: Send>(workers: &mut [W], work: impl Fn(usize, &mut W) + Sync) {
    parallel::for_each(workers.iter_mut().enumerate(), |(number, worker)| {
        with_room_for_shaders(|| work(number, worker))
    });
}

/// Sorts the geometry into a part's tiles. It fails if that passes the budget.
fn bin(context: &Context, part: &Part, budget: usize, binners: &mut [Binner], tallies: &[Tally]) -> bool {
    let units = units(context.calls);
    let chunk = (units / (8 * binners.len() as u64)).clamp(MIN_CHUNK_UNITS, MAX_CHUNK_UNITS);
    let needed = binners.len().min(units.div_ceil(chunk) as usize);
    let (next, used, over_budget) = (AtomicU64::new(0), AtomicUsize::new(0), AtomicBool::new(false));
    share_out(&mut binners[..needed], |number, binner| {
        binner.start(context, part);
        loop {
            let first = next.fetch_add(chunk, Relaxed);
            if first >= units || over_budget.load(Relaxed) {
                break;
            }
            let bytes = binner.bin(context, first..units.min(first + chunk), (first / chunk) as u32);
            if used.fetch_add(bytes, Relaxed) + bytes > budget {
                over_budget.store(true, Relaxed);
            }
        }
        binner.finish(number, tallies);
    });
    if over_budget.into_inner() {
        binners.iter_mut().for_each(Binner::release);
        return false;
    }
    true
}

fn draw_tiles(
    context: &Context,
    part: &Part,
    (binners, tallies): (&[Binner], &[Tally]),
    grids: &Grids,
    threads: usize,
) -> Profile {
    // The heaviest go first, so that the last ones to finish are short.
    let weight = |tile: usize| tallies[tile].items.load(Relaxed);
    let numbers =
        part[1].clone().flat_map(|row| part[0].clone().map(move |column| row * context.tiling.columns + column));
    let clears_pixels = context.clears.colors[..context.formats.len()].iter().any(Option::is_some)
        || grids.depth.is_some() && context.clears.depth.is_some();
    let mut order: Vec<_> = (numbers.map(|tile| (weight(tile), tile)))
        .filter(|&(weight, _)| weight > 0 || clears_pixels)
        .map(|(weight, tile)| (Reverse(weight.next_power_of_two() + weight.min(1)), tile))
        .collect();
    order.sort_unstable();
    let next = AtomicUsize::new(0);
    let mut profiles = vec![Profile::default(); threads.min(order.len())];
    share_out(&mut profiles, |_, profile| {
        // A thread asks for the same tile each time, which its cache may still hold.
        TILES.lend(rayon::current_thread_index().unwrap_or(0), |tile| {
            while let Some(&(_, number)) = order.get(next.fetch_add(1, Relaxed)) {
                tile.draw(context, number, (binners, tallies[number].binners.load(Relaxed)), &mut grids.take(number));
            }
            *profile = tile.stopwatch.take();
        });
    });
    profiles.into_iter().sum()
}
