//! What the fuzz targets share. Run one from the repository's root with `cargo +nightly fuzz run obj`.
//!
//! libFuzzer's panic hook aborts before unwinding, so it also sees the panics that loading turns into errors.

use std::io::Cursor;
use std::sync::LazyLock;

use rastrum::formats::{LoadOptions, Loaded, ResolveError, load_bytes};
use rastrum::image::{ImageFormat, Rgba, RgbaImage};

/// A small PNG.
pub fn picture() -> &'static [u8] {
    static PICTURE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let mut bytes = Cursor::new(Vec::new());
        RgbaImage::from_pixel(3, 2, Rgba([10, 20, 30, 40])).write_to(&mut bytes, ImageFormat::Png).unwrap();
        bytes.into_inner()
    });
    &PICTURE
}

/// Loads a model, and checks the scene if there is one. Any `.mtl` is `library`, and any other file a picture.
pub fn load(name: &str, bytes: &[u8], library: &[u8]) {
    thread_local! {
        // Work on the fuzzer's own thread keeps coverage repeatable.
        static POOL: rayon::ThreadPool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().unwrap();
    }
    let resolver =
        |path: &str| Ok::<_, ResolveError>(if path.ends_with(".mtl") { library } else { picture() }.to_vec());
    let result = POOL.with(|pool| pool.install(|| load_bytes(bytes, name, &resolver, &LoadOptions::default())));
    if let Ok(Loaded { scene, .. }) = result {
        scene.validate().unwrap();
    }
}
