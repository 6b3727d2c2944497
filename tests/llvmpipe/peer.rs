//! Draws the tests' objects with OpenGL.

use glow::*;
use rastrum::glam::Vec4;
use rastrum::image::RgbaImage;
use rastrum::pipeline::{Format, Samples, State, Topology};
use rastrum::transform::Viewport;

use crate::state::{set_sampler, set_state};
use crate::support::object::Object;

/// It turns y over, and stretches depth to OpenGL's range, from which the viewport brings it back.
const VERTEX: &str = "#version 450
    layout(location = 0) in vec4 position;
    layout(location = 1) in vec4 color;
    layout(location = 2) in vec4 first_color;
    uniform float point_size;
    out vec4 smooth_color;
    flat out vec4 flat_color;
    void main() {
        gl_Position = vec4(position.x, -position.y, 2.0 * position.z - position.w, position.w);
        gl_PointSize = point_size;
        smooth_color = color;
        flat_color = first_color;
    }";

const FRAGMENT: &str = "#version 450
    in vec4 smooth_color;
    flat in vec4 flat_color;
    uniform bool is_smooth, is_textured, is_cutout;
    uniform sampler2D picture;
    out vec4 color;
    void main() {
        color = is_textured ? texture(picture, smooth_color.xy) : is_smooth ? smooth_color : flat_color;
        vec2 pixel = floor(gl_FragCoord.xy);
        if (is_cutout && color.a < fract((pixel.x + 2.0 * pixel.y) / 4.0) + 0.125) discard;
    }";

pub struct Peer {
    gl: Context,
    program: Program,
    size: [u32; 2],
    /// The framebuffer that is drawn in, and the one of single samples that it is resolved to.
    frames: [Framebuffer; 2],
}

/// The mode, and each vertex's position, colour and flat colour.
///
/// OpenGL takes flat values from a primitive's last vertex, so each vertex carries those of the first vertex of the
/// primitive that it ends.
fn vertices(object: &Object) -> (u32, Vec<[Vec4; 3]>) {
    let indices = object.indices.clone().unwrap_or_else(|| (0..object.positions.len() as u32).collect());
    let (mode, back) = match object.topology {
        Topology::Points => (POINTS, 0),
        Topology::Lines => (LINES, 1),
        Topology::LineStrip => (LINE_STRIP, 1),
        Topology::LineLoop => (LINE_LOOP, 1),
        Topology::Triangles => (TRIANGLES, 2),
        Topology::TriangleStrip => (TRIANGLE_STRIP, 2),
        Topology::TriangleFan | Topology::Polygon => (TRIANGLE_FAN, 1),
    };
    let vertex = |place: usize| {
        let first =
            if object.topology == Topology::Polygon { 0 } else { (place + indices.len() - back) % indices.len() };
        let [own, first] = [place, first].map(|place| indices[place] as usize);
        [object.positions[own], object.colors[own], object.colors[first]]
    };
    (mode, (0..indices.len()).map(vertex).collect())
}

impl Peer {
    /// `picture` is the sRGB texture of every textured object.
    pub fn new(size: [u32; 2], format: Format, samples: Samples, picture: &RgbaImage) -> Self {
        let gl = crate::context::llvmpipe().unwrap();
        let color = if format == Format::Float { RGBA32F } else { SRGB8_ALPHA8 };
        // SAFETY: the context is current, and the picture holds as many texels as its size says.
        unsafe {
            let program = gl.create_program().unwrap();
            for (stage, source) in [(VERTEX_SHADER, VERTEX), (FRAGMENT_SHADER, FRAGMENT)] {
                let shader = gl.create_shader(stage).unwrap();
                gl.shader_source(shader, source);
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
            }
            gl.link_program(program);
            assert!(gl.get_program_link_status(program), "{}", gl.get_program_info_log(program));
            gl.use_program(Some(program));

            let frames = [if samples == Samples::Four { 4 } else { 0 }, 0].map(|samples| {
                let frame = gl.create_framebuffer().unwrap();
                gl.bind_framebuffer(FRAMEBUFFER, Some(frame));
                for (attachment, format) in [(COLOR_ATTACHMENT0, color), (DEPTH_STENCIL_ATTACHMENT, DEPTH32F_STENCIL8)]
                {
                    let buffer = gl.create_renderbuffer().ok();
                    gl.bind_renderbuffer(RENDERBUFFER, buffer);
                    gl.renderbuffer_storage_multisample(RENDERBUFFER, samples, format, size[0] as i32, size[1] as i32);
                    gl.framebuffer_renderbuffer(FRAMEBUFFER, attachment, RENDERBUFFER, buffer);
                }
                frame
            });

            gl.bind_texture(TEXTURE_2D, gl.create_texture().ok());
            let (width, height, texels) =
                (picture.width() as i32, picture.height() as i32, PixelUnpackData::Slice(Some(picture)));
            gl.tex_image_2d(TEXTURE_2D, 0, SRGB8_ALPHA8 as i32, width, height, 0, RGBA, UNSIGNED_BYTE, texels);
            gl.generate_mipmap(TEXTURE_2D);

            gl.bind_vertex_array(gl.create_vertex_array().ok());
            gl.bind_buffer(ARRAY_BUFFER, gl.create_buffer().ok());
            for attribute in 0..3 {
                gl.enable_vertex_attrib_array(attribute);
                gl.vertex_attrib_pointer_f32(attribute, 4, FLOAT, false, 48, 16 * attribute as i32);
            }
            for feature in [DEPTH_TEST, SCISSOR_TEST, POLYGON_OFFSET_FILL, PROGRAM_POINT_SIZE, FRAMEBUFFER_SRGB] {
                gl.enable(feature);
            }
            Self { gl, program, size, frames }
        }
    }

    /// The pixels' stored values as floats, top row first.
    pub fn render(&self, background: Vec4, objects: &[Object]) -> Vec<Vec4> {
        let (gl, whole) = (&self.gl, Viewport::new(self.size[0], self.size[1]));
        let [width, height] = self.size.map(|side| side as i32);
        let mut pixels = vec![Vec4::ZERO; (width * height) as usize];
        // SAFETY: the context is current, and `pixels` has room for the whole frame.
        unsafe {
            gl.bind_framebuffer(FRAMEBUFFER, Some(self.frames[0]));
            set_state(gl, &State::default(), whole);
            gl.clear_buffer_f32_slice(COLOR, 0, background.as_ref());
            gl.clear_buffer_depth_stencil(DEPTH_STENCIL, 0, 0.0, 0);
            objects.iter().for_each(|object| self.draw(object, whole));
            set_state(gl, &State::default(), whole);
            gl.bind_framebuffer(DRAW_FRAMEBUFFER, Some(self.frames[1]));
            gl.blit_framebuffer(0, 0, width, height, 0, 0, width, height, COLOR_BUFFER_BIT, NEAREST);
            gl.bind_framebuffer(FRAMEBUFFER, Some(self.frames[1]));
            gl.read_pixels(
                0,
                0,
                width,
                height,
                RGBA,
                FLOAT,
                PixelPackData::Slice(Some(bytemuck::cast_slice_mut(&mut pixels))),
            );
            assert_eq!(gl.get_error(), NO_ERROR);
        }
        pixels
    }

    fn draw(&self, object: &Object, whole: Viewport) {
        let gl = &self.gl;
        set_state(gl, &object.state, whole);
        if let Some((_, sampler)) = &object.texture {
            set_sampler(gl, sampler);
        }
        let (mode, vertices) = vertices(object);
        // SAFETY: the context is current, and the draw reads only the vertices just given.
        unsafe {
            let uniform = |name| gl.get_uniform_location(self.program, name);
            gl.uniform_1_f32(uniform("point_size").as_ref(), object.state.point_size);
            for (name, on) in
                [("is_smooth", object.smooth), ("is_textured", object.texture.is_some()), ("is_cutout", object.cutout)]
            {
                gl.uniform_1_i32(uniform(name).as_ref(), on.into());
            }
            gl.buffer_data_u8_slice(ARRAY_BUFFER, bytemuck::cast_slice(&vertices), STREAM_DRAW);
            gl.draw_arrays(mode, 0, vertices.len() as i32);
        }
    }
}
