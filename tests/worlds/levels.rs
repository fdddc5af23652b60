//! Levels of detail show the same world as the exact one, with no gap between them.

use std::ops::RangeInclusive;

use voxcast::bench::mismatch_fraction;
use voxcast::glam::{DQuat, DVec3, IVec3, UVec2, Vec3Swizzles, dvec3, ivec3};
use voxcast::render::{CpuRenderer, PixelHit};
use voxcast::stream::{ChunkSource, Settings, Status, Streamer};
use voxcast::terrain::{BUILTIN_SEED, Terrain};
use voxcast::world::GridId;
use voxcast::{Camera, CellBox, Chunk, Frame, Grid, Headless, Mode, Palette, Scene, Shape, Transform, Voxel};

use crate::common::{Random, gpu, upload};

const SIZE: UVec2 = UVec2::new(96, 64);
const RED: Voxel = Voxel::color([255, 0, 0]);
const GREEN: Voxel = Voxel::color([0, 160, 0]);

struct World {
    scene: Scene,
    grid: GridId,
    streamer: Streamer,
}

impl World {
    fn new<S: ChunkSource>(view_distance: u32, horizon: u32, source: impl FnOnce(&mut Palette) -> S) -> Self {
        let mut scene = Scene::from_grid(Grid::new(), Palette::builtin());
        let settings = Settings::new().view_distance(view_distance).horizon(horizon).threads(1);
        let mut streamer = Streamer::new(source(scene.palette_mut()), settings);
        streamer.follow_palette(scene.palette_mut());
        Self { grid: scene.first_grid().unwrap(), scene, streamer }
    }

    fn terrain(view_distance: u32, horizon: u32) -> Self {
        Self::new(view_distance, horizon, |palette| Terrain::new(BUILTIN_SEED, palette))
    }

    fn load(&mut self, eye: impl Into<DVec3>) -> Status {
        self.streamer.load(&mut self.scene[self.grid], eye)
    }

    /// The voxel that is drawn at a place on the map, seen from above, and the height of its top.
    fn top_at(&self, x: f64, z: f64) -> Option<(Voxel, f64)> {
        let camera = Camera::looking_at([x, 2000.0, z], [x, 0.0, z]).orthographic(1.0);
        let hit = CpuRenderer::new(&self.scene).hit(&camera.rays(UVec2::ONE), [0.5; 2].into(), u32::MAX)?;
        Some((hit.voxel, 2000.0 - hit.distance))
    }
}

/// A plain at Y = 0 with only exact chunks, and whatever stands on it.
struct Plain(Grid);

impl ChunkSource for Plain {
    fn chunk(&self, position: IVec3) -> Chunk {
        if position.y < 0 { Chunk::uniform(GREEN) } else { self.0.chunk(position).cloned().unwrap_or_default() }
    }

    fn layers(&self) -> RangeInclusive<i32> {
        -1..=14
    }
}

fn pixels() -> impl Iterator<Item = UVec2> {
    (0..SIZE.element_product()).map(|index| UVec2::new(index % SIZE.x, index / SIZE.x))
}

/// Checks each ray that would be under all ground before the drawn world ends, and returns how many there were.
fn check_no_ray_falls_through(headless: &Headless, camera: Camera, status: Status, floor: f64) -> usize {
    // This mode sees through water, so a sea with no bed would show.
    let picture = headless.render(&Frame::new(camera).with_mode(Mode::ShadowDepth), SIZE).unwrap();
    let is_aimed_at_ground = |pixel: &UVec2| {
        let ray = camera.rays(SIZE).through_pixel(*pixel);
        let distance = (floor - ray.origin.y) / ray.direction.y;
        distance > 0.0
            && (ray.at(distance) - camera.eye).xz().abs().max_element() < f64::from(status.shown_distance) - 1.0
    };
    let aimed: Vec<_> = pixels().filter(is_aimed_at_ground).collect();
    let fallen: Vec<_> = aimed.iter().filter(|pixel| picture.depth_at(pixel.x, pixel.y).is_infinite()).collect();
    if let Some(pixel) = fallen.first() {
        let first_hit = headless.hits(&Frame::new(camera), SIZE).unwrap()[(pixel.y * SIZE.x + pixel.x) as usize];
        panic!("{} rays reach the sky, such as {pixel} after {first_hit:?}, of {camera:?} at {status:?}", fallen.len());
    }
    aimed.len()
}

#[test]
fn no_ray_aimed_at_the_ground_reaches_the_sky_while_loading_or_after_edits() {
    let mut random = Random(16);
    let cases = [
        (World::terrain(64, 2048), dvec3(470.0, 0.0, 330.0), None, -256.0),
        (World::terrain(32, 1024), dvec3(-1e9, 0.0, 2e9), Some(150_000), -256.0),
        (World::new(32, 256, |_| Plain(Grid::new())), DVec3::ZERO, None, -17.0),
    ];
    for (mut world, mut eye, upload_budget, floor) in cases {
        let (mut headless, mut rays) = (Headless::new(gpu()), 0);
        headless.resident_mut().set_upload_budget(upload_budget);
        for frame in 0..60 {
            eye += random.point(if frame % 20 == 19 { 300.0 } else { 24.0 }).with_y(0.0);
            let mut status = world.streamer.update(&mut world.scene[world.grid], eye);
            if frame % 30 == 10 {
                status = world.load(eye);
                while headless.update(&world.scene).unwrap().pending_chunks > 0 {}
                let grid = &mut world.scene[world.grid];
                // The pit leaves one layer of the floor.
                let bottom = *world.streamer.heights().start() + 1;
                let corner = eye.as_ivec3().with_y(bottom) - ivec3(20, 0, 20);
                grid.carve(CellBox::new(corner, corner + ivec3(40, 200, 40))).unwrap();
                grid.fill(Shape::sphere(eye.with_y(150.0), 9.0), RED).unwrap();
            }
            headless.update(&world.scene).unwrap();
            if upload_budget.is_some() {
                // The device may trail the streamer, so only what it had before is promised.
                status.shown_distance = if frame > 10 { status.shown_distance / 2 } else { 0 };
            }
            // From above all borders are in view, and from low down the rays cross them at a slant.
            let height = if frame % 2 == 0 { random.between(520.0, 900.0) } else { random.between(66.0, 200.0) };
            let toward = DQuat::from_rotation_y(random.between(0.0, 6.3)) * dvec3(1.0, -random.between(0.3, 2.0), 0.0);
            let camera = Camera::looking_at(eye.with_y(height), eye.with_y(height) + toward).perspective(110.0);
            rays += check_no_ray_falls_through(&headless, camera, status, floor);
        }
        assert!(rays > 10_000, "only {rays} rays were aimed at the ground");
    }
}

#[test]
fn the_gpu_finds_what_the_f64_caster_does_on_every_level() {
    let (mut world, mut random) = (World::terrain(64, 2048), Random(3));
    let eye = dvec3(470.0, 125.0, 330.0);
    world.load(eye);
    let object = world.scene.objects().next().unwrap().0;
    let turned = Transform::about_pivot(eye, dvec3(5.0, 6.0, 7.0), DQuat::from_rotation_z(0.3), 0.25);
    for transform in [Transform::IDENTITY, turned] {
        world.scene[object].transform = transform;
        if transform == turned {
            // They are shapes within the view distance, and cubes beyond.
            let stairs = world.scene.palette().blocks().find(|(_, block)| block.shape.is_some()).unwrap().0;
            world.scene[world.grid].fill(CellBox::new([400, 95, 310], [540, 96, 350]), Voxel::block(stairs)).unwrap();
            world.load(eye - DVec3::X * 40.0);
        }
        let headless = upload(&world.scene);
        // The later cameras are outside the exact level, and then outside all of them.
        for reach in [10.0, 10.0, 600.0, 600.0, 5000.0] {
            let from = (eye + random.point(reach)).with_y(random.between(0.0, reach) + 130.0);
            let camera =
                Camera::looking_at(transform.to_scene(from), transform.to_scene(eye.with_y(90.0) + random.point(40.0)));
            let frame = Frame::new(camera).with_mode(Mode::Albedo);
            let hits = headless.hits(&frame, SIZE).unwrap();
            assert!(hits.iter().flatten().count() > 500, "{camera:?} sees too little");
            let share = mismatch_fraction(&headless, &world.scene, &frame, SIZE, usize::MAX).unwrap();
            assert!(share < 0.004, "{share} of the pixels of {camera:?} differ");
        }
    }
}

#[test]
fn inside_the_view_distance_every_pixel_is_exact() {
    let (mut world, eye) = (World::terrain(96, 1024), dvec3(487.9, 125.0, 343.9));
    world.load(eye - 20.0);
    world.load(eye);
    let mut palette = Palette::builtin();
    let cells = CellBox::at(eye.as_ivec3()).grown([128, 512, 128].into());
    let exact = upload(&Scene::from_grid(Terrain::new(BUILTIN_SEED, &mut palette).generate(cells), palette));
    let with_levels = upload(&world.scene);
    for toward in [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z] {
        let frame = Frame::new(Camera::looking_at(eye, eye + toward.with_y(-0.9))).with_mode(Mode::Albedo);
        let [found, truth] = [&with_levels, &exact].map(|headless| headless.hits(&frame, SIZE).unwrap());
        let is_near = |hit: &PixelHit| (hit.cell.as_dvec3() - eye).xz().length() < 96.0;
        let near: Vec<_> = truth
            .iter()
            .zip(&found)
            .filter_map(|(truth, found)| Some((truth.filter(is_near)?, found.unwrap())))
            .collect();
        let wrong = near.iter().filter(|(truth, found)| (truth.cell, truth.color) != (found.cell, found.color)).count();
        // A ray that grazes an edge may fall either way in 32 bits.
        assert!(near.len() > 2000 && wrong <= 2, "{wrong} of {}", near.len());
    }
}

#[test]
fn coarse_terrain_keeps_the_heights_the_sea_the_forests_and_the_snow() {
    let mut palette = Palette::builtin();
    let (terrain, mut random) = (Terrain::new(BUILTIN_SEED, &mut palette), Random(5));
    let classes = [&["water", "ice"][..], &["leaves", "pine_leaves"], &["snow"]].map(|names| {
        names.iter().map(|name| Voxel::named(&palette, &format!("core:{name}")).unwrap()).collect::<Vec<_>>()
    });
    let top_of = |chunks: Vec<(IVec3, Chunk)>, column: IVec3| {
        let grid = Grid::from_iter(chunks);
        (-64..512).rev().map(|y| (grid.get(column.with_y(y)), y + 1)).find(|(voxel, _)| !voxel.is_empty()).unwrap()
    };
    let column_of = |cell: IVec3| CellBox::new(cell.with_y(-512), cell.with_y(511)).cells_to_chunks();
    let places: Vec<_> = (0..160).map(|_| random.point(20_000.0).as_ivec3()).collect();
    let exact: Vec<_> = places.iter().map(|&place| top_of(terrain.chunks(column_of(place)), place)).collect();
    for level in [1, 3, 5, 8] {
        let coarse_top = |&place: &IVec3| {
            let (voxel, top) = top_of(terrain.coarse_chunks(level, column_of(place >> level)).unwrap(), place >> level);
            (voxel, Terrain::SEA_LEVEL + (top << level))
        };
        let coarse: Vec<_> = places.iter().map(coarse_top).collect();
        assert!(coarse.iter().all(|(voxel, top)| !classes[0].contains(voxel) || *top == Terrain::SEA_LEVEL));
        for class in &classes {
            let [truth, found] =
                [&exact, &coarse].map(|tops| tops.iter().filter(|(voxel, _)| class.contains(voxel)).count());
            assert!(truth >= 4 && found.abs_diff(truth) <= 6 + truth / 4, "level {level}: {found} against {truth}");
        }
        let error = exact.iter().zip(&coarse).map(|(a, b)| a.1.abs_diff(b.1)).sum::<u32>() / places.len() as u32;
        assert!(error <= 2 + (1 << level) / 2, "level {level} is {error} cells off on average");
    }
}

#[test]
fn a_tower_shows_from_far_away_and_goes_when_it_is_pulled_down() {
    let tower = CellBox::new([500, 60, 300], [500, 229, 300]);
    for mut world in [World::terrain(32, 4096), World::new(32, 512, |_| Plain(Grid::new()))] {
        let furthest = f64::from(world.streamer.status().horizon) * 0.9;
        world.load([500.0, 0.0, 300.0]);
        let before = world.scene[world.grid].record(|grid| grid.fill(tower, RED).unwrap()).1;
        for distance in [70.0, 250.0, furthest] {
            world.load([500.0 - distance, 0.0, 300.0]);
            assert!(world.scene[world.grid].get(tower.max()).is_empty(), "it is still exact");
            let (voxel, top) = world.top_at(500.5, 300.5).unwrap();
            assert!(voxel == RED && (top - 230.0).abs() <= distance / 16.0, "{voxel:?} at {top} from {distance}");
        }
        world.load([500.0, 0.0, 300.0]);
        world.scene[world.grid].undo(&before);
        world.load([500.0 - furthest, 0.0, 300.0]);
        assert_ne!(world.top_at(500.5, 300.5).unwrap().0, RED);
    }
}

#[test]
fn a_reduction_keeps_what_the_source_has_and_loses_what_was_dug_out() {
    let block = CellBox::new([200, 0, 0], [231, 63, 31]);
    let mut built = Grid::new();
    built.fill(block, RED).unwrap();
    let mut world = World::new(32, 400, |_| Plain(built));
    let top = |world: &World| world.top_at(216.0, 16.0);
    world.load(DVec3::ZERO);
    assert_eq!(top(&world), Some((RED, 64.0)));

    world.load([216.0, 0.0, 16.0]);
    world.scene[world.grid].carve(block).unwrap();
    world.load(DVec3::ZERO);
    assert_eq!(top(&world), Some((GREEN, 0.0)));
    assert!(world.streamer.snapshot(&world.scene, world.grid).scene.grids().all(|(_, grid)| grid.is_empty()));
}

#[test]
fn a_far_mountain_shades_the_ground_at_the_camera() {
    let mut wall = Grid::new();
    wall.fill(CellBox::new([320, 0, -64], [351, 223, 63]), GREEN).unwrap();
    let mut world = World::new(32, 400, |_| Plain(wall));
    world.load(DVec3::ZERO);
    let headless = upload(&world.scene);
    let brightness = |sun: [f64; 3]| {
        let mut frame = Frame::new(Camera::looking_at([0.0, 9.0, 0.0], [0.0; 3])).with_samples(1);
        frame.lighting.sun.direction = sun.into();
        headless.render(&frame, [4, 4]).unwrap().color_at(2, 2)[1]
    };
    let [behind_it, over_it, beside_it] = [[1.0, 0.6, 0.0], [1.0, 0.8, 0.0], [-1.0, 0.6, 0.0]].map(brightness);
    assert!(behind_it + 30 < beside_it && beside_it < over_it, "{behind_it}, {over_it}, {beside_it}");
}

#[test]
fn the_horizon_can_be_turned_on_and_off_and_gives_way_to_a_budget() {
    let mut world = World::terrain(64, 0);
    let near = world.load(DVec3::ZERO);
    let (settings, chunks) = (world.streamer.settings(), world.scene[world.grid].clone());
    let sees_far = |world: &World| world.top_at(900.0, 0.0).is_some();
    assert!(!sees_far(&world) && (near.horizon, near.shown_distance) == (64, 64));

    world.streamer.set_settings(settings.horizon(1024));
    let far = world.load(DVec3::ZERO);
    assert!(sees_far(&world) && (far.horizon, far.shown_distance, far.limited_by) == (1024, 1024, None));

    world.streamer.set_settings(settings.horizon(1024).memory_budget(far.bytes * 2 / 3));
    let held = world.load(DVec3::ZERO);
    assert!(held.bytes <= far.bytes * 2 / 3 && held.horizon < 1024 && held.limited_by.is_some(), "{held:?}");

    world.streamer.set_settings(settings);
    assert_eq!(world.load(DVec3::ZERO), near);
    assert!(!sees_far(&world) && world.scene[world.grid] == chunks);
}
