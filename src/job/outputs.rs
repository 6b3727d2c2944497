//! The files that a job writes, and their names.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use super::{JobError, has_extension};
use crate::formats::write::{FileFormat, Pixels, WriteError, save};
use crate::render::{Frame, FrameLayers};

pub(super) const MODEL: &str = "{model}";
pub(super) const FRAME: &str = "{frame}";

/// The files to write. The extension picks the format, and `-` is standard output.
///
/// In a name, `{model}` stands for the model's name, and `{frame}` for the frame's number from `0000`. The folders
/// of such a name are made as needed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outputs {
    /// The picture. `None` is the first model's name with `.png`, in the current folder.
    pub color: Option<PathBuf>,
    /// The distance along the camera's axis.
    pub depth: Option<PathBuf>,
    /// The levels of a 16-bit PNG for each unit of depth.
    pub depth_scale: Option<f64>,
    /// World-space normals.
    pub normals: Option<PathBuf>,
    /// Part numbers.
    pub ids: Option<PathBuf>,
}

impl Outputs {
    /// Whether the picture's name asks for many frames: a GIF, an `.apng`, or one with `{frame}`.
    pub fn is_sequence(&self) -> bool {
        self.color.as_deref().is_some_and(|path| has_extension(path, &["gif", "apng"]) || holds(path, FRAME))
    }

    pub(super) fn is_batch(&self) -> bool {
        [&self.color, &self.depth, &self.normals, &self.ids].into_iter().flatten().any(|path| holds(path, MODEL))
    }

    /// Each output, the picture first, with its format checked.
    pub(super) fn list(&self, default_name: &Path) -> Result<Vec<Output>, JobError> {
        let color = self.color.as_deref().unwrap_or(default_name);
        let is_exr = Pixels::Color(&[]).format_for(color)? == FileFormat::Exr;
        if let Some(path) =
            self.depth.as_ref().filter(|path| has_extension(path, &["png"]) && self.depth_scale.is_none())
        {
            return Err(JobError::name(
                path,
                "depth in a PNG needs --depth-scale, such as 1000; .npy and .exr need none",
            ));
        }
        let named = [
            (if is_exr { Content::Linear } else { Content::Color }, Some(color)),
            (Content::Depth(self.depth_scale), self.depth.as_deref()),
            (Content::Normals, self.normals.as_deref()),
            (Content::Ids, self.ids.as_deref()),
        ];
        let output = |content: Content, path: &Path| {
            let format = content.of(&Frame::default()).format_for(path)?;
            let is_pattern = holds(path, MODEL) || holds(path, FRAME);
            Ok(Output { content, format, path: path.into(), is_pattern, is_numbered: holds(path, FRAME) })
        };
        named.into_iter().filter_map(|(content, path)| Some(output(content, path?))).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Content {
    Color,
    Linear,
    Depth(Option<f64>),
    Normals,
    Ids,
}

impl Content {
    fn of<'a>(self, frame: &Frame<'a>) -> Pixels<'a> {
        match self {
            Self::Color => Pixels::Color(frame.color),
            Self::Linear => Pixels::Linear(frame.linear),
            Self::Depth(scale) => Pixels::Depth { distances: frame.depth, scale },
            Self::Normals => Pixels::Normals(frame.normals),
            Self::Ids => Pixels::Ids(frame.ids),
        }
    }
}

/// One file, or one for each frame.
#[derive(Clone, Debug)]
pub(super) struct Output {
    pub content: Content,
    pub format: FileFormat,
    /// It may still hold `{frame}`.
    pub path: PathBuf,
    pub is_pattern: bool,
    pub is_numbered: bool,
}

impl Output {
    pub fn for_model(&self, name: &OsStr) -> Self {
        Self { path: replace(&self.path, MODEL, name), ..self.clone() }
    }

    pub fn path_of(&self, frame: u32, frames: u32) -> PathBuf {
        let digits = (frames.saturating_sub(1).max(1).ilog10() as usize + 1).max(4);
        if self.is_numbered {
            replace(&self.path, FRAME, format!("{frame:0digits$}").as_ref())
        } else {
            self.path.clone()
        }
    }

    /// Refuses a name that cannot take so many frames.
    pub fn check_frames(&self, frames: u32) -> Result<(), JobError> {
        let animates = self.content == Content::Color && matches!(self.format, FileFormat::Png | FileFormat::Gif);
        let advice =
            if matches!(self.content, Content::Color | Content::Linear) { ", or use .gif or .png" } else { "" };
        if frames > 1 && !self.is_numbered && !animates {
            return Err(JobError::name(
                &self.path,
                format!("one file cannot hold {frames} frames; put {FRAME} in its name{advice}"),
            ));
        }
        Ok(())
    }

    pub fn make_folder(&self, path: &Path) -> Result<(), WriteError> {
        let Some(folder) = path.parent().filter(|_| self.is_pattern) else { return Ok(()) };
        fs::create_dir_all(folder).map_err(|error| WriteError { path: path.into(), problem: error.into() })
    }

    pub fn save(&self, path: &Path, frame: &Frame) -> Result<(), WriteError> {
        self.make_folder(path)?;
        save(path, frame.size[0], frame.size[1], self.content.of(frame))
    }
}

pub(super) fn layers(outputs: &[Output]) -> FrameLayers {
    let mut layers = FrameLayers::default();
    for output in outputs {
        *match output.content {
            Content::Color => &mut layers.color,
            Content::Linear => &mut layers.linear,
            Content::Depth(_) => &mut layers.depth,
            Content::Normals => &mut layers.normals,
            Content::Ids => &mut layers.ids,
        } = true;
    }
    layers
}

pub(super) fn holds(path: &Path, field: &str) -> bool {
    path.to_string_lossy().contains(field)
}

fn replace(path: &Path, field: &str, value: &OsStr) -> PathBuf {
    let replaced = |part: &OsStr| match part.to_str() {
        Some(text) => text.split(field).map(OsStr::new).collect::<Vec<_>>().join(value),
        None => OsString::from(part),
    };
    path.iter().map(replaced).collect()
}
