//! Litematica's `.litematic`: named regions, each with its own palette and bit-packed indices.

use std::collections::BTreeMap;

use glam::I64Vec3;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::blocks::Blocks;
use super::nbt::Document;
use super::volume::{Indices, Volume};
use crate::formats::error::Result;

#[derive(Deserialize)]
struct Root<'a> {
    #[serde(borrow, rename = "Regions")]
    regions: BTreeMap<String, Region<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Region<'a> {
    position: Vector,
    size: Vector,
    block_state_palette: Vec<State>,
    block_states: &'a [u8],
}

#[derive(Deserialize)]
struct Vector {
    x: i32,
    y: i32,
    z: i32,
}

#[derive(Deserialize)]
struct State {
    #[serde(rename = "Name")]
    name: String,
    #[serde(rename = "Properties")]
    properties: Option<IgnoredAny>,
}

/// The regions, in the order of their names.
pub(super) fn volumes<'a>(document: &'a Document, blocks: &mut Blocks) -> Result<Vec<Volume<'a>>> {
    let to_volume = |region: Region<'a>| {
        let [position, size] =
            [region.position, region.size].map(|Vector { x, y, z }| I64Vec3::new(x.into(), y.into(), z.into()));
        let states = region.block_state_palette.iter();
        blocks.states += states.clone().filter(|state| state.properties.is_some()).count();
        let palette: Vec<_> = states.map(|state| blocks.voxel(&state.name).map(Some)).collect::<Result<_>>()?;
        let bits = palette.len().next_power_of_two().ilog2().max(2) as usize;
        let indices = Indices::Packed { words: region.block_states.as_chunks().0, bits };
        // A negative size reaches back from the position, which is then the region's last cell.
        Ok(Volume { corner: position + (size + 1).min(I64Vec3::ZERO), size: size.abs(), palette, indices })
    };
    document.parse::<Root>()?.regions.into_values().map(to_volume).collect()
}
