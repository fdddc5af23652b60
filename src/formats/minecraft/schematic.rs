//! MCEdit's `.schematic`: one box of the numbers that stood for blocks up to 1.12.

use glam::I64Vec3;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::lexicon::Lexicon;
use super::links;
use super::nbt::{Document, nibble};
use super::states::Number;
use super::volume::{self, Indices, Volume};
use crate::formats::error::{Result, damaged, quoted, unsupported};
use crate::formats::load::Progress;
use crate::world::{Grid, Voxel};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Schematic<'a> {
    width: i16,
    height: i16,
    length: i16,
    materials: Option<String>,
    blocks: &'a [u8],
    data: Option<&'a [u8]>,
    /// The ids' high four bits.
    add_blocks: Option<&'a [u8]>,
    #[serde(rename = "WEOriginX")]
    world_edit_origin: Option<IgnoredAny>,
    #[serde(rename = "WEOffsetX")]
    world_edit_offset: Option<IgnoredAny>,
}

/// The grid is in the lexicon's numbers.
pub(super) fn read(document: &Document, lexicon: &Lexicon, progress: &Progress) -> Result<Grid> {
    let file: Schematic = document.parse()?;
    let is_classic = match file.materials.as_deref().unwrap_or("Alpha") {
        "Alpha" => false,
        "Classic" => true,
        other => {
            return Err(unsupported(format_args!("its blocks are {}, and not those of Java Edition", quoted(other))));
        }
    };
    if let Some(data) = file.data.filter(|data| data.len() != file.blocks.len()) {
        return Err(damaged(format_args!("it has {} blocks and {} data values", file.blocks.len(), data.len())));
    }
    // WorldEdit fills the low half of a byte first, and MCEdit the high one.
    let swap = usize::from(file.world_edit_origin.or(file.world_edit_offset).is_none());
    let number = |(cell, &id): (usize, &u8)| {
        let high = file.add_blocks.map_or(0, |add| nibble(add, cell ^ swap));
        let data = file.data.map_or(0, |data| Number::from(data[cell] & 15));
        if is_classic { classic(id) } else { high << 12 | Number::from(id) << 4 | data }
    };
    let numbers: Vec<_> = file.blocks.iter().enumerate().map(number).collect();
    let mut voxels = vec![Voxel::EMPTY; usize::from(Number::MAX) + 1];
    for run in numbers.chunk_by(Number::eq) {
        voxels[usize::from(run[0])] = lexicon.numbered(run[0])?;
    }
    let size = I64Vec3::from([file.width, file.height, file.length].map(|side| side.cast_unsigned().into()));
    let (palette, indices) = ((0..voxels.len()).map(Some).collect(), Indices::Plain(&numbers));
    let mut grid = volume::to_grid(vec![Volume { corner: I64Vec3::ZERO, size, palette, indices }], &voxels, progress)?;
    links::link_grid(&mut grid, lexicon)?;
    Ok(grid)
}

/// Classic had an id for each colour of cloth, and no data values.
fn classic(id: u8) -> Number {
    const WOOL: Number = 35;
    const DYES: [Number; 16] = [14, 1, 4, 5, 13, 13, 9, 3, 11, 11, 10, 2, 6, 7, 8, 0];
    let dye = id.checked_sub(21).and_then(|index| DYES.get(usize::from(index)));
    dye.map_or(Number::from(id) << 4, |dye| WOOL << 4 | dye)
}
