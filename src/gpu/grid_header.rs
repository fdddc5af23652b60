//! A grid's table as shaders see it.

use bytemuck::{Pod, Zeroable};
use encase::ShaderType;
use glam::{IVec3, UVec3};

use super::packed_grid::PackedGrid;
use crate::world::{CellBox, Chunk};

/// `Grid` in `shaders/trace/grid.wesl`. Shaders count cells from the table's corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, ShaderType)]
#[repr(C)]
pub(crate) struct GridHeader {
    /// The table's corner among the grid's own cells.
    pub origin: IVec3,
    table_base: u32,
    low: IVec3,
    row_stride: u32,
    high: IVec3,
    slice_stride: u32,
    wrap_mask: UVec3,
    chunk_occupancy_shift: u32,
}

impl GridHeader {
    pub(super) fn new(grid: &PackedGrid) -> Option<Self> {
        let (table, bounds) = (grid.table.as_ref()?, grid.visible_bounds()?);
        let (origin, dims) = (table.shape().origin_chunk() * Chunk::SIDE, table.shape().positions.size());
        Some(Self {
            origin,
            table_base: table.words_start(),
            low: bounds.min() - origin,
            row_stride: dims.x,
            high: bounds.max() - origin,
            slice_stride: dims.x * dims.y,
            wrap_mask: if table.shape().wraps { dims - 1 } else { UVec3::splat((1 << 18) - 1) },
            chunk_occupancy_shift: table.bits_start().wrapping_sub(table.words_start() / 32),
        })
    }

    /// One that no ray enters.
    pub(super) fn empty(origin: IVec3) -> Self {
        Self { origin, low: IVec3::ONE, ..Self::default() }
    }

    pub(super) fn cells(&self) -> CellBox {
        CellBox::new(self.origin + self.low, self.origin + self.high)
    }

    /// Objects are placed by their middle, which halves the distances that `f32` has to span.
    pub(super) fn pivot(&self) -> IVec3 {
        self.origin + ((self.low + self.high) >> 1)
    }
}
