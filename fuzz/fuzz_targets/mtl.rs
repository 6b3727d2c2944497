#![no_main]

const MODEL: &[u8] = b"mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| rastrum_fuzz::load("a.obj", MODEL, &[b"newmtl a\n", bytes].concat()));
