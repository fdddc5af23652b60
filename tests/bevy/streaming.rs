//! An endless world that follows the camera.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use voxcast::bevy::{VoxelModel, VoxelPalette, VoxelStream};
use voxcast::formats::LoadOptions;
use voxcast::minecraft::MinecraftWorld;
use voxcast::stream::{ChunkSource, Settings, Streamer};
use voxcast::{CellBox, Chunk, Grid, Voxel};

use crate::build::anvil;
use crate::picture::{Picture, is_mostly};
use crate::stage::{BLUE, GREEN, RED, Stage, play};

/// A floor with its top at zero: green near the origin, and red from x = 5,000 on.
pub struct Floor;

impl ChunkSource for Floor {
    fn chunk(&self, position: IVec3) -> Chunk {
        let mut grid = Grid::new();
        if position.y == -1 {
            let color = if position.x * 16 < 5000 { GREEN } else { RED };
            grid.fill(CellBox::of_chunk(position), Voxel::color(color)).unwrap();
        }
        grid.remove_chunk(position).unwrap_or_default()
    }

    fn layers(&self) -> std::ops::RangeInclusive<i32> {
        -1..=0
    }
}

#[test]
fn chunks_follow_the_camera_and_edits_outlast_eviction_and_saving() {
    play(|stage| {
        // Half-size voxels, so the stream must take the camera into its own coordinates.
        let half = Transform::from_scale(Vec3::splat(0.5));
        let (world, model) = stage.spawn_grid(Grid::new(), half);
        let (camera, settings) = (stage.camera, Settings::new().view_distance(128));
        stage.set(world, VoxelStream::new(Streamer::new(Floor, settings), camera));
        let visit = |stage: &mut Stage, x: f32| -> Picture {
            stage.set(camera, Transform::from_xyz(x + 0.25, 3.0, 0.25).looking_to(Vec3::NEG_Y, Vec3::X));
            stage.run_until(|stage| stage.world().get::<VoxelStream>(world).unwrap().status().is_settled);
            stage.picture()
        };
        let is_loaded = |stage: &Stage| {
            !stage.world().resource::<Assets<VoxelModel>>().get(&model).unwrap().get([5, -1, 5]).is_empty()
        };

        assert!(is_mostly(1)(visit(stage, 0.0).center()) && is_loaded(stage));
        stage
            .world_mut()
            .resource_mut::<Assets<VoxelModel>>()
            .get_mut(&model)
            .unwrap()
            .set([0, -1, 0], Voxel::color(BLUE));
        let edited = stage.picture();
        assert!(is_mostly(2)(edited.center()));
        assert!(is_mostly(0)(visit(stage, 3000.0).center()) && !is_loaded(stage));
        visit(stage, 0.0).assert_matches(&edited, 0.0, "after eviction");

        let id = model.id();
        let snapshot =
            move |stream: Single<&VoxelStream>, mut models: ResMut<Assets<VoxelModel>>, palette: Res<VoxelPalette>| {
                stream.snapshot(&mut models.get_mut(id).unwrap(), &palette)
            };
        let saved = stage.world_mut().run_system_once(snapshot).unwrap();
        assert_eq!(saved.scene.grids().map(|(_, grid)| grid.chunk_count()).sum::<usize>(), 1);
        let resumed = Streamer::resume(saved, Floor, settings).unwrap();
        let fresh = stage.world_mut().add_asset::<VoxelModel>(Grid::new());
        stage.set(world, (voxcast::bevy::VoxelObject(fresh), VoxelStream::new(resumed.streamer, camera)));
        visit(stage, 0.0).assert_matches(&edited, 0.0, "after resuming");
    });
}

#[test]
fn a_minecraft_world_streams_with_its_own_blocks() {
    play(|stage| {
        let folder = tempfile::tempdir().unwrap();
        let floor = |[_, y, _]: [i32; 3]| if y == 0 { ("minecraft:lime_wool", 35, 5) } else { anvil::AIR };
        let column = anvil::compressed(2, &anvil::Column::new(anvil::Layout::Containers, [0, 0], &floor).to_nbt());
        let region = folder.path().join("r.0.0.mca");
        std::fs::write(&region, anvil::region([([0, 0], column)])).unwrap();
        let source = MinecraftWorld::open(&region, &LoadOptions::new()).unwrap().with_cache(None);
        let ((world, _), camera) = (stage.spawn_grid(Grid::new(), Transform::IDENTITY), stage.camera);
        stage.set(world, VoxelStream::new(Streamer::new(source, Settings::new().view_distance(64)), camera));
        stage.set(camera, Transform::from_xyz(8.0, 6.0, 8.0).looking_to(Vec3::NEG_Y, Vec3::X));
        stage.run_until(|stage| stage.world().get::<VoxelStream>(world).unwrap().status().is_settled);
        assert!(is_mostly(1)(stage.picture().center()));
    });
}
