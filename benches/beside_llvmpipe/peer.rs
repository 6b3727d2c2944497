//! The same scenes in OpenGL, at its best: retained buffers, instanced draws, a shader for each material, and no
//! reading back inside the timed frame.

use glow::{Context, HasContext};
use rastrum::prelude::*;
use rastrum::render::Shading;
use rastrum::scene::{AlphaMode, Material, Primitive, PrimitiveKind, Scene};

use crate::scenes::{SIZE, Workload};

const WIDTH: i32 = SIZE[0] as i32;
const HEIGHT: i32 = SIZE[1] as i32;

struct Batch {
    array: glow::VertexArray,
    material: usize,
    kind: PrimitiveKind,
    count: i32,
    instances: i32,
}

struct Paint {
    program: glow::Program,
    texture: Option<glow::Texture>,
    lit: bool,
    material: Material,
}

pub struct Peer<'a> {
    gl: &'a Context,
    /// The same framebuffer twice, unless there are samples to resolve.
    drawn: glow::Framebuffer,
    resolved: glow::Framebuffer,
    paints: Vec<Paint>,
    batches: Vec<Batch>,
}

impl<'a> Peer<'a> {
    pub fn new(gl: &'a Context, scene: &Scene, workload: &Workload) -> Result<Self, String> {
        // OpenGL trusts indices and the lengths of attributes.
        scene.validate().map_err(|fault| fault.to_string())?;
        let mut matrices = vec![Vec::new(); scene.meshes.len()];
        for placement in scene.pose(None).placements {
            matrices[placement.mesh].push(placement.world_from_local.as_mat4());
        }
        let tinted = !scene.meshes[0].primitives[0].colors.is_empty();
        let paints = scene.materials.iter().map(|material| paint(gl, scene, material, workload.shading, tinted));
        let batches =
            scene.meshes.iter().zip(&matrices).map(|(mesh, matrices)| batch(gl, &mesh.primitives[0], matrices));
        let resolved = framebuffer(gl, 0)?;
        let drawn = if workload.samples == Samples::Four { framebuffer(gl, 4)? } else { resolved };
        Ok(Self {
            gl,
            drawn,
            resolved,
            paints: paints.collect::<Result<_, _>>()?,
            batches: batches.collect::<Result<_, _>>()?,
        })
    }

    pub fn draw(&self, camera: &Camera) {
        // Flipped, so that row 0 is the top, and the fill rule and the sample positions are the standard ones.
        let matrix = DMat4::from_scale(DVec3::new(1.0, -1.0, 1.0)) * camera.clip_from_world(SIZE[0], SIZE[1]);
        let depth_to_both_signs = DMat4::from_translation(-DVec3::Z) * DMat4::from_scale(DVec3::new(1.0, 1.0, 2.0));
        let (gl, matrix, light) = (self.gl, (depth_to_both_signs * matrix).as_mat4(), -camera.forward().as_vec3());
        // SAFETY: the context is current, every object was made in it, and the counts are those of the buffers.
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.drawn));
            gl.viewport(0, 0, WIDTH, HEIGHT);
            gl.enable(glow::FRAMEBUFFER_SRGB);
            gl.enable(glow::DEPTH_TEST);
            gl.depth_func(glow::GREATER);
            gl.front_face(glow::CW);
            gl.blend_func(glow::SRC_ALPHA, glow::ONE_MINUS_SRC_ALPHA);
            gl.depth_mask(true);
            gl.clear_depth_f32(0.0);
            gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
            for batches in self.batches.chunk_by(|a, b| a.material == b.material) {
                let Paint { program, texture, lit, material } = &self.paints[batches[0].material];
                let blends = material.alpha_mode == AlphaMode::Blend;
                gl.use_program(Some(*program));
                gl.uniform_matrix_4_f32_slice(Some(&glow::NativeUniformLocation(0)), false, matrix.as_ref());
                gl.uniform_3_f32_slice(lit.then_some(&glow::NativeUniformLocation(1)), light.as_ref());
                gl.bind_texture(glow::TEXTURE_2D, *texture);
                gl.depth_mask(!blends);
                for (switch, on) in [(glow::BLEND, blends), (glow::CULL_FACE, !material.double_sided)] {
                    if on { gl.enable(switch) } else { gl.disable(switch) }
                }
                for &Batch { array, kind, count, instances, .. } in batches {
                    gl.bind_vertex_array(Some(array));
                    match kind {
                        PrimitiveKind::Points => gl.draw_arrays_instanced(glow::POINTS, 0, count, instances),
                        _ => gl.draw_elements_instanced(glow::TRIANGLES, count, glow::UNSIGNED_INT, 0, instances),
                    }
                }
            }
            if self.drawn != self.resolved {
                gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, Some(self.resolved));
                gl.blit_framebuffer(0, 0, WIDTH, HEIGHT, 0, 0, WIDTH, HEIGHT, glow::COLOR_BUFFER_BIT, glow::NEAREST);
            }
            gl.finish();
        }
    }

    pub fn picture(&self) -> Vec<u8> {
        let mut bytes = vec![0; 4 * (WIDTH * HEIGHT) as usize];
        // SAFETY: the context is current, and the bytes hold the whole picture.
        unsafe {
            self.gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.resolved));
            self.gl.read_pixels(
                0,
                0,
                WIDTH,
                HEIGHT,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                glow::PixelPackData::Slice(Some(&mut bytes)),
            );
        }
        bytes
    }
}

fn framebuffer(gl: &Context, samples: i32) -> Result<glow::Framebuffer, String> {
    // SAFETY: the context is current, and no memory of ours is passed.
    unsafe {
        let framebuffer = gl.create_framebuffer()?;
        gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
        for (attachment, format) in
            [(glow::COLOR_ATTACHMENT0, glow::SRGB8_ALPHA8), (glow::DEPTH_ATTACHMENT, glow::DEPTH_COMPONENT24)]
        {
            let buffer = gl.create_renderbuffer()?;
            gl.bind_renderbuffer(glow::RENDERBUFFER, Some(buffer));
            gl.renderbuffer_storage_multisample(glow::RENDERBUFFER, samples, format, WIDTH, HEIGHT);
            gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, attachment, glow::RENDERBUFFER, Some(buffer));
        }
        Ok(framebuffer)
    }
}

fn paint(gl: &Context, scene: &Scene, material: &Material, shading: Shading, tinted: bool) -> Result<Paint, String> {
    let (lit, map, [red, green, blue, alpha]) =
        (shading == Shading::Lambert, material.base_color_map, material.base_color.to_array());
    let cut_off = if let AlphaMode::Mask(cut_off) = material.alpha_mode { cut_off } else { 0.0 };
    let head = format!(
        "#version 430\n#define BASE_COLOR vec4({red}, {green}, {blue}, {alpha})\n#define CUT_OFF {cut_off:?}\n\
         #define MAPPED {}\n#define TINTED {tinted}\n#define LIT {lit}\n#define TWO_SIDED {}\n",
        map.is_some(),
        material.double_sided,
    );
    // SAFETY: the context is current, and the picture's bytes match the size and format that are given.
    unsafe {
        let program = gl.create_program()?;
        for (stage, name) in [(glow::VERTEX_SHADER, "VERTEX"), (glow::FRAGMENT_SHADER, "FRAGMENT")] {
            let shader = gl.create_shader(stage)?;
            gl.shader_source(shader, &format!("{head}#define {name}\n{}", include_str!("surface.glsl")));
            gl.compile_shader(shader);
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        if !gl.get_program_link_status(program) {
            return Err(gl.get_program_info_log(program));
        }
        let texture = map.map(|_| gl.create_texture()).transpose()?;
        if let Some(image) = map.map(|map| &scene.images[map.image]) {
            let (width, height, bytes) =
                (image.width() as i32, image.height() as i32, glow::PixelUnpackData::Slice(Some(image)));
            gl.bind_texture(glow::TEXTURE_2D, texture);
            gl.tex_image_2d(
                glow::TEXTURE_2D,
                0,
                glow::SRGB8_ALPHA8 as i32,
                width,
                height,
                0,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                bytes,
            );
            gl.generate_mipmap(glow::TEXTURE_2D);
            gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MIN_FILTER, glow::LINEAR_MIPMAP_LINEAR as i32);
        }
        Ok(Paint { program, texture, lit, material: material.clone() })
    }
}

fn batch(gl: &Context, primitive: &Primitive, matrices: &[Mat4]) -> Result<Batch, String> {
    if primitive.indices.is_some() == (primitive.kind == PrimitiveKind::Points) {
        return Err("triangles must be indexed, and points must not".into());
    }
    let uvs = primitive.uv_sets.first().map_or(&[][..], Vec::as_slice);
    let attributes: [(&[u8], i32); 4] = [
        (bytemuck::cast_slice(&primitive.positions), 3),
        (bytemuck::cast_slice(&primitive.normals), 3),
        (bytemuck::cast_slice(uvs), 2),
        (bytemuck::cast_slice(&primitive.colors), 4),
    ];
    // SAFETY: the context is current, and each attribute's layout is that of the buffer that is bound.
    unsafe {
        let array = gl.create_vertex_array()?;
        gl.bind_vertex_array(Some(array));
        let upload = |target: u32, bytes: &[u8]| {
            gl.bind_buffer(target, Some(gl.create_buffer()?));
            gl.buffer_data_u8_slice(target, bytes, glow::STATIC_DRAW);
            Ok::<(), String>(())
        };
        for (location, (bytes, width)) in (0..).zip(attributes).filter(|(_, (bytes, _))| !bytes.is_empty()) {
            upload(glow::ARRAY_BUFFER, bytes)?;
            gl.vertex_attrib_pointer_f32(location, width, glow::FLOAT, false, 0, 0);
            gl.enable_vertex_attrib_array(location);
        }
        upload(glow::ARRAY_BUFFER, bytemuck::cast_slice(matrices))?;
        for column in 0..4 {
            gl.vertex_attrib_pointer_f32(4 + column, 4, glow::FLOAT, false, 64, 16 * column as i32);
            gl.vertex_attrib_divisor(4 + column, 1);
            gl.enable_vertex_attrib_array(4 + column);
        }
        if let Some(indices) = &primitive.indices {
            upload(glow::ELEMENT_ARRAY_BUFFER, bytemuck::cast_slice(indices))?;
        }
        let count = primitive.indices.as_ref().map_or(primitive.positions.len(), Vec::len) as i32;
        let material = primitive.material.ok_or("every generated primitive has a material")?;
        Ok(Batch { array, material, kind: primitive.kind, count, instances: matrices.len() as i32 })
    }
}
