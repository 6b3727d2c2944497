//! Finds what lies under one pixel, by drawing that pixel alone.
//!
//! A ray only chooses the instances to draw, so masks, wide points and ties come out as they do in a frame.

use glam::{DMat4, DVec2, DVec3, DVec4, Vec3};

use super::aov;
use super::surfaces::{Projected, Surfaces};
use crate::pipeline::{Format, Framebuffer, PipelineError};
use crate::render::prepared::{Handle, Instance};
use crate::scene::{Bounds, PrimitiveKind};
use crate::transform::{Camera, Viewport};

/// The nearest surface at a pixel's centre.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The part, to edit.
    pub part: Handle,
    /// What [`Frame::ids`](crate::render::Frame::ids) holds for it.
    pub id: u32,
    /// The point in the world.
    pub point: DVec3,
    /// Its distance along the camera's axis.
    pub distance: f64,
    /// The unit normal in the world, of the side that faces the camera.
    pub normal: Vec3,
}

/// What a pick writes: the normal, the instance's number from 1, and the distance.
pub const FORMATS: [Format; 3] = [Format::Float3, Format::Id, Format::Id];

/// `surfaces` want both scalars, and `target` is one pixel of [`FORMATS`].
pub fn pick(mut surfaces: Surfaces, pixel: [u32; 2], target: &mut Framebuffer) -> Result<Option<Hit>, PipelineError> {
    let (list, camera, size) = (surfaces.list, surfaces.camera, surfaces.size);
    let viewport = Viewport::new(size[0], size[1]);
    let centre = DVec2::new(pixel[0].into(), pixel[1].into()) + 0.5;
    let ray = Ray::new(&camera, centre, viewport);
    let whole = surfaces.clip_from_offset();
    let cropped = crop(centre, viewport) * whole;
    surfaces.view.crop(centre.floor().as_vec2());

    let (mut matrices, mut instances, mut groups) = (Vec::new(), Vec::new(), Vec::new());
    for group in &list.groups {
        let is_wide = group.mesh.given().primitives.iter().any(|primitive| primitive.kind != PrimitiveKind::Triangles);
        let may_show = |&index: &usize| is_wide || list.boxes[index].is_some_and(|bounds| ray.may_meet(bounds));
        let first = instances.len();
        for index in group.instances.clone().filter(may_show) {
            matrices.push(list.clip_from_local(index, camera.eye(), &cropped));
            instances.push(Instance { part_id: index as u32 + 1, ..list.instances[index] });
        }
        if instances.len() > first {
            let for_points = list.clip_from_local(group.instances.start, camera.eye(), &whole);
            groups.push((group, first..instances.len(), for_points));
        }
    }
    if groups.is_empty() {
        return Ok(None);
    }
    let drawn = groups.iter().flat_map(|(group, range, for_points)| {
        let (clip_from_local, instances) = (&matrices[range.clone()], &instances[range.clone()]);
        surfaces.of_group(group, Projected { clip_from_local, instances, for_points: (for_points, size) })
    });
    aov::draw::<aov::WithNormals>(drawn, target)?;

    let [normal, number, distance] = [0, 1, 2].map(|attachment| target.bytes(attachment).unwrap_or_default());
    let distance: f32 = bytemuck::pod_read_unaligned(distance);
    Ok((bytemuck::pod_read_unaligned::<u32>(number) as usize).checked_sub(1).map(|index| Hit {
        part: list.parts[index],
        id: list.instances[index].part_id,
        point: camera.point_at(centre, distance.into(), viewport),
        distance: distance.into(),
        normal: bytemuck::pod_read_unaligned(normal),
    }))
}

/// Clip space for the one pixel about `centre`, from that of the whole picture: OpenGL's pick matrix.
fn crop(centre: DVec2, viewport: Viewport) -> DMat4 {
    let (width, height) = (f64::from(viewport.width), f64::from(viewport.height));
    let shift = DVec4::new(width - 2.0 * centre.x, 2.0 * centre.y - height, 0.0, 1.0);
    DMat4::from_cols(DVec4::X * width, DVec4::Y * height, DVec4::Z, shift)
}

/// The line through a pixel's centre.
struct Ray {
    origin: DVec3,
    direction: DVec3,
    /// A pixel's width at the origin, and its growth for each unit of distance along the camera's axis.
    width: f64,
    spread: f64,
}

impl Ray {
    fn new(camera: &Camera, centre: DVec2, viewport: Viewport) -> Self {
        let from_eye = camera.translated(-camera.eye());
        let at = |place, distance| from_eye.point_at(place, distance, viewport);
        let [width, farther] = [0.0, 1.0].map(|distance| at(centre, distance).distance(at(centre + 1.0, distance)));
        let start = at(centre, 0.0);
        Self {
            origin: camera.eye() + start,
            direction: at(centre, 1.0) - start,
            width,
            spread: (farther - width).abs(),
        }
    }

    /// The slab test, on a box that is grown by a pixel for snapping.
    fn may_meet(&self, Bounds { min, max }: Bounds) -> bool {
        let (low, high) = (min - self.origin, max - self.origin);
        let margin = self.width + self.spread * low.abs().max(high.abs()).element_sum();
        let (one, other) = ((low - margin) / self.direction, (high + margin) / self.direction);
        one.min(other).max_element() <= one.max(other).min_element()
    }
}
