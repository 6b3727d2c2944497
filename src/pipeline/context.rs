//! What every stage of a pass reads.

use std::sync::OnceLock;

use glam::Vec4;

use super::call::Call;
use super::screen::Lattice;
use super::shader::MAX_OUTPUTS;
use super::tiling::Tiling;
use super::{Format, PipelineError};
use crate::simd::InstructionSet;

pub struct Context<'a> {
    pub set: InstructionSet,
    pub lattice: Lattice,
    pub tiling: Tiling,
    pub calls: &'a [Call<'a>],
    pub formats: &'a [Format],
    pub clears: &'a Clears,
    pub stored: Stored,
    pub colors_are_stored: bool,
    pub uses_stencil: bool,
    pub profile: bool,
    /// The first fetch that was out of range.
    pub fault: OnceLock<PipelineError>,
}

/// What a pass starts from; `None` keeps what the framebuffer holds.
#[derive(Clone, Copy, Default)]
pub struct Clears {
    /// An id attachment is cleared to 0 whatever its colour is.
    pub colors: [Option<Vec4>; MAX_OUTPUTS],
    pub depth: Option<f32>,
    pub stencil: Option<u8>,
}

/// Which values are stored for each sample between passes. They lie cell by cell: depth, stencil, then colours.
#[derive(Clone, Copy, Default)]
pub struct Stored {
    pub depth: bool,
    pub stencil: bool,
    /// The number of attachments whose samples are stored.
    pub colors: usize,
}

impl Stored {
    pub fn rows_per_cell(self) -> usize {
        usize::from(self.depth) + usize::from(self.stencil) + 4 * self.colors
    }
}
