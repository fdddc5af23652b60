//! Opening and exporting meshes.

use super::files::edited_slab;
use super::*;
use crate::viewer::session::Prompt;

#[test]
fn an_export_is_no_save() {
    let mut desk = edited_slab();
    desk.app.session.save_as(desk.path("slab.glb"));
    desk.finish_work();
    assert!(std::fs::read(desk.path("slab.glb")).unwrap().starts_with(b"glTF"));
    assert!(desk.is_edited() && desk.app.session.document.path == Some(desk.path("slab.vxc")));
}

#[test]
fn an_export_first_lists_what_it_loses() {
    let mut desk = Desk::with_slab();
    let scene = &mut desk.app.session.document.scene;
    let hidden = scene.place(scene.first_grid().unwrap(), Default::default());
    scene[hidden].visible = false;
    desk.app.session.save_as(desk.path("slab.obj"));
    desk.finish_work();
    let losses = vec!["hidden objects were left out: 1".into()];
    assert_eq!(desk.app.session.prompt, Some(Prompt::Losses(desk.path("slab.obj"), losses)));
    assert!(!desk.path("slab.obj").exists() && !desk.path("slab.mtl").exists());
}

#[test]
fn a_dropped_mesh_keeps_its_options_through_a_reload_and_in_the_command() {
    let mut desk = Desk::with_slab();
    let path = desk.path("mesh.glb");
    write_grid(&path, slab());
    desk.app.session.sources.mesh.resolution = Some(20);
    desk.app.session.sources.mesh.solid = true;
    desk.app.session.open_dropped(std::slice::from_ref(&path));
    desk.finish_work();
    assert!(*desk.grid() == slab() && desk.app.title().starts_with("mesh.glb"));

    desk.app.session.sources.mesh = Default::default();
    let mut thicker = slab();
    thicker.fill(CellBox::new([0, 3, 0], [19, 4, 19]), GREY).unwrap();
    write_grid(&path, thicker.clone());
    desk.app.session.reload_what_changed();
    desk.finish_work();
    assert!(*desk.grid() == thicker && desk.app.render_command().contains(" --resolution=20 --solid "));
}
