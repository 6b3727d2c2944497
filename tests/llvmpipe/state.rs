//! A draw's state and sampler in OpenGL's terms.
//!
//! The vertex shader turns y over, so that row 0 is the top in both renderers. Rectangles, sample positions and the
//! fill rule then agree, and only the winding is reversed.

use glow::*;
use rastrum::pipeline::{ColorMask, Cull, DepthTest, State, Winding};
use rastrum::texture::{Filter, Sampler, Wrap};
use rastrum::transform::Viewport;

use crate::support::random::{BLEND_FACTORS, BLEND_OPERATIONS, DEPTH_TESTS, STENCIL_OPS, STENCIL_TESTS};

/// The name at the place that `value` has among `values`.
fn translate<T: PartialEq, const N: usize>(value: T, values: [T; N], names: [u32; N]) -> u32 {
    names[values.iter().position(|other| *other == value).unwrap()]
}

fn depth_function(test: DepthTest) -> u32 {
    translate(test, DEPTH_TESTS, [NEVER, GREATER, GEQUAL, EQUAL, NOTEQUAL, LEQUAL, LESS, ALWAYS])
}

const FACTORS: [u32; 13] = [
    ZERO,
    ONE,
    SRC_COLOR,
    ONE_MINUS_SRC_COLOR,
    SRC_ALPHA,
    ONE_MINUS_SRC_ALPHA,
    DST_COLOR,
    ONE_MINUS_DST_COLOR,
    DST_ALPHA,
    ONE_MINUS_DST_ALPHA,
    SRC_ALPHA_SATURATE,
    CONSTANT_COLOR,
    ONE_MINUS_CONSTANT_COLOR,
];

pub fn set_state(gl: &Context, state: &State, whole: Viewport) {
    let corners = |area: Viewport| [area.x, area.y, area.x + area.width, area.y + area.height].map(|at| at as i32);
    let [view, cut] = [state.viewport, state.scissor].map(|area| corners(area.unwrap_or(whole)));
    // OpenGL lets wide points and lines spill out of the viewport.
    let [left, top, right, bottom] =
        [view[0].max(cut[0]), view[1].max(cut[1]), view[2].min(cut[2]), view[3].min(cut[3])];
    let ColorMask { red, green, blue, alpha } = state.color_mask;
    // SAFETY: the context is current, and these calls take only plain values.
    unsafe {
        gl.viewport(view[0], view[1], view[2] - view[0], view[3] - view[1]);
        gl.scissor(left, top, (right - left).max(0), (bottom - top).max(0));
        gl.front_face(if state.front == Winding::Clockwise { CCW } else { CW });
        gl.cull_face(if state.cull == Cull::Front { FRONT } else { BACK });
        gl.depth_func(depth_function(state.depth_test));
        gl.depth_mask(state.depth_write);
        gl.polygon_offset(state.depth_bias.slope, state.depth_bias.constant);
        gl.color_mask(red, green, blue, alpha);
        gl.line_width(state.line_width);
        gl.stencil_mask(state.stencil.map_or(0xff, |stencil| stencil.write_mask.into()));
        let (culls, blends, stencils) = (state.cull != Cull::None, state.blend.is_some(), state.stencil.is_some());
        for (feature, on) in [(CULL_FACE, culls), (BLEND, blends), (STENCIL_TEST, stencils)] {
            if on { gl.enable(feature) } else { gl.disable(feature) }
        }
        if let Some(blend) = state.blend {
            let factors = [blend.color.source, blend.color.destination, blend.alpha.source, blend.alpha.destination];
            let [a, b, c, d] = factors.map(|factor| translate(factor, BLEND_FACTORS, FACTORS));
            let names = [FUNC_ADD, FUNC_SUBTRACT, FUNC_REVERSE_SUBTRACT, MIN, MAX];
            let [color, alpha] =
                [blend.color, blend.alpha].map(|part| translate(part.operation, BLEND_OPERATIONS, names));
            gl.blend_func_separate(a, b, c, d);
            gl.blend_equation_separate(color, alpha);
            gl.blend_color(blend.constant.x, blend.constant.y, blend.constant.z, blend.constant.w);
        }
        let Some(stencil) = state.stencil else { return };
        for (side, face) in [(FRONT, stencil.front), (BACK, stencil.back)] {
            let test =
                translate(face.test, STENCIL_TESTS, [NEVER, LESS, LEQUAL, EQUAL, NOTEQUAL, GEQUAL, GREATER, ALWAYS]);
            let names = [KEEP, ZERO, REPLACE, INVERT, INCR, DECR, INCR_WRAP, DECR_WRAP];
            let [fail, depth_fail, pass] =
                [face.fail, face.depth_fail, face.pass].map(|op| translate(op, STENCIL_OPS, names));
            gl.stencil_func_separate(side, test, stencil.reference.into(), stencil.read_mask.into());
            gl.stencil_op_separate(side, fail, depth_fail, pass);
        }
    }
}

/// Applies to the bound texture.
pub fn set_sampler(gl: &Context, sampler: &Sampler) {
    let filter = |filter, names| translate(filter, [Filter::Nearest, Filter::Linear], names);
    let wrap =
        |wrap| translate(wrap, [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp], [REPEAT, MIRRORED_REPEAT, CLAMP_TO_EDGE]);
    let minifiers = match sampler.mip {
        None => [NEAREST, LINEAR],
        Some(Filter::Nearest) => [NEAREST_MIPMAP_NEAREST, LINEAR_MIPMAP_NEAREST],
        Some(Filter::Linear) => [NEAREST_MIPMAP_LINEAR, LINEAR_MIPMAP_LINEAR],
    };
    for (name, value) in [
        (TEXTURE_MAG_FILTER, filter(sampler.magnify, [NEAREST, LINEAR])),
        (TEXTURE_MIN_FILTER, filter(sampler.minify, minifiers)),
        (TEXTURE_WRAP_S, wrap(sampler.wrap[0])),
        (TEXTURE_WRAP_T, wrap(sampler.wrap[1])),
    ] {
        // SAFETY: the context is current, and the call takes only plain values.
        unsafe { gl.tex_parameter_i32(TEXTURE_2D, name, value as i32) };
    }
}
