//! From block states to voxels.

use rustc_hash::FxHashSet;

use super::appearance::{Appearances, Report};
use super::defined::Defined;
use super::looks::{self, Look};
use super::names;
use super::states::{Dialect, State};
use crate::blocks::{Block, BlockId, Palette, StableBlockId};
use crate::formats::LoadOptions;
use crate::formats::error::{Result, damaged, quoted};
use crate::formats::limits;
use crate::world::Voxel;

/// The scene's palette, once it has taken in the blocks of one file.
pub(super) struct Blocks {
    pub palette: Palette,
    /// The voxel for each state that the file lists.
    pub voxels: Vec<Voxel>,
    pub report: Report,
    /// How many of those states lost their properties.
    pub stripped: usize,
}

impl Blocks {
    pub fn new(states: Vec<State>, data_version: Option<i32>, options: &LoadOptions) -> Result<Self> {
        let dialect = Dialect::of(data_version, states.iter());
        let mut palette = options.palette.clone();
        let (mut listed, mut distinct, mut stripped) = (Vec::new(), FxHashSet::default(), 0);
        for mut state in states.into_iter().map(|state| dialect.read(state)) {
            if !options.keeps_states() {
                stripped += usize::from(!std::mem::take(&mut state.properties).is_empty());
            }
            let id = if state.is_air() { None } else { Some(palette.reserve(&stable_id(&state)?)) };
            distinct.extend(id);
            limits::BLOCK_NAMES.check(distinct.len() as u64)?;
            listed.push(id);
        }
        let distinct = Vec::from_iter(distinct);
        let report = match options.keeps_states() {
            true => Appearances::new(options.packs.clone()).apply(&mut palette, &distinct),
            false => define_cubes(&mut palette, &distinct),
        };
        let voxel = |id: Option<BlockId>| id.map(Voxel::block).filter(|voxel| voxel.is_visible(&palette));
        let voxels = listed.into_iter().map(|id| voxel(id).unwrap_or_default()).collect();
        Ok(Self { palette, voxels, report, stripped })
    }
}

/// Gives each name a cube of one colour.
fn define_cubes(palette: &mut Palette, blocks: &[BlockId]) -> Report {
    let defined = Defined::in_palette(palette, |_| true);
    let describe = |&id: &BlockId| {
        let stable_id = palette.stable_id(id)?.clone();
        let state = State::parse(stable_id.as_str());
        let namesake = defined.block_for(&state).filter(|_| !palette.is_defined(id));
        Some((id, stable_id, state.name, namesake))
    };
    let mut report = Report::default();
    for (id, stable_id, name, namesake) in Vec::from_iter(blocks.iter().filter_map(describe)) {
        if let Some(block) = namesake {
            palette.cover(&stable_id, block);
        }
        // Mods name their blocks as the game does, so its rules fit any namespace.
        let look = looks::of(&name);
        if look.is_none() && !palette.is_defined(id) {
            report.unknown.insert(stable_id.clone());
        }
        // Under a catalog's definition too, so that a save looks right where that catalog is missing.
        palette.define_fallback(&stable_id, Block::new(names::label(&name), look.unwrap_or(Look::UNKNOWN).material()));
    }
    report
}

pub(super) fn stable_id(state: &State) -> Result<StableBlockId> {
    let text = state.to_string();
    text.parse().map_err(|_| damaged(format_args!("{} is not the name of a block", quoted(&text))))
}
