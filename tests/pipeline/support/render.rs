//! Drawing objects into each kind of framebuffer, in each way that must not change a bit.

use std::sync::LazyLock;

use rastrum::pipeline::{Pass, State, Tuning};
use rastrum::prelude::*;
use rastrum::simd::InstructionSet;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::object::{Object, Outputs, Paint};

pub const BOTH_SAMPLES: [Samples; 2] = [Samples::One, Samples::Four];
pub const BACKGROUND: Vec4 = Vec4::new(0.125, 0.25, 0.5, 0.75);

rastrum::shader!(
    impl Outputs for (Vec4, u32) {
        type Wide<L: Lanes> = (Vec4x<L>, I32<L>);

        fn choose<L: Lanes>(color: Vec4x<L>, id: I32<L>) -> Self::Wide<L> {
            (color, id)
        }
    }

    impl Outputs for () {
        type Wide<L: Lanes> = ();

        fn choose<L: Lanes>(_: Vec4x<L>, _: I32<L>) {}
    }
);

/// What a framebuffer holds. Each takes its own path through the pipeline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// One attachment and nothing stored.
    Color(Format),
    /// Float colour, ids, and stored depth and stencil.
    Everything,
    DepthOnly,
}

impl Target {
    pub const MAIN: [Self; 3] = [Self::Everything, Self::Color(Format::Srgba8), Self::DepthOnly];

    pub fn frame(self, [width, height]: [u32; 2], samples: Samples) -> Framebuffer<'static> {
        let frame = Framebuffer::empty(width, height).unwrap().with_samples(samples);
        match self {
            Self::Color(format) => frame.attach(format).unwrap(),
            Self::Everything => {
                frame.attach(Format::Float).unwrap().attach(Format::Id).unwrap().with_depth().with_stencil()
            }
            Self::DepthOnly => frame.with_depth(),
        }
    }

    /// Finishes a pass with the objects from number `first` on.
    pub fn finish<'a>(self, mut pass: Pass<'a, '_>, objects: &'a [Object], first: usize) -> Result<(), PipelineError> {
        for (object, id) in objects.iter().zip(first_ids(objects)).skip(first) {
            match self {
                Self::Color(_) => pass.draw(Paint::<Vec4>::new(object, id), object.draw())?,
                Self::Everything => pass.draw(Paint::<(Vec4, u32)>::new(object, id), object.draw())?,
                Self::DepthOnly => pass.draw(Paint::<()>::new(object, id), object.draw())?,
            }
        }
        pass.finish()
    }

    pub fn render(self, size: [u32; 2], samples: Samples, objects: &[Object]) -> Framebuffer<'static> {
        let mut frame = self.frame(size, samples);
        self.finish(frame.clear(BACKGROUND), objects, 0).unwrap();
        frame
    }
}

/// Ids count the vertices of all objects, from 1.
pub fn first_ids(objects: &[Object]) -> impl Iterator<Item = u32> {
    objects.iter().scan(1, |next, object| {
        Some(std::mem::replace(next, *next + (object.positions.len() * object.matrices.len().max(1)) as u32))
    })
}

pub fn floats(frame: &Framebuffer, attachment: usize) -> Vec<Vec4> {
    bytemuck::pod_collect_to_vec(frame.bytes(attachment).unwrap())
}

/// How many times each pixel is covered, as the mean over its samples.
pub fn coverage(size: [u32; 2], samples: Samples, object: &Object) -> Vec<f32> {
    let state = State { depth_test: DepthTest::Always, blend: Some(Blend::ADDITIVE), ..object.state };
    let white = Object { state, colors: vec![Vec4::ONE; object.positions.len()], ..object.clone() };
    let target = Target::Color(Format::Float);
    let mut frame = target.frame(size, samples);
    target.finish(frame.clear(Vec4::ZERO), &[white], 0).unwrap();
    floats(&frame, 0).iter().map(|color| color.x).collect()
}

/// The clip-space position of a place in a frame, in pixels.
pub fn at(size: [u32; 2], x: f32, y: f32, depth: f32) -> Vec4 {
    Vec4::new(2.0 * x / size[0] as f32 - 1.0, 1.0 - 2.0 * y / size[1] as f32, depth, 1.0)
}

/// A triangle over the whole viewport, facing the front.
pub fn sheet(depth: f32, color: Vec4, state: State) -> Object {
    let corners = [(-1.0, -1.0), (3.0, -1.0), (-1.0, 3.0)].map(|(x, y)| Vec4::new(x, y, depth, 1.0));
    Object { colors: vec![color; 3], state, ..Object::new(Topology::Triangles, corners.into()) }
}

#[track_caller]
pub fn assert_same_bits(found: &Framebuffer, expected: &Framebuffer, label: &str) {
    let pixels = (found.width() * found.height()) as usize;
    let planes = |frame: &Framebuffer| -> Vec<Vec<u8>> {
        let depth = frame.depth().map(|depth| bytemuck::pod_collect_to_vec(&depth));
        (0..).map_while(|index| frame.bytes(index).map(Vec::from)).chain(depth).collect()
    };
    for (plane, (ours, theirs)) in planes(found).iter().zip(planes(expected)).enumerate() {
        let size = ours.len() / pixels;
        let pairs = ours.chunks(size).zip(theirs.chunks(size)).zip(0..);
        let wrong: Vec<_> = pairs.filter(|((a, b), _)| a != b).collect();
        if let Some(((a, b), pixel)) = wrong.first() {
            let (count, x, y) = (wrong.len(), pixel % found.width(), pixel / found.width());
            panic!("{label}: plane {plane} of {found:?} differs in {count} pixels; ({x}, {y}) is {a:?}, not {b:?}");
        }
    }
}

/// Every instruction set, 1, 2, 3 and 5 threads, and bin budgets that force a frame into parts.
fn ways() -> Vec<(Tuning, &'static ThreadPool)> {
    static POOLS: LazyLock<[ThreadPool; 3]> =
        LazyLock::new(|| [1, 2, 5].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap()));
    let usual = Tuning::default();
    let sets = InstructionSet::available().into_iter().map(|instruction_set| Tuning { instruction_set, ..usual });
    let mut ways: Vec<_> = sets.map(|tuning| (tuning, &POOLS[0])).collect();
    let two = Tuning { threads: 2, ..usual };
    ways.extend([(two, &POOLS[1]), (Tuning { threads: 5, profile: true, ..usual }, &POOLS[2])]);
    ways.extend([0, 3].map(|threads| (Tuning { threads, ..usual }, &POOLS[2])));
    ways.extend([1, 4096].map(|bin_budget| (Tuning { bin_budget, ..two }, &POOLS[1])));
    ways
}

/// Checks that `objects` give `expected` in every way. One framebuffer serves throughout, so that leftovers show.
#[track_caller]
pub fn assert_every_way_gives(expected: &Framebuffer, target: Target, objects: &[Object], label: &str) {
    let mut frame = target.frame([expected.width(), expected.height()], expected.samples());
    for (tuning, pool) in ways() {
        frame.tuning = tuning;
        pool.install(|| {
            target.finish(frame.clear(Vec4::ONE), &[sheet(1.0, Vec4::X, State::default())], 0).unwrap();
            target.finish(frame.clear(BACKGROUND), objects, 0).unwrap();
        });
        assert_same_bits(&frame, expected, &format!("{label}, {} threads, {tuning:?}", pool.current_num_threads()));
    }
}
