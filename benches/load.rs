//! From a file's bytes to a welded scene with normals, for each mesh format, as the mesh grows.
//!
//! `cargo bench --bench load -- /1M` runs one size.

#[path = "../tests/mesh_formats/fixtures.rs"]
mod fixtures;

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use fixtures::Shape;
use rastrum::formats::{LoadOptions, NoFiles, load_bytes};

fn load(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("load");
    group.sample_size(10).sampling_mode(SamplingMode::Flat).warm_up_time(Duration::from_millis(500));
    for (triangles, side) in [("100k", 224), ("1M", 707), ("10M", 2236)] {
        for (name, bytes) in Shape::terrain(side).files() {
            group.throughput(Throughput::BytesDecimal(bytes.len() as u64));
            group.bench_function(BenchmarkId::new(name, triangles), |bencher| {
                bencher.iter(|| load_bytes(&bytes, name, &NoFiles, &LoadOptions::default()).unwrap());
            });
        }
    }
    group.finish();
}

criterion_group!(benches, load);
criterion_main!(benches);
