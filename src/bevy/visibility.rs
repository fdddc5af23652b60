//! Visibility in an app that draws nothing, where Bevy leaves every entity hidden.

use bevy::prelude::*;

use super::VoxelObject;

pub(super) fn inherit(
    mut objects: Query<(Entity, &mut InheritedVisibility), With<VoxelObject>>,
    visibilities: Query<&Visibility>,
    parents: Query<&ChildOf>,
) {
    for (entity, mut inherited) in &mut objects {
        let lineage = std::iter::once(entity).chain(parents.iter_ancestors(entity));
        let deciding = lineage.map_while(|it| visibilities.get(it).ok()).find(|&&it| it != Visibility::Inherited);
        let is_hidden = deciding == Some(&Visibility::Hidden);
        inherited.set_if_neq(if is_hidden { InheritedVisibility::HIDDEN } else { InheritedVisibility::VISIBLE });
    }
}
