//! The order in which a tile takes its items.

use std::ops::Range;

use super::cells::groups_over;
use crate::pipeline::clusters::CLUSTER_SIZE;
use crate::pipeline::context::Context;
use crate::pipeline::geometry::{Bin, Binner, Item};
use crate::simd::{Row, bits_of};

/// Opaque items are drawn in this many slices of depth. Within a slice, a draw's items stay together.
const DEPTH_SLICES: f32 = 32.0;

/// A smaller mesh is likely to be in cache.
const UNCACHED_PRIMITIVES: u32 = 1 << 10;

/// One tile's items from all binners, in drawing order.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    /// Sort keys, with the binner and the item's index in their low halves.
    keys: &'a [u128],
    binners: &'a [Binner],
    tile: usize,
}

impl<'a> Order<'a> {
    /// In a run that can be reordered, plain draws come first and those that discard after them, each from front to
    /// back. Everything else keeps its order. `holders` has a bit for each binner with items for the tile.
    pub fn new(
        context: &Context,
        tile: usize,
        (binners, holders): (&'a [Binner], u64),
        keys: &'a mut Vec<u128>,
    ) -> Self {
        let bins = || bits_of(holders).map(|binner| (binner, &binners[binner].bins[tile].items));
        let (farthest, nearest) = bins()
            .flat_map(|(_, items)| items)
            .fold((1f32, 0f32), |(low, high), item| (low.min(item.nearest), high.max(item.nearest)));
        let (nearest, slices_per_depth) = (nearest.min(1.0), DEPTH_SLICES / (nearest.min(1.0) - farthest));
        keys.clear();
        for (binner, items) in bins() {
            keys.extend(items.iter().enumerate().map(|(index, item)| {
                let call = &context.calls[item.call as usize];
                let segment = if call.is_direct() { 2 * u64::from(call.run) } else { 2 * u64::from(item.call) + 1 };
                let slice = ((nearest - item.nearest) * slices_per_depth) as u8;
                let within = if call.reorders { u32::from(slice) << 16 | (item.call - call.run) } else { item.chunk };
                u128::from(segment << 32 | u64::from(within)) << 64 | (binner as u128) << 32 | index as u128
            }));
        }
        keys.sort_unstable();
        Self { keys, binners, tile }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.keys.len()
    }

    #[inline(always)]
    pub fn item(self, position: usize) -> Option<(&'a Bin, &'a Item)> {
        let key = *self.keys.get(position)? as u64;
        let bin = &self.binners[(key >> 32) as usize].bins[self.tile];
        Some((bin, &bin.items[key as u32 as usize]))
    }

    /// The groups that any item reaches.
    pub fn groups(self) -> u64 {
        (0..).map_while(|position| self.item(position)).fold(0, |groups, (_, item)| groups | groups_over(item.cells))
    }

    /// The positions of all items of the run that holds this one.
    pub fn run_around(self, context: &Context, position: usize) -> Range<usize> {
        let run_at = |position| self.item(position).map(|(_, item)| context.calls[item.call as usize].run);
        let is_same = |&other: &usize| run_at(other) == run_at(position);
        position - (0..position).rev().take_while(is_same).count()..position + (position..).take_while(is_same).count()
    }

    /// Asks for the indices of a later cluster of a call, and names some vertices of its next one, as large meshes are
    /// not in cache.
    #[inline(always)]
    pub fn look_ahead(self, context: &Context, position: usize, call_index: usize) -> Option<Row> {
        let call = &context.calls[call_index];
        let clusters = call.clusters.filter(|_| call.primitives >= UNCACHED_PRIMITIVES)?;
        let cluster = |ahead: usize| {
            let (_, item) = self.item(position + ahead)?;
            (!item.loose && item.call as usize == call_index).then_some(item.first as usize / CLUSTER_SIZE)
        };
        if let Some(later) = cluster(3) {
            clusters.prefetch(later);
        }
        cluster(1).map(|next| *clusters.some_vertices(next))
    }
}
