//! The model formats, and how a file's is told. A new format is a module and a row.

use std::io::Read;
use std::path::Path;

use super::paths::has_extension;
use super::reading::{Context, Head, LFS_POINTER, LoadError, Resolver, Sniff, limits};
use super::{gltf, obj, ply, stl, threemf};
use crate::scene::Scene;

/// The paths that a model of this name gives for other files, used or not. A broken model has its list too.
type ListReferences = fn(&[u8], &str, &dyn Resolver) -> Vec<String>;

type CanStream = fn(&[u8]) -> bool;
pub(super) type ReadStream = fn(&mut (dyn Read + Send), &mut Context) -> Result<Scene, LoadError>;

pub(super) struct Format {
    extensions: &'static [&'static str],
    /// Whether the bytes are surely of this format. It is told whether the extension is one of the format's.
    has_signature: fn(&[u8], bool) -> bool,
    /// For a file that has no format's signature.
    sniff: fn(&Head) -> Sniff,
    pub read: fn(&[u8], &mut Context) -> Result<Scene, LoadError>,
    /// Whether a large file that starts so can be read without being held, and how. It names no other files.
    stream: Option<(CanStream, ReadStream)>,
    references: Option<ListReferences>,
}

/// In the order of how much of a model each can hold. Where two claim a file the later has it, since a binary STL may
/// begin with another's signature.
static FORMATS: &[Format] = &[
    Format {
        extensions: &["glTF", "GLB"],
        has_signature: gltf::has_signature,
        sniff: gltf::sniff,
        read: gltf::read,
        stream: None,
        references: Some(gltf::references),
    },
    Format {
        extensions: &["3MF"],
        has_signature: threemf::has_signature,
        sniff: |_| Sniff::Unknown,
        read: threemf::read,
        stream: None,
        references: None,
    },
    Format {
        extensions: &["OBJ"],
        has_signature: |_, _| false,
        sniff: obj::sniff,
        read: obj::read,
        stream: None,
        references: Some(obj::references),
    },
    Format {
        extensions: &["PLY"],
        has_signature: ply::has_signature,
        sniff: ply::sniff,
        read: ply::read,
        stream: None,
        references: Some(ply::references),
    },
    Format {
        extensions: &["STL"],
        has_signature: stl::has_signature,
        sniff: stl::sniff,
        read: stl::read,
        stream: Some((stl::can_stream, stl::read_stream)),
        references: None,
    },
];

/// Whether the extension, in any letter case, is that of a format that can be loaded.
pub fn is_model_path(path: impl AsRef<Path>) -> bool {
    rank_by_extension(path.as_ref()).is_some()
}

/// The row of the format that the extension names.
pub(super) fn rank_by_extension(path: &Path) -> Option<usize> {
    FORMATS.iter().position(|format| has_extension(path, format.extensions))
}

/// Whether a model of this name may name other files.
pub(crate) fn may_have_references(path: &Path) -> bool {
    rank_by_extension(path).is_none_or(|row| FORMATS[row].references.is_some())
}

/// The formats as a message lists them: `glTF, GLB or OBJ`.
pub(crate) fn format_names() -> String {
    let mut names: Vec<_> = FORMATS.iter().flat_map(|format| format.extensions).copied().collect();
    let last = names.pop().unwrap_or_default();
    format!("{} or {last}", names.join(", "))
}

/// A signature outranks the extension, which outranks a guess from the content.
pub(super) fn format_of(bytes: &[u8], name: &Path) -> Result<&'static Format, String> {
    let is_named = |format: &Format| has_extension(name, format.extensions);
    if let Some(format) = FORMATS.iter().rfind(|format| (format.has_signature)(bytes, is_named(format))) {
        return Ok(format);
    }
    let head = Head::new(bytes, name);
    if let Some(reason) = what_it_is_instead(&head) {
        return Err(reason.into());
    }
    let judged: Vec<_> = FORMATS.iter().map(|format| (format, (format.sniff)(&head))).collect();
    let judged_as = |wanted| judged.iter().rfind(|(_, sniff)| *sniff == wanted);
    let named = judged.iter().find(|(format, _)| is_named(format));
    match judged_as(Sniff::Sure).or(named).or(judged_as(Sniff::Likely)) {
        Some((_, Sniff::Refused(reason))) => Err(reason.to_string()),
        Some((format, _)) => Ok(format),
        None => Err(format!("this is not a {} model", format_names())),
    }
}

/// The reader for a file with these first [`Head::BYTES`], if it can take the file as a stream.
pub(super) fn stream_reader(head: &[u8], name: &Path) -> Option<ReadStream> {
    let (can_stream, read) = format_of(head, name).ok()?.stream?;
    can_stream(head).then_some(read)
}

/// The things that people often have in a model's place.
fn what_it_is_instead(head: &Head) -> Option<&'static str> {
    let Head { bytes, text, .. } = head;
    let is_page = head.starts_with_any(&["<!doctype html", "<html", "<head", "<body"]);
    if text.is_empty() && bytes.len() < Head::BYTES {
        Some("the file is empty")
    } else if text.starts_with(LFS_POINTER) {
        Some("this is a Git LFS pointer, not the model; fetch the model with `git lfs pull`")
    } else if is_page || text.starts_with('<') && text.contains("<html") {
        Some("this is a web page, not a model; download the raw file")
    } else if bytes.starts_with(b"\x1f\x8b\x08") {
        Some("this file is compressed with gzip; decompress it first")
    } else if bytes.starts_with(b"LASF") && !stl::holds_facets(bytes, false) {
        Some("this is a LAS or LAZ point cloud, which cannot be read; convert it to PLY")
    } else {
        None
    }
}

/// Each path that a model gives for another file, once. Material libraries are fetched for the paths in them.
pub(super) fn references(bytes: &[u8], name: &str, files: &dyn Resolver) -> Vec<String> {
    let list = format_of(bytes, name.as_ref()).ok().and_then(|format| format.references);
    let mut paths = list.map(|list| list(bytes, name, files)).unwrap_or_default();
    paths.retain(|path| limits::PATH_BYTES.check(path.len()).is_ok());
    paths.sort_unstable();
    paths.dedup();
    paths
}
