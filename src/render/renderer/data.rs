//! Depth, normals and part ids, from one pass with one sample a pixel.

use glam::{Mat4, Vec4};
use rayon::prelude::*;

use super::{Buffers, Canvases};
use crate::pipeline::{Flat, Format, Fragment, FragmentDepth, Framebuffer, Lookups, Shader, Vertex};
use crate::render::shaders::{Paint, Surface, Uvs};
use crate::render::stage::Stage;
use crate::render::{Look, PreparedScene, RenderError};
use crate::scene::PrimitiveKind;
use crate::simd::{I32, Lanes, Mask, Vec3x, Vec4x};
use crate::transform::Camera;

/// The fewest pixels worth a task of their own.
const PIXELS_IN_A_TASK: usize = 1 << 14;

impl Canvases {
    /// Fills those of depth, normals and ids for which there are buffers.
    pub(super) fn measure(
        &mut self,
        scene: &PreparedScene,
        camera: &Camera,
        look: &Look,
        buffers: Buffers,
    ) -> Result<(), RenderError> {
        if buffers.depth.is_none() && buffers.normals.is_none() && buffers.ids.is_none() {
            return Ok(());
        }
        let size @ [width, height] = self.raster.size;
        let canvas = match &mut self.data {
            Some(canvas) => canvas,
            slot => slot.insert(Framebuffer::empty(width, height)?.attach(Format::Float)?.attach(Format::Id)?),
        };
        canvas.tuning = self.tuning;
        let stage = Stage::new(scene, camera, size, look);
        let planes = stage.camera.projection().is_orthographic().then(|| stage.camera.clip_planes());
        let planes = planes.map(|(near, far)| [near as f32, far as f32]);
        let mut pass = canvas.clear(Vec4::ZERO);
        stage.surfaces().try_for_each(|(surface, draw)| pass.draw(Measure { surface, planes }, draw))?;
        pass.finish()?;

        let measures: &[[f32; 4]] = canvas.bytes(0).map_or(&[], bytemuck::cast_slice);
        if let Some(depth) = buffers.depth {
            let pixels = depth.par_iter_mut().zip(measures).with_min_len(PIXELS_IN_A_TASK);
            pixels.for_each(|(depth, measure)| *depth = measure[3]);
        }
        if let Some(normals) = buffers.normals {
            let pixels = normals.as_chunks_mut().0.par_iter_mut().zip(measures).with_min_len(PIXELS_IN_A_TASK);
            pixels.for_each(|(normal, &[x, y, z, _])| *normal = [x, y, z]);
        }
        if let (Some(ids), Some(drawn)) = (buffers.ids, canvas.bytes(1)) {
            ids.copy_from_slice(bytemuck::cast_slice(drawn));
        }
        Ok(())
    }
}

/// Writes the normal with the distance, and the part's id.
struct Measure<'a> {
    surface: Surface<'a>,
    /// The near and far distances of an orthographic view, in which w says nothing.
    planes: Option<[f32; 2]>,
}

crate::shader!(
    impl Shader for Measure<'_> {
        type Varyings<L: Lanes> = (Uvs<L>, Option<Vec3x<L>>, Paint<L>, Flat<I32<L>>, FragmentDepth<L>);
        type Output<L: Lanes> = (Vec4x<L>, I32<L>);

        fn clip_from_local(&self, instance: usize) -> Option<Mat4> {
            self.surface.clip_from_local.get(instance).copied()
        }

        fn position<L: Lanes>(&self, vertex: &Vertex<L>) -> Vec4x<L> {
            self.surface.position(vertex)
        }

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> Self::Varyings<L> {
            let surface = &self.surface;
            let normal = if surface.primitive.normals.is_empty() { None } else { Some(surface.normal(vertex)) };
            let uvs = surface.uvs(vertex, usize::from(surface.is_masked()));
            let id = vertex.instance_field(surface.instances, |instance| &instance.part_id);
            (uvs, normal, surface.paint(vertex), Flat(id), FragmentDepth::default())
        }

        fn may_discard(&self) -> bool {
            self.surface.is_masked()
        }

        fn lookups<'a>(&'a self, lookups: &mut Lookups<'a>) {
            if lookups.for_discard() {
                self.surface.look_up(true, lookups);
            }
        }

        fn discard<L: Lanes>(&self, (_, _, paint, ..): Self::Varyings<L>, fragment: &Fragment<L>) -> Mask<L> {
            self.surface.masked_out(&paint, fragment)
        }

        fn fragment<L: Lanes>(&self, (_, normal, _, id, depth): Self::Varyings<L>, fragment: &Fragment<L>) -> Self::Output<L> {
            let to_eye = self.surface.view.to_eye(fragment.position());
            let normal = match normal {
                Some(normal) if self.surface.primitive.kind == PrimitiveKind::Triangles => self.surface.facing(normal, fragment),
                Some(normal) => normal.dot(to_eye).lt(0.0).select(-normal, normal),
                None => to_eye,
            };
            let length = normal.length();
            let distance = if let Some([near, far]) = self.planes { far - depth.0 * (far - near) } else { fragment.w() };
            (length.gt(0.0).select(normal / length, to_eye).extend(distance), id.0)
        }
    }
);
