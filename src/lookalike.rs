//! Things that people name by mistake where a voxel file, a catalog or a texture is due, so that a refusal can say what
//! they are.

use std::path::Path;

use crate::disk;

/// What a thing is good for. Each reader has its own advice for each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Folder,
    ResourcePack,
    MinecraftWorld,
    Archive,
    Picture,
    Atlas,
    Voxels,
    /// Its description holds all the advice that there is.
    Other,
}

/// A thing that has been recognised.
#[derive(Clone, Copy)]
pub struct Lookalike {
    pub kind: Kind,
    description: &'static str,
}

const BEDROCK_STRUCTURE: &str =
    "an .mcstructure of Minecraft's Bedrock Edition, and voxcast reads the structures of Java Edition";

/// The bytes at an offset, and what they announce.
const SIGNATURES: &[(usize, &[u8], Kind, &str)] = &[
    (0, b"PK\x03\x04", Kind::Archive, "a zip archive"),
    (0, b"PK\x05\x06", Kind::Archive, "a zip archive"),
    (0, b"7z\xbc\xaf", Kind::Archive, "a 7-Zip archive"),
    (0, b"Rar!", Kind::Archive, "a RAR archive"),
    (0, b"\x1f\x8b", Kind::Archive, "a gzip archive"),
    (0, b"\xfd7zXZ", Kind::Archive, "an xz archive"),
    (0, b"\x28\xb5\x2f\xfd", Kind::Archive, "a zstd archive"),
    (4, b"1AY&SY", Kind::Archive, "a bzip2 archive"),
    (257, b"ustar", Kind::Archive, "a tar archive"),
    (0, b"\x89PNG", Kind::Picture, "a PNG picture"),
    (0, b"\xff\xd8\xff", Kind::Picture, "a JPEG picture"),
    (0, b"GIF8", Kind::Picture, "a GIF picture"),
    (8, b"WEBPVP8", Kind::Picture, "a WebP picture"),
    (0, b"II*\0", Kind::Picture, "a TIFF picture"),
    (0, b"MM\0*", Kind::Picture, "a TIFF picture"),
    (0, b"8BPS", Kind::Picture, "a Photoshop picture"),
    (0, b"DDS ", Kind::Picture, "a DDS picture"),
    (0, b"\x76\x2f\x31\x01", Kind::Picture, "an OpenEXR picture"),
    (0, b"#?RADIANCE", Kind::Picture, "a Radiance picture"),
    (0, b"\xabKTX", Kind::Atlas, "a KTX texture"),
    (0, b"VOX ", Kind::Voxels, "a MagicaVoxel file"),
    (0, b"\x89VXC", Kind::Voxels, "a voxcast save"),
    (0, b"Kvxl", Kind::Voxels, "a Voxlap sprite"),
    (
        0,
        b"Voxel Animation",
        Kind::Other,
        "a Command & Conquer unit, which shares only its extension with Voxlap's .vxl maps",
    ),
    (0, b"version https://git-lfs", Kind::Other, "a Git LFS pointer; `git lfs pull` fetches the file itself"),
    (0, b"glTF", Kind::Other, "a glTF mesh"),
    (0, b"\x0a\0\0\x03\x0e\0format_version", Kind::Other, BEDROCK_STRUCTURE),
    (0, b"\x0a\0\0\x09\x04\0size", Kind::Other, BEDROCK_STRUCTURE),
    (0, b"\x0a\0\0\x0a\x09\0structure", Kind::Other, BEDROCK_STRUCTURE),
    (0, b"GOX ", Kind::Other, "a Goxel project; export it as .vox"),
    (0, b"QBCL", Kind::Other, "a Qubicle project; export it as .vox"),
    (0, b"#binvox", Kind::Other, "a binvox model"),
];

impl Lookalike {
    /// As many bytes as [`of_bytes`](Self::of_bytes) needs.
    pub const HEAD_BYTES: u64 = 512;

    /// What a file is, by how it starts.
    pub fn of_bytes(bytes: &[u8]) -> Option<Self> {
        let has = |offset: usize, signature: &[u8]| bytes.get(offset..).is_some_and(|rest| rest.starts_with(signature));
        if let Some(&(.., kind, description)) = SIGNATURES.iter().find(|known| has(known.0, known.1)) {
            return Some(Self { kind, description });
        }
        // Two letters alone would be too weak a sign. Four reserved zeros follow the length.
        if has(0, b"BM") && has(6, &[0; 4]) {
            return Some(Self { kind: Kind::Picture, description: "a BMP picture" });
        }
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
        let opens_with =
            |tag: &str| text.get(..tag.len()).is_some_and(|text| text.eq_ignore_ascii_case(tag.as_bytes()));
        let description = "a web page; download the raw file instead";
        (opens_with("<!DOCTYPE") || opens_with("<html")).then_some(Self { kind: Kind::Other, description })
    }

    /// What a folder is, or `None` if `path` is no folder.
    pub fn of_folder(path: &Path) -> Option<Self> {
        let holds = |name: &str| disk::exists(path.join(name));
        let (kind, description) = match disk::is_dir(path) {
            false => return None,
            true if holds("level.dat") => (Kind::MinecraftWorld, "the folder of a Minecraft world"),
            true if holds("pack.mcmeta") || holds("assets/minecraft") => {
                (Kind::ResourcePack, "the folder of a resource pack")
            }
            true => (Kind::Folder, "a folder"),
        };
        Some(Self { kind, description })
    }

    /// What it is, and then `advice`, if there is any.
    pub fn explain(self, advice: &str) -> String {
        let separator = if advice.is_empty() { "" } else { "; " };
        format!("this is {}{separator}{advice}", self.description)
    }
}
