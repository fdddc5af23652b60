//! Keeps the library's tree of objects told of what moves and what is edited, so that queries need not visit every entity.

use std::sync::{Arc, RwLock, RwLockReadGuard, Weak};

use bevy::prelude::*;

use super::{VoxelModel, VoxelObject};
use crate::locks;
use crate::world::object_index::ObjectIndex;

type Index = ObjectIndex<Entity, AssetId<VoxelModel>>;

#[derive(Resource, Default)]
pub(super) struct ObjectTree(Arc<RwLock<Index>>);

impl ObjectTree {
    pub fn read(&self) -> RwLockReadGuard<'_, Index> {
        locks::read(&self.0)
    }
}

/// A model's link to the tree. Bevy tells of a changed asset only later in the frame, and the very next query must see an edit.
#[derive(Debug, Default)]
pub(super) struct TreeLink(Weak<RwLock<Index>>, AssetId<VoxelModel>);

impl TreeLink {
    pub fn note_edit(&self) {
        if let Some(index) = self.0.upgrade() {
            locks::write(&index).note_grid(self.1);
        }
    }
}

/// A clone is another asset.
impl Clone for TreeLink {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Another model may be taking this one's place.
impl Drop for TreeLink {
    fn drop(&mut self) {
        self.note_edit();
    }
}

pub(super) fn link_models(tree: Res<ObjectTree>, mut models: ResMut<Assets<VoxelModel>>) {
    let new = models.iter().filter(|(id, model)| model.link.1 != *id || model.link.0.strong_count() == 0);
    for id in new.map(|(id, _)| id).collect::<Vec<_>>() {
        if let Some(model) = models.bypass_change_detection().get_mut_untracked(id) {
            model.link = TreeLink(Arc::downgrade(&tree.0), id);
            model.link.note_edit();
        }
    }
}

pub(super) fn note_moves(
    tree: Res<ObjectTree>,
    moved: Query<Entity, (With<VoxelObject>, Or<(Changed<GlobalTransform>, Changed<VoxelObject>)>)>,
) {
    let mut index = locks::write(&tree.0);
    moved.iter().for_each(|entity| index.note_object(entity));
}
