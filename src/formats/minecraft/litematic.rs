//! Litematica's `.litematic`: named regions, each with its own palette and bit-packed indices.

use std::collections::BTreeMap;

use fastnbt::Value;
use glam::I64Vec3;
use serde::Deserialize;

use super::nbt::Document;
use super::states::{RELEASE_1_12, State};
use super::volume::{Contents, Indices, Volume};
use crate::formats::error::Result;
use crate::formats::limits;

#[derive(Deserialize)]
struct Root<'a> {
    #[serde(borrow, rename = "Regions")]
    regions: BTreeMap<String, Region<'a>>,
    #[serde(rename = "MinecraftDataVersion")]
    data_version: Option<i32>,
    #[serde(rename = "Version")]
    version: Option<i32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Region<'a> {
    position: Vector,
    size: Vector,
    block_state_palette: Vec<Value>,
    block_states: &'a [u8],
}

#[derive(Deserialize)]
struct Vector {
    x: i32,
    y: i32,
    z: i32,
}

/// The regions come in the order of their names.
pub(super) fn read(document: &Document) -> Result<Contents<'_>> {
    let root: Root = document.parse()?;
    // The first versions of the format were for 1.12, and did not say so.
    let data_version = root.data_version.or(root.version.filter(|&version| version < 5).map(|_| RELEASE_1_12));
    let mut contents = Contents { data_version, ..Contents::default() };
    for region in root.regions.into_values() {
        let [position, size] =
            [region.position, region.size].map(|Vector { x, y, z }| I64Vec3::new(x.into(), y.into(), z.into()));
        let places = contents.states.len()..contents.states.len() + region.block_state_palette.len();
        limits::NBT_ENTRIES.check(places.end as u64)?;
        for entry in &region.block_state_palette {
            contents.states.push(State::from_nbt(entry)?);
        }
        let bits = places.len().next_power_of_two().ilog2().max(2) as usize;
        let indices = Indices::Packed { words: region.block_states.as_chunks().0, bits };
        // A negative size reaches back from the position, which is then the region's last cell.
        let corner = position + (size + 1).min(I64Vec3::ZERO);
        contents.volumes.push(Volume { corner, size: size.abs(), palette: places.map(Some).collect(), indices });
    }
    Ok(contents)
}
