use std::path::Path;

use rastrum::golden::{GoldenError, Goldens, open};

use crate::picture;

fn test_run(folder: &Path, update: bool) -> Goldens {
    let mut goldens = Goldens::new(folder);
    goldens.update = update;
    goldens
}

#[test]
fn a_golden_is_missing_then_accepted_then_guards_the_picture() {
    let folder = tempfile::tempdir().unwrap();
    let check = |update, alpha| test_run(folder.path(), update).check("a/v1.2", &picture(alpha));
    let golden = folder.path().join("a/v1.2.png");
    assert!(matches!(check(false, 255), Err(GoldenError::Missing { new, .. }) if new.exists() && !golden.exists()));
    check(true, 255).unwrap();
    check(false, 255).unwrap();

    let Err(GoldenError::Mismatch { new, difference, comparison, .. }) = check(false, 250) else {
        panic!("it matched")
    };
    assert_eq!((comparison.differing, comparison.largest, comparison.largest_at), (1, 5.0, Some((2, 1))));
    assert_eq!([&golden, &new].map(|path| open(path).unwrap().into_rgba8()), [picture(255), picture(250)]);
    assert!(difference.exists());

    check(true, 250).unwrap();
    assert!(!new.exists() && !difference.exists());
    assert!(check(false, 255).is_err());
}

#[test]
fn parallel_tests_cannot_accept_two_pictures_under_one_name() {
    let folder = tempfile::tempdir().unwrap();
    let goldens = &test_run(folder.path(), true);
    let results = std::thread::scope(|scope| {
        [1, 2, 1, 2]
            .map(|alpha| scope.spawn(move || goldens.check("shared", &picture(alpha))))
            .map(|thread| thread.join().unwrap())
    });
    assert_eq!(results.iter().filter(|result| matches!(result, Err(GoldenError::Conflict(_)))).count(), 2);
    assert_eq!(results.iter().filter(|result| result.is_ok()).count(), 2);
}

#[test]
fn a_name_stays_inside_the_folder() {
    let folder = tempfile::tempdir().unwrap();
    let goldens = test_run(&folder.path().join("golden"), true);
    for name in ["", "../up", folder.path().join("absolute").to_str().unwrap()] {
        assert!(matches!(goldens.check(name, &picture(0)), Err(GoldenError::Name(_))));
    }
}
