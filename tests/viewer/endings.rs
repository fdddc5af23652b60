//! However the process ends, an unsaved edit can be had back.

use std::fs;
use std::os::unix::process::ExitStatusExt;

use crate::desktop::{Desktop, Viewer, wait_for};
use crate::{ORANGE, desktop_with_model, read_grid};

fn place_a_voxel(desktop: &Desktop) -> Viewer<'_> {
    let viewer = desktop.view("model.vox", 1);
    viewer.xdotool("windowsize --sync WINDOW 240 180");
    let is_green = |[red, green, _]: [u8; 3]| green / 3 * 2 > red;
    viewer.wait_for_window("the model", |window| window.size == [240, 180] && is_green(window.at([120, 90])));
    viewer.wait_until_idle();
    viewer.xdotool("key b mousemove 120 90 click 1");
    viewer.wait_for_title("model.vox* - voxcast");
    viewer
}

fn take_rescue_file(desktop: &Desktop) {
    let rescued = read_grid(desktop, "model-rescued.vxc");
    assert_eq!(rescued.solid_count(), read_grid(desktop, "model.vox").solid_count() + 1);
    assert!(rescued.solid_cells().any(|(_, voxel)| voxel == ORANGE));
    fs::remove_file(desktop.path("model-rescued.vxc")).unwrap();
}

#[test]
fn a_signal_or_the_end_of_the_display_writes_a_rescue_file_and_names_it() {
    let desktop = desktop_with_model();
    for signal in [Some(libc::SIGINT), Some(libc::SIGTERM), Some(libc::SIGHUP), None] {
        let viewer = place_a_voxel(&desktop);
        match signal {
            Some(signal) => viewer.send_signal(signal),
            None => desktop.stop_server(),
        }
        let status = viewer.wait_for_exit();
        assert!(!status.success() && signal.is_none_or(|signal| status.signal() == Some(signal)), "{status}");
        let log = desktop.viewer_log();
        assert_eq!(log.matches("model-rescued.vxc").count(), 1, "{signal:?}: {log}");
        take_rescue_file(&desktop);
    }
}

#[test]
fn after_a_kill_the_next_viewer_offers_the_autosave() {
    let desktop = desktop_with_model();
    let viewer = place_a_voxel(&desktop);
    let slots = || desktop.path("state/voxcast/autosave").read_dir().into_iter().flatten().flatten();
    wait_for("the autosave", || slots().find(|slot| slot.path().join("edits.vxc").exists()));
    viewer.send_signal(libc::SIGKILL);
    viewer.wait_for_exit();

    let viewer = desktop.view("model.vox", 1);
    assert!(desktop.viewer_log().contains("unsaved edits to model.vox"));
    viewer.xdotool("windowsize --sync WINDOW 500 400");
    let is_accent = |pixel| pixel == [58, 116, 232];
    let open_button = [424, 146];
    viewer.wait_for_window("the offer", |window| window.size == [500, 400] && is_accent(window.at(open_button)));
    viewer.xdotool(&format!("mousemove {} {} click 1", open_button[0], open_button[1]));
    viewer.wait_for_title("model-rescued.vxc - voxcast");
    take_rescue_file(&desktop);
    assert_eq!(slots().count(), 0);
}
