//! Picture comparison, and golden-image tests.
//!
//! Rastrum's pixels are the same everywhere, so comparison is exact unless a [`Tolerance`] says otherwise.
//!
//! ```no_run
//! # let picture = rastrum::image::RgbaImage::new(64, 64);
//! rastrum::golden::assert_matches("robot", &picture);
//! ```

mod compare;
mod error;
mod files;
mod report;
mod store;

pub use compare::{Comparison, Tolerance, compare, heat_map};
pub use error::GoldenError;
pub use files::{Change, FolderComparison, compare_folders, open};
pub use store::{Goldens, assert_matches};
