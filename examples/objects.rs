//! Places one model many times and moves every copy, with a frame loop like a game's.
//!
//! `cargo run --release --example objects` writes the last frame to `objects.png`.

use voxcast::glam::{DQuat, DVec3};
use voxcast::{Camera, CellBox, Frame, Gpu, GpuGridResident, Grid, Scene, Shape, Transform, View, Voxel};

const COPIES: u32 = 240;

/// A spiral that turns with time, while each copy tumbles.
fn placement(copy: u32, seconds: f64) -> Transform {
    let along = f64::from(copy) / f64::from(COPIES);
    let orbit = DQuat::from_rotation_y(2.4 * f64::from(copy) + seconds);
    let translation = orbit * DVec3::new(190.0 * along.sqrt(), 130.0 - 115.0 * along, 0.0);
    Transform {
        translation,
        rotation: orbit * DQuat::from_rotation_x(f64::from(copy) + seconds),
        scale: 0.4 + 0.6 * along,
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut model = Grid::new();
    model.fill(CellBox::new([-8; 3], [7; 3]), Voxel::color([235, 225, 205]))?;
    model.paint(Shape::sphere([0.0; 3], 10.5), Voxel::color([220, 80, 50]))?;
    model.carve(Shape::sphere([0.0; 3], 9.5))?;

    let mut scene = Scene::new();
    let model = scene.add_grid(model);
    let copies: Vec<_> = (0..COPIES).map(|copy| (copy, scene.place(model, placement(copy, 0.0)))).collect();

    let gpu = Gpu::open(None)?;
    let (mut resident, mut view) = (GpuGridResident::new(&gpu.device), View::new(&gpu.device, [960, 540])?);
    let mut frame = Frame::new(Camera::looking_at([0.0, 230.0, 290.0], [0.0, 20.0, 20.0]));
    frame.lighting.ground = Some(0.0);

    for tick in 0..5 {
        for &(copy, object) in &copies {
            scene[object].transform = placement(copy, f64::from(tick) / 60.0);
        }
        let mut encoder = gpu.encoder();
        let stats = resident.update(&gpu.queue, &mut encoder, &scene)?;
        gpu.renderer.render(&mut encoder, &resident, &mut view, &frame)?;
        gpu.queue.submit([encoder.finish()]);
        println!("frame {tick}: {} bytes uploaded, {} of them voxels", stats.bytes, stats.voxel_bytes);
    }
    gpu.read_picture(&view)?.save_png("objects.png")?;
    println!("Wrote objects.png");
    Ok(())
}
