//! Saving and then loading gives the same world, whatever has become of the catalog.

use std::collections::BTreeMap;
use std::io::Cursor;

use proptest::prelude::*;
use voxcast::blocks::Block;
use voxcast::formats::vxc::{self, Generator, Reader, World};
use voxcast::glam::{DQuat, DVec3, IVec3, ivec3};
use voxcast::{CellBox, Chunk, Grid, Material, Palette, Scene, Transform, Voxel};

use crate::{apply_catalog, bytes_of, catalog, on_threads, only_grid, seeded};

const STONE: &str = r#"id: "t:stone", color: (9, 9, 9)"#;
const WOOD: &str = r#"id: "t:wood", color: (90, 50, 9)"#;
const CLAY: &str = r#"id: "t:clay", color: (200, 90, 50)"#;
const TIMBER: &str = r#"id: "t:timber", former_ids: ["t:wood"], color: (90, 50, 9)"#;

/// What a voxel means, whichever palette it is read with.
#[derive(Clone, Debug, PartialEq)]
enum Meaning {
    Named(String),
    Plain(Option<Material>),
}

fn meaning(voxel: Voxel, palette: &Palette) -> Meaning {
    match voxel.as_block().and_then(|id| palette.stable_id(id)) {
        Some(id) => Meaning::Named(id.to_string()),
        None => Meaning::Plain(voxel.material(palette)),
    }
}

type Cells = BTreeMap<[i32; 3], Meaning>;

/// An object, with the index of its grid.
type Placement = (usize, Transform, bool, u32);

fn contents(scene: &Scene) -> (Vec<Cells>, Vec<Placement>) {
    let cells =
        |grid: &Grid| grid.solid_cells().map(|(at, voxel)| (at.into(), meaning(voxel, scene.palette()))).collect();
    let index_of = |grid| scene.grids().position(|(id, _)| id == grid).unwrap();
    let objects = scene.objects().map(|(_, it)| (index_of(it.grid), it.transform, it.visible, it.layers));
    (scene.grids().map(|(_, grid)| cells(grid)).collect(), objects.collect())
}

/// A chunk of `kinds` voxels in runs of `run`, which between them reach every coding and index width.
fn patterned(voxels: &[Voxel], kinds: u32, run: u32, salt: u32) -> Chunk {
    Chunk::from_fn(|cell| {
        let step = (cell.x + 16 * cell.z + 256 * cell.y) as u32 / run;
        let kind = ((step + salt).wrapping_mul(2_654_435_761) >> 9) % kinds + salt % 7;
        voxels.get(kind as usize).copied().unwrap_or(Voxel::color([kind as u8, (kind >> 8) as u8, 0]))
    })
}

fn any_world() -> impl Strategy<Value = World> {
    let (first, last) = Grid::CHUNK_POSITIONS.into_inner();
    let coordinate = prop_oneof![8 => -5..5, 1 => Just(first), 1 => Just(last)];
    let kinds = prop::sample::select(vec![1, 2, 3, 4, 5, 16, 17, 256, 257, 3000]);
    let chunk = (prop::array::uniform3(coordinate), kinds, prop::sample::select(vec![1, 5, 300, 3000]), 0..1000u32);
    let grids = prop::collection::vec(prop::collection::vec(chunk, 0..5), 0..3);
    let objects = prop::collection::vec((0..3usize, -1e9..1e9, 0.1..9.0, any::<bool>(), any::<u32>()), 0..4);
    let generator = prop::option::of((".*", any::<u32>(), any::<u64>(), any::<Vec<u8>>()));
    (grids, objects, generator).prop_map(|(grids, objects, generator)| {
        let mut palette = catalog(&[STONE, WOOD, CLAY]);
        let mut voxels = ["t:wood", "t:stone", "t:clay"].map(|id| Voxel::named(&palette, id).unwrap()).to_vec();
        let materials = [Material::glass([1, 2, 3]), Material::metal([4, 5, 6], 0.3), Material::emissive([7; 3], 5.0)];
        voxels.extend(materials.map(|material| Voxel::with_material(&mut palette, material)));
        voxels.insert(2, Voxel::EMPTY);

        let mut scene = Scene::with_palette(palette);
        let chunk = |(at, kinds, run, salt)| (IVec3::from_array(at), patterned(&voxels, kinds, run, salt));
        let ids: Vec<_> = grids.into_iter().map(|grid| scene.add_grid(grid.into_iter().map(chunk).collect())).collect();
        for (grid, place, scale, visible, layers) in objects.into_iter().filter(|object| object.0 < ids.len()) {
            let translation = DVec3::new(place, -place / 3.0, scale);
            let id = scene.place(ids[grid], Transform { translation, rotation: DQuat::from_rotation_y(place), scale });
            (scene[id].visible, scene[id].layers) = (visible, layers);
        }
        let mut world = World::new(scene);
        world.generator = generator.map(|(name, version, seed, settings)| {
            let mut generator = Generator::new(name, version, seed);
            generator.settings = settings;
            generator
        });
        world
    })
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_world_survives_any_order_of_the_catalog(world in any_world(), order in Just([STONE, WOOD, CLAY]).prop_shuffle()) {
        let bytes = bytes_of(&world);
        let loaded = vxc::read(&bytes, catalog(&order)).unwrap();
        prop_assert!(contents(&loaded.scene) == contents(&world.scene));
        prop_assert_eq!(&loaded.generator, &world.generator);
        prop_assert!(loaded.endless.is_none());
        prop_assert!(on_threads(3, || bytes_of(&loaded)) == bytes);
    }

    #[test]
    fn a_renamed_block_is_found_by_its_former_id(world in any_world()) {
        let loaded = vxc::read(&bytes_of(&world), catalog(&[CLAY, TIMBER, STONE])).unwrap();
        let mut expected = contents(&world.scene);
        let wood = expected.0.iter_mut().flat_map(Cells::values_mut).filter(|it| **it == Meaning::Named("t:wood".into()));
        wood.for_each(|wood| *wood = Meaning::Named("t:timber".into()));
        prop_assert!(contents(&loaded.scene) == expected);
        // Saved again, it no longer needs the former id.
        prop_assert!(contents(&vxc::read(&bytes_of(&loaded), Palette::new()).unwrap().scene) == expected);
    }

    #[test]
    fn a_missing_block_outlasts_saving_again(world in any_world()) {
        let without_wood = vxc::read(&bytes_of(&world), catalog(&[CLAY, STONE])).unwrap();
        let palette = without_wood.scene.palette();
        if let Some(wood) = Voxel::named(palette, "t:wood") {
            prop_assert_eq!(wood.material(palette), Some(Palette::PLACEHOLDER));
        }
        let restored = vxc::read(&bytes_of(&without_wood), catalog(&[WOOD, CLAY, STONE])).unwrap();
        prop_assert!(contents(&restored.scene) == contents(&world.scene));
    }

    #[test]
    fn chunks_are_read_one_by_one(world in any_world()) {
        let reader = Reader::new(Cursor::new(bytes_of(&world)), world.scene.palette().clone()).unwrap();
        prop_assert_eq!(reader.grid_count(), world.scene.grids().len());
        for (index, (_, grid)) in world.scene.grids().enumerate() {
            prop_assert_eq!(reader.positions(index).count(), grid.chunk_count());
            for position in reader.positions(index).flat_map(|at| [at, at ^ IVec3::X, at ^ IVec3::splat(4)]) {
                prop_assert_eq!(reader.chunk(index, position).unwrap(), grid.chunk(position).cloned());
            }
            let part = CellBox::new([-3, -9, -2], [2, 1, 9]);
            let expected: Grid = grid.chunks_in(part).map(|(at, chunk)| (at, chunk.clone())).collect();
            prop_assert_eq!(Grid::from_iter(reader.chunks_in(index, part).unwrap()), expected);
        }
    }
}

fn row_of(voxels: &[Voxel], palette: Palette) -> World {
    World::new(Scene::from_grid((0..).map(|x| ivec3(x, 0, 0)).zip(voxels.iter().copied()).collect(), palette))
}

fn color_at(world: &World, x: i32) -> [u8; 3] {
    only_grid(&world.scene).get([x, 0, 0]).material(world.scene.palette()).unwrap().color
}

#[test]
fn a_block_defined_without_a_catalog_keeps_its_look() {
    let mut palette = catalog(&[STONE]);
    let wool = palette.define(&"game:wool".parse().unwrap(), Block::new("Wool", Material::matte([200, 9, 9])));
    let bytes = bytes_of(&row_of(&[Voxel::block(wool), Voxel::named(&palette, "t:stone").unwrap()], palette));

    let bare = vxc::read(&bytes, Palette::new()).unwrap();
    assert_eq!([color_at(&bare, 0), color_at(&bare, 1)], [[200, 9, 9], Palette::PLACEHOLDER.color]);

    let covered = vxc::read(&bytes, catalog(&[r#"id: "game:wool", color: (1, 2, 3)"#])).unwrap();
    assert_eq!(color_at(&covered, 0), [1, 2, 3], "a catalog wins");
    assert!(bytes_of(&covered) == bytes, "the covered definition is saved again");
}

#[test]
fn two_ids_of_one_renamed_block_are_saved_as_one() {
    let mut palette = catalog(&[WOOD]);
    let wood = Voxel::named(&palette, "t:wood").unwrap();
    apply_catalog(&mut palette, &[TIMBER]);
    let timber = Voxel::named(&palette, "t:timber").unwrap();
    assert_ne!(wood, timber);
    let both = |first, second| {
        Scene::from_grid(
            [(IVec3::ZERO, Chunk::from_fn(|at| if at.x < 5 { first } else { second }))].into_iter().collect(),
            palette.clone(),
        )
    };
    assert!(bytes_of(&World::new(both(wood, timber))) == bytes_of(&World::new(both(timber, timber))));
}

#[test]
fn a_world_that_compresses_to_nearly_nothing_is_no_bomb() {
    let chunk = patterned(&[], 3000, 1, 0);
    let grid: Grid = CellBox::new([0, 0, 0], [3, 3, 3]).cells().map(|at| (at, chunk.clone())).collect();
    let stripes = Chunk::from_fn(|at| Voxel::color([at.y as u8, 0, 0]));
    let striped: Grid = CellBox::new([0, 0, 0], [7, 3, 3]).cells().map(|at| (at, stripes.clone())).collect();
    for grid in [grid, striped] {
        let bytes = bytes_of(&World::new(Scene::from(grid.clone())));
        assert!(grid.cpu_bytes() < 160 * bytes.len() as u64);
        assert_eq!(only_grid(&vxc::read(&bytes, Palette::new()).unwrap().scene), &grid);
    }
}

/// This file is never written again. Every later voxcast must read it.
#[test]
fn the_version_1_file_still_opens() {
    let world = vxc::read(include_bytes!("version-1.vxc"), catalog(&[CLAY, STONE])).unwrap();
    crate::specification::check_sample(&world);
}
