//! Draco and meshopt.
#![cfg(all(feature = "draco", feature = "meshopt"))]

use meshoptimizer_rs::{Workspace, codec};
use rastrum::glam::{Vec3, Vec4};
use serde_json::json;

use crate::fixture::*;

/// A red triangle in Draco's sequential encoding, with nothing entropy-coded.
pub fn draco() -> Gltf {
    let header = b"DRACO\x02\x02\x01\x00\x00\x00";
    let (counts_and_method, face, one_decoder_of_two_attributes) = ([1, 3, 1], [1, 2, 0], [1, 2]);
    // Meaning, data type, components, normalised, id.
    let (position, color, raw_decoders) = ([0, 9, 3, 0, 7], [2, 2, 3, 1, 4], [0, 0]);
    let layout =
        [&counts_and_method[..], &face, &one_decoder_of_two_attributes, &position, &color, &raw_decoders].concat();
    let mut gltf = Gltf::triangle().with("/accessors/0/bufferView", json!(null));
    let view = gltf.view(&[header, &layout[..], bytemuck::cast_slice(&TRIANGLE), &[255, 51, 0].repeat(3)].concat());
    let colors = json!({"type": "VEC3", "componentType": UNSIGNED_BYTE, "normalized": true, "count": 3});
    gltf.primitive()["attributes"]["COLOR_0"] = gltf.add("accessors", colors).into();
    let extension = json!({"bufferView": view, "attributes": {"POSITION": 7, "COLOR_0": 4}});
    gltf.primitive()["extensions"] = json!({"KHR_draco_mesh_compression": extension});
    gltf.with("/extensionsRequired", json!(["KHR_draco_mesh_compression"]))
}

/// A red triangle whose views are all compressed, and whose fallback buffer does not exist.
pub fn meshopt(extension: &str) -> Gltf {
    let workspace = &mut Workspace::default();
    let positions =
        codec::encode_filter_exp(3, 12, 15, bytemuck::cast_slice(&TRIANGLE), codec::ExpMode::Separate, workspace);
    let colors = codec::encode_filter_color(3, 4, 8, &[1.0, 0.2, 0.0, 1.0].repeat(3), workspace);
    let indices = codec::encode_index_sequence(&[1, 2, 0], Default::default(), workspace).unwrap();
    let mut vertices =
        |bytes: Vec<u8>, stride| codec::encode_vertex_buffer(&bytes, 3, stride, Default::default(), workspace);
    let streams = [
        (vertices(positions.unwrap(), 12).unwrap(), 12, "ATTRIBUTES", "EXPONENTIAL"),
        (vertices(colors.unwrap(), 4).unwrap(), 4, "ATTRIBUTES", "COLOR"),
        (indices, 2, "INDICES", "NONE"),
    ];
    let mut gltf = Gltf::with_positions(&[Vec3::ZERO; 3]);
    gltf.attribute("COLOR_0", "VEC4", UNSIGNED_BYTE, &[[0u8; 4]; 3]);
    gltf.indices(&[0; 3]);
    for (view, (bytes, stride, mode, filter)) in streams.into_iter().enumerate() {
        let stored = gltf.view(&bytes);
        let mut compressed = gltf.json["bufferViews"][stored].clone();
        let layout = json!({"byteStride": stride, "count": 3, "mode": mode, "filter": filter});
        compressed.as_object_mut().unwrap().extend(layout.as_object().unwrap().clone());
        gltf.json["bufferViews"][view] =
            json!({"buffer": 1, "byteLength": 3 * stride, "extensions": {extension: compressed}});
    }
    gltf.with("/extensionsRequired", json!([extension]))
}

#[test]
fn compressed_triangles_decode() {
    for gltf in [draco(), meshopt("EXT_meshopt_compression"), meshopt("KHR_meshopt_compression")] {
        let primitive = gltf.loaded_primitive();
        assert_eq!(corners(&primitive), [Vec3::X, Vec3::Y, Vec3::ZERO]);
        assert!(primitive.colors[2].abs_diff_eq(Vec4::new(1.0, 0.2, 0.0, 1.0), 0.01), "{:?}", primitive.colors);
    }
}

#[test]
fn damaged_or_huge_streams_are_refused() {
    assert_says(&draco().with("/bufferViews/1/byteLength", json!(20)).load().unwrap_err(), "Draco data is damaged");
    let changed = |key: &str, value: u64| {
        let pointer = format!("/bufferViews/0/extensions/EXT_meshopt_compression/{key}");
        meshopt("EXT_meshopt_compression").with(&pointer, json!(value)).load().unwrap_err()
    };
    assert_says(&changed("byteLength", 5), "meshopt data is damaged");
    assert_says(&changed("count", 1 << 40), "decompressed bytes is past the limit");
}
