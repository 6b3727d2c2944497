//! Matrices made under other conventions.
//!
//! Rastrum is right-handed, multiplies column vectors, and has clip z run from w at the near plane to 0 at the
//! far one. Each function here changes one convention, so a Direct3D projection, which differs in all three, is
//! `from_wgpu_projection(from_left_handed_projection(from_row_vector(rows)))`.

use glam::{DMat4, DVec3, DVec4};

const MIRROR_Z: DMat4 = DMat4::from_cols(DVec4::X, DVec4::Y, DVec4::NEG_Z, DVec4::W);

/// Adapts a matrix into OpenGL's clip space, where z runs from -w (near) to w (far).
pub fn from_opengl_projection(clip_from_any: DMat4) -> DMat4 {
    remap_depth(-0.5, 0.5) * clip_from_any
}

/// Adapts a matrix into the clip space of wgpu, Direct3D and Metal, where z runs from 0 (near) to w (far).
///
/// One that already has reversed depth needs no adapter.
pub fn from_wgpu_projection(clip_from_any: DMat4) -> DMat4 {
    remap_depth(-1.0, 1.0) * clip_from_any
}

fn remap_depth(scale: f64, offset: f64) -> DMat4 {
    DMat4::from_translation(DVec3::Z * offset) * DMat4::from_scale(DVec3::new(1.0, 1.0, scale))
}

/// Adapts a matrix that is used as `v * M`, with its translation in the last row, from its rows as written.
///
/// Products change order: `A * B` there is `from_row_vector(B) * from_row_vector(A)` here.
pub fn from_row_vector(rows: [[f64; 4]; 4]) -> DMat4 {
    DMat4::from_cols_array_2d(&rows)
}

/// Adapts a model or view matrix between left-handed spaces. Negate the z of the points that it acts on.
pub fn from_left_handed(matrix: DMat4) -> DMat4 {
    MIRROR_Z * matrix * MIRROR_Z
}

/// Adapts a projection from a left-handed view space, which looks down +Z. Its depth range stays as it is.
pub fn from_left_handed_projection(clip_from_view: DMat4) -> DMat4 {
    clip_from_view * MIRROR_Z
}
