//! The texel encodings that can be read, and their decoders.

use texture2ddecoder as decoder;

use super::astc;

/// How the texels of an image are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Codec {
    Rgba8,
    Bgra8,
    Rgb8,
    Bc1,
    Bc1Alpha,
    Bc3,
    Bc7,
    Etc2Rgb,
    Etc2Rgba,
    /// With the width and height of a block.
    Astc(u8, u8),
}

impl Codec {
    /// The width, height and bytes of one block.
    fn block(self) -> (usize, usize, usize) {
        match self {
            Self::Rgba8 | Self::Bgra8 => (1, 1, 4),
            Self::Rgb8 => (1, 1, 3),
            Self::Bc1 | Self::Bc1Alpha | Self::Etc2Rgb => (4, 4, 8),
            Self::Bc3 | Self::Bc7 | Self::Etc2Rgba => (4, 4, 16),
            Self::Astc(width, height) => (width.into(), height.into(), 16),
        }
    }

    pub fn image_bytes(self, width: u32, height: u32) -> usize {
        let (block_width, block_height, bytes) = self.block();
        (width as usize).div_ceil(block_width) * (height as usize).div_ceil(block_height) * bytes
    }

    /// The RGBA texels of an image of [`image_bytes`](Self::image_bytes) bytes.
    pub fn decode(self, data: &[u8], width: u32, height: u32) -> Vec<u8> {
        if self == Self::Rgba8 {
            return data.to_vec();
        }
        let (width, height) = (width as usize, height as usize);
        let (block_width, block_height, block_bytes) = self.block();
        let blocks_across = width.div_ceil(block_width);
        let mut image = vec![[0; 4]; width * height];
        let mut texels = vec![0; block_width * block_height];
        for (index, block) in data.chunks_exact(block_bytes).enumerate() {
            self.decode_block(block, &mut texels);
            let (left, top) = (index % blocks_across * block_width, index / blocks_across * block_height);
            for (row, texels) in image.chunks_exact_mut(width).skip(top).zip(texels.chunks_exact(block_width)) {
                for (target, texel) in row[left..].iter_mut().zip(texels) {
                    let [blue, green, red, alpha] = texel.to_le_bytes();
                    *target = [red, green, blue, alpha];
                }
            }
        }
        image.into_flattened()
    }

    fn decode_block(self, block: &[u8], bgra: &mut [u32]) {
        match self {
            Self::Rgba8 => bgra[0] = u32::from_le_bytes([block[2], block[1], block[0], block[3]]),
            Self::Bgra8 => bgra[0] = u32::from_le_bytes([block[0], block[1], block[2], block[3]]),
            Self::Rgb8 => bgra[0] = u32::from_le_bytes([block[2], block[1], block[0], 255]),
            Self::Bc1 => decoder::decode_bc1_block(block, bgra),
            Self::Bc1Alpha => decoder::decode_bc1a_block(block, bgra),
            Self::Bc3 => decoder::decode_bc3_block(block, bgra),
            Self::Etc2Rgb => decoder::decode_etc2_rgb_block(block, bgra),
            Self::Bc7 => decoder::decode_bc7_block(block, bgra),
            Self::Etc2Rgba => decoder::decode_etc2_rgba8_block(block, bgra),
            Self::Astc(width, height) if !astc::is_legal(block, width, height) => bgra.fill(astc::ERROR_COLOR),
            Self::Astc(width, height) => decoder::decode_astc_block(block, width.into(), height.into(), bgra),
        }
    }
}
