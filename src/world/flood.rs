//! Flood fill.

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::{Chunk, EditError, Grid, Voxel};
use crate::blocks::Face;

/// The most chunks that one flood may reach into: those of a cube 320 cells wide.
const MAX_FLOOD_CHUNKS: u64 = 8000;

impl Grid {
    /// Sets the cell `start`, and all cells of the same voxel that are joined to it face to face.
    ///
    /// It does nothing if `start` is empty.
    pub fn flood(&mut self, start: impl Into<IVec3>, voxel: Voxel) -> Result<(), EditError> {
        let start = start.into();
        let old = self.get(start);
        if old.is_empty() || old == voxel {
            return Ok(());
        }
        let (mut flooded, mut waiting) = (FxHashMap::default(), vec![start]);
        while let Some(first) = waiting.pop() {
            let position = Chunk::position_of(first);
            let Some(chunk) = self.chunk(position).filter(|chunk| chunk.get(first) == old) else { continue };
            let voxels = flooded.entry(position).or_insert_with(|| Box::new(chunk.to_voxels()));
            // The flood runs its course in this chunk, which spares most cells a look-up.
            let mut inside = vec![first];
            while let Some(cell) = inside.pop() {
                if Chunk::position_of(cell) != position {
                    waiting.push(cell);
                } else if voxels[Chunk::index_of(cell)] == old {
                    voxels[Chunk::index_of(cell)] = voxel;
                    inside.extend(Face::ALL.iter().filter_map(|face| cell.checked_add(face.normal())));
                }
            }
            if flooded.len() as u64 > MAX_FLOOD_CHUNKS {
                return Err(EditError::FloodTooLarge { limit: MAX_FLOOD_CHUNKS });
            }
        }
        let positions = flooded.keys().copied().collect();
        self.rewrite_chunks(positions, |position, _| Some(Chunk::from_voxels(&flooded[&position])));
        Ok(())
    }
}
