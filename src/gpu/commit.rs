//! Carries out a [`Plan`]: stores its chunks, repairs what depends on them, and lists the words to send.

use super::SceneRef;
use super::ball::Ball;
use super::leaps::Obstacles;
use super::levels::ResidentRegions;
use super::material_rows::BlockTraits;
use super::packed_grid::PackedGrid;
use super::packed_scene::PackedScene;
use super::pieces::{PieceId, Pieces};
use super::plan::{ChunkChange, GridPlan, Plan};
use super::prepacked::Prepacked;
use super::writes::Writes;
use crate::world::Grid;

/// Fewer chunks than this each go in the gap that fits them best.
const CHUNKS_IN_SERIES: usize = 32;

impl PackedScene {
    /// Returns the writes that bring the pools up to date.
    pub fn commit(&mut self, scene: SceneRef, plan: Plan) -> Writes {
        let islands = std::mem::take(&mut self.islands);
        let writes = self.commit_pieces(Pieces { scene, islands: &islands }, plan);
        self.islands = islands;
        let with_levels = scene.grids().filter_map(|(id, grid)| Some((id, grid.levels.as_ref()?)));
        self.regions = with_levels.map(|(id, levels)| (id, ResidentRegions::new(id, levels, self))).collect();
        self.offer_prepacking(scene);
        writes
    }

    /// Lets the workers of streamed grids pack their chunks.
    fn offer_prepacking(&mut self, scene: SceneRef) {
        let streamed: Vec<_> = scene.grids().filter(|(_, grid)| grid.window().is_some()).collect();
        self.prepacked.take_if(|_| streamed.is_empty());
        for (_, grid) in streamed {
            let prepacked = self.prepacked.get_or_insert_with(|| Prepacked::new(self.materials.clone()));
            grid.prepacker.set(Some(prepacked.prepacker()));
        }
    }

    fn commit_pieces(&mut self, pieces: Pieces, plan: Plan) -> Writes {
        let present = self.pool_words();
        let mut writes =
            Writes::with_capacity(std::array::from_fn(|it| plan.most_words[it].saturating_sub(present[it])));
        let reshapes = plan.grids.iter().any(|GridPlan { id, shape, .. }| self.grids[id].shape() != *shape);
        let edited = plan.changes_picture();
        // Every release comes before any insert, so that no word is written twice.
        plan.grids.iter().for_each(|grid| self.release(grid));
        for GridPlan { id, chunks, .. } in plan.grids {
            let Some(grid) = pieces.get(id) else {
                self.grids.remove(&id);
                continue;
            };
            // An update with a budget has paid only for cutting leaps.
            let count = if plan.is_capped { 0 } else { chunks.len() as u64 };
            let filled = self.insert(id, grid, &chunks, &mut writes);
            if let Some(prepacked) = &self.prepacked {
                prepacked.discard(chunks);
            }
            self.grids.entry(id).or_default().repair_shortcuts(grid, filled, count);
        }
        if std::mem::take(&mut self.finishes_leaps) {
            for PackedGrid { table, leaps, .. } in self.grids.values_mut() {
                table.iter_mut().for_each(|table| leaps.regrow_stale(table));
            }
        } else if !reshapes {
            self.regrow_leaps(edited, plan.spare_bytes);
        }
        self.grids.values_mut().flat_map(|grid| &mut grid.table).for_each(|table| table.flush(&mut writes));
        writes
    }

    /// Reshapes a grid's table, and frees the records that are about to be replaced.
    fn release(&mut self, GridPlan { id, shape, chunks }: &GridPlan) {
        let packed = self.grids.entry(*id).or_default();
        packed.reshape(*shape, &mut self.tables, &mut self.store);
        self.store.release(chunks.iter().filter_map(|&(position, _)| packed.record(position)));
    }

    /// Stores the chunks, and returns the positions that were empty before.
    fn insert(&mut self, id: PieceId, grid: &Grid, chunks: &[ChunkChange], writes: &mut Writes) -> Obstacles {
        let (packed, mut filled) = (self.grids.entry(id).or_default(), Obstacles::default());
        let in_series = chunks.len() >= CHUNKS_IN_SERIES;
        for (position, chunk) in chunks.iter().map(|(position, chunk)| (*position, chunk.as_ref())) {
            let traits = chunk.map(|chunk| chunk.traits).unwrap_or_default();
            self.traits |= traits;
            // Rays aim only at exact voxels.
            let glows = traits.contains(BlockTraits::EMISSIVE) && !id.is_coarse();
            packed.set_glowing(position, glows.then(|| grid.chunk(position)).flatten());
            if let Some(ball) = &mut packed.ball
                && let Some(chunk) = grid.chunk(position)
            {
                ball.enclose(position, chunk);
            }
            let record = chunk
                .map(|chunk| (self.store.insert(&chunk.contents, in_series, &self.materials, writes), chunk.bounds));
            packed.set_chunk(position, record, &mut filled);
            packed.pop_pending();
        }
        self.store.end_series();
        filled
    }

    /// Leaps grow back in updates without edits, one grid at a time. A stream has few of those, so its windows do not
    /// wait. Nor do they wait for one another, or the finest level would starve the rest.
    fn regrow_leaps(&mut self, edited: bool, mut bytes: u64) {
        let mut grids: Vec<_> = self.grids.values_mut().filter(|grid| grid.leaps.backlog() > 0).collect();
        grids.sort_by_key(|grid| std::cmp::Reverse(grid.leaps.backlog()));
        let mut has_had_turn = edited;
        for PackedGrid { table, leaps, .. } in grids {
            match table {
                Some(table) if table.shape().wraps => leaps.regrow_in_background(table, &mut bytes),
                Some(table) if !has_had_turn => has_had_turn = leaps.regrow_some(table, &mut bytes),
                _ => {}
            }
        }
    }
}

impl PackedGrid {
    /// Makes the leaps and the bounding ball valid again, after `changed` chunks of which some have been `filled`.
    fn repair_shortcuts(&mut self, grid: &Grid, filled: Obstacles, changed: u64) {
        let Some(table) = &mut self.table else { return };
        if table.is_new() {
            // While chunks are pending, the device holds voxels that the grid does not.
            self.ball = Ball::around(grid).filter(|_| self.pending.is_empty() && !table.shape().wraps);
        }
        if table.is_new() || changed > table.shape().positions.volume() / 16 + 256 {
            self.leaps.regrow_all(table);
        } else {
            self.leaps.avoid(table, filled);
        }
    }
}
