//! The viewer in a real window, on an X server of its own.
#![cfg(target_os = "linux")]

#[allow(dead_code)]
#[path = "../formats/build/mod.rs"]
mod build;
mod desktop;
mod endings;
mod image;
mod parts;

use std::fs;

use voxcast::formats::{self, LoadOptions};
use voxcast::{CellBox, Grid, Scene, Voxel};

use self::desktop::Desktop;
use self::image::Image;

/// The brush's colour when the viewer starts.
const ORANGE: Voxel = Voxel::color([232, 93, 60]);

fn orange_share(image: &Image) -> f64 {
    image.share(|[red, green, _]| red > 80 && red / 3 * 2 > green)
}

/// A desktop with `model.vox`: a green block with a blue tower on one corner.
fn desktop_with_model() -> Desktop {
    let (desktop, mut grid) = (Desktop::start(), Grid::new());
    grid.fill(CellBox::new([0, 0, 0], [15, 10, 15]), Voxel::color([60, 180, 80])).unwrap();
    // Its pivot is on a brick's corner, so its part has the same ambient occlusion as the flattened file.
    grid.fill(CellBox::new([0, 11, 0], [3, 15, 3]), Voxel::color([50, 90, 220])).unwrap();
    formats::save(desktop.path("model.vox"), &Scene::from(grid)).unwrap();
    desktop
}

fn read_grid(desktop: &Desktop, name: &str) -> Grid {
    let scene = formats::load(desktop.path(name), &LoadOptions::new()).unwrap().scene;
    scene[scene.first_grid().unwrap()].clone()
}

#[test]
fn open_orbit_edit_undo_save_resize_quit_and_reopen() {
    let desktop = desktop_with_model();
    let source = fs::read(desktop.path("model.vox")).unwrap();
    let viewer = desktop.view("model.vox", 1);
    let is_panel = |pixel| pixel == [27, 29, 35];
    viewer.wait_for_window("the panels", |window| window.share(is_panel) > 0.1);

    // It opens on the picture that `render` makes, and with the panels hidden the window shows just that.
    viewer.xdotool("windowsize --sync WINDOW 240 180 key Tab");
    let opened = desktop.render("voxcast render model.vox --size 240x180 -o render.png");
    viewer.wait_for_window("the framed model", |window| window.matches(&opened));
    assert_eq!(orange_share(&opened), 0.0);

    viewer.xdotool("mousemove 100 90 mousedown 1 mousemove 130 95 mousemove 160 100 mouseup 1 click 5");
    let turned = viewer.screenshot();
    assert!(turned.difference(&opened) > 0.1);
    assert!(desktop.render(&viewer.copied_command("240x180")).matches(&turned));

    // A ball of eight voxels across.
    viewer.xdotool("key b key bracketright mousemove 125 95 click 1 mousemove 819 619");
    viewer.wait_for_title("model.vox* - voxcast");
    let edited = viewer.screenshot();
    assert!(orange_share(&edited) > 0.01);
    viewer.keys("ctrl+z");
    viewer.wait_for_title("model.vox - voxcast");
    assert!(viewer.screenshot().matches(&turned));

    // The device is destroyed under the unsaved edit.
    viewer.keys("ctrl+y F9");
    viewer.wait_for_title("model.vox* - voxcast");
    viewer.wait_for_window("the edit on a new device", |window| window.matches(&edited));

    viewer.keys("ctrl+s");
    viewer.xdotool("type 'my copy'");
    viewer.keys("Return");
    viewer.wait_for_title("my copy.vxc - voxcast");
    let (before, saved) = (read_grid(&desktop, "model.vox"), read_grid(&desktop, "my copy.vxc"));
    let ball: Vec<_> = saved.solid_cells().filter(|&(cell, voxel)| voxel != before.get(cell)).collect();
    assert!(ball.iter().all(|&(_, voxel)| voxel == ORANGE));
    assert_eq!(CellBox::around(ball.iter().map(|&(cell, _)| cell)).unwrap().size().to_array(), [8; 3]);
    assert!(before.solid_cells().all(|(cell, _)| !saved.get(cell).is_empty()));

    viewer.xdotool("windowsize --sync WINDOW 1 1 windowunmap --sync WINDOW windowmap --sync WINDOW");
    viewer.xdotool("windowsize --sync WINDOW 801 601");
    viewer.wait_for_window("the larger picture", |window| window.size == [801, 601] && orange_share(window) > 0.01);
    viewer.xdotool("windowsize --sync WINDOW 240 180 windowfocus --sync WINDOW");
    viewer.wait_for_window("the picture as it was", |window| window.matches(&edited));
    viewer.wait_until_idle();

    // Quitting with an edit asks. The first answer is to cancel, and the second to save.
    viewer.xdotool("key x mousemove 125 95 click 1 key ctrl+q Escape ctrl+z ctrl+y");
    let carved = viewer.screenshot();
    assert!(!carved.matches(&edited) && read_grid(&desktop, "my copy.vxc") == saved);
    viewer.keys("ctrl+q Return");
    assert!(viewer.wait_for_exit().success());
    assert!(read_grid(&desktop, "my copy.vxc").solid_count() < saved.solid_count());
    assert_eq!(fs::read(desktop.path("model.vox")).unwrap(), source);

    // At two pixels a point, a window this small has no room for panels.
    let viewer = desktop.view("my copy.vxc", 2);
    viewer.xdotool("windowsize --sync WINDOW 240 180");
    let reopened = desktop.render("voxcast render 'my copy.vxc' --size 240x180 -o render.png");
    viewer.wait_for_window("the saved model", |window| window.matches(&reopened));
    assert!(!reopened.matches(&opened));

    viewer.keys("2 m m m");
    assert!(desktop.render(&viewer.copied_command("--mode normal")).matches(&viewer.screenshot()));
    viewer.keys("ctrl+q");
    assert!(viewer.wait_for_exit().success());
}

#[test]
fn with_no_display_it_writes_a_picture_and_says_where() {
    let desktop = desktop_with_model();
    for options in [&[][..], &["--adapter", "cpu"]] {
        let output = desktop.command("voxcast").arg("model.vox").args(options).env_remove("DISPLAY").output().unwrap();
        assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains("model.png"), "{output:?}");
        assert!(Image::take(&desktop.path("model.png")).share(|[red, green, _]| green / 3 * 2 > red) > 0.05);
    }
}

#[test]
fn a_first_file_that_is_broken_is_an_error() {
    let desktop = Desktop::start();
    fs::write(desktop.path("broken.vox"), "VOX \u{1}").unwrap();
    let output = desktop.command("voxcast").arg("broken.vox").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("error: broken.vox: "), "{output:?}");
}
