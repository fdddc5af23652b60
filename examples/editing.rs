//! Digs where a ray lands, undoes part of it, and shows how little each edit uploads.
//!
//! `cargo run --release --example editing` writes `editing.png`.

use voxcast::{CellBox, Frame, Gpu, Grid, Headless, Ray, Scene, Shape, Voxel};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut ground = Grid::new();
    for (bottom, top, color) in [(0, 19, [120, 120, 130]), (20, 29, [150, 105, 70]), (30, 31, [110, 165, 70])] {
        ground.fill(CellBox::new([-96, bottom, -96], [95, top, 95]), Voxel::color(color))?;
    }
    let mut scene = Scene::from(ground);
    let mut headless = Headless::new(&Gpu::open(None)?);
    let mut upload = |what: &str, scene: &Scene| {
        headless.update(scene).map(|stats| println!("{what:<14}{:>5} chunks {:>8} bytes", stats.chunks, stats.bytes))
    };
    upload("whole world", &scene)?;

    let hit = scene.cast_ray(Ray::new([0.0, 80.0, 0.0], [0.4, -1.0, 0.5])).ok_or("the ray missed")?;
    let grid = scene[hit.object].grid;
    scene[grid].set(hit.cell + hit.face.normal(), Voxel::color([220, 50, 40]));
    upload("one voxel", &scene)?;

    scene[grid].carve(Shape::sphere(hit.cell.as_dvec3(), 26.0))?;
    upload("a crater", &scene)?;

    let tower = |x: i32| CellBox::new([x, 32, -60], [x + 15, 90, -45]);
    scene[grid].fill(tower(-60), Voxel::color([230, 220, 200]))?;
    let (built, second_tower) = scene[grid].record(|grid| grid.fill(tower(20), Voxel::color([230, 220, 200])));
    built?;
    upload("two towers", &scene)?;

    scene[grid].undo(&second_tower);
    upload("undo of one", &scene)?;

    headless.render(&Frame::showing(&scene, 16.0 / 9.0), [960, 540])?.save_png("editing.png")?;
    println!("Wrote editing.png");
    Ok(())
}
