//! Many small meshes in one draw.

use std::ops::Range;

use glam::Vec3;

use super::{Bounds, NO_BOUNDS, centre_and_half_size, check_indices, list_vertices, reach_of};
use crate::pipeline::topology::Elements;
use crate::pipeline::{PipelineError, Topology};
use crate::simd::Row;

/// Cuts a draw's primitives into consecutive ranges, and gives each instance one of them to draw.
///
/// Small meshes that are joined into one list then cost little more than instances of one mesh, where a draw for each
/// would cost several times that. A range is skipped or drawn whole, so give a large mesh a draw and
/// [`Clusters`](super::Clusters) of its own.
///
/// ```
/// use rastrum::pipeline::{Draw, MultiDraw, Topology};
/// use rastrum::prelude::Vec3;
///
/// let positions = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::ONE];
/// let both = Draw::indexed(Topology::Triangles, &[0, 1, 2, 0, 1, 3, 0, 3, 2]);
/// // Instance 0 is a triangle, and instance 1 a quad.
/// let ranges = MultiDraw::new(&both, &positions, [1, 2])?;
/// let draw = both.multi(&ranges);
/// # Ok::<(), rastrum::pipeline::PipelineError>(())
/// ```
#[derive(Clone)]
#[doc(alias = "batching")]
pub struct MultiDraw {
    corners: usize,
    /// Where each range starts, and where the last one ends.
    starts: Vec<u32>,
    pub(in crate::pipeline) bounds: Vec<Bounds>,
    pub(in crate::pipeline) reach: Vec3,
}

impl MultiDraw {
    pub(in crate::pipeline) fn of_elements(
        draw: &Elements,
        positions: &[Vec3],
        lengths: impl IntoIterator<Item = u32>,
    ) -> Result<Self, PipelineError> {
        let ends = lengths.into_iter().scan(0u32, |end, length| {
            *end = end.saturating_add(length);
            Some(*end)
        });
        let (corners, starts) = (draw.topology.corners(), [0].into_iter().chain(ends).collect());
        let mut multi = Self { corners, starts, bounds: Vec::new(), reach: Vec3::ZERO };
        multi.check(draw.topology, draw.primitives()?)?;
        let listed = list_vertices(draw)?;
        check_indices(&listed, positions)?;
        for first in (0..multi.len()).step_by(16) {
            let mut columns = NO_BOUNDS;
            for instance in first..multi.len().min(first + 16) {
                let Range { start, end } = multi.primitives(instance);
                let values = centre_and_half_size(&listed[corners * start as usize..corners * end as usize], positions);
                columns.iter_mut().zip(values).for_each(|(column, value)| column[instance % 16] = value);
            }
            multi.bounds.push(bytemuck::cast(columns.map(Row::from_floats)));
        }
        Ok(Self { reach: reach_of(&multi.bounds), ..multi })
    }

    pub(in crate::pipeline) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    pub(in crate::pipeline) fn primitives(&self, instance: usize) -> Range<u32> {
        self.starts[instance]..self.starts[instance + 1]
    }

    pub(in crate::pipeline) fn check(&self, topology: Topology, primitives: u32) -> Result<(), PipelineError> {
        let (ranged, drawn) =
            (self.starts[self.len()] as usize * self.corners, primitives as usize * topology.corners());
        if ranged == drawn && self.corners == topology.corners() {
            Ok(())
        } else {
            Err(PipelineError::RangeMismatch { ranged, drawn })
        }
    }
}

impl std::fmt::Debug for MultiDraw {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "MultiDraw({} ranges)", self.len())
    }
}
