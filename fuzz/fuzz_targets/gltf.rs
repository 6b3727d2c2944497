#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| rastrum_fuzz::load("a.gltf", bytes, &[]));
