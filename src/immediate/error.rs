//! Misuses of immediate drawing.

use super::TooManyCorners;
use crate::pipeline::{PipelineError, Topology};
use crate::transform::TransformError;

/// Why something could not be recorded or drawn. What failed adds nothing to the picture.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum ImmediateError {
    /// A shape was begun and not ended.
    #[error("`begin({0:?})` has no `end` yet")]
    NotEnded(Topology),
    /// A vertex or an end came with no shape begun.
    #[error("`{0}` was called with no `begin` before it")]
    NotBegun(&'static str),
    /// A vertex of a shape, counted from 0, holds a NaN or an infinity once the matrices have moved it.
    #[error("vertex {0} is not finite: check its position, colour and texture coordinates, and the matrices")]
    NotFinite(usize),
    /// An attribute is neither empty nor as long as the positions.
    #[error("there are {count} {what} for {positions} positions")]
    Lengths { what: &'static str, count: usize, positions: usize },
    /// A polygon is too large to cut.
    #[error(transparent)]
    Polygon(#[from] TooManyCorners),
    /// A stack operation failed.
    #[error(transparent)]
    Transform(#[from] TransformError),
    /// The vertices or the state make no valid draw.
    #[error(transparent)]
    Pipeline(#[from] PipelineError),
}
