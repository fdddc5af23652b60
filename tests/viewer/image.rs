//! Pictures to compare.

use std::path::Path;

pub struct Image {
    pub size: [u32; 2],
    pixels: Vec<[u8; 3]>,
}

impl Image {
    pub fn decode(png: &[u8]) -> Self {
        let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut bytes).unwrap();
        let pixels = bytes.chunks(info.color_type.samples()).map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect();
        Self { size: [info.width, info.height], pixels }
    }

    /// Reads a PNG and removes it, which frees its name.
    pub fn take(path: &Path) -> Self {
        let image = Self::decode(&std::fs::read(path).unwrap());
        std::fs::remove_file(path).unwrap();
        image
    }

    pub fn at(&self, [x, y]: [u32; 2]) -> [u8; 3] {
        self.pixels[(y * self.size[0] + x) as usize]
    }

    pub fn share(&self, is_counted: impl Fn([u8; 3]) -> bool) -> f64 {
        self.pixels.iter().filter(|&&pixel| is_counted(pixel)).count() as f64 / self.pixels.len() as f64
    }

    /// The share of pixels that differ by more than rounding.
    pub fn difference(&self, other: &Self) -> f64 {
        if self.size != other.size {
            return 1.0;
        }
        let differs = |(a, b): &(&[u8; 3], &[u8; 3])| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > 2);
        self.pixels.iter().zip(&other.pixels).filter(differs).count() as f64 / self.pixels.len() as f64
    }

    /// A camera that is rounded to six decimals moves a few samples over an edge.
    pub fn matches(&self, other: &Self) -> bool {
        self.difference(other) < 0.001
    }
}
