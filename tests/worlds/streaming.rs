//! The streamer keeps the right chunks loaded, within its budgets, and loses no edit.

use std::collections::HashMap;
use std::io::Cursor;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

use proptest::prelude::*;
use voxcast::formats::vxc::{self, Reader, World};
use voxcast::formats::{self, LoadOptions};
use voxcast::glam::{DVec3, IVec3, dvec3, ivec3};
use voxcast::open::Driver;
use voxcast::stream::{ChunkSource, Limit, ResumeError, Resumed, SavedGrid, Settings, Status, Streamer};
use voxcast::terrain::{self, Terrain};
use voxcast::{CellBox, Chunk, Grid, Palette, Scene, Transform, Voxel};

use crate::{bytes_of, only_grid, seeded};

const RED: Voxel = Voxel::color([255, 0, 0]);

/// Ground whose colour tells its position. Layer 0 is half full, those below are full, and those above are empty.
struct Plain {
    layers: RangeInclusive<i32>,
    slab: Chunk,
    asked: Mutex<Vec<IVec3>>,
}

impl Plain {
    fn new(layers: RangeInclusive<i32>) -> Arc<Self> {
        let slab = Chunk::from_fn(|cell| if cell.y < 8 { Voxel::color([0, 99, 0]) } else { Voxel::EMPTY });
        Arc::new(Self { layers, slab, asked: Mutex::default() })
    }

    fn at(&self, position: IVec3) -> Chunk {
        match position.y {
            0 => self.slab.clone(),
            y if y > 0 || !self.layers.contains(&y) => Chunk::EMPTY,
            _ => Chunk::uniform(Voxel::color(position.to_array().map(|at| at as u8))),
        }
    }
}

impl ChunkSource for Plain {
    fn chunk(&self, position: IVec3) -> Chunk {
        assert!(self.layers.contains(&position.y));
        self.asked.lock().unwrap().push(position);
        self.at(position)
    }

    fn layers(&self) -> RangeInclusive<i32> {
        self.layers.clone()
    }
}

fn flat() -> Arc<Plain> {
    Plain::new(-1..=1)
}

fn seeing(cells: u32) -> Settings {
    Settings::new().view_distance(cells).threads(2)
}

/// Checks that the grid holds all that is well within view of `eye`, and nothing that is well outside it.
fn check_view(grid: &Grid, source: &Plain, eye: DVec3, view_distance: u32) {
    let is_flat = source.layers.clone().count() <= 64;
    let (view, slack) = (f64::from(view_distance), if is_flat { 48.0 } else { 128.0 });
    let distance = |at: IVec3| {
        let offset = at.as_dvec3() * 16.0 + 8.0 - eye;
        if is_flat { offset.with_y(0.0) } else { offset }.length()
    };
    let window = grid.window().unwrap().chunks();
    for (position, chunk) in grid.chunks() {
        assert!(window.contains(position) && distance(position) < view + slack, "{position} is out of view");
        assert_eq!(chunk, &source.at(position));
    }
    let mut near = CellBox::at(eye.as_ivec3()).grown([view_distance; 3].into()).cells_to_chunks();
    if is_flat {
        near = CellBox::new(near.min().with_y(-2), near.max().with_y(2));
    }
    for position in near.cells().filter(|&position| distance(position) < view - slack) {
        assert_eq!(grid.chunk(position).is_none(), source.at(position).is_empty(), "at {position}");
    }
}

fn settle(streamer: &mut Streamer, grid: &mut Grid, eye: DVec3, mut each: impl FnMut(&Grid, Status)) -> Status {
    loop {
        let status = streamer.update(grid, eye);
        each(grid, status);
        if status.is_settled {
            return status;
        }
        std::thread::yield_now();
    }
}

#[test]
fn the_view_follows_the_camera_to_the_ends_of_the_world() {
    let far = f64::from(i32::MAX) - 3.0;
    for source in [flat(), Plain::new(-100..=3), Plain::new(Grid::CHUNK_POSITIONS)] {
        let (mut streamer, mut grid) = (Streamer::new(source.clone(), seeing(256)), Grid::new());
        for eye in [[0.0, 9.0, 0.0], [-70.0, -300.0, 33.0], [1e6, 0.0, -1e6], [far, 0.0, -far], [-far, -far, far]] {
            let status = streamer.load(&mut grid, eye);
            assert_eq!((status.view_distance, status.limited_by, status.percent_loaded), (256, None, 100));
            check_view(&grid, &source, eye.into(), 256);
        }
        let before = grid.clone();
        streamer.load(&mut grid, DVec3::NAN);
        assert_eq!(grid, before);
        assert_eq!(streamer.load(&mut grid, [1e300, 0.0, 0.0]).edited_chunks, 0);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn wandering_with_a_half_loaded_view_ends_like_a_fresh_start(
        is_flat: bool,
        moves in prop::collection::vec((prop::array::uniform3(-150.0..150.0), 0usize..8, 2u32..6), 1..12),
    ) {
        let source = if is_flat { flat() } else { Plain::new(-100..=3) };
        let (mut streamer, mut grid, mut eye) = (Streamer::new(source.clone(), seeing(320)), Grid::new(), DVec3::ZERO);
        for (step, updates, reach) in moves {
            streamer.set_settings(seeing(64 * reach).bytes_per_update(20_000));
            eye += DVec3::from(step);
            // On a tile's corner the centre does not depend on the way there.
            eye = (eye / 64.0).round() * 64.0;
            (0..updates).for_each(|_| _ = streamer.update(&mut grid, eye));
            if updates == 0 {
                streamer.load(&mut grid, eye);
            }
        }
        streamer.load(&mut grid, eye);
        let mut fresh = Grid::new();
        Streamer::new(source, streamer.settings()).load(&mut fresh, eye);
        prop_assert_eq!(grid, fresh);
    }
}

#[test]
fn the_nearest_chunks_come_first_and_pacing_about_loads_nothing() {
    let source = flat();
    let (mut streamer, mut grid) = (Streamer::new(source.clone(), seeing(512).threads(1)), Grid::new());
    streamer.load(&mut grid, [0.0; 3]);
    let asked = std::mem::take(&mut *source.asked.lock().unwrap());
    let mut furthest = 0.0;
    for distance in asked.iter().map(|at| (at.as_dvec3() + 0.5).with_y(0.0).length()) {
        assert!(distance > furthest - 3.5);
        furthest = distance.max(furthest);
    }
    assert_eq!(asked.len(), 3 * grid.chunk_count() / 2, "each position is asked for once");

    for x in [15.0, 17.0, 15.0, 17.0] {
        assert!(streamer.update(&mut grid, [x, 0.0, 0.0]).is_settled);
    }
}

#[test]
fn an_update_adds_no_more_than_its_budget() {
    let (mut streamer, mut grid) = (Streamer::new(flat(), seeing(256).bytes_per_update(20_000)), Grid::new());
    let mut before = 0;
    settle(&mut streamer, &mut grid, DVec3::ZERO, |grid, _| {
        let bytes: usize = grid.chunks().map(|(_, chunk)| chunk.heap_bytes()).sum();
        assert!(bytes - before <= 20_000);
        before = bytes;
    });
    assert!(before > 400_000);

    let (mut streamer, mut grid) = (Streamer::new(flat(), seeing(64).bytes_per_update(0)), Grid::new());
    settle(&mut streamer, &mut grid, DVec3::ZERO, |_, _| {});
    settle(&mut streamer, &mut grid, dvec3(999.0, 0.0, 0.0), |_, _| {});
    check_view(&grid, &flat(), dvec3(999.0, 0.0, 0.0), 64);
}

#[test]
fn a_burst_of_tiny_chunks_is_spread_over_many_updates() {
    let settings = seeing(512).bytes_per_update(100_000);
    let (mut streamer, mut grid) = (Streamer::new(Plain::new(-1..=-1), settings), Grid::new());
    let (mut count, mut most_added) = (0, 0);
    settle(&mut streamer, &mut grid, DVec3::ZERO, |grid, _| {
        most_added = most_added.max(grid.chunk_count() - count);
        count = grid.chunk_count();
        // The workers get ahead.
        std::thread::sleep(std::time::Duration::from_millis(10));
    });
    assert!(count > 3000 && most_added <= count / 12, "{most_added} of {count} in one update");
}

#[test]
fn memory_stays_flat_on_a_long_flight_that_outruns_the_workers() {
    let source = flat();
    let (mut streamer, mut grid) = (Streamer::new(source.clone(), seeing(256).bytes_per_update(50_000)), Grid::new());
    let full = streamer.load(&mut grid, [0.0; 3]).bytes;
    let chunks = grid.chunk_count();
    let mut eye = DVec3::ZERO;
    for frame in 0..5000 {
        eye += dvec3(16.0, 0.0, -12.0);
        let status = if frame % 100 == 0 { streamer.load(&mut grid, eye) } else { streamer.update(&mut grid, eye) };
        assert!(status.bytes <= full && grid.chunk_count() <= chunks, "frame {frame}");
    }
    assert_eq!(streamer.load(&mut grid, eye).bytes, full);
    check_view(&grid, &source, eye, 256);
}

#[test]
fn the_window_shrinks_to_fit_and_says_why() {
    let budgets =
        [(seeing(2048).memory_budget(1 << 20), Limit::Memory), (seeing(2048).device_limit(1 << 20), Limit::Device)];
    for (settings, limit) in budgets {
        let source = flat();
        let (mut streamer, mut grid) = (Streamer::new(source.clone(), settings), Grid::new());
        // The device has several buffers, and its limit is on each.
        let most = if limit == Limit::Memory { 1 << 20 } else { 2 << 20 };
        let status = settle(&mut streamer, &mut grid, DVec3::ZERO, |_, status| assert!(status.bytes <= most));
        assert_eq!(status.limited_by, Some(limit));
        assert!((1 << 19..most).contains(&grid.cpu_bytes()), "{} bytes", grid.cpu_bytes());
        assert_eq!(grid.window().unwrap().chunks().size().x, (status.view_distance / 8).next_power_of_two());
        check_view(&grid, &source, DVec3::ZERO, status.view_distance);

        streamer.set_settings(seeing(512));
        assert_eq!(streamer.load(&mut grid, [0.0; 3]).limited_by, None);
        check_view(&grid, &source, DVec3::ZERO, 512);
        streamer.shrink();
        assert_eq!(streamer.load(&mut grid, [0.0; 3]).view_distance, 448);
        check_view(&grid, &source, DVec3::ZERO, 448);
    }
    let mut grid = Grid::new();
    assert_eq!(Streamer::new(flat(), seeing(0).memory_budget(0)).load(&mut grid, [0.0; 3]).view_distance, 32);
    assert!(!grid.is_empty());
    let status = Streamer::new(flat(), seeing(u32::MAX)).status();
    assert_eq!((status.view_distance, status.limited_by), (Settings::MAX_VIEW_DISTANCE, Some(Limit::Window)));
}

#[derive(Clone, Debug)]
enum Step {
    Update(i32),
    Load(i32),
    Fill(CellBox, Voxel),
    Reopen,
}

fn any_step() -> impl Strategy<Value = Step> {
    let cell = || (-100..100, -16..32, -20..20).prop_map(IVec3::from);
    let voxel = prop_oneof![Just(Voxel::EMPTY), Just(RED), Just(Voxel::color([0, 99, 0]))];
    let whole_chunk = cell().prop_map(|cell| CellBox::of_chunk(Chunk::position_of(cell)));
    let cells = prop_oneof![whole_chunk, cell().prop_map(|cell| CellBox::new(cell, (cell + 5).with_y(cell.y)))];
    prop_oneof![
        2 => (-200..200).prop_map(Step::Update),
        2 => (-200..200).prop_map(Step::Load),
        5 => (cells, voxel).prop_map(|(cells, voxel)| Step::Fill(cells, voxel)),
        1 => Just(Step::Reopen),
    ]
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn edits_outlast_eviction_and_saving(steps in prop::collection::vec(any_step(), 1..40)) {
        let (source, mut scene) = (flat(), Scene::from(Grid::new()));
        let (mut id, mut streamer) = (scene.first_grid().unwrap(), Streamer::new(source.clone(), seeing(64)));
        streamer.attach(&mut scene[id]);
        let mut truth = HashMap::new();
        for step in steps {
            match step {
                Step::Update(x) => _ = streamer.update(&mut scene[id], [x.into(), 0.0, 0.0]),
                Step::Load(x) => _ = streamer.load(&mut scene[id], [x.into(), 0.0, 0.0]),
                Step::Fill(cells, voxel) => {
                    scene[id].fill(cells, voxel).unwrap();
                    truth.extend(cells.cells().map(|cell| (cell, voxel)));
                }
                Step::Reopen => {
                    let world = vxc::read(&bytes_of(&streamer.snapshot(&scene, id)), Palette::new()).unwrap();
                    Resumed { scene, grid: id, streamer, .. } = Streamer::resume(world, source.clone(), seeing(64)).unwrap();
                }
            }
        }
        streamer.set_settings(seeing(192));
        streamer.load(&mut scene[id], [0.0; 3]);
        let region = CellBox::new([-7, -1, -2], [6, 1, 1]);
        let mut expected: Grid = region.cells().map(|at| (at, source.at(at))).collect();
        truth.into_iter().for_each(|(cell, voxel)| _ = expected.set(cell, voxel));
        prop_assert_eq!(scene[id].chunks_in(region).map(|(at, chunk)| (at, chunk.clone())).collect::<Grid>(), expected);
    }
}

#[test]
fn an_undone_edit_is_forgotten_and_one_above_the_ceiling_is_kept_and_reported() {
    let (mut streamer, mut scene) = (Streamer::new(flat(), seeing(64)), Scene::from(Grid::new()));
    let id = scene.first_grid().unwrap();
    streamer.load(&mut scene[id], [0.0; 3]);
    let (_, edit) = scene[id].record(|grid| grid.fill(CellBox::new([0, -5, 0], [3, 20, 3]), RED));
    assert_eq!(streamer.update(&mut scene[id], [0.0; 3]).edited_chunks, 3);
    scene[id].undo(&edit);
    assert_eq!(streamer.update(&mut scene[id], [0.0; 3]).edited_chunks, 0);

    scene[id].set([0, 40, 0], RED);
    let mut streamer = Driver::new(streamer);
    assert_eq!(streamer.load(&mut scene[id], [0.0; 3]).hidden_chunks, 1);
    let warnings = streamer.take_warnings();
    assert!(warnings.len() == 1 && warnings[0].contains("-16 to 31") && streamer.take_warnings().is_empty());
    assert_eq!(
        only_grid(&streamer.snapshot(&scene, id).scene).solid_cells().collect::<Vec<_>>(),
        [(ivec3(0, 40, 0), RED)]
    );
}

#[test]
fn edits_are_found_when_the_grid_cannot_list_them() {
    let (mut streamer, mut grid) = (Streamer::new(flat(), seeing(64)), Grid::new());
    streamer.load(&mut grid, [0.0; 3]);
    // A clone has no history, just like a grid after a vast edit.
    let mut grid = grid.clone();
    grid.set([1, 20, 1], RED);
    grid.remove_chunk(ivec3(1, -1, 0));
    let edited = grid.clone();
    assert_eq!(streamer.load(&mut grid, [5000.0, 0.0, 0.0]).edited_chunks, 2);
    streamer.load(&mut grid, [0.0; 3]);
    assert_eq!(grid, edited);
}

#[test]
fn an_endless_world_saves_only_its_edits_and_reopens() {
    let mut scene = Scene::from_grid(Grid::new(), Palette::builtin());
    let (id, eye) = (scene.first_grid().unwrap(), dvec3(1e6, 90.0, -1e6));
    let mut streamer = Streamer::new(Terrain::new(5, scene.palette_mut()), seeing(96));
    let crate_grid = scene.add_grid([(IVec3::ZERO, RED)].into_iter().collect());
    scene.place(crate_grid, Transform::from_translation(eye));
    streamer.load(&mut scene[id], eye);
    let (shaft, gold) = (eye.as_ivec3().with_y(0), Voxel::named(scene.palette(), "core:gold").unwrap());
    scene[id].carve(CellBox::new(shaft, shaft + ivec3(20, 40, 20))).unwrap();
    scene[id].set(shaft.with_y(500), gold);

    let bytes = bytes_of(&streamer.snapshot(&scene, id));
    assert!(bytes.len() < 4096, "{} bytes", bytes.len());
    let open = || vxc::read(&bytes, Palette::builtin()).unwrap();
    let mut resumed = terrain::resume(open(), seeing(96)).unwrap();
    assert_eq!((resumed.eye, resumed.scene.objects().len()), (eye, 2));
    resumed.streamer.load(&mut resumed.scene[resumed.grid], eye);
    assert_eq!(resumed.scene[resumed.grid], scene[id]);

    let shown = formats::read(&bytes, &LoadOptions::new().palette(Palette::builtin())).unwrap();
    let still = &shown.scene[shown.scene.first_grid().unwrap()];
    assert!(shown.warnings[0].contains("endless") && still.chunk(Chunk::position_of(shaft)).is_none());
    assert!(scene[id].chunks().all(|(position, chunk)| still.chunk(position) == Some(chunk)));

    let other_seed =
        Streamer::resume(open(), Terrain::new(6, &mut Palette::new()), seeing(96)).unwrap_err().to_string();
    assert!(other_seed.contains("seed 5") && other_seed.contains("seed 6"), "{other_seed}");
    let mut newer = open();
    newer.generator.as_mut().unwrap().version = 2;
    assert!(terrain::resume(newer, seeing(96)).unwrap_err().to_string().contains("version 2"));
    assert_eq!(terrain::resume(World::new(scene), seeing(96)).unwrap_err(), ResumeError::NotEndless);
}

#[test]
fn a_saved_grid_streams_from_its_file() {
    let source = flat();
    let whole: Grid = CellBox::new([-30, -1, -30], [30, 0, 30]).cells().map(|at| (at, source.at(at))).collect();
    let reader = Reader::new(Cursor::new(bytes_of(&World::new(whole.into()))), Palette::new()).unwrap();
    let mut grid = Grid::new();
    Streamer::new(SavedGrid::new(reader, 0), seeing(128)).load(&mut grid, [200.0, 0.0, -90.0]);
    check_view(&grid, &source, dvec3(200.0, 0.0, -90.0), 128);
}

#[test]
fn edits_over_a_saved_grid_resume_over_no_other() {
    let file = |block: &str, cells: [i32; 2]| {
        let mut scene = Scene::with_palette(Palette::builtin());
        let voxel = Voxel::named(scene.palette(), block).unwrap();
        cells.into_iter().for_each(|x| _ = scene.add_grid([(ivec3(x, 0, 0), voxel)].into_iter().collect()));
        bytes_of(&World::new(scene))
    };
    let source = |bytes, grid| SavedGrid::new(Reader::new(Cursor::new(bytes), Palette::new()).unwrap(), grid);
    let scene = Scene::from(Grid::new());
    let streamer = Streamer::new(source(file("core:stone", [1, 2]), 0), seeing(32));
    let edits = bytes_of(&streamer.snapshot(&scene, scene.first_grid().unwrap()));
    let resume = |source| Streamer::resume(vxc::read(&edits, Palette::new()).unwrap(), source, seeing(32));

    assert!(resume(source(file("core:stone", [1, 9]), 0)).is_ok(), "only another grid differs");
    for (block, cells, grid) in [("core:stone", [3, 2], 0), ("core:gold", [1, 2], 0), ("core:stone", [1, 2], 1)] {
        let error = resume(source(file(block, cells), grid)).unwrap_err();
        assert!(matches!(error, ResumeError::OtherGenerator { .. }) && error.to_string().contains("saved grid"));
    }
}

#[test]
fn a_streamer_and_a_grid_that_were_not_a_pair_start_afresh() {
    let (mut streamer, mut scene) = (Streamer::new(flat(), seeing(64)), Scene::from(Grid::new()));
    let id = scene.first_grid().unwrap();
    streamer.load(&mut scene[id], [0.0; 3]);
    scene[id].set([1, 20, 1], RED);
    streamer.update(&mut scene[id], [0.0; 3]);
    let edited = std::mem::take(&mut scene[id]);
    assert!(streamer.snapshot(&scene, id).endless.unwrap().cleared.is_empty());
    assert_eq!(streamer.load(&mut scene[id], [0.0; 3]).edited_chunks, 1);
    assert_eq!(scene[id], edited);

    let mut other = Streamer::new(flat(), seeing(64));
    assert!(only_grid(&other.snapshot(&scene, id).scene).is_empty());
    assert_eq!(other.load(&mut scene[id], [500.0, 0.0, 0.0]).edited_chunks, 0);
    check_view(&scene[id], &flat(), dvec3(500.0, 0.0, 0.0), 64);
}

#[test]
fn a_source_that_panics_leaves_a_hole_and_no_hang() {
    struct Faulty;
    impl ChunkSource for Faulty {
        fn chunk(&self, position: IVec3) -> Chunk {
            assert_ne!(position, IVec3::ZERO, "a deliberate fault");
            Chunk::uniform(RED)
        }
    }
    fn shared<T: Send + Sync>(value: T) -> T {
        value
    }
    let mut grid = Grid::new();
    shared(Streamer::new(Faulty, seeing(64).threads(1))).load(&mut grid, [0.0; 3]);
    assert_eq!([grid.get([0, 0, 0]), grid.get([-1, 0, 0])], [Voxel::EMPTY, RED]);
}
