//! Loads fixtures from memory and flattens scenes for comparison.

use std::io::Cursor;

use rastrum::formats::{LoadError, LoadOptions, Loaded, ResolveError, load_bytes};
use rastrum::glam::{DVec3, Vec4, dvec3};
use rastrum::image::{ImageFormat, RgbaImage};
use rastrum::scene::{Primitive, PrimitiveKind, Scene};

use crate::fixtures::Shape;

/// Linear light for the sRGB level 128.
pub const MID_GREY: f32 = 0.215_860_5;
pub const RED: Vec4 = Vec4::new(1.0, 0.0, 0.0, 1.0);
pub const BLUE: Vec4 = Vec4::new(0.0, 0.0, 1.0, 1.0);

/// Two triangles that face +Z and cover 2 by 1.
pub fn tile() -> Shape {
    let points = vec![dvec3(0.0, 0.0, 0.0), dvec3(2.0, 0.0, 0.0), dvec3(2.0, 1.0, 0.0), dvec3(0.0, 1.0, 0.0)];
    Shape { points, triangles: vec![[0, 1, 2], [0, 2, 3]] }
}

pub fn try_load(name: &str, bytes: impl AsRef<[u8]>, files: &[(&str, &[u8])]) -> Result<Loaded, LoadError> {
    let resolver =
        |path: &str| files.iter().find(|file| file.0 == path).map(|file| file.1.to_vec()).ok_or(ResolveError::Missing);
    load_bytes(bytes.as_ref(), name, &resolver, &LoadOptions::default())
}

/// Loads a model that must give no warning.
#[track_caller]
pub fn clean(name: &str, bytes: impl AsRef<[u8]>) -> Scene {
    quiet(try_load(name, bytes, &[]))
}

#[track_caller]
pub fn quiet(result: Result<Loaded, LoadError>) -> Scene {
    let loaded = result.unwrap();
    assert_eq!(loaded.warnings, []);
    loaded.scene
}

/// The scene of a load that must give one warning, which holds `words`.
#[track_caller]
pub fn warned(result: Result<Loaded, LoadError>, words: &str) -> Scene {
    let Loaded { scene, warnings, .. } = result.unwrap();
    assert!(warnings.len() == 1 && warnings[0].to_string().contains(words), "{warnings:?} lacks {words}");
    scene
}

#[track_caller]
pub fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, words: &str) {
    let message = try_load(name, bytes, &[]).map(drop).unwrap_err().to_string();
    assert!(message.starts_with(name) && message.contains(words), "{message:?} lacks {words}");
}

#[track_caller]
pub fn assert_is_tile(scene: &Scene) {
    assert_eq!(triangles(scene), tile().corners().collect::<Vec<_>>());
}

#[track_caller]
pub fn assert_color(found: Vec4, expected: Vec4) {
    assert!(found.abs_diff_eq(expected, 1e-4), "{found} is not {expected}");
}

/// The first primitive.
pub fn first(scene: &Scene) -> &Primitive {
    &scene.meshes[0].primitives[0]
}

/// An attribute's value at each corner.
pub fn at_corners<T: Copy>(primitive: &Primitive, values: &[T]) -> Vec<T> {
    primitive.indices.as_ref().unwrap().iter().map(|&vertex| values[vertex as usize]).collect()
}

pub fn part_names(scene: &Scene) -> Vec<&str> {
    scene.parts.iter().map(|part| &*part.name).collect()
}

/// Every triangle, in world space.
pub fn triangles(scene: &Scene) -> Vec<[DVec3; 3]> {
    let mut corners = Vec::new();
    for node in &scene.nodes {
        for primitive in
            scene.meshes[node.mesh.unwrap()].primitives.iter().filter(|p| p.kind == PrimitiveKind::Triangles)
        {
            let place = |position: rastrum::glam::Vec3| node.transform.matrix().transform_point3(position.as_dvec3());
            corners.extend(at_corners(primitive, &primitive.positions).into_iter().map(place));
        }
    }
    corners.as_chunks().0.to_vec()
}

/// A picture one texel high.
pub fn png(texels: &[[u8; 4]]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbaImage::from_raw(texels.len() as u32, 1, texels.concat())
        .unwrap()
        .write_to(&mut bytes, ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

/// The same text as different editors and systems save it.
pub fn resavings(text: &str) -> Vec<Vec<u8>> {
    let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    vec![
        text.into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.replace('\n', " \t\n\n ").into(),
        text.replace(' ', "\t ").into(),
        text.replace(' ', "\u{a0}").into(),
        text.replace('.', ",").into(),
        text.to_uppercase().into(),
        text.trim_end().into(),
        format!("\u{feff}{text}").into(),
        format!("\n{text}\x1a").into(),
        units().flat_map(u16::to_le_bytes).collect(),
        units().flat_map(u16::to_be_bytes).collect(),
    ]
}
