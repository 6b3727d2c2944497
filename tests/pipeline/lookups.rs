//! Reads listed ahead give the colours of sampling in place.

use rastrum::glam::{Affine2, vec2, vec4};
use rastrum::image::RgbaImage;
use rastrum::prelude::*;
use rastrum::simd::InstructionSet;
use rastrum::texture::{Filter, Wrap};

/// A floor that runs from magnified to far minified, with other coordinates in its second set.
const CORNERS: [Vec4; 3] = [vec4(-1.0, -1.0, 0.5, 1.0), vec4(3.0, -1.0, 0.5, 1.0), vec4(-30.0, 70.0, 0.5, 30.0)];
const UVS: [Vec2; 3] = [vec2(0.0, 0.0), vec2(0.3, 0.1), vec2(-2.0, 9.0)];

struct BothWays<'a> {
    texture: &'a Texture,
    sampler: Sampler,
    transform: Affine2,
    uv_set: usize,
}

rastrum::shader!(
    impl Shader for BothWays<'_> {
        type Varyings<L: Lanes> = (Uv<L>, Vec2x<L>, Uv<L>);
        type Output<L: Lanes> = (Vec4x<L>, Vec4x<L>, Vec4x<L>);

        fn position<L: Lanes>(&self, vertex: &Vertex<L>) -> Vec4x<L> {
            vertex.get(&CORNERS)
        }

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> Self::Varyings<L> {
            let uv = vertex.get(&UVS);
            (Uv::new(uv * 0.5), uv, Uv::new(uv))
        }

        fn lookups<'a>(&'a self, lookups: &mut Lookups<'a>) {
            lookups.sample(self.texture, &Sampler::NEAREST, 0);
            lookups.sample_transformed(self.texture, &self.sampler, self.uv_set, Some(&self.transform));
        }

        fn fragment<L: Lanes>(&self, (_, _, uv): Self::Varyings<L>, fragment: &Fragment<L>) -> Self::Output<L> {
            let others = Vec4x::new(fragment.lookup_channel(1, 2), fragment.lookup(2).x, 0.0, 0.0);
            (fragment.lookup(1), self.texture.sample(&self.sampler, uv.transformed(&self.transform)), others)
        }
    }
);

fn noise() -> Texture {
    let mut random = fastrand::Rng::with_seed(1);
    Texture::from_rgba8(301, 260, &(0..301 * 260 * 4).map(|_| random.u8(..)).collect::<Vec<_>>(), Encoding::Srgb)
        .unwrap()
}

fn draw(shader: BothWays, set: InstructionSet) -> Result<[Vec<[f32; 4]>; 3], PipelineError> {
    let mut frame = Framebuffer::empty(150, 90)?.attach(Format::Float)?.attach(Format::Float)?.attach(Format::Float)?;
    frame.tuning.instruction_set = set;
    let mut pass = frame.clear(Vec4::ZERO);
    pass.draw(shader, Draw::new(Topology::Triangles, 3))?;
    pass.finish()?;
    Ok([0, 1, 2].map(|attachment| bytemuck::pod_collect_to_vec(frame.bytes(attachment).unwrap())))
}

#[test]
fn lookups_equal_sampling_in_place() {
    let (texture, transform) = (noise(), Affine2::from_cols_array(&[0.8, 0.3, -0.3, 0.8, 0.1, 0.2]));
    let samplers = [
        Sampler::TRILINEAR,
        Sampler::BILINEAR.wrapping(Wrap::Mirror),
        Sampler { mip: Some(Filter::Nearest), ..Sampler::NEAREST },
        Sampler { anisotropy: 8, ..Sampler::TRILINEAR },
    ];
    for set in InstructionSet::available() {
        for sampler in samplers {
            let [ahead, in_place, others] =
                draw(BothWays { texture: &texture, sampler, transform, uv_set: 1 }, set).unwrap();
            assert!(ahead == in_place, "{set}, {sampler:?}");
            let drawn: Vec<_> = ahead.iter().zip(&others).filter(|(_, other)| other[1] != 0.0).collect();
            assert!(drawn.len() > 10_000);
            assert!(drawn.iter().all(|(color, other)| other[..2] == [color[2], 1.0]));
        }
    }
}

#[test]
fn a_lookup_at_coordinates_that_are_not_there_is_an_error() {
    let shader = BothWays { texture: &noise(), sampler: Sampler::NEAREST, transform: Affine2::IDENTITY, uv_set: 2 };
    assert_eq!(
        draw(shader, InstructionSet::best()).map_err(PipelineError::into_reason),
        Err(PipelineError::Lookup { index: 1, uv: 2, uvs: 2 })
    );
}

/// Discards by a texture's alpha, and shows the varyings that follow its coordinates.
struct CutOut<'a> {
    texture: &'a Texture,
    sampler: Sampler,
    promises: bool,
}

rastrum::shader!(
    impl Shader for CutOut<'_> {
        type Varyings<L: Lanes> = (Vec2x<L>, Uv<L>, Uv<L>);
        type Output<L: Lanes> = Vec4x<L>;

        fn position<L: Lanes>(&self, vertex: &Vertex<L>) -> Vec4x<L> {
            vertex.get(&CORNERS)
        }

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> Self::Varyings<L> {
            let uv = vertex.get(&UVS);
            (uv * 2.0, Uv::new(uv), Uv::new(uv * 0.5))
        }

        fn lookups<'a>(&'a self, lookups: &mut Lookups<'a>) {
            lookups.sample(self.texture, &self.sampler, 0);
            if self.promises {
                lookups.discard_by_alpha_alone();
            }
        }

        fn discard<L: Lanes>(&self, _: Self::Varyings<L>, fragment: &Fragment<L>) -> Mask<L> {
            fragment.lookup(0).w.lt(0.5)
        }

        fn fragment<L: Lanes>(&self, (.., last): Self::Varyings<L>, fragment: &Fragment<L>) -> Vec4x<L> {
            Vec4x::new(fragment.lookup(0).x, last.at.x, last.dy.y, fragment.lookup(0).w)
        }
    }
);

#[test]
fn a_discard_by_alpha_alone_keeps_the_same_pixels() -> Result<(), PipelineError> {
    let texture = noise();
    for set in InstructionSet::available() {
        for sampler in [Sampler::TRILINEAR, Sampler::NEAREST, Sampler { anisotropy: 4, ..Sampler::TRILINEAR }] {
            let draw = |promises| {
                let mut frame = Framebuffer::empty(150, 90)?.attach(Format::Float)?;
                frame.tuning.instruction_set = set;
                let mut pass = frame.clear(Vec4::ZERO);
                pass.draw(CutOut { texture: &texture, sampler, promises }, Draw::new(Topology::Triangles, 3))?;
                pass.finish().map(|()| bytemuck::pod_collect_to_vec::<u8, [f32; 4]>(frame.bytes(0).unwrap()))
            };
            let found = draw(true)?;
            assert!(found == draw(false)?, "{set}, {sampler:?}");
            let alphas: Vec<_> = found.iter().map(|color| color[3]).filter(|&alpha| alpha != 0.0).collect();
            assert!((3000..10_000).contains(&alphas.len()) && alphas.iter().all(|&alpha| alpha >= 0.5));
        }
    }
    Ok(())
}

/// Reads two textures of one size at its first varying, over a floor of many triangles or of one.
struct Pair<'a> {
    textures: &'a [Texture; 2],
    sampler: Sampler,
    /// Places among the floor's corners, and what its coordinates are multiplied by.
    weights: &'a [Vec3],
    zoom: f32,
    looks_up: bool,
}

rastrum::shader!(
    impl Shader for Pair<'_> {
        type Varyings<L: Lanes> = (Uv<L>, Vec2x<L>);
        type Output<L: Lanes> = Vec4x<L>;

        fn position<L: Lanes>(&self, vertex: &Vertex<L>) -> Vec4x<L> {
            let weights = vertex.get(self.weights);
            Vec4x::splat(CORNERS[0]) * weights.x + Vec4x::splat(CORNERS[1]) * weights.y + Vec4x::splat(CORNERS[2]) * weights.z
        }

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> Self::Varyings<L> {
            let weights = vertex.get(self.weights);
            let uv = (Vec2x::splat(UVS[1]) * weights.y + Vec2x::splat(UVS[2]) * weights.z) * self.zoom;
            (Uv::new(uv), uv)
        }

        fn lookups<'a>(&'a self, lookups: &mut Lookups<'a>) {
            if self.looks_up {
                self.textures.iter().for_each(|texture| lookups.sample(texture, &self.sampler, 0));
                lookups.alone_read_uvs();
            }
        }

        fn fragment<L: Lanes>(&self, (uv, plain): Self::Varyings<L>, fragment: &Fragment<L>) -> Vec4x<L> {
            let [first, second] = match self.looks_up {
                true => [fragment.lookup(0), fragment.lookup(1)],
                false => [self.textures[0].sample(&self.sampler, uv), self.textures[1].sample(&self.sampler, uv)],
            };
            Vec4x::new(first.x, second.y, plain.x, plain.y)
        }
    }
);

#[test]
fn lookups_that_alone_read_their_coordinates_equal_sampling_in_place() -> Result<(), PipelineError> {
    let ramps = RgbaImage::from_fn(301, 260, |x, y| [x as u8, (x * y) as u8, 0, 255].into());
    let textures = [noise(), Texture::from_image(&ramps, Encoding::Linear).unwrap()];
    let along = |step: u32| Vec3::Y.lerp(Vec3::Z, (step as f32 / 40.0) * (step as f32 / 40.0));
    let fan: Vec<_> = [Vec3::X].into_iter().chain((0..=40).map(along)).collect();
    let nearest = Sampler { magnify: Filter::Nearest, ..Sampler::TRILINEAR.wrapping(Wrap::Clamp) };
    for set in InstructionSet::available() {
        for (weights, zoom, sampler, samples) in [
            (&Vec3::AXES[..], 0.2, Sampler::TRILINEAR, Samples::One),
            (&Vec3::AXES, 1.0, Sampler::TRILINEAR, Samples::Four),
            (&Vec3::AXES, -0.6, nearest, Samples::One),
            (&fan, 1.0, Sampler::TRILINEAR, Samples::One),
        ] {
            let draw = |looks_up| {
                let mut frame = Framebuffer::empty(150, 90)?.attach(Format::Float)?.with_samples(samples);
                frame.tuning.instruction_set = set;
                let mut pass = frame.clear(Vec4::ZERO);
                pass.draw(
                    Pair { textures: &textures, sampler, weights, zoom, looks_up },
                    Draw::new(Topology::TriangleFan, weights.len()),
                )?;
                pass.finish().map(|()| frame.to_float_image().unwrap())
            };
            let found = draw(true)?;
            assert!(found == draw(false)?, "{set}, {zoom}, {sampler:?}");
            assert!(found.pixels().filter(|pixel| pixel[0] > 0.0).count() > 10_000);
        }
    }
    Ok(())
}
