//! Live light, flights, spot lights, and the warnings of the renderer's caps.

use voxcast::{CellBox, Grid, Material, Palette, Scene, Voxel, formats};

use crate::Folder;

const FLIGHT: &str = "\u{feff}# eye, target\r\n9\t9\t12\t0\t2\t0\r\n9.5\t9\t12\t0\t2\t0\r\n10\t9\t12\t0\t2\t0\r\n";

#[test]
fn a_live_flight_has_the_history_of_the_frames_that_are_not_written() {
    let folder = Folder::new();
    std::fs::write(folder.path("flight.tsv"), FLIGHT).unwrap();
    let render = |arguments: &str| folder.run(&format!("render model.vxc --size 24x16 {arguments}"));
    let read = |name: &str| std::fs::read(folder.path(name)).unwrap();
    render("--mode live --flight flight.tsv -o all-{frame}.png");
    render("--mode live --flight flight.tsv --frames 2-2 -o last.png");
    render("--mode live --eye 10,9,12 --target 0,2,0 --samples 1 -o alone.png");
    assert_eq!(read("all-0002.png"), read("last-0002.png"));
    assert_ne!(read("all-0002.png"), read("alone.png"));
    assert!(folder.path("all-0000.png").exists() && !folder.path("last-0001.png").exists());

    // In other modes each frame is a still.
    render("--mode albedo --fov 30 --flight flight.tsv --frames 2 -o flat.png");
    render("--mode albedo --fov 30 --eye 10,9,12 --target 0,2,0 -o still.png");
    assert_eq!(read("flat-0002.png"), read("still.png"));
}

#[test]
fn a_fault_in_a_flight_or_a_spot_light_is_named() {
    let folder = Folder::new();
    for (text, more, words) in [
        ("1 2 3 0 0 0\n1 2 3 0 0", "", "flight.tsv: line 2: 5 fields"),
        ("1 2 3 1 2 3", "", "flight.tsv: line 1: the camera's direction"),
        ("# nothing", "", "flight.tsv: it lists no cameras"),
        (FLIGHT, "--frames 1-3", "the flight's last frame is 2"),
        (FLIGHT, "--spot 0,9,0,1,1,1,0,0,0,200", "a spot light's angle is 200"),
    ] {
        std::fs::write(folder.path("flight.tsv"), text).unwrap();
        folder.fails(&format!("render model.vxc -o out.png --flight flight.tsv {more}"), 1, words);
    }
    folder.fails("render model.vxc -o out.png --flight flight.tsv --turntable 3", 2, "--turntable");
}

/// What `render` says while it looks along X through a grid.
fn warnings_along(grid: Grid, palette: Palette, mode: &str) -> String {
    let folder = Folder::new();
    formats::save(folder.path("long.vxc"), &Scene::from_grid(grid, palette)).unwrap();
    let camera = "--eye -1,0.5,0.5 --target 9,0.5,0.5 --ortho 0.4 --size 8x8 --samples 3";
    let output = folder.command(&format!("render long.vxc -o out.png {camera} {mode}")).output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn too_many_panes_are_warned_of_once() {
    let (mut palette, mut clear) = (Palette::new(), Material::glass([255; 3]));
    clear.opacity = 0.0;
    clear.ior = 1.0;
    let pane = Voxel::with_material(&mut palette, clear);
    let panes = |count: i32| Grid::from_iter((0..count).map(|number| (voxcast::glam::IVec3::X * 2 * number, pane)));
    assert_eq!(warnings_along(panes(60), palette.clone(), "--mode lit"), "");
    let said = warnings_along(panes(70), palette, "--mode lit");
    assert_eq!(said.matches("more than 128 translucent surfaces").count(), 1, "{said}");
}

#[test]
fn lavapipe_is_named_when_it_cuts_a_ray_short() {
    let mut tube = Grid::new();
    tube.fill(CellBox::new([0, -1, -1], [70_000, 1, 1]), Voxel::color([200; 3])).unwrap();
    tube.carve(CellBox::new([0; 3], [69_999, 0, 0])).unwrap();
    let said = warnings_along(tube, Palette::new(), "--mode albedo");
    let is_lavapipe = voxcast::Gpu::open(None).unwrap().adapter.get_info().name.starts_with("llvmpipe");
    assert_eq!(said.contains("lavapipe ends a shader's loops after 65,535 turns"), is_lavapipe, "{said}");
}
