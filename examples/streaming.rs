//! An endless world from a source of your own: fly, build, save, reopen, and take a picture.
//!
//! `cargo run --release --example streaming` writes `towers.vxc` and `towers.png` to the current folder.

use std::error::Error;
use std::ops::RangeInclusive;

use voxcast::formats::vxc::{self, Generator};
use voxcast::glam::{IVec3, dvec3};
use voxcast::render::{Camera, Frame, Gpu, Headless};
use voxcast::stream::{ChunkSource, Resumed, Settings, Streamer};
use voxcast::{Chunk, Grid, Palette, Scene, Shape, Transform, Voxel};

/// A lawn with a tower on every other chunk.
struct Towers {
    seed: u32,
}

impl ChunkSource for Towers {
    fn chunk(&self, position: IVec3) -> Chunk {
        if position.y == -1 {
            return Chunk::uniform(Voxel::color([110, 150, 80]));
        }
        if (position.x | position.z) & 1 == 1 {
            return Chunk::EMPTY;
        }
        let place = [self.seed, position.x as u32, position.z as u32];
        let dice = place.into_iter().fold(0, |dice: u32, part| (dice.rotate_left(15) ^ part).wrapping_mul(0x9E37_79B1));
        let (height, shade) = (8 + (dice >> 26) as i32, (dice >> 16) as u8 % 70);
        Chunk::from_fn(|cell| match position.y * Chunk::SIDE + cell.y {
            y if y > height => Voxel::EMPTY,
            y if y % 4 == 2 && y < height => Voxel::color([50, 70, 95]),
            _ => Voxel::color([235, 220 - shade, 200 - shade]),
        })
    }

    fn layers(&self) -> RangeInclusive<i32> {
        -1..=14
    }

    fn generator(&self) -> Option<Generator> {
        Some(Generator::new("example:towers", 1, self.seed.into()))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut headless = Headless::new(&Gpu::open(None)?);
    let limit = headless.gpu().device.limits().max_storage_buffer_binding_size;
    let settings = Settings::new().view_distance(768).device_limit(limit);

    let mut scene = Scene::new();
    let grid = scene.add_grid(Grid::new());
    scene.place(grid, Transform::IDENTITY);
    let mut streamer = Streamer::new(Towers { seed: 7 }, settings);

    // Edit the grid as usual. The streamer notices, and keeps the edit when its chunks are evicted.
    let balloon = dvec3(0.0, 100.0, 0.0);
    streamer.load(&mut scene[grid], balloon);
    scene[grid].fill(Shape::sphere(balloon, 24.0), Voxel::color([220, 50, 40]))?;

    // These two calls are all that a frame needs.
    for frame in 0..300 {
        streamer.update(&mut scene[grid], [8.0 * f64::from(frame), 100.0, 0.0]);
        headless.update(&scene)?;
    }
    streamer.snapshot(&scene, grid).save("towers.vxc")?;
    println!("towers.vxc holds {} edited chunks", streamer.status().edited_chunks);

    let world = vxc::load("towers.vxc", Palette::new())?;
    let Resumed { mut scene, grid, mut streamer, .. } = Streamer::resume(world, Towers { seed: 7 }, settings)?;
    let camera = Camera::looking_at([130.0, 135.0, 90.0], [0.0, 75.0, 0.0]);
    let status = streamer.load(&mut scene[grid], camera.eye);
    headless.update(&scene)?;

    let mut frame = Frame::new(camera);
    frame.lighting.fog.end = status.view_distance as f32;
    headless.render(&frame, [1280, 720])?.save_png("towers.png")?;
    println!("towers.png shows them again");
    Ok(())
}
