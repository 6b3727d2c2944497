//! Broken and oversized files: each is refused with its cause and its place.

use rastrum::glam::Vec3;
use serde_json::json;

use crate::fixture::*;

#[test]
fn a_wrong_value_is_named() {
    let cases = [
        ("/asset/version", json!("1.0"), "glTF 1.0"),
        ("/asset/minVersion", json!("2.1"), "reader of glTF 2.1"),
        ("/extensionsRequired", json!(["VENDOR_thing"]), "requires VENDOR_thing"),
        ("/scene", json!(4), "uses scene 4, but only 1 exist"),
        ("/scenes/0/nodes", json!([3]), "scenes[0]: uses node 3"),
        ("/scenes/0/nodes", json!([]), "nothing to draw"),
        ("/nodes/0/children", json!([0]), "nodes[0]: its ancestors form a cycle"),
        ("/nodes", json!([{"children": [2]}, {"children": [2]}, {"mesh": 0}]), "also a child of nodes[0]"),
        ("/nodes/0/mesh", json!(1), "nodes[0]: uses mesh 1"),
        ("/nodes/0/mesh", json!(-1), "-1.0 is not a valid index"),
        ("/nodes/0/camera", json!(0), "uses camera 0"),
        ("/meshes/0/primitives/0/material", json!(0), "meshes[0].primitives[0]: uses material 0"),
        ("/meshes/0/primitives/0/mode", json!(7), "mode 7 is unknown"),
        ("/meshes/0/primitives/0/attributes", json!({}), "has no POSITION"),
        ("/accessors/0/type", json!("VEC2"), "POSITION: accessors[0]: has 2 components, not 3"),
        ("/accessors/0/count", json!(6), "needs 72 bytes from byte 0 of bufferViews[0], which has 36"),
        ("/accessors/0/count", json!(4_000_000_000u64), "vertices is past the limit"),
        (
            "/accessors",
            json!([{"type": "VEC3", "componentType": FLOAT, "count": 30_000_000}]),
            "no buffer view is past",
        ),
        ("/bufferViews/0/byteOffset", json!(4), "buffers[0], which ends at byte 36"),
        ("/bufferViews/0/byteStride", json!(4), "overlap"),
    ];
    for (pointer, value, words) in cases {
        let error = Gltf::triangle().with(pointer, value).load().unwrap_err();
        assert_says(&error, "a.glb: ");
        assert_says(&error, words);
    }
}

#[test]
fn vertices_and_joints_must_exist() {
    let mut gltf = Gltf::triangle();
    gltf.attribute("NORMAL", "VEC3", FLOAT, &[Vec3::Z; 2]);
    assert_says(&gltf.load().unwrap_err(), "NORMAL: accessors[1]: has 2 elements where 3 are needed");
    gltf.indices(&[0, 1, 3]);
    assert_says(&gltf.load().unwrap_err(), "uses vertex 3, but only 3 exist");
    assert_says(&crate::animation::skinned().with("/skins/0/joints", json!([1])).load().unwrap_err(), "uses joint 1");
    assert_says(&Gltf::with_positions(&[Vec3::NAN; 3]).load().unwrap_err(), "has no finite position");
}

#[test]
fn small_files_cannot_expand_without_bound() {
    let mut gltf = Gltf::triangle();
    let zeros = gltf.add("accessors", json!({"type": "VEC3", "componentType": FLOAT, "count": 9_000_000}));
    let repeated = vec![json!({"attributes": {"POSITION": zeros}}); 50];
    assert_says(&gltf.clone().with("/meshes/0/primitives", repeated.into()).load().unwrap_err(), "past the limit");
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": zeros}}});
    assert_says(&gltf.with("/nodes/0/extensions", instancing).load().unwrap_err(), "instances is past the limit");
}

#[test]
fn bad_json_gives_its_line_and_a_cut_glb_its_offset() {
    assert_says(&load(b"{\n\"asset\": {},\n\"nodes\": [1 2]}", "a.gltf").unwrap_err(), "a.gltf:3: not valid glTF");
    assert_says(&load(br#"{"nodes": {"a": {}}, "asset": {"version": "1.0"}}"#, "a.gltf").unwrap_err(), "glTF 1.0");
    let glb = Gltf::triangle().glb();
    for length in 4..glb.len() {
        assert_says(
            &load(&glb[..length], "a.glb").unwrap_err(),
            &format!("a.glb: byte {length}: the file is cut short"),
        );
    }
}

#[test]
fn only_extensions_that_may_show_are_warned_of() {
    let used = json!(["EXT_lights_ies", "KHR_xmp_json_ld", "KHR_materials_ior"]);
    let warnings = Gltf::triangle().with("/extensionsUsed", used).load().unwrap().warnings;
    assert_eq!(warnings.len(), 1);
    assert_says(&warnings[0], "EXT_lights_ies is ignored");
}

#[test]
fn gltf_1_is_named_however_it_gives_its_version() {
    for file in [
        &br#"{"meshes": {"a": {}}, "asset": {"generator": "old"}}"#[..],
        br#"{"nodes": {"a": {}}}"#,
        br#"{"nodes": {"a": {}}, "asset": {"version": 1}}"#,
        b"glTF\x01\0\0\0\x16\0\0\0\x02\0\0\0\0\0\0\0{}",
    ] {
        assert_says(&load(file, "a.gltf").unwrap_err(), "this is glTF 1.0");
    }
    assert_says(&load(br#"{"nodes": {}, "asset": {"version": "2.0"}}"#, "a.gltf").unwrap_err(), "not valid glTF");
}
