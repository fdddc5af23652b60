//! The one way out.

use std::path::Path;

use super::error::{FormatError, Result, unsupported};
use super::merge::merge_objects;
use super::{Format, minecraft, vox, vxc};
use crate::warnings::Warnings;
use crate::world::Scene;
use crate::{is_stream, write_atomically};

/// Writes a scene as `.vxc`, `.vox` or `.schem`, by the extension of `path`. A failure leaves an existing file as it was.
///
/// A `.vxc` holds everything but textures. A `.vox` holds one grid of 255 colours, and a `.schem` one grid of
/// Minecraft's block states. The warnings say what was lost.
pub fn save(path: impl AsRef<Path>, scene: &Scene) -> std::result::Result<Vec<String>, FormatError> {
    save_as(&path, Format::for_output(&path)?, scene)
}

/// Like [`save`], but in the given format whatever the name.
pub fn save_as(path: impl AsRef<Path>, format: Format, scene: &Scene) -> std::result::Result<Vec<String>, FormatError> {
    let path = path.as_ref();
    write(path, format, scene).map_err(|error| error.in_file(path))
}

impl Format {
    /// The format that [`save`] writes to `path`: that of its extension, or `.vxc` for a [stream](is_stream) with none.
    pub fn for_output(path: impl AsRef<Path>) -> std::result::Result<Self, FormatError> {
        let path = path.as_ref();
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "vox" => Ok(Self::Vox),
            Some(extension) if extension == "vxc" => Ok(Self::Vxc),
            Some(extension) if extension == "schem" => Ok(Self::Schem),
            _ if is_stream(path) => Ok(Self::Vxc),
            _ => {
                let cause = "the name must end in .vxc, .vox or .schem, which are the formats that voxcast writes";
                Err(unsupported(cause).in_file(path))
            }
        }
    }
}

fn write(path: &Path, format: Format, scene: &Scene) -> Result<Vec<String>> {
    let mut warnings = Warnings::default();
    match format {
        Format::Vox => {
            let grid = merge_objects(scene, &mut warnings)?;
            let writer = vox::Writer::new(&grid, scene.palette(), &mut warnings)?;
            write_atomically(path, |file| writer.write(file))?;
        }
        Format::Schem => {
            let writer = minecraft::Writer::new(&merge_objects(scene, &mut warnings)?, scene.palette(), &mut warnings)?;
            write_atomically(path, |file| writer.write(file))?;
        }
        Format::Vxc => {
            write_atomically(path, |file| vxc::write(scene, file))?;
            vxc::warn_of_lost_textures(scene, &mut warnings);
        }
        _ => return Err(unsupported(format_args!("voxcast writes .vxc, .vox and .schem, and no {format}"))),
    }
    Ok(warnings.into())
}
