//! Turns every primitive mode into a plain list, and drops the vertices that it does not use.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use crate::scene::{BATCH, PrimitiveKind};

pub const POINTS: usize = 0;
pub const TRIANGLES: usize = 4;

/// The kind and the indices of the same geometry as a list. Corners that complete nothing are dropped.
pub fn as_list(
    mode: usize,
    indices: Option<Vec<u32>>,
    vertices: usize,
) -> Result<(PrimitiveKind, Option<Vec<u32>>), String> {
    let count = indices.as_ref().map_or(vertices, Vec::len);
    let at = |corner: usize| indices.as_ref().map_or(corner as u32, |indices| indices[corner]);
    let lines = |lines: usize| (0..lines).flat_map(|i| [i, (i + 1) % count]).map(at).collect();
    let triangles = |corners: fn(usize) -> [usize; 3]| (0..count.saturating_sub(2)).flat_map(corners).map(at).collect();
    let kind = match mode {
        POINTS => PrimitiveKind::Points,
        1..TRIANGLES => PrimitiveKind::Lines,
        TRIANGLES..=6 => PrimitiveKind::Triangles,
        _ => return Err(format!("mode {mode} is unknown")),
    };
    let whole = count - count % kind.corners();
    let list = match mode {
        2 => Some(lines(if count > 1 { count } else { 0 })),
        3 => Some(lines(count.saturating_sub(1))),
        5 => Some(triangles(|i| [i, i + 1 + i % 2, i + 2 - i % 2])),
        6 => Some(triangles(|i| [i + 1, i + 2, 0])),
        _ if whole < count => Some((0..whole).map(at).collect()),
        _ => indices,
    };
    Ok((kind, list))
}

/// Renumbers indices, all below `vertices`, to skip unused vertices. Returns the used ones, or `None` if all are.
///
/// Many primitives may share one large accessor, so the time and memory must follow the indices and not the vertices.
pub fn skip_unused(indices: &mut [u32], vertices: usize) -> Option<Vec<u32>> {
    if indices.len() < vertices / 16 {
        let mut used = indices.to_vec();
        used.sort_unstable();
        used.dedup();
        indices.iter_mut().for_each(|index| *index = used.partition_point(|vertex| vertex < index) as u32);
        return Some(used);
    }
    let flags: Vec<_> = (0..vertices).map(|_| AtomicBool::new(false)).collect();
    indices.par_chunks(8 * BATCH).for_each(|batch| batch.iter().for_each(|&i| flags[i as usize].store(true, Relaxed)));
    let flags: Vec<_> = flags.into_iter().map(AtomicBool::into_inner).collect();
    if !flags.contains(&false) {
        return None;
    }
    let used: Vec<_> = (0..vertices as u32).filter(|&vertex| flags[vertex as usize]).collect();
    let mut renumbered = vec![0; vertices];
    used.iter().zip(0..).for_each(|(&old, new)| renumbered[old as usize] = new);
    indices.par_chunks_mut(8 * BATCH).for_each(|batch| batch.iter_mut().for_each(|i| *i = renumbered[*i as usize]));
    Some(used)
}
