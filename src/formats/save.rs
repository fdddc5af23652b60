//! The one way out.

use std::path::Path;

use super::error::{FormatError, Result, unsupported};
use super::merge::merge_objects;
use super::{vox, vxc};
use crate::world::Scene;
use crate::write_atomically;

/// Writes a scene as `.vxc` or `.vox`, by the extension of `path`. A failure leaves an existing file as it was.
///
/// A `.vxc` holds everything. A `.vox` holds one grid of 255 colours, and the warnings say what that cost.
pub fn save(path: impl AsRef<Path>, scene: &Scene) -> std::result::Result<Vec<String>, FormatError> {
    let path = path.as_ref();
    write(path, scene).map_err(|error| error.in_file(path))
}

fn write(path: &Path, scene: &Scene) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "vox" => {
            let grid = merge_objects(scene, &mut warnings)?;
            let writer = vox::Writer::new(&grid, scene.palette(), &mut warnings)?;
            write_atomically(path, |file| writer.write(file))?;
        }
        Some(extension) if extension == "vxc" => write_atomically(path, |file| vxc::write(scene, file))?,
        _ => return Err(unsupported("the name must end in .vxc or .vox, which are the formats that voxcast writes")),
    }
    Ok(warnings)
}
