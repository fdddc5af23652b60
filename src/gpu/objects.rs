//! Grids and their placements as shaders see them. `shaders/trace/objects.wesl` reads this layout.

use bytemuck::{Pod, Zeroable};
use encase::ShaderType;
use glam::{DAffine3, DMat3, DQuat, DVec3, IVec3, Mat3, UVec3, Vec3};
use slotmap::SecondaryMap;

use super::ball::Ball;
use super::bvh::{Bounded, TreeBuilder};
use super::object_numbers::ObjectNumbers;
use super::packed_grid::PackedGrid;
use super::packed_scene::PackedScene;
use super::tables::Block;
use crate::world::{CellBox, Chunk, GridId, Object, Scene, Transform};

/// Splits a position into a cell and an offset in `0..1`, which keeps it as exact far from the origin as near it.
pub(crate) fn split_position(position: DVec3) -> (IVec3, Vec3) {
    // `floor` is a library call on baseline x86-64, and this runs for every object in every frame.
    let truncated = position.as_ivec3();
    let cell = truncated.saturating_sub(IVec3::from(position.cmplt(truncated.as_dvec3())));
    (cell, (position - cell.as_dvec3()).as_vec3().min(Vec3::splat(1.0f32.next_down())))
}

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
    fn new(grid: &PackedGrid) -> Option<Self> {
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

    fn cells(&self) -> CellBox {
        CellBox::new(self.origin + self.low, self.origin + self.high)
    }

    /// Objects are placed by their middle, which halves the distances that `f32` has to span.
    fn pivot(&self) -> IVec3 {
        self.origin + ((self.low + self.high) >> 1)
    }
}

/// `Placement` in `shaders/trace/objects.wesl`, which explains the fields.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable, ShaderType)]
#[repr(C)]
pub(super) struct Placement {
    x_axis: Vec3,
    pivot_offset_x: f32,
    y_axis: Vec3,
    pivot_offset_y: f32,
    z_axis: Vec3,
    pivot_offset_z: f32,
    pivot_cell: IVec3,
    grid_and_flags: u32,
}

impl Placement {
    pub const CASTS_NO_SHADOWS: u32 = 1 << 31;
    pub const RECEIVES_NO_SHADOWS: u32 = 1 << 30;
    pub const GENERATION: u32 = 15 << 26;

    fn flags(object: &Object, generation: u8) -> u32 {
        let unless = |does: bool, flag| if does { 0 } else { flag };
        unless(object.casts_shadows, Self::CASTS_NO_SHADOWS)
            | unless(object.receives_shadows, Self::RECEIVES_NO_SHADOWS)
            | (u32::from(generation) << Self::GENERATION.trailing_zeros() & Self::GENERATION)
    }
}

/// An object, as read back from its blocks.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Drawn {
    pub transform: DAffine3,
    pub cells: CellBox,
    pub grid_block: u32,
}

impl Drawn {
    pub fn of(blocks: &[Block], number: u32) -> Option<Self> {
        let placement: Placement = bytemuck::cast(*blocks.get(number as usize)?);
        let grid_block =
            Some(placement.grid_and_flags % (1 << Placement::GENERATION.trailing_zeros())).filter(|&at| at != 0)?;
        let grid: GridHeader = bytemuck::cast(blocks[grid_block as usize]);
        let Placement { x_axis, y_axis, z_axis, pivot_offset_x, pivot_offset_y, pivot_offset_z, .. } = placement;
        let axes = Mat3::from_cols(x_axis, y_axis, z_axis).as_dmat3() / f64::from(x_axis.length_squared());
        let pivot =
            placement.pivot_cell.as_dvec3() + Vec3::new(pivot_offset_x, pivot_offset_y, pivot_offset_z).as_dvec3();
        let transform = DAffine3::from_mat3_translation(axes, pivot - axes * grid.pivot().as_dvec3());
        Some(Self { transform, cells: grid.cells(), grid_block })
    }
}

/// The largest object whose cells are the scene's own. Rays enter it with no search and no transform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MainObject {
    pub grid: GridHeader,
    pub translation: IVec3,
    pub layers: u32,
    pub number: u32,
}

/// A grid that has something to draw.
#[derive(Clone, Copy)]
struct GridEntry {
    header: GridHeader,
    ball: Option<Ball>,
    /// Its block, if an object shows it.
    block: Option<u32>,
    is_in_tree: bool,
    glows: bool,
}

/// An object whose grid has glowing voxels.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct GlowingObject {
    /// As rays know it, which is zero for the main object.
    pub number: u32,
    pub grid: GridId,
    pub transform: Transform,
}

/// Placements, grids and tree nodes, each a block of the tables.
#[derive(Default)]
pub(super) struct ObjectTable {
    blocks: Vec<Block>,
    grids: SecondaryMap<GridId, GridEntry>,
    tree: TreeBuilder,
    pub numbers: ObjectNumbers,
    pub glowing: Vec<GlowingObject>,
    pub main: Option<MainObject>,
    main_grid: Option<GridId>,
    /// The block of the tree's root.
    pub root: u32,
    /// The tree's boxes count from this cell.
    pub anchor: IVec3,
}

impl ObjectTable {
    /// The most that a scene's blocks can take: a placement for each number, a node for each object, and each grid.
    pub fn most_bytes(&self, scene: &Scene) -> u64 {
        let objects = scene.objects().len();
        (size_of::<Block>() * (1 + self.numbers.highest().max(objects) + objects + scene.grids().len())) as u64
    }

    fn entries(packed: &PackedScene) -> impl Iterator<Item = (GridId, GridEntry)> {
        packed.grids.iter().filter_map(|(&id, grid)| {
            Some((
                id,
                GridEntry {
                    header: GridHeader::new(grid)?,
                    ball: grid.ball,
                    block: None,
                    is_in_tree: false,
                    glows: !grid.glowing.is_empty(),
                },
            ))
        })
    }

    /// Lays everything out afresh. Moving objects call for that every frame, so the buffers are kept.
    pub fn rebuild(&mut self, scene: &Scene, packed: &PackedScene) {
        self.grids = Self::entries(packed).collect();
        let mut numbers = std::mem::take(&mut self.numbers);
        numbers.follow(scene);
        let main = (scene.objects().filter(|(_, object)| can_be_main(object)))
            .filter_map(|(id, object)| Some((numbers.number(id)?, object, *self.grids.get(object.grid)?)))
            .max_by_key(|(.., grid)| grid.header.cells().volume());
        self.main_grid = main.map(|(_, object, _)| object.grid);
        self.main = main.map(|(number, object, grid)| MainObject {
            grid: grid.header,
            translation: object.transform.translation.as_ivec3(),
            layers: object.layers,
            number,
        });

        // Object n has block n. The main object has one too, from which its motion is found.
        self.blocks.clear();
        self.blocks.resize(numbers.highest() + 1, Block::default());
        self.tree.objects.clear();
        self.glowing.clear();
        for (id, number, generation) in numbers.iter().filter(|&(id, ..)| scene[id].is_shown()) {
            self.place(number, generation, &scene[id]);
        }
        self.numbers = numbers;
        self.root = self.blocks.len() as u32;
        self.blocks.resize(self.blocks.len() + self.tree.node_count(), Block::default());
        self.tree.build(bytemuck::cast_slice_mut(&mut self.blocks[self.root as usize..]));
    }

    /// Writes an object's block and adds it to the tree, unless it has nothing to draw within reach of a camera.
    fn place(&mut self, number: u32, generation: u8, object: &Object) {
        let (Some(grid), transform) = (self.grids.get_mut(object.grid), object.transform) else { return };
        let is_main = self.main.is_some_and(|main| main.number == number);
        let (pivot, (low, high)) = (grid.header.pivot().as_dvec3(), grid.header.cells().span());
        let position = transform.to_scene(pivot);
        if !is_main && !position.abs().cmplt(DVec3::splat(i32::MAX.into())).all() {
            return;
        }
        let (pivot_cell, offset) = split_position(position);
        let grid_block = *grid.block.get_or_insert_with(|| {
            self.blocks.push(bytemuck::cast(grid.header));
            self.blocks.len() as u32 - 1
        });
        let rotation = DMat3::from_quat(transform.rotation);
        let axes = (rotation * transform.scale.recip()).as_mat3();
        self.blocks[number as usize] = bytemuck::cast(Placement {
            x_axis: axes.x_axis,
            pivot_offset_x: offset.x,
            y_axis: axes.y_axis,
            pivot_offset_y: offset.y,
            z_axis: axes.z_axis,
            pivot_offset_z: offset.z,
            pivot_cell,
            grid_and_flags: grid_block | Placement::flags(object, generation),
        });
        if grid.glows {
            let number = if is_main { 0 } else { number };
            self.glowing.push(GlowingObject { number, grid: object.grid, transform });
        }
        if is_main {
            return;
        }

        grid.is_in_tree = true;
        if self.tree.objects.is_empty() {
            self.anchor = pivot_cell;
        }
        let place = |point: DVec3| position - self.anchor.as_dvec3() + rotation * ((point - pivot) * transform.scale);
        let center = place(low.midpoint(high));
        let reach = rotation.abs() * ((high - low) * (transform.scale / 2.0));
        let (mut low, mut high) = ((center - reach).as_vec3a(), (center + reach).as_vec3a());
        if let Some(ball) = grid.ball {
            let (center, radius) = (place(ball.center), ball.radius * transform.scale);
            low = low.max((center - radius).as_vec3a());
            high = high.min((center + radius).as_vec3a());
        }
        self.tree.objects.push(Bounded { low, high, index: number, layers: object.layers });
    }

    pub fn has_tree(&self) -> bool {
        !self.tree.objects.is_empty()
    }

    /// Follows an edit that changed no more than the main grid's bounds. Returns false if it takes a rebuild.
    pub fn follow(&mut self, packed: &PackedScene) -> bool {
        let mut count = 0;
        for (id, now) in Self::entries(packed) {
            count += 1;
            let Some(known) = self.grids.get_mut(id).filter(|known| known.glows == now.glows) else { return false };
            if (known.header, known.ball) != (now.header, now.ball) {
                let is_alone = self.main_grid == Some(id) && !known.is_in_tree;
                let Some(main) = self.main.as_mut().filter(|_| is_alone) else { return false };
                main.grid = now.header;
                *known = GridEntry { block: known.block, ..now };
            }
        }
        count == self.grids.len()
    }

    /// The blocks, from which [`Drawn::of`] reads the objects.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The block of a grid that some object shows.
    pub fn block_of(&self, grid: GridId) -> Option<u32> {
        self.grids.get(grid)?.block
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.blocks)
    }
}

fn can_be_main(object: &Object) -> bool {
    let transform = object.transform;
    object.is_shown()
        && object.casts_shadows
        && object.receives_shadows
        && transform.rotation == DQuat::IDENTITY
        && transform.scale == 1.0
        && transform.translation.as_ivec3().as_dvec3() == transform.translation
}
