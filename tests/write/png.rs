use rastrum::formats::write::{FileFormat, Pixels, encode};
use rastrum::image::{self, DynamicImage};

use crate::disc;

fn round_trip(width: u32, height: u32, pixels: Pixels) -> DynamicImage {
    let file = encode(FileFormat::Png, width, height, pixels).unwrap();
    // The decoder skips zlib's checksum unless it is asked.
    let mut strict = png::Decoder::new(std::io::Cursor::new(&file));
    strict.ignore_checksums(false);
    let mut reader = strict.read_info().unwrap();
    while reader.next_row().unwrap().is_some() {}
    reader.finish().unwrap();
    image::load_from_memory(&file).unwrap()
}

#[test]
fn noise_of_any_shape_comes_back_exactly() {
    let mut random = fastrand::Rng::with_seed(1);
    for (width, height) in [(1, 1), (1, 40000), (40000, 2), (128, 512), (333, 301)] {
        // A narrow range makes the ties that the Paeth filter must break in the right order.
        for top in [5, 65535] {
            let deep: Vec<u16> = (0..width * height * 4).map(|_| random.u16(..=top)).collect();
            let bytes: Vec<u8> = deep.iter().map(|&level| level as u8).collect();
            assert!(round_trip(width, height, Pixels::Color(&bytes)).as_bytes() == bytes);
            assert!(**round_trip(width, height, Pixels::Color16(&deep)).as_rgba16().unwrap() == deep);
        }
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_thread_count() {
    let rows: Vec<u8> = (0..20).flat_map(|left| disc(left).into_raw()).collect();
    let [one, two, five] = [1, 2, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| encode(FileFormat::Png, 300, 4000, Pixels::Color(&rows)).unwrap())
    });
    assert!(one == two && one == five);
}

#[test]
fn depth_ids_and_normals_have_their_stated_levels() {
    let depth = Pixels::Depth { distances: &[0.0, 1.2346, 1e-9], scale: Some(1000.0) };
    assert_eq!(**round_trip(3, 1, depth).as_luma16().unwrap(), [0, 1235, 1]);
    assert_eq!(**round_trip(2, 1, Pixels::Ids(&[258, 65535])).as_luma16().unwrap(), [258, 65535]);
    let normals = round_trip(3, 1, Pixels::Normals(&[0.0, 1.0, 0.0, -1.0, 0.0, 0.0, 0.0, 0.0, 0.0]));
    assert_eq!(normals.as_bytes(), [128, 255, 128, 255, 0, 128, 128, 255, 0, 0, 0, 0]);
}

#[test]
fn what_does_not_fit_is_refused() {
    let refusal = |width, pixels| encode(FileFormat::Png, width, 1, pixels).unwrap_err().to_string();
    assert!(refusal(1, Pixels::Ids(&[65536])).contains("id 65536"));
    assert!(refusal(1, Pixels::Depth { distances: &[70.0], scale: Some(1000.0) }).contains("lower the scale"));
    assert!(refusal(1, Pixels::Depth { distances: &[1.0], scale: None }).contains("no depth scale"));
    assert_eq!(refusal(2, Pixels::Color(&[0; 4])), "2x1 pixels need 8 values, not 4");
    assert_eq!(refusal(0, Pixels::Color(&[])), "a 0x1 picture has no pixels");
}
