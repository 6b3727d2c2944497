//! Scenes that mix every kind of surface, so that each draw finds the working memory as another kind left it.

use rastrum::prelude::*;
use rastrum::render::{Edges, FrameLayers, Look, Named, PreparedScene, Raster, Renderer, Shading};
use rastrum::scene::{AlphaMode, Material, Scene, shapes};

use crate::support::*;

fn rings(random: &mut fastrand::Rng) -> Scene {
    let mut scene = Scene::default();
    for _ in 0..random.u32(2..7) {
        let texels = [0; 3].map(|_| random.u32(..).to_le_bytes());
        let material = Material {
            base_color_map: map(&mut scene, &texels).filter(|_| random.bool()),
            alpha_mode: [AlphaMode::Opaque, AlphaMode::Mask(0.4), AlphaMode::Blend, AlphaMode::Blend]
                [random.usize(..4)],
            transmission: f32::from(random.u8(..6) == 0),
            double_sided: random.bool(),
            ..Material::from_color(Vec4::ONE.with_w(if random.bool() { 0.6 } else { 1.0 }))
        };
        let ring = shapes::torus(1.0, 0.1 + 0.4 * random.f32(), random.u32(3..40), random.u32(3..12));
        add(&mut scene, ring, material, DMat4::from_rotation_x(3.0 * random.f64()));
    }
    scene
}

#[test]
fn a_frame_does_not_depend_on_what_was_drawn_before() {
    let (mut random, mut used) = (fastrand::Rng::with_seed(1), Renderer::new(Raster::default()).unwrap());
    let layers = FrameLayers { depth: true, ids: true, ..FrameLayers::COLOR };
    for round in 0..60 {
        let scene = PreparedScene::new(rings(&mut random), [1, 100][round % 2]).unwrap();
        let look = Look {
            shading: random.choice(Shading::NAMES).unwrap().1,
            edges: if round % 5 == 0 { Edges::Creases } else { Edges::None },
            shadows: round % 9 == 0,
            ..Look::default()
        };
        let samples = random.choice(Samples::NAMES).unwrap().1;
        let raster = Raster { size: [random.u32(1..300), random.u32(1..200)], samples, supersample: 1 };
        let (camera, mut fresh) = (flat_camera(DVec3::new(2.0, 1.0, 4.0), 2.5), Renderer::new(raster).unwrap());
        used.set_raster(raster).unwrap();
        let [a, b] = [&mut used, &mut fresh].map(|renderer| renderer.draw(&scene, &camera, &look, layers).unwrap());
        assert!((a.color, a.depth, a.ids) == (b.color, b.depth, b.ids), "round {round}");
    }
}
