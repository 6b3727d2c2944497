//! The studio, environments and a file's own lights.

use std::f32::consts::PI;

use rastrum::image::{Rgba, Rgba32FImage};
use rastrum::prelude::*;
use rastrum::render::{Environment, Lighting, Look, RenderError, Shading};
use rastrum::scene::{LightKind, Material, Scene, shapes};

use crate::support::*;

fn lambert(lighting: Lighting) -> Look {
    Look { shading: Shading::Lambert, ..raw(lighting) }
}

#[test]
fn a_point_light_falls_off_and_ends_at_its_range() {
    let pinhole = Camera::look_at(
        DVec3::new(3.0, 1.0, 4.0),
        DVec3::ZERO,
        DVec3::Y,
        Projection::Perspective { fov_y_radians: 0.5 },
    );
    for camera in [front(), pinhole.unwrap()] {
        for (range, wanted) in [(None, 0.25), (Some(4.0), 0.25 * 15.0 / 16.0), (Some(1.9), 0.0)] {
            let mut scene = wall(Material::default());
            add_light(&mut scene, LightKind::Point, PI, DVec3::Z * 2.0).range = range;
            assert_color(Linear::new(scene, &camera, &lambert(Lighting::File), 33).at(16, 16), [wanted; 3], 1e-4);
        }
    }
}

#[test]
fn each_light_ends_at_its_own_range() {
    let mut scene = wall(Material::default());
    for x in [-1.5, 1.5] {
        add_light(&mut scene, LightKind::Point, PI, DVec3::new(x, 0.0, 1.0)).range = Some(1.5);
    }
    // Pixels are 0.75 apart, so the distances to the nearer light are 1, 1.25 and 1.8.
    let picture = Linear::new(scene, &flat_camera(DVec3::Z * 5.0, 3.75), &lambert(Lighting::File), 5);
    let window = |squared: f32| 1.0 - (squared / 2.25) * (squared / 2.25);
    let (under, beside) = (window(1.0), window(1.5625) * 0.8 / 1.5625);
    for (x, wanted) in (0..).zip([under, beside, 0.0, beside, under]) {
        assert_color(picture.at(x, 2), [wanted; 3], 1e-4);
    }
}

#[test]
fn a_spot_light_fades_between_its_cones() {
    let mut scene = wall(Material::default());
    let spot = LightKind::Spot { inner_radians: libm::acosf(0.9), outer_radians: libm::acosf(0.7) };
    add_light(&mut scene, spot, PI, DVec3::Z);
    // Pixels are 0.75 apart. One along, the cosine is 0.8 and the distance 1.25.
    let picture = Linear::new(scene, &flat_camera(DVec3::Z * 5.0, 3.75), &lambert(Lighting::File), 5);
    for (x, wanted) in [(2, 1.0), (3, 0.5 * 0.5 * 0.8 / (1.25 * 1.25)), (4, 0.0)] {
        assert_color(picture.at(x, 2), [wanted; 3], 1e-4);
    }
}

#[test]
fn lights_add_up_in_their_colours() {
    let mut scene = sunlit(wall(Material::default()), DVec3::new(0.0, 4.0, 3.0));
    add_light(&mut scene, LightKind::Directional, PI, DVec3::Z).color = Vec3::X;
    add_light(&mut scene, LightKind::Directional, PI, -DVec3::Z);
    assert_color(middle(scene, &lambert(Lighting::File)), [1.6, 0.6, 0.6], 1e-4);
}

#[test]
fn a_file_without_lights_gets_the_studio() {
    let [file, studio] =
        [Lighting::File, Lighting::Studio].map(|lighting| middle(wall(Material::default()), &raw(lighting)));
    assert_eq!(file, studio);
}

#[test]
fn the_studio_shows_a_white_cube_s_form_from_any_side_and_with_any_up() {
    for up in [DVec3::Y, DVec3::Z] {
        let upright = DQuat::from_rotation_arc(DVec3::Y, up);
        for corner in [DVec3::ONE, DVec3::new(-1.0, 1.0, -1.0), DVec3::new(1.0, -1.0, 1.0)] {
            let lens = Projection::Orthographic { height: 4.0 };
            let camera =
                Camera::look_at(upright * (corner * DVec3::new(3.0, 2.0, 4.0)), DVec3::ZERO, up, lens).unwrap();
            let look = Look { up, color: Vec3::ONE, ..Look::default() };
            let picture = Linear::new(Scene::from_mesh(shapes::cube(2.0)), &camera, &look, 32);
            let mut faces = DVec3::AXES.map(|axis| picture.showing(&camera, upright * (axis * corner)).x);
            assert!(corner.y < 0.0 || faces[1] > faces[0].max(faces[2]), "the top is not the lightest of {faces:?}");
            faces.sort_by(f32::total_cmp);
            assert!(
                faces[0] > 0.15 && faces[1] - faces[0] > 0.05 && faces[2] - faces[1] > 0.05,
                "{faces:?} from {corner}"
            );
        }
    }
}

#[test]
fn an_environment_lies_as_documented() {
    // Red grows across the picture, and green down it.
    let ramps =
        Rgba32FImage::from_fn(64, 32, |x, y| Rgba([(x as f32 + 0.5) / 64.0, (y as f32 + 0.5) / 32.0, 0.0, 0.0]));
    let look = Look { backdrop: true, ..raw(Lighting::Environment(Environment::new(&ramps).unwrap())) };
    for (up, toward, wanted) in [
        (DVec3::Y, DVec3::X, [0.5, 0.5, 0.0]),
        (DVec3::Y, DVec3::new(0.0, 1.0, 1.0), [0.75, 0.25, 0.0]),
        (DVec3::Z, DVec3::new(0.0, -1.0, 1.0), [0.75, 0.25, 0.0]),
    ] {
        let seen = Linear::new(Scene::default(), &flat_camera(-toward, 1.0), &Look { up, ..look.clone() }, 1).at(0, 0);
        assert_color(seen, wanted, 2e-3);
        assert_eq!(seen.w, 1.0);
    }
    let mirror = wall(Material { metallic: 1.0, roughness: 0.0, ..Material::default() });
    assert_color(middle(mirror.clone(), &look), [0.75, 0.5, 0.0], 2e-3);
    // Turned anticlockwise, what lay toward -X comes to +Z; half of that turn is an eighth of the picture.
    let turned = Look { environment_rotation_radians: 45f64.to_radians(), ..look };
    assert_color(middle(mirror, &turned), [0.875, 0.5, 0.0], 2e-3);
}

#[test]
fn a_tiny_sun_lights_by_the_cosine_and_casts_the_shadow() {
    // Four texels around +Z, which together give an irradiance of π.
    let texel = PI / 1024.0;
    let is_sun = |x, y| (1535..=1536).contains(&x) && (511..=512).contains(&y);
    let sky = Rgba32FImage::from_fn(2048, 1024, |x, y| {
        Rgba([if is_sun(x, y) { PI / (4.0 * texel * texel) } else { 0.0 }; 4])
    });
    let look = Look { shadows: true, ..lambert(Lighting::Environment(Environment::new(&sky).unwrap())) };
    for (degrees, wanted) in [(0.0, 1.0), (60.0, 0.5), (120.0, 0.0)] {
        let (mut scene, radians) = (Scene::default(), f64::to_radians(degrees));
        add(&mut scene, shapes::sphere(1.0, 64, 32), Material::default(), DMat4::IDENTITY);
        let camera = front().orbited(DVec3::ZERO, DVec3::Y, radians);
        assert_color(Linear::new(scene, &camera, &look, 1).at(0, 0), [wanted; 3], 0.025);
    }
    let mut scene = wall(Material::default());
    add(&mut scene, shapes::cube(0.5), Material::default(), moved(0.0, 0.0, 2.0));
    assert_color(Linear::new(scene, &flat_camera(DVec3::ONE, 1.0), &look, 1).at(0, 0), [0.0; 3], 0.06);
}

#[test]
fn a_damaged_environment_still_gives_finite_light() {
    let values = [f32::NAN, -5.0, f32::INFINITY, 1.0];
    let picture = Rgba32FImage::from_fn(7, 3, |x, _| Rgba([values[x as usize % 4]; 4]));
    let look = Look { lighting: Lighting::Environment(Environment::new(&picture).unwrap()), ..Look::default() };
    let seen = middle(wall(Material::default()), &look);
    assert!(seen.is_finite() && seen.x > 0.0, "{seen}");
    assert!(matches!(Environment::new(&Rgba32FImage::new(0, 4)), Err(RenderError::EmptyEnvironment)));
}
