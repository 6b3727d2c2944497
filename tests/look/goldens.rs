//! A picture of each feature, which every instruction set and thread count must draw exactly.

use std::sync::Arc;

use rastrum::golden;
use rastrum::image::{Rgba, Rgba32FImage, RgbaImage};
use rastrum::prelude::*;
use rastrum::render::{Edges, Environment, Lighting, Look, PreparedScene, Shading, ToneMap};
use rastrum::scene::{LightKind, Material, Scene, TextureRef, shapes};
use rastrum::simd::InstructionSet;

use crate::support::*;

/// Draws from a three-quarter view that is fitted to the scene.
fn check(name: &str, scene: Scene, look: &Look) {
    let bounds = scene.pose(None).bounds(&scene).unwrap();
    let (centre, size) = ((bounds.min + bounds.max) / 2.0, bounds.min.distance(bounds.max));
    let eye = centre + DVec3::new(0.35, 0.6, 1.25) * size;
    let camera = Camera::look_at(eye, centre, DVec3::Y, Projection::Perspective { fov_y_radians: 0.42 }).unwrap();
    let scene = Arc::new(scene);
    for threads in [1, 2, 5] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let prepared = PreparedScene::new(scene.clone(), threads * threads).unwrap();
            for instruction_set in InstructionSet::available() {
                let mut frame = Framebuffer::new(192, 120).unwrap().with_samples(Samples::Four);
                frame.tuning.instruction_set = instruction_set;
                prepared.draw(&camera, look, &mut frame).unwrap();
                golden::assert_matches(&format!("look/{name}"), &frame.to_image());
            }
        });
    }
}

fn checkered(scene: &mut Scene) -> Material {
    let image =
        RgbaImage::from_fn(32, 32, |x, y| Rgba(if (x / 4 + y / 4) % 2 == 0 { [240; 4] } else { [40, 90, 170, 255] }));
    Material { base_color_map: Some(TextureRef::new(scene.add_image(image))), ..Material::default() }
}

/// A checkered cube, a gold ball and a red ring, resting at y = 0.
fn still_life() -> Scene {
    let mut scene = Scene::default();
    let checks = checkered(&mut scene);
    add(&mut scene, shapes::cube(1.4), checks, moved(-1.7, 0.7, 0.0));
    let gold = Material { metallic: 1.0, roughness: 0.2, ..painted(1.0, 0.75, 0.35) };
    add(&mut scene, shapes::sphere(0.8, 48, 24), gold, moved(0.0, 0.8, 0.0));
    add(
        &mut scene,
        shapes::torus(0.6, 0.25, 48, 24),
        Material { roughness: 0.3, ..painted(0.7, 0.05, 0.04) },
        moved(1.6, 0.25, 0.4),
    );
    scene
}

fn on_a_table() -> Scene {
    let mut scene = still_life();
    add(&mut scene, shapes::plane(5.6, 3.0), painted(0.7, 0.7, 0.7), DMat4::IDENTITY);
    scene
}

/// Three balls whose material changes from left to right.
fn balls(material: impl Fn(f32) -> Material) -> Scene {
    let mut scene = Scene::default();
    for share in [0.0, 0.5, 1.0] {
        add(&mut scene, shapes::sphere(1.0, 48, 24), material(share), moved(f64::from(share) * 4.2 - 2.1, 0.0, 0.0));
    }
    scene
}

fn check_shadings(name: &str, scene: &Scene) {
    for (suffix, shading) in [("unlit", Shading::Unlit), ("lambert", Shading::Lambert), ("pbr", Shading::Pbr)] {
        check(&format!("{name}_{suffix}"), scene.clone(), &Look { shading, ..Look::default() });
    }
}

#[test]
fn shadings_of_shapes() {
    check_shadings("shapes", &still_life());
    check("shapes_normals", still_life(), &Look { shading: Shading::Normals, ..Look::default() });
}

#[test]
#[cfg(feature = "formats")]
fn shadings_of_the_sample() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/models/sample.glb");
    check_shadings("sample", &rastrum::formats::load(path, &Default::default()).unwrap().scene);
}

#[test]
fn headlight() {
    check("headlight_pbr", still_life(), &raw(Lighting::Headlight));
    check("headlight_lambert", still_life(), &Look { shading: Shading::Lambert, ..raw(Lighting::Headlight) });
}

#[test]
fn lamps() {
    let mut scene = on_a_table();
    add_light(&mut scene, LightKind::Spot { inner_radians: 0.3, outer_radians: 0.5 }, 90.0, DVec3::new(2.0, 4.0, 2.0));
    add_light(&mut scene, LightKind::Point, 6.0, DVec3::new(-1.5, 0.8, 1.8)).color = Vec3::new(1.0, 0.5, 0.1);
    add_light(&mut scene, LightKind::Directional, 0.5, DVec3::new(-1.0, 1.0, 1.0)).color = Vec3::new(0.4, 0.6, 1.0);
    check("lamps", scene, &Look { lighting: Lighting::File, shadows: true, ..Look::default() });
}

#[test]
fn environment() {
    let outdoors = Rgba32FImage::from_fn(128, 64, |x, y| match (x, y) {
        (110..112, 18..20) => Rgba([300.0, 270.0, 220.0, 1.0]),
        (_, ..32) => Rgba([0.1 + y as f32 / 64.0, 0.3 + y as f32 / 80.0, 0.9, 1.0]),
        _ => Rgba(if (x / 4 + y / 4) % 2 == 0 { [0.1, 0.25, 0.05, 1.0] } else { [0.3, 0.25, 0.1, 1.0] }),
    });
    let lighting = Lighting::Environment(Environment::new(&outdoors).unwrap());
    let look = Look { lighting, backdrop: true, shadows: true, ..Look::default() };
    check("environment", on_a_table(), &look);
    check(
        "environment_roughness",
        balls(|share| Material { metallic: 1.0, roughness: share * 0.6, ..Material::default() }),
        &look,
    );
}

#[test]
fn material_extensions() {
    let (blue, look) = (Material { roughness: 0.25, ..painted(0.03, 0.08, 0.4) }, Look::default());
    check("ior", balls(|share| Material { ior: 1.0 + 2.0 * share, ..blue.clone() }), &look);
    let specular_color = Vec3::new(8.0, 3.0, 0.0);
    check("specular", balls(|specular| Material { specular, specular_color, ..blue.clone() }), &look);
    check("clearcoat", balls(|clearcoat| Material { clearcoat, roughness: 0.7, ..blue.clone() }), &look);
    let cloth = |share: f32| Material {
        sheen_color: Vec3::ONE,
        sheen_roughness: 0.2 + 0.6 * share,
        roughness: 1.0,
        ..blue.clone()
    };
    check("sheen", balls(cloth), &look);
    let steel = Material { metallic: 1.0, roughness: 0.25, ..painted(0.5, 0.5, 0.5) };
    let mut brushed = balls(|share| Material { anisotropy: 0.7 * share, ..steel.clone() });
    brushed.meshes.iter_mut().for_each(|mesh| mesh.primitives[0].generate_tangents(0));
    check("anisotropy", brushed, &look);
    let film = |share: f32| Material {
        iridescence: 1.0,
        iridescence_ior: 1.8,
        iridescence_thickness: [150.0 + 200.0 * share; 2],
        ..steel.clone()
    };
    check("iridescence", balls(film), &look);
    check(
        "emission",
        balls(|share| Material { emissive: Vec3::new(4.0, 1.0, 0.2) * share * share, ..blue.clone() }),
        &look,
    );
}

#[test]
fn transparency() {
    let glass = |share: f32| Material {
        transmission: 1.0,
        roughness: 0.1,
        ..painted(1.0 - share * 0.7, 1.0, 1.0 - share * 0.5)
    };
    let veil = |share: f32| Material::from_color(Vec4::new(0.8, 0.2, 0.1, 0.1 + 0.5 * share));
    let solid = |share: f32| Material {
        transmission: 1.0,
        roughness: (share - 0.5).max(0.0),
        thickness: 1.0,
        dispersion: share * 4.0,
        attenuation_color: Vec3::new(0.9, 1.0 - share * 0.5, 0.8 - share * 0.7),
        attenuation_distance: 1.0,
        double_sided: false,
        ..Material::default()
    };
    for (name, mut scene) in [("transmission", balls(glass)), ("refraction", balls(solid)), ("blend", balls(veil))] {
        let checks = checkered(&mut scene);
        add(&mut scene, shapes::plane(6.4, 2.0), checks, moved(0.0, -0.6, 0.0));
        check(name, scene, &Look::default());
    }
}

#[test]
fn tone_mapping() {
    check("aces", still_life(), &Look { tone_map: ToneMap::Aces, ..Look::default() });
    check("exposure", still_life(), &Look { exposure: 3.0, ..Look::default() });
}

#[test]
fn shadows_and_ground() {
    check("shadows", on_a_table(), &Look { shadows: true, ..Look::default() });
    check("ground", still_life(), &Look { ground: true, ..Look::default() });
}

#[test]
fn edges() {
    check("edges", still_life(), &Look { edges: Edges::Creases, ..Look::default() });
    check(
        "wireframe",
        Scene::from_mesh(shapes::torus(1.0, 0.4, 16, 8)),
        &Look { edges: Edges::All, ..Look::default() },
    );
}
