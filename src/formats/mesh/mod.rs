//! Meshes and heightmaps, which become voxels as they are opened.

mod checks;
mod files;
mod gltf;
mod heightmap;
mod limits;
mod mtl;
mod obj;
mod pictures;
mod ply;
mod stl;
mod write;

use std::borrow::Cow;
use std::path::Path;

use self::files::Files;
pub(super) use self::stl::is_damaged_binary as is_damaged_stl;
pub(super) use self::write::write;
use super::error::{ErrorKind, FormatError, Result, damaged, unsupported};
use super::{Format, LoadOptions, Loaded, MeshOptions};
use crate::mesh::{self, MeshError, Settings};
use crate::warnings::Warnings;

/// The format of a mesh or a heightmap.
pub(super) fn recognise(bytes: &[u8]) -> Option<Format> {
    /// Enough for the licence that some files start with.
    const HEAD_BYTES: usize = 1 << 16;
    let head = text(&bytes[..bytes.len().min(HEAD_BYTES)]);
    let (start, is_text) = (head.trim_start(), !head.contains('\0'));
    Some(match bytes {
        [b'g', b'l', b'T', b'F', _, 0, 0, 0, ..] => Format::Glb,
        [0x89, b'P', b'N', b'G', ..] if pictures::png_size(bytes).is_some() => Format::Heightmap,
        _ if start.split_ascii_whitespace().next() == Some("ply") => Format::Ply,
        _ if stl::is_whole_binary(bytes) || is_text && stl::is_text(start) => Format::Stl,
        _ if is_text && start.starts_with('{') && text(bytes).contains("\"asset\"") => Format::Gltf,
        _ if is_text && obj::is_obj(start) => Format::Obj,
        _ => return None,
    })
}

/// The files that it refers to are found from `path`.
pub(super) fn read(format: Format, bytes: &[u8], path: Option<&Path>, options: &LoadOptions) -> Result<Loaded> {
    let MeshOptions { resolution, solid, relief, z_up } = options.mesh;
    check_cells("resolution", resolution, 1)?;
    check_cells("relief", relief.unwrap_or(0), 0)?;
    let (mut palette, mut warnings) = (options.palette.clone(), Warnings::default());
    let (files, progress) = (Files::beside(path), options.start_progress());
    let step = |total| progress.step(total);
    let grid = if format == Format::Heightmap {
        heightmap::read(bytes)?.terrain(resolution, relief.unwrap_or(resolution / 4), &step)
    } else {
        let mut model = match format {
            Format::Obj => obj::read(&text(bytes), &files, &mut warnings),
            Format::Ply => ply::read(bytes, &files, &mut warnings),
            Format::Stl => stl::read(bytes),
            _ => gltf::read(bytes, &files, &mut warnings),
        }?;
        if z_up.unwrap_or(format == Format::Stl) {
            model.turn_z_to_y();
        }
        checks::check_model(&model, &mut warnings)?;
        mesh::voxelize(&model, Settings { resolution, solid }, &mut palette, &mut warnings, &step)
    };
    let grid = grid.map_err(|error| explain(error, format_args!("choose a resolution below {resolution}")))?;
    if grid.is_empty() {
        warnings.add("every surface of the mesh is fully transparent, so there are no voxels");
    }
    Ok(Loaded::still(format, grid, palette, warnings))
}

fn check_cells(what: &str, cells: u32, least: u32) -> Result<()> {
    let most = MeshOptions::MAX_RESOLUTION;
    if (least..=most).contains(&cells) {
        return Ok(());
    }
    let kind = if cells > most { ErrorKind::TooLarge } else { ErrorKind::Unsupported };
    Err(FormatError::new(kind, format_args!("the {what} must be from {least} to {most} cells, not {cells}")))
}

/// `remedy` is for a conversion that is too large.
fn explain(error: MeshError, remedy: impl std::fmt::Display) -> FormatError {
    match error {
        MeshError::NoArea => unsupported("the mesh has no surface: each of its triangles is a point or a line"),
        MeshError::NotFinite => damaged("the size of the mesh, once its transforms are applied, is no finite number"),
        MeshError::TooLarge { amount, limit } => FormatError::new(
            ErrorKind::TooLarge,
            format_args!("too large: at least {amount} {}, and the limit is {}; {remedy}", limit.what, limit.most),
        ),
    }
}

/// These formats name no encoding, and old exporters write comments in their system's. Only ASCII has a meaning.
fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The lines that hold something, trimmed, and numbered from 1 whichever way they end.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
    (1..).zip(lines.map(str::trim_ascii)).filter(|(_, line)| !line.is_empty())
}

/// The first word of a line, and the rest.
fn keyword(line: &str) -> (&str, &str) {
    line.split_once([' ', '\t']).map_or((line, ""), |(word, rest)| (word, rest.trim_ascii_start()))
}
