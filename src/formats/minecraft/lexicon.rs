//! Numbers for the block states of one world, which any thread can add to.
//!
//! Chunks are read in these numbers, and get those of a [`Palette`](crate::blocks::Palette) afterwards.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock, RwLock, RwLockReadGuard};

use rustc_hash::FxHashMap;

use super::appearance::{Appearances, is_tinted};
use super::biomes::{self, Biome};
use super::blocks::{Blocks, stable_id};
use super::links::Role;
use super::states::{Number, State};
use crate::blocks::{Block, BlockId, StableBlockId};
use crate::formats::error::Result;
use crate::formats::{LoadOptions, ResourcePacks, limits};
use crate::locks;
use crate::world::{Grid, Voxel};

pub(crate) struct Lexicon {
    words: RwLock<Words>,
    /// The voxel for each number of 1.12, once it has been met.
    numbered: Box<[AtomicU32]>,
    appearances: Appearances,
}

#[derive(Default)]
struct Words {
    list: Vec<Arc<Word>>,
    by_state: FxHashMap<State, Voxel>,
    in_biome: FxHashMap<(Voxel, Biome), Voxel>,
}

pub(crate) struct Word {
    pub id: StableBlockId,
    pub(super) state: State,
    pub(super) role: Role,
    pub(super) is_tinted: bool,
    block: OnceLock<Block>,
}

impl Lexicon {
    pub(super) fn new() -> Self {
        let numbered = (0..=Number::MAX).map(|_| AtomicU32::new(0)).collect();
        Self { words: RwLock::default(), numbered, appearances: Appearances::new(ResourcePacks::default()) }
    }

    fn words(&self) -> RwLockReadGuard<'_, Words> {
        locks::read(&self.words)
    }

    pub fn word(&self, voxel: Voxel) -> Option<Arc<Word>> {
        let index = voxel.as_block()?.index();
        self.words().list.get(index).cloned()
    }

    /// The words after the first `known`.
    pub fn words_after(&self, known: usize) -> Vec<Arc<Word>> {
        self.words().list[known..].to_vec()
    }

    /// Its look with no pack and no catalog.
    pub fn block<'a>(&self, word: &'a Word) -> &'a Block {
        word.block.get_or_init(|| self.appearances.own_block(&word.state))
    }

    pub fn voxel_of_id(&self, id: &StableBlockId) -> Result<Voxel> {
        self.voxel(State::parse(id.as_str()))
    }

    pub(super) fn voxel(&self, state: State) -> Result<Voxel> {
        if state.is_air() {
            return Ok(Voxel::EMPTY);
        }
        if let Some(&voxel) = self.words().by_state.get(&state) {
            return Ok(voxel);
        }
        let (id, role, is_tinted) = (stable_id(&state)?, Role::of(&state), is_tinted(&state));
        let Words { list, by_state, .. } = &mut *locks::write(&self.words);
        limits::WORLD_STATES.check(list.len() as u64 + 1)?;
        Ok(*by_state.entry(state.clone()).or_insert_with(|| {
            list.push(Arc::new(Word { id, state, role, is_tinted, block: OnceLock::new() }));
            Voxel::block(BlockId(list.len() as u32 - 1))
        }))
    }

    #[inline]
    pub(super) fn numbered(&self, number: Number) -> Result<Voxel> {
        let slot = &self.numbered[usize::from(number)];
        match slot.load(Ordering::Acquire) {
            0 if number >= 16 => {
                self.voxel(State::from_number(number)).inspect(|voxel| slot.store(voxel.bits(), Ordering::Release))
            }
            bits => Ok(bytemuck::cast(bits)),
        }
    }

    /// The voxel with a biome's tint, if it takes one and there is room for another state.
    pub(super) fn in_biome(&self, voxel: Voxel, biome: Biome) -> Voxel {
        let Some(word) = self.word(voxel).filter(|word| word.is_tinted && biome != Biome::PLAINS) else { return voxel };
        if let Some(&tinted) = self.words().in_biome.get(&(voxel, biome)) {
            return tinted;
        }
        let mut state = word.state.clone();
        state.set(biomes::PROPERTY, biome.name());
        let tinted = self.voxel(state).unwrap_or(voxel);
        locks::write(&self.words).in_biome.insert((voxel, biome), tinted);
        tinted
    }

    /// Defines the blocks that a grid uses in the options' palette, and gives the grid their numbers there.
    pub(super) fn translate(&self, grid: &mut Grid, options: &LoadOptions) -> Result<Blocks> {
        let used = Grid::voxel_counts([&*grid]);
        let mut used =
            Vec::from_iter(used.into_keys().filter_map(|voxel| Some((self.word(voxel)?.state.clone(), voxel))));
        // The order in which threads met them is chance.
        used.sort_unstable();
        let (states, voxels): (Vec<_>, Vec<_>) = used.into_iter().unzip();
        let blocks = Blocks::new(states, None, options)?;
        let translated: FxHashMap<_, _> = voxels.into_iter().zip(blocks.voxels.iter().copied()).collect();
        grid.remap(|voxel| translated.get(&voxel).copied().unwrap_or(voxel));
        Ok(blocks)
    }
}
