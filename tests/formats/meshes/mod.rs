//! Meshes and heightmaps in, and meshes out.

mod corpus;
mod exported;
mod exporting;
mod heightmaps;
mod reading;
mod refusals;
mod surfaces;
mod voxelizing;

use std::path::Path;

use voxcast::formats::{self, LoadOptions, Loaded, MeshOptions};
use voxcast::{Grid, Scene};

use crate::only_grid;

fn at(resolution: u32) -> MeshOptions {
    MeshOptions::new().resolution(resolution)
}

#[track_caller]
fn read(bytes: &[u8], options: MeshOptions) -> Loaded {
    formats::read(bytes, &LoadOptions::new().mesh(options)).unwrap()
}

#[track_caller]
fn load(path: impl AsRef<Path>, options: MeshOptions) -> Loaded {
    formats::load(path, &LoadOptions::new().mesh(options)).unwrap()
}

/// The scene of a file that must open with no warning.
#[track_caller]
fn clean(bytes: &[u8], options: MeshOptions) -> Scene {
    let Loaded { scene, warnings, .. } = read(bytes, options);
    assert_eq!(warnings, [""; 0]);
    scene
}

#[track_caller]
fn grid(bytes: &[u8], options: MeshOptions) -> Grid {
    only_grid(&clean(bytes, options)).clone()
}

fn size(grid: &Grid) -> [u32; 3] {
    grid.bounds().unwrap().size().into()
}
