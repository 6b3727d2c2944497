//! Long thin triangles, with lanes along their length.
//!
//! A sliver lies in a narrow *band* between two parallel lines. Each lane takes a row of samples across the band, and
//! tests the few that it holds with the exact edge functions. So the band may be rough, if it errs outward.

use super::super::cells::Places;
use super::Settings;
use super::lone::LoneSamples;
use super::setup::{Corners, set_up};
use crate::pipeline::geometry::Triangles;
use crate::pipeline::screen::{PIXELS_PER_SUBPIXEL, SUBPIXEL_BITS};
use crate::simd::{Block, F32, I32, Mask, Row};

/// The most samples of a row that a sliver's band holds, at one sample a pixel and at four. Cells draw wider ones sooner.
const MAX_CANDIDATES: [i32; 2] = [2, 1];
/// Places across a band are fixed-point numbers of pixels.
const FRACTION_BITS: u32 = 19;
/// In pixels. Floats are off by under 2 sub-pixels within the guard band, and the fixed-point slope by half of one.
const MARGIN: f32 = 4.0 * PIXELS_PER_SUBPIXEL;

/// The bands of 16 triangles, from the tile's corner. Rows run across a band, whichever way it lies.
pub struct Bands {
    /// The axis that each runs along: 0 for x, and 1 for y.
    axes: Row,
    /// The first and the last row of pixels.
    rows: [Row; 2],
    /// Where its lower side crosses the tile's border, and how far that side moves in an eighth of a pixel.
    starts: Row,
    slopes: Row,
    candidates: Row,
}

impl Bands {
    /// Also tells which of the triangles are slivers, and which bands reach the pixels that may be drawn.
    #[inline(always)]
    pub fn new<B: Block>(settings: &Settings, triangles: &Triangles<B>) -> (Self, Mask<B>, Mask<B>) {
        let ([low, high], [left, top]) = (triangles.extent(), settings.origin.pixel);
        let steep = (high[1] - low[1]).gt(high[0] - low[0]);
        let (mut along, mut across) = ([F32::splat(0.0); 3], [F32::splat(0.0); 3]);
        for corner in 0..3 {
            let x = (triangles.x[corner] - (left << SUBPIXEL_BITS)).to_f32() * PIXELS_PER_SUBPIXEL;
            let y = (triangles.y[corner] - (top << SUBPIXEL_BITS)).to_f32() * PIXELS_PER_SUBPIXEL;
            (along[corner], across[corner]) = (steep.select(y, x), steep.select(x, y));
        }
        let mut longest = [along[0] - along[2], across[0] - across[2]];
        for corner in 1..3 {
            let edge = [along[corner] - along[corner - 1], across[corner] - across[corner - 1]];
            longest = edge[0].abs().gt(longest[0].abs()).select(edge, longest);
        }
        // Never zero, so that the band crosses every column somewhere.
        let slope = longest[1] / longest[0] + 1e-20;
        let [near, far] =
            range([across[0] - along[0] * slope, across[1] - along[1] * slope, across[2] - along[2] * slope]);
        let (near, far) = (near - MARGIN, far + MARGIN);

        let [min, max] = [settings.rect.min, settings.rect.max].map(|[x, y]| [(x - left) as f32, (y - top) as f32]);
        let enters = (steep.select(min[0], min[1]) - far) / slope;
        let leaves = (steep.select(max[0], max[1]) - near) / slope;
        let [first, last] = range(along);
        let first = first.max(enters.min(leaves)).max(steep.select(min[1], min[0])).floor();
        let last = last.min(enters.max(leaves)).min(steep.select(max[1], max[0]) - 1.0).floor();
        // The limits keep conversions in range, and bind only in lanes that are not drawn.
        let candidates = (far - near).min(64.0).truncate() + 1;
        let bands = Self {
            axes: steep.select(1, 0).row(),
            rows: [first.min(256.0).truncate().row(), last.max(0.0).truncate().row()],
            starts: (near.clamp(-1024.0, 1024.0) * (1 << FRACTION_BITS) as f32).truncate().row(),
            slopes: (slope.clamp(-1.0, 1.0) * (1 << (FRACTION_BITS - 3)) as f32).truncate().row(),
            candidates: candidates.row(),
        };
        let most = MAX_CANDIDATES[usize::from(settings.sample_grid.multisampled)];
        (bands, candidates.le(most), first.le(last))
    }

    /// Lists the samples that one lane's sliver covers.
    #[inline(always)]
    pub fn draw<B: Block>(&self, lane: usize, settings: &Settings, triangle: Corners, id: i32, lone: &mut LoneSamples) {
        let Some((edges, plane)) = set_up::<B>(settings, triangle, id) else { return };
        let (axis, slope, candidates) = (self.axes.0[lane] as usize % 2, self.slopes.0[lane], self.candidates.0[lane]);
        let ([first, last], origin) = (self.rows.each_ref().map(|rows| rows.0[lane]), settings.origin);
        let [left, right] = [settings.rect.min[1 - axis], settings.rect.max[1 - axis] - 1]
            .map(|pixels| pixels - origin.pixel[1 - axis]);
        let (along, across) = (edges.map(|edge| [edge.a, edge.b][axis]), edges.map(|edge| [edge.b, edge.a][axis]));
        let (along_shift, across_shift) = (16 * axis as u32, 16 - 16 * axis as u32);

        // With four samples, each of a pixel's lies in a row of its own.
        let samples_shift = 2 * u32::from(settings.sample_grid.multisampled);
        let (within, stride) = (Places::of(settings.sample_grid).samples.int::<B>() & 0x7_0007, 16 >> samples_shift);
        let row = (Row::LANES.int::<B>() >> samples_shift) + first;
        let mut values = [row; 3];
        for (index, value) in values.iter_mut().enumerate() {
            let edge = edges[index];
            *value = row * along[index]
                + if samples_shift == 0 {
                    I32::splat(edge.at_corner + edge.to_centre())
                } else {
                    edge.to_samples(within) + edge.at_corner
                };
        }
        let (mut row_place, mut rows_left) = (within + (row << (3 + along_shift)), last - row);
        let round_up = (1 << FRACTION_BITS) - 1 - (((within >> across_shift) & 7) << (FRACTION_BITS - 3));
        let mut side = ((row_place >> along_shift) & 0xffff) * slope + round_up + self.starts.0[lane];

        lone.extend::<B>(
            id,
            #[inline(always)]
            |places| {
                let mut len = 0;
                for _ in 0..((last - first) >> (4 - samples_shift)) + 1 {
                    let mut column = (side >> FRACTION_BITS).max(left);
                    let mut at = [
                        values[0] + column * across[0],
                        values[1] + column * across[1],
                        values[2] + column * across[2],
                    ];
                    for _ in 0..candidates {
                        let covered = (at[0] | at[1] | at[2] | rows_left | (right - column)).gt(-1).bits();
                        (row_place + (column << (3 + across_shift))).compress(covered, &mut places[len..]);
                        len += covered.count_ones() as usize;
                        (column, at) = (column + 1, [at[0] + across[0], at[1] + across[1], at[2] + across[2]]);
                    }
                    for (value, along) in values.iter_mut().zip(along) {
                        *value += along * stride;
                    }
                    side += 8 * stride * slope;
                    (row_place, rows_left) = (row_place + (stride << (3 + along_shift)), rows_left - stride);
                }
                len
            },
            #[inline(always)]
            |places| plane.at(origin.pixels(places)),
        );
    }
}

#[inline(always)]
fn range<B: Block>([a, b, c]: [F32<B>; 3]) -> [F32<B>; 2] {
    [a.min(b).min(c), a.max(b).max(c)]
}
