use std::fs;

use rastrum::golden::{Tolerance, compare, compare_folders, heat_map};
use rastrum::image::{DynamicImage, Rgba, Rgba32FImage, RgbaImage};

use crate::picture;

const EXACT: Tolerance = Tolerance { levels: 0.0, share: 0.0 };

#[test]
fn equal_pixels_match_however_they_are_stored() {
    let opaque = DynamicImage::from(picture(255));
    for other in [opaque.to_luma8().into(), opaque.to_rgb16().into()] {
        assert!(compare(&opaque, &other, EXACT).matches);
    }
}

#[test]
fn the_least_step_at_any_depth_is_a_mismatch() {
    let opaque = DynamicImage::from(picture(255));
    let mut deep = opaque.to_rgba16();
    deep[(2, 1)][0] += 1;
    for (other, range) in [(picture(254).into(), 255), (deep.into(), 65535)] {
        let found = compare(&opaque, &other, EXACT);
        assert!(!found.matches);
        assert_eq!(
            found.to_string(),
            format!("1 of 12 pixels differs; the largest difference is 1 of {range}, at x=2, y=1")
        );
    }
    let bright = |value| Rgba32FImage::from_pixel(1, 1, Rgba([value; 4])).into();
    assert_eq!([3.0, f32::NAN].map(|value| compare(&bright(2.0), &bright(value), EXACT).largest), [1.0, f64::INFINITY]);
}

#[test]
fn tolerances_are_inclusive_and_never_excuse_a_size() {
    let matches =
        |levels, share| compare(&picture(255).into(), &picture(252).into(), Tolerance { levels, share }).matches;
    assert_eq!([matches(3.0, 0.0), matches(2.0, 0.08), matches(2.0, 1.0 / 12.0)], [true, false, true]);
    let found = compare(&picture(255).into(), &RgbaImage::new(3, 4).into(), Tolerance { levels: 255.0, share: 1.0 });
    assert_eq!((found.matches, found.to_string()), (false, "the sizes differ: 4x3 and 3x4".into()));
}

#[test]
fn the_heat_map_colours_only_what_differs() {
    let map = heat_map(&picture(255).into(), &picture(254).into(), EXACT);
    assert!(map.enumerate_pixels().all(|(x, y, pixel)| (pixel[0] != pixel[2]) == ((x, y) == (2, 1))));
}

#[test]
fn folders_are_paired_by_name_and_names_stay_text_in_the_report() {
    let [a, b] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    assert!(compare_folders(&a, &b, EXACT).is_err());
    for (folder, alpha, own) in [(a.path(), 255, "gone.png"), (b.path(), 0, "new&amp;.PNG")] {
        fs::create_dir(folder.join("sub")).unwrap();
        picture(alpha).save(folder.join("sub/changed.png")).unwrap();
        picture(9).save(folder.join("same.png")).unwrap();
        picture(9).save(folder.join(own)).unwrap();
        fs::write(folder.join("broken.png"), [alpha]).unwrap();
        fs::write(folder.join("notes.txt"), [alpha]).unwrap();
    }
    let mut found = compare_folders(&a, &b, EXACT).unwrap();
    assert_eq!(
        found.changes.iter().map(|(_, change)| change.label()).collect::<Vec<_>>(),
        ["unreadable", "missing", "added", "changed"]
    );
    assert_eq!(found.summary(), "1 changed, 1 added, 1 missing, 1 unreadable, 1 unchanged");
    found.changes[0].0 = "<u>a.png".into();
    let page = found.html_report();
    assert!(page.contains("new&amp;amp;.PNG") && page.contains("&lt;u&gt;a.png") && !page.contains("<u>"));
    assert_eq!([page.matches("src=").count(), page.matches("src=\"data:image/png").count()], [5, 5]);
}
