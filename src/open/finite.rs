//! Any file as a finite scene. These two calls are public as `formats::load` and `formats::read`.

use std::path::Path;

use crate::formats::vxc::World;
use crate::formats::{self, FormatError, LoadOptions, Loaded};
use crate::terrain;

/// Reads the voxel file at `path`. Errors name the file.
///
/// An endless save gives its edits and the land round its camera. [`open::file`](super::file) streams it instead.
pub fn load(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Loaded, FormatError> {
    formats::load_stored(path.as_ref(), options).map(make_finite)
}

/// Reads a voxel file from memory, as [`load`] does.
pub fn read(bytes: &[u8], options: &LoadOptions) -> Result<Loaded, FormatError> {
    formats::read_stored(bytes, options).map(make_finite)
}

fn make_finite(mut loaded: Loaded) -> Loaded {
    if loaded.endless.is_none() {
        return loaded;
    }
    let mut world = World { generator: loaded.generator, endless: loaded.endless, ..World::new(loaded.scene) };
    loaded.warnings.push(match terrain::surround_edits(&mut world) {
        Ok(side) => format!("this world is endless; the scene holds its edits and {side} × {side} cells of it"),
        Err(error) => format!("this world is endless, and the scene holds only its edits: {error}"),
    });
    Loaded { scene: world.scene, generator: world.generator, endless: None, ..loaded }
}
