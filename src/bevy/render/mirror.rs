//! The entities of the main world as one [`Scene`].

use bevy::camera::visibility::{Layer, RenderLayers};
use bevy::math::{DMat4, DVec3};
use bevy::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use slotmap::SecondaryMap;

use crate::bevy::{VoxelModel, VoxelObject};
use crate::gpu::SceneRef;
use crate::world::{GridId, Object, ObjectId};
use crate::{Grid, Palette, Scene};

pub(super) type ModelId = AssetId<VoxelModel>;
pub(super) type Shown<'a> =
    (Entity, &'a VoxelObject, &'a GlobalTransform, &'a InheritedVisibility, Option<&'a RenderLayers>);

/// An object for each placement of a model. The scene's own grids stay empty, and only name the models.
#[derive(Default)]
pub(super) struct Mirror {
    scene: Scene,
    grids: FxHashMap<ModelId, GridId>,
    /// By entity, and by the number of the placement within it.
    objects: FxHashMap<(Entity, usize), ObjectId>,
    /// Bevy has any number of layers, and a mask has 32 bits. These are the layers in use, by bit.
    layers: Vec<Layer>,
    /// For each object that has just moved, what takes its points back to where they were.
    pub motions: FxHashMap<ObjectId, Mat4>,
}

impl Mirror {
    /// Brings the objects up to date, leaving out those of models that `admits` refuses.
    pub fn follow<'a>(
        &mut self,
        entities: impl Iterator<Item = Shown<'a>>,
        models: &Assets<VoxelModel>,
        mut admits: impl FnMut(ModelId) -> bool,
    ) {
        let (mut live_models, mut live_objects) = (FxHashSet::default(), FxHashSet::default());
        self.layers.clear();
        self.motions.clear();
        for (entity, shown, transform, visibility, layers) in entities {
            let layers = self.claim_layers(layers.unwrap_or_default());
            for (number, (model, transform)) in shown.placements(models, transform).enumerate() {
                if admits(model) {
                    let grid = *self.grids.entry(model).or_insert_with(|| self.scene.add_grid(Grid::new()));
                    self.place(
                        (entity, number),
                        Object { visible: visibility.get(), layers, ..Object::new(grid, transform) },
                    );
                    live_models.insert(model);
                    live_objects.insert((entity, number));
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
            if before.is_shown() && object.is_shown() {
                self.motions.insert(id, (matrix(before.transform) * matrix(object.transform).inverse()).as_mat4());
            }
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

fn matrix(crate::Transform { translation, rotation, scale }: crate::Transform) -> DMat4 {
    DMat4::from_scale_rotation_translation(DVec3::splat(scale), rotation, translation)
}
