//! Frames that go into one file: a sprite sheet or a GIF.

use std::collections::HashMap;
use std::io::Write;

use color_quant::NeuQuant;
use voxcast::glam::UVec2;
use voxcast::render::{Picture, PngWriter};

const MAX_PIXELS: u64 = 1 << 28;
/// The last index of a GIF is for what is transparent.
const COLORS: usize = 255;
/// About this many pixels choose a GIF's colours.
const SAMPLED_PIXELS: usize = 1 << 19;
/// The most that dithering moves a channel by.
const DITHER: i32 = 5;

pub enum Layout {
    Sheet { columns: u32 },
    Gif { fps: u8 },
}

pub struct Reel {
    layout: Layout,
    size: UVec2,
    /// The frames, one below another.
    pixels: Vec<[u8; 4]>,
}

impl Reel {
    /// Refuses what would not fit before any of it is drawn.
    pub fn new(layout: Layout, size: UVec2, frames: u64) -> anyhow::Result<Self> {
        let (whole, most) = match layout {
            Layout::Sheet { columns } => ([columns.into(), frames.div_ceil(columns.into())], 1 << 16),
            Layout::Gif { .. } => ([1, 1], u64::from(u16::MAX)),
        };
        let [width, height] = [u64::from(size.x) * whole[0], u64::from(size.y) * whole[1]];
        anyhow::ensure!(width.max(height) <= most, "it would be {width} × {height} pixels, and a side may have {most}");
        let pixels = size.as_u64vec2().element_product().saturating_mul(frames);
        anyhow::ensure!(
            pixels <= MAX_PIXELS,
            "its {frames} frames would have {pixels} pixels, and may have {MAX_PIXELS}; lower --size, or write numbered pictures"
        );
        Ok(Self { layout, size, pixels: Vec::new() })
    }

    pub fn add_rows(&mut self, band: &Picture) {
        self.pixels.extend(&band.color);
    }

    fn frames(&self) -> std::slice::ChunksExact<'_, [u8; 4]> {
        self.pixels.chunks_exact(self.size.element_product() as usize)
    }

    pub fn write(&self, file: impl Write) -> anyhow::Result<()> {
        match self.layout {
            Layout::Sheet { columns } => self.write_sheet(file, columns),
            Layout::Gif { fps } => self.write_gif(file, fps),
        }
    }

    fn write_sheet(&self, file: impl Write, columns: u32) -> anyhow::Result<()> {
        let (frames, width) = (Vec::from_iter(self.frames()), self.size.x as usize);
        let size = self.size * UVec2::new(columns, (frames.len() as u32).div_ceil(columns));
        PngWriter::write(file, size, |png| {
            let mut line = Picture::default();
            for (row, y) in
                frames.chunks(columns as usize).flat_map(|row| (0..self.size.y as usize).map(move |y| (row, y)))
            {
                line.color = row.iter().flat_map(|frame| &frame[y * width..][..width]).copied().collect();
                line.color.resize(size.x as usize, [0; 4]);
                png.add_rows(&line)?;
            }
            Ok(())
        })
    }

    /// All frames share one table of colours and one pattern of dither, so that what stands still does not flicker.
    fn write_gif(&self, file: impl Write, fps: u8) -> anyhow::Result<()> {
        let (table, width, height) = (Table::of(&self.pixels), self.size.x as u16, self.size.y as u16);
        let mut colors = table.colors();
        colors.resize(3 * (COLORS + 1), 0);
        let mut encoder = gif::Encoder::new(file, width, height, &colors)?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        let hundredths_until = |frame: usize| frame * 100 / usize::from(fps);
        for (number, pixels) in self.frames().enumerate() {
            let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
            let indices = Vec::from_iter(pixels.iter().zip(places).map(|(&pixel, (x, y))| table.index_of(pixel, x, y)));
            let mut frame = gif::Frame::from_indexed_pixels(width, height, indices, Some(COLORS as u8));
            frame.delay = (hundredths_until(number + 1) - hundredths_until(number)) as u16;
            frame.dispose = gif::DisposalMethod::Background;
            encoder.write_frame(&frame)?;
        }
        encoder.into_inner()?;
        Ok(())
    }
}

enum Table {
    Exact(HashMap<[u8; 4], u8>),
    Learnt(NeuQuant),
}

fn opaque([red, green, blue, alpha]: [u8; 4]) -> Option<[u8; 4]> {
    (alpha >= 128).then_some([red, green, blue, 255])
}

impl Table {
    fn of(pixels: &[[u8; 4]]) -> Self {
        let (shown, mut exact) = (pixels.iter().copied().filter_map(opaque), HashMap::new());
        for color in shown.clone() {
            let next = exact.len() as u8;
            exact.entry(color).or_insert(next);
            if exact.len() > COLORS {
                let sampled = shown.clone().step_by((shown.count() / SAMPLED_PIXELS) | 1);
                return Self::Learnt(NeuQuant::new(1, COLORS, Vec::from_iter(sampled).as_flattened()));
            }
        }
        Self::Exact(exact)
    }

    fn colors(&self) -> Vec<u8> {
        match self {
            Self::Exact(indices) => {
                let mut colors = vec![[0; 3]; indices.len()];
                indices.iter().for_each(|(&[color @ .., _], &index)| colors[usize::from(index)] = color);
                colors.concat()
            }
            Self::Learnt(network) => network.color_map_rgb(),
        }
    }

    fn index_of(&self, pixel: [u8; 4], x: u16, y: u16) -> u8 {
        let Some(color) = opaque(pixel) else { return COLORS as u8 };
        let network = match self {
            Self::Exact(indices) => return indices[&color],
            Self::Learnt(network) => network,
        };
        let nearest = network.index_of(&color);
        if network.lookup(nearest).is_some_and(|own| own.iter().zip(color).all(|(own, it)| own.abs_diff(it) <= 1)) {
            return nearest as u8;
        }
        const BAYER: [[i32; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
        let nudge = (2 * BAYER[usize::from(y % 4)][usize::from(x % 4)] - 15) * DITHER / 15;
        let [red, green, blue, _] = color.map(|part| part.saturating_add_signed(nudge as i8));
        network.index_of(&[red, green, blue, 255]) as u8
    }
}
