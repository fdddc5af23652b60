//! Minecraft's worlds.

mod corpus;
mod damage;
mod folders;
mod layouts;
mod streaming;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use voxcast::formats::{self, LoadOptions, Loaded};
use voxcast::{Grid, Palette, Scene};

use crate::build::anvil::{AIR, Block, Column, Layout, STONE, compressed, region};
use crate::{Cell, only_grid};

/// The id of the block in each cell.
pub fn ids(scene: &Scene) -> BTreeMap<Cell, String> {
    ids_of(only_grid(scene), scene.palette())
}

fn ids_of(grid: &Grid, palette: &Palette) -> BTreeMap<Cell, String> {
    let id = |voxel: voxcast::Voxel| palette.stable_id(voxel.as_block().unwrap()).unwrap().to_string();
    grid.solid_cells().map(|(cell, voxel)| (cell.to_array(), id(voxel))).collect()
}

fn load(path: impl AsRef<Path>) -> Loaded {
    formats::load(path, &LoadOptions::new().block_states(true)).unwrap_or_else(|error| panic!("{error}"))
}

/// A column with so many layers of one block, compressed.
fn floor(position: [i32; 2], block: Block, height: i32) -> ([i32; 2], Vec<u8>) {
    let block = |[_, y, _]: Cell| if y < height { block } else { AIR };
    let column = Column { sections: 0..(height + 15) / 16, ..Column::new(Layout::Containers, position, &block) };
    (position, compressed(2, &column.to_nbt()))
}

struct World(TempDir);

impl World {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Its columns are one layer of stone.
    fn of_stone(folder: &str, columns: &[[i32; 2]]) -> Self {
        let world = Self::new();
        world.write(&format!("{folder}/r.0.0.mca"), region(columns.iter().map(|&at| floor(at, STONE, 1))));
        world
    }

    fn root(&self) -> PathBuf {
        self.0.path().join("My wörld")
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }
}
