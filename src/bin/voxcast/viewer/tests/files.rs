//! Opening, saving, reloading and animation.

use std::fs;

use super::*;
use crate::viewer::session::{Departure, Prompt};

pub fn edited_slab() -> Desk {
    let mut desk = Desk::with_slab();
    desk.press(&[Key::B]);
    desk.click_above(4, 4);
    desk
}

#[test]
fn leaving_with_unsaved_edits_asks_first() {
    let mut desk = edited_slab();
    write_grid(&desk.path("empty.vxc"), Grid::new());
    for departure in [Departure::Quit, Departure::Open(Some(desk.path("empty.vxc")))] {
        desk.app.session.leave(departure);
        desk.finish_work();
        assert_eq!(desk.app.session.prompt, Some(Prompt::UnsavedEdits));
        assert!(desk.app.session.outcome.is_none() && desk.is_edited());
    }
    desk.app.session.depart();
    desk.finish_work();
    assert!(desk.grid().is_empty());
    assert_eq!(desk.app.title(), "empty.vxc - voxcast");
}

#[test]
fn the_source_is_replaced_only_on_the_users_word() {
    let mut desk = edited_slab();
    let source = desk.path("slab.vxc");
    desk.press_with(Modifiers::COMMAND, Key::S);
    assert_eq!(desk.app.session.prompt, Some(Prompt::FileToSave));
    desk.app.session.save_as(desk.path("slab"));
    desk.finish_work();
    assert_eq!(desk.app.session.prompt, Some(Prompt::Replace(source.clone())));
    assert!(read_grid(&source) == slab());

    desk.app.session.write(source.clone());
    desk.finish_work();
    desk.click_above(8, 8);
    desk.press_with(Modifiers::COMMAND, Key::S);
    desk.finish_work();
    assert!(read_grid(&source) == *desk.grid() && !desk.is_edited());
    assert_eq!(desk.grid().solid_count(), slab().solid_count() + 2);

    write_grid(&source, Grid::new());
    desk.press_with(Modifiers::COMMAND, Key::S);
    assert_eq!(desk.app.session.prompt, Some(Prompt::Replace(source)), "another program has written it");
}

#[test]
fn quitting_waits_for_the_save_and_stops_if_it_fails() {
    let mut desk = edited_slab();
    desk.app.session.leave(Departure::Quit);
    desk.app.session.save_as(desk.path("no such folder/out.vxc"));
    desk.finish_work();
    assert!(desk.error().unwrap().contains("out.vxc") && desk.is_edited() && desk.app.session.outcome.is_none());

    desk.app.session.leave(Departure::Quit);
    desk.app.session.save_as(desk.path("out.VOX"));
    assert!(desk.app.session.outcome.is_none());
    desk.wait_until(|desk| desk.app.session.outcome.is_some());
    assert_eq!(read_grid(&desk.path("out.VOX")).solid_count(), slab().solid_count() + 1);
}

#[test]
fn an_edit_made_during_a_save_is_still_unsaved() {
    let mut desk = edited_slab();
    desk.app.session.save_as(desk.path("out.vxc"));
    desk.click_above(8, 8);
    desk.finish_work();
    assert!(desk.is_edited());
    desk.press_with(Modifiers::COMMAND, Key::Z);
    assert!(!desk.is_edited() && read_grid(&desk.path("out.vxc")) == *desk.grid());
}

#[test]
fn a_reload_keeps_edits_and_camera_and_a_broken_file_keeps_the_scene() {
    let mut desk = edited_slab();
    let (before, rig) = (desk.grid().clone(), desk.app.rig);
    fs::write(desk.path("slab.vxc"), "half a file").unwrap();
    desk.wait_until(|desk| desk.error().is_some());
    assert!(desk.error().unwrap().contains("slab.vxc") && *desk.grid() == before);

    // This cell shares a chunk with the edit.
    let mut changed = slab();
    changed.set([5, 9, 5], GREY);
    write_grid(&desk.path("slab.vxc"), changed.clone());
    desk.wait_until(|desk| desk.error().is_none());
    assert_eq!([[5, 9, 5], [4, 3, 4]].map(|cell| desk.grid().get(cell)), [GREY, desk.brush_color()]);
    assert!(desk.is_edited() && desk.app.rig == rig);
    desk.press_with(Modifiers::COMMAND, Key::Z);
    assert!(*desk.grid() == changed && !desk.is_edited());
}

#[test]
fn catalogs_and_their_textures_reload_under_unsaved_edits() {
    let folder = Desk::folder_with_slab();
    let (catalog, texture) = (folder.path().join("blocks.ron"), folder.path().join("tile.png"));
    let paint = |color: [u8; 3]| {
        let mut encoder = png::Encoder::new(fs::File::create(&texture).unwrap(), 4, 4);
        encoder.set_color(png::ColorType::Rgb);
        encoder.write_header().unwrap().write_image_data(&color.repeat(16)).unwrap();
    };
    paint([255, 0, 0]);
    fs::write(&catalog, r#"(blocks: [(id: "my:tile", faces: (all: "tile.png"))])"#).unwrap();
    let mut desk = Desk::open(folder, Some("slab.vxc"), &["blocks.ron"]);
    desk.app.editor.block = desk.app.session.document.scene.palette().id_of("my:tile");
    desk.press(&[Key::Num7, Key::B]);
    desk.click_above(4, 4);
    let color =
        |desk: &Desk| desk.grid().get([4, 3, 4]).material(desk.app.session.document.scene.palette()).unwrap().color;
    assert_eq!(color(&desk), [255, 0, 0]);

    paint([0, 0, 255]);
    desk.wait_until(|desk| color(desk) == [0, 0, 255]);
    fs::write(&catalog, "(blocks: [").unwrap();
    desk.wait_until(|desk| desk.error().is_some());
    assert!(desk.error().unwrap().contains("blocks.ron") && color(&desk) == [0, 0, 255]);
    fs::write(&catalog, r#"(blocks: [(id: "my:tile", color: (0, 255, 0))])"#).unwrap();
    desk.wait_until(|desk| color(desk) == [0, 255, 0]);
    assert!(desk.is_edited() && desk.error().is_none());
}

#[test]
fn a_dropped_pack_gives_minecraft_s_blocks_its_textures_and_a_bad_one_changes_nothing() {
    let mut desk = Desk::with_slab();
    let stone = desk.app.session.document.scene.palette_mut().reserve(&"minecraft:stone".parse().unwrap());
    desk.set([4, 3, 4], Voxel::block(stone));
    let textures = desk.path("pack/assets/minecraft/textures/block");
    fs::create_dir_all(&textures).and(fs::write(desk.path("bad.ZIP"), "PK")).unwrap();
    let mut encoder = png::Encoder::new(fs::File::create(textures.join("stone.png")).unwrap(), 4, 4);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&[0, 0, 255].repeat(16)).unwrap();
    let color = |desk: &Desk| desk.app.session.document.scene.palette().block(stone).unwrap().material.color;

    desk.app.session.open_dropped(&[desk.path("pack")]);
    desk.wait_until(|desk| color(desk) == [0, 0, 255]);
    desk.app.session.open_dropped(&[desk.path("bad.ZIP")]);
    desk.wait_until(|desk| desk.error().is_some());
    assert!(desk.error().unwrap().contains("bad.ZIP") && color(&desk) == [0, 0, 255] && desk.is_edited());
    assert_eq!(desk.app.render_command().matches("--pack").count(), 1);

    desk.app.session.write(desk.path("slab.schem"));
    desk.finish_work();
    let Some(Prompt::Losses(path, losses)) = desk.app.session.prompt.clone() else { panic!("grey is no block") };
    desk.app.session.write_despite(path, losses);
    desk.finish_work();
    assert_eq!(read_grid(&desk.path("slab.schem")).solid_count(), 20 * 3 * 20 + 1);
}

#[test]
fn an_endless_world_is_saved_with_its_edits_and_reopens_endless() {
    let mut desk = Desk::open(TempDir::new().unwrap(), None, &[]);
    assert!(desk.app.rig.is_flying);
    desk.drag(PointerButton::Primary, CENTER, CENTER + vec2(0.0, 900.0));
    desk.send([Event::PointerMoved(CENTER)]);
    let cell = desk.app.target().unwrap().cell;
    desk.press(&[Key::G]);
    desk.drag(PointerButton::Primary, CENTER, CENTER);
    for name in ["world.vox", "world.vxc"] {
        desk.app.session.save_as(desk.path(name));
        desk.finish_work();
        assert_eq!(desk.error().is_some(), name == "world.vox");
    }
    let desk = Desk::open(desk.folder, Some("world.vxc"), &[]);
    assert!(desk.app.session.document.endless.is_some());
    assert_eq!(desk.grid().get(cell), desk.brush_color());
    assert!(desk.app.render_command().contains("--view-distance 128"));
}

/// A `.vox` whose frames hold one, two and three voxels.
pub fn animation() -> Desk {
    let words = |words: &[usize]| words.iter().flat_map(|&word| (word as u32).to_le_bytes()).collect::<Vec<_>>();
    let record = |tag: &str, content: Vec<u8>| [tag.as_bytes(), &words(&[content.len(), 0]), &content].concat();
    let model = |count: usize| {
        let voxels = words(&[count]).into_iter().chain((0..count as u8).flat_map(|x| [x, 0, 0, 1]));
        [record("SIZE", words(&[3, 1, 1])), record("XYZI", voxels.collect())].concat()
    };
    let body = [record("PACK", words(&[3])), model(1), model(2), model(3)].concat();
    let folder = TempDir::new().unwrap();
    let file = [b"VOX ", &*words(&[150]), b"MAIN", &words(&[0, body.len()]), &body].concat();
    fs::write(folder.path().join("it's $moving.vox"), file).unwrap();
    let mut desk = Desk::open(folder, Some("it's $moving.vox"), &[]);
    desk.app.pause_at(0);
    desk
}

#[test]
fn an_animation_plays_in_time_and_any_frame_can_be_edited() {
    let mut desk = animation();
    let shown = |desk: &Desk| formats::flatten(&desk.app.session.document.scene).unwrap().solid_count();
    desk.press(&[Key::Space]);
    let start = desk.app.session.document.playback.as_ref().unwrap().next_frame_at.unwrap();
    for (ms, voxels) in [(10, 2), (90, 2), (110, 3), (310, 2)] {
        desk.advance(start + Duration::from_millis(ms));
        assert_eq!(shown(&desk), voxels, "at {ms} ms");
    }
    desk.press(&[Key::Num7, Key::B]);
    desk.app.editor.swatch = Some(1);
    desk.click_above(-1, -1);
    desk.advance(start + Duration::from_secs(5));
    assert_eq!(shown(&desk), 3, "an edit pauses it");
    desk.press(&[Key::Period]);
    (0..2).for_each(|_| desk.click_above(-1, -1));

    desk.app.session.save_as(desk.path("out.vox"));
    desk.finish_work();
    let saved = formats::load(desk.path("out.vox"), &LoadOptions::new()).unwrap().animation.unwrap();
    assert_eq!([0, 1, 2].map(|frame| saved.grid_at(frame).unwrap().solid_count()), [1, 3, 5]);
}

#[test]
fn all_frames_of_an_animation_are_framed_alike() {
    let mut desk = animation();
    let opened = desk.app.camera();
    for _ in 0..3 {
        desk.press(&[Key::Period, Key::F]);
        assert!(desk.app.camera().eye.distance(opened.eye) < 1e-6);
    }
    desk.app.pause_at(2);
    let whole = opened.framing(&desk.app.session.document.scene, 4.0 / 3.0);
    assert!(whole.eye.distance(opened.eye) < 1e-6, "the last frame holds the others");
}

#[test]
#[cfg(unix)]
fn the_command_survives_a_shell_and_render_accepts_every_setting() {
    use clap::Parser;
    use voxcast::Mode;

    use crate::commands::render;
    use crate::light::Light;

    let mut desk = animation();
    desk.app.pause_at(2);
    desk.app.look.mode = Mode::Path;
    desk.app.look.path_samples = 32;
    desk.app.look.bounces = 2;
    desk.app.look.aperture = 1.5;
    desk.app.look.light = Light {
        mood: crate::light::Mood::Hour(7.5),
        sun_color: Some([255, 128, 0]),
        sky_color: Some([0, 0, 64]),
        sky_picture: None,
        sky_turn: 0.0,
        bloom: 0.25,
        sun: [-1.0, 2.0, -3.0].into(),
        sun_strength: 0.5,
        sun_radius: 9.0,
        sky_strength: 2.0,
        fog_density: 0.01,
        haze: 0.0003,
        exposure: -1.5,
        tone_mapping: false,
        background: Some([1, 2, 3]),
    };
    let script = format!("printf '%s\\n' {}", desk.app.render_command());
    let output = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
    let words: Vec<_> = std::str::from_utf8(&output.stdout).unwrap().lines().collect();
    assert_eq!(Path::new(words[2]), desk.path("it's $moving.vox"));
    render::Args::try_parse_from(&words[1..]).map(drop).unwrap();
    let settings = "--time 7.5 --mode path --samples 32 --bounces 2 --denoise --sun -1,2,-3 --sun-strength 0.5 \
        --sun-radius 9 --sky-strength 2 --sun-color ff8000 --sky-color 000040 --bloom 0.25 --exposure -1.5 --fog 0.01 \
        --haze 0.0003 --no-tone-mapping --background 010203 --ground";
    assert!(words.join(" ").contains("--aperture 1.5 --focus "), "{words:?}");
    assert!(words.join(" ").contains(settings) && words.join(" ").contains("--frame 2 --size 800x600"), "{words:?}");
}

#[test]
fn a_dropped_picture_becomes_the_sky_and_a_bad_one_is_reported() {
    let mut desk = Desk::with_slab();
    std::fs::write(desk.path("dusk.HDR"), b"#?RADIANCE\n\n-Y 1 +X 2\n\x80\x40\x20\x80\x80\x40\x20\x80").unwrap();
    std::fs::write(desk.path("bad.exr"), "no picture").unwrap();
    for name in ["dusk.HDR", "bad.exr"] {
        desk.app.session.open_dropped(&[desk.path(name)]);
        desk.wait_until(|desk| !desk.app.session.is_opening_sky());
    }
    assert!(matches!(desk.warnings()[..], [warning] if warning.contains("bad.exr")));
    assert!(desk.app.frame().lighting.sky_map.is_some() && !desk.grid().is_empty());
    let command = desk.app.render_command();
    assert!(command.contains("--sun-strength 0 --sky ") && command.contains("dusk.HDR"), "{command}");
}
