//! Boxes among entities, loose pieces, and queries after things have moved.

use bevy::ecs::system::RunSystemOnce;
use bevy::math::bounding::Aabb3d;
use bevy::prelude::*;
use voxcast::bevy::{VoxelModel, VoxelObject, VoxelPalette, Voxels};
use voxcast::world::Support;
use voxcast::{CellBox, Grid, Voxel};

use crate::server::{height_at, server};
use crate::stage::{GREY, block};

pub fn spawn_grid(app: &mut App, grid: Grid, transform: Transform) -> (Entity, Handle<VoxelModel>) {
    let model = app.world_mut().add_asset::<VoxelModel>(grid);
    (app.world_mut().spawn((VoxelObject(model.clone()), transform)).id(), model)
}

pub fn built_in(app: &App, id: &str) -> Voxel {
    Voxel::named(app.world().resource::<VoxelPalette>(), id).unwrap()
}

#[test]
fn a_box_climbs_a_slab_passes_a_flower_and_slides_along_a_turned_wall() {
    let app = &mut server();
    let mut floor = block(ivec3(32, 1, 32), Voxel::color(GREY));
    floor.fill(CellBox::new([2, 1, -20], [20, 1, 20]), built_in(app, "core:plank_slab")).unwrap();
    floor.set([1, 1, 0], built_in(app, "core:flower"));
    let (floor, _) = spawn_grid(app, floor, Transform::from_xyz(0.0, -1.0, 0.0));
    let slanted = Transform::from_xyz(10.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(std::f32::consts::FRAC_PI_4));
    let (wall, _) = spawn_grid(app, block(ivec3(1, 4, 12), Voxel::color(GREY)), slanted);
    app.update();

    let body = |x: f32| Aabb3d::new(vec3(x, 0.901, 0.5), vec3(0.3, 0.9, 0.3));
    let mut sweep = |motion, step| {
        app.world_mut().run_system_once(move |voxels: Voxels| voxels.sweep(body(0.0), motion, step)).unwrap()
    };
    assert!(sweep(vec3(4.0, -0.1, 0.0), 0.0).motion().abs_diff_eq(Vec3::X * 1.7, 0.01));
    let climbed = sweep(vec3(4.0, -0.1, 0.0), 0.6);
    assert!(climbed.motion().abs_diff_eq(vec3(4.0, 0.5, 0.0), 0.01) && climbed.is_grounded(), "{climbed:?}");
    let slid = sweep(vec3(12.0, -0.1, 0.0), 0.6);
    // The wall's near face is where x − z = 10 − √2, and the box's corner leads its middle by 0.6 in that.
    let end = slid.motion() + Vec3::Z * 0.5;
    assert!((end.x - end.z - (9.4 - 2f32.sqrt())).abs() < 0.01 && end.z > 1.5, "{slid:?}");
    assert!(slid.contacts().any(|(voxel, push)| voxel.entity == wall && push.x < -0.7 && push.z > 0.7));

    let overlapping = app.world_mut().run_system_once(move |voxels: Voxels| voxels.overlapping(body(1.8))).unwrap();
    let mut cells = Vec::from_iter(overlapping.iter().map(|it| (it.entity, it.cell.x)));
    cells.sort();
    assert_eq!(cells, [(floor, 1), (floor, 2)]);
}

#[test]
fn a_piece_that_is_cut_loose_spawns_where_it_was() {
    let app = &mut server();
    let mut gallows = block(ivec3(8, 1, 8), Voxel::color(GREY));
    gallows.fill(CellBox::new([0, 1, 0], [0, 6, 0]), Voxel::color(GREY)).unwrap();
    gallows.fill(CellBox::new([0, 7, 0], [4, 7, 0]), Voxel::color(GREY)).unwrap();
    let mirrored = Transform::from_xyz(3.0, 1.0, 0.0).with_scale(vec3(-2.0, 3.0, 1.0));
    let (entity, model) = spawn_grid(app, gallows, mirrored);
    app.update();
    let skyline = |app: &mut App| [3.5, 2.5, -6.5, -7.5].map(|x| height_at(app, x));
    assert_eq!(skyline(app), [4.0, 25.0, 25.0, 4.0].map(Some));

    let cut = move |mut voxels: Voxels| {
        voxels.edit(&model, |grid| grid.set([0, 3, 0], Voxel::EMPTY));
        voxels.break_off(entity, &model, CellBox::at(ivec3(0, 3, 0)), Support::new())
    };
    let pieces = app.world_mut().run_system_once(cut).unwrap();
    assert_eq!((pieces.len(), skyline(app)), (1, [4.0, 10.0, 4.0, 4.0].map(Some)));
    app.world_mut().spawn_batch(pieces);
    app.update();
    assert_eq!(skyline(app), [4.0, 25.0, 25.0, 4.0].map(Some));
}

/// There are enough objects for the tree to be used.
#[test]
fn rays_find_objects_that_have_just_moved_grown_or_gone() {
    let app = &mut server();
    let cube = || block(IVec3::ONE, Voxel::color(GREY));
    let place = |index: u16| Transform::from_xyz(4.0 * f32::from(index), f32::from(index % 7), 0.0);
    let objects = Vec::from_iter((0..300).map(|index| spawn_grid(app, cube(), place(index))));
    let assert_heights = |app: &mut App, expected: &[(f32, Option<f32>)]| {
        // The tree is built only when queries keep coming.
        for &(x, height) in expected.iter().cycle().take(60) {
            assert_eq!(height_at(app, x), height, "at {x}");
        }
    };
    app.update();
    assert_heights(app, &[(40.5, Some(4.0)), (42.0, None), (-20.0, None)]);

    app.world_mut().entity_mut(objects[10].0).insert(Transform::from_xyz(-20.0, 9.0, 0.0));
    app.world_mut().despawn(objects[11].0);
    app.update();
    assert_heights(app, &[(40.5, None), (44.5, None), (-20.0, Some(10.0))]);

    let mut models = app.world_mut().resource_mut::<Assets<VoxelModel>>();
    models.get_mut(&objects[0].1).unwrap().set([-50, 2, 0], Voxel::color(GREY));
    assert_heights(app, &[(-49.5, Some(3.0))]);
}
