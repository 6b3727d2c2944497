//! Turns every primitive mode into a plain list.

use crate::scene::PrimitiveKind;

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
