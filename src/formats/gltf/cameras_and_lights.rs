//! Cameras and lights.

use std::f32::consts::FRAC_PI_4;

use glam::Vec3;

use super::convert_each;
use super::schema::Document;
use crate::scene::{Lens, Light, LightKind, SceneCamera};

pub fn cameras(document: &Document) -> Result<Vec<SceneCamera>, String> {
    convert_each("cameras", &document.cameras, |_, camera| {
        let lens = match (&camera.perspective, &camera.orthographic) {
            (Some(lens), _) => Lens::Perspective {
                fov_y_radians: lens.yfov,
                aspect: lens.aspect_ratio.filter(|&aspect| aspect > 0.0),
                near: lens.znear,
                far: lens.zfar.filter(|&far| far > lens.znear),
            },
            (None, Some(lens)) => Lens::Orthographic {
                width: 2.0 * lens.xmag.abs(),
                height: 2.0 * lens.ymag.abs(),
                near: lens.znear,
                far: lens.zfar,
            },
            (None, None) => return Err("is neither perspective nor orthographic".into()),
        };
        Ok(SceneCamera { name: camera.name.clone().unwrap_or_default(), lens })
    })
}

pub fn lights(document: &Document) -> Result<Vec<Light>, String> {
    let Some(extensions) = &document.extensions else { return Ok(vec![]) };
    convert_each("lights", &extensions.lights.lights, |_, light| {
        let kind = match light.kind.as_str() {
            "directional" => LightKind::Directional,
            "point" => LightKind::Point,
            "spot" => LightKind::Spot {
                inner_radians: light.spot.inner_cone_angle,
                outer_radians: light.spot.outer_cone_angle.unwrap_or(FRAC_PI_4),
            },
            kind => return Err(format!("type {kind} is unknown")),
        };
        Ok(Light {
            name: light.name.clone().unwrap_or_default(),
            kind,
            color: light.color.map_or(Vec3::ONE, Vec3::from),
            intensity: light.intensity.unwrap_or(1.0),
            range: light.range.filter(|&range| range > 0.0),
        })
    })
}
