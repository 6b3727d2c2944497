//! Bounds on where a cluster can land, and proof that it faces away.
//!
//! Every bound allows for rounding and snapping, so skipping a cluster never changes a pixel.

use glam::{DVec3, DVec4, Mat4, Vec3, Vec4, Vec4Swizzles};

use crate::pipeline::clusters::Bounds;
use crate::pipeline::draw_call::DrawCall;
use crate::pipeline::screen::{Rect, SUBPIXEL_BITS, SampleGrid, Span};
use crate::pipeline::{Clusters, Cull, Winding};
use crate::simd::{Block, F32, Mask, Mat4x, Row, Vec3x, Vec4x, Widen};

/// Above the relative error of a few `f32` operations.
const ROUNDING: f32 = 1e-6;
/// Interpolated depth can pass a triangle's nearest corner by rounding, but not by this factor.
pub const DEPTH_SLACK: f32 = 1.0 + 1e-5;

/// How each lane's cluster is seen.
pub struct View<B: Block> {
    /// The rows that give x and y in sub-pixels times w, then z and w, and the rounding error of each.
    rows: [Vec4x<B>; 4],
    errors: [F32<B>; 4],
    centre: [f32; 2],
    /// How far, in sub-pixels, drawing may reach past a vertex.
    margin: f32,
    facing: Option<Facing>,
}

struct Facing {
    /// The homogeneous eye, signed so that a face is culled if its normal points away from `eye.xyz - eye.w × p`.
    eye: Vec4,
    /// What `eye` was scaled by.
    scale: f32,
    /// The lengths of the rows for x and y together, and of that for w.
    stretch: [f32; 2],
    error: f32,
}

/// Where 16 clusters land.
pub struct Landing<B: Block> {
    pub visible: Mask<B>,
    /// Where the cluster lies wholly ahead of the eye. Only there do the other fields hold.
    pub bounded: Mask<B>,
    pub span: Span<B>,
    pub nearest: F32<B>,
}

impl<B: Block> View<B> {
    /// With a matrix for each lane, which proves nothing about facing.
    #[inline(always)]
    pub fn of_instances(Mat4x([a, b, c, d]): Mat4x<B>, call: &DrawCall, reach: Vec3) -> Self {
        let (screen, state) = (&call.screen, &call.state);
        let (x, y) =
            (Vec4x::new(a.x, b.x, c.x, d.x) * screen.scale[0], Vec4x::new(a.y, b.y, c.y, d.y) * screen.scale[1]);
        let (z, w) = (Vec4x::new(a.z, b.z, c.z, d.z), Vec4x::new(a.w, b.w, c.w, d.w));
        let reach = reach.extend(1.0) * ROUNDING;
        let pixels =
            [state.largest_point() / 2.0 + 0.5, state.line_width / 2.0 + 2.0, 0.01][call.topology.corners() - 1];
        Self {
            rows: [x, y, z, w],
            errors: [x.abs().dot(reach), y.abs().dot(reach), z.abs().dot(reach), w.abs().dot(reach)],
            centre: screen.centre.map(|centre| centre as f32),
            margin: pixels * (1 << SUBPIXEL_BITS) as f32,
            facing: None,
        }
    }

    #[inline(always)]
    pub fn of_instance(clip_from_local: Mat4, call: &DrawCall, clusters: &Clusters) -> Self {
        let (matrix, [across, down], state) = (clip_from_local.transpose(), call.screen.scale, &call.state);
        let rows = [matrix.x_axis * across, matrix.y_axis * down, matrix.z_axis, matrix.w_axis];
        let culls_clockwise = (state.cull == Cull::Back) == (state.front == Winding::CounterClockwise);
        let facing = (clusters.has_cones && state.cull != Cull::None)
            .then(|| Facing::new(rows, culls_clockwise, clusters.reach));
        Self { facing, ..Self::of_instances(clip_from_local.wide(), call, clusters.reach) }
    }

    #[inline(always)]
    pub fn land(&self, bounds: &Bounds, sample_grid: SampleGrid, rect: Rect) -> Landing<B> {
        let (centre, half_size) = (vector::<B>(&bounds.centre), vector(&bounds.half_size));
        let [_, _, z_row, w_row] = self.rows;
        let (z, z_radius) = (centre.dot(z_row.xyz()) + z_row.w, half_size.dot(z_row.xyz().abs()) + self.errors[2]);
        let (w, w_radius) = (centre.dot(w_row.xyz()) + w_row.w, half_size.dot(w_row.xyz().abs()) + self.errors[3]);
        let (least_w, most_w) = (w - w_radius, w + w_radius);
        let out_of_depth = (z + z_radius).lt(0.0) | (z - z_radius).gt(most_w);

        let inverse = [1.0 / w, 1.0 / least_w];
        let [x, x_radius] = self.divided(0, centre, half_size, inverse);
        let [y, y_radius] = self.divided(1, centre, half_size, inverse);
        let [depth, depth_radius] = self.divided(2, centre, half_size, inverse);
        let farthest_out = x.abs() + x_radius + y.abs() + y_radius;
        let bounded = least_w.gt(0.0) & (farthest_out + depth.abs() + depth_radius).lt(1e9);
        let (x, y, x_radius, y_radius) =
            (x + self.centre[0], y + self.centre[1], x_radius + self.margin, y_radius + self.margin);
        let span = sample_grid.span(
            [(x - x_radius).truncate(), (y - y_radius).truncate()],
            [(x + x_radius).truncate(), (y + y_radius).truncate()],
            rect,
        );

        let mut shows = span.holds_samples();
        if let Some(facing) = &self.facing {
            // Snapping moves a corner by up to `drift`, which can turn a thin triangle over. To be safe from that,
            // its doubled area, `n·v / w³`, must pass `drift × perimeter + 4 drift²`.
            let rounding = (self.errors[0] + self.errors[1] + farthest_out * self.errors[3]) * inverse[1]
                + farthest_out * ROUNDING;
            let drift = 1.42 * (0.5 + rounding) * bounds.thinness.float();
            let stretch = (facing.stretch[0] + farthest_out * facing.stretch[1]) * inverse[1];
            let needed = (most_w * facing.scale) * most_w * (most_w * drift * (stretch + 0.4 * drift));
            shows &= !facing.most_toward_eye(bounds, centre, half_size).lt(-needed);
        }
        Landing {
            visible: !out_of_depth & (shows | !bounded),
            bounded,
            span,
            nearest: (depth + depth_radius) * DEPTH_SLACK,
        }
    }

    /// A row's value over w at the centre of each box, and the most that it differs anywhere in the box.
    #[inline(always)]
    fn divided(&self, row: usize, centre: Vec3x<B>, half_size: Vec3x<B>, inverse_w: [F32<B>; 2]) -> [F32<B>; 2] {
        let value = (centre.dot(self.rows[row].xyz()) + self.rows[row].w) * inverse_w[0];
        let slope = self.rows[row].xyz() - self.rows[3].xyz() * value;
        let spread = slope.abs().dot(half_size) + (self.errors[row] + value.abs() * self.errors[3]);
        [value, spread * inverse_w[1] + value.abs() * ROUNDING]
    }
}

impl Facing {
    fn new(rows: [Vec4; 4], culls_clockwise: bool, reach: Vec3) -> Self {
        let [x, y, _, w] = rows.map(Vec4::as_dvec4);
        let [across, down, ahead]: [DVec3; 3] = [x.xyz(), y.xyz(), w.xyz()];
        let toward = -(x.w * down.cross(ahead) + y.w * ahead.cross(across) + w.w * across.cross(down));
        let eye = DVec4::from((toward, across.dot(down.cross(ahead))));
        let scale = 1.0 / eye.abs().max_element();
        let eye = (eye * if culls_clockwise { scale } else { -scale }).as_vec4();
        let stretch =
            [(across.length_squared() + down.length_squared()).sqrt(), ahead.length()].map(|length| length as f32);
        let error = 4.0 * ROUNDING * (eye.xyz().abs() + eye.w.abs() * reach).element_sum();
        Self { eye, scale: (scale as f32).max(f32::MIN_POSITIVE), stretch, error }
    }

    /// The most that any face's unit normal can point toward the eye.
    #[inline(always)]
    fn most_toward_eye<B: Block>(&self, bounds: &Bounds, centre: Vec3x<B>, half_size: Vec3x<B>) -> F32<B> {
        let to_eye = self.eye.xyz() - centre * self.eye.w;
        let along = to_eye.dot(vector(&bounds.axis));
        let aside = (to_eye.dot(to_eye) * (1.0 + 4.0 * ROUNDING) - along * along).sqrt();
        along * bounds.cone[0].float()
            + aside * bounds.cone[1].float()
            + half_size.length() * self.eye.w.abs()
            + self.error
    }
}

#[inline(always)]
fn vector<B: Block>([x, y, z]: &[Row; 3]) -> Vec3x<B> {
    Vec3x { x: x.float(), y: y.float(), z: z.float() }
}
