//! The formats, and how each is told from the others.

use std::path::Path;
use std::{fmt, io};

use super::MESH_EXTENSIONS;
use super::cursor::Cursor;
use super::error::{ErrorKind, FormatError, Result, quoted, unsupported};
use crate::blocks::BlockCatalog;
use crate::lookalike::{Kind, Lookalike};

/// The extensions of the voxel files that can be read, in lower case and without the dot: for dialogs and asset loaders.
pub const EXTENSIONS: &[&str] = &["vox", "vxc", "vxl", "kv6", "kvx", "schem", "litematic", "schematic", "nbt", "mca"];

/// A kind of file that holds voxels, or becomes them.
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
    /// MCEdit's `.schematic`, with the numeric ids of Minecraft up to 1.12.
    Schematic,
    /// A Minecraft structure's `.nbt`.
    Structure,
    /// A world of Minecraft's Java Edition, or one of its `.mca` regions.
    MinecraftWorld,
    /// A glTF mesh as JSON.
    Gltf,
    /// A glTF mesh as one binary file.
    Glb,
    /// Wavefront's `.obj` mesh.
    Obj,
    /// An `.stl` mesh.
    Stl,
    /// Stanford's `.ply` mesh.
    Ply,
    /// A PNG picture of heights.
    Heightmap,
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
            Self::Schematic => "Minecraft .schematic",
            Self::Structure => "Minecraft structure .nbt",
            Self::MinecraftWorld => "Minecraft world",
            Self::Gltf => "glTF .gltf",
            Self::Glb => "glTF .glb",
            Self::Obj => "Wavefront .obj",
            Self::Stl => "stereolithography .stl",
            Self::Ply => "Stanford .ply",
            Self::Heightmap => "heightmap .png",
        })
    }
}

fn readable() -> String {
    format!("voxcast reads .{}", [EXTENSIONS, MESH_EXTENSIONS].concat().join(", ."))
}

/// What to do with something that was named in place of a voxel file.
fn explain(lookalike: Lookalike) -> String {
    lookalike.explain(&match lookalike.kind {
        Kind::Folder => format!("name a file in it ({})", readable()),
        Kind::ResourcePack => "give it with --pack, beside the schematic that it is for".into(),
        Kind::MinecraftWorld => "it is not a save of voxcast's".into(),
        Kind::Archive => "unpack it first, or if it is a resource pack give it with --pack".into(),
        Kind::Picture => {
            format!("it holds no voxels, but a PNG can be a heightmap or a catalog's texture ({})", readable())
        }
        Kind::Atlas => "to use a baked atlas, give its catalog with --catalog".into(),
        Kind::Voxels | Kind::Other => String::new(),
    })
}

pub(super) fn refuse_folder(path: &Path) -> Result<()> {
    let Some(folder) = Lookalike::of_folder(path) else { return Ok(()) };
    Err(FormatError::new(ErrorKind::Io(io::ErrorKind::IsADirectory), explain(folder)))
}

/// Says what a file is, as far as can be told, once no reader has claimed it.
pub(super) fn not_recognised(bytes: &[u8]) -> FormatError {
    let header = &bytes[..bytes.len().min(32)];
    let start = quoted(&header[..header.len().min(4)]);
    unsupported(if bytes.is_empty() {
        "the file is empty".to_owned()
    } else if let Some(lookalike) = Lookalike::of_bytes(bytes) {
        explain(lookalike)
    } else if bytes.len() <= BlockCatalog::MAX_BYTES && BlockCatalog::parse(bytes, "").is_ok() {
        "this is a block catalog; give it with --catalog".to_owned()
    } else if is_slab6_vox(bytes) {
        "this is a SLAB6 .vox, which shares only its extension with MagicaVoxel's; SLAB6 can save it as .kv6".to_owned()
    } else if header.windows(4).any(|tag| tag == b"MAIN") {
        format!("this is laid out like a MagicaVoxel file, but its signature is {start} and not \"VOX \"")
    } else {
        format!("this is not a known voxel format: it starts with {start}, and {}", readable())
    })
}

/// Three sizes, one byte a cell, and a palette.
fn is_slab6_vox(bytes: &[u8]) -> bool {
    let cells = |size: glam::IVec3| size.as_uvec3().to_array().map(u128::from).into_iter().product::<u128>();
    Cursor::new(bytes).ivec3().is_ok_and(|size| cells(size) > 0 && 12 + cells(size) + 768 == bytes.len() as u128)
}
