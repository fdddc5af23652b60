//! The voxel asset, and the component that shows it.

use std::ops::DerefMut;
use std::sync::Arc;

use bevy::prelude::*;

use super::object_tree::TreeLink;
use super::parts::Parts;
use super::placement::Placement;
use super::scene::Hierarchy;
use crate::{CellBox, Grid, Palette, Scene};

/// An asset of voxels: a [`Grid`] whose blocks are those of the [`VoxelPalette`](super::VoxelPalette).
///
/// Edit it through `Assets<VoxelModel>` or [`Voxels`](super::Voxels). Only the chunks that change go to the GPU.
///
/// A saved scene's further objects are its parts, each a model of its own. A clone gets copies of them in the frame in
/// which it is added to the assets, and rays meet those from the next.
#[derive(Asset, TypePath, Clone, Debug, Default, Deref)]
pub struct VoxelModel {
    #[deref]
    pub(super) grid: Grid,
    pub(super) parts: Parts,
    /// Whether it is a part of another model.
    pub(super) is_part: bool,
    /// The palette of the file, from loading until the start of the first frame that has the model.
    pub(super) file_palette: Option<Palette>,
    /// The parts of the file, for a [`VoxelScene`](super::VoxelScene).
    pub(super) hierarchy: Option<Arc<Hierarchy>>,
    pub(super) link: TreeLink,
}

impl DerefMut for VoxelModel {
    fn deref_mut(&mut self) -> &mut Grid {
        self.link.note_edit();
        &mut self.grid
    }
}

impl From<Grid> for VoxelModel {
    fn from(grid: Grid) -> Self {
        Self { grid, ..default() }
    }
}

impl VoxelModel {
    /// A grid whose blocks are still those of the scene that it was read with.
    pub(super) fn of_file(grid: Grid, scene: &Scene) -> Self {
        Self { grid, file_palette: Some(scene.palette().clone()), ..default() }
    }

    /// The box round the grid's voxels, and round those of the parts as they were at the end of the last frame.
    pub fn bounds(&self) -> Option<CellBox> {
        self.grid.bounds().into_iter().chain(self.parts.bounds()).reduce(CellBox::union)
    }

    /// Runs `work` on a scene that has the grid for the while. A clone would not do, as it forgets what has changed.
    pub(super) fn in_scene<T>(&mut self, palette: Palette, work: impl FnOnce(&Scene, crate::world::GridId) -> T) -> T {
        let mut scene = Scene::from_grid(std::mem::take(&mut self.grid), palette);
        let id = scene.first_grid().expect("the scene was made from a grid");
        let result = work(&scene, id);
        self.grid = std::mem::take(&mut scene[id]);
        result
    }
}

/// Shows a [`VoxelModel`] at the entity's `GlobalTransform`, with one unit to a voxel. Entities share a model's memory.
///
/// It obeys `Visibility`, `RenderLayers`, `NotShadowCaster` and `NotShadowReceiver`. A scale may stretch and mirror.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Eq, Deref, DerefMut)]
#[reflect(Component, Default)]
#[require(Transform, Visibility)]
pub struct VoxelObject(pub Handle<VoxelModel>);

impl VoxelObject {
    /// Each model that is shown and its place, given that of the whole. There are none until the asset has loaded.
    pub(super) fn placements<'a>(
        &self,
        models: &'a Assets<VoxelModel>,
        whole: Placement,
    ) -> impl Iterator<Item = (AssetId<VoxelModel>, Placement)> + use<'a> {
        let id = self.id();
        models.get(id).into_iter().flat_map(move |model| {
            let parts = model.parts.placements().map(move |(part, within)| (part, whole * within));
            std::iter::once((id, whole)).chain(parts)
        })
    }
}
