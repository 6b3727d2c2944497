use std::io::Cursor;

use rastrum::image::AnimationDecoder;
use rastrum::image::codecs::png::PngDecoder;

use crate::{Folder, write_slide};

#[test]
fn an_animated_png_holds_the_numbered_frames() {
    let folder = Folder::new();
    folder.succeeds("render steps.obj -s 24 --turntable 3 -o turn.png --ids ids/{frame}.npy");
    folder.succeeds("render steps.obj -s 24 --turntable 3 -o frames/f{frame}.png");
    assert_eq!(folder.list("ids"), ["0000.npy", "0001.npy", "0002.npy"]);
    let decoder = PngDecoder::new(Cursor::new(folder.read("turn.png"))).unwrap().apng().unwrap();
    let frames: Vec<_> = decoder.into_frames().map(|frame| frame.unwrap().into_buffer()).collect();
    let numbered: Vec<_> = folder.list("frames").iter().map(|name| folder.picture(&format!("frames/{name}"))).collect();
    assert!(frames == numbered && frames.len() == 3 && frames[0] != frames[1] && frames[0] != frames[2]);
}

#[test]
fn each_frame_is_the_still_of_its_time() {
    let folder = Folder::new();
    write_slide(&folder);
    let render = "render slide.gltf -s 24 --eye 1.5,0.5,5 --target 1.5,0.5,0";
    folder.succeeds(&format!("{render} --animation Slide --fps 4 -o frames/{{frame}}.png"));
    assert_eq!(folder.list("frames").len(), 4);
    folder.succeeds(&format!("{render} --time 0.75"));
    assert!(folder.read("slide.png") == folder.read("frames/0003.png"));
    assert!(folder.read("slide.png") != folder.read("frames/0002.png"));
    folder.refuses(
        &format!("{render} --animation Run"),
        r#"slide.gltf: there is no animation "Run"; the model has 0 "Slide""#,
    );
}

#[test]
fn a_gif_plays_the_whole_animation() {
    let folder = Folder::new();
    write_slide(&folder);
    folder.succeeds("render slide.gltf -s 24 --animation 0 --fps 10 -o slide.gif");
    let decoder = gif::Decoder::new(Cursor::new(folder.read("slide.gif"))).unwrap();
    assert_eq!(decoder.into_iter().map(|frame| frame.unwrap().delay).collect::<Vec<_>>(), [10; 10]);
}

#[test]
fn a_time_with_no_animation_is_a_warning() {
    Folder::new().refuses("render steps.obj --time 1 --strict", "there is no animation");
}
