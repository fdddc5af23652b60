//! The `.nbt` files of structure blocks and data packs: a list of blocks, each with its place.

use fastnbt::Value;
use glam::IVec3;
use serde::Deserialize;

use super::lexicon::Lexicon;
use super::links;
use super::nbt::{Document, Few};
use super::states::{Dialect, RELEASE_1_12, State};
use crate::formats::error::{Result, damaged};
use crate::formats::limits;
use crate::warnings::Warnings;
use crate::world::{Grid, Voxel};

type StatePalette = Few<Value, { limits::BLOCK_NAMES.most as usize }>;

#[derive(Deserialize)]
struct Structure {
    #[serde(rename = "DataVersion")]
    data_version: Option<i32>,
    size: Few<i32, 3>,
    palette: Option<StatePalette>,
    /// A shipwreck has one for each kind of wood.
    #[serde(default)]
    palettes: Few<StatePalette, 64>,
    blocks: Vec<Placed>,
}

#[derive(Deserialize)]
struct Placed {
    pos: Few<i32, 3>,
    state: u32,
}

fn vector(numbers: &[i32]) -> Result<IVec3> {
    let short = |_| damaged(format_args!("a size or a position has {} numbers, and not 3", numbers.len()));
    <[i32; 3]>::try_from(numbers).map(IVec3::from).map_err(short)
}

/// The grid is in the lexicon's numbers.
pub(super) fn read(document: &Document, lexicon: &Lexicon, warnings: &mut Warnings) -> Result<Grid> {
    let file: Structure = document.parse()?;
    let size = vector(&file.size)?;
    limits::COORDINATE.check(size.max_element().max(0) as u64)?;
    if file.palettes.len() > 1 {
        warnings.add(format_args!("the structure has {} palettes, and is shown in the first", file.palettes.len()));
    }
    let palette = file.palette.as_ref().or(file.palettes.first()).ok_or_else(|| damaged("it has no palette"))?;
    let states = palette.iter().map(State::from_nbt).collect::<Result<Vec<_>>>()?;
    let dialect = Dialect::of(file.data_version.or(Some(RELEASE_1_12)), states.iter());
    let voxel_of = |state: State| match state.id().as_str() {
        "minecraft:structure_void" => Ok(Voxel::EMPTY),
        _ => lexicon.voxel(dialect.read(state)),
    };
    let voxels = states.into_iter().map(voxel_of).collect::<Result<Vec<_>>>()?;

    let mut grid = Grid::new();
    for Placed { pos, state } in &file.blocks {
        let cell = vector(pos)?;
        if cell.cmplt(IVec3::ZERO).any() || cell.cmpge(size).any() {
            return Err(damaged(format_args!("a block at {cell} lies outside the structure, whose size is {size}")));
        }
        let unlisted = || damaged(format_args!("a cell holds block {state}, which is not in the palette"));
        grid.set(cell, *voxels.get(*state as usize).ok_or_else(unlisted)?);
        limits::CHUNKS.check(grid.chunk_count() as u64)?;
    }
    if dialect.lacks_links() {
        links::link_grid(&mut grid, lexicon)?;
    }
    Ok(grid)
}
