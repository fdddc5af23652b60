//! From block states to voxels.

use rustc_hash::{FxHashMap, FxHashSet};

use super::looks::{self, Look};
use super::names;
use crate::blocks::{Block, BlockId, Palette, StableBlockId};
use crate::formats::error::{Result, damaged, quoted};
use crate::formats::limits;
use crate::warnings::Warnings;
use crate::world::{Scene, Voxel};

/// The scene's palette, as it takes in the blocks of one file.
pub(super) struct Blocks {
    pub palette: Palette,
    by_name: FxHashMap<String, Voxel>,
    unknown: FxHashSet<BlockId>,
    /// The entries of the file's palettes that have properties, which are dropped.
    pub states: usize,
}

impl Blocks {
    pub fn new(palette: Palette) -> Self {
        Self { palette, by_name: FxHashMap::default(), unknown: FxHashSet::default(), states: 0 }
    }

    /// The voxel for a state such as `minecraft:oak_log[axis=y]`. The properties in brackets are dropped.
    pub fn voxel(&mut self, state: &str) -> Result<Voxel> {
        let name = state.split_once('[').map_or(state, |(name, _)| name);
        self.states += usize::from(name != state);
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
            self.unknown.insert(self.palette.reserve(&id));
        }
        // Under a catalog's definition too, so that a save looks right where that catalog is missing.
        self.palette.define_fallback(&id, Block::new(names::label(name), look.unwrap_or(Look::UNKNOWN).material()));
        Voxel::named(&self.palette, id.as_str()).unwrap_or_default()
    }

    /// A palette may list blocks that no cell holds. Those change nothing.
    pub fn warn_of_unknown(&self, scene: &Scene, warnings: &mut Warnings) {
        for id in scene.ids_in_use(|id| self.unknown.contains(&id)) {
            warnings.name("unknown blocks are drawn grey, unless a catalog defines them", id);
        }
    }
}

/// The game lets `minecraft:` be left out, and old mods used capitals and spaces.
pub(super) fn stable_id(name: &str) -> Option<StableBlockId> {
    let (namespace, path) = name.trim().split_once(':').unwrap_or(("minecraft", name.trim()));
    let tidy =
        |part: &str| part.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric() && !"-./".contains(c), "_");
    format!("{}:{}", tidy(namespace), tidy(path)).parse().ok()
}
