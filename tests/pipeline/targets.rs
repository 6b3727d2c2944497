//! Formats, the caller's own buffers, images, and targets used as textures.

use std::sync::Arc;

use rastrum::image::{Rgba, RgbaImage};
use rastrum::pipeline::{State, release_working_memory};
use rastrum::prelude::*;
use rastrum::texture::{DepthTexture, Filter, Wrap};

use crate::support::object::{Object, Outputs, Paint};
use crate::support::probe::{Function, evaluate};
use crate::support::random::{Random, TOPOLOGIES, WILD};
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
    assert_eq!(render(Format::Bgra8, orange).bytes(0).unwrap(), 0x80ff8900_u32.to_le_bytes());
    assert_eq!(render(Format::Xrgb8, orange).bytes(0).unwrap(), 0x00bc6300_u32.to_le_bytes());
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
        for format in [Format::Srgba8, Format::Srgba8Raw, Format::Bgra8, Format::Xrgb8, Format::Float] {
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
fn three_floats_are_the_first_three_of_four() {
    let mut objects = scene();
    objects[1].state = State {
        depth_test: DepthTest::Always,
        scissor: Some(Viewport { x: 21, y: 9, width: 30, height: 22 }),
        ..objects[1].state
    };
    for samples in BOTH_SAMPLES {
        let [three, four] = [Format::Float3, Format::Float].map(|format| {
            let (target, mut frame) = (Target::Color(format), Target::Color(format).frame(SIZE, samples));
            target.finish(frame.clear(BACKGROUND), &objects[..1], 0).unwrap();
            target.finish(frame.resume(), &objects, 1).unwrap();
            frame.bytes(0).unwrap().chunks(format.bytes()).map(|pixel| pixel[..12].to_vec()).collect::<Vec<_>>()
        });
        assert!(three == four, "{samples:?}");
    }
}

#[test]
fn callers_buffers_may_have_any_stride_and_alignment() {
    let [width, height] = SIZE.map(|side| side as usize);
    for format in [Format::Srgba8, Format::Float, Format::Float3] {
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
    let image = RgbaImage::from_fn(256, 256, |x, y| Rgba([x, 255 - x, x ^ y, y].map(|value| value as u8)));
    let column = State {
        depth_test: DepthTest::Always,
        scissor: Some(Viewport { x: 130, y: 0, width: 1, height: 256 }),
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

/// A colour, then ids, the colour backwards and negated ids, each if there is an attachment for it.
struct Extras;

rastrum::shader!(
    impl Outputs for Extras {
        type Wide<L: Lanes> = (Vec4x<L>, Option<I32<L>>, Option<Vec4x<L>>, Option<I32<L>>, Option<I32<L>>);

        fn choose<L: Lanes>(color: Vec4x<L>, id: I32<L>) -> Self::Wide<L> {
            (color, Some(id), Some(color), Some(id * 3), None)
        }
    }
);

fn frame_of(formats: &[Format], samples: Samples) -> Framebuffer<'static> {
    let empty = Framebuffer::empty(SIZE[0], SIZE[1]).unwrap().with_samples(samples);
    formats.iter().fold(empty, |frame, &format| frame.attach(format).unwrap())
}

fn words(frame: &Framebuffer, attachment: usize) -> Vec<u32> {
    bytemuck::pod_collect_to_vec(frame.bytes(attachment).unwrap())
}

#[test]
fn optional_outputs_fill_the_attachments_that_there_are() {
    use Format::*;
    let draw = |formats: &[Format], samples, objects: &[Object]| {
        let mut frame = frame_of(formats, samples).with_depth();
        let mut pass = frame.clear(BACKGROUND);
        for (object, id) in objects.iter().zip(crate::support::render::first_ids(objects)) {
            pass.draw(Paint::<Extras>::new(object, id), object.draw())?;
        }
        pass.finish().map(|()| frame)
    };
    for samples in BOTH_SAMPLES {
        for objects in [&scene()[..1], &scene()] {
            let alone = |format| words(&Target::Color(format).render(SIZE, samples, objects), 0);
            let ids = Target::Everything.render(SIZE, samples, objects).ids().unwrap();
            let tripled: Vec<_> = ids.iter().map(|id| 3 * id).collect();
            let zeros = vec![0; ids.len()];
            for (formats, expected) in [
                (&[Srgba8][..], vec![alone(Srgba8)]),
                (&[Srgba8, Id], vec![alone(Srgba8), ids.clone()]),
                (&[Srgba8, Float], vec![alone(Srgba8), alone(Float)]),
                (&[Float, Id, Id], vec![alone(Float), ids.clone(), tripled.clone()]),
                (&[Bgra8, Id, Srgba8, Id, Id], vec![alone(Bgra8), ids.clone(), alone(Srgba8), tripled, zeros]),
            ] {
                let frame = draw(formats, samples, objects).unwrap();
                assert!((0..formats.len()).map(|index| words(&frame, index)).eq(expected), "{frame:?}");
                assert!(frame.depth() == Target::DepthOnly.render(SIZE, samples, objects).depth());
            }
        }
    }
    for formats in [&[][..], &[Id], &[Srgba8, Float, Float]] {
        let refusal = draw(formats, Samples::One, &scene()).unwrap_err().into_reason();
        assert!(matches!(refusal, PipelineError::Outputs { .. }), "{formats:?}");
    }
}

#[test]
fn a_masked_attachment_keeps_what_lies_beneath() {
    let at_depth = |depth, color, attachment_mask| sheet(depth, color, State { attachment_mask, ..State::default() });
    let objects = [at_depth(0.2, Vec4::X, 0b11), at_depth(0.4, Vec4::Y, 0b10), at_depth(0.6, Vec4::Z, 0b01)];
    for samples in BOTH_SAMPLES {
        let mut frame = frame_of(&[Format::Float, Format::Id], samples);
        Target::Everything.finish(frame.clear(BACKGROUND), &objects[..2], 0).unwrap();
        assert!(floats(&frame, 0).iter().all(|&color| color == Vec4::X) && words(&frame, 1).iter().all(|&id| id == 4));

        // The last shader has no id.
        let mut pass = frame.clear(BACKGROUND);
        pass.draw(Paint::<(Vec4, u32)>::new(&objects[0], 9), objects[0].draw()).unwrap();
        pass.draw(Paint::<Vec4>::new(&objects[2], 0), objects[2].draw()).unwrap();
        pass.finish().unwrap();
        assert!(floats(&frame, 0).iter().all(|&color| color == Vec4::Z) && words(&frame, 1).iter().all(|&id| id == 9));
    }
}

#[test]
fn a_target_sampled_in_place_gives_the_bits_of_its_copy() {
    let mut random = Random::new(3);
    let mut inputs: Vec<_> = (0..400)
        .map(|_| [random.offset(2.0).extend(random.between(0.0, 1.0)).extend(0.0), random.color() * 0.02])
        .collect();
    inputs.extend(WILD.iter().chain(&[0.0, 1.0]).map(|&value| [Vec4::new(value, value, 0.5, 0.0), Vec4::ZERO]));
    let mixed = Sampler { magnify: Filter::Nearest, anisotropy: 4, ..Sampler::BILINEAR };
    let samplers = [Sampler::NEAREST, Sampler::BILINEAR, mixed]
        .map(|sampler| [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp].map(|wrap| sampler.wrapping(wrap)));
    for (size @ [width, height], samples) in [([1, 1], Samples::One), ([16, 5], Samples::One), (SIZE, Samples::Four)] {
        let [bytes, blue_first, opaque, linear] = [Format::Srgba8, Format::Bgra8, Format::Xrgb8, Format::Float]
            .map(|format| Target::Color(format).render(size, samples, &scene()));
        let byte_copy = Texture::from_image(&bytes.to_image(), Encoding::Srgb).unwrap();
        let unpacked = words(&opaque, 0).into_iter().flat_map(|word| (word << 8 | 0xff).to_be_bytes());
        let opaque_copy = Texture::from_rgba8(width, height, &unpacked.collect::<Vec<_>>(), Encoding::Srgb).unwrap();
        let linear_copy = Texture::from_float_image(&linear.to_float_image().unwrap()).unwrap();
        let depths = Target::DepthOnly.render(size, samples, &scene());
        let depth_copy = DepthTexture::new(width, height, &depths.depth().unwrap()).unwrap();
        for &sampler in samplers.as_flattened() {
            for (frame, copy) in
                [(&bytes, &byte_copy), (&blue_first, &byte_copy), (&opaque, &opaque_copy), (&linear, &linear_copy)]
            {
                let [found, expected] = [frame.texture(0).unwrap(), copy]
                    .map(|texture| evaluate(Function::Sample(texture, sampler), &inputs));
                assert!(found == expected, "{frame:?}, {sampler:?}");
            }
            let [found, expected] = [depths.depth_texture().unwrap(), &depth_copy]
                .map(|texture| evaluate(Function::Depth(texture, sampler), &inputs));
            assert!(found == expected, "{depths:?}, {sampler:?}");
        }
    }
}

#[test]
fn a_closure_looks_up_an_earlier_target() {
    let first = Target::Color(Format::Float).render([128, 16], Samples::One, &scene());
    let corners = [Vec2::new(0.0, 0.0), Vec2::new(2.0, 0.0), Vec2::new(0.0, 2.0)];
    let copy = ClosureShader::new(
        &corners,
        |&uv, _| (Vec4::new(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.5, 1.0), rastrum::pipeline::TexCoord(uv)),
        |_, pixel| pixel.texel,
    );
    let mut second = Target::Color(Format::Float).frame([128, 16], Samples::One);
    let mut pass = second.clear(Vec4::ZERO);
    pass.draw(copy.with_texture(first.texture(0).unwrap(), Sampler::NEAREST), Draw::new(Topology::Triangles, 3))
        .unwrap();
    pass.finish().unwrap();
    assert_same_bits(&second, &first, "copy");
}

#[test]
fn depth_lasts_from_one_buffer_to_the_next() {
    let (target, plain) = (Target::Color(Format::Xrgb8), State::default());
    let left = State { scissor: Some(Viewport::new(1, 2)), ..plain };
    for samples in BOTH_SAMPLES {
        let mut frame = target.frame([2, 2], samples).with_depth();
        let (mut first, mut second) = ([7_u32; 5], [0x123456_u32; 4]);
        let near = [sheet(0.75, srgb(0xff8800), left)];
        target.finish(frame.rebind(0, &mut first, 3).unwrap().clear(srgb(0x0000ff)), &near, 0).unwrap();
        let far = [sheet(0.25, srgb(0x00ff00), plain)];
        target.finish(frame.rebind(0, &mut second, 2).unwrap().resume(), &far, 0).unwrap();
        assert_eq!(first, [0xff8800, 0x0000ff, 7, 0xff8800, 0x0000ff]);
        assert_eq!(second, [0x123456, 0x00ff00, 0x123456, 0x00ff00]);
        assert_eq!(frame.depth().unwrap(), [0.75, 0.25, 0.75, 0.25]);
    }
}

/// Small draws leave most of the frame as an earlier pass, or an earlier frame, stored it.
#[test]
fn a_pass_for_each_draw_equals_one_pass() {
    for (target, samples) in [
        (Target::Everything, Samples::One),
        (Target::Everything, Samples::Four),
        (Target::Color(Format::Srgba8), Samples::Four),
    ] {
        let size = [411, 307];
        let mut frame = target.frame(size, samples).with_depth().with_stencil();
        for seed in 0..6 {
            let mut random = Random::new(seed);
            let objects = TOPOLOGIES.map(|topology| {
                let mut object = random.object(size, topology);
                object.state.scissor = Some(random.rectangle(size));
                object
            });
            target.finish(frame.clear(BACKGROUND), &[], 0).unwrap();
            for last in 0..objects.len() {
                frame.tuning.threads = last % 2;
                target.finish(frame.resume(), &objects[..=last], last).unwrap();
            }
            assert_same_bits(&frame, &target.render(size, samples, &objects), &format!("seed {seed}"));
        }
    }
}

#[test]
fn one_thread_is_the_calling_one_and_may_run_a_pass_inside_a_pass() {
    let (caller, expected) = (std::thread::current().id(), Target::Everything.render(SIZE, Samples::One, &scene()));
    let inner = std::sync::Once::new();
    let corners = [Vec4::new(-1.0, -1.0, 0.5, 1.0), Vec4::new(3.0, -1.0, 0.5, 1.0), Vec4::new(-1.0, 3.0, 0.5, 1.0)];
    let shader = ClosureShader::new(
        &corners,
        |&corner, _| (corner, ()),
        |(), _| {
            inner.call_once(|| {
                release_working_memory();
                assert_same_bits(&Target::Everything.render(SIZE, Samples::One, &scene()), &expected, "inside");
            });
            u32::from(std::thread::current().id() == caller)
        },
    );
    let mut frame = Framebuffer::empty(700, 300).unwrap().attach(Format::Id).unwrap();
    frame.tuning.threads = 1;
    let mut pass = frame.clear(Vec4::ZERO);
    pass.draw(shader, Draw::new(Topology::Triangles, 3)).unwrap();
    pass.finish().unwrap();
    assert!(inner.is_completed() && frame.ids().unwrap().iter().all(|&is_caller| is_caller == 1));
}
