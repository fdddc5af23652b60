//! PNG pictures of heights: grey at any depth, or Mapbox's Terrain-RGB.

use png::Transformations;

use super::limits;
use super::pictures::{DAMAGED_PNG, png_samples, png_size, rgba};
use crate::formats::error::{Result, damaged, unsupported};
use crate::mesh::Heightmap;

/// Terrain-RGB counts tenths of a metre from −10,000 m, with red as the high byte. Red passes this at 9,660 m.
const HIGHEST_RED: u16 = 2;

pub fn read(bytes: &[u8]) -> Result<Heightmap> {
    let size = png_size(bytes).ok_or_else(|| damaged(DAMAGED_PNG))?;
    limits::PICTURE_SIDE.check(size.max_element().into())?;
    let (samples, channels) = png_samples(bytes, Transformations::IDENTITY).ok_or_else(|| damaged(DAMAGED_PNG))?;
    let pixel_bytes = samples.len() / size.element_product() as usize;
    let sample_bytes = pixel_bytes / channels;
    let pixels = samples.chunks_exact(pixel_bytes).map(|pixel| {
        let mut values = [0; 4];
        for (value, bytes) in values.iter_mut().zip(pixel.chunks_exact(sample_bytes)) {
            *value = bytes.iter().fold(0, |value, &byte| value << 8 | u16::from(byte));
        }
        // A transparent pixel has no data.
        let [color @ .., alpha] = rgba(&values[..channels], 1);
        (alpha > 0).then_some(color)
    });
    let colors = || pixels.clone().flatten();
    let height: fn([u16; 3]) -> f32 = if colors().all(|[red, green, blue]| red == green && red == blue) {
        |[gray, ..]| f32::from(gray)
    } else if sample_bytes == 1 && colors().all(|[red, ..]| red <= HIGHEST_RED) {
        |color| color.iter().fold(0.0, |height, &byte| height * 256.0 + f32::from(byte))
    } else {
        let advice = "it holds no voxels, and is no heightmap, which must be grey or Terrain-RGB";
        return Err(unsupported(format_args!("this is a PNG picture; {advice}")));
    };
    let lowest = colors().map(height).reduce(f32::min);
    let lowest = lowest.ok_or_else(|| unsupported("this PNG picture is fully transparent, so it has no heights"))?;
    Ok(Heightmap { size, heights: pixels.map(|pixel| pixel.map_or(lowest, height)).collect() })
}
