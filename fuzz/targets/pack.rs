//! Resource packs, as an archive or as the files of a folder, through to the blocks that they give.

#![no_main]

use std::fs;

use voxcast::Scene;
use voxcast::formats::ResourcePacks;
use voxcast_fuzz::pack;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    voxcast_fuzz::use_one_thread();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pack");
    if bytes.starts_with(b"PK") {
        fs::write(&path, bytes).unwrap();
    } else {
        for (name, content) in pack::files(bytes) {
            fs::create_dir_all(path.join(&name).parent().unwrap()).unwrap();
            fs::write(path.join(name), content).unwrap();
        }
    }
    let Ok(packs) = ResourcePacks::open(&[path]) else { return };
    let mut scene = Scene::new();
    let blocks = pack::STATES.map(|state| scene.palette_mut().reserve(&format!("minecraft:{state}").parse().unwrap()));
    packs.apply(&mut scene);
    assert!(blocks.iter().all(|&block| scene.palette().is_defined(block)));
});
