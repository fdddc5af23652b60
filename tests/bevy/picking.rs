//! Clicks through `bevy_picking`.

use bevy::camera::RenderTarget;
use bevy::picking::PickingSystems;
use bevy::picking::backend::ray::RayMap;
use bevy::picking::backend::{HitData, PointerHits};
use bevy::picking::pointer::{Location, PointerAction, PointerId, PointerInput};
use bevy::prelude::*;
use bevy::window::PrimaryWindow;
use voxcast::Voxel;
use voxcast::bevy::VoxelHit;

use crate::stage::{GREY, RED, Stage, block, play};

#[derive(Resource, Default)]
struct Clicks(Vec<(Entity, Option<IVec3>)>);

/// What another back end would find, such as that for meshes: a ball of radius 1 at the origin.
#[derive(Component)]
struct Ball;

fn pick_ball(rays: Res<RayMap>, ball: Single<Entity, With<Ball>>, mut hits: MessageWriter<PointerHits>) {
    for (id, ray) in rays.iter() {
        let depth = -ray.origin.dot(*ray.direction);
        if ray.get_point(depth).length() < 1.0 {
            hits.write(PointerHits::new(id.pointer, vec![(*ball, HitData::new(id.camera, depth, None, None))], 0.0));
        }
    }
}

/// The entities that a click at a point reaches, each with its cell.
fn click(stage: &mut Stage, point: Vec3) -> Vec<(Entity, Option<IVec3>)> {
    stage.update();
    let target = RenderTarget::from(stage.image.clone()).normalize(None).unwrap();
    let location = Location { target, position: stage.pixel_of(point).as_vec2() + 0.5 };
    let (press, release) =
        (PointerAction::Press(PointerButton::Primary), PointerAction::Release(PointerButton::Primary));
    for action in [PointerAction::Move { delta: Vec2::ONE }, press, release] {
        stage.world_mut().write_message(PointerInput::new(PointerId::Mouse, location.clone(), action));
        stage.update();
        stage.update();
    }
    std::mem::take(&mut stage.world_mut().resource_mut::<Clicks>().0)
}

#[test]
fn a_click_stops_at_a_voxel_wall_and_passes_through_a_hole_in_it() {
    play(|stage| {
        stage.init_resource::<Clicks>().add_systems(PreUpdate, pick_ball.in_set(PickingSystems::Backend));
        // Bevy makes no rays without one.
        stage.spawn((Window::default(), PrimaryWindow));
        stage.set(stage.camera, Transform::from_xyz(0.0, 0.0, 12.0));
        let mut wall = block(ivec3(4, 4, 1), Voxel::color(GREY));
        wall.carve(voxcast::CellBox::new([-1, -1, -1], [-1, -1, 0])).unwrap();
        let (wall, _) = stage.spawn_grid(wall, Transform::from_xyz(0.0, 0.0, 4.0));
        let (far, _) = stage.spawn_grid(block(IVec3::ONE, Voxel::color(RED)), Transform::from_xyz(4.0, 0.0, -2.0));
        let ball = stage.spawn(Ball);
        for entity in [wall, far, ball] {
            stage.entity(entity).observe(|click: On<Pointer<Click>>, mut clicks: ResMut<Clicks>| {
                clicks.0.push((click.entity, click.hit.extra_as::<VoxelHit>().map(|hit| hit.cell)));
            });
        }

        assert_eq!(click(stage, vec3(0.3, 0.3, 0.0)), [(wall, Some(ivec3(0, 0, 0)))]);
        assert_eq!(click(stage, vec3(-0.5, -0.5, 0.0)), [(ball, None)]);
        assert_eq!(click(stage, vec3(4.5, 0.5, -1.0)), [(wall, Some(ivec3(2, 0, 0)))]);
        stage.set(wall, Pickable::IGNORE);
        assert_eq!(click(stage, vec3(4.5, 0.5, -1.0)), [(far, Some(ivec3(0, 0, 0)))]);
        stage.set(wall, Pickable { should_block_lower: false, is_hoverable: true });
        assert_eq!(click(stage, vec3(4.5, 0.5, -1.0)).len(), 2);
    });
}
