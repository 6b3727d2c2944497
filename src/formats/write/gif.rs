//! GIF, a frame at a time, each with a palette of its own.

use std::ops::Range;

use gif::{DisposalMethod, Encoder, Frame, Repeat};

use super::WriteProblem;
use super::palette::{Indexed, quantize};

/// Each call returns the next bytes of the file.
pub(super) struct Gif {
    encoder: Encoder<Vec<u8>>,
    width: u16,
    height: u16,
    has_frames: bool,
}

impl Gif {
    pub fn new(width: u32, height: u32) -> Result<Self, WriteProblem> {
        let [width, height] = WriteProblem::short_sides("GIF", width, height)?;
        let mut encoder = Encoder::new(vec![], width, height, &[]).map_err(WriteProblem::data)?;
        encoder.set_repeat(Repeat::Infinite).map_err(WriteProblem::data)?;
        Ok(Self { encoder, width, height, has_frames: false })
    }

    pub fn frame(&mut self, rgba: &[u8], centiseconds: u16) -> Result<Vec<u8>, WriteProblem> {
        let rows: Vec<_> = rgba.as_chunks().0.chunks(self.width.into()).collect();
        // Readers differ on what lies around a first frame that is smaller than the canvas.
        let [columns, lines] = match std::mem::replace(&mut self.has_frames, true) {
            true => shown_box(&rows),
            false => [0..self.width.into(), 0..self.height.into()],
        };
        let shown: Vec<_> = rows[lines.clone()].iter().map(|row| &row[columns.clone()]).collect();
        let Indexed { palette, indices } = quantize(&shown);
        // Every frame names a clear colour, used or not: some readers look for transparency in the first alone.
        let (width, height) = (columns.len() as u16, lines.len() as u16);
        let mut frame =
            Frame::from_palette_pixels(width, height, indices, palette.into_flattened(), Some(Indexed::CLEAR));
        (frame.left, frame.top) = (columns.start as u16, lines.start as u16);
        frame.delay = centiseconds;
        // Otherwise earlier frames would show through the clear pixels.
        frame.dispose = DisposalMethod::Background;
        self.encoder.write_frame(&frame).map_err(WriteProblem::data)?;
        Ok(std::mem::take(self.encoder.get_mut()))
    }

    pub fn end(self) -> Result<Vec<u8>, WriteProblem> {
        self.encoder.into_inner().map_err(WriteProblem::data)
    }
}

/// The columns and rows that hold all pixels that are not clear, and at least one pixel.
fn shown_box(rows: &[&[[u8; 4]]]) -> [Range<usize>; 2] {
    let boxes = rows.iter().enumerate().filter_map(|(y, row)| {
        Some([row.iter().position(Indexed::shows)?..row.iter().rposition(Indexed::shows)? + 1, y..y + 1])
    });
    let union = |[a, above]: [Range<usize>; 2], [b, below]: [Range<usize>; 2]| {
        [a.start.min(b.start)..a.end.max(b.end), above.start..below.end]
    };
    boxes.reduce(union).unwrap_or([0..1, 0..1])
}
