//! `rastrum view` as far as it goes with no display. Its keys have unit tests, and `.ci/viewer` drives a window.

use crate::Folder;

#[test]
#[cfg(all(unix, not(target_os = "macos")))]
fn with_no_display_one_line_points_to_render() {
    let folder = Folder::new();
    let mut command = folder.command("view steps.obj");
    // Without a name, a Wayland client tries a socket in the runtime folder.
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("XDG_RUNTIME_DIR");
    let ran = crate::Ran::from(&mut command);
    assert_eq!((ran.status, ran.stderr.lines().count(), ran.stdout.len()), (2, 1, 0), "{}", ran.stderr);
    assert!(ran.stderr.contains("no display") && ran.stderr.contains("rastrum render"), "{}", ran.stderr);
}

#[test]
fn wrong_arguments_are_refused_before_a_window_opens() {
    let folder = Folder::new();
    folder.write("empty/notes.txt", "");
    folder.refuses("view steps.obj lost.glb", "lost.glb");
    folder.refuses("view empty", "holds no");
    folder.refuses("view - steps.obj", "only once");
    folder.refuses("view steps.obj --fov 200", "field of view");
}
