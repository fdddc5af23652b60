//! The `voxcast` command, run as users run it.
#![cfg(feature = "cli")]

mod bench;
#[allow(dead_code)]
#[path = "../formats/build/mod.rs"]
mod build;
mod film;
mod info;
mod light;
mod meshes;
mod outputs;
mod refusals;
mod render;
mod worlds;

use std::path::PathBuf;
use std::process::{Command, Output};

use voxcast::{CellBox, Grid, Voxel, formats};

/// An empty folder to run in, that holds `model.vxc`: a red box of 4 × 6 × 8 with one blue corner.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let (folder, mut grid) = (Self(tempfile::tempdir().unwrap()), Grid::new());
        grid.fill(CellBox::new([-2, 0, -4], [1, 5, 3]), Voxel::color([200, 30, 30])).unwrap();
        grid.set([-2, 5, 3], Voxel::color([30, 30, 200]));
        formats::save(folder.path("model.vxc"), &grid.into()).unwrap();
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_voxcast"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env("XDG_CACHE_HOME", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"))
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY");
        command
    }

    /// Runs a command that must succeed quietly, and returns what it printed.
    #[track_caller]
    fn run(&self, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let complaints = String::from_utf8_lossy(&stderr);
        assert!(
            status.success() && !complaints.contains("error") && !complaints.contains("warning"),
            "{arguments}: {complaints}"
        );
        String::from_utf8(stdout).unwrap()
    }

    #[track_caller]
    fn fails(&self, arguments: &str, code: i32, words: &str) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&stderr);
        assert_eq!((status.code(), stdout.len()), (Some(code), 0), "{arguments}: {message}");
        assert!(message.starts_with("error:") && message.contains(words), "{arguments}: {message}");
    }

    fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(arguments)).unwrap()
    }

    fn pixels(&self, name: &str) -> Vec<[u8; 4]> {
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(std::fs::read(self.path(name)).unwrap())).read_info().unwrap();
        let mut pixels = vec![[0; 4]; reader.output_buffer_size().unwrap() / 4];
        reader.next_frame(pixels.as_flattened_mut()).unwrap();
        pixels
    }
}

#[test]
fn completions_name_the_commands_and_options() {
    let script = Folder::new().run("completions bash");
    assert!(["render", "bake", "--turntable"].iter().all(|word| script.contains(word)));
}

#[test]
fn a_misspelt_command_gets_a_suggestion() {
    Folder::new().fails("rendr model.vxc", 2, "'render'");
}

#[test]
fn with_no_display_the_viewer_writes_a_picture_and_replaces_none() {
    let folder = Folder::new();
    std::fs::write(folder.path("model.png"), "precious").unwrap();
    assert!(folder.run("model.vxc --adapter cpu").contains("model-2.png"));
    assert_eq!(std::fs::read(folder.path("model.png")).unwrap(), b"precious");
    assert!(folder.pixels("model-2.png").iter().any(|pixel| pixel[0] > 150 && pixel[1] < 60));
}
