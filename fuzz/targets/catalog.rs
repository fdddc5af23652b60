//! Block catalogs, through to the palette that they make.

#![no_main]

use voxcast::Palette;
use voxcast::blocks::{BlockCatalog, BlockPack};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    voxcast_fuzz::use_one_thread();
    let texture = include_bytes!("../../assets/textures/planks.png");
    let catalog = BlockCatalog::parse(bytes, "blocks.ron");
    if let Ok(pack) = catalog.and_then(|catalog| BlockPack::new(catalog, None, |_| Ok(texture.into()))) {
        Palette::new().apply_packs(&[pack]).ok();
    }
});
