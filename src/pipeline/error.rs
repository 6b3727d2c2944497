//! Misuses of the pipeline.

use super::State;

/// The most pixels along a side of a framebuffer or viewport.
pub const MAX_SIDE: u32 = 16384;

/// Why a framebuffer could not be made, or a draw or a pass was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum PipelineError {
    /// Something is wrong with one draw. `index` counts the pass's draws from 0, and `label` is the draw's own.
    #[error("draw {index}{}: {source}", label.as_ref().map(|label| format!(" ({label})")).unwrap_or_default())]
    Draw {
        index: usize,
        label: Option<String>,
        #[source]
        source: Box<PipelineError>,
    },
    /// A side of a framebuffer or viewport is zero or too long.
    #[error("a {what} cannot be {width}x{height}: each side must be from 1 to {MAX_SIDE}")]
    Size { what: &'static str, width: u32, height: u32 },
    /// A viewport starts too far from the frame.
    #[error("a viewport cannot start at ({x}, {y}), past {MAX_SIDE}")]
    ViewportOrigin { x: u32, y: u32 },
    /// The system refused the memory.
    #[error("there is not enough memory for a {width}x{height} framebuffer")]
    Memory { width: u32, height: u32 },
    /// The caller's buffer cannot hold the rows.
    #[error("{found} bytes in rows {stride} apart cannot hold {rows} rows of {row_bytes} bytes")]
    BufferLength { found: usize, stride: usize, rows: usize, row_bytes: usize },
    /// There are too many attachments, or a pass names one that is not there.
    #[error("there is no attachment {index}; the limit here is {count}")]
    Attachment { index: usize, count: usize },
    /// The shader's output does not match the attachments.
    #[error("the shader writes ({writes}), but the framebuffer holds ({holds})")]
    Outputs { writes: String, holds: String },
    /// The indices or vertices do not make whole primitives.
    #[error("{count} vertices do not make whole {what}")]
    PartialPrimitive { count: usize, what: &'static str },
    /// A draw is too large.
    #[error("a draw cannot have {count} {what}; the limit is {}", i32::MAX)]
    TooMany { count: usize, what: &'static str },
    /// A shader or a cluster read past the end of a slice.
    #[error("index {index} is out of range for a slice of {len} values")]
    IndexOutOfRange { index: u32, len: usize },
    /// A shader lists too many texture reads, or one at coordinates that it lacks.
    #[error("lookup {index} reads at `Uv` {uv}, but a shader can list 20 lookups and this one has {uvs} `Uv` varyings")]
    Lookup { index: usize, uv: usize, uvs: usize },
    /// The clusters were made for another draw.
    #[error("the clusters hold {clustered} vertex indices, but the draw's primitives have {drawn}")]
    ClusterMismatch { clustered: usize, drawn: usize },
    /// A multi-draw's ranges do not add up to the draw.
    #[error("the ranges hold {ranged} vertex indices, but the draw's primitives have {drawn}")]
    RangeMismatch { ranged: usize, drawn: usize },
    /// A point size or line width is not usable.
    #[error("a {what} must be above 0 and at most {}, not {value}", State::MAX_WIDTH)]
    Width { what: &'static str, value: f32 },
    /// A pass goes on from values that the framebuffer does not store.
    #[error("this pass keeps {what}, which the framebuffer does not store: clear it, or call `with_{what}`")]
    NotStored { what: &'static str },
}

impl PipelineError {
    /// What is wrong, apart from the draw that it is wrong with.
    pub fn into_reason(self) -> Self {
        if let Self::Draw { source, .. } = self { *source } else { self }
    }

    pub(super) fn in_draw(self, index: usize, label: Option<&str>) -> Self {
        Self::Draw { index, label: label.map(String::from), source: Box::new(self) }
    }
}

pub fn check_size(what: &'static str, width: u32, height: u32) -> Result<(), PipelineError> {
    let allowed = 1..=MAX_SIDE;
    if allowed.contains(&width) && allowed.contains(&height) {
        Ok(())
    } else {
        Err(PipelineError::Size { what, width, height })
    }
}

/// Vertices and instances are numbered in signed lanes.
pub fn check_count(count: usize, what: &'static str) -> Result<(), PipelineError> {
    i32::try_from(count).map(drop).map_err(|_| PipelineError::TooMany { count, what })
}
