//! Block compression of an atlas.

use ctt::{AlphaMode, ColorSpace, Container, ConvertSettings, FormatDesc, ImageRef, PipelineOutput, SurfaceRef};
use rayon::prelude::*;

use super::{Atlas, AtlasError, AtlasFormat};

/// The RGBA bytes that one thread encodes at a time: whole rows of blocks at any tile size.
const STRIP_BYTES: usize = 1 << 18;

impl Atlas {
    /// The same tiles and mips in another format. The bytes do not depend on the number of threads.
    pub fn encoded(&self, format: AtlasFormat) -> Result<Self, AtlasError> {
        if format == self.format {
            return Ok(self.clone());
        }
        let mut atlas = self.decoded();
        if format != AtlasFormat::Rgba8 {
            for (mip, level) in atlas.levels.iter_mut().enumerate() {
                // One tile above the next makes a tall image whose rows of blocks come in the order of a level.
                let side = self.tile_size as usize >> mip;
                let column = padded_to_blocks(std::mem::take(level), side);
                let strips = column.par_chunks(STRIP_BYTES).map(|strip| encode(strip, side.max(4) as u32, format));
                *level = strips.collect::<Result<Vec<_>, _>>()?.concat();
            }
        }
        Ok(Self { format, ..atlas })
    }
}

/// Fills a whole block with copies of each mip that is smaller than one.
fn padded_to_blocks(level: Vec<u8>, side: usize) -> Vec<u8> {
    if side >= 4 {
        return level;
    }
    let tiles = level.as_chunks::<4>().0.chunks_exact(side * side);
    tiles.flat_map(|tile| (0..16).flat_map(move |texel| tile[texel / 4 % side * side + texel % side])).collect()
}

fn encode(rgba: &[u8], width: u32, format: AtlasFormat) -> Result<Vec<u8>, AtlasError> {
    let stride = width * 4;
    let surface =
        SurfaceRef { data: rgba, width, height: rgba.len() as u32 / stride, depth: 1, stride, slice_stride: 0 };
    let desc =
        FormatDesc { format: AtlasFormat::Rgba8.vulkan(), color_space: ColorSpace::Srgb, alpha: AlphaMode::Straight };
    let image = ImageRef { surfaces: vec![vec![surface]], kind: ctt::TextureKind::Texture2D, desc };
    let settings = ConvertSettings {
        format: Some(ctt::TargetFormat::Compressed { format: format.vulkan(), encoder: ctt::encoders::Encoder::Auto }),
        container: Container::Raw,
        quality: ctt::Quality::Slow,
        ..Default::default()
    };
    match ctt::convert(image, settings) {
        Ok(PipelineOutput::Raw(image)) => Ok(image.surfaces.into_iter().flatten().flat_map(|mip| mip.data).collect()),
        Ok(PipelineOutput::Encoded(_)) => unreachable!("raw blocks were asked for"),
        Err(error) => Err(AtlasError::new(format_args!("the {} encoder failed: {error}", format.name()))),
    }
}
