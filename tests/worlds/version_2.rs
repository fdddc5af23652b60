//! Saves with states and shapes.

use proptest::prelude::*;
use voxcast::blocks::{BlockShape, Turn, Visibility};
use voxcast::formats::ErrorKind;
use voxcast::formats::vxc::{self, World};
use voxcast::glam::{Quat, Vec3};
use voxcast::{Face, Grid, Palette, Scene, Voxel};

use crate::specification::{Draft, Page, Part};
use crate::{bytes_of, only_grid, seeded};

/// What voxcast wrote of [`sample`] when version 2 was new. Every later voxcast must read it.
const SAVE: &[u8] = include_bytes!("version-2.vxc");

fn section(tag: &[u8; 4], contents: Vec<u8>) -> Vec<u8> {
    bytes![tag.to_vec(), contents.len() as u32, contents]
}

/// The section of shapes, made from the specification alone.
fn shapes() -> Vec<u8> {
    let floats = |floats: &[f32]| floats.iter().flat_map(|float| float.to_le_bytes()).collect::<Vec<_>>();
    let plain_face = bytes![1u8, floats(&[0.0, 0.0, 1.0, 1.0])];
    let red_turned_face = bytes![0b0111u8, floats(&[0.0, 0.25, 0.5, 1.0]), vec![250, 0, 0]];
    let slab = bytes![0u8, floats(&[0.0, 0.0, 0.0, 1.0, 0.5, 1.0]), plain_face.repeat(4), red_turned_face, 0u8];
    let water = bytes![vec![0, 90, 200, 3], floats(&[0.0, 0.0, 0.0, 0.25, 0.5, 1.25])];
    let fluid = bytes![0b110u8, floats(&[0.0, 0.0, 0.0, 1.0, 0.75, 1.0]), water, plain_face.repeat(6)];
    let turn = floats(&[0.0, 0.6, 0.0, 0.8, 0.5, 0.0, 0.25]);
    let leaf = bytes![1u8, floats(&[0.25, 0.0, 0.5, 0.75, 1.0, 0.5]), turn, vec![0; 5], plain_face];
    let shapes = bytes![2u32, 2u32, slab, fluid, 1u32, leaf];
    bytes![shapes, 3u32, bytes![1u32, 1u32, 1u8], bytes![2u32, 0u32, 0u8], bytes![3u32, 2u32, 0u8]]
}

fn sample(sections: &[Vec<u8>]) -> Draft {
    let material = bytes![vec![9, 8, 7, 1], 0f32, 1f32, 0f32, 1f32, 0f32, 1.5f32];
    let blocks = bytes![
        4u32,
        bytes![0u8, "t:log[axis=x]"],
        bytes![1u8, "game:slab[type=bottom,waterlogged=true]", "Slab", material.clone()],
        bytes![1u8, "game:fog", "Fog", material.clone()],
        bytes![3u8, "t:fern", "Fern", material],
    ];
    let chunk =
        bytes![2u8, 3u8, 0x8000_0000u32, 0x8000_0001u32, 0x8000_0002u32, 0x8000_0003u32, vec![0b1110_0100; 1024]];
    Draft {
        version: 2,
        blocks: bytes![sections.len() as u32, sections.concat(), blocks],
        grids: vec![vec![Page { key: [0; 3], present: 1, weight: 1042, contents: chunk }]],
        rest: bytes![1u32, bytes![0u32, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1u32, 1u8], 0u8, 0u8],
        pads: true,
    }
}

fn check_sample(world: &World) {
    let (grid, palette) = (only_grid(&world.scene), world.scene.palette());
    let ids = [0, 1, 2, 3].map(|x| grid.get([x, 9, 9]).as_block().unwrap());
    let names = ids.map(|id| palette.stable_id(id).unwrap().as_str());
    assert_eq!(names, ["t:log[axis=x]", "game:slab[type=bottom,waterlogged=true]", "game:fog", "t:fern"]);
    assert_eq!(ids.map(|id| palette.is_defined(id)), [false, true, true, false]);
    let [_, slab, fog, fern] = ids.map(|id| palette.block(id).unwrap());
    assert_eq!([slab.solid, fog.solid, fern.solid, fog.shape.is_some()], [true, false, false, false]);

    let [slab, fluid] = slab.shape.as_ref().unwrap().elements() else { panic!("two elements") };
    let top = slab.faces[Face::PosY as usize].unwrap();
    assert_eq!((slab.to, slab.faces[Face::PosZ as usize], slab.is_fluid), (Vec3::new(1.0, 0.5, 1.0), None, false));
    assert_eq!((top.uv, top.quarter_turns, top.color), ([0.0, 0.25, 0.5, 1.0], 1, Some([250, 0, 0])));
    let water = fluid.material.unwrap();
    assert_eq!((fluid.is_fluid, fluid.to.y, water.visibility, water.ior), (true, 0.75, Visibility::Translucent, 1.25));
    let [leaf] = fern.shape.as_ref().unwrap().elements() else { panic!("one element") };
    assert_eq!((leaf.rotation, leaf.origin), (Quat::from_xyzw(0.0, 0.6, 0.0, 0.8), Vec3::new(0.5, 0.0, 0.25)));
    assert_eq!((fern.material.color, &*fern.name), ([9, 8, 7], "Fern"));
}

#[test]
fn a_file_made_from_the_specification_reads_and_saves() {
    let world = vxc::read(&sample(&[section(b"SHAP", shapes()), section(b"note", vec![1, 2])]).seal(), Palette::new());
    let world = world.unwrap();
    check_sample(&world);
    check_sample(&vxc::read(&bytes_of(&world), Palette::new()).unwrap());
}

#[test]
fn the_first_save_of_version_2_opens_whole() {
    assert_eq!(SAVE[8], 2);
    check_sample(&vxc::read(SAVE, Palette::new()).unwrap());
}

fn row_of(names: &[&str]) -> World {
    let (mut grid, palette) = (Grid::new(), Palette::builtin());
    for (name, x) in names.iter().zip(0..) {
        grid.set([x, 0, 0], Voxel::named(&palette, name).unwrap());
    }
    World::new(Scene::from_grid(grid, palette))
}

#[test]
fn only_states_and_shapes_need_version_2() {
    let versions = ["core:water", "core:beam", "core:torch"].map(|name| bytes_of(&row_of(&["core:stone", name]))[8]);
    assert_eq!(versions, [1, 2, 2]);
}

#[test]
fn a_catalog_s_shapes_show_without_it_and_lose_nothing_meanwhile() {
    let world = row_of(&["core:plank_stairs[facing=west]", "core:wall_torch[facing=east]", "core:glass_pane"]);
    let bytes = bytes_of(&world);
    let mut bare = vxc::read(&bytes, Palette::new()).unwrap();
    assert_eq!(bytes_of(&bare), bytes);
    let block_at =
        |scene: &Scene, x| scene.palette().block(only_grid(scene).get([x, 0, 0]).as_block().unwrap()).cloned();
    let boxes = |shape: &BlockShape| {
        shape.elements().iter().map(|it| (it.from, it.to, it.rotation, it.material)).collect::<Vec<_>>()
    };
    let mut merged = Scene::new();
    merged.merge(&bare.scene, Default::default());
    for x in 0..3 {
        let [saved, whole] = [&merged, &world.scene].map(|scene| block_at(scene, x).unwrap());
        assert_eq!((saved.material, saved.solid), (whole.material, whole.solid));
        assert_eq!(boxes(&saved.shape.unwrap()), boxes(&whole.shape.unwrap()));
    }
    let stairs = only_grid(&merged).get([0; 3]).as_block().unwrap();
    let turned = merged.palette_mut().turned(stairs, Turn::clockwise(Face::PosY, 1));
    assert_eq!(merged.palette().block(turned).unwrap().shape.as_ref().unwrap().elements()[1].to.z, 0.5);

    bare.scene.palette_mut().apply_packs(&[voxcast::blocks::BlockPack::builtin()]).unwrap();
    assert_eq!(block_at(&bare.scene, 0), block_at(&world.scene, 0));
}

#[test]
fn unknown_sections_that_matter_and_lies_about_shapes_are_refused() {
    let refusal = |sections: &[Vec<u8>]| vxc::read(&sample(sections).seal(), Palette::new()).unwrap_err();
    let error = refusal(&[section(b"SHAP", shapes()), section(b"ZOOM", vec![])]);
    assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains("section ZOOM"), "{error}");
    let check = |at: usize, lie: &[u8], cause: &str| {
        let mut contents = shapes();
        contents[at..][..lie.len()].copy_from_slice(lie);
        let message = refusal(&[section(b"SHAP", contents)]).to_string();
        assert!(message.contains(cause), "{message}");
    };
    let end = shapes().len();
    check(4, &[0xFF; 4], "4294967295 elements");
    check(8, &[0x80], "unknown flags 0x80");
    check(9, &f32::NAN.to_le_bytes(), "shape 1, element 1 reaches NaN");
    check(end - 5, &[7], "shape 7 is used, and there are 2");
    check(end - 18, &[0], "block 0 is given a shape");
    check(end - 18, &[1], "twice");
    assert!(refusal(&[section(b"SHAP", shapes()), section(b"SHAP", shapes())]).to_string().contains("out of order"));
    assert!(refusal(&[]).to_string().contains("t:fern has no shape"));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn mutated_shapes_are_refused_or_save_again_unchanged(
        mutations in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
    ) {
        let mut contents = shapes();
        for (at, byte) in mutations {
            *at.get_mut(&mut contents) = byte;
        }
        if let Ok(world) = vxc::read(&sample(&[section(b"SHAP", contents)]).seal(), Palette::new()) {
            let bytes = bytes_of(&world);
            prop_assert!(bytes_of(&vxc::read(&bytes, Palette::new()).unwrap()) == bytes);
        }
    }
}
