//! Grids and their placements as shaders see them. `shaders/trace/objects.wgsl` reads this layout.

use bytemuck::{Pod, Zeroable};
use encase::ShaderType;
use glam::{DMat3, DQuat, DVec3, IVec3, UVec3, Vec3, Vec4};
use slotmap::SecondaryMap;

use super::bvh::{self, Child};
use super::packed_grid::PackedGrid;
use super::packed_scene::PackedScene;
use crate::world::{CellBox, Chunk, GridId, Object, ObjectId, Scene};

/// Splits a position into a cell and an offset in `0..1`, which keeps it as exact far from the origin as near it.
pub(crate) fn split_position(position: DVec3) -> (IVec3, Vec3) {
    let cell = position.floor();
    (cell.as_ivec3(), (position - cell).as_vec3().min(Vec3::splat(1.0f32.next_down())))
}

/// `Grid` in `shaders/trace/grid.wgsl`. Shaders count cells from the table's corner.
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
    is_present: u32,
}

impl GridHeader {
    fn new(grid: &PackedGrid) -> Option<Self> {
        let (table, bounds) = (grid.table.as_ref()?, grid.visible_bounds()?);
        let (origin, dims) = (table.shape().origin_chunk() * Chunk::SIDE, table.shape().positions.size());
        Some(Self {
            origin,
            table_base: 32 * table.run.start,
            low: bounds.min() - origin,
            row_stride: dims.x,
            high: bounds.max() - origin,
            slice_stride: dims.x * dims.y,
            wrap_mask: if table.shape().wraps { dims - 1 } else { UVec3::splat((1 << 18) - 1) },
            is_present: 1,
        })
    }

    fn cells(&self) -> CellBox {
        CellBox::new(self.origin + self.low, self.origin + self.high)
    }

    /// Objects are placed by their middle, which halves the distances that `f32` has to span.
    fn pivot(&self) -> IVec3 {
        self.origin + ((self.low + self.high) >> 1)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Placement {
    /// The rows of the matrix from scene to grid, each with one part of the pivot's offset in its cell.
    rows: [Vec4; 3],
    pivot_cell: IVec3,
    grid_block: u32,
}

/// The largest object whose cells are the scene's own. Rays enter it with no search and no transform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MainObject {
    pub grid: GridHeader,
    pub translation: IVec3,
    pub layers: u32,
}

/// Grids, placements and tree nodes, each a block of 64 bytes in one buffer.
#[derive(Default)]
pub(super) struct ObjectTable {
    blocks: Vec<[Vec4; 4]>,
    /// The objects by the number that shaders report. Number zero is the main object.
    pub numbered: Vec<Option<(ObjectId, Object)>>,
    pub headers: SecondaryMap<GridId, GridHeader>,
    pub main: Option<MainObject>,
    /// The root's block, which is also the number of the other blocks.
    pub root: u32,
    /// The tree's boxes count from this cell.
    pub anchor: IVec3,
}

impl ObjectTable {
    pub const BLOCK_BYTES: u64 = 64;

    pub fn new(scene: &Scene, packed: &PackedScene) -> Self {
        let headers: SecondaryMap<_, _> = Self::headers_of(packed).collect();
        let shown =
            || scene.shown_objects().filter_map(|(id, object, _)| Some((id, object, headers.get(object.grid)?)));
        let main =
            shown().filter(|(_, object, _)| is_cell_aligned(object)).max_by_key(|(.., grid)| grid.cells().volume());

        let mut table = Self { numbered: vec![main.map(|(id, object, _)| (id, *object))], ..Self::default() };
        table.main = main.map(|(_, object, &grid)| MainObject {
            grid,
            translation: object.transform.translation.as_ivec3(),
            layers: object.layers,
        });
        let others = || shown().filter(|(id, ..)| main.is_none_or(|(main, ..)| main != *id));
        table.place(others(), others().count());
        Self { headers, ..table }
    }

    fn headers_of(packed: &PackedScene) -> impl Iterator<Item = (GridId, GridHeader)> {
        packed.grids.iter().filter_map(|(&id, grid)| Some((id, GridHeader::new(grid)?)))
    }

    fn place<'a>(&mut self, objects: impl Iterator<Item = (ObjectId, &'a Object, &'a GridHeader)>, count: usize) {
        // Object n has block n. Block zero, the main object's, keeps the buffer from being empty.
        self.blocks.reserve(2 * count + 16);
        self.blocks.resize(count + 1, Zeroable::zeroed());
        let mut grid_blocks = SecondaryMap::new();
        let mut boxes = Vec::with_capacity(count);
        for (id, object, grid) in objects {
            let transform = object.transform;
            let pivot = transform.to_scene(grid.pivot().as_dvec3());
            if pivot.abs().max_element() >= f64::from(i32::MAX) {
                continue;
            }
            let (pivot_cell, offset) = split_position(pivot);
            if boxes.is_empty() {
                self.anchor = pivot_cell;
            }
            if !grid_blocks.contains_key(object.grid) {
                grid_blocks.insert(object.grid, self.blocks.len() as u32);
                self.blocks.push(bytemuck::cast(*grid));
            }
            let axes = DMat3::from_quat(transform.rotation) * transform.scale.recip();
            let rows = std::array::from_fn(|row| axes.col(row).as_vec3().extend(offset[row]));
            let number = self.numbered.len();
            self.blocks[number] = bytemuck::cast(Placement { rows, pivot_cell, grid_block: grid_blocks[object.grid] });
            self.numbered.push(Some((id, *object)));

            let (low, high) = transform.span_in_scene(grid.cells());
            let (low, high) = (low - self.anchor.as_dvec3(), high - self.anchor.as_dvec3());
            // Room for the rounding of the box, and of a ray's origin nearby, to `f32`.
            let margin = low.abs().max(high.abs()).max_element() * 1e-6;
            let (low, high) = ((low - margin).as_vec3(), (high + margin).as_vec3());
            boxes.push(Child { low, index: number as u32, high, layers: object.layers });
        }
        self.root = self.blocks.len() as u32;
        self.blocks.extend(bvh::build(&boxes).into_iter().map(bytemuck::cast::<_, [Vec4; 4]>));
    }

    pub fn has_tree(&self) -> bool {
        self.numbered.len() > 1
    }

    /// Follows grids that have grown or moved. Returns false if that takes a new table, as it does for any grid
    /// in the tree.
    pub fn follow(&mut self, packed: &PackedScene) -> bool {
        let main_grid = self.numbered.first().copied().flatten().map(|(_, object)| object.grid);
        let mut count = 0;
        for (id, header) in Self::headers_of(packed) {
            count += 1;
            if self.headers.get(id) != Some(&header) {
                let in_tree = || self.numbered[1..].iter().flatten().any(|(_, object)| object.grid == id);
                let Some(main) = self.main.as_mut().filter(|_| main_grid == Some(id) && !in_tree()) else {
                    return false;
                };
                main.grid = header;
                self.headers.insert(id, header);
            }
        }
        count == self.headers.len()
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.blocks)
    }
}

fn is_cell_aligned(object: &Object) -> bool {
    let transform = object.transform;
    transform.rotation == DQuat::IDENTITY
        && transform.scale == 1.0
        && transform.translation.as_ivec3().as_dvec3() == transform.translation
}
