//! Reads a whole file, within the limit on its size.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::limits::FILE_BYTES;

/// The bytes of a file that is within [`FILE_BYTES`], read on the current rayon pool.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let length = within_limit(file.metadata()?.len())?;
    #[cfg(unix)]
    if length > PIECE_BYTES {
        return read_in_pieces(&file, length);
    }
    read_stream(file, length)
}

/// A pipe or a device states no length, so `expected` is only a hint.
pub(crate) fn read_stream(stream: impl Read, expected: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected)?;
    stream.take(FILE_BYTES.max + 1).read_to_end(&mut bytes)?;
    within_limit(bytes.len() as u64)?;
    Ok(bytes)
}

fn within_limit(length: u64) -> io::Result<usize> {
    FILE_BYTES.check(length).map_err(io::Error::other)
}

#[cfg(unix)]
const PIECE_BYTES: usize = 4 << 20;

/// Most of the time to read a cached file goes on faulting in fresh pages, which threads can share.
#[cfg(unix)]
fn read_in_pieces(file: &File, length: usize) -> io::Result<Vec<u8>> {
    use std::os::unix::fs::FileExt;

    use rayon::prelude::*;

    let mut bytes = bytemuck::allocation::try_zeroed_vec(length).map_err(|()| io::ErrorKind::OutOfMemory)?;
    let pieces = bytes.par_chunks_mut(PIECE_BYTES).enumerate();
    pieces.try_for_each(|(index, piece)| file.read_exact_at(piece, (index * PIECE_BYTES) as u64))?;
    Ok(bytes)
}
