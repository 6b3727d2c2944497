//! Formats, the caller's own buffers, images, and targets used as textures.

use std::sync::Arc;

use rastrum::image::{Rgba, RgbaImage};
use rastrum::pipeline::State;
use rastrum::prelude::*;
use rastrum::texture::DepthTexture;

use crate::support::object::Object;
use crate::support::probe::{Function, evaluate};
use crate::support::random::Random;
use crate::support::render::{BACKGROUND, BOTH_SAMPLES, Target, assert_same_bits, at, floats, sheet};

const SIZE: [u32; 2] = [133, 19];

fn scene() -> Vec<Object> {
    let mut random = Random::new(1);
    let mut objects = [(); 2].map(|()| Object { smooth: true, ..random.triangles(9, Random::level_triangle) });
    objects[1].state.blend = Some(Blend::ALPHA);
    objects.into()
}

#[test]
fn formats_by_hand() {
    // The left half of one pixel, over a transparent background.
    let half = |color| {
        let corners = vec![at([1, 1], 0.5, -9.0, 0.5), at([1, 1], 0.5, 9.0, 0.5), at([1, 1], -9.0, 0.0, 0.5)];
        [Object { colors: vec![color; 3], ..Object::new(Topology::Triangles, corners) }]
    };
    let render = |format, color| {
        let mut frame = Target::Color(format).frame([1, 1], Samples::Four);
        Target::Color(format).finish(frame.clear(Vec4::ZERO), &half(color), 0).unwrap();
        frame
    };
    let orange = Vec4::new(3.0, 0.25, -1.0, 1.0);
    assert_eq!(render(Format::Srgba8, orange).rgba8(), [255, 137, 0, 128]);
    assert_eq!(render(Format::Srgba8Raw, orange).rgba8(), [188, 99, 0, 128]);
    assert_eq!(floats(&render(Format::Float, orange), 0), [orange / 2.0]);
    assert_eq!(
        render(Format::Srgba8, Vec4::new(f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 9.0)).rgba8(),
        [0, 255, 0, 128]
    );
}

#[test]
fn an_attachment_holds_the_same_alone_or_beside_others() {
    for samples in BOTH_SAMPLES {
        let ids = Target::Everything.render(SIZE, samples, &scene()).ids();
        for format in [Format::Srgba8, Format::Srgba8Raw, Format::Float] {
            for objects in [&scene()[..1], &scene()] {
                let mut both = Target::Color(format).frame(SIZE, samples).attach(Format::Id).unwrap();
                Target::Everything.finish(both.clear(BACKGROUND), objects, 0).unwrap();
                assert_same_bits(&Target::Color(format).render(SIZE, samples, objects), &both, "beside ids");
                assert!(objects.len() == 1 || both.ids() == ids);
            }
        }
    }
}

#[test]
fn callers_buffers_may_have_any_stride_and_alignment() {
    let [width, height] = SIZE.map(|side| side as usize);
    for format in [Format::Srgba8, Format::Float] {
        for (start, padding, samples) in
            [(0, 0, Samples::One), (1, 3, Samples::Four), (7, 61, Samples::One), (4, 1000, Samples::One)]
        {
            let (row, target, objects) = (width * format.bytes(), Target::Color(format), scene());
            let (stride, over) = (
                row + padding,
                [Object { state: State { depth_test: DepthTest::Always, ..objects[1].state }, ..objects[1].clone() }],
            );
            let end = start + stride * (height - 1) + row;
            let mut bytes = vec![0xab; end + 64];
            let frame = Framebuffer::empty(SIZE[0], SIZE[1]).unwrap().with_samples(samples);
            let mut frames =
                [frame.attach_buffer(format, &mut bytes[start..end], stride).unwrap(), target.frame(SIZE, samples)];
            for frame in &mut frames {
                target.finish(frame.clear(BACKGROUND), &objects[..1], 0).unwrap();
                target.finish(frame.resume(), &over, 0).unwrap();
            }
            assert!(
                frames[0].to_image() == frames[1].to_image()
                    && frames[0].to_float_image() == frames[1].to_float_image()
            );
            let mut expected = vec![0xab; end + 64];
            for (y, pixels) in frames[1].bytes(0).unwrap().chunks(row).enumerate() {
                expected[start + y * stride..][..row].copy_from_slice(pixels);
            }
            drop(frames);
            assert!(bytes == expected, "{format:?} from byte {start}, {stride} apart");
        }
    }
}

#[test]
fn drawing_over_an_image_leaves_the_rest_of_it() {
    let image = RgbaImage::from_fn(256, 255, |x, y| Rgba([x, 255 - x, x ^ y, y + 1].map(|value| value as u8)));
    let column = State {
        depth_test: DepthTest::Always,
        scissor: Some(Viewport { x: 130, y: 0, width: 1, height: 255 }),
        ..State::default()
    };
    for samples in BOTH_SAMPLES {
        let mut frame = Framebuffer::from_image(&image).unwrap().with_samples(samples);
        assert!(frame.to_image() == image);
        let invisible = sheet(0.5, Vec4::ZERO, State { blend: Some(Blend::ALPHA), scissor: None, ..column });
        Target::Color(Format::Srgba8).finish(frame.resume(), &[invisible, sheet(0.5, Vec4::ONE, column)], 0).unwrap();
        for (x, y, found) in frame.to_image().enumerate_pixels() {
            assert_eq!(*found, if x == 130 { Rgba([255; 4]) } else { image[(x, y)] }, "({x}, {y}), {samples:?}");
        }
    }
}

#[test]
fn changed_pixels_replace_stored_samples() {
    let target = Target::Color(Format::Srgba8);
    let mut frame = target.frame([3, 3], Samples::Four).with_depth();
    target.finish(frame.clear(Vec4::ONE), &[sheet(0.5, Vec4::W, State::default())], 0).unwrap();
    frame.rgba8_mut().fill(255);
    target.finish(frame.resume(), &[sheet(0.25, Vec4::W, State::default())], 0).unwrap();
    assert_eq!(frame.rgba8(), [255; 36]);
}

#[test]
fn a_target_sampled_as_a_texture_gives_the_same_picture() {
    let opaque: Vec<_> = [sheet(0.1, Vec4::ONE, State::default()), scene().remove(0)].into();
    let first = Target::Color(Format::Srgba8Raw).render([128, 16], Samples::One, &opaque);
    let second = Target::Color(Format::Float).render([128, 16], Samples::One, &opaque);
    let textures = [
        Texture::from_image(&first.to_image(), Encoding::Srgb),
        Texture::from_float_image(&second.to_float_image().unwrap()),
    ];
    for texture in textures {
        let colors = [(0.0, 1.0), (2.0, 1.0), (0.0, -1.0)].map(|(u, v)| Vec4::new(u, v, 0.0, 0.0)).into();
        let screen =
            Object { colors, texture: Some((Arc::new(texture.unwrap()), Sampler::TRILINEAR)), ..opaque[0].clone() };
        assert_same_bits(&Target::Color(Format::Srgba8Raw).render([128, 16], Samples::One, &[screen]), &first, "copy");
    }
}

#[test]
fn a_depth_target_casts_a_shadow() {
    let top_left = State { viewport: Some(Viewport::new(4, 4)), ..State::default() };
    let depths = Target::DepthOnly.render([8, 8], Samples::One, &[sheet(0.75, Vec4::ONE, top_left)]).depth().unwrap();
    let map = DepthTexture::new(8, 8, &depths).unwrap();
    // Under the blocker, above it, beside it, under its edge and under its corner.
    let points = [(0.2, 0.2, 0.5), (0.2, 0.2, 0.8), (0.2, 0.8, 0.5), (0.5, 0.2, 0.5), (0.5, 0.5, 0.5)];
    let results =
        evaluate(Function::Depth(&map, Sampler::BILINEAR), &points.map(|point| [Vec3::from(point).extend(0.0); 2]));
    assert_eq!(results.iter().map(|result| result.y).collect::<Vec<_>>(), [0.0, 1.0, 1.0, 0.5, 0.75]);
}
