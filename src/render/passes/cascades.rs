//! Fits a distant light's shadow maps to what the camera sees: cascaded shadow maps.

use glam::{DVec2, DVec3, DVec4};

use super::surfaces::Surfaces;
use crate::render::shaders::shadow::Cascade;
use crate::scene::Bounds;

const MOST_CASCADES: i32 = 4;
/// Each reaches this many times as far from the eye as the one before.
const GROWTH: f64 = 4.0;
/// Beyond this, depths would be too coarse for the texels.
const MOST_ZOOM: f64 = 256.0;

/// The finest first. `onto_map` takes the world to a map of the whole scene, from -1 to 1.
///
/// Zooms are powers of two and centres lie on texels, so shadows hold still as the camera moves.
pub fn fit(surfaces: &Surfaces, bounds: Bounds, side: u32, onto_map: impl Fn(DVec3) -> DVec2) -> Vec<Cascade> {
    let camera = &surfaces.camera;
    let (eye, clip) = (camera.eye(), surfaces.clip_from_offset().transpose());
    let sides = [clip.x_axis, -clip.x_axis, clip.y_axis, -clip.y_axis].map(|axis| clip.w_axis + axis);
    let seen = sides.into_iter().fold(faces(bounds, eye), cut);
    let distances = seen.iter().flatten().map(|point| point.dot(camera.forward()));
    let farthest = distances.fold(0.0, f64::max);

    let mut cascades: Vec<Cascade> = Vec::new();
    let count = if camera.projection().is_orthographic() { 1 } else { MOST_CASCADES };
    let mut limit = farthest;
    for index in 0..count {
        let within = if index == 0 { seen.clone() } else { cut(seen.clone(), (-camera.forward()).extend(limit)) };
        let places = within.iter().flatten().map(|&offset| onto_map(eye + offset));
        let Some((low, high)) = places.map(|at| (at, at)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else { break };
        let mut zoom = 1.0;
        while zoom < MOST_ZOOM && (high - low).max_element() * zoom <= f64::from(Cascade::USABLE) * 0.99 {
            zoom *= 2.0;
        }
        let texel = 2.0 / (zoom * f64::from(side));
        let centre = if zoom == 1.0 { DVec2::ZERO } else { ((low + high) / 2.0 / texel).round() * texel };
        if cascades.first().is_none_or(|coarser| f64::from(coarser.zoom) < zoom) {
            cascades.insert(0, Cascade { centre: centre.as_vec2(), zoom: zoom as f32 });
        }
        limit /= GROWTH;
    }
    if cascades.is_empty() { vec![Cascade::WHOLE] } else { cascades }
}

/// A convex solid, as offsets from the eye.
type Faces = Vec<Vec<DVec3>>;

fn faces(Bounds { min, max }: Bounds, eye: DVec3) -> Faces {
    let face = |axis: usize, end: DVec3| {
        let corner = |[first, second]: [DVec3; 2]| {
            let (mut point, [u, v]) = (end, [1, 2].map(|step| (axis + step) % 3));
            (point[u], point[v]) = (first[u], second[v]);
            point - eye
        };
        [[min, min], [max, min], [max, max], [min, max]].map(corner).to_vec()
    };
    (0..3).flat_map(|axis| [face(axis, min), face(axis, max)]).collect()
}

/// Keeps the side on which a plane is positive, by Sutherland and Hodgman's clipping, and closes the hole.
fn cut(faces: Faces, plane: DVec4) -> Faces {
    let (mut kept, mut rim) = (Faces::new(), Vec::new());
    for face in faces {
        let mut outline = Vec::new();
        for (&from, &to) in face.iter().zip(face.iter().cycle().skip(1)) {
            let [start, end] = [from, to].map(|point| plane.dot(point.extend(1.0)));
            outline.extend((start >= 0.0).then_some(from));
            if (start >= 0.0) != (end >= 0.0) {
                rim.push(from.lerp(to, start / (start - end)));
                outline.extend(rim.last());
            }
        }
        kept.push(outline);
    }
    let middle = rim.iter().sum::<DVec3>() / rim.len() as f64;
    let (x, y) = plane.truncate().normalize_or(DVec3::Z).any_orthonormal_pair();
    let angle = |point: &DVec3| libm::atan2((point - middle).dot(y), (point - middle).dot(x));
    rim.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
    kept.push(rim);
    kept
}
