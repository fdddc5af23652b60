//! What the game calls a chunk: a column of sections, each of which is a chunk of ours.

use std::borrow::Cow;

use fastnbt::Value;
use glam::IVec2;
use serde::Deserialize;

use super::packing::unpack_indices;
use super::tinting::Biomes;
use crate::formats::error::{Result, damaged};
use crate::formats::minecraft::biomes::Biome;
use crate::formats::minecraft::lexicon::Lexicon;
use crate::formats::minecraft::nbt::{Document, Few, nibble};
use crate::formats::minecraft::states::{Dialect, FLATTENING, Number, State};
use crate::world::{Chunk, Voxel};

/// A section may list states that none of its cells has any longer.
type Entries = Few<Value, { 2 * Chunk::VOLUME }>;

/// Every version's keys. Before 1.18 all but the version lie under `Level`.
#[derive(Deserialize)]
struct Stored<'a> {
    #[serde(rename = "DataVersion")]
    data_version: Option<i32>,
    #[serde(borrow, rename = "Level")]
    level: Option<Box<Stored<'a>>>,
    #[serde(rename = "xPos")]
    x: Option<i32>,
    #[serde(rename = "zPos")]
    z: Option<i32>,
    #[serde(borrow, rename = "Status", alias = "status")]
    status: Option<Cow<'a, str>>,
    below_zero_retrogen: Option<Deepening>,
    #[serde(borrow, default, alias = "Sections")]
    sections: Few<StoredSection<'a>, 512>,
    #[serde(rename = "Biomes")]
    biomes: Option<Value>,
}

/// Marks a column from before 1.18 that waits for its depths to be made. The rest of it is as finished as this says.
#[derive(Deserialize)]
struct Deepening {
    target_status: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct StoredSection<'a> {
    y: i32,
    blocks: Option<&'a [u8]>,
    data: Option<&'a [u8]>,
    add: Option<&'a [u8]>,
    palette: Option<Entries>,
    #[serde(rename = "BlockStates")]
    indices: Option<&'a [u8]>,
    #[serde(borrow, rename = "block_states")]
    block_states: Option<Paletted<'a>>,
    #[serde(borrow, rename = "biomes")]
    biomes: Option<Paletted<'a>>,
}

#[derive(Deserialize)]
struct Paletted<'a> {
    palette: Entries,
    data: Option<&'a [u8]>,
}

#[derive(Default)]
pub(super) struct Column {
    /// Where it says that it is.
    pub position: Option<IVec2>,
    /// Those that the file lists with blocks, which may all be air. An unfinished column has none.
    pub sections: Vec<Section>,
    /// Whether its blocks lack what follows from their neighbours.
    pub lacks_links: bool,
}

pub(super) struct Section {
    pub y: i32,
    pub chunk: Chunk,
    pub biomes: Biomes,
}

impl Stored<'_> {
    fn is_finished(&self) -> bool {
        let is_last = |status: &str, last: &[&str]| last.contains(&status.trim_start_matches("minecraft:"));
        self.status.as_ref().is_none_or(|status| is_last(status, &["full", "fullchunk", "postprocessed"]))
            || self
                .below_zero_retrogen
                .as_ref()
                .is_some_and(|it| is_last(&it.target_status, &["heightmaps", "spawn", "full"]))
    }
}

impl Column {
    pub fn read(document: &Document, lexicon: &Lexicon) -> Result<Self> {
        let root: Stored = document.parse()?;
        let dialect = Dialect::of(root.data_version.filter(|&version| version >= FLATTENING), [].into_iter());
        let stored = root.level.as_deref().unwrap_or(&root);
        let mut column = Self { position: stored.x.zip(stored.z).map(IVec2::from), ..Self::default() };
        let with_blocks = || stored.sections.iter().filter(|section| stored.is_finished() && section.has_blocks());
        let floor = with_blocks().map(|section| section.y).min().unwrap_or(0);
        for section in with_blocks() {
            let y = section.y;
            if i8::try_from(y).is_err() {
                return Err(damaged(format_args!("a section has the height {y}, and heights are -128 to 127")));
            }
            column.lacks_links |= section.blocks.is_some();
            let chunk = section.chunk(dialect, lexicon)?;
            let biomes = match &section.biomes {
                _ if chunk.is_empty() => Biomes::One(Biome::PLAINS),
                Some(biomes) => biomes.to_biomes()?,
                None => Biomes::of_numbers(stored.biomes.as_ref(), y, floor),
            };
            column.sections.push(Section { y, chunk, biomes });
        }
        Ok(column)
    }

    pub fn section(&self, y: i32) -> Option<&Chunk> {
        self.sections.iter().rfind(|section| section.y == y).map(|section| &section.chunk)
    }
}

/// The game's cells run along x, then z, then y, and ours along x, then y, then z.
fn in_our_order(mut voxel: impl FnMut(usize) -> Voxel) -> Chunk {
    let mut voxels = [Voxel::EMPTY; Chunk::VOLUME];
    for (row, cells) in voxels.as_chunks_mut::<16>().0.iter_mut().enumerate() {
        let first = 16 * (row >> 4 | (row & 15) << 4);
        cells.iter_mut().zip(first..).for_each(|(cell, index)| *cell = voxel(index));
    }
    Chunk::from_voxels(&voxels)
}

impl StoredSection<'_> {
    fn has_blocks(&self) -> bool {
        self.block_states.is_some() || self.palette.is_some() || self.blocks.is_some()
    }

    fn chunk(&self, dialect: Dialect, lexicon: &Lexicon) -> Result<Chunk> {
        let (entries, words) = match (&self.block_states, &self.palette) {
            (Some(Paletted { palette, data }), _) => (palette, *data),
            (None, Some(palette)) => (palette, self.indices),
            (None, None) => return self.numbered_chunk(lexicon),
        };
        let voxel = |entry| lexicon.voxel(dialect.read(State::from_nbt(entry)?));
        let voxels = entries.iter().map(voxel).collect::<Result<Vec<_>>>()?;
        if let [only] = voxels[..] {
            return Ok(Chunk::uniform(only));
        }
        let indices = unpack_indices::<{ Chunk::VOLUME }>(words.unwrap_or_default(), voxels.len(), 4)?;
        Ok(in_our_order(|cell| voxels[usize::from(indices[cell])]))
    }

    fn numbered_chunk(&self, lexicon: &Lexicon) -> Result<Chunk> {
        let ids = self.blocks.unwrap_or_default();
        if ids.len() != Chunk::VOLUME {
            return Err(damaged(format_args!("a section has {} blocks, and not {}", ids.len(), Chunk::VOLUME)));
        }
        let ([high, data], mut failure) = ([self.add, self.data].map(Option::unwrap_or_default), Ok(()));
        let chunk = in_our_order(|cell| {
            let number = nibble(high, cell) << 12 | Number::from(ids[cell]) << 4 | nibble(data, cell);
            lexicon.numbered(number).map_err(|error| failure = Err(error)).unwrap_or_default()
        });
        failure.map(|()| chunk)
    }
}

impl Paletted<'_> {
    fn to_biomes(&self) -> Result<Biomes> {
        let biomes =
            Vec::from_iter(self.palette.iter().map(|name| name.as_str().map(Biome::named).unwrap_or_default()));
        if biomes.iter().all(|&biome| biome == biomes[0]) {
            return Ok(Biomes::One(biomes.first().copied().unwrap_or_default()));
        }
        let indices = unpack_indices(self.data.unwrap_or_default(), biomes.len(), 1)?;
        Ok(Biomes::Cubes(indices.map(|index| biomes[usize::from(index)])))
    }
}
