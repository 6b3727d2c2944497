//! The fragments that are shaded together, as a structure of arrays.

use bytemuck::Zeroable;

use crate::pipeline::origin::Origin;
use crate::simd::Row;
use crate::texture::{self, Work};

/// A batch holds this many blocks of fragments: enough to pay for its calls, and few enough for the first cache.
pub const BATCH_BLOCKS: usize = texture::MAX_BLOCKS;
pub const MAX_OUTPUTS: usize = 8;
pub(super) const MAX_LOOKUPS: usize = 20;
/// Plane 0 is always 1/w, which leaves 31 for a shader.
pub(super) const MAX_PLANES: usize = 32;
pub(super) const MAX_FLATS: usize = 16;

/// One value for each fragment of a batch. The spare row takes the overrun of packing, and staggers cache sets.
pub type Column = [Row; BATCH_BLOCKS + 1];

#[derive(Zeroable)]
pub struct Inputs {
    /// Each fragment's primitive.
    pub ids: Column,
    /// Where in the tile each fragment is shaded, and where the tile is.
    pub places: Column,
    pub origin: Origin,
    /// The interpolated values and their derivatives. The first value is w.
    pub values: [Column; MAX_PLANES],
    pub dx: [Column; MAX_PLANES],
    pub dy: [Column; MAX_PLANES],
    pub flats: [Column; MAX_FLATS],
}

/// Fragments of one draw, packed side by side wherever in the tile they lie.
#[derive(Zeroable)]
pub struct FragmentBatch {
    pub inputs: Inputs,
    pub lookups: LookupResults,
    /// Four channels for each attachment. An id, or the mask of a discard, takes the first.
    pub outputs: [[Column; 4]; MAX_OUTPUTS],
    /// A bit for each output that goes to an attachment.
    pub taken_outputs: u32,
}

/// A batch's lookups, first as requests and then as colours.
#[derive(Zeroable)]
pub struct LookupResults {
    /// The last is white. The spare block staggers cache sets.
    pub(super) work: [[Work; BATCH_BLOCKS + 1]; MAX_LOOKUPS + 1],
    pub(super) stretch: [[Work; BATCH_BLOCKS]; MAX_LOOKUPS],
    pub(super) count: usize,
}

impl LookupResults {
    pub fn whiten(&mut self) {
        self.work[MAX_LOOKUPS].fill([Row::from_floats([1.0; 16]); 4]);
    }

    /// The first lookup's requests, from a block on.
    #[inline(always)]
    pub fn first_requests(&mut self, block: usize) -> &mut [Work] {
        &mut self.work[0][block..]
    }

    #[inline(always)]
    pub(super) fn get(&self, index: usize, block: usize) -> &[Work] {
        &self.work[if index < self.count { index.min(MAX_LOOKUPS) } else { MAX_LOOKUPS }][block..]
    }
}
