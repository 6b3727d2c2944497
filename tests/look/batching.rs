//! Small meshes that are drawn together give the bits of a draw for each.

use fastrand::Rng;
use rastrum::prelude::*;
use rastrum::render::{Edges, FrameLayers, Look, PreparedScene, Raster, Renderer};
use rastrum::scene::{AlphaMode, Material, Primitive, Scene, shapes};

use crate::support::*;

/// Runs of meshes with one material each, of which some coincide and some are mirrored.
fn heap() -> Scene {
    let (mut scene, mut random) = (Scene::default(), Rng::with_seed(3));
    let base_color_map = map(&mut scene, &[[255, 0, 0, 255], [0, 255, 0, 40]]);
    let modes = [AlphaMode::Opaque, AlphaMode::Mask(0.5), AlphaMode::Blend];
    for (alpha_mode, transmission) in modes.map(|mode| (mode, 0.0)).into_iter().chain([(AlphaMode::Opaque, 0.8)]) {
        let material = Material { base_color_map, alpha_mode, transmission, ..Material::default() };
        let material = Some(scene.add_material(material));
        for index in 0..40 {
            let mut shape = if random.bool() { shapes::cube(0.3) } else { shapes::cylinder(0.1, 0.4, 20) };
            shape.colors =
                vec![Vec4::new(random.f32(), 1.0, 1.0, if index < 30 { 1.0 } else { 0.8 }); shape.positions.len()];
            let [x, y] = [(); 2].map(|()| f64::from(random.i8(-3..=3)) / 4.0);
            let mirror = DMat4::from_scale(DVec3::new(if index < 10 { -1.0 } else { 1.0 }, 1.0, 1.0));
            let mesh = scene.add_mesh(Primitive { material, ..shape });
            scene.place(mesh, moved(x, y, 0.0) * mirror);
        }
    }
    scene
}

#[test]
fn a_scene_that_is_prepared_for_many_frames_looks_as_one_that_is_drawn_once() {
    let camera = flat_camera(DVec3::new(1.0, 2.0, 5.0), 2.5);
    let layers = FrameLayers { color: true, depth: true, normals: true, ids: true, linear: false };
    for look in [Look { shadows: true, ..Look::default() }, Look { edges: Edges::Creases, ..Look::default() }] {
        let [once, often] = [1, 100].map(|frames| {
            let mut scene = PreparedScene::new(heap(), frames).unwrap();
            let mut renderer = Renderer::new(Raster { size: [96, 80], ..Raster::default() }).unwrap();
            if frames > 1 {
                scene.prepare_for(&look, [96, 80]).unwrap();
            }
            let part = scene.models().next().unwrap().0.part(15);
            scene.set_pose(part, moved(0.1, 0.0, 1.0)).unwrap();
            let frame = renderer.draw(&scene, &camera, &look, layers).unwrap();
            (frame.color.to_vec(), frame.depth.to_vec(), frame.normals.to_vec(), frame.ids.to_vec())
        });
        assert!(once == often);
        assert!(once.3.iter().collect::<std::collections::HashSet<_>>().len() > 40);
    }
}
