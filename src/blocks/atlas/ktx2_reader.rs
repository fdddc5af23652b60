//! Reading an atlas from a KTX2 file.

use std::io::Read;

use ktx2::{ColorModel, ColorPrimaries, Format, Header, Reader, SupercompressionScheme as Scheme, TransferFunction};
use rayon::prelude::*;

use super::{Atlas, AtlasError, AtlasFormat, Codec};
use crate::warnings::Warnings;
use crate::zstandard;

/// The block sizes of the ASTC formats in Vulkan's order, where each has a UNORM and then an sRGB number.
#[rustfmt::skip]
const ASTC_BLOCKS: [(u8, u8); 14] = [
    (4, 4), (5, 4), (5, 5), (6, 5), (6, 6), (8, 5), (8, 6),
    (8, 8), (10, 5), (10, 6), (10, 8), (10, 10), (12, 10), (12, 12),
];

/// For each channel, its source among red, green, blue, alpha, zero and one.
type Swizzle = [usize; 4];

const NO_SWIZZLE: Swizzle = [0, 1, 2, 3];

impl Atlas {
    /// Reads a KTX2 texture or texture array, plain or packed with zstd or zlib. Each layer is a tile.
    ///
    /// A file in one of the [`AtlasFormat`]s stays in it. RGB8, BGRA8, BC1, BC3, ETC2 without alpha and ASTC with
    /// larger blocks are decoded to RGBA8. So is a file that asks for a flip or a swizzle.
    ///
    /// Texels are taken to be sRGB. If the file declares otherwise, a warning goes to the `log` crate.
    pub fn from_ktx2(bytes: &[u8]) -> Result<Self, AtlasError> {
        let mut warnings = Warnings::default();
        let atlas = Self::read_ktx2(bytes, &mut warnings)?;
        warnings.about("KTX2 atlas").for_each(|warning| log::warn!("{warning}"));
        Ok(atlas)
    }

    pub(in crate::blocks) fn read_ktx2(bytes: &[u8], warnings: &mut Warnings) -> Result<Self, AtlasError> {
        if !bytes.starts_with(&ktx2::MAGIC) {
            let is_ktx1 = bytes.starts_with(b"\xabKTX 11");
            return Err(AtlasError::new(if is_ktx1 { "this is KTX 1, not KTX2" } else { "this is not a KTX2 file" }));
        }
        if has_oversized_texel_block(bytes) == Some(true) {
            return Err(AtlasError::new("the KTX2 file is damaged: its descriptor has blocks of 256 texels a side"));
        }
        let damaged = |error| AtlasError::new(format_args!("the KTX2 file is cut short or damaged ({error})"));
        let reader = Reader::new(bytes).map_err(damaged)?;
        let header = reader.header();
        let codec = codec_of(&reader).map_err(AtlasError::new)?;
        check_shape(&header).map_err(AtlasError::new)?;
        let (tile_size, tile_count) = (header.pixel_width, header.layer_count.max(1));
        Self::check_limits(tile_size, tile_count as usize)?;

        let orientation = ktx2_value(bytes, "KTXorientation").unwrap_or_default();
        let flips = [orientation.first() == Some(&b'l'), orientation.get(1) == Some(&b'u')];
        let swizzle = swizzle_of(bytes)?;
        warn_of_color_space(&reader, warnings);
        let is_as_stored = flips == [false; 2] && swizzle == NO_SWIZZLE;
        let kept_format = AtlasFormat::ALL.iter().find(|format| format.codec() == codec && is_as_stored);
        let mut levels = Vec::new();
        for (mip, level) in reader.levels().enumerate() {
            let side = tile_size >> mip;
            let tile_bytes = codec.image_bytes(side, side);
            let data = unpack(level.data, header.supercompression_scheme, tile_bytes * tile_count as usize)
                .map_err(|cause| AtlasError::new(format_args!("mip {mip} is damaged: {cause}")))?;
            let convert =
                |tile: &[u8]| flipped(swizzled(codec.decode(tile, side, side), swizzle), side as usize, flips);
            levels.push(match kept_format {
                Some(_) => data,
                None => data.par_chunks(tile_bytes).map(convert).collect::<Vec<_>>().concat(),
            });
        }
        Ok(Self { format: kept_format.copied().unwrap_or(AtlasFormat::Rgba8), tile_size, tile_count, levels })
    }
}

/// A key's value in a KTX2 file, of which `head` need only reach the end of the keys.
pub fn ktx2_value<'a>(head: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let index = Header::from_bytes(head.first_chunk()?).ok()?.index;
    let pairs = head.get(index.kvd_byte_offset as usize..)?.get(..index.kvd_byte_length as usize)?;
    let (_, value) = ktx2::KeyValueDataIterator::new(pairs).find(|(name, _)| *name == key)?;
    Some(value.strip_suffix(&[0]).unwrap_or(value))
}

/// The `ktx2` crate panics on such a descriptor. `None` means other damage, which it reports.
fn has_oversized_texel_block(file: &[u8]) -> Option<bool> {
    let index = Header::from_bytes(file.first_chunk()?).ok()?.index;
    let mut blocks = file.get(index.dfd_byte_offset as usize..)?.get(4..index.dfd_byte_length as usize)?;
    while let Some(block) = blocks.first_chunk::<16>() {
        let (is_basic, sides_less_one) = (block[..4] == [0; 4], &block[12..]);
        if is_basic && sides_less_one.contains(&u8::MAX) {
            return Some(true);
        }
        blocks = blocks.get(usize::from(u16::from_le_bytes([block[6], block[7]])).max(1)..)?;
    }
    Some(false)
}

fn codec_of(reader: &Reader<&[u8]>) -> Result<Codec, String> {
    let basis = |kind| {
        format!(
            "this is a Basis Universal ({kind}) texture, which needs transcoding: \
             convert it to RGBA8, BC7, ETC2 or ASTC, or make the atlas with `voxcast bake`"
        )
    };
    let format = match (reader.header().format, reader.color_model()) {
        (Some(format), _) => format,
        (None, Some(ColorModel::UASTC)) => return Err(basis("UASTC")),
        (None, Some(ColorModel::ETC1S)) => return Err(basis("ETC1S")),
        (None, _) => return Err("the file names no texel format".into()),
    };
    if reader.is_alpha_premultiplied() == Some(true) {
        return Err("the texture's alpha is premultiplied, and an atlas needs straight alpha".into());
    }
    Ok(match format {
        Format::R8G8B8A8_SRGB | Format::R8G8B8A8_UNORM => Codec::Rgba8,
        Format::B8G8R8A8_SRGB | Format::B8G8R8A8_UNORM => Codec::Bgra8,
        Format::R8G8B8_SRGB | Format::R8G8B8_UNORM => Codec::Rgb8,
        Format::BC1_RGB_SRGB_BLOCK | Format::BC1_RGB_UNORM_BLOCK => Codec::Bc1,
        Format::BC1_RGBA_SRGB_BLOCK | Format::BC1_RGBA_UNORM_BLOCK => Codec::Bc1Alpha,
        Format::BC3_SRGB_BLOCK | Format::BC3_UNORM_BLOCK => Codec::Bc3,
        Format::BC7_SRGB_BLOCK | Format::BC7_UNORM_BLOCK => Codec::Bc7,
        Format::ETC2_R8G8B8_SRGB_BLOCK | Format::ETC2_R8G8B8_UNORM_BLOCK => Codec::Etc2Rgb,
        Format::ETC2_R8G8B8A8_SRGB_BLOCK | Format::ETC2_R8G8B8A8_UNORM_BLOCK => Codec::Etc2Rgba,
        _ => {
            let place = format.value().checked_sub(Format::ASTC_4x4_UNORM_BLOCK.value());
            let block = place.and_then(|place| ASTC_BLOCKS.get(place as usize / 2));
            let &(width, height) = block.ok_or(format!("an atlas cannot have the texel format {format:?}"))?;
            Codec::Astc(width, height)
        }
    })
}

/// Tools label any UNORM texture linear, though most hold sRGB bytes. So the label gets a warning and is not obeyed.
fn warn_of_color_space(reader: &Reader<&[u8]>, warnings: &mut Warnings) {
    let text = "its texels are read as sRGB, though it declares";
    if let Some(transfer) = reader.transfer_function().filter(|&transfer| transfer != TransferFunction::SRGB) {
        warnings.name(text, format_args!("the transfer function {transfer:?}"));
    }
    if let Some(primaries) = reader.color_primaries().filter(|&primaries| primaries != ColorPrimaries::BT709) {
        warnings.name(text, format_args!("the colour primaries {primaries:?}"));
    }
}

fn swizzle_of(file: &[u8]) -> Result<Swizzle, AtlasError> {
    let Some(letters) = ktx2_value(file, "KTXswizzle") else { return Ok(NO_SWIZZLE) };
    let sources: Option<Vec<_>> =
        letters.iter().map(|letter| b"rgba01".iter().position(|known| known == letter)).collect();
    sources.and_then(|sources| sources.try_into().ok()).ok_or_else(|| {
        let letters = letters[..letters.len().min(16)].escape_ascii();
        AtlasError::new(format_args!("KTXswizzle is \"{letters}\", and must be four of r, g, b, a, 0 and 1"))
    })
}

fn swizzled(mut tile: Vec<u8>, swizzle: Swizzle) -> Vec<u8> {
    for texel in tile.as_chunks_mut::<4>().0 {
        let [red, green, blue, alpha] = *texel;
        *texel = swizzle.map(|source| [red, green, blue, alpha, 0, 255][source]);
    }
    tile
}

fn check_shape(header: &Header) -> Result<(), String> {
    let (width, height) = (header.pixel_width, header.pixel_height);
    Err(if header.face_count != 1 {
        "this is a cube map, and an atlas is an array of flat tiles".into()
    } else if header.pixel_depth > 1 {
        "this is a 3D texture, and an atlas is an array of flat tiles".into()
    } else if width != height {
        format!("tiles must be square, not {width} × {height}")
    } else if header.level_count > width.ilog2() + 1 {
        format!("a tile of {width} × {width} cannot have {} mips", header.level_count)
    } else {
        return Ok(());
    })
}

/// Memory grows with what the stream really holds, and stops just past `expected`.
fn unpack(data: &[u8], scheme: Option<Scheme>, expected: usize) -> Result<Vec<u8>, String> {
    let stream: Box<dyn Read> = match scheme {
        None => Box::new(data),
        Some(Scheme::Zstandard) => Box::new(zstandard::decoder(data, 1 << 27).map_err(|error| error.to_string())?),
        Some(Scheme::ZLIB) => Box::new(flate2::bufread::ZlibDecoder::new(data)),
        Some(other) => return Err(format!("its supercompression, {other:?}, is neither zstd nor zlib")),
    };
    let mut level = Vec::new();
    stream.take(expected as u64 + 1).read_to_end(&mut level).map_err(|error| error.to_string())?;
    level.shrink_to_fit();
    match level.len() {
        held if held > expected => Err(format!("it holds more than the {expected} bytes of its size")),
        held if held < expected => Err(format!("it holds {held} of the {expected} bytes of its size")),
        _ => Ok(level),
    }
}

fn flipped(mut tile: Vec<u8>, side: usize, [sideways, upside_down]: [bool; 2]) -> Vec<u8> {
    let texels = tile.as_chunks_mut::<4>().0;
    // Reversing all texels flips both ways.
    if upside_down {
        texels.reverse();
    }
    if sideways != upside_down {
        texels.chunks_exact_mut(side).for_each(<[_]>::reverse);
    }
    tile
}
