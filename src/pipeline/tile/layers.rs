//! Puts a tile's blended runs in order from back to front, for each sample, with no cap on layers.
//!
//! The result is only a new order of runs, some of them split, which are then shaded and blended like any others.

use super::cells::{CELLS, Plane, Run, cell_in_group};
use super::visibility::Coverage;
use crate::simd::{Block, F32, Mask, Row, Widen, bits_of};

/// Consecutive runs of one call, whose ids are of one generation.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub end: usize,
    pub call: usize,
    pub generation: usize,
}

/// Some samples of run `run`, each of which has `rank` layers or fewer to be blended before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Piece {
    rank: u32,
    run: u32,
    mask: u16,
}

#[derive(Default)]
pub struct Layers {
    pub stretches: Vec<Stretch>,
    /// The depth of the latest layer at each sample.
    latest: Option<Box<Plane>>,
    /// The runs' numbers by cell, and where each cell's end.
    by_cell: Vec<u32>,
    ends: Vec<u32>,
    keys: Vec<u64>,
    pieces: Vec<Piece>,
    sorted: Vec<Run>,
}

/// Sorts like the depth, then like the run's number.
fn key(depth: f32, run: u32) -> u64 {
    let bits = (depth + 0.0).to_bits();
    u64::from(if bits >> 31 == 0 { bits | 1 << 31 } else { !bits }) << 32 | u64::from(run)
}

impl Layers {
    /// Whether the runs, all within `groups`, already come from back to front at every sample.
    #[inline(always)]
    pub fn are_in_order<B: Block>(&mut self, coverage: &Coverage, groups: u64) -> bool {
        let latest = self.latest.get_or_insert_with(bytemuck::zeroed_box);
        for group in bits_of(groups) {
            for place in 0..16 {
                latest[cell_in_group(group, place)] = F32::<B>::splat(f32::NEG_INFINITY).row();
            }
        }
        let mut behind = Mask::<B>::splat(false);
        for (run, depth) in coverage.runs[..coverage.len].iter().zip(&coverage.depths) {
            let (covered, before) = (Mask::from_bits(run.mask), latest[run.cell()].float());
            behind |= covered & depth.float().lt(before);
            latest[run.cell()] = covered.select(depth.float(), before).row();
        }
        !behind.any()
    }

    /// Replaces the runs and the stretches by ones in order. The depths are left as they were.
    #[inline(always)]
    pub fn sort<B: Block>(&mut self, coverage: &mut Coverage) {
        self.group_by_cell(&coverage.runs[..coverage.len]);
        self.pieces.clear();
        let mut start = 0;
        for cell in 0..CELLS {
            let end = self.ends[cell] as usize;
            if end > start && !self.rank_whole_runs::<B>(coverage, start..end) {
                self.rank_samples(coverage, start..end);
            }
            start = end;
        }
        self.apply(coverage);
    }

    fn group_by_cell(&mut self, runs: &[Run]) {
        self.ends.clear();
        self.ends.resize(CELLS, 0);
        runs.iter().for_each(|run| self.ends[run.cell()] += 1);
        self.ends.iter_mut().fold(0, |start, end| start + std::mem::replace(end, start));
        self.by_cell.resize(runs.len(), 0);
        for (number, run) in runs.iter().enumerate() {
            self.by_cell[self.ends[run.cell()] as usize] = number as u32;
            self.ends[run.cell()] += 1;
        }
    }

    /// Orders a cell's runs by one sample each. Fails, as where surfaces cross, if that is wrong for another sample.
    #[inline(always)]
    fn rank_whole_runs<B: Block>(&mut self, coverage: &Coverage, cell: std::ops::Range<usize>) -> bool {
        self.keys.clear();
        self.keys.extend(self.by_cell[cell].iter().map(|&run| {
            let lane = coverage.runs[run as usize].mask.trailing_zeros() as usize % 16;
            key(coverage.depths[run as usize].floats()[lane], run)
        }));
        self.keys.sort_unstable();
        let (mut before, mut run_before) = (F32::<B>::splat(f32::NEG_INFINITY), Row::ZERO.int::<B>());
        let (first_piece, mut rank, mut used) = (self.pieces.len(), 0, 0);
        for run in self.keys.iter().map(|&key| key as u32) {
            let (mask, depth) = (coverage.runs[run as usize].mask, coverage.depths[run as usize].float());
            let covered = Mask::from_bits(mask);
            if (covered & (depth.lt(before) | (depth.eq(before) & run_before.gt(run as i32)))).any() {
                self.pieces.truncate(first_piece);
                return false;
            }
            (before, run_before) = (covered.select(depth, before), covered.select((run as i32).wide(), run_before));
            // Runs that share no sample can share a rank, which keeps a draw's runs together.
            (rank, used) = if used & mask == 0 { (rank, used | mask) } else { (rank + 1, mask) };
            self.pieces.push(Piece { rank, run, mask });
        }
        true
    }

    fn rank_samples(&mut self, coverage: &Coverage, cell: std::ops::Range<usize>) {
        let first_piece = self.pieces.len();
        for lane in 0..16 {
            let runs =
                self.by_cell[cell.clone()].iter().filter(|&&run| coverage.runs[run as usize].mask >> lane & 1 == 1);
            self.keys.clear();
            self.keys.extend(runs.map(|&run| key(coverage.depths[run as usize].floats()[lane], run)));
            self.keys.sort_unstable();
            self.pieces.extend(self.keys.iter().zip(0..).map(|(&key, rank)| Piece {
                rank,
                run: key as u32,
                mask: 1 << lane,
            }));
        }
        self.pieces[first_piece..].sort_unstable();
        let mut kept = first_piece;
        for index in first_piece + 1..self.pieces.len() {
            let piece = self.pieces[index];
            if (piece.rank, piece.run) == (self.pieces[kept].rank, self.pieces[kept].run) {
                self.pieces[kept].mask |= piece.mask;
            } else {
                kept += 1;
                self.pieces[kept] = piece;
            }
        }
        self.pieces.truncate(kept + 1);
    }

    fn apply(&mut self, coverage: &mut Coverage) {
        self.pieces.sort_unstable_by_key(|piece| u64::from(piece.rank) << 32 | u64::from(piece.run));
        self.sorted.clear();
        let (given, mut previous) = (self.stretches.len(), None);
        for piece in &self.pieces {
            let stretch = self.stretches[..given].partition_point(|stretch| stretch.end <= piece.run as usize);
            // Each rank starts a stretch, so that ids rise within one.
            if previous.replace((piece.rank, stretch)) != Some((piece.rank, stretch)) {
                self.stretches.push(self.stretches[stretch]);
            }
            self.sorted.push(Run { mask: piece.mask, ..coverage.runs[piece.run as usize] });
            self.stretches.last_mut().expect("one was just pushed").end = self.sorted.len();
        }
        self.stretches.drain(..given);
        coverage.len = self.sorted.len();
        if coverage.runs.len() < coverage.len {
            coverage.runs.resize(coverage.len, Run::default());
            coverage.depths.resize(coverage.len, Row::ZERO);
        }
        coverage.runs[..coverage.len].copy_from_slice(&self.sorted);
    }
}
