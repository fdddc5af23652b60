//! Saving voxel objects with an endless world, and restoring them.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use rustc_hash::FxHashMap;

use super::placement::Placement;
use super::{PlacedVoxels, VoxelModel, VoxelObject, VoxelPalette, VoxelStream};
use crate::formats::vxc;
use crate::stream::Resumed;
use crate::world::Object;

/// A save has a bit for each of this many render layers.
const SAVED_LAYERS: usize = u32::BITS as usize;

impl PlacedVoxels<'_, '_> {
    /// Like [`VoxelStream::snapshot`] for the stream of the entity `world`, with the voxel objects `others` in it too.
    ///
    /// Each keeps its voxels, its place relative to `world`, its visibility and its render layers.
    /// [`VoxelObject::restore`] brings them back. Gives `None` if `world` has no model.
    pub fn snapshot(
        &self,
        models: &mut Assets<VoxelModel>,
        palette: &VoxelPalette,
        (world, stream): (Entity, &VoxelStream),
        others: impl IntoIterator<Item = Entity>,
    ) -> Option<vxc::World> {
        let (_, object, transform, ..) = self.objects.get(world).ok()?;
        let mut saved = stream.snapshot(models.get_mut_untracked(object.id())?, palette);
        let grid_from_world = Placement::from(transform).inverse();

        let (mut grids, mut left_out) = (FxHashMap::default(), 0);
        for entity in others.into_iter().filter(|&entity| entity != world) {
            let Ok((_, object, transform, visibility, priority)) = self.objects.get(entity) else { continue };
            let whole = grid_from_world * Placement::of_entity(transform, priority);
            // Only a stream sets a window, and what it has loaded is not the whole of its world.
            let is_whole = models.get(object.id()).is_some_and(|model| model.window().is_none());
            if !is_whole || !whole.object().is_shown() {
                left_out += 1;
                continue;
            }
            let layers = layer_bits(self.layers_of(entity));
            for (id, place) in object.placements(models, whole) {
                let Some(model) = models.get(id) else { continue };
                let grid = *grids.entry(id).or_insert_with(|| saved.scene.add_grid(model.grid.clone()));
                saved.scene.add_object(Object { grid, visible: visibility.get(), layers, ..place.object() });
            }
        }
        if left_out > 0 {
            warn!(
                "the snapshot leaves out voxel objects that are streamed, not loaded or of no size: {left_out} in all"
            );
        }
        Some(saved)
    }
}

impl VoxelObject {
    /// The objects that were saved with an endless world, in the order that they were saved in, ready to spawn.
    ///
    /// Their transforms are relative to the entity with the [`VoxelStream`], so make them its children if it is moved.
    /// The [`VoxelPalette`] must be set to that of `resumed.scene`.
    pub fn restore(
        resumed: &Resumed,
        models: &mut Assets<VoxelModel>,
    ) -> Vec<(Self, Transform, Visibility, RenderLayers)> {
        let mut handles = FxHashMap::default();
        let others = resumed.scene.objects().filter(|(_, object)| object.grid != resumed.grid);
        let restored = others.filter_map(|(_, object)| {
            let grid = resumed.scene.grid(object.grid)?;
            let model = handles.entry(object.grid).or_insert_with(|| models.add(grid.clone())).clone();
            let transform = Placement::from(object).into();
            let visibility = if object.visible { Visibility::Inherited } else { Visibility::Hidden };
            let layers = (0..SAVED_LAYERS).filter(|layer| object.layers & (1 << layer) != 0).collect();
            Some((Self(model), transform, visibility, layers))
        });
        restored.collect()
    }
}

fn layer_bits(layers: &RenderLayers) -> u32 {
    if let Some(layer) = layers.iter().find(|&layer| layer >= SAVED_LAYERS) {
        warn_once!("a save holds render layers below {SAVED_LAYERS}, so layer {layer} is left out of it");
    }
    layers.iter().filter(|&layer| layer < SAVED_LAYERS).fold(0, |bits, layer| bits | (1 << layer))
}
