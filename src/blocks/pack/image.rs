//! The first frame of a PNG texture.

use std::fmt::Display;
use std::io::Cursor;

use png::{ColorType, Decoder, DecodingError, Reader, Transformations};

use super::color_space;
use crate::lookalike::{Kind, Lookalike};
use crate::warnings::Warnings;

/// The widest texture, in pixels.
const MAX_WIDTH: u32 = 4096;
/// An interlaced strip must be unpacked whole, so it has a limit of its own.
const MAX_INTERLACED_PIXELS: u64 = 1 << 25;

/// A PNG whose header has been read and checked.
pub struct Png<'a> {
    bytes: &'a [u8],
    reader: Reader<Cursor<&'a [u8]>>,
    pub width: u32,
    /// Of the first frame, if the image is an animation strip.
    pub height: u32,
}

impl<'a> Png<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, String> {
        match bytes {
            [0x89, b'P', b'N', b'G', ..] => {}
            [] => return Err("the file is empty".into()),
            _ => {
                let advice = |kind| if kind == Kind::Other { "" } else { "textures must be PNG" };
                let known = Lookalike::of_bytes(bytes).map(|found| found.explain(advice(found.kind)));
                return Err(known.unwrap_or_else(|| "this is not a PNG file".into()));
            }
        }
        let mut decoder = Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(Transformations::ALPHA | Transformations::STRIP_16);
        decoder.set_ignore_text_chunk(true);
        // Minecraft checks none, so packs with wrong ones are about.
        decoder.ignore_checksums(true);
        let header = decoder.read_header_info().map_err(damaged)?;
        let (width, height) = header.size();
        if width > MAX_WIDTH {
            return Err(format!("it is {width} pixels wide, and the limit is {MAX_WIDTH}"));
        }
        if header.interlaced && u64::from(width) * u64::from(height) > MAX_INTERLACED_PIXELS {
            return Err(format!(
                "it is {width} × {height}, and an interlaced PNG has at most {MAX_INTERLACED_PIXELS} pixels"
            ));
        }
        let is_strip = height >= 2 * width;
        Ok(Self {
            bytes,
            reader: decoder.read_info().map_err(damaged)?,
            width,
            height: if is_strip { width } else { height },
        })
    }

    /// What may make it look other than its author saw it.
    pub fn oddities(&self) -> Vec<Oddity> {
        let checksum = first_wrong_checksum(self.bytes).map(Oddity::Checksum);
        checksum
            .into_iter()
            .chain(color_space::declared_other_than_srgb(self.reader.info()).map(Oddity::ColorSpace))
            .collect()
    }

    /// The RGBA bytes of the first frame.
    pub fn decode(mut self) -> Result<Vec<u8>, String> {
        let is_gray = self.reader.output_color_type().0 == ColorType::GrayscaleAlpha;
        let frame_bytes = self.width as usize * self.height as usize * if is_gray { 2 } else { 4 };
        let mut pixels = Vec::new();
        if self.reader.info().interlaced {
            pixels.resize(self.reader.output_buffer_size().ok_or("it is too large to unpack")?, 0);
            self.reader.next_frame(&mut pixels).map_err(damaged)?;
        }
        while pixels.len() < frame_bytes {
            pixels.extend(self.reader.next_row().map_err(damaged)?.ok_or("the PNG has too few rows")?.data());
        }
        // A file that ends early is refused, even after its first frame.
        self.reader.finish().map_err(damaged)?;
        pixels.truncate(frame_bytes);
        if is_gray {
            pixels = pixels.as_chunks().0.iter().flat_map(|&[gray, alpha]| [gray, gray, gray, alpha]).collect();
        }
        Ok(pixels)
    }
}

/// Something about a PNG that does not keep it from being used.
pub enum Oddity {
    /// With the type of the chunk.
    Checksum([u8; 4]),
    /// With what the file declares.
    ColorSpace(String),
}

impl Oddity {
    pub fn warn(&self, texture: impl Display, warnings: &mut Warnings) {
        match self {
            Self::Checksum(chunk) => warnings.name(
                "textures with a wrong checksum are used as they are",
                format_args!("{texture} (in {})", chunk.escape_ascii()),
            ),
            Self::ColorSpace(declared) => warnings.name(
                "textures that declare another colour space are read as sRGB",
                format_args!("{texture} ({declared})"),
            ),
        }
    }
}

fn first_wrong_checksum(file: &[u8]) -> Option<[u8; 4]> {
    let mut chunks = file.get(8..)?;
    loop {
        let (&length, rest) = chunks.split_first_chunk()?;
        let (checked, rest) = rest.split_at_checked((u32::from_be_bytes(length) as usize).checked_add(4)?)?;
        let (&checksum, rest) = rest.split_first_chunk()?;
        if crc32fast::hash(checked) != u32::from_be_bytes(checksum) {
            return checked.first_chunk().copied();
        }
        chunks = if checked.starts_with(b"IEND") { &[] } else { rest };
    }
}

fn damaged(error: DecodingError) -> String {
    match error {
        DecodingError::IoError(_) => "the PNG is cut short".into(),
        error => format!("the PNG is damaged: {}", without_debug_text(&error.to_string())),
    }
}

/// The `png` crate writes a chunk's type as `ChunkType { type: IHDR, critical: true, … }`.
fn without_debug_text(message: &str) -> String {
    let plain = || {
        let (before, rest) = message.split_once("ChunkType { type: ")?;
        Some(format!("{before}{}{}", rest.split_once(", critical")?.0, rest.rsplit_once('}')?.1))
    };
    plain().unwrap_or_else(|| message.to_owned())
}
