//! Large triangles, one at a time: 16 groups are tested at once, then a group's 16 cells, then a cell's 16 samples.

use super::super::cells::{CELLS, Places, STRIDE, group_corner};
use super::super::visibility::{Cells, Sink};
use super::setup::{Corners, set_up};
use super::{Settings, square};
use crate::pipeline::screen::SUBPIXEL_BITS;
use crate::simd::{Block, I32, Mask, Row, Vec2x};

/// Squares of a tile that the triangle may touch: for each, its edges' values at the corner, and its number.
struct Squares<const ROOM: usize> {
    edges: [[i32; ROOM]; 3],
    numbers: [i32; ROOM],
}

impl<const ROOM: usize> Squares<ROOM> {
    const EMPTY: Self = Self { edges: [[0; ROOM]; 3], numbers: [0; ROOM] };

    #[inline(always)]
    fn push<B: Block>(&mut self, len: &mut usize, edges: [I32<B>; 3], numbers: I32<B>, chosen: Mask<B>) {
        let (chosen, start) = (chosen.bits(), (*len).min(ROOM - 16));
        edges[0].compress(chosen, &mut self.edges[0][start..]);
        edges[1].compress(chosen, &mut self.edges[1][start..]);
        edges[2].compress(chosen, &mut self.edges[2][start..]);
        numbers.compress(chosen, &mut self.numbers[start..]);
        *len = start + chosen.count_ones() as usize;
    }

    /// Square `index`'s edge values, plus `offsets` for each lane.
    #[inline(always)]
    fn edges<B: Block>(&self, index: usize, offsets: [I32<B>; 3]) -> [I32<B>; 3] {
        [offsets[0] + self.edges[0][index], offsets[1] + self.edges[1][index], offsets[2] + self.edges[2][index]]
    }
}

pub struct Walk {
    groups: Squares<{ 64 + 16 }>,
    cells: Box<Squares<{ 1024 + 16 }>>,
    /// The cells that lie wholly inside, and need no edge tests.
    whole_cells: Box<[i32; 1024 + 16]>,
}

impl Default for Walk {
    fn default() -> Self {
        Self { groups: Squares::EMPTY, cells: Box::new(Squares::EMPTY), whole_cells: bytemuck::zeroed_box() }
    }
}

impl Walk {
    #[inline(always)]
    pub fn draw<B: Block>(&mut self, settings: &Settings, triangle: Corners, id: i32, sink: &mut impl Sink) {
        const NO_HI_Z: Row = Row([f32::NEG_INFINITY.to_bits() as i32; 16]);
        let (places, cell_pixels) = (Places::of(settings.sample_grid), settings.sample_grid.cell_pixels() as i32);
        let (Some((edges, plane)), (corners, _)) = (set_up::<B>(settings, triangle, id), triangle) else { return };

        // The cells of the box, which edges alone would overshoot past sharp corners.
        let to_cells = cell_pixels.trailing_zeros();
        let ([left, right], [top, bottom]) = (cell_range(settings, &corners, 0), cell_range(settings, &corners, 1));
        let [column, row] = square::<B>();
        let pixels = [column << to_cells, row << to_cells];
        let to_cell = [edges[0].over(pixels), edges[1].over(pixels), edges[2].over(pixels)];

        let (mut groups, reach) = (0, edges.map(|edge| edge.reach(places.inset, 4 * places.cell - places.inset)));
        for y in top / 16..bottom / 16 + 1 {
            for x in left / 16..right / 16 + 1 {
                let start = edges.map(|edge| edge.at_corner.wrapping_add((edge.a * x + edge.b * y) << (4 + to_cells)));
                let values = [(to_cell[0] << 2) + start[0], (to_cell[1] << 2) + start[1], (to_cell[2] << 2) + start[2]];
                let (column, row) = (column + 4 * x, row + 4 * y);
                let outside = (column - left / 4) | (right / 4 - column) | (row - top / 4) | (bottom / 4 - row);
                self.groups.push(&mut groups, values, (row << 3) + column, touches(values, reach, outside));
            }
        }

        let (mut cells, reach) = (0, edges.map(|edge| edge.reach(places.inset, places.cell - places.inset)));
        let (mut whole_cells, least) = (0, edges.map(|edge| edge.reach(places.cell - places.inset, places.inset)));
        let [best_x, best_y] =
            plane.slopes.map(|slope| if slope > 0.0 { places.cell - places.inset } else { places.inset });
        let best_place = ((column | (row << 16)) << (to_cells + 3)) + (best_x | best_y << 16);
        let (best_pixel, cell_number) = (settings.origin.pixels(best_place), row * STRIDE as i32 + column);
        let samples = sink.parts().0;
        for index in 0..groups {
            let group = self.groups.numbers[index] as usize % 64;
            if settings.skips_hidden && samples.stale >> group & 1 == 1 {
                samples.refresh::<B>(group);
            }
            let farthest = if settings.skips_hidden { &samples.planes.farthest[group] } else { &NO_HI_Z };
            let ([x, y], values) = (group_corner(group), self.groups.edges(index, to_cell));
            let (column, row, first_cell) = (column + x as i32, row + y as i32, y * STRIDE + x);
            let chosen = touches(values, reach, (column - left) | (right - column) | (row - top) | (bottom - row))
                & !plane.at(best_pixel + Vec2x::splat(places.corner_pixels[first_cell])).lt(farthest.float());
            let (numbers, whole) = (cell_number + first_cell as i32, chosen & touches(values, least, I32::splat(0)));
            let (cut, whole) = (chosen & !whole, whole.bits());
            numbers.compress(whole, &mut self.whole_cells[whole_cells.min(1024)..]);
            whole_cells += whole.count_ones() as usize;
            if cut.any() {
                self.cells.push(&mut cells, values, numbers, cut);
            }
        }

        let samples = places.samples.int::<B>();
        let to_sample = [edges[0].to_samples(samples), edges[1].to_samples(samples), edges[2].to_samples(samples)];
        let (mut sink, pixels) = (sink.cells(whole_cells + cells), settings.origin.pixels(samples));
        for &cell in &self.whole_cells[..whole_cells] {
            let cell = cell as usize % CELLS;
            sink.cover(cell, Mask::splat(true), plane.at(pixels + Vec2x::splat(places.corner_pixels[cell])), id);
        }
        for index in 0..cells.min(1024) {
            let (cell, values) = (self.cells.numbers[index] as usize % CELLS, self.cells.edges(index, to_sample));
            let depth = plane.at(pixels + Vec2x::splat(places.corner_pixels[cell]));
            sink.cover(cell, (values[0] | values[1] | values[2]).gt(-1), depth, id);
        }
    }
}

/// The first and last cells of a triangle's box along one axis of the tile.
#[inline(always)]
fn cell_range(settings: &Settings, [a, b, c]: &[[i32; 2]; 3], axis: usize) -> [i32; 2] {
    let first = (a[axis].min(b[axis]).min(c[axis]) >> SUBPIXEL_BITS).max(settings.rect.min[axis]);
    let last = (a[axis].max(b[axis]).max(c[axis]) >> SUBPIXEL_BITS).min(settings.rect.max[axis] - 1);
    let (origin, to_cells) = (settings.origin.pixel[axis], settings.sample_grid.cell_pixels().trailing_zeros());
    [(first - origin) >> to_cells, (last - origin) >> to_cells]
}

/// The squares where every edge can be reached, and `outside` is not negative.
#[inline(always)]
fn touches<B: Block>(values: [I32<B>; 3], reach: [i32; 3], outside: I32<B>) -> Mask<B> {
    ((values[0] + reach[0]) | (values[1] + reach[1]) | (values[2] + reach[2]) | outside).gt(-1)
}
