//! Terrain, streaming and saves.

#[path = "../common/mod.rs"]
mod common;
mod damage;
#[cfg(feature = "cli")]
mod generate;
mod levels;
mod multiplayer;
mod opening;
mod patches;
mod pictures;
mod released_saves;
mod saves;
mod sources;
#[macro_use]
mod specification;
mod streaming;
mod terrain;
mod terrain_version_1;
mod version_2;
mod version_2_parts;

use proptest::prelude::ProptestConfig;
use voxcast::blocks::{BlockCatalog, BlockPack};
use voxcast::formats::vxc::World;
use voxcast::{Grid, Palette, Scene};

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    ProptestConfig { cases, rng_seed, failure_persistence: None, max_shrink_iters: 64, ..Default::default() }
}

fn bytes_of(world: &World) -> Vec<u8> {
    let mut bytes = Vec::new();
    world.write(&mut bytes).unwrap();
    bytes
}

fn only_grid(scene: &Scene) -> &Grid {
    assert_eq!(scene.grids().len(), 1);
    &scene[scene.first_grid().unwrap()]
}

/// Applies a catalog of plain-coloured blocks, each given by its fields.
fn apply_catalog(palette: &mut Palette, blocks: &[&str]) {
    let blocks: String = blocks.iter().map(|fields| format!("({fields}, name: \"\", visibility: Opaque),")).collect();
    let catalog = BlockCatalog::parse(format!("(blocks: [{blocks}])").as_bytes(), "blocks.ron").unwrap();
    palette.apply_packs(&[BlockPack::new(catalog, None, |_| unreachable!("no block has a texture")).unwrap()]).unwrap();
}

fn catalog(blocks: &[&str]) -> Palette {
    let mut palette = Palette::new();
    apply_catalog(&mut palette, blocks);
    palette
}

fn on_threads<R: Send>(count: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(work)
}
