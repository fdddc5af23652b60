//! From block states to voxels.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::looks::{self, Look};
use super::names;
use crate::blocks::{Block, Palette, StableBlockId};
use crate::formats::error::{Result, damaged, quoted};
use crate::formats::limits;
use crate::world::Voxel;

/// A warning names this many unknown blocks, and counts the rest.
const LISTED: usize = 40;

/// The scene's palette, as it takes in the blocks of one file.
pub(super) struct Blocks {
    palette: Palette,
    by_name: FxHashMap<String, Voxel>,
    unknown: BTreeSet<StableBlockId>,
}

impl Blocks {
    pub fn new(palette: Palette) -> Self {
        Self { palette, by_name: FxHashMap::default(), unknown: BTreeSet::new() }
    }

    /// The voxel for a state such as `minecraft:oak_log[axis=y]`. The properties in brackets are dropped.
    pub fn voxel(&mut self, state: &str) -> Result<Voxel> {
        let name = state.split_once('[').map_or(state, |(name, _)| name);
        if let Some(&voxel) = self.by_name.get(name) {
            return Ok(voxel);
        }
        limits::BLOCK_NAMES.check(self.by_name.len() as u64 + 1)?;
        let id = stable_id(name).ok_or_else(|| damaged(format_args!("{} is not the name of a block", quoted(name))))?;
        let voxel = self.define(id);
        self.by_name.insert(name.to_owned(), voxel);
        Ok(voxel)
    }

    fn define(&mut self, id: StableBlockId) -> Voxel {
        let (namespace, name) = id.as_str().split_once(':').unwrap_or_default();
        if namespace == "minecraft" && matches!(name, "air" | "cave_air" | "void_air") {
            return Voxel::EMPTY;
        }
        // Mods name their blocks as the game does, so its rules fit any namespace.
        let look = looks::of(name);
        if look.is_none() && !self.palette.id_of(id.as_str()).is_some_and(|block| self.palette.is_defined(block)) {
            self.unknown.insert(id.clone());
        }
        // Under a catalog's definition too, so that a save looks right where that catalog is missing.
        self.palette.define_fallback(&id, Block::new(names::label(name), look.unwrap_or(Look::UNKNOWN).material()));
        Voxel::named(&self.palette, id.as_str()).unwrap_or_default()
    }

    /// The palette, and a warning that lists each unknown block once.
    pub fn finish(self) -> (Palette, Vec<String>) {
        let mut names: Vec<_> = self.unknown.iter().take(LISTED).map(ToString::to_string).collect();
        names.extend((self.unknown.len() > LISTED).then(|| format!("and {} more", self.unknown.len() - LISTED)));
        let warning = format!("unknown blocks are drawn grey, unless a catalog defines them: {}", names.join(", "));
        (self.palette, if names.is_empty() { Vec::new() } else { vec![warning] })
    }
}

/// The game lets `minecraft:` be left out, and old mods used capitals and spaces.
pub(super) fn stable_id(name: &str) -> Option<StableBlockId> {
    let (namespace, path) = name.trim().split_once(':').unwrap_or(("minecraft", name.trim()));
    let tidy =
        |part: &str| part.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric() && !"-./".contains(c), "_");
    format!("{}:{}", tidy(namespace), tidy(path)).parse().ok()
}
