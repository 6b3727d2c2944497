//! The hierarchy, scenes, instances, parts, cameras and lights.

use std::f64::consts::FRAC_1_SQRT_2;

use rastrum::glam::{DMat4, DVec3, Vec3};
use rastrum::scene::{Lens, LightKind, Scene};
use serde_json::{Value, json};

use crate::fixture::*;

/// A quarter turn about Y, which takes -Z to -X.
const TURN: [f64; 4] = [0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2];

fn with_nodes(nodes: Value, roots: Value) -> Gltf {
    Gltf::triangle().with("/nodes", nodes).with("/scenes/0/nodes", roots)
}

fn origins(scene: &Scene) -> Vec<DVec3> {
    scene.pose(None).placements.iter().map(|placement| placement.world_from_local.w_axis.truncate()).collect()
}

#[test]
fn a_child_follows_a_later_parent_far_from_the_origin() {
    let far = DMat4::from_translation(DVec3::new(5_400_000.81, 0.0, 0.0)).to_cols_array();
    let child = json!({"mesh": 0, "translation": [0, 0, 1], "rotation": TURN, "scale": [2, -3, 1]});
    let scene = with_nodes(json!([child, {"children": [0], "matrix": far}]), json!([1])).scene();
    let x = 5_400_000.81;
    assert_near(&world_corners(&scene, &scene.pose(None)), &[[x, 0.0, 1.0], [x, 0.0, -1.0], [x, -3.0, 1.0]]);
}

#[test]
fn only_the_chosen_scene_is_drawn() {
    let nodes = json!([
        {"mesh": 0, "translation": [1, 0, 0]},
        {"mesh": 0, "translation": [2, 0, 0], "children": [2]},
        {"extensions": {"KHR_node_visibility": {"visible": false}}, "children": [3]},
        {"mesh": 0},
    ]);
    let gltf = with_nodes(nodes, json!([])).with("/scenes", json!([{"nodes": [0]}, {"nodes": [1, 1]}]));
    assert_near(&origins(&gltf.scene()), &[[1.0, 0.0, 0.0]]);
    assert_near(&origins(&gltf.clone().with("/scene", json!(1)).scene()), &[[2.0, 0.0, 0.0]]);
    assert_eq!(origins(&gltf.with("/scenes", json!([])).scene()).len(), 2);
}

#[test]
fn a_long_chain_needs_no_recursion() {
    let mut nodes: Vec<_> = (1..=50_000).map(|next| json!({"children": [next], "translation": [1, 0, 0]})).collect();
    nodes.push(json!({"mesh": 0}));
    assert_near(&origins(&with_nodes(nodes.into(), json!([0])).scene()), &[[50_000.0, 0.0, 0.0]]);
}

#[test]
fn parts_follow_the_file_and_each_instance_is_one() {
    let mut gltf = with_nodes(json!([{"mesh": 0, "name": "many", "scale": [2, 2, 2]}, {"mesh": 0}]), json!([1, 0]));
    let translation = gltf.accessor("VEC3", FLOAT, &[Vec3::X, Vec3::Y]);
    gltf.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": translation}}});
    let scene = gltf.with("/meshes/0/name", json!("lone")).scene();
    assert!(scene.parts.iter().map(|part| &part.name).eq(["many", "many", "lone"]));
    assert!(scene.pose(None).placements.iter().map(|placement| placement.part).eq([2, 0, 1]));
    assert_near(&origins(&scene), &[[0.0; 3], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0]]);
    assert_eq!(scene.counts().triangles, 3);
}

#[test]
fn cameras_and_lights_are_placed_without_their_scale() {
    let rig = json!({
        "name": "rig", "camera": 1, "extensions": {"KHR_lights_punctual": {"light": 0}},
        "translation": [1, 2, 3], "rotation": TURN, "scale": [5, 6, 7],
    });
    let cameras = json!([
        {"perspective": {"yfov": 0.5, "znear": 0.25}},
        {"orthographic": {"xmag": 2, "ymag": 1, "znear": 0, "zfar": 9}},
    ]);
    let lights = json!({"KHR_lights_punctual": {"lights": [{"type": "spot", "spot": {"outerConeAngle": 0.5}}]}});
    let scene = with_nodes(json!([{"mesh": 0}, rig]), json!([0, 1]))
        .with("/cameras", cameras)
        .with("/extensions", lights)
        .scene();
    assert_eq!(scene.cameras[0].lens, Lens::Perspective { fov_y_radians: 0.5, aspect: None, near: 0.25, far: None });
    assert_eq!(scene.cameras[1].lens, Lens::Orthographic { width: 4.0, height: 2.0, near: 0.0, far: 9.0 });
    assert_eq!(rastrum::job::summary::Summary::new(&scene).cameras[1].name, "rig");
    assert_eq!(scene.lights[0].kind, LightKind::Spot { inner_radians: 0.0, outer_radians: 0.5 });

    let pose = scene.pose(None);
    let seen = pose.cameras[0].world_from_camera.transform_point3(DVec3::new(1.0, 1.0, -1.0));
    assert_near(
        &[seen, pose.lights[0].position, pose.lights[0].direction],
        &[[0.0, 3.0, 2.0], [1.0, 2.0, 3.0], [-1.0, 0.0, 0.0]],
    );
}
