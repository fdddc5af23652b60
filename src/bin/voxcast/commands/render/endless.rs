//! The part of an endless world that a camera sees.

use std::path::Path;

use anyhow::Context;
use voxcast::formats::vxc;
use voxcast::glam::DVec3;
use voxcast::stream::{Settings, Streamer};
use voxcast::terrain::{self, Terrain};
use voxcast::{Grid, Palette, Scene, Transform};

use crate::terminal;

/// Streams a saved world, or with no file the built-in one, for `distance` cells round `eye`.
pub fn scene_round(file: Option<&Path>, mut palette: Palette, eye: DVec3, distance: u32) -> anyhow::Result<Scene> {
    let settings = Settings::new().view_distance(distance);
    let (mut scene, grid, mut streamer) = match file {
        Some(path) => {
            let resumed = terrain::resume(vxc::load(path, palette)?, settings)
                .with_context(|| format!("{}: --view-distance cannot stream it", path.display()))?;
            (resumed.scene, resumed.grid, resumed.streamer)
        }
        None => {
            let streamer = Streamer::new(Terrain::new(terrain::BUILTIN_SEED, &mut palette), settings);
            let mut scene = Scene::with_palette(palette);
            let grid = scene.add_grid(Grid::new());
            scene.place(grid, Transform::IDENTITY);
            (scene, grid, streamer)
        }
    };
    let placed = scene.objects().find(|(_, object)| object.grid == grid);
    let eye = placed.map_or(eye, |(_, object)| object.transform.to_grid(eye));
    let status = streamer.load(&mut scene[grid], eye);
    if let Some(limit) = status.limited_by {
        terminal::warn(format_args!("the view distance is {} cells, to fit {limit}", status.view_distance));
    }
    Ok(scene)
}
