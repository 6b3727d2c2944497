use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;

use rastrum::formats::write::AnimationWriter;
use rastrum::image::codecs::png::PngDecoder;
use rastrum::image::{AnimationDecoder, GenericImage, Rgba, RgbaImage};

use crate::disc;

fn write(path: &Path, frames: &[RgbaImage]) -> BufReader<File> {
    let mut writer = AnimationWriter::create(path, 300, 200, frames.len() as u32, 30.0).unwrap();
    frames.iter().for_each(|frame| writer.add_frame(frame).unwrap());
    writer.finish().unwrap();
    BufReader::new(File::open(path).unwrap())
}

#[test]
fn animated_png_frames_come_back_exactly() {
    let folder = tempfile::tempdir().unwrap();
    let frames = [0, 50, 100].map(disc);
    let decoder = PngDecoder::new(write(&folder.path().join("a.png"), &frames)).unwrap().apng().unwrap();
    let decoded = decoder.into_frames().collect_frames().unwrap();
    assert!(decoded.iter().map(|frame| frame.buffer()).eq(&frames));
    assert!(decoded.iter().all(|frame| frame.delay().numer_denom_ms() == (100, 3)));
}

#[test]
fn gif_keeps_time_transparency_and_few_colours_exactly() {
    let folder = tempfile::tempdir().unwrap();
    let greys = RgbaImage::from_fn(300, 200, |x, _| Rgba([x % 255, x % 255, x % 255, 255].map(|level| level as u8)));
    let frames = [disc(0), greys, RgbaImage::new(300, 200), disc(70)];
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoder = options.read_info(write(&folder.path().join("a.gif"), &frames)).unwrap();
    let decoded: Vec<_> = decoder.into_iter().map(Result::unwrap).collect();
    assert_eq!(decoded.iter().map(|frame| frame.delay).collect::<Vec<_>>(), [3, 4, 3, 3]);
    // 255 even squares over the disc's 25000 colours would be 10 levels a side.
    for ((frame, source), limit) in decoded.iter().zip(&frames).zip([10, 0, 0, 10]) {
        assert_eq!(frame.dispose, gif::DisposalMethod::Background);
        let patch = RgbaImage::from_raw(frame.width.into(), frame.height.into(), frame.buffer.to_vec()).unwrap();
        let mut canvas = RgbaImage::new(300, 200);
        canvas.copy_from(&patch, frame.left.into(), frame.top.into()).unwrap();
        for (shown, drawn) in canvas.chunks(4).zip(source.chunks(4)) {
            assert_eq!(shown[3], drawn[3]);
            assert!(drawn[3] == 0 || (0..3).all(|i| shown[i].abs_diff(drawn[i]) <= limit), "{shown:?} for {drawn:?}");
        }
    }
}

#[test]
fn an_unfinished_animation_leaves_the_folder_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.gif");
    fs::write(&path, "old").unwrap();
    let mut writer = AnimationWriter::create(&path, 300, 200, 2, 30.0).unwrap();
    writer.add_frame(&disc(0)).unwrap();
    // This is what a kill would leave.
    assert!(cfg!(not(unix)) || fs::read_dir(&folder).unwrap().count() == 1);
    assert!(writer.finish().unwrap_err().to_string().ends_with("a.gif: only 1 of its 2 frames were added"));
    assert_eq!(fs::read(path).unwrap(), b"old");
}
