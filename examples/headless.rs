//! Builds a small world and writes a picture of it, with no window.
//!
//! `cargo run --release --example headless` writes `headless.png`.

use voxcast::{CellBox, Frame, Gpu, Grid, Headless, Material, Mode, Palette, Scene, Shape, Voxel};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut palette = Palette::new();
    let gold = Voxel::with_material(&mut palette, Material::metal([245, 200, 100], 0.35));
    let water = Voxel::with_material(&mut palette, Material::glass([150, 215, 240]));

    let mut grid = Grid::new();
    grid.fill(CellBox::new([-40, 0, -40], [39, 7, 39]), Voxel::color([225, 215, 195]))?;
    grid.fill(CellBox::new([-32, 3, 4], [-2, 7, 32]), water)?;
    grid.fill(CellBox::new([-40, 8, -40], [39, 43, -32]), Voxel::color([200, 90, 70]))?;
    for x in [-24.0, 0.0, 24.0] {
        grid.carve(Shape::sphere([x, 26.0, -35.5], 9.0))?;
    }
    grid.fill(Shape::sphere([18.0, 21.0, -2.0], 14.0), gold)?;
    let scene = Scene::from_grid(grid, palette);

    let mut headless = Headless::new(&Gpu::open(None)?);
    headless.update(&scene)?;
    let frame = Frame::showing(&scene, 4.0 / 3.0).with_mode(Mode::Path).with_samples(64);
    headless.render(&frame, [640, 480])?.save_png("headless.png")?;
    println!("Wrote headless.png");
    Ok(())
}
