//! Times what a game asks of the CPU: sweeps, rays among objects, and loose pieces. It sizes patches too.
//!
//! `cargo bench --bench games`

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use voxcast::glam::{DQuat, DVec3, dvec3};
use voxcast::terrain::{BUILTIN_SEED, Terrain};
use voxcast::world::{Patch, Support, Sweep};
use voxcast::{CellBox, Grid, Palette, Ray, Scene, Shape, Transform, Voxel};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const FRAMES: u32 = 2000;

/// The seconds of the best of 25 runs.
fn best(mut run: impl FnMut()) -> f64 {
    let time = |_| {
        let start = Instant::now();
        run();
        start.elapsed().as_secs_f64()
    };
    (0..25).map(time).fold(f64::INFINITY, f64::min)
}

/// The seconds for one sweep of a player who walks in a circle at 60 frames a second.
fn walk(scene: &Scene, start: DVec3) -> f64 {
    let seconds = best(|| {
        let (mut low, mut fall) = (start, 0.0);
        for frame in 0..FRAMES {
            let (sin, cos) = (f64::from(frame) / 300.0).sin_cos();
            let velocity = dvec3(5.0 * cos, fall - 0.5, 5.0 * sin);
            let swept = scene.sweep(Sweep::new(low, low + dvec3(0.6, 1.8, 0.6), velocity / 60.0).step_up(1.0));
            assert!(!swept.is_stuck);
            low += swept.motion;
            fall = swept.slide(velocity).y;
        }
    });
    seconds / f64::from(FRAMES)
}

fn main() -> Result<()> {
    let mut palette = Palette::builtin();
    let terrain = Terrain::new(BUILTIN_SEED, &mut palette);
    let mut land = terrain.generate(CellBox::new([-128, 0, -128], [127, 511, 127]));
    let top = land.bounds().ok_or("the land is empty")?.max().y;
    let (stone, start) =
        (Voxel::named(&palette, "core:stone").ok_or("stone is built in")?, dvec3(0.2, f64::from(top + 1), 0.2));

    let mut scene = Scene::from_grid(land.clone(), palette.clone());
    println!("a player's sweep on terrain              {:8.2} µs", 1e6 * walk(&scene, start));
    let mut model = Grid::new();
    model.fill(CellBox::new([0; 3], [3; 3]), stone)?;
    let model = scene.add_grid(model);
    for at in CellBox::new([-50, 0, -50], [49, 0, 49]).cells().map(|at| at * 12 + 5) {
        let translation = at.with_y(terrain.ground_level(at.x, at.z)).as_dvec3();
        scene.place(model, Transform { translation, rotation: DQuat::from_rotation_y(at.x.into()), scale: 0.5 });
    }
    println!("the same among 10,000 turned objects     {:8.2} µs", 1e6 * walk(&scene, start));
    let moving = scene.place(model, Transform::IDENTITY);
    let mut move_and_cast = |frame: u32| {
        scene[moving].transform.translation.x = f64::from(frame);
        black_box(scene.cast_ray(Ray::new(start, [(f64::from(frame)).sin(), -2.0, 0.3])));
    };
    let seconds = best(|| (0..FRAMES).for_each(&mut move_and_cast)) / f64::from(FRAMES);
    println!("moving one of them, and casting a ray    {:8.2} µs", 1e6 * seconds);

    let sphere = Shape::sphere([0.3, 40.1, 0.7], 32.0);
    let (_, edit) = land.clone().record(|grid| grid.carve(sphere));
    let patches = [
        ("a patch of one voxel", Patch::new().set([1000, 70, -1000], stone)),
        ("of a carved sphere of radius 32", Patch::new().carve(sphere)),
        ("of the same, recorded cell by cell", Patch::from(&edit)),
    ];
    for (name, patch) in patches {
        println!("{name:40} {:8} bytes", patch.to_bytes(&palette)?.len());
    }

    // A ball on a post, which is then cut.
    let (ball, cut) = (Shape::sphere(start + DVec3::Y * 40.0, 28.8), CellBox::new([0, top + 5, 0], [1, top + 9, 1]));
    land.fill(CellBox::new([0; 3], [1, top + 40, 1]), stone)?;
    land.fill(ball, stone)?;
    land.carve(cut)?;
    let find = || land.loose_pieces(cut, &palette, Support::new());
    let count: u64 = find().iter().map(Grid::solid_count).sum();
    println!(
        "{:40} {:8.2} ms",
        format!("finding a loose piece of {count} voxels"),
        1e3 * best(|| drop(black_box(find())))
    );
    Ok(())
}
