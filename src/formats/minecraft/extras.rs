//! What a schematic holds beside its blocks.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::nbt::Document;
use crate::warnings::Warnings;

/// Any compound of a schematic. The versions differ in how deep they keep these lists.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Extras {
    block_entities: Vec<IgnoredAny>,
    tile_entities: Vec<IgnoredAny>,
    #[serde(alias = "entities")]
    entities: Vec<IgnoredAny>,
    schematic: Option<Nested>,
    #[serde(rename = "blocks")]
    placed: Vec<Placed>,
    regions: BTreeMap<String, Extras>,
}

/// In an old schematic `Blocks` is an array, so it is looked into only here.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Nested {
    entities: Vec<IgnoredAny>,
    blocks: Option<Box<Extras>>,
}

/// A block of a structure.
#[derive(Deserialize)]
struct Placed {
    nbt: Option<IgnoredAny>,
}

impl Extras {
    fn count(&self, left_out: &mut Warnings) {
        let in_structure = self.placed.iter().filter(|block| block.nbt.is_some()).count();
        let block_entities = self.block_entities.len() + self.tile_entities.len() + in_structure;
        left_out.count("block entities, such as the contents of chests and signs, were left out", block_entities);
        let nested = self.schematic.iter().flat_map(|schematic| schematic.blocks.as_deref());
        nested.chain(self.regions.values()).for_each(|extras| extras.count(left_out));
        let nested_entities = self.schematic.as_ref().map_or(0, |schematic| schematic.entities.len());
        left_out.count("entities were left out", self.entities.len() + nested_entities);
    }
}

/// Lists of another shape than the usual are no reason to refuse the blocks.
pub(super) fn count(document: &Document, left_out: &mut Warnings) {
    document.parse::<Extras>().unwrap_or_default().count(left_out);
}
