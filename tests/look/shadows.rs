//! Shadows on the model and on the ground.

use rastrum::prelude::*;
use rastrum::render::{Lighting, Look, Shading};
use rastrum::scene::{LightKind, Material, Scene, shapes};

use crate::support::*;

fn look(shadows: bool) -> Look {
    Look { shadows, shading: Shading::Lambert, ..raw(Lighting::File) }
}

fn cameras(eye: DVec3, target: DVec3, height: f64) -> [Camera; 2] {
    [Projection::Orthographic { height }, Projection::Perspective { fov_y_radians: height / eye.distance(target) }]
        .map(|lens| Camera::look_at(eye, target, DVec3::Y, lens).unwrap())
}

#[test]
fn a_convex_shape_has_no_acne_at_any_scale_or_place() {
    for (scale, centre) in [(1e-5, DVec3::ZERO), (1.0, DVec3::new(4e6, -2e5, 9e6)), (1e6, DVec3::ZERO)] {
        for (kind, distance) in [(LightKind::Directional, 1.0), (LightKind::Point, 1.5), (LightKind::Point, 6.0)] {
            for shape in [shapes::sphere(1.0, 96, 48), shapes::cube(1.2), shapes::plane(2.0, 2.0)] {
                let mut scene = Scene::default();
                add_light(&mut scene, kind, 1.0, DVec3::new(0.8, 0.15, 0.58) * distance);
                add(&mut scene, shape, Material::default(), DMat4::IDENTITY);
                for node in &mut scene.nodes {
                    let placed = DMat4::from_translation(centre)
                        * DMat4::from_scale(DVec3::splat(scale))
                        * node.transform.matrix();
                    node.transform = rastrum::scene::LocalTransform::Matrix(placed);
                }
                for camera in cameras(centre + DVec3::new(2.0, 3.0, 4.0) * scale, centre, 2.5 * scale) {
                    let [with, without] =
                        [true, false].map(|shadows| Linear::new(scene.clone(), &camera, &look(shadows), 48));
                    let brightest = without.pixels().map(|pixel| pixel.x).fold(0.0, f32::max);
                    let loss = with.pixels().zip(without.pixels()).map(|(a, b)| b.x - a.x).fold(0.0, f32::max);
                    assert!(
                        brightest > 0.0 && loss < 0.005 * brightest,
                        "{loss} of {brightest} is lost: {kind:?}, {scale}, {distance}"
                    );
                }
            }
        }
    }
}

/// A wall, and a square of side 0.5 one unit before it.
fn blocked_wall(blocker: Material) -> Scene {
    let mut scene = wall(Material::default());
    add(
        &mut scene,
        shapes::plane(0.5, 0.5),
        blocker,
        moved(0.0, 0.0, 1.0) * DMat4::from_rotation_x(90f64.to_radians()),
    );
    scene
}

#[test]
fn a_shadow_falls_where_the_light_is_blocked() {
    // Each light's ray through the blocker's middle meets the wall at x = -1.
    for (kind, position) in [
        (LightKind::Point, DVec3::new(1.0, 0.0, 2.0)),
        (LightKind::Point, DVec3::new(8.0, 0.0, 9.0)),
        (LightKind::Directional, DVec3::new(1.0, 0.0, 1.0)),
    ] {
        let mut scene = blocked_wall(Material::default());
        add_light(&mut scene, kind, 100.0, position);
        for camera in cameras(DVec3::Z * 9.0, DVec3::ZERO, 4.0) {
            let picture = Linear::new(scene.clone(), &camera, &look(true), 64);
            let at = |x, y| picture.showing(&camera, DVec3::new(x, y, 0.0)).x;
            assert!(
                at(-1.0, 0.0) < 1e-4 && at(-1.0, 0.7) > 0.1 && at(-1.7, 0.0) > 0.1 && at(1.0, 0.0) > 0.1,
                "{position}"
            );
        }
    }
}

#[test]
fn a_lamp_in_a_room_casts_shadows_on_every_wall() {
    let lamp = DVec3::new(0.01, 0.02, 0.03);
    for toward in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let (mut scene, aside) = (Scene::default(), toward.any_orthonormal_vector());
        add(&mut scene, shapes::cube(8.0), Material::default(), DMat4::IDENTITY);
        add(&mut scene, shapes::cube(0.3), Material::default(), DMat4::from_translation(toward + aside * 0.3));
        add_light(&mut scene, LightKind::Point, 100.0, lamp);
        let camera = cameras(toward * 2.0, toward * 4.0, 4.0)[1];
        let picture = Linear::new(scene, &camera, &look(true), 64);
        let [behind, opposite] = [1.2, -1.2].map(|offset| picture.showing(&camera, toward * 4.0 + aside * offset).x);
        assert!(behind < 1e-4 && opposite > 1.0, "{behind} and {opposite} toward {toward}");
    }
}

#[test]
fn a_shadow_s_edge_is_soft() {
    let scene = sunlit(blocked_wall(Material::default()), DVec3::new(1.0, 0.0, 1.0));
    let camera = cameras(DVec3::new(-0.75, 0.0, 9.0), DVec3::new(-0.75, 0.0, 0.0), 0.02)[0];
    let picture = Linear::new(scene, &camera, &look(true), 64);
    let row: Vec<_> = (0..64).map(|x| picture.at(x, 32).x).collect();
    assert!(
        row[0] < 1e-4 && row[63] > 0.7 && row.windows(2).all(|pair| (-1e-4..0.07).contains(&(pair[1] - pair[0]))),
        "{row:?}"
    );
}

#[test]
fn a_small_thing_on_a_vast_floor_has_a_sharp_shadow() {
    let spot = LightKind::Spot { inner_radians: 0.02, outer_radians: 0.05 };
    for (kind, distance, intensity) in [(LightKind::Directional, 1.0, 4.0), (spot, 50.0, 2e4)] {
        let mut scene = Scene::default();
        add(&mut scene, shapes::plane(300.0, 300.0), Material::default(), DMat4::IDENTITY);
        add(&mut scene, shapes::plane(0.5, 0.5), Material::default(), moved(1.0, 1.0, 0.0));
        add_light(&mut scene, kind, intensity, DVec3::new(1.0, 1.0, 0.0) * distance);
        // The perspective view reaches the horizon.
        for camera in cameras(DVec3::new(0.0, 1.5, 4.0), DVec3::ZERO, 4.0) {
            let picture = Linear::new(scene.clone(), &camera, &Look { exposure: 1.0, ..look(true) }, 128);
            let [lit, dark, also_dark, also_lit] =
                [-0.45, -0.08, 0.08, 0.45].map(|x| picture.showing(&camera, DVec3::X * x).x);
            assert!(
                dark.max(also_dark) < 0.01 && lit.min(also_lit) > 0.85,
                "{lit} {dark} {also_dark} {also_lit}, {kind:?}"
            );
        }
    }
}

#[test]
fn every_light_is_blocked_but_only_by_what_stops_light() {
    let see_through = |alpha| Material::from_color(Vec3::ONE.extend(alpha));
    let glass = Material { transmission: 1.0, ..Material::default() };
    for (blocker, wanted) in
        [(Material::default(), 0.0), (see_through(0.9), 0.0), (see_through(0.2), 1.3), (glass, 1.3)]
    {
        let mut scene = blocked_wall(blocker);
        add_light(&mut scene, LightKind::Directional, 0.3 * std::f32::consts::PI, DVec3::Z);
        let seen = Linear::new(sunlit(scene, DVec3::Z), &flat_camera(DVec3::ONE, 1.0), &look(true), 1).at(0, 0);
        assert_color(seen, [wanted; 3], 1e-3);
    }
}

#[test]
fn the_ground_shows_only_shade_at_any_scale_and_with_any_up() {
    for (scale, up) in [(1e-5, DVec3::Y), (1.0, DVec3::Z), (1e6, DVec3::new(0.0, -0.6, 0.8))] {
        // A ball of radius 1 that rests on the origin, with the sun 45° up toward +X.
        let world = DMat4::from_quat(DQuat::from_rotation_arc(DVec3::Y, up)) * DMat4::from_scale(DVec3::splat(scale));
        let point = |x, y, z| world.transform_point3(DVec3::new(x, y, z));
        let mut scene = sunlit(Scene::default(), point(1.0, 1.0, 0.0));
        add(&mut scene, shapes::sphere(1.0, 32, 16), Material::default(), world * moved(0.0, 1.0, 0.0));
        let look = Look { ground: true, up, ..look(false) };
        for lens in [Projection::Orthographic { height: 12.0 * scale }, Projection::Perspective { fov_y_radians: 1.0 }]
        {
            let camera = Camera::look_at(point(0.0, 5.0, 12.0), DVec3::ZERO, up, lens).unwrap();
            let picture = Linear::new(scene.clone(), &camera, &look, 128);
            let [shadow, sunny, contact, far] = [(-1.7, 0.0), (1.7, 0.0), (0.0, 0.5), (5.0, 2.0)]
                .map(|(x, z)| picture.showing(&camera, point(x, 0.0, z)));
            assert!(
                shadow.w > 0.25 && sunny.w < 0.05 && contact.w > shadow.w,
                "{shadow}, {sunny} and {contact} at {scale}"
            );
            assert_eq!((shadow.truncate(), far), (Vec3::ZERO, Vec4::ZERO));

            let below = Camera::look_at(point(0.0, -5.0, 12.0), DVec3::ZERO, up, lens).unwrap();
            assert!(
                Linear::new(scene.clone(), &below, &look, 32).pixels().all(|pixel| pixel.w == 0.0 || pixel.w == 1.0)
            );
        }
    }
}
