//! Writing an atlas as a KTX2 array texture, one layer a tile.

use std::io;

use ktx2::{Format, Header, Index, LevelIndex, SupercompressionScheme, dfd};
use rayon::prelude::*;

use super::{Atlas, AtlasFormat};

/// Higher levels take several times as long to save a few percent.
const ZSTD_LEVEL: i32 = 12;

impl AtlasFormat {
    pub(super) fn vulkan(self) -> Format {
        match self {
            Self::Rgba8 => Format::R8G8B8A8_SRGB,
            Self::Bc7 => Format::BC7_SRGB_BLOCK,
            Self::Etc2 => Format::ETC2_R8G8B8A8_SRGB_BLOCK,
            Self::Astc => Format::ASTC_4x4_SRGB_BLOCK,
        }
    }
}

impl Atlas {
    /// The bytes of a zstd-packed KTX2 file that also holds the text `value` under `key`.
    pub(in crate::blocks) fn to_ktx2(&self, key: &str, value: &str) -> io::Result<Vec<u8>> {
        let format = self.format.vulkan();
        let (basic, type_size) = dfd::Basic::from_format(format).expect("every atlas format has a descriptor");
        let basic = dfd::Block::Basic(basic).to_vec();
        let descriptor = [&(basic.len() as u32 + 4).to_le_bytes(), basic.as_slice()].concat();
        let pairs = key_value_data(&mut [("KTXorientation", "rd"), ("KTXwriter", "voxcast"), (key, value)]);
        let packed: Vec<_> = self.levels.par_iter().map(|level| pack(level)).collect::<Result<_, _>>()?;

        let descriptor_start = Header::LENGTH + packed.len() * LevelIndex::LENGTH;
        let pairs_start = descriptor_start + descriptor.len();
        let header = Header {
            format: Some(format),
            type_size,
            pixel_width: self.tile_size,
            pixel_height: self.tile_size,
            pixel_depth: 0,
            layer_count: self.tile_count,
            face_count: 1,
            level_count: self.mip_count(),
            supercompression_scheme: Some(SupercompressionScheme::Zstandard),
            index: Index {
                dfd_byte_offset: descriptor_start as u32,
                dfd_byte_length: descriptor.len() as u32,
                kvd_byte_offset: pairs_start as u32,
                kvd_byte_length: pairs.len() as u32,
                sgd_byte_offset: 0,
                sgd_byte_length: 0,
            },
        };
        let mut file = header.as_bytes().to_vec();
        // The index lists the largest mip first, and the data holds it last.
        let mut offset = (pairs_start + pairs.len() + packed.iter().map(Vec::len).sum::<usize>()) as u64;
        for (packed, level) in packed.iter().zip(&self.levels) {
            let (byte_length, uncompressed_byte_length) = (packed.len() as u64, level.len() as u64);
            offset -= byte_length;
            file.extend(LevelIndex { byte_offset: offset, byte_length, uncompressed_byte_length }.as_bytes());
        }
        [descriptor, pairs].into_iter().chain(packed.into_iter().rev()).for_each(|part| file.extend(part));
        Ok(file)
    }
}

fn key_value_data(pairs: &mut [(&str, &str)]) -> Vec<u8> {
    pairs.sort_unstable();
    let mut data = Vec::new();
    for (key, value) in pairs {
        let pair = format!("{key}\0{value}\0");
        data.extend((pair.len() as u32).to_le_bytes());
        data.extend(pair.as_bytes());
        data.resize(data.len().next_multiple_of(4), 0);
    }
    data
}

fn pack(level: &[u8]) -> io::Result<Vec<u8>> {
    let mut compressor = zstd::bulk::Compressor::new(ZSTD_LEVEL)?;
    compressor.include_checksum(true)?;
    compressor.compress(level)
}
