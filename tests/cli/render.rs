//! `voxcast render`.

use std::fs;

use crate::Folder;

const RED: [u8; 4] = [200, 30, 30, 255];

#[test]
fn albedo_and_depth_are_exact_on_the_gpu_and_without_one() {
    let folder = Folder::new();
    for option in ["", "--traversal plain", "--adapter cpu"] {
        // 300 rows are more than one band.
        folder.run(&format!("render model.vxc -o a.png --depth a.pfm --mode albedo --size 6x300 --eye 0,-140,20 --target 0,-140,-1 --ortho 300 {option}"));
        let pfm = fs::read(folder.path("a.pfm")).unwrap();
        let depths: Vec<_> = pfm
            .strip_prefix(b"Pf\n6 300\n-1.0\n")
            .unwrap()
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| f32::from_le_bytes(bytes))
            .collect();
        assert_eq!(depths.len(), 1800);
        for (index, pixel) in folder.pixels("a.png").into_iter().enumerate() {
            let (x, y) = (index % 6, index / 6);
            let expected = match (x, y) {
                (1, 4) => ([30, 30, 200, 255], 16.0),
                (1..=4, 4..=9) => (RED, 16.0),
                _ => ([0; 4], f32::INFINITY),
            };
            assert_eq!((pixel, depths[6 * (299 - y) + x]), expected, "{option} at {x}, {y}");
        }
    }
}

#[test]
fn with_no_driver_it_draws_on_the_cpu_and_names_the_package() {
    let folder = Folder::new();
    let output = folder.command("render model.vxc -o a.png --size 40x30").env("WGPU_BACKEND", "noop").output().unwrap();
    let warning = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && warning.starts_with("warning:") && warning.contains("mesa-vulkan-drivers"),
        "{warning}"
    );
    let reds: std::collections::HashSet<_> =
        folder.pixels("a.png").into_iter().filter(|pixel| pixel[0] > 2 * pixel[2].min(100)).collect();
    assert!(reds.len() >= 3, "three faces in three shades: {reds:?}");
}

#[test]
fn a_share_of_a_turntable_has_the_same_frames_as_the_whole() {
    let folder = Folder::new();
    let turntable = "render model.vxc --size 24x24 --samples 1 --turntable 4 --transparent";
    folder.run(&format!("{turntable} -o all/"));
    folder.run(&format!("{turntable} --frames 2-3 -o part/{{frame}}.png"));
    assert_eq!(["all", "part"].map(|name| fs::read_dir(folder.path(name)).unwrap().count()), [4, 2]);
    assert_eq!(folder.pixels("all/model-0003.png"), folder.pixels("part/0003.png"));
    // The box looks alike from opposite sides, but the sun stays where it is.
    let [front, back] = ["all/model-0000.png", "all/model-0002.png"].map(|name| folder.pixels(name));
    assert!(front.iter().zip(&back).all(|(front, back)| front[3] == back[3]) && front[0][3] == 0);
    assert!(front.iter().zip(&back).filter(|(front, back)| front[0].abs_diff(back[0]) > 20).count() > 20);
}

#[test]
fn one_bad_file_costs_a_batch_no_other_picture() {
    let folder = Folder::new();
    fs::write(folder.path("bad.vox"), "VOX ").unwrap();
    folder.fails("render bad.vox model.vxc -o shot.png --size 9x9 --mode albedo --view top", 1, "bad.vox");
    assert_eq!(folder.pixels("shot-model.png")[40], RED);
    assert!(!folder.path("shot-bad.png").exists());
}

#[test]
fn a_failure_says_why_and_leaves_the_old_picture() {
    let folder = Folder::new();
    fs::write(folder.path("a.png"), "precious").unwrap();
    for (options, code, words) in [
        ("missing.vox", 1, "missing.vox"),
        ("model.vxc --size 0x10", 1, "0 × 10"),
        ("model.vxc --eye nan,0,0 --target 0,0,0", 1, "NaN"),
        ("model.vxc --eye -1,2,-3 --target -1,2,-3", 1, "apart from the eye"),
        ("model.vxc --fov -5", 1, "field of view is -5"),
        ("model.vxc --sun 0,0,0", 1, "sun"),
        ("model.vxc --samples 0", 1, "samples"),
        ("model.vxc --adapter no-such-card", 1, "no-such-card"),
        ("model.vxc --depth model.vxc", 1, ".pfm"),
        ("model.vxc --depth a.png/d.pfm", 1, "error: a.png/d.pfm"),
        ("model.vxc ./model.vxc", 1, "two files"),
        ("model.vxc --turntable 4 --frames 3-4", 1, "last frame is 3"),
        ("model.vxc --size big", 2, "1920x1080"),
        ("model.vxc --eye 1,2,3", 2, "--target"),
    ] {
        folder.fails(&format!("render -o a.png {options}"), code, words);
        assert_eq!(fs::read(folder.path("a.png")).unwrap(), b"precious");
    }
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 2, "no temporary file is left");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_under_the_picture_leaves_the_old_depth() {
    let folder = Folder::new();
    fs::write(folder.path("a.pfm"), "precious").unwrap();
    folder.fails("render model.vxc -o /dev/full --depth a.pfm --size 8x8 --adapter cpu", 1, "error: /dev/full");
    assert_eq!(fs::read(folder.path("a.pfm")).unwrap(), b"precious");
    folder.fails("render model.vxc -o both --depth ./both --adapter cpu", 1, "named twice");
}
