//! The order in which a tile takes its items.

use super::Tile;
use crate::pipeline::clusters::CLUSTER_SIZE;
use crate::pipeline::context::Context;
use crate::pipeline::geometry::{Bin, Binner, Item};

/// Opaque items are drawn in this many slices of depth. Within a slice, a draw's items stay together.
const DEPTH_SLICES: f32 = 32.0;

/// A smaller mesh is likely to be in cache.
const UNCACHED_PRIMITIVES: u32 = 1 << 10;

impl Tile {
    /// In a run that can be reordered, plain draws come first and those that discard after them, each from front to
    /// back. Everything else keeps its order.
    pub(super) fn sort_items(&mut self, context: &Context, number: usize, binners: &[Binner]) {
        let bins = || binners.iter().map(|binner| &binner.bins[number].items);
        let (farthest, nearest) =
            bins().flatten().fold((1f32, 0f32), |(low, high), item| (low.min(item.nearest), high.max(item.nearest)));
        let (nearest, slices_per_depth) = (nearest.min(1.0), DEPTH_SLICES / (nearest.min(1.0) - farthest));
        self.order.clear();
        for (binner, items) in bins().enumerate() {
            self.order.extend(items.iter().enumerate().map(|(index, item)| {
                let call = &context.calls[item.call as usize];
                let segment = if call.is_direct() { 2 * u64::from(call.run) } else { 2 * u64::from(item.call) + 1 };
                let slice = ((nearest - item.nearest) * slices_per_depth) as u8;
                let within = if call.reorders { u32::from(slice) << 16 | (item.call - call.run) } else { item.chunk };
                u128::from(segment << 32 | u64::from(within)) << 64 | (binner as u128) << 32 | index as u128
            }));
        }
        self.order.sort_unstable();
    }

    #[inline(always)]
    pub(super) fn item<'a>(
        &self,
        position: usize,
        number: usize,
        binners: &'a [Binner],
    ) -> Option<(&'a Bin, &'a Item)> {
        let key = *self.order.get(position)? as u64;
        let bin = &binners[(key >> 32) as usize].bins[number];
        Some((bin, &bin.items[key as u32 as usize]))
    }

    /// Asks for the indices of a later cluster, and names the vertices of the next one, as large meshes are not in cache.
    #[inline(always)]
    pub(super) fn look_ahead(&mut self, context: &Context, position: usize, number: usize, binners: &[Binner]) {
        let call = &context.calls[self.assembler.call];
        self.assembler.soon = None;
        let Some(clusters) = call.clusters.filter(|_| call.primitives >= UNCACHED_PRIMITIVES) else { return };
        let cluster = |ahead: usize| {
            let (_, item) = self.item(position + ahead, number, binners)?;
            (!item.loose && item.call as usize == self.assembler.call).then_some(item.first as usize / CLUSTER_SIZE)
        };
        if let Some(later) = cluster(3) {
            clusters.prefetch(later);
        }
        self.assembler.soon = cluster(1).map(|next| *clusters.some_vertices(next));
    }
}
