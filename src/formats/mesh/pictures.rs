//! The PNG and JPEG files of a mesh's textures.

use std::io::Cursor;
use std::path::PathBuf;
use std::sync::Arc;

use glam::UVec2;
use png::{Decoder, Transformations};
use rustc_hash::FxHashMap;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::files::{self, Files, Missing};
use super::limits;
use crate::formats::error::quoted;
use crate::lookalike::Lookalike;
use crate::mesh::Image;
use crate::warnings::Warnings;

/// What a texture's texels stand for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Content {
    Color,
    Numbers,
    /// Its alpha, or its red if it has none. Either ends up as red.
    Opacity,
}

/// Decodes each picture once, and keeps them all within one limit.
#[derive(Default)]
pub struct Pictures {
    by_path: FxHashMap<(PathBuf, Content), Result<Arc<Image>, Missing>>,
    texels: u64,
}

impl Pictures {
    pub fn open(&mut self, files: &Files, reference: &str, content: Content) -> Result<Arc<Image>, Missing> {
        let key = (files.find(reference)?, content);
        if let Some(known) = self.by_path.get(&key) {
            return known.clone();
        }
        let image = files::read(&key.0, u64::MAX).and_then(|bytes| self.decode(&bytes, content));
        self.by_path.entry(key).or_insert(image).clone()
    }

    pub fn decode(&mut self, bytes: &[u8], content: Content) -> Result<Arc<Image>, Missing> {
        let (size, mut texels) = match bytes {
            [0x89, b'P', b'N', b'G', ..] => self.decode_png(bytes)?,
            [0xff, 0xd8, ..] => self.decode_jpeg(bytes)?,
            _ => {
                let advice = "a texture must be PNG or JPEG";
                return Err(Lookalike::of_bytes(bytes).map_or(advice.into(), |found| found.explain(advice)));
            }
        };
        if content == Content::Opacity && texels.iter().any(|texel| texel[3] < 255) {
            texels.iter_mut().for_each(|texel| *texel = [texel[3], 0, 0, 255]);
        }
        Ok(Arc::new(Image::new(size, texels, content == Content::Color)))
    }

    fn reserve(&mut self, size: UVec2) -> Result<(), Missing> {
        let total = self.texels + size.as_u64vec2().element_product();
        let checked = limits::PICTURE_SIDE.check(size.max_element().into()).and(limits::MESH_TEXELS.check(total));
        checked.map(|()| self.texels = total).map_err(|error| error.to_string())
    }

    fn decode_png(&mut self, bytes: &[u8]) -> Result<(UVec2, Vec<[u8; 4]>), Missing> {
        let size = png_size(bytes).ok_or(DAMAGED_PNG)?;
        self.reserve(size)?;
        let (samples, channels) = png_samples(bytes, Transformations::STRIP_16).ok_or(DAMAGED_PNG)?;
        Ok((size, samples.chunks_exact(channels).map(|samples| rgba(samples, 255)).collect()))
    }

    fn decode_jpeg(&mut self, bytes: &[u8]) -> Result<(UVec2, Vec<[u8; 4]>), Missing> {
        const DAMAGED: &str = "the JPEG is damaged, or of a rare kind";
        let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGB);
        let options = options.set_max_width(usize::MAX).set_max_height(usize::MAX);
        let mut decoder = JpegDecoder::new_with_options(Cursor::new(bytes), options);
        decoder.decode_headers().map_err(|_| DAMAGED)?;
        let (width, height) = decoder.dimensions().filter(|&(width, height)| width * height > 0).ok_or(DAMAGED)?;
        let size = UVec2::new(width as u32, height as u32);
        self.reserve(size)?;
        let samples = decoder.decode().ok().filter(|samples| samples.len() == 3 * width * height).ok_or(DAMAGED)?;
        Ok((size, samples.chunks_exact(3).map(|samples| rgba(samples, 255)).collect()))
    }
}

/// A texture that cannot be used is left off.
pub fn or_warn(image: Result<Arc<Image>, Missing>, name: &str, warnings: &mut Warnings) -> Option<Arc<Image>> {
    image.map_err(|cause| warnings.add(format_args!("the texture {} was left off: {cause}", quoted(name)))).ok()
}

pub const DAMAGED_PNG: &str = "the PNG is damaged or cut short";

pub fn png_size(bytes: &[u8]) -> Option<UVec2> {
    Some(Decoder::new(Cursor::new(bytes)).read_header_info().ok()?.size().into())
}

/// The bytes of all pixels, at 8 or 16 bits a sample, and the samples in a pixel.
pub fn png_samples(bytes: &[u8], transformations: Transformations) -> Option<(Vec<u8>, usize)> {
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND | transformations);
    decoder.set_ignore_text_chunk(true);
    let mut reader = decoder.read_info().ok()?;
    let mut samples = vec![0; reader.output_buffer_size()?];
    let frame = reader.next_frame(&mut samples).ok()?;
    (frame.buffer_size() == samples.len()).then(|| (samples, frame.color_type.samples()))
}

/// From one to four samples.
pub fn rgba<T: Copy>(samples: &[T], opaque: T) -> [T; 4] {
    let alpha = if samples.len().is_multiple_of(2) { samples[samples.len() - 1] } else { opaque };
    match *samples {
        [red, green, blue, ..] => [red, green, blue, alpha],
        _ => [samples[0], samples[0], samples[0], alpha],
    }
}
