//! Giving the Minecraft blocks of a palette their looks.
//!
//! Such a block has two definitions. Its own, which saves hold, is our shape in plain colours. Over that lies the one
//! that is drawn: a catalog's, a pack's, or ours with its patterns.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::from_packs::blockstate_path;
use super::{Appearances, Origin};
use crate::blocks::{Block, BlockId, Palette, StableBlockId};
use crate::formats::minecraft::defined::Defined;
use crate::formats::minecraft::names;
use crate::formats::minecraft::states::State;
use crate::locks::lock;
use crate::warnings::Warnings;
use crate::world::Scene;

/// What could not be drawn as it should be.
#[derive(Default)]
pub(in crate::formats::minecraft) struct Report {
    pub unknown: FxHashSet<StableBlockId>,
    lacking: FxHashSet<StableBlockId>,
    warnings: Warnings,
}

impl Report {
    pub fn extend(&mut self, more: Self) {
        self.unknown.extend(more.unknown);
        self.lacking.extend(more.lacking);
        self.warnings.extend(more.warnings);
    }

    /// A palette may list blocks that no cell holds. Those change nothing.
    pub fn warn(self, scene: &Scene, warnings: &mut Warnings) {
        let is_listed = |id: &StableBlockId| self.unknown.contains(id) || self.lacking.contains(id);
        let used = scene.ids_in_use(|id| scene.palette().stable_id(id).is_some_and(is_listed));
        self.warn_of(|id| used.contains(id), warnings);
    }

    pub fn warn_of(self, is_used: impl Fn(&StableBlockId) -> bool, warnings: &mut Warnings) {
        warnings.extend(self.warnings);
        for (blocks, text) in [
            (&self.lacking, "the packs lack a model or a texture of these blocks, and voxcast's own stand in"),
            (&self.unknown, "unknown blocks are drawn grey, unless a pack or a catalog defines them"),
        ] {
            let names = BTreeSet::from_iter(blocks.iter().filter(|id| is_used(id)).map(StableBlockId::name));
            names.into_iter().for_each(|name| warnings.name(text, name));
        }
    }
}

impl Appearances {
    /// Defines the blocks `read` from a Minecraft file, and covers those and the ones that came from saves.
    pub fn apply(&self, palette: &mut Palette, read: &[BlockId]) -> Report {
        let (packs, read) = (&self.packs, FxHashSet::from_iter(read.iter().copied()));
        let wanted = |(id, block): (BlockId, &Block)| {
            let stable_id = palette.stable_id(id)?;
            let in_packs =
                || stable_id.name().starts_with("minecraft:") || packs.has(&blockstate_path(&state_of(stable_id)));
            let is_bare =
                !palette.is_covered(id) && (names::is_state_label(&block.name) || !packs.is_empty() && in_packs());
            let is_new = read.contains(&id) && palette.own_definition(id).is_none();
            (is_bare || is_new).then(|| (id, stable_id.clone(), is_new))
        };
        let wanted: Vec<_> = palette.blocks().filter_map(wanted).collect();
        if wanted.is_empty() {
            return Report::default();
        }

        // The plain cubes of an old save give way to packs, and a program's own blocks to nothing else.
        let defined = Defined::in_palette(palette, |id| palette.is_covered(id) || packs.is_empty());
        let build = |(id, stable_id, is_new): &(BlockId, StableBlockId, bool)| {
            let state = state_of(stable_id);
            let given = defined.block_for(&state).filter(|_| !palette.is_covered(*id));
            let ours = (given.is_none() && !palette.is_covered(*id)).then(|| self.block(&state));
            let own = is_new.then(|| match &ours {
                Some((block, _)) if packs.is_empty() => self.untextured(block),
                _ => self.untextured(&self.own_block(&state)),
            });
            (own, given, ours)
        };
        let built: Vec<_> = wanted.par_iter().map(build).collect();

        let mut report = Report::default();
        for fault in std::mem::take(&mut *lock(&self.faults)) {
            report.warnings.name("files of the packs were left out", fault);
        }
        let tiles = built.iter().flat_map(|(.., ours)| ours).flat_map(|(block, _)| block.tiles().map(|(tile, _)| tile));
        let places = self.tiles.install(tiles, palette, &mut report.warnings);
        let places: Option<FxHashMap<_, _>> =
            places.map_err(|error| report.warnings.add(format_args!("blocks show plain colours, as {error}"))).ok();
        for ((_, stable_id, _), (own, given, ours)) in wanted.iter().zip(built) {
            if let Some(own) = own {
                palette.define_fallback(stable_id, own);
            }
            match ours.as_ref().map(|(_, origin)| origin) {
                Some(Origin::Unknown) => _ = report.unknown.insert(stable_id.clone()),
                Some(Origin::Own) if !packs.is_empty() => _ = report.lacking.insert(stable_id.clone()),
                _ => {}
            }
            let installed = ours.map(|(block, _)| match &places {
                Some(places) => block.renumbered(None, |tile| places.get(&tile).copied()),
                None => self.untextured(&block),
            });
            if let Some(block) = given.or(installed) {
                palette.cover(stable_id, block);
            }
        }
        report
    }
}

fn state_of(id: &StableBlockId) -> State {
    State::parse(id.as_str())
}
