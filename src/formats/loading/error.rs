//! Errors and warnings, and the places that they name.

use std::fmt;
use std::path::PathBuf;

/// Where in a file a fault lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Place {
    /// The file as a whole, or an item that the message names.
    File,
    /// A line of text, from 1.
    Line(usize),
    /// A byte offset, from 0.
    Byte(usize),
}

/// A file and a place in it, printed as `a.obj:11` or `a.stl: byte 84`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Location {
    /// The file's name, as it was given.
    pub file: String,
    /// The place in it.
    pub place: Place,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.place {
            Place::File => write!(f, "{}", self.file),
            Place::Line(line) => write!(f, "{}:{line}", self.file),
            Place::Byte(offset) => write!(f, "{}: byte {offset}", self.file),
        }
    }
}

/// Why a model could not be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The model, or the folder of its assets, could not be opened.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The model is broken, unsupported, empty or past a limit.
    #[error("{location}: {message}")]
    Invalid {
        /// Where the fault lies.
        location: Location,
        /// What it is.
        message: String,
    },
}

/// Something that was skipped or repaired.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Warning {
    /// Where the fault lies.
    pub location: Location,
    /// What it is, and what was done about it.
    pub message: String,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.location, self.message)
    }
}
