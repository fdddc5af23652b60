//! Grids, their placements and their palette.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use glam::DVec3;
use rustc_hash::FxHashSet;
use slotmap::{SecondaryMap, SlotMap};

use super::object_index::ObjectIndex;
use super::{Grid, Object, Transform, Voxel};
use crate::blocks::{BlockId, Palette, StableBlockId};
use crate::stamp::Stamp;

slotmap::new_key_type! {
    /// Names a grid of one [`Scene`].
    pub struct GridId;
    /// Names an object of one [`Scene`].
    pub struct ObjectId;
}

/// Everything that is drawn: grids of voxels, the objects that place them, and the palette of their blocks.
///
/// Indexing with a [`GridId`] or an [`ObjectId`] panics if it has been removed.
///
/// ```
/// use voxcast::{Grid, Scene, Transform, Voxel};
///
/// let mut scene = Scene::new();
/// let rock = scene.add_grid(Grid::new());
/// scene[rock].set([0, 0, 0], Voxel::color([128, 128, 128]));
/// let first = scene.place(rock, Transform::IDENTITY);
/// scene.place(rock, Transform::from_translation([5.0, 0.0, 0.0]));
/// scene[first].transform.scale = 2.0;
/// assert_eq!(scene.objects().len(), 2);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Scene {
    grids: SlotMap<GridId, Grid>,
    objects: SlotMap<ObjectId, Object>,
    /// Made when it is asked for, so that moving ten thousand objects takes one stamp.
    objects_stamp: OnceLock<Stamp>,
    pub(super) index: ObjectIndex,
    palette: Palette,
}

impl Scene {
    /// An empty scene with an empty palette.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty scene whose blocks are those of `palette`.
    pub fn with_palette(palette: Palette) -> Self {
        Self { palette, ..Self::default() }
    }

    /// A scene of one grid, placed once where it is.
    pub fn from_grid(grid: Grid, palette: Palette) -> Self {
        let mut scene = Self::with_palette(palette);
        let grid = scene.add_grid(grid);
        scene.place(grid, Transform::IDENTITY);
        scene
    }

    /// The blocks that the voxels refer to.
    pub fn palette(&self) -> &Palette {
        &self.palette
    }

    /// The palette, for adding or redefining blocks.
    pub fn palette_mut(&mut self) -> &mut Palette {
        &mut self.palette
    }

    /// Adds a grid, which shows once it is [placed](Self::place).
    pub fn add_grid(&mut self, grid: Grid) -> GridId {
        self.grids.insert(grid)
    }

    /// Removes a grid and every object that shows it.
    pub fn remove_grid(&mut self, id: GridId) -> Option<Grid> {
        self.note_objects_change();
        self.objects.retain(|_, object| object.grid != id);
        self.grids.remove(id)
    }

    /// A grid, unless it has been removed.
    pub fn grid(&self, id: GridId) -> Option<&Grid> {
        self.grids.get(id)
    }

    /// A grid for editing, unless it has been removed.
    pub fn grid_mut(&mut self, id: GridId) -> Option<&mut Grid> {
        self.index.note_grid(id);
        self.grids.get_mut(id)
    }

    /// All grids. Until one is removed they come in the order they were added.
    pub fn grids(&self) -> impl ExactSizeIterator<Item = (GridId, &Grid)> {
        self.grids.iter()
    }

    /// The first of [`grids`](Self::grids): the only one, in a scene from a still model.
    pub fn first_grid(&self) -> Option<GridId> {
        self.grids.keys().next()
    }

    /// Shows a grid at one more place.
    pub fn place(&mut self, grid: GridId, transform: Transform) -> ObjectId {
        self.add_object(Object::new(grid, transform))
    }

    /// Adds an object.
    pub fn add_object(&mut self, object: Object) -> ObjectId {
        let id = self.objects.insert(object);
        self.note_change_of(id);
        id
    }

    /// Removes an object. Its grid stays.
    pub fn remove_object(&mut self, id: ObjectId) -> Option<Object> {
        self.note_change_of(id);
        self.objects.remove(id)
    }

    /// An object, unless it has been removed.
    pub fn object(&self, id: ObjectId) -> Option<&Object> {
        self.objects.get(id)
    }

    /// An object for moving or hiding, unless it has been removed.
    pub fn object_mut(&mut self, id: ObjectId) -> Option<&mut Object> {
        self.note_change_of(id);
        self.objects.get_mut(id)
    }

    /// All objects. Until one is removed they come in the order they were added.
    pub fn objects(&self) -> impl ExactSizeIterator<Item = (ObjectId, &Object)> {
        self.objects.iter()
    }

    /// All objects, for moving or hiding.
    pub fn objects_mut(&mut self) -> impl ExactSizeIterator<Item = (ObjectId, &mut Object)> {
        self.note_objects_change();
        self.objects.iter_mut()
    }

    fn note_objects_change(&mut self) {
        self.objects_stamp = Default::default();
        self.index = Default::default();
    }

    fn note_change_of(&mut self, id: ObjectId) {
        self.objects_stamp = Default::default();
        self.index.note_object(id);
    }

    /// Changes whenever an object may have.
    pub(crate) fn objects_stamp(&self) -> Stamp {
        *self.objects_stamp.get_or_init(Stamp::default)
    }

    /// The objects that are drawn, each with its grid.
    pub(crate) fn shown_objects(&self) -> impl Iterator<Item = (ObjectId, &Object, &Grid)> {
        let shown = self.objects().filter(|(_, object)| object.is_shown());
        shown.filter_map(|(id, object)| Some((id, object, self.grid(object.grid)?)))
    }

    /// The lowest and highest corners of the box round all that is drawn. This visits every chunk.
    pub fn bounds(&self) -> Option<(DVec3, DVec3)> {
        let cells: SecondaryMap<_, _> = self.grids().filter_map(|(id, grid)| Some((id, grid.bounds()?))).collect();
        self.shown_objects()
            .filter_map(|(_, object, _)| Some(object.span_in_scene(*cells.get(object.grid)?)))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// The blocks that some cell of some grid holds. This visits every chunk.
    pub(crate) fn blocks_used(&self) -> FxHashSet<BlockId> {
        Grid::blocks_used(self.grids.values())
    }

    /// The ids, sorted, of the named blocks that are in use and that `is_wanted`. It is quick if none is wanted.
    pub(crate) fn ids_in_use(&self, is_wanted: impl Fn(BlockId) -> bool) -> BTreeSet<&StableBlockId> {
        let mut wanted: Vec<_> = self.palette.blocks().map(|(id, _)| id).filter(|&id| is_wanted(id)).collect();
        if !wanted.is_empty() {
            let used = self.blocks_used();
            wanted.retain(|id| used.contains(id));
        }
        wanted.into_iter().filter_map(|id| self.palette.stable_id(id)).collect()
    }

    /// Adds a copy of a grid whose blocks are those of another palette, taking those blocks into this one.
    pub fn import_grid(&mut self, grid: &Grid, palette: &Palette) -> GridId {
        let ids = self.palette.absorb(palette);
        let mut grid = grid.clone();
        if ids.iter().enumerate().any(|(index, id)| id.index() != index) {
            let renumbered = |voxel: Voxel| Some(Voxel::block(*ids.get(voxel.as_block()?.index())?));
            grid.remap(|voxel| renumbered(voxel).unwrap_or(voxel));
        }
        self.add_grid(grid)
    }

    /// Adds the grids and objects of `other`, placed by `transform`, and returns the new objects.
    pub fn merge(&mut self, other: &Scene, transform: Transform) -> Vec<ObjectId> {
        let grids: SecondaryMap<_, _> =
            other.grids().map(|(id, grid)| (id, self.import_grid(grid, &other.palette))).collect();
        let moved = |object: &Object| {
            Some(Object { grid: *grids.get(object.grid)?, transform: transform * object.transform, ..*object })
        };
        other.objects.values().filter_map(moved).map(|object| self.add_object(object)).collect()
    }
}

impl From<Grid> for Scene {
    fn from(grid: Grid) -> Self {
        Self::from_grid(grid, Palette::new())
    }
}

impl std::ops::Index<GridId> for Scene {
    type Output = Grid;

    fn index(&self, id: GridId) -> &Grid {
        &self.grids[id]
    }
}

impl std::ops::IndexMut<GridId> for Scene {
    fn index_mut(&mut self, id: GridId) -> &mut Grid {
        self.index.note_grid(id);
        &mut self.grids[id]
    }
}

impl std::ops::Index<ObjectId> for Scene {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        &self.objects[id]
    }
}

impl std::ops::IndexMut<ObjectId> for Scene {
    fn index_mut(&mut self, id: ObjectId) -> &mut Object {
        self.note_change_of(id);
        &mut self.objects[id]
    }
}
