//! Instruction sets, thread counts and bin budgets change no bit.

use std::sync::Arc;

use rastrum::pipeline::DepthBias;
use rastrum::prelude::*;

use crate::support::object::Object;
use crate::support::random::{Random, TOPOLOGIES};
use crate::support::render::{BOTH_SAMPLES, Target, assert_every_way_gives};

fn check(size: [u32; 2], objects: &[Object], label: &str) {
    for (target, samples) in Target::MAIN.into_iter().flat_map(|target| BOTH_SAMPLES.map(|samples| (target, samples))) {
        assert_every_way_gives(&target.render(size, samples, objects), target, objects, label);
    }
}

#[test]
fn scenes_of_every_topology_and_state() {
    for seed in 0..4 {
        let (size, mut random) = ([203, 141], Random::new(seed));
        let texels: Vec<u8> = (0..23 * 10 * 4).map(|_| random.0.u8(..)).collect();
        let texture = Arc::new(Texture::from_rgba8(23, 10, &texels, Encoding::Srgb).unwrap());
        let objects = TOPOLOGIES.repeat(3).into_iter().map(|topology| {
            let mut object = random.object(size, topology);
            let sampler = Sampler { anisotropy: random.pick(&[1, 8]), ..Sampler::TRILINEAR };
            object.texture = random.one_in(4).then(|| (texture.clone(), sampler));
            object.state.sorted = object.state.blend.is_some() && random.one_in(2);
            if random.one_in(5) {
                object.state.depth_bias = DepthBias { constant: 40.0, slope: -1.5 };
            }
            object
        });
        check(size, &objects.collect::<Vec<_>>(), &format!("seed {seed}"));
    }
}

#[test]
fn opaque_triangles_of_every_size_in_a_frame_of_many_tiles() {
    let mut random = Random::new(9);
    let objects = [(); 3].map(|()| {
        let triangles = random.triangles(1500, |random| {
            let (centre, depth) = (random.offset(1.0), random.between(0.0, 1.0));
            let reach = if random.one_in(100) { 0.8 } else { random.pick(&[0.003, 0.01, 0.03, 0.08]) };
            [(); 3].map(|()| {
                (centre + random.offset(reach)).extend(depth + random.between(-0.05, 0.05)).extend(1.0)
                    * random.between(1.0, 2.0)
            })
        });
        Object { smooth: true, ..triangles }
    });
    check([517, 389], &objects, "opaque");
}

#[test]
#[cfg(target_arch = "aarch64")]
fn arm_draws_with_neon() {
    assert_eq!(rastrum::simd::InstructionSet::best().name(), "neon");
}
