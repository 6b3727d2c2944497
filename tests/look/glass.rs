//! Volumes, refraction and frost.

use rastrum::prelude::*;
use rastrum::render::{Lighting, Look, PreparedScene};
use rastrum::scene::{Material, Scene, shapes};

use crate::support::*;

fn look() -> Look {
    raw(Lighting::Environment(FURNACE.clone()))
}

/// It reflects nothing, so all the light passes.
fn clear() -> Material {
    Material { transmission: 1.0, specular: 0.0, roughness: 0.0, double_sided: false, ..Material::default() }
}

/// A wall at `z` that is black for negative x and white for positive x.
fn halves(z: f64) -> Scene {
    let mut scene = Scene::default();
    for (x, level) in [(-10.0, 0.0), (10.0, 1.0)] {
        let placed = moved(x, 0.0, z) * DMat4::from_rotation_x(90f64.to_radians());
        add(&mut scene, shapes::plane(20.0, 20.0), unlit(Vec3::splat(level).extend(1.0)), placed);
    }
    scene
}

/// The red, green and blue of the middle row, each summed and given as a share of the width.
fn row_means(picture: &Linear, side: u32) -> Vec3 {
    (0..side).map(|x| picture.at(x, side / 2).truncate()).sum::<Vec3>() / side as f32
}

#[test]
fn a_volume_absorbs_by_its_thickness_its_map_and_its_node_s_scale() {
    let attenuation_color = Vec3::new(0.9, 0.5, 0.2);
    for (scale, green, crossings) in [(1.0, 255, 1.0), (2.0, 255, 2.0), (2.0, 51, 0.4)] {
        for double_sided in [false, true] {
            let mut scene = Scene::default();
            let thickness_map = map(&mut scene, &[[0, green, 0, 255]]);
            let volume = Material { thickness: 0.5, thickness_map, attenuation_distance: 0.5, ..clear() };
            add_wall(&mut scene, unlit(Vec4::ONE), -2.0);
            let material = Material { attenuation_color, double_sided, ..volume };
            add(&mut scene, shapes::cube(0.5), material, DMat4::from_scale(DVec3::splat(scale)));
            let wanted = attenuation_color.map(|channel| libm::powf(channel, crossings));
            assert_color(middle(scene, &look()), wanted, 2e-3);
        }
    }
}

#[test]
fn a_tilted_pane_shifts_each_colour_by_snell_s_law() {
    // At 45°, a ray that goes 1 within moves aside by sin(45° - asin(sin 45° / ior)).
    let shift = |ior: f32| libm::sinf(45f32.to_radians() - libm::asinf(0.5f32.sqrt() / ior));
    for (dispersion, iors) in [(0.0, [1.5; 3]), (8.0, [1.4, 1.5, 1.6])] {
        let mut scene = halves(-4.0);
        let placed = DMat4::from_rotation_y(45f64.to_radians()) * DMat4::from_rotation_x(90f64.to_radians());
        add(&mut scene, shapes::plane(6.0, 6.0), Material { thickness: 1.0, dispersion, ..clear() }, placed);
        let white = row_means(&Linear::new(scene, &front(), &look(), 64), 64);
        // The pane faces +X, so rays bend toward the black side, and the view is 2 wide.
        assert_color(white.extend(1.0), iors.map(|ior| 0.5 - shift(ior) / 2.0), 2e-3);
    }
}

#[test]
fn frost_blurs_more_with_roughness_and_with_the_gap_and_loses_no_light() {
    let perspective =
        Camera::look_at(DVec3::Z * 5.0, DVec3::ZERO, DVec3::Y, Projection::Perspective { fov_y_radians: 0.4 });
    for camera in [front(), perspective.unwrap()] {
        let widths = [(0.0, 1.0), (0.3, 1.0), (0.3, 4.0), (0.45, 4.0)].map(|(roughness, gap)| {
            let mut scene = halves(-gap);
            add_wall(&mut scene, Material { roughness, ..clear() }, 0.0);
            let picture = Linear::new(scene, &camera, &look(), 128);
            assert_color(row_means(&picture, 128).extend(1.0), [0.5; 3], 0.01);
            (0..128).filter(|&x| (0.02..0.98).contains(&picture.at(x, 64).x)).count()
        });
        assert!(widths[0] == 0 && widths.is_sorted_by(|a, b| a < b), "{widths:?}");
    }
}

#[test]
fn glass_shows_the_glass_behind_it_and_nothing_that_is_in_front() {
    let frosted =
        |red, green, blue| Material { base_color: Vec4::new(red, green, blue, 1.0), roughness: 0.5, ..clear() };
    let mut scene = Scene::default();
    add_wall(&mut scene, unlit(Vec4::ONE), -2.0);
    add_wall(&mut scene, frosted(1.0, 0.5, 0.5), -1.0);
    add_wall(&mut scene, frosted(0.5, 0.5, 1.0), 0.0);
    add(&mut scene, shapes::cube(0.5), unlit(Vec4::W), moved(0.0, 0.0, 1.0));
    for pixel in Linear::new(scene, &front(), &look(), 32).pixels() {
        assert_color(pixel, if pixel.x > 0.0 { [0.5, 0.25, 0.5] } else { [0.0; 3] }, 2e-3);
    }
}

#[test]
fn over_any_even_background_refracting_glass_looks_as_thin_glass_does() {
    for background in [Vec4::ZERO, Vec4::new(0.8, 0.3, 0.1, 0.5), Vec4::new(0.2, 0.6, 0.9, 1.0)] {
        let [thin, thick] = [0.0, 0.3].map(|thickness| {
            let tinted = Material { base_color: Vec4::new(0.3, 0.8, 0.6, 1.0), specular: 1.0, thickness, ..clear() };
            let mut frame = Framebuffer::new(8, 8).unwrap().with_samples(Samples::Four);
            let scene = PreparedScene::new(wall(tinted), 1).unwrap();
            scene.draw(&front(), &Look { background, ..Look::default() }, &mut frame).unwrap();
            frame.to_image()[(4, 4)].0
        });
        assert!(thin.iter().zip(thick).all(|(a, b)| a.abs_diff(b) <= 1), "{thin:?} and {thick:?} over {background}");
    }
}

#[test]
fn dispersion_keeps_a_bright_light_white() {
    let mut scene = Scene::default();
    add_wall(&mut scene, Material { emissive: Vec3::splat(8.0), specular: 0.0, ..painted(0.0, 0.0, 0.0) }, -1.0);
    add_wall(&mut scene, Material { thickness: 0.1, dispersion: 1.0, ..clear() }, 0.0);
    assert_color(middle(scene, &look()), [8.0; 3], 0.01);
}

#[test]
fn a_faint_veil_behind_frost_leaves_its_blur_as_it_is() {
    let [plain, veiled] = [0.0, 0.004].map(|alpha| {
        let mut scene = halves(-4.0);
        add_wall(&mut scene, unlit(Vec3::ONE.extend(alpha)), -0.1);
        add_wall(&mut scene, Material { roughness: 0.4, ..clear() }, 0.0);
        Linear::new(scene, &front(), &look(), 32)
    });
    assert!(plain.pixels().zip(veiled.pixels()).all(|(a, b)| a.abs_diff_eq(b, 0.01)));
}

#[test]
fn what_lies_on_frosted_glass_or_just_behind_it_shows() {
    let red = Vec4::new(1.0, 0.0, 0.0, 1.0);
    for (layer, z, wanted) in [
        (unlit(red), 0.0, 0.0),
        (unlit(red.with_w(0.5)), 0.0, 0.5),
        (Material { base_color: red, ..clear() }, -0.01, 0.0),
    ] {
        let mut scene = Scene::default();
        add_wall(&mut scene, unlit(Vec4::ONE), -1.0);
        add_wall(&mut scene, Material { roughness: 0.1, ..clear() }, 0.0);
        add_wall(&mut scene, layer, z);
        assert_color(middle(scene, &look()), [1.0, wanted, wanted], 2e-3);
    }
}
