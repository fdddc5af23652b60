//! Writes an OpenEXR picture a band at a time.

use std::io::{self, Seek, Write};

use exr::block::writer::ChunksWriter;
use exr::block::{UncompressedBlock, enumerate_ordered_header_block_indices};
use exr::meta::BlockDescription;
use exr::meta::attribute::{ChannelDescription, LineOrder, SampleType};
use exr::meta::header::Header;
use exr::prelude::Compression;
use voxcast::glam::UVec2;
use voxcast::render::{Picture, RenderError};

use super::output::Layer;
use super::still::TakeBand;

/// In the order that the format wants: each channel's name, its layer, and its place in that.
const CHANNELS: [(&str, Option<Layer>, usize); 11] = [
    ("A", None, 3),
    ("B", None, 2),
    ("G", None, 1),
    ("R", None, 0),
    ("albedo.B", Some(Layer::Albedo), 2),
    ("albedo.G", Some(Layer::Albedo), 1),
    ("albedo.R", Some(Layer::Albedo), 0),
    ("depth.Z", Some(Layer::Depth), 0),
    ("normal.X", Some(Layer::Normal), 0),
    ("normal.Y", Some(Layer::Normal), 1),
    ("normal.Z", Some(Layer::Normal), 2),
];

fn value(band: &Picture, layer: Option<Layer>, part: usize, pixel: UVec2) -> f32 {
    let index = (pixel.y * band.size.x + pixel.x) as usize;
    match layer {
        None => band.linear_at(pixel.x, pixel.y)[part],
        Some(Layer::Albedo) => band.albedo[index][part],
        Some(Layer::Normal) => band.normal[index][part],
        Some(Layer::Depth) => band.depth[index],
    }
}

pub fn write(
    file: impl Write + Seek,
    size: UVec2,
    layers: &[Layer],
    draw: impl FnOnce(TakeBand) -> Result<(), RenderError>,
) -> anyhow::Result<()> {
    let channels = Vec::from_iter(CHANNELS.into_iter().filter(|(_, it, _)| it.is_none_or(|it| layers.contains(&it))));
    let described = channels.iter().map(|&(name, ..)| ChannelDescription::named(name, SampleType::F32)).collect();
    // Each row is compressed alone, so a band may end anywhere.
    let mut header = Header::new("".into(), (size.x as usize, size.y as usize), described).with_encoding(
        Compression::ZIP1,
        BlockDescription::ScanLines,
        LineOrder::Increasing,
    );
    header.own_attributes.layer_name = None;

    let mut drawn = Ok(());
    let written = exr::block::write(file, [header].into_iter().collect(), true, |meta, chunks| {
        let mut rows = enumerate_ordered_header_block_indices(&meta.headers);
        let mut compressor = chunks.sequential_blocks_compressor(&meta);
        drawn = draw(&mut |band| {
            for (y, (number, index)) in (0..band.size.y).zip(&mut rows) {
                let block = UncompressedBlock::from_lines(&meta.headers[0].channels, index, |line| {
                    let (_, layer, part) = channels[line.location.channel];
                    let sample = |x| value(band, layer, part, UVec2::new(x as u32, y));
                    line.write_samples(sample).expect("the line has room for its samples");
                });
                compressor.compress_block(number, block).map_err(io::Error::other)?;
            }
            Ok(())
        });
        Ok(())
    });
    drawn?;
    Ok(written?)
}
