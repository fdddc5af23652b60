//! Pictures and catalogs made in code.

use std::fs;
use std::io;
use std::path::PathBuf;

use voxcast::blocks::{Block, BlockCatalog, BlockPack, CatalogError};
use voxcast::{Face, Palette};

pub type Texel = [u8; 4];

pub const RED: Texel = [255, 0, 0, 255];
pub const GREEN: Texel = [0, 255, 0, 255];
pub const BLUE: Texel = [0, 0, 255, 255];
pub const CLEAR: Texel = [0; 4];

pub fn rgba(width: u32, height: u32, texel: impl Fn(u32, u32) -> Texel) -> Vec<u8> {
    (0..width * height).flat_map(|index| texel(index % width, index / width)).collect()
}

pub fn png(width: u32, height: u32, texel: impl Fn(u32, u32) -> Texel) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&rgba(width, height, texel)).unwrap();
    bytes
}

pub fn plain_png(texel: Texel) -> Vec<u8> {
    png(8, 8, |_, _| texel)
}

/// A repeatable stream of random numbers.
pub fn random(mut state: u64) -> impl FnMut() -> u32 {
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 32) as u32
    }
}

/// A pack from the entries of a `blocks` list and the files that they name.
pub fn try_pack(blocks: &str, files: &[(&str, Vec<u8>)]) -> Result<BlockPack, CatalogError> {
    let catalog = BlockCatalog::parse(format!("(blocks: [{blocks}])").as_bytes(), "mod.ron")?;
    let find = |path: &str| files.iter().find(|file| file.0 == path).map(|file| file.1.clone());
    BlockPack::new(catalog, None, |path| find(path).ok_or(io::ErrorKind::NotFound.into()))
}

pub fn pack(blocks: &str, files: &[(&str, Vec<u8>)]) -> BlockPack {
    try_pack(blocks, files).unwrap()
}

pub fn palette_of(packs: &[BlockPack]) -> Palette {
    let mut palette = Palette::new();
    palette.apply_packs(packs).unwrap();
    palette
}

pub fn block<'a>(palette: &'a Palette, id: &str) -> &'a Block {
    palette.block(palette.id_of(id).unwrap()).unwrap()
}

/// The texels of one mip of a block's face.
pub fn face_texels(palette: &Palette, id: &str, face: Face, mip: u32) -> Vec<Texel> {
    let tile = block(palette, id).texture.unwrap().tiles[face as usize];
    palette.atlas().unwrap().decoded().tile_bytes(tile, mip).unwrap().as_chunks().0.to_vec()
}

#[track_caller]
pub fn assert_mentions(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "expected {parts:?} in: {message}");
}

/// A temporary folder.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }
}
