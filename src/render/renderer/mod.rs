//! Draws frames into buffers that are kept from one to the next.

mod data;
mod shrink;

use std::borrow::Cow;

use super::{Look, PreparedScene, RenderError, ShotError, ToneMap};
use crate::pipeline::{Format, Framebuffer, PipelineError, Profile, Samples, State, Tuning};
use crate::transform::{Camera, Projection};

/// A picture's size and antialiasing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Raster {
    /// The width and height in pixels.
    pub size: [u32; 2],
    /// Multisampling.
    pub samples: Samples,
    /// Colour is drawn this many times wider and higher, and averaged in linear light.
    pub supersample: u32,
}

impl Default for Raster {
    fn default() -> Self {
        Self { size: [1024, 768], samples: Samples::Four, supersample: 1 }
    }
}

impl Raster {
    pub(super) fn check(&self) -> Result<(), ShotError> {
        Framebuffer::empty(self.size[0], self.size[1])?;
        let largest = (Framebuffer::LONGEST_SIDE / self.size[0].max(self.size[1])).min(16);
        let message = "supersampling must be from 1 to 16 times, and leave no side over 16384 pixels";
        if (1..=largest).contains(&self.supersample) { Ok(()) } else { Err(ShotError::Setting(message)) }
    }

    fn pixels(&self) -> usize {
        self.size[0] as usize * self.size[1] as usize
    }

    /// An empty framebuffer of the size at which colour is drawn.
    fn canvas<'a>(&self) -> Result<Framebuffer<'a>, PipelineError> {
        let [width, height] = self.size.map(|side| side * self.supersample);
        Ok(Framebuffer::empty(width, height)?.with_samples(self.samples))
    }
}

/// Which parts of a [`Frame`] to draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are the fields of `Frame`")]
pub struct Layers {
    pub color: bool,
    pub linear: bool,
    pub depth: bool,
    pub normals: bool,
    pub ids: bool,
}

impl Layers {
    /// The 8-bit picture alone.
    pub const COLOR: Self = Self { color: true, linear: false, depth: false, normals: false, ids: false };
}

/// What a [`Renderer`] last drew, top row first. A layer that was not asked for is empty.
///
/// Depth, normals and ids are those of the nearest surface at each pixel's centre, blended or not, and are zero
/// where there is none.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// The width and height.
    pub size: [u32; 2],
    /// sRGB red, green, blue and straight alpha.
    pub color: &'a [u8],
    /// Linear red, green and blue with no tone mapping, premultiplied, and alpha.
    pub linear: &'a [f32],
    /// The distance along the camera's axis, in model units.
    pub depth: &'a [f32],
    /// The unit x, y and z in the world, of the side that faces the camera.
    pub normals: &'a [f32],
    /// The part's number, from 1.
    pub ids: &'a [u32],
}

impl Frame<'_> {
    /// A frame with no layers.
    pub const EMPTY: Self = Self { size: [0; 2], color: &[], linear: &[], depth: &[], normals: &[], ids: &[] };
}

/// The caller's own memory for the layers of a [`Frame`]. Each must be exactly as long as its layer.
#[derive(Debug, Default)]
#[allow(missing_docs, reason = "they are the fields of `Frame`")]
pub struct Buffers<'a> {
    pub color: Option<&'a mut [u8]>,
    pub linear: Option<&'a mut [f32]>,
    pub depth: Option<&'a mut [f32]>,
    pub normals: Option<&'a mut [f32]>,
    pub ids: Option<&'a mut [u32]>,
}

/// Draws prepared scenes at one size, on the current rayon pool. Keep it: its memory is made on first use, and reused.
#[derive(Debug)]
pub struct Renderer {
    canvases: Canvases,
    /// The layers that are not simply a framebuffer's bytes.
    color: Vec<u8>,
    linear: Vec<f32>,
    depth: Vec<f32>,
    normals: Vec<f32>,
    ids: Vec<u32>,
    drawn: Layers,
}

#[derive(Debug)]
struct Canvases {
    raster: Raster,
    tuning: Tuning,
    color: Option<Framebuffer<'static>>,
    linear: Option<Framebuffer<'static>>,
    data: Option<Framebuffer<'static>>,
}

impl Renderer {
    /// A renderer that has drawn nothing yet.
    pub fn new(raster: Raster) -> Result<Self, ShotError> {
        raster.check()?;
        let canvases = Canvases { raster, tuning: Tuning::default(), color: None, linear: None, data: None };
        let (color, linear, depth, normals, ids, drawn) = Default::default();
        Ok(Self { canvases, color, linear, depth, normals, ids, drawn })
    }

    /// The size and antialiasing.
    pub fn raster(&self) -> Raster {
        self.canvases.raster
    }

    /// Settings that change no pixel.
    pub fn tuning_mut(&mut self) -> &mut Tuning {
        &mut self.canvases.tuning
    }

    /// The time that [`draw`](Self::draw) has spent in each stage while [`Tuning::profile`] was on.
    pub fn profile(&self) -> Profile {
        let Canvases { color, linear, data, .. } = &self.canvases;
        let mut total = Profile::default();
        [color, linear, data].into_iter().flatten().for_each(|canvas| total += canvas.profile());
        total
    }

    /// Draws into the renderer's own memory.
    pub fn draw(
        &mut self,
        scene: &PreparedScene,
        camera: &Camera,
        look: &Look,
        layers: Layers,
    ) -> Result<Frame<'_>, RenderError> {
        fn sized<T: bytemuck::Zeroable>(buffer: &mut Vec<T>, wanted: bool, len: usize) -> Option<&mut [T]> {
            if wanted && buffer.is_empty() {
                *buffer = bytemuck::zeroed_vec(len);
            }
            wanted.then_some(buffer)
        }
        self.drawn = Layers::default();
        let (pixels, shrinks) = (self.raster().pixels(), self.raster().supersample > 1);
        if layers.color {
            self.canvases.paint(Format::Srgba8, scene, camera, look, sized(&mut self.color, shrinks, 4 * pixels))?;
        }
        if layers.linear {
            let shrunk = sized(&mut self.linear, shrinks, 4 * pixels).map(bytemuck::cast_slice_mut);
            self.canvases.paint(Format::Float, scene, camera, look, shrunk)?;
        }
        let buffers = Buffers {
            depth: sized(&mut self.depth, layers.depth, pixels),
            normals: sized(&mut self.normals, layers.normals, 3 * pixels),
            ids: sized(&mut self.ids, layers.ids, pixels),
            ..Buffers::default()
        };
        self.canvases.measure(scene, camera, look, buffers)?;
        self.drawn = layers;
        Ok(self.frame())
    }

    /// Draws the layers for which there are buffers, straight into them. It empties [`frame`](Self::frame).
    pub fn draw_into(
        &mut self,
        scene: &PreparedScene,
        camera: &Camera,
        look: &Look,
        mut buffers: Buffers,
    ) -> Result<(), RenderError> {
        let raster = self.raster();
        buffers.check(raster.size)?;
        self.drawn = Layers::default();
        let linear = buffers.linear.take().map(bytemuck::cast_slice_mut);
        for (format, buffer) in [(Format::Srgba8, buffers.color.take()), (Format::Float, linear)] {
            let Some(bytes) = buffer else { continue };
            if raster.supersample > 1 {
                self.canvases.paint(format, scene, camera, look, Some(bytes))?;
            } else {
                let mut canvas =
                    raster.canvas()?.attach_buffer(format, bytes, raster.size[0] as usize * format.bytes())?;
                canvas.tuning = self.canvases.tuning;
                scene.draw(camera, &adapted(look, format, 1), &mut canvas)?;
            }
        }
        self.canvases.measure(scene, camera, look, buffers)
    }

    /// Whether any of the scene shows in the last frame, which was drawn with these arguments.
    pub(super) fn shows_anything(
        &mut self,
        scene: &PreparedScene,
        camera: &Camera,
        look: &Look,
    ) -> Result<bool, RenderError> {
        fn varies<T: PartialEq>(rgba: &[T]) -> bool {
            rgba.len() > 4 && rgba[4..] != rgba[..rgba.len() - 4]
        }
        let frame = self.frame();
        if !look.backdrop && (varies(frame.color) || varies(frame.linear)) {
            return Ok(true);
        } else if !look.backdrop && (frame.color.get(3) == Some(&0) || frame.linear.get(..4) == Some(&[0.0; 4])) {
            return Ok(false);
        }
        // A plain picture may be one surface from edge to edge, and a backdrop is never plain.
        let mut ids = vec![0; self.raster().pixels()];
        self.canvases.measure(scene, camera, look, Buffers { ids: Some(&mut ids), ..Buffers::default() })?;
        Ok(ids.iter().any(|&id| id != 0))
    }

    /// What [`draw`](Self::draw) last drew.
    pub fn frame(&self) -> Frame<'_> {
        fn layer<T>(drawn: bool, values: &[T]) -> &[T] {
            if drawn { values } else { &[] }
        }
        fn bytes<'a>(canvas: &'a Option<Framebuffer>) -> Option<&'a [u8]> {
            canvas.as_ref()?.bytes(0)
        }
        let Canvases { raster, color, linear, .. } = &self.canvases;
        let (color, linear) = match raster.supersample {
            1 => (bytes(color).unwrap_or(&[]), bytes(linear).map_or(&[][..], bytemuck::cast_slice)),
            _ => (&self.color[..], &self.linear[..]),
        };
        Frame {
            size: raster.size,
            color: layer(self.drawn.color, color),
            linear: layer(self.drawn.linear, linear),
            depth: layer(self.drawn.depth, &self.depth),
            normals: layer(self.drawn.normals, &self.normals),
            ids: layer(self.drawn.ids, &self.ids),
        }
    }
}

impl Canvases {
    /// Draws colour, and averages it into `shrunk` if there is supersampling.
    fn paint(
        &mut self,
        format: Format,
        scene: &PreparedScene,
        camera: &Camera,
        look: &Look,
        shrunk: Option<&mut [u8]>,
    ) -> Result<(), RenderError> {
        let slot = if format == Format::Float { &mut self.linear } else { &mut self.color };
        let canvas = match slot {
            Some(canvas) => canvas,
            None => slot.insert(self.raster.canvas()?.attach(format)?),
        };
        canvas.tuning = self.tuning;
        let factor = self.raster.supersample;
        scene.draw(&magnified(camera, factor), &adapted(look, format, factor), canvas)?;
        if let (Some(small), Some(large)) = (shrunk, canvas.bytes(0)) {
            shrink::shrink(format, large, small, self.raster.size[0] as usize, factor as usize);
        }
        Ok(())
    }
}

impl Buffers<'_> {
    fn check(&self, [width, height]: [u32; 2]) -> Result<(), PipelineError> {
        fn check<T>(buffer: &Option<&mut [T]>, row: u32, rows: u32) -> Result<(), PipelineError> {
            let (rows, row_bytes) = (rows as usize, row as usize * size_of::<T>());
            match buffer.as_deref().map(size_of_val) {
                Some(found) if found != rows * row_bytes => {
                    Err(PipelineError::BufferLength { found, stride: row_bytes, rows, row_bytes })
                }
                _ => Ok(()),
            }
        }
        check(&self.color, 4 * width, height)?;
        check(&self.linear, 4 * width, height)?;
        check(&self.depth, width, height)?;
        check(&self.normals, 3 * width, height)?;
        check(&self.ids, width, height)
    }
}

/// The look for a canvas of this format that is `factor` times as large as the picture.
fn adapted(look: &Look, format: Format, factor: u32) -> Cow<'_, Look> {
    let mut look = Cow::Borrowed(look);
    if format == Format::Float {
        let (background, look) = (look.background, look.to_mut());
        look.background = (background.truncate() * background.w).extend(background.w);
        look.tone_map = ToneMap::None;
    }
    if factor > 1 {
        let look = look.to_mut();
        look.point_size = (look.point_size * factor as f32).min(State::WIDEST);
        look.line_width = (look.line_width * factor as f32).min(State::WIDEST);
    }
    look
}

/// The camera for a canvas that is `factor` times as large. Only intrinsics are measured in pixels.
fn magnified(camera: &Camera, factor: u32) -> Camera {
    let Projection::Intrinsics { fx, fy, cx, cy } = camera.projection() else { return *camera };
    let factor = f64::from(factor);
    let [cx, cy] = [cx, cy].map(|centre| centre * factor + (factor - 1.0) / 2.0);
    camera.with_projection(Projection::Intrinsics { fx: fx * factor, fy: fy * factor, cx, cy }).unwrap_or(*camera)
}
