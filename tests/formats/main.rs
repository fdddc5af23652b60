//! Reading and writing voxel files.

mod animation;
mod build;
#[cfg(feature = "cli")]
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod corpus;
mod hostile;
mod legacy;
mod losses;
#[cfg(feature = "meshes")]
mod meshes;
mod minecraft;
mod pack;
mod parts;
mod resource_packs;
mod states;
mod vox;
mod voxlap;
mod worlds;
mod writing;

use std::collections::BTreeMap;

use voxcast::formats::{self, ErrorKind, LoadOptions, Loaded};
use voxcast::{Grid, Material, Scene};

type Cell = [i32; 3];

fn read(bytes: &[u8]) -> Loaded {
    formats::read(bytes, &LoadOptions::new()).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn assert_refused(bytes: &[u8], kind: ErrorKind, words: &str) {
    let error = formats::read(bytes, &LoadOptions::new()).expect_err(words);
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?} is not {kind:?} with {words:?}");
}

#[track_caller]
fn assert_warned(warnings: &[String], words: &str) {
    assert!(warnings.iter().any(|warning| warning.contains(words)), "{warnings:?} lack {words:?}");
}

fn only_grid(scene: &Scene) -> &Grid {
    assert_eq!((scene.grids().len(), scene.objects().len()), (1, 1));
    scene.grids().next().unwrap().1
}

fn materials(scene: &Scene) -> BTreeMap<Cell, Material> {
    let cells = only_grid(scene).solid_cells();
    cells.map(|(cell, voxel)| (cell.to_array(), voxel.material(scene.palette()).unwrap())).collect()
}

fn colors(scene: &Scene) -> BTreeMap<Cell, [u8; 3]> {
    materials(scene).into_iter().map(|(cell, material)| (cell, material.color)).collect()
}

/// A seeded source of numbers: SplitMix64.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 33) as usize % bound
    }
}
