//! Grids and their placements as shaders see them. `shaders/trace/objects.wesl` reads this layout.

use glam::{DQuat, DVec3, IVec3};
use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;

use super::bvh::{Bounded, TreeBuilder};
use super::drawn_grids::{DrawnGrids, DrawnPiece};
use super::grid_header::GridHeader;
use super::levels::LevelRow;
use super::object_numbers::ObjectNumbers;
use super::packed_scene::PackedScene;
use super::pieces::PieceId;
use super::placement::{Footing, PivotPose, Placement};
use super::tables::Block;
use crate::world::{GridId, Object, Scene};

const PRIORITIES_PER_BLOCK: usize = size_of::<Block>() / size_of::<u32>();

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
        let priorities = numbers.div_ceil(PRIORITIES_PER_BLOCK);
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
        self.has_priorities = false;
        let main = (scene.objects().inspect(|(_, object)| self.has_priorities |= object.priority != 0))
            .filter(|(_, object)| can_be_main(object))
            .filter_map(|(id, object)| Some((numbers.number(id)?, object, self.grids.first.get(object.grid)?)))
            .max_by_key(|(.., grid)| grid.cells.volume());
        // A ray leaves the main object with no lift, so it could start inside an object that shares the surface.
        let main = main.filter(|_| !self.has_priorities);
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
        // Objects of one grid mostly follow one another.
        let (mut last_grid, mut footings) = (None, Vec::new());
        for (id, number, generation) in numbers.iter() {
            let object = &scene[id];
            if object.is_shown() {
                if last_grid.replace(object.grid) != Some(object.grid) {
                    self.find_footings(object.grid, &mut footings);
                }
                self.place(number, Placement::flags(object, generation), object, &footings);
            }
        }
        self.glowing.sort_by_key(|object| object.number);
        self.numbers = numbers;
        self.root = self.blocks.len() as u32;
        self.blocks.resize(self.blocks.len() + self.tree.node_count(), Block::default());
        self.tree.build(bytemuck::cast_slice_mut(&mut self.blocks[self.root as usize..]));
    }

    /// Lists a grid's pieces, and adds the blocks of those that have none yet.
    fn find_footings(&mut self, grid: GridId, footings: &mut Vec<Footing>) {
        footings.clear();
        let Some(&piece) = self.grids.first.get(grid) else { return };
        let block = self.grid_blocks.get(grid).copied().unwrap_or_else(|| self.add_grid_block(&piece));
        self.grid_blocks.insert(grid, block);
        footings.push(Footing::new(&piece, block));
        for island in self.grids.further_islands.get(&grid).cloned().unwrap_or_default() {
            let block = self.island_blocks.get(&island.id).copied().unwrap_or_else(|| self.add_grid_block(&island));
            self.island_blocks.insert(island.id, block);
            footings.push(Footing::new(&island, block));
        }
    }

    /// Writes the blocks of an object and of its further islands.
    fn place(&mut self, number: u32, flags: u32, object: &Object, footings: &[Footing]) {
        for (island, footing) in footings.iter().enumerate() {
            if island > 0 {
                // The block after an island's placement has the number of its object.
                self.blocks.extend([Block::default(), [number; 16]]);
            }
            self.place_piece(if island > 0 { self.blocks.len() as u32 - 2 } else { number }, flags, object, footing);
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
    fn place_piece(&mut self, number: u32, flags: u32, object: &Object, footing: &Footing) {
        let is_main = self.main.is_some_and(|main| main.number == number);
        let pose = PivotPose::new(object, footing);
        if !is_main && !pose.is_within_reach() {
            return;
        }
        let placement = pose.placement(footing.block | flags);
        self.blocks[number as usize] = bytemuck::cast(placement);
        self.has_stretch |= object.is_stretched();
        if let Some(piece) = footing.glowing {
            let number = if is_main { 0 } else { number };
            self.glowing.push(GlowingObject { number, piece, object: *object });
        }
        if is_main {
            return;
        }
        self.shares_main_grid |= self.main_grid == Some(object.grid);
        if self.tree.objects.is_empty() {
            self.anchor = placement.pivot_cell;
        }
        let (low, high) = pose.span_from(self.anchor, footing);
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

    /// The blocks, from which [`Drawn::of`](super::placement::Drawn::of) reads the objects.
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

fn can_be_main(object: &Object) -> bool {
    let transform = object.transform;
    transform.rotation == DQuat::IDENTITY
        && object.is_shown()
        && object.casts_shadows
        && object.receives_shadows
        && transform.scale == 1.0
        && object.stretch == DVec3::ONE
        && transform.translation.as_ivec3().as_dvec3() == transform.translation
}
