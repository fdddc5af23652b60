//! What the targets share.

pub mod pack;
pub mod seal;

use std::sync::Once;

use voxcast::formats::{self, LoadOptions, MeshOptions};

/// Keeps rayon's work on the fuzzer's thread, so that coverage depends on the input alone.
pub fn use_one_thread() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap());
}

/// Reads a file that starts with `signature`, which keeps the fuzzer from drifting to another reader.
pub fn read_as(signature: &[u8], bytes: &[u8]) {
    use_one_thread();
    let bytes = [signature, bytes.get(signature.len()..).unwrap_or_default()].concat();
    // More than one chunk, and few enough cells to be quick.
    let mesh = MeshOptions::new().resolution(18).solid(bytes.len() % 3 == 0);
    match formats::read(&bytes, &LoadOptions::new().block_states(bytes.len() % 2 == 0).mesh(mesh)) {
        Err(error) => assert!(!error.to_string().is_empty()),
        Ok(loaded) => {
            loaded.scene.bounds();
            if let Some(animation) = loaded.animation {
                animation.grid_at(animation.frame_count() / 2).ok();
            }
        }
    }
}
