//! Grids and their placements as shaders see them. `shaders/trace/objects.wesl` reads this layout.

use bytemuck::{Pod, Zeroable};
use encase::ShaderType;
use glam::{DAffine3, DMat3, DQuat, DVec3, IVec3, Vec3};
use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;

use super::bvh::{Bounded, TreeBuilder};
use super::drawn_grids::{DrawnGrids, DrawnPiece};
use super::grid_header::GridHeader;
use super::levels::LevelRow;
use super::object_numbers::ObjectNumbers;
use super::packed_scene::PackedScene;
use super::pieces::PieceId;
use super::tables::Block;
use crate::world::{CellBox, GridId, Object, Scene};

const PRIORITIES_PER_BLOCK: usize = size_of::<Block>() / size_of::<u32>();

/// Splits a position into a cell and an offset in `0..1`, which keeps it as exact far from the origin as near it.
pub(crate) fn split_position(position: DVec3) -> (IVec3, Vec3) {
    // `floor` is a library call on baseline x86-64, and this runs for every object in every frame.
    let truncated = position.as_ivec3();
    let cell = truncated.saturating_sub(IVec3::from(position.cmplt(truncated.as_dvec3())));
    (cell, (position - cell.as_dvec3()).as_vec3().min(Vec3::splat(1.0f32.next_down())))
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
        let [x, y, z] = [x_axis, y_axis, z_axis].map(|axis| axis.as_dvec3() / f64::from(axis.length_squared()));
        let axes = DMat3::from_cols(x, y, z);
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

/// An object whose grid has glowing voxels.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct GlowingObject {
    /// As rays know it, which is zero for the main object.
    pub number: u32,
    pub piece: PieceId,
    pub object: Object,
}

/// Placements, grids and tree nodes, each a block of the tables.
#[derive(Default)]
pub(super) struct ObjectTable {
    blocks: Vec<Block>,
    grids: DrawnGrids,
    /// The blocks of the grids that objects show, and of their further islands.
    grid_blocks: SecondaryMap<GridId, u32>,
    island_blocks: FxHashMap<PieceId, u32>,
    tree: TreeBuilder,
    pub numbers: ObjectNumbers,
    pub glowing: Vec<GlowingObject>,
    pub main: Option<MainObject>,
    main_grid: Option<GridId>,
    /// Whether any of the main grid is in the tree too.
    shares_main_grid: bool,
    /// The block of the tree's root.
    pub root: u32,
    /// The tree's boxes count from this cell.
    pub anchor: IVec3,
    pub has_stretch: bool,
    /// If set, each object's priority follows the placements.
    pub has_priorities: bool,
}

impl ObjectTable {
    /// The most that a scene's blocks can take: a placement and a priority for each number, a node for each object, and each grid.
    pub fn most_bytes(&self, scene: &Scene) -> u64 {
        let objects = scene.objects().len();
        let numbers = 1 + self.numbers.highest().max(objects);
        let priorities = if has_priorities(scene) { numbers.div_ceil(PRIORITIES_PER_BLOCK) } else { 0 };
        (size_of::<Block>() * (numbers + priorities + objects + scene.grids().len())) as u64
    }

    /// The most that the islands of split grids add to that.
    pub fn most_island_bytes(scene: &Scene, packed: &PackedScene) -> u64 {
        let objects = scene.objects().take_while(|_| !packed.islands.is_empty());
        let islands = objects.filter_map(|(_, object)| packed.islands.get(&object.grid));
        islands.map(|islands| (4 * size_of::<Block>() * islands.grids.len()) as u64).sum()
    }

    /// Lays everything out afresh. Moving objects call for that every frame, so the buffers are kept.
    pub fn rebuild(&mut self, scene: &Scene, packed: &PackedScene) {
        self.grids = DrawnGrids::new(packed);
        self.grid_blocks.clear();
        self.island_blocks.clear();
        self.shares_main_grid = false;
        let mut numbers = std::mem::take(&mut self.numbers);
        numbers.follow(scene);
        self.has_stretch = false;
        self.has_priorities = has_priorities(scene);
        // A ray leaves the main object with no lift, so it could start inside an object that shares the surface.
        let main = (scene.objects().filter(|(_, object)| !self.has_priorities && can_be_main(object)))
            .filter_map(|(id, object)| Some((numbers.number(id)?, object, self.grids.first.get(object.grid)?)))
            .max_by_key(|(.., grid)| grid.cells.volume());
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
        if self.has_priorities {
            let mut priorities = vec![Block::default(); self.blocks.len().div_ceil(PRIORITIES_PER_BLOCK)];
            for (id, number, _) in numbers.iter() {
                priorities.as_flattened_mut()[number as usize] = scene[id].priority;
            }
            self.blocks.extend(priorities);
        }
        self.tree.objects.clear();
        self.glowing.clear();
        for (id, number, generation) in numbers.iter().filter(|&(id, ..)| scene[id].is_shown()) {
            self.place(number, generation, &scene[id]);
        }
        self.glowing.sort_by_key(|object| object.number);
        self.numbers = numbers;
        self.root = self.blocks.len() as u32;
        self.blocks.resize(self.blocks.len() + self.tree.node_count(), Block::default());
        self.tree.build(bytemuck::cast_slice_mut(&mut self.blocks[self.root as usize..]));
    }

    /// Writes the blocks of an object and of its further islands.
    fn place(&mut self, number: u32, generation: u8, object: &Object) {
        let Some(&piece) = self.grids.first.get(object.grid) else { return };
        let flags = Placement::flags(object, generation);
        let grid_block = self.grid_blocks.get(object.grid).copied().unwrap_or_else(|| self.add_grid_block(&piece));
        self.grid_blocks.insert(object.grid, grid_block);
        self.place_piece(number, grid_block | flags, object, &piece);

        for island in self.grids.further_islands.get(&object.grid).cloned().unwrap_or_default() {
            let grid_block =
                self.island_blocks.get(&island.id).copied().unwrap_or_else(|| self.add_grid_block(&island));
            self.island_blocks.insert(island.id, grid_block);
            // The block after an island's placement has the number of its object.
            self.blocks.extend([Block::default(), [number; 16]]);
            self.place_piece(self.blocks.len() as u32 - 2, grid_block | flags, object, &island);
        }
    }

    /// In a scene with levels, those of each grid follow its block.
    fn add_grid_block(&mut self, piece: &DrawnPiece) -> u32 {
        let block = self.blocks.len() as u32;
        self.blocks.push(bytemuck::cast(piece.header));
        if self.has_levels() {
            let only = [LevelRow::only(piece.header)];
            let rows = self.grids.levels.get(&piece.id.grid).map_or(&only[..], Vec::as_slice);
            self.blocks.extend(rows.iter().flat_map(|row| row.blocks()));
        }
        block
    }

    /// Writes a placement and adds it to the tree, unless it has nothing to draw within reach of a camera.
    fn place_piece(&mut self, number: u32, grid_and_flags: u32, object: &Object, grid: &DrawnPiece) {
        let is_main = self.main.is_some_and(|main| main.number == number);
        let (pivot, (low, high)) = (grid.header.pivot().as_dvec3(), grid.cells.span());
        let position = object.to_scene(pivot);
        if !is_main && !position.abs().cmple(DVec3::splat(-f64::from(i32::MIN))).all() {
            return;
        }
        let (pivot_cell, offset) = split_position(position);
        let (rotation, size) = (DMat3::from_quat(object.transform.rotation), object.voxel_size());
        let axes = rotation.mul_diagonal_scale(size.recip()).as_mat3();
        self.has_stretch |= object.is_stretched();
        self.blocks[number as usize] = bytemuck::cast(Placement {
            x_axis: axes.x_axis,
            pivot_offset_x: offset.x,
            y_axis: axes.y_axis,
            pivot_offset_y: offset.y,
            z_axis: axes.z_axis,
            pivot_offset_z: offset.z,
            pivot_cell,
            grid_and_flags,
        });
        if grid.glows {
            let number = if is_main { 0 } else { number };
            self.glowing.push(GlowingObject { number, piece: grid.id, object: *object });
        }
        if is_main {
            return;
        }

        self.shares_main_grid |= self.main_grid == Some(object.grid);
        if self.tree.objects.is_empty() {
            self.anchor = pivot_cell;
        }
        let place = |point: DVec3| position - self.anchor.as_dvec3() + rotation * ((point - pivot) * size);
        let center = place(low.midpoint(high));
        let reach = rotation.abs() * ((high - low) * (size.abs() / 2.0));
        let (mut low, mut high) = ((center - reach).as_vec3a(), (center + reach).as_vec3a());
        if let Some(ball) = grid.ball {
            let (center, radius) = (place(ball.center), ball.radius * size.abs().max_element());
            low = low.max((center - radius).as_vec3a());
            high = high.min((center + radius).as_vec3a());
        }
        self.tree.objects.push(Bounded { low, high, index: number, layers: object.layers });
    }

    pub fn has_tree(&self) -> bool {
        !self.tree.objects.is_empty()
    }

    pub fn has_levels(&self) -> bool {
        !self.grids.levels.is_empty()
    }

    /// None if the main grid has no coarse levels.
    pub fn main_levels(&self) -> &[LevelRow] {
        self.main_grid.and_then(|grid| self.grids.levels.get(&grid)).map_or(&[], Vec::as_slice)
    }

    /// Follows a change to no more than the main grid's bounds and levels. Returns false if it takes a rebuild.
    pub fn follow(&mut self, packed: &PackedScene) -> bool {
        let (now, alone) = (DrawnGrids::new(packed), self.main_grid.filter(|_| !self.shares_main_grid));
        if !self.grids.is_like(&now, alone) {
            return false;
        }
        if let Some((main, grid)) = self.main.as_mut().zip(alone) {
            main.grid = now.first[grid].header;
        }
        self.grids = now;
        true
    }

    /// The blocks, from which [`Drawn::of`] reads the objects.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The block of a grid that some object shows.
    pub fn block_of(&self, grid: GridId) -> Option<u32> {
        self.grid_blocks.get(grid).copied()
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.blocks)
    }
}

fn has_priorities(scene: &Scene) -> bool {
    scene.objects().any(|(_, object)| object.priority != 0)
}

fn can_be_main(object: &Object) -> bool {
    let transform = object.transform;
    object.is_shown()
        && object.casts_shadows
        && object.receives_shadows
        && transform.rotation == DQuat::IDENTITY
        && transform.scale == 1.0
        && object.stretch == DVec3::ONE
        && transform.translation.as_ivec3().as_dvec3() == transform.translation
}
