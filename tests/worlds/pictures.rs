//! What is drawn of a streamed world.

use voxcast::glam::{DVec3, UVec2, dvec3};
use voxcast::render::{Camera, Frame, Gpu, Headless, Mode};
use voxcast::stream::{Settings, Streamer};
use voxcast::terrain::{BUILTIN_SEED, Terrain};
use voxcast::{Grid, Palette, Scene, Shape, Voxel};

const SIZE: UVec2 = UVec2::new(96, 64);

/// Compares the streamed picture with a fresh upload's, and its depths with rays cast on the CPU.
fn check_picture(streamed: &Headless, scene: &Scene, eye: DVec3) {
    let mut fresh = Headless::new(streamed.gpu());
    fresh.update(scene).unwrap();
    for toward in [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z] {
        let camera = Camera::looking_at(eye + dvec3(0.3, 0.0, 0.4), eye.with_y(64.0) + 90.0 * toward);
        let frame = Frame::new(camera).with_mode(Mode::Albedo);
        let picture = streamed.render(&frame, SIZE).unwrap();
        assert!(picture == fresh.render(&frame, SIZE).unwrap(), "at {eye} toward {toward}");

        let (mut hits, mut wrong) = (0, 0);
        for pixel in (0..SIZE.element_product()).map(|index| UVec2::new(index % SIZE.x, index / SIZE.x)) {
            let hit = crate::only_grid(scene).cast_ray(camera.rays(SIZE).through_pixel(pixel));
            let depth = f64::from(picture.depth_at(pixel.x, pixel.y));
            hits += usize::from(hit.is_some());
            wrong += usize::from(hit.map_or(depth.is_finite(), |hit| (hit.distance - depth).abs() > 0.01));
        }
        // A ray that grazes an edge may fall either way in 32 bits.
        assert!(hits > 1000 && wrong <= 6, "at {eye}: {hits} hits, {wrong} wrong");
    }
}

#[test]
fn after_a_flight_the_picture_is_that_of_a_fresh_upload() {
    let gpu = Gpu::open(None).unwrap();
    for (start, upload_budget) in [(dvec3(470.0, 400.0, 330.0), None), (dvec3(1e6, 400.0, -1e6), Some(200_000))] {
        // Without a catalog every block is opaque, as it is to the CPU's rays.
        let mut scene = Scene::from_grid(Grid::new(), Palette::new());
        let (grid, mut headless, mut eye) = (scene.first_grid().unwrap(), Headless::new(&gpu), start);
        let mut streamer =
            Streamer::new(Terrain::new(BUILTIN_SEED, scene.palette_mut()), Settings::new().view_distance(128));
        headless.resident_mut().set_upload_budget(upload_budget);
        // Out, a jump, and back to an edit that has been evicted.
        for (frames, step) in [(60, dvec3(-9.0, 0.0, 5.0)), (1, dvec3(0.0, 0.0, -600.0)), (60, dvec3(9.0, 0.0, 5.0))] {
            scene[grid].fill(Shape::sphere(eye.with_y(250.0), 12.0), Voxel::color([255, 0, 0])).unwrap();
            for _ in 0..frames {
                eye += step;
                streamer.update(&mut scene[grid], eye);
                headless.update(&scene).unwrap();
            }
            streamer.load(&mut scene[grid], eye);
            while headless.update(&scene).unwrap().pending_chunks > 0 {}
            check_picture(&headless, &scene, eye);
        }
        assert_eq!(scene[grid].get(start.with_y(250.0).as_ivec3()), Voxel::color([255, 0, 0]));
    }
}

#[test]
fn the_view_shrinks_until_a_small_device_takes_every_frame() {
    let limit = 2 << 20;
    let limits = voxcast::wgpu::Limits { max_storage_buffer_binding_size: limit, ..Default::default() };
    let gpu = Gpu::with_limits(Gpu::open(None).unwrap().adapter, Default::default(), limits).unwrap();
    let (mut scene, mut headless) = (Scene::from_grid(Grid::new(), Palette::builtin()), Headless::new(&gpu));
    let terrain = Terrain::new(BUILTIN_SEED, scene.palette_mut());
    let (grid, mut streamer) =
        (scene.first_grid().unwrap(), Streamer::new(terrain, Settings::new().device_limit(limit)));
    for x in 0..20 {
        let status = streamer.load(&mut scene[grid], [400.0 - 40.0 * f64::from(x), 0.0, 0.0]);
        assert!(status.limited_by.is_some() && status.view_distance >= 96, "{status:?}");
        headless.update(&scene).unwrap();
    }
}
