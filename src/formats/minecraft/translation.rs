//! From a lexicon's numbers to a palette's, for a world whose blocks are met as it streams.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::appearance::{Appearances, Report};
use super::lexicon::Lexicon;
use crate::blocks::{Palette, PaletteRevision};
use crate::formats::ResourcePacks;
use crate::warnings::Warnings;
use crate::world::{Grid, Voxel};

pub(crate) struct Translator {
    appearances: Appearances,
    report: Report,
    /// The palette as it was left.
    revision: Option<PaletteRevision>,
}

impl Translator {
    pub fn new(packs: ResourcePacks) -> Self {
        Self { appearances: Appearances::new(packs), report: Report::default(), revision: None }
    }

    /// Defines some of the lexicon's blocks in the palette, and pairs each with its voxel there.
    ///
    /// Blocks that have lost their textures since the last call, as to a reloaded catalog, get them back.
    pub fn define(&mut self, lexicon: &Lexicon, wanted: BTreeSet<Voxel>, palette: &mut Palette) -> Vec<(Voxel, Voxel)> {
        if wanted.is_empty() && self.revision == Some(palette.revision()) {
            return Vec::new();
        }
        let reserve = |voxel| Some((voxel, palette.reserve(&lexicon.word(voxel)?.id)));
        let (voxels, ids): (Vec<_>, Vec<_>) = wanted.into_iter().filter_map(reserve).unzip();
        let report = self.appearances.apply(palette, &ids);
        self.report.extend(report);
        self.revision = Some(palette.revision());
        let shown = |id| Some(Voxel::block(id)).filter(|voxel| voxel.is_visible(palette)).unwrap_or_default();
        voxels.into_iter().zip(ids.into_iter().map(shown)).collect()
    }

    /// Gives a grid that is in the lexicon's numbers those of the palette.
    pub fn translate(&mut self, lexicon: &Lexicon, grid: &mut Grid, palette: &mut Palette) {
        let used = Grid::voxel_counts([&*grid]);
        let voxels = FxHashMap::from_iter(self.define(lexicon, used.into_keys().collect(), palette));
        grid.remap(|voxel| voxels.get(&voxel).copied().unwrap_or_default());
    }

    /// What could not be drawn as it should be, of the blocks that were defined since the last call.
    pub fn take_warnings(&mut self, warnings: &mut Warnings) {
        std::mem::take(&mut self.report).warn_of(|_| true, warnings);
    }
}
