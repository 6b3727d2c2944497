//! Draws the shadow maps of each light.

use glam::{DMat3, DMat4, DVec3, DVec4, Vec3Swizzles};

use super::cascades;
use super::depth::draw_depth_maps;
use super::surfaces::Surfaces;
use crate::pipeline::{PipelineError, Tuning};
use crate::render::lighting::{Key, Lights};
use crate::render::shaders::shadow::{Cascade, ShadowMap, ShadowProjection, Shadows};

/// Views are this much wider than what they must hold, to leave room for the filter.
const MARGIN: f64 = 1.03;
/// The side of the maps of the strongest lamps, and how many have it. Four times as many in all get half of it.
const SIDE: u32 = 1024;
const FINEST_LAMPS: usize = 4;
const MOST_LAMPS: usize = 64;
/// A wider view than this gives way to the faces of a cube. A spot's default beam is just narrower.
const LEAST_FOCAL: f64 = 0.99;

fn side_for_lamp(rank: usize) -> u32 {
    SIDE >> (usize::from(rank >= FINEST_LAMPS) + usize::from(rank >= 4 * FINEST_LAMPS))
}

/// The most memory that the maps of so many lamps can take.
#[cfg(feature = "formats")]
pub fn most_shadow_bytes(lamps: usize) -> u64 {
    (0..lamps.min(MOST_LAMPS)).map(|rank| 6 * 4 * u64::from(side_for_lamp(rank)).pow(2)).sum()
}

/// `None` if the scene has no extent.
pub fn draw<'a>(
    surfaces: &Surfaces<'a>,
    lights: &Lights,
    tuning: Tuning,
) -> Result<Option<Shadows<'a>>, PipelineError> {
    let Some(sphere) = surfaces.list.sphere() else { return Ok(None) };
    let surround =
        lights.surround_key.map(|toward| draw_map(surfaces, sphere, Key::Toward(toward), None, SIDE, tuning));
    let mut lamps = Vec::new();
    for (rank, lamp) in lights.punctual.iter().take(MOST_LAMPS).enumerate() {
        let side = side_for_lamp(rank);
        lamps.push(draw_map(surfaces, sphere, lamp.key(surfaces.camera.eye()), lamp.beam(), side, tuning)?);
    }
    Ok(Some(Shadows { surround: surround.transpose()?, lamps }))
}

/// `beam` is a spot's axis, and the cosine of the angle from there to its edge.
fn draw_map<'a>(
    surfaces: &Surfaces<'a>,
    (centre, radius): (DVec3, f64),
    key: Key,
    beam: Option<(DVec3, f64)>,
    side: u32,
    tuning: Tuning,
) -> Result<ShadowMap<'a>, PipelineError> {
    let facing = |along: DVec3| {
        let (x, y) = along.any_orthonormal_pair();
        DMat3::from_cols(x, y, along).transpose()
    };
    let margin = 1.0 + (MARGIN - 1.0) * f64::from(SIDE / side);
    let (origin, turn, scale, projection) = match key {
        Key::At(position) => {
            let distance = position.distance(centre) / radius;
            // The narrower of the views that hold the scene and the beam.
            let mut view = ((centre - position).normalize_or(DVec3::Z), (distance * distance - 1.0).max(0.0).sqrt());
            if let Some((axis, cosine)) = beam {
                let focal = cosine / (1.0 - cosine * cosine).max(1e-8).sqrt();
                view = if focal > view.1 { (axis, focal) } else { view };
            }
            let cube = view.1 < LEAST_FOCAL;
            let focal = (if cube { 1.0 } else { view.1 } / margin) as f32;
            let near = ((distance - 1.0) / 2.0).max(1e-3) as f32;
            (position, facing(view.0), 1.0 / radius, ShadowProjection::Pinhole { focal, near, cube })
        }
        Key::Toward(toward) => {
            let (turn, bounds) = (facing(-toward), surfaces.list.bounds().expect("it has a sphere"));
            let reach = turn.abs() * (bounds.max - bounds.min) / 2.0;
            let across = reach.x.max(reach.y).max(radius / 64.0) * margin;
            let cascades = cascades::fit(surfaces, bounds, side, |point| (turn * (point - centre)).xy() / across);
            (
                centre,
                turn,
                1.0 / across,
                ShadowProjection::Parallel { reach: (reach.z / across + 0.1) as f32, cascades },
            )
        }
    };
    let views: Vec<_> = views(&projection).into_iter().map(|view| view * DMat4::from_mat3(turn * scale)).collect();
    let maps = draw_depth_maps(surfaces, side, origin, &views, tuning)?;
    let origin = (origin - surfaces.camera.eye()).as_vec3();
    Ok(ShadowMap { maps, side, projection, turn: turn.as_mat3(), scale: scale as f32, origin })
}

/// Clip space from the light's. Rows run along +y, and faces come in the order +x, -x, +y, -y, +z, -z.
fn views(projection: &ShadowProjection) -> Vec<DMat4> {
    let by_rows = |x, y, z, w| DMat4::from_cols(x, y, z, w).transpose();
    match *projection {
        ShadowProjection::Parallel { reach, ref cascades } => {
            let view = |&Cascade { centre, zoom }| {
                let (centre, zoom) = (centre.as_dvec2(), f64::from(zoom));
                let (x, y) = ((DVec4::X - DVec4::W * centre.x) * zoom, (DVec4::Y - DVec4::W * centre.y) * zoom);
                by_rows(x, -y, (DVec4::W - DVec4::Z / f64::from(reach)) / 2.0, DVec4::W)
            };
            cascades.iter().map(view).collect()
        }
        ShadowProjection::Pinhole { focal, near, cube } => (if cube { 0..6 } else { 4..5 })
            .map(|face| {
                let [z, x, y] = [0, 1, 2].map(|step| DVec4::AXES[(face / 2 + step) % 3]);
                let (focal, near) = (f64::from(focal), f64::from(near));
                by_rows(x * focal, -y * focal, DVec4::W * near, if face % 2 == 0 { z } else { -z })
            })
            .collect(),
    }
}
