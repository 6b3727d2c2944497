use std::fs::{self, Permissions};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::path::Path;

use rastrum::formats::write::save_bytes;

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn a_new_file_has_ordinary_permissions_and_an_old_one_keeps_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let [ordinary, ours] = ["ordinary".into(), "n".repeat(255)].map(|name| folder.path().join(name));
    fs::write(&ordinary, "").unwrap();
    save_bytes(&ours, b"first and longer").unwrap();
    assert_eq!(mode(&ours), mode(&ordinary));
    fs::set_permissions(&ours, Permissions::from_mode(0o640)).unwrap();
    save_bytes(&ours, b"second").unwrap();
    assert_eq!((mode(&ours), fs::read(&ours).unwrap()), (0o640, b"second".into()));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn links_and_devices_stay_what_they_are() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("link");
    symlink("not-there-yet", &link).unwrap();
    for content in [b"one", b"two"] {
        save_bytes(&link, content).unwrap();
        assert_eq!(fs::read(folder.path().join("not-there-yet")).unwrap(), content);
    }
    assert!(link.is_symlink());
    save_bytes("/dev/null", b"gone").unwrap();
    assert!(fs::metadata("/dev/null").unwrap().file_type().is_char_device());

    let nameless = tempfile::tempfile().unwrap();
    save_bytes(format!("/dev/fd/{}", nameless.as_raw_fd()), b"held open").unwrap();
    assert_eq!(nameless.metadata().unwrap().len(), 9);
}

#[test]
fn each_failure_is_one_line_that_names_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let locked = folder.path().join("locked");
    fs::write(&locked, "kept").unwrap();
    fs::set_permissions(&locked, Permissions::from_mode(0o444)).unwrap();
    for (path, cause) in [
        (Path::new("/dev/full"), "the disk is full"),
        (&folder.path().join("no/a.png"), "its folder does not exist"),
        (folder.path(), "it is a folder"),
        (&locked, "it or its folder is read-only"),
    ] {
        assert_eq!(
            save_bytes(path, b"new").unwrap_err().to_string(),
            format!("cannot write {}: {cause}", path.display())
        );
    }
    assert_eq!(fs::read(locked).unwrap(), b"kept");
}
