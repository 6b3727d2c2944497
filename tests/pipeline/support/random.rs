//! Seeded values, triangles and states.

use fastrand::Rng;
use rastrum::pipeline::{
    BlendComponent, BlendFactor, BlendOperation, ColorMask, State, Stencil, StencilFace, StencilOp, StencilTest,
    Winding,
};
use rastrum::prelude::*;

use super::object::Object;

pub const TOPOLOGIES: [Topology; 8] = {
    use Topology::*;
    [Points, Lines, LineStrip, LineLoop, Triangles, TriangleStrip, TriangleFan, Polygon]
};
pub const DEPTH_TESTS: [DepthTest; 8] = {
    use DepthTest::*;
    [Never, Nearer, NearerOrEqual, Equal, NotEqual, FartherOrEqual, Farther, Always]
};
pub const STENCIL_TESTS: [StencilTest; 8] = {
    use StencilTest::*;
    [Never, Less, LessOrEqual, Equal, NotEqual, GreaterOrEqual, Greater, Always]
};
pub const STENCIL_OPS: [StencilOp; 8] = {
    use StencilOp::*;
    [Keep, Zero, Replace, Invert, IncrementClamp, DecrementClamp, IncrementWrap, DecrementWrap]
};
pub const BLEND_OPERATIONS: [BlendOperation; 5] = {
    use BlendOperation::*;
    [Add, Subtract, ReverseSubtract, Min, Max]
};
pub const BLEND_FACTORS: [BlendFactor; 13] = {
    use BlendFactor::*;
    [
        Zero,
        One,
        Source,
        OneMinusSource,
        SourceAlpha,
        OneMinusSourceAlpha,
        Destination,
        OneMinusDestination,
        DestinationAlpha,
        OneMinusDestinationAlpha,
        SourceAlphaSaturated,
        Constant,
        OneMinusConstant,
    ]
};

pub const WILD: [f32; 16] = {
    let (infinity, most) = (f32::INFINITY, f32::MAX);
    [
        f32::NAN,
        infinity,
        -infinity,
        most,
        -most,
        1e19,
        -3e9,
        8_388_607.5,
        0.0,
        -0.0,
        1e-42,
        -1e-30,
        1e-9,
        0.5,
        1.0,
        -1.0,
    ]
};

pub struct Random(pub Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Rng::with_seed(seed))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.f32()
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.0.u32(..count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.u32(..choices.len() as u32) as usize]
    }

    /// A place within `reach` of the origin along each axis.
    pub fn offset(&mut self, reach: f32) -> Vec2 {
        Vec2::new(self.between(-reach, reach), self.between(-reach, reach))
    }

    pub fn color(&mut self) -> Vec4 {
        Vec4::from_array([(); 4].map(|()| self.0.f32()))
    }

    /// An object with a random colour at each vertex.
    pub fn colored(&mut self, topology: Topology, positions: Vec<Vec4>) -> Object {
        Object { colors: positions.iter().map(|_| self.color()).collect(), ..Object::new(topology, positions) }
    }

    pub fn triangles(&mut self, count: usize, mut corners: impl FnMut(&mut Self) -> [Vec4; 3]) -> Object {
        let positions = (0..count).flat_map(|_| corners(self)).collect();
        self.colored(Topology::Triangles, positions)
    }

    /// A triangle of any size at one of a few exact depths, so that ties are common.
    pub fn level_triangle(&mut self) -> [Vec4; 3] {
        let (centre, reach) = (self.offset(1.0), self.pick(&[0.05, 0.3, 1.0, 3.0]));
        let depth = self.pick(&[0.0, 0.25, 0.5, 0.625, 0.75, 1.0]);
        [(); 3].map(|()| (centre + self.offset(reach)).extend(depth).extend(1.0))
    }

    pub fn rectangle(&mut self, [width, height]: [u32; 2]) -> Viewport {
        let (x, y) = (self.0.u32(..=width / 2), self.0.u32(..=height / 2));
        Viewport { x, y, width: self.0.u32(1..=width), height: self.0.u32(1..=height) }
    }

    pub fn blend(&mut self) -> Blend {
        let [color, alpha] = [(); 2].map(|()| BlendComponent {
            source: self.pick(&BLEND_FACTORS),
            destination: self.pick(&BLEND_FACTORS),
            operation: self.pick(&BLEND_OPERATIONS),
        });
        let any = Blend { color, alpha, constant: self.color() };
        self.pick(&[any, any, Blend::ALPHA, Blend::PREMULTIPLIED, Blend::ADDITIVE, Blend::MULTIPLY])
    }

    pub fn stencil(&mut self) -> Stencil {
        let [front, back] = [(); 2].map(|()| {
            let [fail, depth_fail, pass] = [(); 3].map(|()| self.pick(&STENCIL_OPS));
            StencilFace { test: self.pick(&STENCIL_TESTS), fail, depth_fail, pass }
        });
        let [read_mask, write_mask] = [(); 2].map(|()| self.pick(&[0xff, 0xff, 0x0f, 0x81]));
        Stencil { front, back, reference: self.pick(&[0, 1, 2, 0x80, 0xff]), read_mask, write_mask }
    }

    /// The default state with a few parts changed. It is never sorted or biased.
    pub fn state(&mut self, size: [u32; 2]) -> State {
        let [red, green, blue, alpha] = [(); 4].map(|()| self.0.bool());
        State {
            cull: self.pick(&[Cull::None, Cull::None, Cull::Back, Cull::Front]),
            front: self.pick(&[Winding::CounterClockwise, Winding::Clockwise]),
            depth_test: if self.one_in(2) { self.pick(&DEPTH_TESTS) } else { DepthTest::Nearer },
            depth_write: !self.one_in(5),
            stencil: self.one_in(4).then(|| self.stencil()),
            blend: self.one_in(3).then(|| self.blend()),
            color_mask: if self.one_in(5) { ColorMask { red, green, blue, alpha } } else { ColorMask::ALL },
            viewport: self.one_in(5).then(|| self.rectangle(size)),
            scissor: self.one_in(5).then(|| self.rectangle(size)),
            ..State::default()
        }
    }

    /// Primitives of any topology in any unsorted state, with perspective, and some of them clipped.
    pub fn object(&mut self, size: [u32; 2], topology: Topology) -> Object {
        let (centre, reach) = (self.offset(0.8), self.pick(&[0.1, 0.5, 1.5]));
        let depths = self.pick(&[[0.05, 0.95], [0.05, 0.95], [-0.3, 1.3]]);
        let count = 6 * self.0.u32(1..4);
        let mut vertex = || {
            (centre + self.offset(reach)).extend(self.between(depths[0], depths[1])).extend(1.0)
                * self.between(0.5, 3.0)
        };
        let positions = (0..count).map(|_| vertex()).collect();
        let (point_size, line_width) = (self.pick(&[1.0, 2.0, 3.0, 8.0]), self.pick(&[1.0, 1.0, 2.0, 5.0]));
        Object {
            indices: self.one_in(3).then(|| (0..count).map(|index| (index * 5 + 3) % count).collect()),
            smooth: !self.one_in(3),
            cutout: self.one_in(6),
            state: State { point_size, line_width, ..self.state(size) },
            ..self.colored(topology, positions)
        }
    }
}
