//! The one way out.

use std::io::{BufWriter, Write};
use std::path::Path;

use super::error::{FormatError, Result, unsupported};
use super::merge::merge_objects;
use super::{Format, minecraft, parts, vox, vxc};
use crate::disk::File;
use crate::warnings::Warnings;
use crate::world::{Document, Scene};
use crate::{is_stream, write_atomically};

const WRITABLE: &str =
    if cfg!(feature = "meshes") { ".vxc, .vox, .schem, .glb or .obj" } else { ".vxc, .vox or .schem" };

/// Writes a scene as `.vxc`, `.vox` or `.schem`, or with the feature `meshes` as `.glb` or `.obj`, by the extension of
/// `path`. A failure leaves an existing file as it was.
///
/// A `.vxc` holds everything but textures. A `.vox` holds one grid of 255 colours, and a `.schem` one grid of
/// Minecraft's block states. An `.obj` gets an `.mtl` and a folder of textures beside it. The warnings say what was lost.
pub fn save(path: impl AsRef<Path>, scene: &Scene) -> std::result::Result<Vec<String>, FormatError> {
    save_as(&path, Format::for_output(&path)?, scene)
}

/// Like [`save`], but in the given format whatever the name.
pub fn save_as(path: impl AsRef<Path>, format: Format, scene: &Scene) -> std::result::Result<Vec<String>, FormatError> {
    let path = path.as_ref();
    write(Some(path), format, scene, None).map_err(|error| error.in_file(path))
}

/// Like [`save_as`], but with all that goes with the scene. A `.vox` and a `.vxc` hold its [document](vxc::World::document),
/// and a mesh the parts that show.
pub fn save_world(
    path: impl AsRef<Path>,
    format: Format,
    world: &vxc::World,
) -> std::result::Result<Vec<String>, FormatError> {
    let path = path.as_ref();
    write_world(Some(path), format, world).map_err(|error| error.in_file(path))
}

/// The warnings or the refusal that [`save_world`] would give. Nothing is written.
pub fn losses(format: Format, world: &vxc::World) -> std::result::Result<Vec<String>, FormatError> {
    write_world(None, format, world)
}

fn write_world(path: Option<&Path>, format: Format, world: &vxc::World) -> Result<Vec<String>> {
    if format == Format::Vxc {
        path.map_or(Ok(()), |path| world.save(path))?;
        return write(None, format, &world.scene, None);
    }
    if world.endless.is_some() {
        return Err(unsupported("only a .vxc file holds an endless world"));
    }
    write(path, format, &world.scene, world.document.as_ref())
}

impl Format {
    /// The format that [`save`] writes to `path`: that of its extension, or `.vxc` for a [stream](is_stream) with none.
    pub fn for_output(path: impl AsRef<Path>) -> std::result::Result<Self, FormatError> {
        let path = path.as_ref();
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "vox" => Ok(Self::Vox),
            Some(extension) if extension == "vxc" => Ok(Self::Vxc),
            Some(extension) if extension == "schem" => Ok(Self::Schem),
            Some(extension) if cfg!(feature = "meshes") && extension == "glb" => Ok(Self::Glb),
            Some(extension) if cfg!(feature = "meshes") && extension == "obj" => Ok(Self::Obj),
            _ if is_stream(path) => Ok(Self::Vxc),
            _ => {
                let cause = format!("the name must end in {WRITABLE}, which are the formats that voxcast writes");
                Err(unsupported(cause).in_file(path))
            }
        }
    }
}

/// With no path it only finds the warnings.
fn write(path: Option<&Path>, format: Format, scene: &Scene, document: Option<&Document>) -> Result<Vec<String>> {
    let mut warnings = Warnings::default();
    let put =
        |write: &dyn Fn(&mut BufWriter<&File>) -> Result<()>| path.map_or(Ok(()), |path| write_atomically(path, write));
    match format {
        Format::Vox if let Some(document) = document => {
            let bytes = vox::write_document(document, scene, &mut warnings)?;
            put(&|file| Ok(file.write_all(&bytes)?))?;
        }
        Format::Vox => {
            let grid = merge_objects(scene, &mut warnings)?;
            let writer = vox::Writer::new(&grid, scene.palette(), &mut warnings)?;
            put(&|file| Ok(writer.write(file)?))?;
        }
        Format::Schem => {
            let grid = match document {
                Some(document) => {
                    parts::count_flattened(document, scene, &mut warnings);
                    parts::note_single_frame(document, &mut warnings);
                    parts::flatten(scene)?
                }
                None => merge_objects(scene, &mut warnings)?,
            };
            let writer = minecraft::Writer::new(&grid, scene.palette(), &mut warnings)?;
            put(&|file| writer.write(file))?;
        }
        Format::Vxc => {
            put(&|file| vxc::write(scene, file))?;
            vxc::warn_of_lost_textures(scene, &mut warnings);
        }
        #[cfg(feature = "meshes")]
        Format::Glb | Format::Obj => super::mesh::write(path, format, scene, document, &mut warnings)?,
        _ => return Err(unsupported(format_args!("voxcast writes {WRITABLE}, and no {format}"))),
    }
    Ok(warnings.into())
}
