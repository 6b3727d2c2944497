//! Packs the input, so that mutations get past the archive's checksums. Zero bytes divide it into parts.
#![no_main]

use std::io::{Cursor, Write};

const PARTS: [&str; 4] = ["3D/3dmodel.model", "Metadata/model_settings.config", "Metadata/Slic3r_PE.config", "b.model"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, part) in
        PARTS.into_iter().zip(bytes.split(|&byte| byte == 0)).chain([("a.png", rastrum_fuzz::picture())])
    {
        archive.start_file(name, stored).unwrap();
        archive.write_all(part).unwrap();
    }
    rastrum_fuzz::load("a.3mf", archive.finish().unwrap().get_ref(), &[]);
});
