//! Two ways to write a shader: plain closures for the backdrop, and wide values for the ring.

pub(crate) mod support;

use rastrum::glam::{dvec3, vec2, vec3};
use rastrum::prelude::*;
use rastrum::scene::{Primitive, shapes};
use rastrum::window::Input;

/// A shader's fields are its uniforms and its vertex data.
struct Iridescent<'a> {
    mesh: &'a Primitive,
    clip_from_local: Mat4,
    view_from_normal: Mat3,
    seconds: f32,
}

// Each function runs for many vertices or pixels at once: a `Vec3x` is a `Vec3` for each of them.
rastrum::shader!(
    impl Shader for Iridescent<'_> {
        type Varyings<L: Lanes> = (Vec3x<L>, Vec2x<L>);
        type Output<L: Lanes> = Vec4x<L>;

        fn position<L: Lanes>(&self, vertex: &Vertex<L>) -> Vec4x<L> {
            self.clip_from_local * vertex.get(&self.mesh.positions).extend(1.0)
        }

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> Self::Varyings<L> {
            (self.view_from_normal * vertex.get(&self.mesh.normals), vertex.get(&self.mesh.uv_sets[0]))
        }

        fn fragment<L: Lanes>(&self, (normal, uv): Self::Varyings<L>, fragment: &Fragment<L>) -> Vec4x<L> {
            // Lanes cannot branch apart, so a mask selects where an `if` would.
            let normal = fragment.front_facing().select(normal, -normal).normalize();
            let hue = uv.x * std::f32::consts::TAU + normal.z * 2.5 + self.seconds;
            let rainbow = Vec3x::new(hue.cos(), (hue + 2.1).cos(), (hue + 4.2).cos()) * 0.4 + 0.6;
            let diffuse = normal.dot(vec3(-0.4, 0.7, 0.6)).max(0.0) * 0.85 + 0.15;
            let gleam = normal.dot(vec3(-0.22, 0.39, 0.89)).powf(60.0) * 0.7;
            let shade = fragment.front_facing().select(diffuse, diffuse * 0.25);
            (rainbow * rainbow * shade + gleam * shade).extend(1.0)
        }

        /// Cuts the tube into a ribbon that winds around it.
        fn discard<L: Lanes>(&self, (_, uv): Self::Varyings<L>, _: &Fragment<L>) -> Mask<L> {
            (uv.x * 9.0 + uv.y - self.seconds * 0.3).fract().lt(0.3)
        }
    }
);

pub(crate) fn lesson() -> support::Result<impl support::Lesson> {
    let mesh = shapes::torus(1.0, 0.42, 128, 48);
    let lens = Projection::Perspective { fov_y_radians: 35f64.to_radians() };
    let camera = Camera::look_at(dvec3(0.0, 3.6, 3.4), dvec3(0.0, -0.15, 0.0), DVec3::Y, lens)?;

    Ok(move |frame: &mut Framebuffer, input: &Input| {
        // One triangle that covers the frame, just inside the far plane.
        let corners = [vec2(-1.0, -1.0), vec2(3.0, -1.0), vec2(-1.0, 3.0)];
        let (middle, rim) = (srgb(0x3a4263).truncate(), srgb(0x12151d).truncate());
        let backdrop = ClosureShader::new(
            &corners,
            |&corner, _| (corner.extend(1e-6).extend(1.0), corner),
            |at, _| rim + (middle - rim) / (1.0 + 3.0 * at.length_squared() * at.length_squared()),
        );

        let seconds = input.time.as_secs_f32();
        let view_from_local = camera.view_from_world() * DMat4::from_rotation_z(0.3 * libm::sin(seconds.into()));
        let ring = Iridescent {
            mesh: &mesh,
            clip_from_local: (camera.clip_from_view(input.width, input.height) * view_from_local).as_mat4(),
            view_from_normal: Mat3::from_mat4(view_from_local.as_mat4()),
            seconds,
        };

        let mut pass = frame.clear(Vec4::ZERO);
        pass.draw(backdrop, Draw::new(Topology::Triangles, corners.len()))?;
        pass.draw(ring, Draw::indexed(Topology::Triangles, mesh.indices.as_deref().unwrap_or_default()))?;
        Ok(pass.finish()?)
    })
}

fn main() -> std::process::ExitCode {
    support::run("Custom shader", lesson())
}
