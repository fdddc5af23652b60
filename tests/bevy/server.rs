//! An app that draws nothing, as on a server: rays, clones and systems.

use bevy::asset::AssetPlugin;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use voxcast::bevy::{PlacedVoxels, VoxcastPlugin, VoxelHit, VoxelModel, VoxelObject, VoxelPalette, Voxels};
use voxcast::{CellBox, Material, Scene, Voxel, formats};

use crate::stage::{RED, block};

pub fn server() -> App {
    server_with(default())
}

pub fn server_with(assets: AssetPlugin) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, assets, TransformPlugin, VoxcastPlugin));
    app
}

fn down_at(x: f32) -> Ray3d {
    Ray3d::new(vec3(x, 50.0, 0.5), Dir3::NEG_Y)
}

/// What a ray from above meets.
pub fn hit_at(app: &mut App, x: f32) -> Option<VoxelHit> {
    app.world_mut().run_system_once(move |voxels: Voxels| voxels.cast_ray(down_at(x))).unwrap()
}

pub fn height_at(app: &mut App, x: f32) -> Option<f32> {
    hit_at(app, x).map(|hit| hit.point.y.round())
}

pub fn dig_at(app: &mut App, x: f32) {
    let hit = hit_at(app, x).unwrap();
    let dig = move |mut voxels: Voxels| voxels.edit(hit.model, |grid| grid.set(hit.cell, Voxel::EMPTY));
    app.world_mut().run_system_once(dig).unwrap().unwrap();
}

fn spawn_cube(app: &mut App) -> Entity {
    let model = app.world_mut().add_asset::<VoxelModel>(block(IVec3::splat(2), Voxel::color(RED)));
    app.world_mut().spawn(VoxelObject(model)).id()
}

#[test]
fn rays_hit_what_is_visible_with_no_renderer() {
    let app = &mut server();
    let cube = spawn_cube(app);
    let parent =
        app.world_mut().spawn((Transform::from_xyz(0.0, 1.0, 0.0), Visibility::Inherited)).add_child(cube).id();
    for (entity, visibility, height) in [
        (parent, Visibility::Inherited, Some(3.0)),
        (parent, Visibility::Hidden, None),
        (cube, Visibility::Visible, Some(3.0)),
    ] {
        app.world_mut().entity_mut(entity).insert(visibility);
        app.update();
        assert_eq!(height_at(app, 0.5), height, "{visibility:?}");
    }
}

#[test]
fn rays_share_a_system_with_writes_to_the_palette_and_to_windows() {
    fn light_up(
        placed: PlacedVoxels,
        mut models: ResMut<Assets<VoxelModel>>,
        mut palette: ResMut<VoxelPalette>,
        _: Query<&mut Window>,
    ) -> Voxel {
        let hit = placed.cast_ray_where(&models, &palette, down_at(0.5), 100.0, |_| true).unwrap();
        let glow = Voxel::with_material(&mut palette, Material::emissive(RED, 2.0));
        models.get_mut(hit.model).unwrap().set(hit.cell, glow);
        glow
    }
    type Both<'w, 's> = ParamSet<'w, 's, (Voxels<'static, 'static>, ResMut<'static, VoxelPalette>)>;

    let app = &mut server();
    spawn_cube(app);
    app.update();
    let glow = app.world_mut().run_system_once(light_up).unwrap();
    let in_turn = |mut both: Both| both.p0().cast_ray(down_at(0.5)).unwrap().voxel;
    assert_eq!(app.world_mut().run_system_once(in_turn).unwrap(), glow);
}

#[test]
fn a_clone_of_a_saved_scene_is_edited_alone() {
    let folder = tempfile::tempdir().unwrap();
    let mut scene = Scene::new();
    let grid = scene.add_grid(block(IVec3::splat(2), Voxel::color(RED)));
    scene.place(grid, voxcast::Transform::from_translation([10.0, 0.0, 0.0]));
    formats::save(folder.path().join("moved.vxc"), &scene).unwrap();

    let file_path = folder.path().display().to_string();
    let app = &mut server_with(AssetPlugin { file_path, watch_for_changes_override: Some(false), ..default() });
    let original: Handle<VoxelModel> = app.world().load_asset("moved.vxc");
    app.world_mut().spawn(VoxelObject(original.clone()));
    while hit_at(app, 10.5).is_none() {
        assert!(!app.world().resource::<AssetServer>().load_state(&original).is_failed());
        app.update();
    }
    let spawn_clone = |app: &mut App, x| {
        let mut models = app.world_mut().resource_mut::<Assets<VoxelModel>>();
        let clone = models.get(&original).unwrap().clone();
        let clone = models.add(clone);
        app.world_mut().spawn((VoxelObject(clone.clone()), Transform::from_xyz(x, 0.0, 0.0)));
        clone
    };
    let clone = spawn_clone(app, 100.0);
    app.update();
    dig_at(app, 110.5);
    assert_eq!([10.5, 110.5].map(|x| height_at(app, x)), [Some(2.0), Some(1.0)]);

    // The original is dug in the frame in which it is cloned.
    spawn_clone(app, 200.0);
    dig_at(app, 9.5);
    app.update();
    assert_eq!([9.5, 109.5, 209.5].map(|x| height_at(app, x)), [Some(1.0), Some(2.0), Some(2.0)]);

    let part = hit_at(app, 110.5).unwrap().model;
    app.world_mut().resource_mut::<Assets<VoxelModel>>().get_mut(part).unwrap().set([0, 7, 0], Voxel::color(RED));
    app.update();
    let bounds = [original, clone].map(|model| app.world().resource::<Assets<VoxelModel>>().get(&model)?.bounds());
    assert_eq!(bounds, [1, 7].map(|top| Some(CellBox::new([8, -2, -2], [11, top, 1]))));
}
