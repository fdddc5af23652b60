//! Saves, as they are and behind valid checksums. Whatever is accepted must survive being saved again.

#![no_main]

use voxcast::Palette;
use voxcast::formats::vxc;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    voxcast_fuzz::use_one_thread();
    let save = if bytes.starts_with(&vxc::MAGIC) { bytes.to_vec() } else { voxcast_fuzz::seal::seal(bytes) };
    if let Ok(world) = vxc::read(&save, Palette::new()) {
        let count = |world: &vxc::World| world.scene.grids().map(|(_, grid)| grid.solid_count()).sum::<u64>();
        let mut again = Vec::new();
        world.write(&mut again).unwrap();
        assert_eq!(count(&vxc::read(&again, Palette::new()).unwrap()), count(&world));
    }
});
