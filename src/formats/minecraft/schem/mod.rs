//! Sponge's `.schem`, as WorldEdit saves it: one box, with a palette from block states to numbers.

mod write;

use std::collections::BTreeMap;

use glam::I64Vec3;
use serde::Deserialize;

use super::nbt::Document;
use super::states::State;
use super::volume::{Contents, Indices, Volume};
use crate::formats::error::{Result, damaged, quoted, unsupported};
use crate::formats::limits;
pub(in crate::formats) use write::Writer;

type StatePalette = BTreeMap<String, u32>;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Schematic<'a> {
    version: i32,
    data_version: Option<i32>,
    width: i16,
    height: i16,
    length: i16,
    /// Before version 3.
    palette: Option<StatePalette>,
    block_data: Option<&'a [u8]>,
    /// From version 3.
    #[serde(borrow)]
    blocks: Option<Container<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Container<'a> {
    palette: StatePalette,
    data: &'a [u8],
}

/// Up to version 2, the schematic is the root.
pub(super) fn read_root(document: &Document) -> Result<Contents<'_>> {
    document.parse::<Schematic>()?.into_contents()
}

/// From version 3, the root holds the schematic.
pub(super) fn read_nested(document: &Document) -> Result<Contents<'_>> {
    #[derive(Deserialize)]
    struct Root<'a> {
        #[serde(borrow, rename = "Schematic")]
        schematic: Schematic<'a>,
    }
    document.parse::<Root>()?.schematic.into_contents()
}

impl<'a> Schematic<'a> {
    fn into_contents(self) -> Result<Contents<'a>> {
        let version = self.version;
        let (states, indices) = match (version, self.blocks, self.palette.zip(self.block_data)) {
            (3, Some(Container { palette, data }), _) | (1..=3, _, Some((palette, data))) => {
                (palette, Indices::Varints(data))
            }
            // Blocks are optional. Without them no data bounds the stated size, so it is not walked.
            (3, ..) => return Ok(Contents::default()),
            (1 | 2, ..) => return Err(damaged("Palette or BlockData is missing")),
            _ => return Err(unsupported(format_args!("this is a .schem of version {version}; voxcast reads 1 to 3"))),
        };
        let length = states.values().max().map_or(0, |&last| u64::from(last) + 1);
        limits::NBT_ENTRIES.check(length)?;
        let (mut palette, mut listed) = (vec![None; length as usize], Vec::<State>::new());
        for (text, index) in &states {
            let state = State::parse(text);
            let other: Option<usize> = palette[*index as usize].replace(listed.len());
            if other
                .is_some_and(|other| listed[other].id() != state.id() && !(state.is_air() && listed[other].is_air()))
            {
                return Err(damaged(format_args!("{} shares the number {index} with another block", quoted(text))));
            }
            listed.push(state);
        }
        // NBT has no unsigned numbers, so a side above 32,767 is stored as a negative one.
        let size = I64Vec3::from([self.width, self.height, self.length].map(|side| side.cast_unsigned().into()));
        let volumes = vec![Volume { corner: I64Vec3::ZERO, size, palette, indices }];
        Ok(Contents { data_version: self.data_version, states: listed, volumes })
    }
}
