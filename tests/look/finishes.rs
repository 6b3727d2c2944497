//! Iridescence, anisotropy and diffuse transmission.

use std::f32::consts::FRAC_PI_2;

use rastrum::prelude::*;
use rastrum::render::Lighting;
use rastrum::scene::{LightKind, Material, Scene, shapes};

use crate::support::*;

fn furnace() -> Lighting {
    Lighting::Environment(FURNACE.clone())
}

#[test]
fn a_film_reflects_as_airy_s_formula_says() {
    let seen = |nanometres: f32| {
        let black = Material { roughness: 0.0, ..painted(0.0, 0.0, 0.0) };
        let film = Material { iridescence: 1.0, iridescence_ior: 2.0, iridescence_thickness: [nanometres; 2], ..black };
        middle(wall(film), &raw(furnace()))
    };
    // Between air and glass, amplitudes are 1/3 and 1/7. A quarter of green's wavelength adds them.
    let (added, incoherent) = (10.0 / 22.0, 1.0 / 9.0 + (64.0 / 81.0) / 49.0 / (1.0 - 1.0 / 441.0));
    assert!((seen(550.0 / 8.0).y - added * added).abs() < 0.01);
    // Half of it takes them apart, as if there were no film, and a thick film has no colours.
    assert!((seen(550.0 / 4.0).y - 0.04).abs() < 0.01 && seen(550.0 / 4.0).z > 0.06);
    assert_color(seen(5000.0), [incoherent; 3], 2e-3);
    assert_color(seen(0.0), [0.04; 3], 2e-3);
}

fn brushed_wall(anisotropy: f32, anisotropy_rotation_radians: f32) -> Scene {
    let metal = Material { metallic: 1.0, roughness: 0.4, ..Material::default() };
    let mut plane = shapes::plane(4.0, 4.0);
    plane.generate_tangents(0);
    let (mut scene, upright) = (Scene::default(), DMat4::from_rotation_x(90f64.to_radians()));
    add(&mut scene, plane, Material { anisotropy, anisotropy_rotation_radians, ..metal }, upright);
    scene
}

#[test]
fn an_anisotropic_highlight_has_ggx_s_peak_and_lies_along_its_direction() {
    for (rotation, [long, short]) in [(0.0, [(28, 16), (16, 28)]), (FRAC_PI_2, [(16, 28), (28, 16)])] {
        let mut scene = brushed_wall(0.5, rotation);
        add_light(&mut scene, LightKind::Point, std::f32::consts::PI, DVec3::Z);
        let picture = Linear::new(scene, &front(), &raw(Lighting::File), 33);
        // The alphas are 0.16 across and 0.16 + 0.84 × 0.25 along.
        assert_color(picture.at(16, 16), [1.0 / (4.0 * 0.16 * 0.37); 3], 0.02);
        assert!(picture.at(long.0, long.1).x > 3.0 * picture.at(short.0, short.1).x);
    }
}

#[test]
fn an_anisotropic_white_metal_returns_all_of_an_even_light() {
    for strength in [0.01, 0.5, 1.0] {
        let picture =
            Linear::new(brushed_wall(strength, 0.4), &flat_camera(DVec3::new(2.0, 1.0, 2.0), 1.0), &raw(furnace()), 1);
        assert_color(picture.at(0, 0), [1.0; 3], 5e-3);
    }
}

#[test]
fn diffuse_transmission_shares_the_light_between_the_two_sides() {
    let (diffuse_transmission, diffuse_transmission_color) = (0.25, Vec3::new(0.0, 1.0, 0.4));
    let leaf = Material { diffuse_transmission, diffuse_transmission_color, specular: 0.0, ..painted(0.8, 0.4, 0.0) };
    let lit_from = |toward| middle(sunlit(wall(leaf.clone()), toward), &raw(Lighting::File));
    assert_color(lit_from(DVec3::Z), [0.6, 0.3, 0.0], 1e-3);
    assert_color(lit_from(DVec3::NEG_Z), [0.0, 0.25, 0.1], 1e-3);
    assert_color(middle(wall(leaf), &raw(furnace())), [0.6, 0.55, 0.1], 3e-3);
}
