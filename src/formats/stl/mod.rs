//! STL, binary and text. Stored normals are ignored.

mod binary;
mod colors;
mod evidence;
mod solids;

use std::io::Read;

use binary::bytes_after_facets;
pub(super) use evidence::{has_signature, holds_facets, sniff};
use glam::{DVec3, Vec3};

use super::LoadError;
use super::meshes::{Built, Draft, text};
use super::reading::Context;
use crate::scene::weld::Distinct;
use crate::scene::{Primitive, Scene};

pub(super) fn read(bytes: &[u8], context: &mut Context) -> Result<Scene, LoadError> {
    let mut scene = Scene { up: DVec3::Z, ..Scene::default() };
    if bytes_after_facets(bytes) == Some(0) {
        binary::read(bytes, &mut scene, context)?;
        return Ok(scene);
    }
    let text = text::decode(bytes);
    if is_text(&text) {
        return read_stream(&mut &*text, context);
    }
    binary::read(bytes, &mut scene, context)?;
    Ok(scene)
}

/// Binary headers often begin with "solid", so what follows decides: a count and a facet hold control bytes.
fn is_text(bytes: &[u8]) -> bool {
    bytes.iter().skip(80).take(54).all(|&byte| byte >= b' ' || byte.is_ascii_whitespace())
}

/// Whether a file that starts so is text that needs no decoding.
pub(super) fn can_stream(head: &[u8]) -> bool {
    head.is_ascii() && is_text(head)
}

pub(super) fn read_stream(text: &mut (dyn Read + Send), context: &mut Context) -> Result<Scene, LoadError> {
    let mut scene = Scene { up: DVec3::Z, ..Scene::default() };
    solids::read(text, &mut scene, context)?;
    Ok(scene)
}

/// Builds a solid from its distinct positions, which are relative to `origin`, and the colours in `paint`.
fn build(origin: DVec3, corners: Distinct<3>, paint: Draft) -> Result<Built, String> {
    let positions: Vec<Vec3> = bytemuck::cast_vec(corners.keys);
    let primitive = Primitive { positions, indices: Some(corners.ids), ..paint.primitive };
    let mut built = Built::at(origin);
    built.add(Draft { primitive, is_welded: true, ..paint })?;
    Ok(built)
}
