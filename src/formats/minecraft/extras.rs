//! What a schematic holds beside its blocks.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::nbt::Document;
use crate::warnings::Warnings;

/// Any compound of either format. The versions differ in how deep they keep these lists.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Extras {
    block_entities: Vec<IgnoredAny>,
    tile_entities: Vec<IgnoredAny>,
    entities: Vec<IgnoredAny>,
    schematic: Option<Box<Extras>>,
    blocks: Option<Box<Extras>>,
    regions: BTreeMap<String, Extras>,
}

impl Extras {
    fn count(&self, left_out: &mut Warnings) {
        let block_entities = self.block_entities.len() + self.tile_entities.len();
        left_out.count("block entities, such as the contents of chests and signs, were left out", block_entities);
        left_out.count("entities were left out", self.entities.len());
        let nested = self.schematic.iter().chain(&self.blocks).map(Box::as_ref);
        nested.chain(self.regions.values()).for_each(|extras| extras.count(left_out));
    }
}

/// Lists of another shape than the usual are no reason to refuse the blocks.
pub(super) fn count(document: &Document, left_out: &mut Warnings) {
    document.parse::<Extras>().unwrap_or_default().count(left_out);
}
