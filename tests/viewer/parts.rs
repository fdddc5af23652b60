//! Making a model from nothing, and editing one part of a scene.

use std::fs;

use crate::build::vox;
use crate::desktop::{Desktop, Viewer};
use crate::{ORANGE, desktop_with_model, orange_share, read_grid};

/// With no panels, in a window of 240 × 180.
fn view<'a>(desktop: &'a Desktop, file: &str) -> Viewer<'a> {
    let viewer = desktop.view(file, 1);
    viewer.xdotool("windowsize --sync WINDOW 240 180 key Tab");
    viewer.wait_for_window("the small window", |window| window.size == [240, 180]);
    viewer.wait_for_title(&format!("{file} - voxcast"));
    viewer.wait_until_idle();
    viewer
}

fn save_as(viewer: &Viewer, name: &str) {
    viewer.keys("ctrl+shift+s");
    viewer.xdotool(&format!("type {name}"));
    viewer.keys("Return");
}

#[test]
fn a_new_model_is_dragged_out_and_saved() {
    let desktop = desktop_with_model();
    let viewer = view(&desktop, "model.vox");
    viewer.keys("ctrl+n");
    viewer.wait_for_title("Untitled - voxcast");
    viewer.keys("7 n n n");
    viewer.xdotool("mousemove 100 70 mousedown 1 mousemove 120 80 mousemove 150 100 mouseup 1 mousemove 819 619");
    viewer.wait_for_title("Untitled* - voxcast");
    assert!(orange_share(&viewer.screenshot()) > 0.02);
    save_as(&viewer, "new.vxc");
    viewer.wait_for_title("new.vxc - voxcast");

    let grid = read_grid(&desktop, "new.vxc");
    let size = grid.bounds().unwrap().size();
    assert!(size.y == 1 && size.x > size.z && size.z > 1, "{size}");
    assert!(grid.solid_count() == u64::from(size.x * size.z) && grid.solid_cells().all(|(_, voxel)| voxel == ORANGE));
}

#[test]
fn editing_one_part_leaves_the_rest_of_the_file_as_it_was() {
    let cube = |color| Vec::from_iter((0..64).map(|at| [at % 4, at / 4 % 4, at / 16, color]));
    let part = |id, name, place, hidden, model| {
        let named = vox::transform(id, id + 1, 0, &[("_name", name), ("_hidden", hidden)], &[&[("_t", place)]]);
        [named, vox::shape(id + 1, &[], &[(0, model)])].concat()
    };
    let source = vox::file(&[
        vox::model([4; 3], &cube(10)),
        vox::model([4; 3], &cube(20)),
        vox::transform(0, 1, -1, &[], &[&[]]),
        vox::group(1, &[], &[2, 4, 6, 8]),
        part(2, "middle", "0 0 0", "0", 0),
        part(4, "left", "-6 0 0", "0", 1),
        part(6, "right", "6 0 0", "0", 1),
        part(8, "spare", "0 0 9", "1", 1),
        vox::layer(0, false),
    ]);
    let desktop = Desktop::start();
    fs::write(desktop.path("row.vox"), &source).unwrap();
    let viewer = view(&desktop, "row.vox");
    viewer.xdotool("key 7 key x mousemove 122 92 click 1");
    viewer.wait_for_title("row.vox* - voxcast");
    save_as(&viewer, "dented.vox");
    viewer.wait_for_title("dented.vox - voxcast");

    let [before, after] =
        [source, fs::read(desktop.path("dented.vox")).unwrap()].map(|it| dot_vox::load_bytes(&it).unwrap());
    assert_eq!(Vec::from_iter(after.models.iter().map(|model| model.voxels.len())), [63, 64]);
    assert!(after.models[0].voxels.iter().all(|voxel| before.models[0].voxels.contains(voxel)));
    assert!(after.models[1] == before.models[1] && after.scenes == before.scenes && after.layers == before.layers);
    assert!(after.palette == before.palette);
}
