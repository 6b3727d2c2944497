//! Generated scenes, each of which loads one part of the pipeline.

use std::f32::consts::TAU;

use fastrand::Rng;
use rastrum::image::{Rgba, RgbaImage};
use rastrum::prelude::*;
use rastrum::render::{Lighting, Look, Shading, ToneMap};
use rastrum::scene::{AlphaMode, Material, Primitive, PrimitiveKind, Scene, TextureRef, shapes};

pub const SIZE: [u32; 2] = [1920, 1080];

pub struct Workload {
    pub name: &'static str,
    pub build: fn() -> Scene,
    pub shading: Shading,
    pub samples: Samples,
    eye: DVec3,
}

const fn workload(name: &'static str, build: fn() -> Scene, shading: Shading, eye: [f64; 3]) -> Workload {
    Workload { name, build, shading, samples: Samples::One, eye: DVec3::from_array(eye) }
}

pub const WORKLOADS: [Workload; 11] = [
    workload("ring-70k", || painted(ring(350, 100)), Shading::Lambert, [0.0, 2.0, 3.0]),
    Workload {
        samples: Samples::Four,
        ..workload("ring-70k-4x", || painted(ring(350, 100)), Shading::Lambert, [0.0, 2.0, 3.0])
    },
    workload("ring-1m", || painted(ring(1250, 400)), Shading::Lambert, [0.0, 2.0, 3.0]),
    workload("ring-1m-shuffled", || painted(shuffled(ring(1250, 400))), Shading::Lambert, [0.0, 2.0, 3.0]),
    workload(
        "boxes",
        || scattered(20_000, 1, shapes::cube(0.06), Material::default()),
        Shading::Lambert,
        [0.0, 1.0, 5.0],
    ),
    workload(
        "draws",
        || scattered(1, 5_000, shapes::cube(0.1), Material::default()),
        Shading::Lambert,
        [0.0, 1.0, 5.0],
    ),
    workload(
        "pins",
        || scattered(400, 1, shapes::cylinder(0.03, 2.0, 48), Material::default()),
        Shading::Lambert,
        [0.0, 1.0, 5.0],
    ),
    workload("ground", || layers(1, AlphaMode::Opaque), Shading::Unlit, [0.0, 1.0, 2.0]),
    workload("veils", || layers(6, AlphaMode::Blend), Shading::Unlit, [0.0, 4.0, 1.0]),
    workload("leaves", leaves, Shading::Lambert, [0.0, 1.0, 5.0]),
    workload("dust", || painted(dust(ring(2000, 500))), Shading::Unlit, [0.0, 2.0, 3.0]),
];

impl Workload {
    /// The camera for one of `frames` steps around the scene.
    pub fn camera(&self, frame: usize, frames: usize) -> Camera {
        let projection = Projection::Perspective { fov_y_radians: 45f64.to_radians() };
        let camera = Camera::look_at(self.eye, DVec3::ZERO, DVec3::Y, projection).unwrap();
        let turn = std::f64::consts::TAU * frame as f64 / frames as f64;
        camera.with_clip_planes(Some(0.1), Some(100.0)).unwrap().orbited(DVec3::ZERO, DVec3::Y, turn)
    }

    pub fn look(&self) -> Look {
        Look {
            shading: self.shading,
            lighting: Lighting::Headlight,
            tone_map: ToneMap::None,
            point_size: 1.0,
            background: Vec4::W,
            ..Look::default()
        }
    }
}

/// A rippled ring, which hides parts of itself.
pub fn ring(along: u32, around: u32) -> Primitive {
    let mut ring = shapes::torus(1.1, 0.45, along, around);
    for ((position, normal), uv) in ring.positions.iter_mut().zip(&ring.normals).zip(&ring.uv_sets[0]) {
        *position += *normal * 0.02 * libm::sinf(TAU * (24.0 * uv.x + 5.0 * uv.y));
    }
    ring
}

fn shuffled(mut primitive: Primitive) -> Primitive {
    Rng::with_seed(1).shuffle(primitive.indices.as_mut().unwrap().as_chunks_mut::<3>().0);
    primitive
}

fn dust(Primitive { positions, normals, .. }: Primitive) -> Primitive {
    let colors = normals.iter().map(|normal| (normal * 0.5 + 0.5).extend(1.0)).collect();
    Primitive { kind: PrimitiveKind::Points, positions, colors, ..Primitive::default() }
}

fn painted(primitive: Primitive) -> Scene {
    let mut scene = Scene::default();
    let material =
        scene.add_material(Material { double_sided: false, ..Material::from_color(Vec4::new(0.8, 0.6, 0.3, 1.0)) });
    let mesh = scene.add_mesh(Primitive { material: Some(material), ..primitive });
    scene.place(mesh, DMat4::IDENTITY);
    scene
}

/// `meshes` separate meshes, each placed `copies` times at random.
fn scattered(copies: usize, meshes: usize, primitive: Primitive, material: Material) -> Scene {
    let (mut scene, mut random) = (Scene::default(), Rng::with_seed(2));
    let mut vector = || DVec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0;
    let material = scene.add_material(Material { double_sided: material.alpha_mode != AlphaMode::Opaque, ..material });
    for _ in 0..meshes {
        let mesh = scene.add_mesh(Primitive { material: Some(material), ..primitive.clone() });
        for _ in 0..copies {
            let rotation = DQuat::from_scaled_axis(vector() * 3.0);
            scene.place(mesh, DMat4::from_rotation_translation(rotation, vector() * DVec3::new(2.0, 1.0, 2.0)));
        }
    }
    scene
}

fn leaves() -> Scene {
    let material =
        Material { base_color_map: Some(TextureRef::new(0)), alpha_mode: AlphaMode::Mask(0.5), ..Material::default() };
    let mut scene = scattered(4000, 1, shapes::plane(0.25, 0.25), material);
    scene.add_image(waves(250, 0));
    scene
}

/// Wide textured planes, the lowest first.
fn layers(count: u32, alpha_mode: AlphaMode) -> Scene {
    let (mut scene, mut plane) = (Scene::default(), shapes::plane(60.0, 60.0));
    plane.uv_sets[0].iter_mut().for_each(|uv| *uv *= 15.0);
    for layer in 0..count {
        let map = TextureRef::new(scene.add_image(waves(1000, layer)));
        let material = scene.add_material(Material { base_color_map: Some(map), alpha_mode, ..Material::default() });
        let mesh = scene.add_mesh(Primitive { material: Some(material), ..plane.clone() });
        scene.place(mesh, DMat4::from_translation(DVec3::Y * 0.1 * f64::from(layer)));
    }
    scene
}

/// A picture that tiles, with detail in every channel and no pixel wholly opaque.
pub fn waves(side: u32, seed: u32) -> RgbaImage {
    RgbaImage::from_fn(side, side, |x, y| {
        Rgba([1, 2, 3, 4].map(|channel| {
            let wave = |across: u32, down: u32| libm::sinf(TAU * ((across * x + down * y) % side) as f32 / side as f32);
            (128.0 + 70.0 * wave(channel + seed, 5 - channel) + 40.0 * wave(17, 11 * channel)) as u8
        }))
    })
}
