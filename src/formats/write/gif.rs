//! GIF, a frame at a time, each with a palette of its own.

use gif::{DisposalMethod, Encoder, Frame, Repeat};

use super::WriteProblem;
use super::palette::{Indexed, quantize};

/// Each call returns the next bytes of the file.
pub(super) struct Gif {
    encoder: Encoder<Vec<u8>>,
    width: u16,
    height: u16,
}

impl Gif {
    pub fn new(width: u32, height: u32) -> Result<Self, WriteProblem> {
        let (Ok(width), Ok(height)) = (u16::try_from(width), u16::try_from(height)) else {
            return Err(WriteProblem::Data(format!("a GIF is at most 65535 pixels a side, not {width}x{height}")));
        };
        let mut encoder = Encoder::new(vec![], width, height, &[]).map_err(WriteProblem::data)?;
        encoder.set_repeat(Repeat::Infinite).map_err(WriteProblem::data)?;
        Ok(Self { encoder, width, height })
    }

    pub fn frame(&mut self, rgba: &[u8], centiseconds: u16) -> Result<Vec<u8>, WriteProblem> {
        let Indexed { palette, indices } = quantize(rgba.as_chunks().0);
        // Every frame names a clear colour, used or not: some readers look for transparency in the first alone.
        let mut frame = Frame::from_palette_pixels(
            self.width,
            self.height,
            indices,
            palette.into_flattened(),
            Some(Indexed::CLEAR),
        );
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
