//! What a block state looks like: a pack's model where there is one, and else a shape of our own.

mod cube;
mod from_packs;
mod image;
mod light;
mod materials;
mod memo;
mod own;
mod palette;
mod tiles;
mod tints;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use super::biomes::{self, Biome};
use super::families::{Design, Drawing};
use super::looks::Look;
use super::packs::{Blockstate, Fault, Location, Model, ModelFile, ResourcePacks};
use super::states::State;
use crate::blocks::Block;
use crate::formats::limits::{self, Budget};
use crate::locks::lock;
use memo::Memo;
pub(super) use palette::Report;
use tiles::Tiles;
use tints::Tints;
pub(super) use tints::is_tinted;

/// Turns states into blocks, from any thread and with no palette. Their tiles are numbers of its own `tiles`.
pub(super) struct Appearances {
    packs: ResourcePacks,
    tiles: Tiles,
    texel_budget: Budget,
    faults: Mutex<BTreeSet<Fault>>,
    /// These three are by the path of the file.
    blockstates: Memo<String, Option<Arc<Blockstate>>>,
    model_files: Memo<String, Result<Arc<ModelFile>, Fault>>,
    textures: Memo<String, Option<u32>>,
    models: Memo<Location, Option<Arc<Model>>>,
    placed: Memo<from_packs::PlacedKey, Option<from_packs::Placed>>,
    designs: Memo<String, Arc<Design>>,
    drawings: Memo<Drawing, u32>,
    flattened: Memo<Vec<cube::Layer>, Option<u32>>,
    highlights: Memo<u32, Option<u32>>,
    tints: Memo<(Biome, bool), Tints>,
}

/// How much of a block's look the packs gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// All that the game takes from packs.
    Packs,
    /// Something is our own.
    Own,
    /// Neither a pack nor a rule knows the block.
    Unknown,
}

/// One state, with all that its look depends on.
struct Subject {
    /// In the terms of the newest version, and with every property.
    state: State,
    design: Arc<Design>,
    look: Look,
    tints: Tints,
    uses_packs: bool,
}

impl Appearances {
    pub fn new(packs: ResourcePacks) -> Self {
        Self {
            packs,
            tiles: Tiles::default(),
            texel_budget: Budget::new(limits::PACK_TEXELS),
            faults: Mutex::default(),
            blockstates: Memo::default(),
            model_files: Memo::default(),
            textures: Memo::default(),
            models: Memo::default(),
            placed: Memo::default(),
            designs: Memo::default(),
            drawings: Memo::default(),
            flattened: Memo::default(),
            highlights: Memo::default(),
            tints: Memo::default(),
        }
    }

    /// The look of a state with the packs.
    fn block(&self, state: &State) -> (Block, Origin) {
        self.build(state, !self.packs.is_empty())
    }

    /// The look of a state with no pack.
    pub fn own_block(&self, state: &State) -> Block {
        self.build(state, false).0
    }

    fn build(&self, written: &State, uses_packs: bool) -> (Block, Origin) {
        let tints = self.tints(Biome::named(written.get(biomes::PROPERTY)), uses_packs);
        let state = written.clone().modernised().with_defaults();
        let design = self.designs.get(&state.name, || Arc::new(Design::of(&state.name)));
        let look = design.look;
        let subject = Subject { state, design, look: look.unwrap_or(Look::UNKNOWN), tints, uses_packs };
        let found = if uses_packs { self.pack_elements(written, &subject) } else { from_packs::Found::default() };
        let (elements, origin) = match found.elements {
            Some(elements) => (elements, if found.is_whole { Origin::Packs } else { Origin::Own }),
            None => {
                let (elements, has_texture) = self.own_elements(&subject, found.model.as_deref());
                let origin = if look.is_some() || has_texture { Origin::Own } else { Origin::Unknown };
                (elements, if found.is_whole { Origin::Packs } else { origin })
            }
        };
        (self.finish(&subject, elements), origin)
    }

    fn tints(&self, biome: Biome, uses_packs: bool) -> Tints {
        let colormap =
            |name: &str| uses_packs.then(|| self.texture(&format!("minecraft/textures/colormap/{name}.png")))?;
        self.tints
            .get(&(biome, uses_packs), || Tints::of(biome.climate(), |name| Some(self.tiles.image(colormap(name)?))))
    }

    /// Keeps a fault for the summary.
    fn or_report<T>(&self, result: Result<T, Fault>) -> Option<T> {
        result.map_err(|fault| lock(&self.faults).insert(fault)).ok()
    }
}
