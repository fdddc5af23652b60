//! Keeps Avian's colliders in step with the voxels.

mod shapes;

use avian3d::dynamics::solver::islands::WakeBody;
use avian3d::prelude::*;
use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::placement::Placement;
use super::{VoxelModel, VoxelObject, VoxelPalette};
use crate::blocks::PaletteRevision;
use crate::world::{Changes, Revision};
use crate::{CellBox, Chunk, Face, Grid};

/// Colliders are made this many cells from a body, and as far as it will move in this many seconds.
const MARGIN: u32 = 2;
const LOOK_AHEAD: f32 = 0.25;
/// They are kept to this many cells, so that a body on a border does not make and drop them in turn.
const KEPT_MARGIN: u32 = 16;

/// Gives each entity that has a [`VoxelCollider`] the colliders of its voxels. Add it beside Avian's `PhysicsPlugins`.
#[derive(Clone, Debug)]
pub struct VoxelPhysicsPlugin(InternedScheduleLabel);

impl VoxelPhysicsPlugin {
    /// For an app that runs Avian in another schedule than its default, `FixedPostUpdate`.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self(schedule.intern())
    }
}

impl Default for VoxelPhysicsPlugin {
    fn default() -> Self {
        Self::new(FixedPostUpdate)
    }
}

impl Plugin for VoxelPhysicsPlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(self.0, (drop_colliders, follow_voxels).chain().before(PhysicsSystems::First));
    }
}

/// Makes the solid voxels of this entity's [`VoxelObject`] collide, in their shapes. Give it or an ancestor a `RigidBody`.
///
/// Each chunk's colliders are children of the entity, and take its `CollisionLayers` and `ColliderDensity` when they are
/// made. A dynamic body has them for all its chunks. Any other has them only near bodies that can move.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Built)]
pub struct VoxelCollider;

/// The colliders of each placement of an entity's model.
#[derive(Component, Default)]
struct Built(Vec<BuiltModel>);

/// The model, the palette and the scale. A change of any outdates all chunks.
type Basis = (AssetId<VoxelModel>, PaletteRevision, Vec3);

struct BuiltModel {
    basis: Basis,
    revision: Revision,
    chunks: FxHashMap<IVec3, Vec<Entity>>,
}

impl BuiltModel {
    /// The chunks whose colliders are outdated, or `None` for all. A collider knows the voxels next to its chunk too.
    fn catch_up(&mut self, basis: Basis, grid: &Grid) -> Option<FxHashSet<IVec3>> {
        let changes = grid.changes_since(std::mem::replace(&mut self.revision, grid.revision()));
        match (std::mem::replace(&mut self.basis, basis) == basis, changes) {
            (true, Changes::Chunks(positions)) => {
                let around =
                    |position: IVec3| Face::ALL.map(|face| position + face.normal()).into_iter().chain([position]);
                Some(positions.into_iter().flat_map(around).collect())
            }
            _ => None,
        }
    }

    fn drop_where(&mut self, commands: &mut Commands, is_doomed: impl Fn(IVec3) -> bool) {
        let doomed = self.chunks.extract_if(|&position, _| is_doomed(position));
        doomed.flat_map(|(_, colliders)| colliders).for_each(|collider| commands.entity(collider).try_despawn());
    }
}

/// A collider of a body that can move, and the box that it may soon be in.
struct Visitor {
    body: Entity,
    low: Vec3,
    high: Vec3,
}

impl Visitor {
    fn cells(&self, grid_from_world: Placement) -> CellBox {
        let center = grid_from_world.affine.transform_point3(self.low.midpoint(self.high).as_dvec3());
        let half = grid_from_world.affine.matrix3.abs() * (self.high - self.low).as_dvec3() / 2.0;
        CellBox::new((center - half).floor().as_ivec3(), (center + half).floor().as_ivec3())
    }
}

fn drop_colliders(
    mut commands: Commands,
    mut former: Query<&mut Built, Or<(Without<VoxelCollider>, Without<VoxelObject>)>>,
) {
    for mut built in former.iter_mut().flat_map(|mut built| std::mem::take(&mut built.0)) {
        built.drop_where(&mut commands, |_| true);
    }
}

type Voxelled<'a> = (Entity, &'a VoxelObject, &'a GlobalTransform, &'a mut Built);

fn follow_voxels(
    mut commands: Commands,
    mut objects: Query<Voxelled, With<VoxelCollider>>,
    properties: Query<(Option<&CollisionLayers>, Option<&ColliderDensity>)>,
    colliders: Query<(&ColliderAabb, &ColliderOf)>,
    bodies: Query<(&RigidBody, Option<&LinearVelocity>)>,
    (parents, transforms): (Query<&ChildOf>, Query<&Transform>),
    (models, palette): (Res<Assets<VoxelModel>>, Res<VoxelPalette>),
) {
    let visitor = |(aabb, of): (&ColliderAabb, &ColliderOf)| {
        let (_, velocity) = bodies.get(of.body).ok().filter(|(body, _)| !body.is_static())?;
        let ahead = velocity.map_or(Vec3::ZERO, |velocity| velocity.0 * LOOK_AHEAD);
        let (low, high) = (aabb.min + ahead.min(Vec3::ZERO), aabb.max + ahead.max(Vec3::ZERO));
        (high - low).is_finite().then_some(Visitor { body: of.body, low, high })
    };
    let visitors: Vec<_> = colliders.iter().filter_map(visitor).collect();

    for (entity, object, transform, mut built) in &mut objects {
        let lineage = || std::iter::once(entity).chain(parents.iter_ancestors(entity));
        let body = lineage().find_map(|it| Some((it, bodies.get(it).ok()?.0.is_dynamic())));
        // As Avian works it out.
        let inherited: Vec3 = lineage().filter_map(|it| transforms.get(it).ok()).map(|it| it.scale).product();
        let (layers, density) = properties.get(entity).unwrap_or_default();

        let mut before = std::mem::take(&mut built.0).into_iter();
        for (id, within) in object.placements(&models, Placement::IDENTITY) {
            let scale = inherited * Transform::from(within).scale;
            let Some(grid) = models.get(id).filter(|_| (scale * scale.recip()).is_finite()) else { continue };
            let basis = (id, palette.revision(), scale);
            let mut model =
                before.next().unwrap_or_else(|| BuiltModel { basis, revision: grid.revision(), chunks: default() });
            let changed = model.catch_up(basis, grid);
            let has_changed = |position| changed.as_ref().is_none_or(|changed| changed.contains(&position));
            let grid_from_world = (Placement::from(transform) * within).inverse();
            let others = visitors.iter().filter(|visitor| body.is_none_or(|(body, _)| visitor.body != body));
            let near = |visitor: &Visitor, margin| {
                visitor.cells(grid_from_world).grown(UVec3::splat(margin)).cells_to_chunks()
            };

            if changed.as_ref().is_none_or(|changed| !changed.is_empty()) {
                // Avian lets a body sleep on when what it rests on goes.
                let is_disturbed = |visitor: &&Visitor| {
                    let positions = near(visitor, MARGIN);
                    model.chunks.keys().any(|&position| positions.contains(position) && has_changed(position))
                };
                others.clone().filter(is_disturbed).for_each(|visitor| commands.queue_silenced(WakeBody(visitor.body)));
                model.drop_where(&mut commands, has_changed);
            }
            let wanted: Vec<_> = if body.is_some_and(|(_, is_dynamic)| is_dynamic) {
                grid.chunks().map(|(position, _)| position).collect()
            } else {
                let within_reach =
                    |margin| others.clone().flat_map(move |visitor| grid.chunks_in(near(visitor, margin)));
                let kept: FxHashSet<_> = within_reach(KEPT_MARGIN).map(|(position, _)| position).collect();
                model.drop_where(&mut commands, |position| !kept.contains(&position));
                within_reach(MARGIN).map(|(position, _)| position).collect()
            };
            for position in wanted {
                model.chunks.entry(position).or_insert_with(|| {
                    let place = Transform::from(within.moved_by((position * Chunk::SIDE).as_dvec3()));
                    let properties = (place.with_scale(inherited.recip()), layers.copied().unwrap_or_default());
                    let spawn = |collider| commands.spawn((collider, properties, ChildOf(entity))).id();
                    shapes::of_chunk(grid, &palette, position, scale, density.copied().unwrap_or_default().0)
                        .map(spawn)
                        .collect()
                });
            }
            built.0.push(model);
        }
        before.for_each(|mut model| model.drop_where(&mut commands, |_| true));
    }
}
