//! The entities of the main world as one [`Scene`].

use bevy::camera::visibility::{Layer, RenderLayers};
use bevy::ecs::query::QueryData;
use bevy::light::{NotShadowCaster, NotShadowReceiver};
use bevy::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use slotmap::SecondaryMap;

use crate::bevy::placement::{Placement, Priority};
use crate::bevy::{VoxelModel, VoxelObject};
use crate::gpu::SceneRef;
use crate::world::{GridId, Object, ObjectId};
use crate::{Grid, Palette, Scene};

pub(super) type ModelId = AssetId<VoxelModel>;

#[derive(QueryData)]
pub(super) struct Shown {
    entity: Entity,
    object: &'static VoxelObject,
    transform: &'static GlobalTransform,
    visibility: &'static InheritedVisibility,
    layers: Option<&'static RenderLayers>,
    priority: Option<&'static Priority>,
    casts_no_shadows: Has<NotShadowCaster>,
    receives_no_shadows: Has<NotShadowReceiver>,
}

/// An object for each placement of a model. The scene's own grids stay empty, and only name the models.
#[derive(Default)]
pub(super) struct Mirror {
    scene: Scene,
    grids: FxHashMap<ModelId, GridId>,
    /// By entity, and by the number of the placement within it.
    objects: FxHashMap<(Entity, usize), ObjectId>,
    /// Bevy has any number of layers, and a mask has 32 bits. These are the layers in use, by bit.
    layers: Vec<Layer>,
}

impl Mirror {
    /// Brings the objects up to date, leaving out those of models that `admits` refuses.
    pub fn follow<'w, 's>(
        &mut self,
        entities: impl Iterator<Item = ShownItem<'w, 's>>,
        models: &Assets<VoxelModel>,
        mut admits: impl FnMut(ModelId) -> bool,
    ) {
        let (mut live_models, mut live_objects) = (FxHashSet::default(), FxHashSet::default());
        self.layers.clear();
        for shown in entities {
            let layers = self.claim_layers(shown.layers.unwrap_or_default());
            let whole = Placement::of_entity(shown.transform, shown.priority);
            for (number, (model, place)) in shown.object.placements(models, whole).enumerate() {
                if admits(model) {
                    let grid = *self.grids.entry(model).or_insert_with(|| self.scene.add_grid(Grid::new()));
                    let object = Object {
                        visible: shown.visibility.get(),
                        layers,
                        casts_shadows: !shown.casts_no_shadows,
                        receives_shadows: !shown.receives_no_shadows,
                        grid,
                        ..place.object()
                    };
                    self.place((shown.entity, number), object);
                    live_models.insert(model);
                    live_objects.insert((shown.entity, number));
                }
            }
        }
        for (_, id) in self.objects.extract_if(|key, _| !live_objects.contains(key)) {
            self.scene.remove_object(id);
        }
        for (_, id) in self.grids.extract_if(|model, _| !live_models.contains(model)) {
            self.scene.remove_grid(id);
        }
    }

    /// Writes an object only if it differs, as any write has the scene's objects uploaded again.
    fn place(&mut self, key: (Entity, usize), object: Object) {
        let id = *self.objects.entry(key).or_insert_with(|| self.scene.add_object(object));
        let before = self.scene[id];
        if before != object && (before.is_shown() || object.is_shown() || before.grid != object.grid) {
            self.scene[id] = object;
        }
    }

    fn claim_layers(&mut self, layers: &RenderLayers) -> u32 {
        for layer in layers.iter() {
            if self.layers.contains(&layer) {
                continue;
            }
            if self.layers.len() < u32::BITS as usize {
                self.layers.push(layer);
            } else {
                warn_once!("voxels can be on 32 render layers at once, so those on layer {layer} are not drawn");
            }
        }
        self.mask(layers)
    }

    /// The bits of those of `layers` that any voxels are on.
    pub fn mask(&self, layers: &RenderLayers) -> u32 {
        let bit = |layer| self.layers.iter().position(|&used| used == layer);
        layers.iter().filter_map(bit).fold(0, |mask, bit| mask | 1 << bit)
    }

    /// Whether anything is drawn on the layers of a mask.
    pub fn shows_any(&self, mask: u32) -> bool {
        self.scene.objects().any(|(_, object)| object.is_shown() && object.layers & mask != 0)
    }

    pub fn models(&self) -> impl Iterator<Item = ModelId> {
        self.grids.keys().copied()
    }

    /// Runs `work` on the whole scene, with the grids and the palette borrowed from their owners.
    pub fn with_voxels<T>(
        &self,
        models: &Assets<VoxelModel>,
        palette: &Palette,
        work: impl FnOnce(SceneRef) -> T,
    ) -> T {
        let lend = |(&model, &grid)| Some((grid, &models.get(model)?.grid));
        let grids: SecondaryMap<_, _> = self.grids.iter().filter_map(lend).collect();
        work(SceneRef { layout: &self.scene, palette, lent_grids: Some(&grids) })
    }
}
