//! The texel encodings that can be read, and their decoders.

use texture2ddecoder as decoder;

/// How the texels of an image are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Codec {
    Rgba8,
    Bc7,
    Etc2Rgba,
    /// With the width and height of a block.
    Astc(u8, u8),
}

impl Codec {
    /// The width, height and bytes of one block.
    fn block(self) -> (usize, usize, usize) {
        match self {
            Self::Rgba8 => (1, 1, 4),
            Self::Bc7 | Self::Etc2Rgba => (4, 4, 16),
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
            Self::Bc7 => decoder::decode_bc7_block(block, bgra),
            Self::Etc2Rgba => decoder::decode_etc2_rgba8_block(block, bgra),
            Self::Astc(width, height) => decoder::decode_astc_block(block, width.into(), height.into(), bgra),
        }
    }
}
