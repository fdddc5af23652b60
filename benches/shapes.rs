//! Times a village of shaped blocks against the same village as cubes.
//!
//! `cargo bench --bench shapes -- HOUSE.schem [MORE.schem ...] [PACK.zip]`

use std::error::Error;
use std::path::PathBuf;

use voxcast::bench::{self, Contender};
use voxcast::blocks::{BlockTexture, Turn};
use voxcast::formats::ResourcePacks;
use voxcast::formats::{self, LoadOptions};
use voxcast::glam::{DVec3, IVec3};
use voxcast::{Camera, CellBox, Face, Frame, Gpu, Grid, Headless, Mode, Palette, Scene, View, Voxel};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PLOTS: i32 = 12;
const STREET: i32 = 6;
const SIZE: [u32; 2] = [1920, 1080];

/// The houses in turn, each facing another way, on a lawn. Returns the width of a plot too.
fn village(files: &[PathBuf]) -> Result<(Scene, i32)> {
    let (packs, files): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.extension().is_none_or(|it| it == "zip"));
    let (packs, mut palette, mut houses) = (ResourcePacks::open(&packs)?, Palette::builtin(), Vec::new());
    for file in files {
        let options = LoadOptions::new().palette(palette).block_states(true).resource_packs(packs.clone());
        let scene = formats::load(file, &options)?.scene;
        let house = &scene[scene.first_grid().ok_or("a file has no grid")?];
        palette = scene.palette().clone();
        houses.extend((0..4).map(|quarters| house.turned(Turn::clockwise(Face::PosY, quarters), &mut palette)));
    }
    let bounds: Vec<_> = houses.iter().map(Grid::bounds).collect::<Option<_>>().ok_or("a file is empty")?;
    let pitch = STREET + bounds.iter().map(|cells| cells.max().x - cells.min().x + 1).max().ok_or("name a house")?;
    let (mut grid, lawn) = (Grid::new(), Voxel::named(&palette, "core:grass").ok_or("grass is built in")?);
    grid.fill(CellBox::new([0, -1, 0], [PLOTS * pitch + STREET, -1, PLOTS * pitch + STREET]), lawn)?;
    for plot in CellBox::new([0; 3], [PLOTS - 1, 0, PLOTS - 1]).cells() {
        let index = (plot.x + 3 * plot.z) as usize % houses.len();
        grid.paste(&houses[index], plot * pitch + IVec3::new(STREET, 0, STREET) - bounds[index].min())?;
    }
    Ok((Scene::from_grid(grid, palette), pitch))
}

/// Each block loses its shape, and shows the first of its tiles on every side.
fn as_cubes(village: &Scene) -> Scene {
    let mut scene = village.clone();
    for (id, block) in village.palette().blocks() {
        let Some((stable_id, shape)) = village.palette().stable_id(id).zip(block.shape.as_ref()) else { continue };
        let tile = shape.elements().iter().flat_map(|element| element.faces).find_map(|face| face?.tile);
        let mut cube = block.clone();
        cube.shape = None;
        cube.texture = block.texture.or(tile.map(|tile| BlockTexture::new([tile; 6])));
        scene.palette_mut().define(stable_id, cube);
    }
    scene
}

fn main() -> Result<()> {
    let files: Vec<_> =
        std::env::args_os().skip(1).filter(|argument| argument != "--bench").map(PathBuf::from).collect();
    let (shaped, pitch) = village(&files)?;
    let gpu = Gpu::open(None)?;
    let mut uploads = [Headless::new(&gpu), Headless::new(&gpu)];
    uploads[0].update(&as_cubes(&shaped))?;
    uploads[1].update(&shaped)?;

    let crossing = DVec3::new(f64::from(2 * pitch) + 3.3, 1.7, f64::from(2 * pitch) + 2.6);
    let views = [
        ("along a street", [0.1, 0.05, 1.0]),
        ("across a corner", [1.0, 0.2, 0.6]),
        ("toward the edge", [-1.0, 0.1, -0.3]),
    ];
    println!("{:16} {:7} {:>9} {:>9} {:>6}", "view", "mode", "cubes ms", "shapes ms", "ratio");
    for (name, heading) in views {
        for mode in [Mode::Albedo, Mode::Lit] {
            let frame = &Frame::new(Camera::looking_at(crossing, crossing + DVec3::from(heading))).with_mode(mode);
            let mut contenders: Vec<Contender> = Vec::new();
            for upload in &uploads {
                let (mut view, gpu) = (View::new(&gpu.device, SIZE)?, &gpu);
                contenders.push(Box::new(move |encoder| {
                    view.restart();
                    gpu.renderer.render(encoder, upload.resident(), &mut view, frame).map(drop)
                }));
            }
            let timings = bench::race(&gpu, &mut contenders)?;
            let (cubes, shapes) = (timings[0].median_ms, timings[1].median_ms);
            println!("{name:16} {:7} {cubes:9.3} {shapes:9.3} {:6.2}", format!("{mode:?}"), shapes / cubes);
        }
    }
    Ok(())
}
