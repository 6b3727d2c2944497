//! Ambient occlusion, against form factors worked out by hand.

use rastrum::prelude::*;
use rastrum::render::{Lighting, Look, Shading};
use rastrum::scene::{Material, Scene, shapes};

use crate::support::*;

fn look(occlusion: f32) -> Look {
    Look { occlusion, shading: Shading::Lambert, ..raw(Lighting::Environment(FURNACE.clone())) }
}

/// A white wall, and for negative x, a step that stands 0.2 out from it.
fn stepped(step: Material, floor: impl FnOnce(&mut Scene) -> Material) -> Scene {
    let mut scene = Scene::default();
    let floor = floor(&mut scene);
    add_wall(&mut scene, floor, 0.0);
    add(&mut scene, shapes::cube(4.0), step, moved(-2.0, 0.0, -1.8));
    scene
}

fn beside_the_step(scene: Scene, look: &Look, x: f64) -> f32 {
    Linear::new(scene, &front(), look, 192).showing(&front(), DVec3::X * x).x
}

#[test]
fn a_long_step_hides_its_form_factor_and_gives_back_its_albedo() {
    let seen =
        |albedo, x| beside_the_step(stepped(painted(albedo, albedo, albedo), |_| Material::default()), &look(1.0), x);
    for x in [0.03f32, 0.1, 0.2, 0.8] {
        let hidden = (1.0 - x / (x * x + 0.04).sqrt()) / 2.0;
        let [black, grey, white] = [0.0, 0.5, 1.0].map(|albedo| seen(albedo, x.into()));
        assert!((black - (1.0 - hidden)).abs() < 0.08, "{black} at {x}, where {hidden} is hidden");
        // The step is itself a little occluded, so it gives back less than half.
        assert!((grey - (1.0 - hidden * 0.55)).abs() < 0.06 && (white - 1.0).abs() < 5e-3, "{grey} and {white} at {x}");
    }
}

#[test]
fn it_is_off_at_no_strength_and_under_lamps_and_does_not_add_to_a_map() {
    let plain = || stepped(painted(0.0, 0.0, 0.0), |_| Material::default());
    assert!((beside_the_step(plain(), &look(0.0), 0.03) - 1.0).abs() < 2e-3);
    assert!(beside_the_step(plain(), &look(2.0), 0.03) < beside_the_step(plain(), &look(1.0), 0.03) - 0.1);
    assert!((beside_the_step(plain(), &Look { lighting: Lighting::Headlight, ..look(1.0) }, 0.03) - 1.0).abs() < 1e-5);

    let mapped = stepped(painted(0.0, 0.0, 0.0), |scene| Material {
        occlusion_map: map(scene, &[[102; 4]]),
        ..Material::default()
    });
    assert!((beside_the_step(mapped, &Look { shading: Shading::Pbr, ..look(1.0) }, 0.03) - 0.4).abs() < 0.01);
}

#[test]
fn nothing_darkens_a_convex_shape_at_any_scale_or_a_wall_far_behind_it() {
    for scale in [1e-5, 1.0, 1e6] {
        for lens in [Projection::Orthographic { height: 3.0 * scale }, Projection::Perspective { fov_y_radians: 0.6 }] {
            for shape in [shapes::sphere(1.0, 48, 24), shapes::cube(1.2), shapes::plane(2.0, 2.0)] {
                let (mut scene, grey, scaled) =
                    (Scene::default(), painted(0.1, 0.1, 0.1), DMat4::from_scale(DVec3::splat(scale)));
                add(&mut scene, shape, grey.clone(), scaled);
                let camera = Camera::look_at(DVec3::new(2.0, 1.5, 4.0) * scale, DVec3::ZERO, DVec3::Y, lens).unwrap();
                let behind = DMat4::from_rotation_translation(
                    DQuat::from_rotation_arc(DVec3::NEG_Y, camera.forward()),
                    camera.forward() * 40.0,
                );
                add(&mut scene, shapes::plane(90.0, 90.0), grey, scaled * behind);
                // At the very tip of a corner, a texel has too few neighbours to tell its slope.
                let picture = Linear::new(scene, &camera, &look(1.0), 96);
                let darker_than = |level| picture.pixels().filter(|pixel| pixel.x < level).count();
                assert!(darker_than(0.097) < 20 && darker_than(0.08) == 0, "{} with {lens:?}", darker_than(0.097));
            }
        }
    }
}

#[test]
fn coarse_depths_draw_no_contours() {
    let mut scene = Scene::default();
    add(&mut scene, shapes::sphere(1.0, 48, 24), painted(0.1, 0.1, 0.1), DMat4::IDENTITY);
    let camera = front().with_clip_planes(Some(0.1), Some(1e5)).unwrap();
    assert!(Linear::new(scene, &camera, &look(1.0), 96).pixels().all(|pixel| pixel.w == 0.0 || pixel.x > 0.097));
}
