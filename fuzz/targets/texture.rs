//! PNG textures, through resampling and mips.

#![no_main]

use voxcast::blocks::{BlockCatalog, BlockPack};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    voxcast_fuzz::use_one_thread();
    let text = br#"(tile_size: 8, blocks: [(id: "a:b", visibility: Cutout, faces: (all: "b.png"))])"#;
    BlockPack::new(BlockCatalog::parse(text, "blocks.ron").unwrap(), None, |_| Ok(bytes.into())).ok();
});
