//! `voxcast generate`, run as a process.

use std::path::Path;
use std::process::{Command, Output};

use voxcast::formats::vxc;
use voxcast::terrain::Terrain;
use voxcast::{CellBox, Palette};

use crate::only_grid;

const VOXCAST: &str = env!("CARGO_BIN_EXE_voxcast");

fn generate(path: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(VOXCAST);
    command.args(["generate", "-o"]).arg(path).args(arguments);
    command
}

fn expect(output: Output, code: i32, words: &[&str]) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(code), "{message}");
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

#[test]
fn it_writes_exactly_the_region_with_the_same_bytes_on_any_thread_count() {
    let folder = tempfile::tempdir().unwrap();
    let files = ["1", "5"].map(|threads| {
        let path = folder.path().join(format!("wörld {threads}.VXC"));
        let mut command = generate(&path, &["--size", "101,512,70", "--seed", "-3"]);
        expect(command.env("RAYON_NUM_THREADS", threads).output().unwrap(), 0, &[]);
        std::fs::read(path).unwrap()
    });
    assert!(files[0] == files[1]);

    let mut world = vxc::read(&files[0], Palette::builtin()).unwrap();
    assert_eq!(world.generator.unwrap().seed, u64::MAX - 2);
    let expected =
        Terrain::new(u64::MAX - 2, world.scene.palette_mut()).generate(CellBox::new([-50, 0, -35], [50, 511, 34]));
    assert_eq!(only_grid(&world.scene), &expected);
    assert_eq!(expected.bounds().unwrap().size().with_y(0), [101, 0, 70].into());
}

#[test]
fn it_says_what_is_wrong() {
    let folder = tempfile::tempdir().unwrap();
    let run = |name: &str, size: &str| generate(&folder.path().join(name), &["--size", size]).output().unwrap();
    for size in ["0,1,1", "-4,4,4", "4,4", "4,4,4,4", "4,4,x", "4,4,99999999999"] {
        expect(run("a.vxc", size), 2, &["three whole numbers"]);
    }
    expect(run("a.vxc", "2147483647,1,2147483647"), 1, &["error:", "a.vxc", "16384"]);
    expect(run("a.vox", "4,4,4"), 1, &["error:", "a.vox", "convert"]);
    expect(run("nowhere/a.vxc", "4,4,4"), 1, &["error:", "a.vxc"]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    expect(run("a.vxc", "4,4,4"), 0, &["warning:", "cut off"]);
}

/// A limit on the size of files stops the real process in mid-write: by a signal that kills it, or, with that signal
/// ignored, by a failed write as on a full disk.
#[cfg(unix)]
#[test]
fn a_process_killed_or_out_of_space_while_saving_leaves_the_old_save_whole() {
    for (preamble, code) in [("", None), ("trap '' XFSZ;", Some(1))] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("world.vxc");
        expect(generate(&path, &["--size", "16,512,16"]).output().unwrap(), 0, &[]);
        let old = std::fs::read(&path).unwrap();

        let script = format!("{preamble} ulimit -c 0; ulimit -f 16; exec \"$0\" generate -o \"$1\" --size 256,512,256");
        let output = Command::new("sh").args(["-c", &script, VOXCAST]).arg(&path).output().unwrap();
        assert_eq!(output.status.code(), code, "{output:?}");
        assert!(std::fs::read(&path).unwrap() == old);
        // Only the killed process cannot clear its half-written file away.
        assert_eq!(folder.path().read_dir().unwrap().count(), if code.is_none() { 2 } else { 1 });
    }
}
