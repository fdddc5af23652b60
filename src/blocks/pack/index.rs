//! An atlas, and the index that says which texture each tile holds.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::blocks::atlas::ktx2_value;
use crate::blocks::catalog::clean_path;
use crate::blocks::{Atlas, AtlasError};
use crate::text;
use crate::warnings::Warnings;

/// The KTX2 key that holds a copy of the index, so that the two cannot part.
const INDEX_KEY: &str = "voxcast.index";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Index {
    /// The file name of the catalog that was baked.
    #[serde(default)]
    pub catalog: String,
    pub textures: BTreeMap<String, IndexEntry>,
}

/// Where one texture is. It has two tiles if cut-outs and other blocks both show it, since their mips differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct IndexEntry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tile: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cutout_tile: Option<u32>,
    /// Of the PNG file's bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crc32: Option<u32>,
}

impl IndexEntry {
    /// The tile for this use, or failing that the other one.
    pub fn best_tile(&self, cutout: bool) -> u32 {
        let tile = if cutout { self.cutout_tile.or(self.tile) } else { self.tile.or(self.cutout_tile) };
        tile.expect("an entry has a tile")
    }
}

impl Index {
    pub fn parse(json: &[u8]) -> Result<Self, AtlasError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let json = text::decode(json)
            .map_err(|error| AtlasError::new(format!("line {} of the index: {error}", error.line)))?;
        let malformed = |error| AtlasError::new(format_args!("the index is malformed: {error}"));
        let Versioned { version } = serde_json::from_str(&json).map_err(malformed)?;
        if version != VERSION {
            return Err(AtlasError::new(format!("the index has version {version}, and this voxcast reads {VERSION}")));
        }
        let Self { catalog, textures } = serde_json::from_str(&json).map_err(malformed)?;
        Ok(Self { catalog, textures: textures.into_iter().map(|(path, entry)| (clean_path(&path), entry)).collect() })
    }

    /// The index inside a KTX2 file, if it has one.
    pub fn embedded_in(ktx2_head: &[u8]) -> Option<Result<Self, AtlasError>> {
        ktx2_value(ktx2_head, INDEX_KEY).map(Self::parse)
    }
}

/// An [`Atlas`] with its index, which gives the tile of each texture path: what `voxcast bake` writes.
#[derive(Clone, Debug, PartialEq)]
pub struct BakedAtlas {
    pub(super) atlas: Arc<Atlas>,
    pub(super) index: Arc<Index>,
    /// Of reading its file. A pack that uses the atlas passes them on.
    pub(super) warnings: Warnings,
}

impl BakedAtlas {
    /// Reads a file from `voxcast bake`, which has its index inside.
    pub fn from_ktx2(bytes: &[u8]) -> Result<Self, AtlasError> {
        let missing = || AtlasError::new("the file has no index of textures: make it with `voxcast bake`");
        Self::read_ktx2(bytes, || Index::embedded_in(bytes).ok_or_else(missing)?)
    }

    pub(super) fn read_ktx2(
        bytes: &[u8],
        index: impl FnOnce() -> Result<Index, AtlasError>,
    ) -> Result<Self, AtlasError> {
        let mut warnings = Warnings::default();
        let baked = Self::new(Atlas::read_ktx2(bytes, &mut warnings)?, index()?)?;
        Ok(Self { warnings, ..baked })
    }

    pub(super) fn new(atlas: Atlas, index: Index) -> Result<Self, AtlasError> {
        let count = atlas.tile_count();
        for (path, entry) in &index.textures {
            return Err(AtlasError::new(match entry.tile.max(entry.cutout_tile) {
                Some(tile) if tile < count => continue,
                Some(tile) => format!("the index puts {path} in tile {tile}, but the atlas has {count} tiles"),
                None => format!("the index gives {path} no tile"),
            }));
        }
        Ok(Self { atlas: Arc::new(atlas), index: Arc::new(index), warnings: Warnings::default() })
    }

    /// The tiles.
    pub fn atlas(&self) -> &Arc<Atlas> {
        &self.atlas
    }

    /// The tile of a texture, by its path in the catalog.
    pub fn tile_of(&self, path: &str) -> Option<u32> {
        self.index.textures.get(&clean_path(path)).map(|entry| entry.best_tile(false))
    }

    /// The index as JSON.
    pub fn index_json(&self) -> String {
        #[derive(Serialize)]
        struct Described<'a> {
            version: u32,
            format: &'a str,
            tile_size: u32,
            tile_count: u32,
            #[serde(flatten)]
            index: &'a Index,
        }
        let described = Described {
            version: VERSION,
            format: self.atlas.format().name(),
            tile_size: self.atlas.tile_size(),
            tile_count: self.atlas.tile_count(),
            index: &self.index,
        };
        serde_json::to_string_pretty(&described).expect("the keys are text") + "\n"
    }

    /// The same textures in another format.
    #[cfg(all(feature = "bake", not(web)))]
    pub fn encoded(&self, format: crate::blocks::AtlasFormat) -> Result<Self, AtlasError> {
        Ok(Self { atlas: Arc::new(self.atlas.encoded(format)?), ..self.clone() })
    }

    /// The bytes of a KTX2 file with the index inside.
    #[cfg(all(feature = "bake", not(web)))]
    pub fn to_ktx2(&self) -> Result<Vec<u8>, AtlasError> {
        self.atlas.to_ktx2(INDEX_KEY, &self.index_json()).map_err(AtlasError::new)
    }
}
