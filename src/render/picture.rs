//! Pictures on the CPU, and writing them.

use std::io::{self, Write};
use std::path::Path;

use glam::UVec2;

use super::RenderError;
use super::view::Region;
use crate::color::rgb_to_linear;
use crate::write_atomically;

/// Colour and depth, in rows from the top.
#[derive(Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// Width and height.
    pub size: UVec2,
    /// sRGB with straight alpha.
    pub color: Vec<[u8; 4]>,
    /// The distance along the ray through each pixel's centre, infinite for a miss.
    pub depth: Vec<f32>,
    /// Linear colour before bloom and tone mapping, premultiplied by alpha. This and the next two are empty unless
    /// [asked for](super::Headless::set_aovs).
    pub linear: Vec<[f32; 4]>,
    /// The linear colour of the voxel at `depth`.
    pub albedo: Vec<[f32; 3]>,
    /// The normal of its face, which is zero for a miss.
    pub normal: Vec<[f32; 3]>,
}

/// Arbitrary output variables: what a [`Picture`] holds beside colour and depth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Aovs {
    /// [`Picture::linear`].
    pub linear: bool,
    /// [`Picture::albedo`].
    pub albedo: bool,
    /// [`Picture::normal`].
    pub normal: bool,
}

impl Picture {
    /// Passes if a still can have this size: from 1 to 65,536 pixels on each side.
    pub fn check_size(size: UVec2) -> Result<(), RenderError> {
        RenderError::check_size(size, 1 << 16)
    }

    /// A picture with no rows yet.
    pub(super) fn with_width(width: u32) -> Self {
        Self { size: UVec2::new(width, 0), ..Self::default() }
    }

    pub(super) fn append_rows(&mut self, band: &Picture) {
        self.size.y += band.size.y;
        self.color.extend(&band.color);
        self.depth.extend(&band.depth);
        self.linear.extend(&band.linear);
        self.albedo.extend(&band.albedo);
        self.normal.extend(&band.normal);
    }

    /// Copies a `part` of a tile into these rows, from the column `left` on.
    pub(super) fn paste(&mut self, left: u32, tile: &Picture, part: Region) {
        paste(&mut self.color, self.size, left, &tile.color, part);
        paste(&mut self.depth, self.size, left, &tile.depth, part);
        paste(&mut self.linear, self.size, left, &tile.linear, part);
        paste(&mut self.albedo, self.size, left, &tile.albedo, part);
        paste(&mut self.normal, self.size, left, &tile.normal, part);
    }

    /// [`linear`](Self::linear) at a pixel, or else its colour made linear.
    pub fn linear_at(&self, x: u32, y: u32) -> [f32; 4] {
        let from_bytes = || {
            let [color @ .., alpha] = self.color_at(x, y);
            (rgb_to_linear(color).extend(1.0) * f32::from(alpha) / 255.0).into()
        };
        self.linear.get(y as usize * self.size.x as usize + x as usize).copied().unwrap_or_else(from_bytes)
    }

    /// The colour of a pixel.
    pub fn color_at(&self, x: u32, y: u32) -> [u8; 4] {
        self.color[y as usize * self.size.x as usize + x as usize]
    }

    /// The depth of a pixel.
    pub fn depth_at(&self, x: u32, y: u32) -> f32 {
        self.depth[y as usize * self.size.x as usize + x as usize]
    }

    /// Writes the colour as a PNG. A failure leaves an existing file as it was.
    pub fn save_png(&self, path: impl AsRef<Path>) -> io::Result<()> {
        write_atomically(path.as_ref(), |file| PngWriter::write(file, self.size, |png| png.add_rows(self)))
    }
}

fn paste<T: Copy + Default>(band: &mut Vec<T>, size: UVec2, left: u32, tile: &[T], part: Region) {
    band.resize(if tile.is_empty() { 0 } else { size.element_product() as usize }, T::default());
    let (width, rows) = (part.size.x as usize, tile.chunks_exact(part.whole.x as usize).skip(part.corner.y as usize));
    for (row, tile_row) in band.chunks_exact_mut(size.x as usize).zip(rows) {
        row[left as usize..][..width].copy_from_slice(&tile_row[part.corner.x as usize..][..width]);
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Picture({} × {})", self.size.x, self.size.y)
    }
}

/// Takes a PNG's rows a band at a time, so that a huge picture is never whole in memory.
pub struct PngWriter<'a>(&'a mut dyn Write);

impl PngWriter<'_> {
    /// Writes a PNG of `size`, all of whose rows `rows` must add.
    pub fn write<E: From<io::Error>>(
        file: impl Write,
        size: UVec2,
        rows: impl FnOnce(&mut PngWriter) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut encoder = png::Encoder::new(file, size.x, size.y);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        encoder.set_deflate_compression(png::DeflateCompression::Level(4));
        let mut writer = encoder.write_header().map_err(io::Error::other)?;
        let mut stream = writer.stream_writer_with_size(1 << 16).map_err(io::Error::other)?;
        rows(&mut PngWriter(&mut stream))?;
        stream.finish().map_err(io::Error::other)?;
        Ok(writer.finish().map_err(io::Error::other)?)
    }

    /// Adds the next rows.
    pub fn add_rows(&mut self, band: &Picture) -> io::Result<()> {
        self.0.write_all(band.color.as_flattened())
    }
}
