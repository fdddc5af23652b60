//! The generator gives one world for a seed, however it is asked.

use voxcast::formats::vxc::World;
use voxcast::glam::{IVec3, ivec3};
use voxcast::stream::ChunkSource;
use voxcast::terrain::{self, BUILTIN_SEED, Shortcuts, Terrain};
use voxcast::{CellBox, Chunk, Face, Grid, Palette, Ray, Scene, Voxel};

use crate::terrain_version_1::{PLACES, builtin, square};
use crate::{bytes_of, on_threads, only_grid};

#[test]
fn version_1_never_changes() {
    crate::terrain_version_1::check();
}

#[test]
fn chunks_made_singly_and_out_of_order_save_to_the_same_bytes() {
    let (terrain, palette) = builtin();
    for place in PLACES {
        let region = square(place.map(|at| at + 16), 48);
        let together = on_threads(3, || terrain.generate(region));

        let mut other_palette = Palette::new();
        other_palette.reserve(&"core:water".parse().unwrap());
        let other = Terrain::new(BUILTIN_SEED, &mut other_palette);
        let mut positions: Vec<_> = region.cells_to_chunks().cells().collect();
        positions.sort_by_key(|at| crc32fast::hash(at.to_string().as_bytes()));
        let singly: Grid = positions.into_iter().map(|at| (at, other.chunk(at))).collect();

        let bytes = |grid, palette| bytes_of(&World::new(Scene::from_grid(grid, palette)));
        assert!(bytes(together, palette.clone()) == on_threads(1, || bytes(singly, other_palette)), "at {place:?}");
    }
}

#[test]
fn shortcuts_change_nothing_but_coarse_noise_and_that_little() {
    let (terrain, _) = builtin();
    let exact = Shortcuts { skip_by_bounds: false, cache_columns: false, share_noise: false, ..Shortcuts::ALL };
    let fine = Shortcuts { coarse_noise: false, ..Shortcuts::ALL };
    for place in PLACES {
        let with = |shortcuts| terrain.clone().with_shortcuts(shortcuts).generate(square(place, 48));
        let (fast, fine) = (with(Shortcuts::ALL), with(fine));
        assert_eq!(fast, with(exact), "at {place:?}");
        assert!(fast.solid_count().abs_diff(fine.solid_count()) < fast.solid_count() / 100, "at {place:?}");
    }
}

#[test]
fn seeds_differ() {
    let world = |seed| Terrain::new(seed, &mut Palette::new()).generate(square([0, 0], 16));
    let worlds = [0, 1, 1 << 32, u64::MAX].map(world);
    assert!((0..4).all(|a| (0..a).all(|b| worlds[a] != worlds[b])));
}

#[test]
fn the_world_reaches_the_last_coordinate_and_keeps_its_height() {
    let (terrain, _) = builtin();
    for corner in [[i32::MIN; 2], [i32::MAX - 63; 2], [i32::MIN, i32::MAX - 63]] {
        let region = square(corner, 64);
        let grid = terrain.generate(CellBox::new(region.min().with_y(i32::MIN), region.max().with_y(i32::MAX)));
        let bounds = grid.bounds().unwrap();
        assert_eq!((bounds.min(), bounds.max().with_y(0)), (region.min(), region.max().with_y(0)));
        let levels: Vec<_> = (0..64).map(|x| terrain.ground_level(corner[0] + x, corner[1])).collect();
        assert!(levels.windows(2).all(|pair| pair[0].abs_diff(pair[1]) < 12), "{levels:?}");
        assert!(levels.iter().any(|&level| level != levels[0]), "the noise has run out of precision");
    }
    assert!(terrain.chunk(ivec3(0, -1, 0)).is_empty() && terrain.chunk(ivec3(0, 32, 0)).is_empty());
}

#[test]
fn the_built_in_scene_is_sound_and_its_viewpoint_sees_it() {
    let scene = terrain::builtin_scene();
    let (grid, palette) = (only_grid(&scene), scene.palette());
    let bounds = grid.bounds().unwrap();
    assert_eq!(bounds.size().with_y(0), [1024, 0, 1024].into());
    let view = terrain::builtin_viewpoint();
    assert!(grid.cast_ray(Ray::new(view.eye, view.target - view.eye)).unwrap().distance > 100.0);

    let water = Voxel::named(palette, "core:water").unwrap();
    let (mut wet, mut cave_cells) = (0, 0);
    for (position, chunk) in grid.chunks().filter(|(_, chunk)| chunk.as_uniform().is_none()) {
        if position.y * Chunk::SIDE >= Terrain::SEA_LEVEL {
            assert!(chunk.counts().iter().all(|&(voxel, _)| voxel != water));
            continue;
        }
        let cells = CellBox::of_chunk(position).cells().filter(|&cell| chunk.get(cell).is_empty());
        for cell in cells {
            cave_cells += 1;
            assert!(cell.y > 0, "a hole in the floor at {cell}");
            let beside = [Face::NegX, Face::NegZ, Face::PosX, Face::PosZ, Face::PosY].map(|face| cell + face.normal());
            assert!(beside.iter().all(|&other| grid.get(other) != water), "a wall of water at {cell}");
        }
        wet += usize::from(chunk.get(IVec3::splat(15)) == water);
    }
    assert!(wet > 100 && cave_cells > 10_000, "{wet} chunks of sea bed and {cave_cells} cells of cave");
}

#[test]
fn any_seed_has_a_viewpoint_in_open_air() {
    for seed in 0..12 {
        let terrain = Terrain::new(seed, &mut Palette::new());
        let eye = terrain.viewpoint().eye.floor().as_ivec3();
        assert!(terrain.generate(CellBox::new(eye - 16, eye + 16)).is_empty(), "seed {seed}");
    }
}
