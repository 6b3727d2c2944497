//! The pictures that models name.

use std::io::Cursor;

use rastrum::formats::Loaded;
use rastrum::image::{ImageFormat, Rgb, RgbImage};

use crate::fixture::*;

fn painted_with(picture: &[u8]) -> Loaded {
    Gltf::painted(&data_uri(picture)).load().unwrap()
}

#[test]
fn a_jpeg_that_is_cut_short_is_a_warning() {
    let mut whole = Cursor::new(vec![]);
    let pattern = RgbImage::from_fn(64, 64, |x, y| Rgb([(x * y) as u8, 0, 0]));
    pattern.write_to(&mut whole, ImageFormat::Jpeg).unwrap();
    // A thumbnail's end marker, within a segment of metadata, is not the picture's.
    let whole = [b"\xff\xd8\xff\xe5\0\x04\xff\xd9", &whole.get_ref()[2..]].concat();
    assert_eq!(painted_with(&[&whole[..], b"a camera's trailer"].concat()).warnings, []);
    assert_says(&painted_with(&whole[..whole.len() - 100]).warnings[0], "images[0] is cut short");
}

/// The decoder picks its own SIMD paths, so the hashes, which its scalar path gave, must hold on every CPU.
#[test]
fn a_jpeg_decodes_to_the_same_bits_everywhere() {
    // Each shows two ramps and a chequer, with colour at full, half or quarter resolution.
    let cases: [(&[u8], u32, u64); _] = [
        (include_bytes!("pictures/444.jpg"), 1, 0xceb5_3703_bd3f_4446),
        (include_bytes!("pictures/422.jpg"), 7, 0xd212_3e70_cbf9_8338),
        (include_bytes!("pictures/420.jpg"), 12, 0xbce9_2e4f_9dac_fd1e),
        (include_bytes!("pictures/progressive.jpg"), 12, 0xbce9_2e4f_9dac_fd1e),
    ];
    let drawn = RgbImage::from_fn(75, 37, |x, y| Rgb([x * 3, y * 6, (x / 8 + y / 8) % 2 * 255].map(|c| c as u8)));
    for (jpeg, mean_loss, hash) in cases {
        let Loaded { scene, warnings, .. } = painted_with(jpeg);
        assert_eq!((warnings, scene.images[0].dimensions()), (vec![], drawn.dimensions()));
        let levels = || scene.images[0].pixels().flat_map(|texel| &texel.0[..3]);
        let loss: u32 = levels().zip(drawn.iter()).map(|(a, &b)| u32::from(a.abs_diff(b))).sum();
        assert!(loss < mean_loss * drawn.len() as u32, "{loss} levels were lost");
        let fnv = |hash: u64, &level: &u8| (hash ^ u64::from(level)).wrapping_mul(0x100_0000_01b3);
        assert_eq!(levels().fold(0xcbf2_9ce4_8422_2325, fnv), hash);
    }
}
