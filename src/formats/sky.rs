//! Pictures of high dynamic range, for skies.

use std::io::{BufRead, BufReader, Seek};
use std::path::Path;

use exr::prelude::{MetaData, ReadChannels, ReadLayers, Vec2};
use glam::{UVec2, Vec3};
use image::ImageDecoder;
use image::codecs::hdr::HdrDecoder;

use super::error::{Result, damaged, unsupported};
use super::limits;
use crate::disk::File;

const EXR_MAGIC: &[u8] = &[0x76, 0x2f, 0x31, 0x01];
const RADIANCE_MAGIC: &[u8] = b"#?";

/// The size of a Radiance or OpenEXR picture, and its linear colours in rows from the top.
pub(crate) fn load(path: &Path) -> Result<(UVec2, Vec<Vec3>)> {
    let read = || {
        let mut file = BufReader::new(File::open(path)?);
        match file.fill_buf()? {
            start if start.starts_with(EXR_MAGIC) => read_exr(file),
            start if start.starts_with(RADIANCE_MAGIC) => read_radiance(file),
            _ => Err(unsupported("a sky must be a Radiance (.hdr) or an OpenEXR (.exr) picture")),
        }
    };
    read().map_err(|error| error.in_file(path))
}

fn read_radiance(file: impl BufRead) -> Result<(UVec2, Vec<Vec3>)> {
    let decoder = HdrDecoder::new_nonstrict(file).map_err(damaged)?;
    let size = UVec2::from(decoder.dimensions());
    limits::SKY_SIDE.check(size.max_element().into())?;
    limits::SKY_PIXELS.check(size.element_product().into())?;
    let mut colors = vec![Vec3::ZERO; size.element_product() as usize];
    decoder.read_image(bytemuck::cast_slice_mut(&mut colors)).map_err(damaged)?;
    Ok((size, colors))
}

fn read_exr(mut file: impl BufRead + Seek) -> Result<(UVec2, Vec<Vec3>)> {
    for header in MetaData::read_from_buffered(&mut file, false).map_err(damaged)?.headers {
        limits::SKY_SIDE.check(header.layer_size.0.max(header.layer_size.1) as u64)?;
        limits::SKY_PIXELS.check(header.layer_size.area() as u64)?;
    }
    file.rewind()?;
    let blank = |size: Vec2<usize>, _: &_| (size, vec![Vec3::ZERO; size.area()]);
    let set = |(size, colors): &mut (Vec2<usize>, Vec<Vec3>),
               at: Vec2<usize>,
               (red, green, blue, _): (f32, f32, f32, f32)| {
        colors[at.flat_index_for_size(*size)] = Vec3::new(red, green, blue);
    };
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().rgba_channels(blank, set);
    let image = reader.first_valid_layer().all_attributes().from_buffered(file).map_err(damaged)?;
    let (size, colors) = image.layer_data.channel_data.pixels;
    Ok((UVec2::new(size.0 as u32, size.1 as u32), colors))
}
