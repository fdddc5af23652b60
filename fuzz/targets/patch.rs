//! Patches, as they are and behind a valid checksum. Whatever is accepted must apply, and survive being sent on.

#![no_main]

use voxcast::world::Patch;
use voxcast::{Grid, Palette};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    voxcast_fuzz::use_one_thread();
    for bytes in [bytes, &[bytes, &voxcast_fuzz::seal::checksum(bytes)].concat()] {
        let mut palette = Palette::new();
        let Ok(patch) = Patch::from_bytes(bytes, &mut palette) else {
            assert_eq!(palette.blocks().len(), 0);
            continue;
        };
        assert_eq!(Patch::from_bytes(&patch.to_bytes(&palette).unwrap(), &mut palette).unwrap(), patch);
        // A large one is valid, and only slows the search.
        if patch.bounds().is_some_and(|cells| cells.volume() < 1 << 18) {
            Grid::new().apply(&patch).unwrap();
        }
    }
});
