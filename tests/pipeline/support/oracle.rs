//! A naive renderer of flat-coloured triangle lists: each sample meets its fragments one by one, in `f64`.
//!
//! Where rounding could decide either way the sample is in doubt, and is not compared.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use rastrum::glam::DVec4;
use rastrum::pipeline::{
    BlendComponent, BlendFactor, BlendOperation, ColorMask, State, StencilOp, StencilTest, Winding,
};
use rastrum::prelude::*;

use super::object::Object;
use super::render::{BACKGROUND, Target, first_ids, floats};
use super::shape::{Covers, Shape, sample_offsets};

#[derive(Clone, Copy)]
struct Hit<'a> {
    state: &'a State,
    /// Consecutive sorted draws share one.
    group: usize,
    id: u32,
    color: DVec4,
    depth: [f64; 2],
    front: bool,
    in_doubt: bool,
}

#[derive(Clone, Copy, Debug)]
struct Sample {
    color: DVec4,
    id: u32,
    depth: [f64; 2],
    stencil: u8,
    in_doubt: bool,
}

/// Each sample's fragments, in the order in which they take effect.
fn hits([width, height]: [u32; 2], samples: Samples, objects: &[Object]) -> Vec<Vec<Hit<'_>>> {
    let (offsets, whole) = (sample_offsets(samples), Viewport::new(width, height));
    let mut hits = vec![Vec::new(); (width * height) as usize * offsets.len()];
    let mut group = 0;
    for (number, (object, first_id)) in objects.iter().zip(first_ids(objects)).enumerate() {
        assert!(object.topology == Topology::Triangles && object.matrices.is_empty() && !object.smooth);
        let state = &object.state;
        group += usize::from(!(state.sorted && number > 0 && objects[number - 1].state.sorted));
        let indices = object.indices.clone().unwrap_or_else(|| (0..object.positions.len() as u32).collect());
        for &corners in indices.as_chunks::<3>().0 {
            let positions = corners.map(|index| object.positions[index as usize]);
            let Some(shape) = Shape::new(positions, state.viewport.unwrap_or(whole)) else { continue };
            let front = shape.counter_clockwise == (state.front == Winding::CounterClockwise);
            if state.cull == if front { Cull::Front } else { Cull::Back } {
                continue;
            }
            let (id, color) = (first_id + corners[0], object.colors[corners[0] as usize].as_dvec4());
            let [low, high] = shape.bounds().map(|corner| corner.as_uvec2());
            for (x, y) in
                (low.y..=high.y.min(height - 1)).flat_map(|y| (low.x..=high.x.min(width - 1)).map(move |x| (x, y)))
            {
                let holds =
                    |area: &Viewport| x.wrapping_sub(area.x) < area.width && y.wrapping_sub(area.y) < area.height;
                let discarded = object.cutout && color.w < (f64::from((x + 2 * y) % 4) + 0.5) / 4.0;
                if discarded || !state.viewport.iter().chain(&state.scissor).all(holds) {
                    continue;
                }
                for (hits, &offset) in hits[(y * width + x) as usize * offsets.len()..].iter_mut().zip(offsets) {
                    let place = DVec2::new(x.into(), y.into()) + DVec2::from(offset);
                    let covers = shape.covers(place);
                    if covers != Covers::No {
                        let (depth, in_doubt) = (shape.depth(place), covers == Covers::Perhaps);
                        hits.push(Hit { state, group, id, color, depth, front, in_doubt });
                    }
                }
            }
        }
    }
    hits.iter_mut().flat_map(|hits| hits.chunk_by_mut(|a, b| a.group == b.group)).for_each(sort_layers);
    hits
}

fn sort_layers(layers: &mut [Hit]) {
    if layers[0].state.sorted {
        layers.sort_by(|a, b| (a.depth[0] + a.depth[1]).total_cmp(&(b.depth[0] + b.depth[1])));
        for index in 1..layers.len() {
            layers[index].in_doubt |= orders(layers[index].depth, layers[index - 1].depth).count() > 1;
        }
    }
}

/// The ways in which a value from one range can compare with a value from another.
fn orders(a: [f64; 2], b: [f64; 2]) -> impl Iterator<Item = Ordering> {
    let possible = [(Less, a[0] < b[1]), (Equal, a[0] <= b[1] && b[0] <= a[1]), (Greater, a[1] > b[0])];
    possible.into_iter().filter_map(|(order, possible)| possible.then_some(order))
}

fn depth_passes(test: DepthTest, order: Ordering) -> bool {
    match test {
        DepthTest::Never => false,
        DepthTest::Nearer => order.is_gt(),
        DepthTest::NearerOrEqual => order.is_ge(),
        DepthTest::Equal => order.is_eq(),
        DepthTest::NotEqual => order.is_ne(),
        DepthTest::FartherOrEqual => order.is_le(),
        DepthTest::Farther => order.is_lt(),
        DepthTest::Always => true,
    }
}

/// Tests and updates the stencil value.
fn stencil_passes(hit: &Hit, depth_passed: bool, stored: &mut u8) -> bool {
    let Some(stencil) = hit.state.stencil else { return true };
    let face = if hit.front { stencil.front } else { stencil.back };
    let (reference, value) = (stencil.reference & stencil.read_mask, *stored & stencil.read_mask);
    let passed = match face.test {
        StencilTest::Never => false,
        StencilTest::Less => reference < value,
        StencilTest::LessOrEqual => reference <= value,
        StencilTest::Equal => reference == value,
        StencilTest::NotEqual => reference != value,
        StencilTest::GreaterOrEqual => reference >= value,
        StencilTest::Greater => reference > value,
        StencilTest::Always => true,
    };
    let operation = match (passed, depth_passed) {
        (false, _) => face.fail,
        (true, false) => face.depth_fail,
        (true, true) => face.pass,
    };
    let new = match operation {
        StencilOp::Keep => *stored,
        StencilOp::Zero => 0,
        StencilOp::Replace => stencil.reference,
        StencilOp::Invert => !*stored,
        StencilOp::IncrementClamp => stored.saturating_add(1),
        StencilOp::DecrementClamp => stored.saturating_sub(1),
        StencilOp::IncrementWrap => stored.wrapping_add(1),
        StencilOp::DecrementWrap => stored.wrapping_sub(1),
    };
    *stored = new & stencil.write_mask | *stored & !stencil.write_mask;
    passed
}

fn blended(blend: &Blend, new: DVec4, old: DVec4) -> DVec4 {
    let factor = |factor| match factor {
        BlendFactor::Zero => DVec4::ZERO,
        BlendFactor::One => DVec4::ONE,
        BlendFactor::Source => new,
        BlendFactor::OneMinusSource => 1.0 - new,
        BlendFactor::SourceAlpha => DVec4::splat(new.w),
        BlendFactor::OneMinusSourceAlpha => DVec4::splat(1.0 - new.w),
        BlendFactor::Destination => old,
        BlendFactor::OneMinusDestination => 1.0 - old,
        BlendFactor::DestinationAlpha => DVec4::splat(old.w),
        BlendFactor::OneMinusDestinationAlpha => DVec4::splat(1.0 - old.w),
        BlendFactor::SourceAlphaSaturated => DVec3::splat(new.w.min(1.0 - old.w)).extend(1.0),
        BlendFactor::Constant => blend.constant.as_dvec4(),
        BlendFactor::OneMinusConstant => 1.0 - blend.constant.as_dvec4(),
    };
    let equation = |BlendComponent { source, destination, operation }| match operation {
        BlendOperation::Add => new * factor(source) + old * factor(destination),
        BlendOperation::Subtract => new * factor(source) - old * factor(destination),
        BlendOperation::ReverseSubtract => old * factor(destination) - new * factor(source),
        BlendOperation::Min => new.min(old),
        BlendOperation::Max => new.max(old),
    };
    equation(blend.color).with_w(equation(blend.alpha).w)
}

fn written(format: Format, state: &State, new: DVec4, old: DVec4) -> DVec4 {
    let limit = |color: DVec4| if format == Format::Float { color } else { color.clamp(DVec4::ZERO, DVec4::ONE) };
    let new = match &state.blend {
        Some(blend) => limit(blended(blend, limit(new), old)),
        None if format == Format::Srgba8 => (limit(new) * limit(new).w).with_w(limit(new).w),
        None => limit(new),
    };
    let ColorMask { red, green, blue, alpha } = state.color_mask;
    DVec4::select([red, green, blue, alpha].into(), new, old)
}

fn replay(format: Format, hits: &[Hit]) -> Sample {
    let color = written(format, &State::default(), BACKGROUND.as_dvec4(), DVec4::ZERO);
    let mut sample = Sample { color, id: 0, depth: [0.0; 2], stencil: 0, in_doubt: false };
    let uses_stencil = hits.iter().any(|hit| hit.state.stencil.is_some());
    for hit @ Hit { state, .. } in hits {
        let can =
            |outcome| orders(hit.depth, sample.depth).any(|order| depth_passes(state.depth_test, order) == outcome);
        let (passes, writes_depth) = (can(true), state.depth_write && !state.sorted);
        if (passes || uses_stencil) && (hit.in_doubt || passes && can(false)) {
            sample.in_doubt = true;
            sample.depth = [sample.depth[0].min(hit.depth[0]), sample.depth[1].max(hit.depth[1])];
        } else if stencil_passes(hit, passes, &mut sample.stencil) && passes {
            let replaces_all = state.blend.is_none() && state.color_mask == ColorMask::ALL && writes_depth;
            sample.in_doubt &= uses_stencil || !replaces_all;
            sample.color = written(format, state, hit.color, sample.color);
            sample.id = if state.color_mask == ColorMask::NONE { sample.id } else { hit.id };
            sample.depth = if writes_depth { hit.depth } else { sample.depth };
        }
    }
    sample
}

/// The sRGB level of linear light, before rounding.
pub fn srgb_level(linear: f64) -> f64 {
    255.0 * if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * libm::pow(linear.min(1.0), 1.0 / 2.4) - 0.055 }
}

fn shows(format: Format, found: DVec4, expected: DVec4) -> bool {
    if format == Format::Float {
        return found.abs_diff_eq(expected, 2e-5 * expected.abs().max_element().max(1.0));
    }
    let alpha = if format == Format::Srgba8 { expected.w } else { 1.0 };
    let levels = (expected / alpha).map(srgb_level).with_w(expected.w * 255.0);
    // Colour means nothing where there is no alpha.
    if alpha < 1e-3 { found.w == 0.0 } else { found.abs_diff_eq(levels, 0.7) }
}

/// Checks colours, ids and depths in each of the targets. At most a tenth of the pixels may be in doubt.
#[track_caller]
pub fn assert_matches(targets: &[Target], size: [u32; 2], samples: Samples, objects: &[Object], label: &str) {
    let (hits, per_pixel) = (hits(size, samples, objects), sample_offsets(samples).len());
    for &target in targets {
        let format = if let Target::Color(format) = target { format } else { Format::Float };
        let frame = target.render(size, samples, objects);
        let (ids, depths) = (frame.ids(), frame.depth());
        let colors: Option<Vec<DVec4>> = frame.bytes(0).map(|bytes| match format {
            Format::Float => floats(&frame, 0).into_iter().map(Vec4::as_dvec4).collect(),
            _ => bytes.as_chunks::<4>().0.iter().map(|pixel| pixel.map(f64::from).into()).collect(),
        });
        let mut doubts = 0;
        for (pixel, hits) in hits.chunks(per_pixel).enumerate() {
            let expected: Vec<Sample> = hits.iter().map(|hits| replay(format, hits)).collect();
            if expected.iter().any(|sample| sample.in_doubt) {
                doubts += 1;
                continue;
            }
            let mean = expected.iter().map(|sample| sample.color).sum::<DVec4>() / per_pixel as f64;
            let color = colors.as_ref().map(|colors| colors[pixel]);
            let (id, depth) = (ids.as_ref().map(|ids| ids[pixel]), depths.as_ref().map(|depths| depths[pixel]));
            assert!(
                color.is_none_or(|color| shows(format, color, mean))
                    && id.is_none_or(|id| id == expected[0].id)
                    && depth.is_none_or(|depth| (expected[0].depth[0]..=expected[0].depth[1]).contains(&depth.into())),
                "{label}: pixel {:?} of {frame:?} has colour {color:?}, id {id:?} and depth {depth:?}, not {expected:?}",
                (pixel as u32 % size[0], pixel as u32 / size[0]),
            );
        }
        assert!(doubts <= (size[0] * size[1]).div_ceil(10), "{label}: {doubts} pixels are in doubt");
    }
}
