//! The parts of a file as entities.

mod animation;
mod hierarchy;

use std::sync::Arc;

use bevy::prelude::*;

pub use self::animation::VoxelAnimation;
pub(super) use self::animation::animate;
pub(super) use self::hierarchy::Hierarchy;
use super::placement::Priority;
use super::{VoxelModel, VoxelObject};

/// Spawns the parts of a file below this entity, once it has loaded and again whenever it reloads.
///
/// Each part is an entity with its `Name`, its `Visibility`, and a `Transform` whose origin is its pivot. One that shows
/// a model has a [`VoxelObject`]. A file with no parts gives one child that shows all of it.
///
/// ```
/// # use bevy::prelude::*;
/// # use voxcast::bevy::VoxelScene;
/// fn spawn_car(mut commands: Commands, assets: Res<AssetServer>) {
///     commands.spawn(VoxelScene(assets.load("car.vox")));
/// }
///
/// fn turn_wheels(mut parts: Query<(&Name, &mut Transform)>, time: Res<Time>) {
///     for (_, mut transform) in parts.iter_mut().filter(|(name, _)| name.starts_with("wheel")) {
///         transform.rotate_local_x(4.0 * time.delta_secs());
///     }
/// }
/// ```
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Eq, Deref, DerefMut)]
#[reflect(Component, Default)]
#[require(Transform, Visibility)]
pub struct VoxelScene(pub Handle<VoxelModel>);

/// Triggered on an entity with a [`VoxelScene`] when its parts have been spawned.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct VoxelSceneReady {
    /// The entity.
    pub entity: Entity,
    /// The number of frames of its animation. A still file has one.
    pub frame_count: u32,
}

#[derive(Component)]
pub(super) struct Spawned {
    model: AssetId<VoxelModel>,
    hierarchy: Option<Arc<Hierarchy>>,
    /// That of each node, the root first.
    entities: Vec<Entity>,
    frame: u32,
}

pub(super) fn spawn_parts(
    mut commands: Commands,
    scenes: Query<(Entity, Option<&VoxelScene>, Option<&Spawned>), Or<(With<VoxelScene>, With<Spawned>)>>,
    models: Res<Assets<VoxelModel>>,
) {
    for (entity, scene, spawned) in &scenes {
        let wanted = scene.and_then(|scene| Some((scene, &models.get(scene.id())?.hierarchy)));
        if let Some(spawned) = spawned {
            let address = |hierarchy: &Option<Arc<Hierarchy>>| hierarchy.as_ref().map(Arc::as_ptr);
            if wanted
                .is_some_and(|(scene, it)| (scene.id(), address(it)) == (spawned.model, address(&spawned.hierarchy)))
            {
                continue;
            }
            commands.entity(spawned.entities[0]).try_despawn();
            commands.entity(entity).remove::<Spawned>();
        }
        let Some((scene, hierarchy)) = wanted else { continue };
        let entities = match hierarchy {
            Some(hierarchy) => spawn_nodes(&mut commands, entity, hierarchy),
            None => vec![commands.spawn((VoxelObject(scene.0.clone()), ChildOf(entity))).id()],
        };
        commands.entity(entity).insert(Spawned { model: scene.id(), hierarchy: hierarchy.clone(), entities, frame: 0 });
        commands.trigger(VoxelSceneReady { entity, frame_count: hierarchy.as_ref().map_or(1, |it| it.frame_count) });
    }
}

fn spawn_nodes(commands: &mut Commands, scene: Entity, hierarchy: &Hierarchy) -> Vec<Entity> {
    let mut entities = Vec::new();
    for node in &hierarchy.nodes {
        let parent = node.parent.map_or(scene, |parent| entities[parent]);
        let visibility = if node.is_hidden { Visibility::Hidden } else { Visibility::Inherited };
        let mut part = commands.spawn((Transform::from(node.placement_at(0)), visibility, ChildOf(parent)));
        if !node.name.is_empty() {
            part.insert(Name::new(node.name.clone()));
        }
        if let Some(model) = hierarchy.model_at(node, 0) {
            part.insert((VoxelObject(model.clone()), Priority(node.priority)));
        }
        entities.push(part.id());
    }
    entities
}
