//! What every command promises of its outputs.

use std::fs;
use std::io::Write;

use crate::Folder;

/// Each command that writes, with `OUT` for its output, and a usual name for that.
const WRITERS: [(&str, &str); 6] = [
    ("render model.vxc --size 8x8 --adapter cpu -o OUT", "out.png"),
    ("render model.vxc --size 3x300 --adapter cpu -o side.png --depth OUT", "out.pfm"),
    ("convert model.vxc OUT", "out.vxc"),
    ("generate --size 4,512,4 -o OUT", "out.vxc"),
    ("bake mod.ron -o OUT", "out.ktx2"),
    ("catalog pack -o OUT", "out.ron"),
];

/// Has the input of each of [`WRITERS`].
fn workshop() -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("pack")).unwrap();
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/textures/planks.png"), folder.path("pack/stone.png"))
        .unwrap();
    fs::write(folder.path("mod.ron"), r#"(blocks: [(id: "a:b", faces: (all: "pack/stone.png"))])"#).unwrap();
    folder
}

/// Each command, with the bytes that it writes to a plain file.
fn written(folder: &Folder) -> [(&'static str, Vec<u8>); 6] {
    WRITERS.map(|(command, name)| {
        folder.run(&command.replace("OUT", name));
        (command, fs::read(folder.path(name)).unwrap())
    })
}

fn temporary_files(folder: &Folder) -> usize {
    let names = fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    names.filter(|name| name.as_encoded_bytes().starts_with(b".voxcast-")).count()
}

fn make_read_only(path: &std::path::Path) {
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(path, permissions).unwrap();
}

#[test]
fn a_read_only_output_is_refused() {
    for (command, name) in WRITERS {
        let folder = workshop();
        fs::write(folder.path(name), "precious").unwrap();
        make_read_only(&folder.path(name));
        let before = fs::read_dir(folder.path("")).unwrap().count();
        folder.fails(&command.replace("OUT", name), 1, &format!("{name}: the file is read-only"));
        assert_eq!(fs::read(folder.path(name)).unwrap(), b"precious");
        assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), before, "{command}");
    }
}

#[test]
fn a_dash_is_standard_output_and_gets_nothing_else() {
    let folder = workshop();
    for (command, bytes) in written(&folder) {
        let output = folder.command(&command.replace("OUT", "-")).output().unwrap();
        assert!(output.status.success() && output.stdout == bytes, "{command}: {output:?}");
    }
    assert!(!folder.path("-").exists());
    assert!(folder.command("convert model.vxc - --format vox").output().unwrap().stdout.starts_with(b"VOX "));
    folder.fails("render model.vxc -o - --depth - --adapter cpu", 1, "named twice");
}

#[test]
fn an_edited_catalog_is_kept_and_so_is_every_earlier_one() {
    let folder = workshop();
    for (edit, backup) in [("first edit", "out.old.ron"), ("second edit", "out.old-2.ron")] {
        fs::write(folder.path("out.ron"), edit).unwrap();
        let output = folder.command("catalog pack -o out.ron").output().unwrap();
        assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains(backup), "{output:?}");
    }
    folder.run("catalog pack -o out.ron");
    let read = |name| fs::read_to_string(folder.path(name)).ok();
    let backups = ["out.old.ron", "out.old-2.ron", "out.old-3.ron"].map(read);
    assert_eq!(backups, [Some("first edit".into()), Some("second edit".into()), None]);
    assert!(read("out.ron").unwrap().contains("minecraft:stone"));
}

#[test]
fn a_finished_file_that_cannot_take_its_place_is_kept_and_named() {
    let folder = Folder::new();
    let path = folder.path("out.png");
    let error = voxcast::write_atomically(&path, |file| {
        fs::create_dir_all(path.join("in the way"))?;
        file.write_all(b"hours of work")
    });
    assert!(error.unwrap_err().to_string().ends_with("out.new.png"));
    assert_eq!(fs::read(folder.path("out.new.png")).unwrap(), b"hours of work");
    assert_eq!(temporary_files(&folder), 0);
}

#[test]
fn a_folder_as_the_output_is_called_one() {
    let folder = workshop();
    folder.fails("generate --size 4,512,4 -o pack", 1, "pack: this is a folder");
    folder.fails("generate --size 4,512,4 -o absent/", 1, "absent/: this is a folder");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::{Child, Command};
    use std::time::Duration;

    use super::*;

    const NOBODY: u32 = 65534;

    /// Runs a line of `sh`, in which `$0` is voxcast.
    fn shell(folder: &Folder, line: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", line, env!("CARGO_BIN_EXE_voxcast")]).current_dir(folder.path(""));
        command
    }

    fn is_root(folder: &Folder) -> bool {
        folder.path("model.vxc").metadata().unwrap().uid() == 0
    }

    fn access(folder: &Folder, name: &str) -> [u32; 3] {
        let metadata = folder.path(name).metadata().unwrap();
        [metadata.uid(), metadata.gid(), metadata.mode()]
    }

    #[test]
    fn pipes_and_redirected_descriptors_are_written_through() {
        let folder = workshop();
        for (command, bytes) in written(&folder) {
            for (line, before) in [
                ("RUN/dev/stdout >>got", "earlier"),
                ("RUN/dev/fd/3 3>>got", "earlier"),
                ("RUN/dev/stdout | cat >got", ""),
                ("rm -f pipe; mkfifo pipe; cat pipe >got & RUNpipe || kill $!; wait", ""),
            ] {
                fs::write(folder.path("got"), "earlier").unwrap();
                let line = line.replace("RUN", &format!("\"$0\" {}", command.replace("OUT", "")));
                let output = shell(&folder, &line).output().unwrap();
                assert!(
                    fs::read(folder.path("got")).unwrap() == [before.as_bytes(), &bytes].concat(),
                    "{line}: {output:?}"
                );
            }
        }
    }

    #[test]
    fn a_pipe_takes_every_frame_of_a_turntable() {
        let folder = Folder::new();
        let turntable = "render model.vxc --size 8x8 --adapter cpu --turntable 3 -o";
        folder.run(&format!("{turntable} {{frame}}.png"));
        let frames = [0, 1, 2].map(|frame| fs::read(folder.path(&format!("000{frame}.png"))).unwrap());
        let line = format!("mkfifo pipe; cat pipe & \"$0\" {turntable} pipe || kill $!; wait");
        assert!(shell(&folder, &line).output().unwrap().stdout == frames.concat());
    }

    /// Only root can give a file away. For other users this checks the mode.
    #[test]
    fn a_replaced_file_keeps_its_owner_and_mode() {
        let folder = Folder::new();
        fs::write(folder.path("out.vox"), "old").unwrap();
        fs::set_permissions(folder.path("out.vox"), fs::Permissions::from_mode(0o640)).unwrap();
        if is_root(&folder) {
            chown(folder.path("out.vox"), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let before = access(&folder, "out.vox");
        folder.run("convert model.vxc out.vox");
        assert_eq!(access(&folder, "out.vox"), before);
        let bytes = fs::read(folder.path("out.vox")).unwrap();
        assert!(bytes.starts_with(b"VOX "));

        // A colleague may write root's shared file and not its private one, and takes neither from it.
        if is_root(&folder) {
            let program = folder.path("voxcast");
            assert!(shell(&folder, "ln \"$0\" voxcast 2>/dev/null || cp \"$0\" voxcast").status().unwrap().success());
            fs::set_permissions(folder.path(""), fs::Permissions::from_mode(0o777)).unwrap();
            let old = vec![7; 2 * bytes.len()];
            for (name, mode, expected) in [("shared.vox", 0o666, &bytes), ("private.vox", 0o644, &old)] {
                fs::write(folder.path(name), &old).unwrap();
                fs::set_permissions(folder.path(name), fs::Permissions::from_mode(mode)).unwrap();
                let before = access(&folder, name);
                let mut command = Command::new(&program);
                command.args(["convert", "model.vxc", name]).current_dir(folder.path("")).uid(NOBODY).gid(NOBODY);
                assert_eq!(command.output().unwrap().status.success(), mode == 0o666);
                assert!(access(&folder, name) == before && fs::read(folder.path(name)).unwrap() == *expected, "{name}");
            }
            assert_eq!(temporary_files(&folder), 0);
        }
    }

    /// Starts a render that would take minutes, and returns once both of its files are open.
    fn start_long_render(folder: &Folder, preamble: &str) -> Child {
        let render = "render model.vxc -o a.png --depth a.pfm --size 4096x65536 --adapter cpu";
        let mut child = shell(folder, &format!("{preamble} exec \"$0\" {render}")).spawn().unwrap();
        while temporary_files(folder) < 2 {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(5));
        }
        child
    }

    fn send(folder: &Folder, signal: i32, child: &Child) {
        assert!(shell(folder, &format!("kill -{signal} {}", child.id())).status().unwrap().success());
    }

    #[test]
    fn a_signal_leaves_the_old_file_and_no_temporary_one() {
        let folder = Folder::new();
        fs::write(folder.path("a.png"), "precious").unwrap();
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
            let mut child = start_long_render(&folder, "");
            send(&folder, signal, &child);
            // The test itself may have been started with the first two ignored.
            std::thread::sleep(Duration::from_millis(50));
            send(&folder, libc::SIGTERM, &child);
            assert!([Some(signal), Some(libc::SIGTERM)].contains(&child.wait().unwrap().signal()));
            assert_eq!(temporary_files(&folder), 0, "signal {signal}");
            assert_eq!(fs::read(folder.path("a.png")).unwrap(), b"precious");
        }
    }

    #[test]
    fn a_signal_that_was_ignored_stays_ignored() {
        let folder = Folder::new();
        let mut child = start_long_render(&folder, "trap '' HUP;");
        send(&folder, libc::SIGHUP, &child);
        send(&folder, libc::SIGTERM, &child);
        assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGTERM));
    }

    /// macOS refuses such names.
    #[test]
    #[cfg(target_os = "linux")]
    fn names_that_are_not_utf8_lose_no_picture() {
        use std::ffi::OsStr;
        use std::os::unix::ffi::OsStrExt;

        let folder = Folder::new();
        let latin1 = |name: &[u8]| folder.path("").join(OsStr::from_bytes(name));
        let models = [latin1(b"a\xe9.vxc"), latin1(b"a\xe8.vxc")];
        for model in &models {
            fs::copy(folder.path("model.vxc"), model).unwrap();
        }
        let render = || folder.command("render --size 4x4 --adapter cpu -o");
        assert!(render().arg(latin1(b"caf\xe9/")).args(&models).status().unwrap().success());
        assert!(
            render().arg(latin1(b"t\xe9/{frame}.png")).args(["model.vxc", "--turntable=2"]).status().unwrap().success()
        );
        for picture in [&b"caf\xe9/a\xe9.png"[..], b"caf\xe9/a\xe8.png", b"t\xe9/0000.png", b"t\xe9/0001.png"] {
            assert!(latin1(picture).is_file(), "{}", picture.escape_ascii());
        }
    }
}
