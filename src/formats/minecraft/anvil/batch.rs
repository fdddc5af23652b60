//! Reading some neighbouring columns together.

use std::rc::Rc;

use glam::{IVec2, IVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::Save;
use super::column::Column;
use super::region::{self, Region};
use crate::formats::error::{Result, damaged};
use crate::formats::minecraft::links;
use crate::world::{CellBox, Chunk, Voxel};

/// Keeps the regions that it has opened, and the columns that links may need again.
pub(super) struct Batch<'a> {
    save: &'a Save,
    regions: FxHashMap<IVec2, Option<Region>>,
    columns: FxHashMap<IVec2, Rc<Column>>,
}

impl<'a> Batch<'a> {
    pub fn new(save: &'a Save) -> Self {
        Self { save, regions: FxHashMap::default(), columns: FxHashMap::default() }
    }

    /// One that is missing, unfinished or damaged has no sections.
    pub fn column(&mut self, position: IVec2) -> Rc<Column> {
        if let Some(column) = self.columns.get(&position) {
            return column.clone();
        }
        let column = self.read(position).inspect_err(|error| self.save.note_damage(position, error));
        self.columns.entry(position).insert_entry(Rc::new(column.unwrap_or_default())).get().clone()
    }

    fn read(&mut self, position: IVec2) -> Result<Column> {
        let (save, place) = (self.save, position.div_euclid(IVec2::splat(region::SIDE)));
        let Some(region) = self.regions.entry(place).or_insert_with(|| save.open_region(place)) else {
            return Ok(Column::default());
        };
        let Some(document) = region.read(position)? else { return Ok(Column::default()) };
        let column = Column::read(&document, &save.lexicon)?;
        // As in the game, a column is where its slot is, whatever it says. Only shared bytes need to prove whose they are.
        let slot_of = |position: IVec2| position & (region::SIDE - 1);
        if region.is_shared(position) && column.position.map(slot_of) != Some(slot_of(position)) {
            return Err(damaged("its sectors are another column's"));
        }
        Ok(column)
    }

    /// The chunks of one column that lie within a box of positions, with their links and tints.
    pub fn chunks(&mut self, position: IVec2, within: CellBox) -> Vec<(IVec3, Chunk)> {
        let (column, save, mut chunks) = (self.column(position), self.save, Vec::new());
        for section in column.sections.iter().filter(|section| !section.chunk.is_empty()) {
            let at = IVec3::new(position.x, section.y, position.y);
            if !within.contains(at) {
                continue;
            }
            let stored = |cell: IVec3| {
                let at = Chunk::position_of(cell);
                let column = if at.xz() == position { column.clone() } else { self.column(at.xz()) };
                column.section(at.y).map_or(Voxel::EMPTY, |chunk| chunk.get(cell))
            };
            let linked = column.lacks_links.then(|| links::link(at, &section.chunk, &save.lexicon, stored));
            let linked = linked.and_then(|chunk| chunk.inspect_err(|error| save.note_damage(position, error)).ok());
            chunks.push((at, section.biomes.tint(linked.unwrap_or_else(|| section.chunk.clone()), &save.lexicon)));
        }
        chunks
    }
}
