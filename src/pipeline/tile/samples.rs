//! A tile's depths, ids, stencil values and colours, and the coarse depth that hides whole clusters.
//!
//! Groups of cells are cleared when they are first needed.

use bytemuck::{Pod, Zeroable};

use super::cells::{CELLS, Plane, STRIDE, cell_in_group, group_corner, groups_over};
use crate::pipeline::context::Context;
use crate::pipeline::geometry::Item;
use crate::pipeline::{Format, id};
use crate::simd::{Block, F32, I32, Row, bits_of, dispatch, transpose, transpose_quads};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Planes {
    pub depth: Plane,
    /// For each group, no more than the least depth in each of its cells. Lying here, it also keeps a cell's depth
    /// and id from being a multiple of 4 KiB apart, which the CPU would take for a dependence.
    pub farthest: [Row; 64 + 8],
    pub ids: Plane,
    pub stencil: Plane,
}

/// Four channels for each sample of a cell. An id takes the first.
pub type Colors = [[Row; 4]; CELLS];

pub struct Samples {
    pub planes: Box<Planes>,
    /// One for each attachment.
    pub colors: Vec<Box<Colors>>,
    /// The groups whose planes are valid, and those whose colours are.
    pub touched: u64,
    pub colored: u64,
    /// The groups that may hold ids.
    pub waiting: u64,
    /// The groups whose depths may be nearer than `farthest` says.
    pub stale: u64,
}

impl Default for Samples {
    fn default() -> Self {
        Self { planes: bytemuck::zeroed_box(), colors: Vec::new(), touched: 0, colored: 0, waiting: 0, stale: 0 }
    }
}

/// The value that a cleared sample of an attachment holds.
pub fn clear_value(context: &Context, attachment: usize) -> [f32; 4] {
    let color = context.clears.colors[attachment].unwrap_or_default().to_array();
    let limited = color.map(|value| if value > 0.0 { value.min(1.0) } else { 0.0 });
    match context.formats[attachment] {
        Format::Srgba8 => [limited[0] * limited[3], limited[1] * limited[3], limited[2] * limited[3], limited[3]],
        Format::Srgba8Raw => limited,
        Format::Float => color,
        Format::Id => [0.0; 4],
    }
}

impl Samples {
    pub fn reset(&mut self, context: &Context) {
        (self.touched, self.colored, self.waiting, self.stale) = (0, 0, 0, 0);
        if self.colors.len() < context.formats.len() {
            self.colors.resize_with(context.formats.len(), bytemuck::zeroed_box);
        }
    }

    /// Makes the planes of these groups valid.
    #[inline(always)]
    pub fn touch<B: Block>(&mut self, context: &Context, groups: u64) {
        let (depth, planes) = (F32::<B>::splat(context.clears.depth.unwrap_or(0.0)).row(), &mut *self.planes);
        for group in bits_of(groups & !self.touched) {
            planes.farthest[group] = depth;
            for place in 0..16 {
                let cell = cell_in_group(group, place);
                (planes.depth[cell], planes.ids[cell]) = (depth, I32::<B>::splat(id::NONE).row());
            }
            if context.uses_stencil {
                let stencil = I32::<B>::splat(context.clears.stencil.unwrap_or(0).into()).row();
                (0..16).for_each(|place| planes.stencil[cell_in_group(group, place)] = stencil);
            }
        }
        self.touched |= groups;
    }

    /// Makes the colours of these groups valid.
    pub fn color(&mut self, context: &Context, groups: u64) {
        let fresh = groups & !self.colored;
        self.colored |= groups;
        for (attachment, colors) in self.colors.iter_mut().enumerate().take(context.formats.len()) {
            let clear = clear_value(context, attachment).map(|value| Row::from_floats([value; 16]));
            dispatch!(context.set, _B => for group in bits_of(fresh) {
                for place in 0..16 {
                    colors[cell_in_group(group, place)] = clear;
                }
            });
        }
    }

    /// Forgets the coarse depth of groups whose depths may have moved away.
    pub fn distrust(&mut self, groups: u64) {
        bits_of(groups).for_each(|group| self.planes.farthest[group] = Row::from_floats([f32::NEG_INFINITY; 16]));
        self.stale |= groups;
    }

    /// Brings a group's coarse depth up to date.
    #[inline(always)]
    pub fn refresh<B: Block>(&mut self, group: usize) {
        let mut rows = [I32::<B>::splat(0); 4];
        for (row, least) in rows.iter_mut().enumerate() {
            let cells = &self.planes.depth[cell_in_group(group, 4 * row)..][..4];
            *least = least_of(transpose([cells[0].int(), cells[1].int(), cells[2].int(), cells[3].int()]));
        }
        self.planes.farthest[group % 64] = least_of(transpose_quads(rows)).row();
        self.stale &= !(1 << group);
    }

    /// Whether every sample that an item could cover already holds something nearer.
    #[inline(always)]
    pub fn hides<B: Block>(&mut self, item: &Item) -> bool {
        let groups = groups_over(item.cells);
        if groups & !self.touched != 0 {
            return false;
        }
        let [left, top, right, bottom] = item.cells.map(i32::from);
        // Most items that show do so in the middle, which saves bringing any group up to date.
        let middle = ((top + bottom) / 2) as usize * STRIDE + ((left + right) / 2) as usize;
        if self.planes.depth[middle % CELLS].float::<B>().le(item.nearest).any() {
            return false;
        }
        for group in bits_of(groups) {
            let (lane, [column, row]) = (Row::LANES.int::<B>(), group_corner(group));
            let (column, row) = ((lane & 3) + column as i32, (lane >> 2) + row as i32);
            let under = ((column - left) | (right - column) | (row - top) | (bottom - row)).gt(-1);
            while (under & self.planes.farthest[group].float().le(item.nearest)).any() {
                if self.stale >> group & 1 == 0 {
                    return false;
                }
                self.refresh::<B>(group);
            }
        }
        true
    }
}

#[inline(always)]
fn least_of<B: Block>([a, b, c, d]: [I32<B>; 4]) -> I32<B> {
    F32::from_bits(a).min(F32::from_bits(b)).min(F32::from_bits(c).min(F32::from_bits(d))).to_bits()
}
