//! KTX2 atlases, their index, and the decoders of their texels.

#![no_main]

use voxcast::blocks::{Atlas, BakedAtlas};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    voxcast_fuzz::use_one_thread();
    Atlas::from_ktx2(bytes).map(|atlas| atlas.decoded()).ok();
    BakedAtlas::from_ktx2(bytes).ok();
});
