//! Minecraft's blocks as catalogs and programs define them, which wins over every other look.

use rustc_hash::FxHashMap;

use super::names;
use super::states::{State, other_names};
use crate::blocks::{Block, BlockId, Face, Palette, StableBlockId, Turn};

/// The definitions in a palette that are not ours, by the name of their block.
pub(super) struct Defined<'a>(FxHashMap<&'a str, Vec<(&'a StableBlockId, &'a Block)>>, &'a Palette);

impl<'a> Defined<'a> {
    pub fn in_palette(palette: &'a Palette, counts: impl Fn(BlockId) -> bool) -> Self {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (id, block) in palette.blocks() {
            let is_foreign = palette.is_defined(id) && !names::is_state_label(&block.name) && counts(id);
            if let Some(stable_id) = palette.stable_id(id).filter(|_| is_foreign) {
                by_name.entry(stable_id.name()).or_default().push((stable_id, block));
            }
        }
        Self(by_name, palette)
    }

    /// The definition that has the most of a state's properties and no others, under any name that its block has had.
    pub fn block_for(&self, state: &State) -> Option<Block> {
        let renamed = other_names(&state.name).filter(|_| state.is_vanilla()).map(|name| format!("minecraft:{name}"));
        // A catalog may have the name as a former id.
        let current =
            |name: String| self.1.id_of(&name).and_then(|id| self.1.stable_id(id)).map_or(name, |id| id.name().into());
        let candidates = [state.id()].into_iter().chain(renamed).find_map(|name| self.0.get(current(name).as_str()))?;
        let whole = state.clone().with_defaults();
        let fits = candidates.iter().filter(|(id, _)| id.properties().all(|(key, value)| whole.get(key) == value));
        let &(id, block) = fits.max_by_key(|(id, _)| id.properties().count())?;
        let turn = if id.properties().next().is_none() { turn_for(block, state) } else { Turn::NONE };
        Some(if turn == Turn::NONE { block.clone() } else { block.turned(turn) })
    }
}

/// A block that was defined without states stands upright and faces north. It turns if that would show.
fn turn_for(block: &Block, state: &State) -> Turn {
    let differ = |one: Face, other: Face| {
        block.shape.is_some() || block.texture.is_some_and(|it| it.tiles[one as usize] != it.tiles[other as usize])
    };
    match () {
        () if !state.get("facing").is_empty() && differ(Face::NegZ, Face::PosZ) => state.facing(),
        () if differ(Face::PosY, Face::PosX) => state.axis(),
        () => Turn::NONE,
    }
}
