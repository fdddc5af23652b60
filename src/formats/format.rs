//! The formats, and how each is told from the others.

use std::fmt;

use super::cursor::Cursor;
use super::error::{FormatError, quoted, unsupported};

/// The extensions of the files that can be read, in lower case and without the dot: for dialogs and asset loaders.
pub const EXTENSIONS: &[&str] = &["vox", "vxc", "vxl", "kv6", "kvx", "schem", "litematic"];

/// A kind of voxel file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// MagicaVoxel's `.vox`.
    Vox,
    /// voxcast's own `.vxc`.
    Vxc,
    /// A `.vxl` map of Voxlap or Ace of Spades.
    Vxl,
    /// A `.kv6` sprite of Voxlap.
    Kv6,
    /// A `.kvx` sprite of the Build engine.
    Kvx,
    /// A Minecraft `.schem`, in Sponge's layout.
    Schem,
    /// A Minecraft `.litematic`.
    Litematic,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Vox => "MagicaVoxel .vox",
            Self::Vxc => "voxcast .vxc",
            Self::Vxl => "Voxlap .vxl",
            Self::Kv6 => "Voxlap .kv6",
            Self::Kvx => "Build engine .kvx",
            Self::Schem => "Minecraft .schem",
            Self::Litematic => "Minecraft .litematic",
        })
    }
}

/// Files that people open by mistake, by how they start.
const LOOKALIKES: &[(&[u8], &str)] = &[
    (b"Voxel Animation", "a Command & Conquer unit, which shares only its extension with Voxlap's .vxl maps"),
    (b"version https://git-lfs", "a Git LFS pointer; `git lfs pull` fetches the file itself"),
    (b"<!DOCTYPE", "a web page; download the raw file instead"),
    (b"<html", "a web page; download the raw file instead"),
    (b"PK\x03\x04", "a zip archive; unpack it first"),
    (b"\x89PNG", "a PNG picture"),
    (b"\xabKTX", "a KTX texture"),
    (b"glTF", "a glTF mesh"),
    (b"GOX ", "a Goxel project; export it as .vox"),
    (b"QBCL", "a Qubicle project; export it as .vox"),
    (b"#binvox", "a binvox model"),
];

/// Says what a file is, as far as can be told, once no reader has claimed it.
pub(super) fn not_recognised(bytes: &[u8]) -> FormatError {
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    let starts_with = |start: &[u8]| text.get(..start.len()).is_some_and(|text| text.eq_ignore_ascii_case(start));
    let header = &bytes[..bytes.len().min(32)];
    let start = quoted(&header[..header.len().min(4)]);
    let readable = format!("voxcast reads .{}", EXTENSIONS.join(", ."));
    unsupported(if bytes.is_empty() {
        "the file is empty".to_owned()
    } else if let Some((_, what)) = LOOKALIKES.iter().find(|(start, _)| starts_with(start)) {
        format!("this is {what}")
    } else if is_slab6_vox(bytes) {
        "this is a SLAB6 .vox, which shares only its extension with MagicaVoxel's; SLAB6 can save it as .kv6".to_owned()
    } else if header.windows(4).any(|tag| tag == b"MAIN") {
        format!("this is laid out like a MagicaVoxel file, but its signature is {start} and not \"VOX \"")
    } else {
        format!("this is not a known voxel format: it starts with {start}, and {readable}")
    })
}

/// Three sizes, one byte a cell, and a palette.
fn is_slab6_vox(bytes: &[u8]) -> bool {
    let cells = |size: glam::IVec3| size.as_uvec3().to_array().map(u128::from).into_iter().product::<u128>();
    Cursor::new(bytes).ivec3().is_ok_and(|size| cells(size) > 0 && 12 + cells(size) + 768 == bytes.len() as u128)
}
