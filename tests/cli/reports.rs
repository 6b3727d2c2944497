//! `info` and `bench`.

use serde_json::{Value, json};

use crate::{Folder, Ran, write_slide};

#[test]
fn info_lists_parts_by_their_ids() {
    let folder = Folder::new();
    let info: Value = serde_json::from_str(&folder.succeeds("info steps.obj --json")).unwrap();
    assert_eq!(info["triangles"], 4);
    assert_eq!(info["bounds"], json!({"min": [0.0, 0.0, 0.0], "max": [2.0, 1.0, 1.0]}));
    let bounds = json!({"min": [1.0, 0.0, 1.0], "max": [2.0, 1.0, 1.0]});
    assert_eq!(
        info["parts"][1],
        json!({"id": 2, "name": "high", "triangles": 2, "lines": 0, "points": 0, "bounds": bounds})
    );
    let text = folder.succeeds("info steps.obj");
    assert!(text.contains("size       2 x 1 x 1\n") && text.contains("2  high  2 triangles\n"), "{text}");
    folder.refuses("info gone.obj", "gone.obj");
}

#[test]
fn info_lists_animations_and_sends_no_escape_code_to_the_terminal() {
    let folder = Folder::new();
    write_slide(&folder);
    let text = folder.succeeds("info slide.gltf");
    assert!(text.contains("0  Slide  1 s") && text.contains("sail") && !text.contains('\u{1b}'), "{text}");
}

#[test]
fn bench_reports_its_frames_and_saves_the_last() {
    let folder = Folder::new();
    let flags = "steps.obj -s 32 --frames 3 --orbit 90";
    let mut command = folder.command(&format!("bench {flags} --threads 3 --json -o last.png"));
    let report: Value = serde_json::from_slice(&Ran::from(command.env("RASTRUM_SIMD", "baseline")).stdout).unwrap();
    let mut keys: Vec<_> = report.as_object().unwrap().keys().collect();
    keys.sort();
    assert_eq!(keys, ["frame_ms", "load_ms", "median_ms", "prepare_ms", "simd", "threads", "triangles"]);
    assert_eq!([&report["triangles"], &report["threads"]], [4, 3]);
    assert_eq!(report["simd"], if cfg!(target_arch = "aarch64") { "neon" } else { "baseline" });
    let mut times: Vec<f64> = serde_json::from_value(report["frame_ms"].clone()).unwrap();
    times.sort_by(f64::total_cmp);
    assert!(times.len() == 3 && report["median_ms"] == times[1]);

    folder.succeeds(&format!("render {flags} -o {{frame}}.png"));
    assert!(folder.read("last.png") == folder.read("0002.png"));
}

#[test]
fn bench_prints_a_table_and_writes_nothing_unasked() {
    let folder = Folder::new();
    let text = folder.succeeds("bench steps.obj -s 32");
    assert!(
        ["frames a second", "over 60 frames", "triangles", "shade"].iter().all(|part| text.contains(part)),
        "{text}"
    );
    assert_eq!(folder.list(""), ["steps.obj"]);
}
