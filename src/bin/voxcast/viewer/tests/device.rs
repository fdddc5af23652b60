//! Whole frames, panels included, drawn into a texture.

use std::collections::BTreeSet;

use voxcast::{Chunk, Gpu, wgpu};

use super::*;
use crate::viewer::session::Topic;
use crate::viewer::timings::Offscreen;

const SMALL: [u32; 2] = [64, 48];

struct Stage {
    desk: Desk,
    offscreen: Offscreen,
    /// Every warning so far. The viewer's own may expire while a shader compiles.
    warnings: BTreeSet<String>,
}

impl Stage {
    /// The slab in its own colour, from above.
    fn new(gpu: Gpu) -> Self {
        let mut desk = Desk::starting(Desk::folder_with_slab(), Some("slab.vxc"), &[]);
        desk.app.look.mode = voxcast::Mode::Albedo;
        let mut stage =
            Self { offscreen: Offscreen::new(gpu, &mut desk.app).unwrap(), desk, warnings: BTreeSet::new() };
        stage.come_to_rest(SMALL);
        stage.desk.press(&[Key::Num7]);
        stage.come_to_rest(SMALL);
        stage
    }

    /// Draws until the viewer wants no more frames.
    fn come_to_rest(&mut self, size: [u32; 2]) {
        // It only ends a hang. A busy machine takes minutes to compile live light.
        let deadline = Instant::now() + Duration::from_secs(900);
        loop {
            self.offscreen.frame(&mut self.desk.app, size).unwrap();
            self.warnings.extend(self.desk.warnings().into_iter().map(str::to_owned));
            let Some(due) = self.offscreen.display.due(&self.desk.app, !size.contains(&0)) else { return };
            assert!(due < deadline, "the viewer never idles");
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
    }

    /// The colour in the middle of the viewport.
    fn middle(&self) -> Voxel {
        let target = &self.offscreen.target;
        let pixels: Vec<[u8; 4]> = self.offscreen.display.gpu.read_texture(target).unwrap();
        let center = self.desk.app.viewport.rect.center();
        let [red, green, blue, _] = pixels[center.y as usize * target.width() as usize + center.x as usize];
        Voxel::color([red, green, blue])
    }

    /// Over the traced picture, whatever its size, and without the panels that lie on it.
    fn mean_green(&self) -> f64 {
        let display = &self.offscreen.display;
        let picture = display.gpu.read_picture(display.tracer.picture().unwrap().0).unwrap();
        picture.color.iter().map(|&[_, green, ..]| f64::from(green)).sum::<f64>() / picture.color.len() as f64
    }

    fn place_a_ball(&mut self, size: i32) {
        self.desk.press(&[Key::B, Key::CloseBracket]);
        self.desk.app.editor.size = size;
        let center = self.desk.app.viewport.rect.center();
        self.desk.drag(PointerButton::Primary, center, center);
        self.desk.send([Event::PointerGone]);
        self.come_to_rest(SMALL);
    }
}

#[test]
fn minimising_skips_frames_and_a_whole_picture_follows() {
    let mut stage = Stage::new(Gpu::open(None).unwrap());
    stage.desk.app.shows_chunk_borders = true;
    stage.desk.app.shows_ground_grid = true;
    for size in [[0, 0], [1, 1], [0, 7], [801, 601], [0, 0], SMALL] {
        stage.come_to_rest(size);
        if !size.contains(&0) {
            assert_eq!(stage.offscreen.display.tracer.picture().unwrap().0.size(), stage.desk.app.viewport.pixels);
        }
    }
    assert_eq!(stage.desk.app.viewport.pixels, SMALL.into());
    assert_eq!(stage.middle(), GREY);
}

#[test]
fn the_last_picture_stays_while_a_shader_compiles() {
    let mut stage = Stage::new(Gpu::open(None).unwrap());
    stage.desk.app.look.mode = voxcast::Mode::Lit;
    stage.offscreen.frame(&mut stage.desk.app, SMALL).unwrap();
    assert!(stage.offscreen.display.tracer.is_compiling && stage.middle() == GREY);
    stage.come_to_rest(SMALL);
    assert!(!stage.offscreen.display.tracer.is_compiling && stage.middle() != GREY);
}

#[test]
fn live_light_goes_on_to_path_tracing_and_then_idles() {
    let mut stage = Stage::new(Gpu::open(None).unwrap());
    stage.desk.app.look.mode = voxcast::Mode::Live;
    stage.desk.app.look.path_samples = 4;
    stage.come_to_rest(SMALL);
    let refinement = stage.offscreen.display.tracer.refinement().unwrap();
    assert_eq!((refinement.samples, refinement.wanted_samples), (4, 4));
    let at_rest = stage.mean_green();

    stage.desk.app.look.light.exposure -= 0.01;
    // How many frames that takes, and at what size and quality, depends on the machine. The last is at rest.
    let mut last_live = None;
    loop {
        stage.offscreen.frame(&mut stage.desk.app, SMALL).unwrap();
        let tracer = &stage.offscreen.display.tracer;
        match (tracer.refinement().unwrap().samples, tracer.is_compiling) {
            (0, _) => last_live = Some(stage.mean_green()),
            (_, false) => break,
            (_, true) => {}
        }
    }
    let live = last_live.expect("a change goes back to live light");
    assert!((at_rest - live).abs() <= 6.0, "{at_rest} against {live}");
}

#[test]
fn an_endless_world_shrinks_to_fit_the_device_and_says_so() {
    let mut stage = stage_with_buffers_of(4 << 20);
    stage.desk.app.session.leave(crate::viewer::session::Departure::Open(None));
    let is_about_distance = |warning: &&str| warning.starts_with("the view distance is");
    while !stage.desk.warnings().iter().any(is_about_distance) {
        stage.offscreen.frame(&mut stage.desk.app, SMALL).unwrap();
        assert!(stage.offscreen.display.due(&stage.desk.app, true).is_some() && stage.desk.error().is_none());
    }
    assert!(stage.desk.warnings().iter().any(|warning| warning.ends_with("allows 4194304 bytes in a buffer")));
}

#[test]
fn a_new_device_shows_the_edits_of_a_lost_one() {
    let mut stage = Stage::new(Gpu::open(None).unwrap());
    stage.place_a_ball(9);
    stage.offscreen.display.gpu.device.destroy();
    stage.offscreen = Offscreen::new(Gpu::open(None).unwrap(), &mut stage.desk.app).unwrap();
    stage.come_to_rest(SMALL);
    assert_eq!(stage.middle(), stage.desk.brush_color());
}

#[test]
fn a_notice_that_comes_or_goes_during_a_frame_gets_another() {
    let mut stage = Stage::new(Gpu::open(None).unwrap());
    let wants_a_frame = |stage: &Stage, now| stage.desk.app.picture_due(now).is_some_and(|due| due <= now);

    stage.desk.app.session.notices.fail(Topic::Saving, &anyhow::anyhow!("the disk is full"));
    assert!(wants_a_frame(&stage, Instant::now()), "it has to appear");
    stage.come_to_rest(SMALL);
    stage.desk.app.session.notices.resolve(Topic::Saving);
    assert!(wants_a_frame(&stage, Instant::now()), "it has to disappear");

    stage.desk.app.session.notices.warn("the disk is nearly full");
    stage.offscreen.frame(&mut stage.desk.app, SMALL).unwrap();
    assert!(wants_a_frame(&stage, Instant::now() + Duration::from_secs(60)), "it expired after it was drawn");
}

fn stage_with_buffers_of(bytes: u64) -> Stage {
    let adapter = Gpu::find_adapter(&Gpu::instance(), None, None).unwrap();
    let limits = wgpu::Limits { max_storage_buffer_binding_size: bytes, ..Default::default() };
    Stage::new(Gpu::with_limits(adapter, wgpu::Features::empty(), limits).unwrap())
}

/// Fills some chunk positions of the open scene, each with 16 KiB of colours.
fn fill_with_gradients(stage: &mut Stage, positions: CellBox) {
    let gradient = Chunk::from_fn(|cell| Voxel::color((cell * 16).to_array().map(|part| part as u8)));
    let scene = &mut stage.desk.app.session.document.scene;
    let id = scene.first_grid().unwrap();
    for position in positions.cells() {
        scene[id].insert_chunk(position, gradient.clone());
    }
    stage.come_to_rest(SMALL);
}

#[test]
fn a_file_or_an_edit_that_outgrows_the_device_is_drawn_coarser_and_says_so() {
    let mut stage = stage_with_buffers_of(1 << 20);
    let check = |stage: &Stage, name: &str| {
        let is_about_it = |warning: &String| warning.starts_with(name) && warning.contains("drawn coarser, because");
        assert!(stage.warnings.iter().any(is_about_it), "{:?}", stage.warnings);
        assert_eq!((stage.desk.error(), stage.middle()), (None, GREY));
    };
    fill_with_gradients(&mut stage, CellBox::new([-4, -1, -4], [4, -1, 4]));
    check(&stage, "slab.vxc");

    let (large, grid) = (stage.desk.path("large.vxc"), stage.desk.grid().clone());
    write_grid(&large, grid.clone());
    stage.desk.app.session.leave(crate::viewer::session::Departure::Open(Some(large)));
    stage.come_to_rest(SMALL);
    stage.desk.press(&[Key::Num7]);
    stage.come_to_rest(SMALL);
    check(&stage, "large.vxc");
    assert_eq!(*stage.desk.grid(), grid);
}

#[test]
fn an_edit_that_fits_the_device_in_no_way_is_reported_with_the_bytes() {
    let mut stage = stage_with_buffers_of(64 << 10);
    // So few chunks get no coarse levels.
    fill_with_gradients(&mut stage, CellBox::new([0; 3], [1; 3]));
    assert!(stage.desk.error().unwrap().contains("the device allows 65536"));
    assert_ne!(stage.middle(), GREY, "the error covers so small a picture");
    stage.desk.app.session.notices.dismiss(0);
    stage.come_to_rest(SMALL);
    assert_eq!(stage.middle(), GREY);

    stage.desk.press(&[Key::Num1]);
    stage.come_to_rest(SMALL);
    let frames = &stage.offscreen.display.tracer.meter.statistics.frames;
    assert!(frames.back().unwrap().is_by_wall_clock, "it has no timestamps");
}
