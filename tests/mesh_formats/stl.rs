use rastrum::glam::{DVec3, Vec3};

use crate::support::*;

fn counting(count: u32) -> Vec<u8> {
    let mut bytes = tile().binary_stl();
    bytes[80..84].copy_from_slice(&count.to_le_bytes());
    bytes
}

#[test]
fn any_editor_may_save_the_text() {
    resavings(&tile().text_stl("a")).into_iter().for_each(|bytes| assert_is_tile(&clean("a.stl", bytes)));
}

#[test]
fn text_may_be_laid_out_freely() {
    let text = tile().text_stl("my facet vertex");
    for text in [
        text.replace('\n', " "),
        text.replace("normal 0.000000 0.000000 0.000000", "normal -1.#IND nan -nan(ind)"),
        text.replace(" normal 0.000000 0.000000 0.000000", ""),
        text.replace("endloop", "end loop").replace("endfacet", "end facet").replace("endsolid", "end solid"),
        text.replace("outer loop", "outer loop # note") + "Sent from a phone\n\0\0\0",
    ] {
        assert_is_tile(&clean("a.stl", text));
    }
}

#[test]
fn each_solid_is_a_part() {
    let scene = clean("a.stl", tile().text_stl("left side") + "solid empty\nendsolid\n" + &tile().text_stl("right"));
    assert_eq!((part_names(&scene), scene.up), (vec!["left side", "right"], DVec3::Z));
}

#[test]
fn text_that_stops_early_is_reported() {
    let text = tile().text_stl("a");
    assert_is_tile(&warned(try_load("a.stl", text.replace("endsolid", ""), &[]), "`endsolid` is missing"));
    for cut in [30, 40, 58, 61] {
        assert_refused("a.stl", &text[..text.len() - cut], ":9: the file is cut short");
    }
    assert_refused("a.stl", text.replacen("2.000000", "two", 1), ":5: expected a number, but found `two`");
    assert_refused("a.stl", text.replacen("vertex 2.000000 0.000000 0.000000", "", 1), "this one has 2");
    assert_refused("a.stl", "Access denied", ":1: expected `solid`");
}

#[test]
fn binary_is_told_by_content_and_its_normals_are_not_trusted() {
    for tail in [&b""[..], b"\r\n", &[0; 170]] {
        let mut bytes = [&counting(2), tail].concat();
        bytes[..80].copy_from_slice(format!("{:80}", "solid a\nfacet normal").as_bytes());
        bytes[84..96].fill(0xff);
        let scene = clean("a.stl", bytes);
        assert_is_tile(&scene);
        assert_eq!((&first(&scene).normals[..], first(&scene).material), (&[Vec3::Z; 4][..], None));
    }
}

#[test]
fn a_wrong_count_of_whole_facets_is_a_warning() {
    for count in [0, 1, 3, 2 << 24, u32::MAX] {
        assert_is_tile(&warned(try_load("a.stl", counting(count), &[]), "but the file holds 2"));
    }
    assert_is_tile(&warned(try_load("a.stl", [counting(0), vec![b'\n']].concat(), &[]), "but the file holds 2"));
    let note = b"a note that some program appended, which is longer than one facet";
    assert_is_tile(&warned(try_load("a.stl", [&counting(2), &note[..]].concat(), &[]), "after the last facet"));
}

#[test]
fn a_file_cut_within_a_facet_is_an_error() {
    for count in [0, 2] {
        assert_refused("a.stl", &counting(count)[..150], "byte 134: the file is cut short within facet 2");
    }
    assert_refused("a.stl", &counting(2)[..82], "ends within its header");
    assert_refused("a.stl", &counting(0)[..84], "nothing to draw");
}
