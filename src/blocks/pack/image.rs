//! The first frame of a PNG texture.

use std::io::Cursor;

use png::{ColorType, Decoder, DecodingError, Reader, Transformations};

/// The widest texture, in pixels.
const MAX_WIDTH: u32 = 4096;
/// An interlaced strip must be unpacked whole, so it has a limit of its own.
const MAX_INTERLACED_PIXELS: u64 = 1 << 25;

/// A PNG whose header has been read and checked.
pub struct Png<'a> {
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
            [0xff, 0xd8, ..] => return Err("this is a JPEG, and textures must be PNG".into()),
            _ if bytes.starts_with(b"version https://git-lfs") => return Err("this is a Git LFS pointer".into()),
            _ => return Err("this is not a PNG file".into()),
        }
        let mut decoder = Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(Transformations::ALPHA | Transformations::STRIP_16);
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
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
        Ok(Self { reader: decoder.read_info().map_err(damaged)?, width, height: if is_strip { width } else { height } })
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
        // The checksums come after the rows.
        self.reader.finish().map_err(damaged)?;
        pixels.truncate(frame_bytes);
        if is_gray {
            pixels = pixels.as_chunks().0.iter().flat_map(|&[gray, alpha]| [gray, gray, gray, alpha]).collect();
        }
        Ok(pixels)
    }
}

fn damaged(error: DecodingError) -> String {
    match error {
        DecodingError::IoError(_) => "the PNG is cut short".into(),
        error => format!("the PNG is damaged: {error}"),
    }
}
