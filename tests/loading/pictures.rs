//! TIFF and GIF textures, and Radiance HDR files.

use rastrum::formats::{self, LoadOptions};
use rastrum::golden;
use rastrum::image::{ImageFormat, RgbaImage};
use rastrum::job::load_environment;
use rastrum::prelude::*;
use rastrum::render::{Environment, Lighting, Look, PreparedScene};
use rastrum::scene::{Scene, shapes};

use crate::support::*;

#[test]
fn textures_may_be_tiff_or_gif() {
    let picture = RgbaImage::from_raw(2, 2, [RED, GREEN, [0, 0, 255, 255], [0; 4]].concat()).unwrap();
    for format in [ImageFormat::Tiff, ImageFormat::Gif] {
        let desk = Desk::new(&[("a.obj", OBJ), ("a.mtl", &mtl("a.pic")), ("a.pic", &encode(&picture, format))]);
        assert_eq!(*formats::load(desk.path("a.obj"), &LoadOptions::default()).unwrap().scene.images[0], picture);
    }
}

/// The width and the pixels of a file whose stored values are these grey levels.
fn read_hdr(header: &str, stored: [u8; 6]) -> Result<(u32, Vec<[f32; 3]>), String> {
    // With this exponent a mantissa stands for a sixteenth of itself.
    let file: Vec<_> = header.bytes().chain(stored.into_iter().flat_map(|v| [16 * v, 16 * v, 16 * v, 132])).collect();
    let picture = golden::open(Desk::new(&[("a.hdr", &file)]).path("a.hdr")).map_err(|error| error.to_string())?;
    Ok((picture.width(), picture.into_rgb32f().pixels().map(|pixel| pixel.0).collect()))
}

#[test]
fn hdr_files_in_every_orientation_give_one_picture() {
    // 1 2 3
    // 4 5 6
    let orders = [
        ("-Y 2 +X 3", [1, 2, 3, 4, 5, 6]),
        ("-Y 2 -X 3", [3, 2, 1, 6, 5, 4]),
        ("+Y 2 +X 3", [4, 5, 6, 1, 2, 3]),
        ("+Y 2 -X 3", [6, 5, 4, 3, 2, 1]),
        ("+X 3 -Y 2", [1, 4, 2, 5, 3, 6]),
        ("+X 3 +Y 2", [4, 1, 5, 2, 6, 3]),
        ("-X 3 -Y 2", [3, 6, 2, 5, 1, 4]),
        ("-X 3 +Y 2", [6, 3, 5, 2, 4, 1]),
    ];
    let expected = Ok((3, (1..=6).map(|level| [level as f32; 3]).collect()));
    for (resolution, stored) in orders {
        assert_eq!(read_hdr(&format!("#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n{resolution}\n"), stored), expected);
        assert_eq!(read_hdr(&format!("#?RADIANCE\r\n# made by hand\r\n\r\n{resolution}\r\n"), stored), expected);
    }
}

#[test]
fn an_hdr_files_exposure_is_undone() {
    let header = "#?RADIANCE\nEXPOSURE=  2\n\tEXPOSURE=9\nEXPOSURE=4e0\nEXPOSURE=0\nCOLORCORR=1 2 0.5\n\n-Y 2 +X 3\n";
    assert_eq!(read_hdr(header, [8; 6]), Ok((3, vec![[1.0, 0.5, 2.0]; 6])));
}

#[test]
fn broken_hdr_files_say_why() {
    let cases = [
        ("#?RGBE\n\n-Y 2 +Y 3\n", "a size such as"),
        ("#?RGBE\nFORMAT=ascii\n\n", "ascii"),
        ("#?RGBE\n", "cut short"),
        ("#?RGBE\n\n-Y 99999 +X 99999\n", "past the limit"),
    ];
    for (header, words) in cases {
        assert_says(&read_hdr(header, [1; 6]).unwrap_err(), words);
    }
}

#[test]
fn an_environment_that_is_read_in_bands_equals_one_that_is_held_whole() {
    let mut random = fastrand::Rng::with_seed(1);
    let [width, height] = [1100, 150];
    let texels = (0..width * height).flat_map(|_| [random.u8(128..), random.u8(..), random.u8(..), 127]);
    let file: Vec<_> =
        format!("#?RADIANCE\nCOLORCORR=1 2 4\n\n-Y {height} +X {width}\n").bytes().chain(texels).collect();
    let desk = Desk::new(&[("a.hdr", &file), ("cut.hdr", &file[..file.len() / 2])]);
    let whole = Environment::with_detail(&golden::open(desk.path("a.hdr")).unwrap().into_rgb32f()).unwrap();
    let scene = PreparedScene::new(Scene::from_mesh(shapes::cube(1.0)), 1).unwrap();
    let camera =
        Camera::look_at(DVec3::ONE, DVec3::ZERO, DVec3::Y, Projection::Perspective { fov_y_radians: 2.8 }).unwrap();
    let [in_bands, whole] = [load_environment(&desk.path("a.hdr"), true).unwrap(), whole].map(|environment| {
        let mut frame = Framebuffer::empty(64, 200).unwrap().attach(Format::Float).unwrap();
        let look = Look { lighting: Lighting::Environment(environment), backdrop: true, ..Look::default() };
        scene.draw(&camera, &look, &mut frame).unwrap();
        frame.to_float_image().unwrap()
    });
    assert!(in_bands == whole && whole[(0, 0)] != whole[(0, 199)]);
    assert!(load_environment(&desk.path("cut.hdr"), false).unwrap_err().to_string().contains("cut.hdr"));
}
