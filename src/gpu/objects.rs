//! Grids and their placements as shaders see them. `shaders/trace/objects.wgsl` reads this layout.

use bytemuck::{Pod, Zeroable};
use encase::ShaderType;
use glam::{DMat3, DQuat, DVec3, IVec3, UVec3, Vec3, Vec4};
use slotmap::SecondaryMap;

use super::ball::Ball;
use super::bvh::{Bounded, TreeBuilder};
use super::packed_grid::PackedGrid;
use super::packed_scene::PackedScene;
use crate::world::{CellBox, Chunk, GridId, Object, ObjectId, Scene};

/// Splits a position into a cell and an offset in `0..1`, which keeps it as exact far from the origin as near it.
pub(crate) fn split_position(position: DVec3) -> (IVec3, Vec3) {
    // `floor` is a library call on baseline x86-64, and this runs for every object in every frame.
    let truncated = position.as_ivec3();
    let cell = truncated.saturating_sub(IVec3::from(position.cmplt(truncated.as_dvec3())));
    (cell, (position - cell.as_dvec3()).as_vec3().min(Vec3::splat(1.0f32.next_down())))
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

/// A grid that has something to draw.
#[derive(Clone, Copy)]
struct GridEntry {
    header: GridHeader,
    ball: Option<Ball>,
    /// Its block, if an object in the tree shows it.
    block: Option<u32>,
    glows: bool,
}

/// An object whose grid has glowing voxels.
pub(super) struct GlowingObject {
    pub number: u32,
    pub object: Object,
    /// The corner of its grid's table.
    pub origin: IVec3,
}

/// Placements, grids and tree nodes, each a block of 64 bytes in one buffer.
#[derive(Default)]
pub(super) struct ObjectTable {
    blocks: Vec<[Vec4; 4]>,
    grids: SecondaryMap<GridId, GridEntry>,
    tree: TreeBuilder,
    /// The objects by the number that shaders report. Number zero is the main object.
    pub numbered: Vec<Option<ObjectId>>,
    pub glowing: Vec<GlowingObject>,
    pub main: Option<MainObject>,
    main_grid: Option<GridId>,
    /// The block of the tree's root.
    pub root: u32,
    /// The tree's boxes count from this cell.
    pub anchor: IVec3,
}

impl ObjectTable {
    /// The most that a scene's blocks can take: a placement and a node for each object, and each grid.
    pub fn buffer_bytes(scene: &Scene) -> u64 {
        (size_of::<[Vec4; 4]>() * (2 * scene.objects().len() + scene.grids().len() + 1)) as u64
    }

    fn entries(packed: &PackedScene) -> impl Iterator<Item = (GridId, GridEntry)> {
        packed.grids.iter().filter_map(|(&id, grid)| {
            Some((
                id,
                GridEntry {
                    header: GridHeader::new(grid)?,
                    ball: grid.ball,
                    block: None,
                    glows: !grid.glowing.is_empty(),
                },
            ))
        })
    }

    /// Lays everything out afresh. Moving objects call for that every frame, so the buffers are kept.
    pub fn rebuild(&mut self, scene: &Scene, packed: &PackedScene) {
        self.grids = Self::entries(packed).collect();
        let aligned = scene.objects().filter(|(_, object)| is_cell_aligned(object) && object.is_shown());
        let main = aligned
            .filter_map(|(id, object)| Some((id, object, *self.grids.get(object.grid)?)))
            .max_by_key(|(.., grid)| grid.header.cells().volume());
        self.main_grid = main.map(|(_, object, _)| object.grid);
        self.main = main.map(|(_, object, grid)| MainObject {
            grid: grid.header,
            translation: object.transform.translation.as_ivec3(),
            layers: object.layers,
        });

        // Object n has block n. Block zero, the main object's, keeps the buffer from being empty.
        self.blocks.resize(scene.objects().len() + 1, Zeroable::zeroed());
        self.tree.objects.clear();
        self.glowing.clear();
        self.numbered.clear();
        self.numbered.push(main.map(|(id, ..)| id));
        for (id, object) in scene.objects().filter(|(_, object)| object.is_shown()) {
            let number = if self.numbered[0] == Some(id) { Some(0) } else { self.place(id, object) };
            if let Some((number, grid)) = number.zip(self.grids.get(object.grid).filter(|grid| grid.glows)) {
                self.glowing.push(GlowingObject { number, object: *object, origin: grid.header.origin });
            }
        }
        self.root = self.blocks.len() as u32;
        self.blocks.resize(self.blocks.len() + self.tree.node_count(), Zeroable::zeroed());
        self.tree.build(bytemuck::cast_slice_mut(&mut self.blocks[self.root as usize..]));
    }

    /// Adds an object to the tree and returns its number, unless it has nothing to draw within reach of a camera.
    fn place(&mut self, id: ObjectId, object: &Object) -> Option<u32> {
        let (grid, transform) = (self.grids.get_mut(object.grid)?, object.transform);
        let (pivot, (low, high)) = (grid.header.pivot().as_dvec3(), grid.header.cells().span());
        let position = Some(transform.to_scene(pivot)).filter(|at| at.abs().max_element() < f64::from(i32::MAX))?;
        let (pivot_cell, offset) = split_position(position);
        let grid_block = *grid.block.get_or_insert_with(|| {
            self.blocks.push(bytemuck::cast(grid.header));
            self.blocks.len() as u32 - 1
        });
        let number = self.numbered.len();
        let rotation = DMat3::from_quat(transform.rotation);
        let axes = (rotation * transform.scale.recip()).as_mat3();
        let rows = [axes.x_axis.extend(offset.x), axes.y_axis.extend(offset.y), axes.z_axis.extend(offset.z)];
        self.blocks[number] = bytemuck::cast(Placement { rows, pivot_cell, grid_block });
        self.numbered.push(Some(id));

        if number == 1 {
            self.anchor = pivot_cell;
        }
        let place = |point: DVec3| position - self.anchor.as_dvec3() + rotation * ((point - pivot) * transform.scale);
        let center = place(low.midpoint(high));
        let reach = rotation.abs() * ((high - low) * (transform.scale / 2.0));
        let (mut low, mut high) = ((center - reach).as_vec3a(), (center + reach).as_vec3a());
        if let Some(ball) = grid.ball {
            let (center, radius) = (place(ball.center), ball.radius * transform.scale);
            (low, high) = (low.max((center - radius).as_vec3a()), high.min((center + radius).as_vec3a()));
        }
        self.tree.objects.push(Bounded { low, high, index: number as u32, layers: object.layers });
        Some(number as u32)
    }

    pub fn has_tree(&self) -> bool {
        self.numbered.len() > 1
    }

    /// Follows an edit that changed no more than the main grid's bounds. Returns false if it takes a rebuild.
    pub fn follow(&mut self, packed: &PackedScene) -> bool {
        let mut count = 0;
        for (id, now) in Self::entries(packed) {
            count += 1;
            let Some(known) = self.grids.get_mut(id).filter(|known| known.glows == now.glows) else { return false };
            if (known.header, known.ball) != (now.header, now.ball) {
                let is_alone = self.main_grid == Some(id) && known.block.is_none() && !now.glows;
                let Some(main) = self.main.as_mut().filter(|_| is_alone) else { return false };
                (main.grid, *known) = (now.header, now);
            }
        }
        count == self.grids.len()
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
