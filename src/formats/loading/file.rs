//! Reads a whole file, within the limit on its size.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::formats::reading::limits::FILE_BYTES;
use crate::formats::reading::{Budget, Head};

/// What a stream of unknown length is read by.
const STEP_BYTES: usize = 1 << 20;

/// The bytes of a file that is within [`FILE_BYTES`], read on the current rayon pool.
pub(super) fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    read_file_within(path, &Budget::new(Some(u64::MAX)))
}

/// The start of a file that is large enough to be worth streaming and within the limit, and the file from there on.
pub(super) fn head_of_large(path: &Path) -> Option<(Vec<u8>, File)> {
    const LARGE_BYTES: usize = 8 << 20;
    within_limit(path.metadata().ok()?.len()).ok().filter(|&length| length >= LARGE_BYTES)?;
    let (mut head, mut file) = (vec![0; Head::BYTES], File::open(path).ok()?);
    file.read_exact(&mut head).ok().map(|()| (head, file))
}

pub(super) fn read_file_within(path: &Path, budget: &Budget) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let length = within_limit(file.metadata()?.len())?;
    budget.reserve(length)?;
    #[cfg(unix)]
    if length > PIECE_BYTES {
        return read_in_pieces(&file, length);
    }
    read_stream(file, length, budget)
}

/// A pipe or a device states no length, so `expected`, which the caller has accounted for, is only a hint.
pub(super) fn read_stream(mut stream: impl Read, expected: usize, budget: &Budget) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected)?;
    stream.by_ref().take(expected as u64).read_to_end(&mut bytes)?;
    while let length @ 1.. = stream.by_ref().take(STEP_BYTES as u64).read_to_end(&mut bytes)? {
        budget.reserve(length)?;
        within_limit(bytes.len() as u64)?;
    }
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

    use crate::parallel;

    let mut bytes = bytemuck::allocation::try_zeroed_vec(length).map_err(|()| io::ErrorKind::OutOfMemory)?;
    let pieces = bytes.chunks_mut(PIECE_BYTES).enumerate();
    parallel::try_map(pieces, |(index, piece)| file.read_exact_at(piece, (index * PIECE_BYTES) as u64))?;
    Ok(bytes)
}
