//! Writing `.glb` and `.obj`.

use std::collections::BTreeSet;
use std::fs;

use serde_json::json;
use voxcast::blocks::{Atlas, Block, BlockShape, BlockTexture, Element, ElementFace, Visibility};
use voxcast::formats::vxc::World;
use voxcast::formats::{self, Format};
use voxcast::glam::{DQuat, DVec3, IVec3, Quat};
use voxcast::{Camera, CellBox, Face, Frame, Grid, Material, Mode, Palette, Ray, Scene, Transform, Voxel};

use super::exported::{Exported, faults_of_glb};
use super::{at, load};
use crate::common::{self, Random};
use crate::parts::{house, open};
use crate::{Dice, assert_warned, materials};

const RED: Voxel = Voxel::color([200, 30, 30]);
const NAMES: [&str; 2] = ["out.glb", "My Model.OBJ"];

/// The mesh, and the warnings.
fn export_world(name: &str, world: &World) -> (Exported, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let format = Format::for_output(&path).unwrap();
    let warnings = formats::save_world(&path, format, world).unwrap();
    assert_eq!(formats::losses(format, world).unwrap(), warnings);
    (Exported::open(&path), warnings)
}

/// As a GLB and as an OBJ, which must lose nothing.
fn export(scene: &Scene) -> [Exported; 2] {
    NAMES.map(|name| {
        let (mesh, warnings) = export_world(name, &World::new(scene.clone()));
        assert_eq!(warnings, [""; 0]);
        mesh
    })
}

fn filled(low: [i32; 3], high: [i32; 3], voxel: Voxel) -> Grid {
    let mut grid = Grid::new();
    grid.fill(CellBox::new(low, high), voxel).unwrap();
    grid
}

/// Cells round the origin, where eight chunks meet. Each is empty or one of `kinds`.
fn jumble(seed: u64, kinds: &[Voxel]) -> Grid {
    let mut dice = Dice(seed);
    let cells = CellBox::new([-3; 3], [2; 3]).cells();
    cells.filter_map(|cell| Some((cell, *kinds.get(dice.below(kinds.len() * 3 / 2))?))).collect()
}

fn named(palette: &Palette, names: &str) -> Vec<Voxel> {
    names.split(' ').map(|name| Voxel::named(palette, &format!("core:{name}")).unwrap()).collect()
}

#[test]
fn a_box_of_many_chunks_is_twelve_triangles() {
    for mesh in export(&filled([-20, -17, -16], [39, 32, 31], RED).into()) {
        assert_eq!((mesh.triangles.len(), mesh.volume()), (12, 60.0 * 50.0 * 48.0));
        let (_, distance, texel) = mesh.hit(DVec3::new(0.3, 99.0, 0.6), DVec3::NEG_Y).unwrap();
        assert_eq!((distance, texel), (99.0 - 33.0, [200, 30, 30, 255]));
    }
}

#[test]
fn the_volume_is_the_count_of_cubes_and_no_hidden_face_is_left() {
    let mut palette = Palette::builtin();
    let mut opaque = named(&palette, "stone lamp");
    opaque.extend([RED, Voxel::color([1, 2, 3]), Voxel::with_material(&mut palette, Material::metal([9; 3], 0.2))]);
    let mixed = [named(&palette, "glass water leaves"), opaque.clone()].concat();
    for seed in 0..2 {
        let grid = jumble(seed, &opaque);
        let in_front = grid.solid_cells().flat_map(|(cell, _)| Face::ALL.map(|side| grid.get(cell + side.normal())));
        let open_faces = in_front.filter(|voxel| voxel.is_empty()).count();
        for mesh in export(&Scene::from_grid(grid.clone(), palette.clone())) {
            assert_eq!((mesh.volume(), mesh.area()), (grid.solid_count() as f64, open_faces as f64));
        }
        let grid = jumble(seed, &mixed);
        for mesh in export(&Scene::from_grid(grid.clone(), palette.clone())) {
            assert_eq!(mesh.volume(), grid.solid_count() as f64);
        }
    }
}

fn with_shapes(shapes: impl IntoIterator<Item = BlockShape>) -> (Palette, Vec<Voxel>) {
    let mut palette = Palette::new();
    let define = |(shape, number)| {
        let block = Block::new("", Material::matte([99; 3])).with_shape(shape);
        Voxel::block(palette.define(&format!("test:shape{number}").parse().unwrap(), block))
    };
    let voxels = shapes.into_iter().zip(0..).map(define).collect();
    (palette, voxels)
}

#[test]
fn shapes_stay_closed_and_lie_where_rays_meet_them() {
    // The last is a square turned by 45°, whose corners the walls cut off, so that it leaves an octagon.
    let turned = Element::new([0.0, -1.0, 0.0], [1.0, 2.0, 1.0]).rotated(
        [0.5; 3],
        Quat::from_rotation_y(45_f32.to_radians()),
        false,
    );
    let crossed = [Element::new([0.0, 0.0, 0.25], [1.0, 0.5, 0.75]), Element::new([0.25, 0.0, 0.0], [0.75, 0.5, 1.0])];
    let shapes = [BlockShape::cube(), BlockShape::slab(), BlockShape::stairs()];
    let (palette, voxels) = with_shapes(
        shapes.into_iter().chain([&crossed[..], &[turned]].map(|it| BlockShape::new(it.to_vec()).unwrap())),
    );
    let shares = [1.0, 0.5, 0.75, 0.375, 2.0 * (2_f64.sqrt() - 1.0)];
    let grid = jumble(5, &voxels);
    let volume: f64 =
        grid.solid_cells().map(|(_, voxel)| shares[voxels.iter().position(|&it| it == voxel).unwrap()]).sum();
    let (scene, mut random) = (Scene::from_grid(grid, palette), Random(3));
    for mesh in export(&scene) {
        assert!((mesh.volume() - volume).abs() < 1e-3, "{} for {volume}", mesh.volume());
        for _ in 0..60 {
            let origin = random.point(1.0).normalize() * 9.0;
            let ray = Ray::new(origin, random.point(2.0) - origin);
            let (found, truth) =
                (mesh.hit(origin, ray.direction).map(|hit| hit.1), scene.cast_ray(ray).map(|hit| hit.distance));
            assert!((found.unwrap_or(99.0) - truth.unwrap_or(99.0)).abs() < 1e-3, "{found:?} for {truth:?}");
        }
    }
}

#[test]
fn a_floor_of_textured_slabs_merges_as_cubes_do() {
    let palette = Palette::builtin();
    for mesh in
        export(&Scene::from_grid(filled([-9, 0, -9], [20, 0, 20], named(&palette, "plank_slab")[0]), palette.clone()))
    {
        assert_eq!((mesh.triangles.len(), mesh.volume()), (12, 450.0));
    }
}

#[test]
fn an_overlay_and_the_sides_of_a_plane_do_not_coincide() {
    let mut overlay = Element::new([0.0; 3], [1.0; 3]);
    overlay.faces = Face::ALL.map(|side| (side == Face::PosY).then(ElementFace::default));
    let overlay = overlay.made_of(Material::matte([0, 200, 0]));
    let shapes =
        [vec![Element::new([0.0; 3], [1.0; 3]), overlay], vec![Element::new([0.0, 0.5, 0.0], [1.0, 0.5, 1.0])]];
    let (palette, voxels) = with_shapes(shapes.map(|elements| BlockShape::new(elements).unwrap()));
    for mesh in
        export(&Scene::from_grid(Grid::from_iter([(IVec3::ZERO, voxels[0]), (IVec3::X * 2, voxels[1])]), palette))
    {
        let (_, distance, texel) = mesh.hit(DVec3::new(0.3, 2.0, 0.6), DVec3::NEG_Y).unwrap();
        assert!((0.99..1.0).contains(&distance) && texel == [0, 200, 0, 255], "{distance} {texel:?}");
        for side in [DVec3::Y, DVec3::NEG_Y] {
            assert!((0.99..1.0).contains(&mesh.hit(DVec3::new(2.3, 0.5, 0.6) + side, -side).unwrap().1));
        }
    }
}

#[test]
fn textures_lie_as_the_renderer_draws_them() {
    const PIXELS: u32 = 40;
    let tile = |number: u8| {
        (Vec::from_iter((0..4).flat_map(|at| [at * 60, number * 40, 255 - at * 50, 255])), Visibility::Opaque)
    };
    let mut palette = Palette::new();
    palette.add_tiles(&Atlas::from_rgba8(2, &[0, 1, 2, 3, 4, 5].map(tile)).unwrap()).unwrap();
    let mut squeezed = Element::new([0.0; 3], [1.0, 0.5, 1.0]);
    for face in squeezed.faces.iter_mut().flatten() {
        face.uv = [0.75, 0.0, 0.0, 1.0];
        face.quarter_turns = 1;
    }
    let tilted = Element::new([0.1; 3], [0.9; 3]).rotated([0.5; 3], Quat::from_rotation_x(0.2), false);
    let shapes = [None, Some(BlockShape::stairs()), BlockShape::new([squeezed]).ok(), BlockShape::new([tilted]).ok()];
    let mut grid = Grid::new();
    for (shape, row) in shapes.into_iter().zip(0..) {
        let mut block = Block::new("", Material::matte([99; 3]));
        block.texture = Some(BlockTexture::new([0, 1, 2, 3, 4, 5]));
        block.texture.iter_mut().for_each(|texture| texture.tint = [255, 255, 255 - 40 * row as u8]);
        block.shape = shape;
        let voxel = Voxel::block(palette.define(&format!("test:row{row}").parse().unwrap(), block));
        grid.fill(CellBox::new([-2, row - 2, -1], [1, row - 2, 1]), voxel).unwrap();
    }
    let scene = Scene::from_grid(grid, palette);
    let (meshes, headless) = (export(&scene), common::upload(&scene));
    for (mesh, eye) in meshes.iter().zip([DVec3::new(3.1, 3.3, 3.7), DVec3::new(-3.2, -3.4, -3.6)]) {
        let mut frame = Frame::new(Camera::looking_at(eye, DVec3::ZERO));
        frame.mode = Mode::Albedo;
        let picture = headless.render(&frame, [PIXELS; 2]).unwrap();
        let (mut shown, mut differing) = (0, 0);
        for [x, y] in (0..PIXELS * PIXELS).step_by(3).map(|at| [at % PIXELS, at / PIXELS]) {
            let ray = frame.camera.rays([PIXELS; 2].into()).through_pixel([x, y].into());
            let Some((.., texel)) = mesh.hit(ray.origin, ray.direction) else { continue };
            shown += 1;
            differing += usize::from((0..3).any(|at| picture.color_at(x, y)[at].abs_diff(texel[at]) > 2));
        }
        // A ray may graze the edge of a texel.
        assert!(shown > 200 && differing <= 2, "{differing} of {shown} pixels differ");
    }
}

fn materials_scene() -> Scene {
    let mut palette = Palette::new();
    let kinds = [
        Material::matte([1, 2, 3]),
        Material::metal([250, 200, 50], 0.25),
        Material::emissive([255, 100, 0], 8.0),
        Material::glass([255; 3]),
    ];
    let voxels = kinds.map(|material| Voxel::with_material(&mut palette, material));
    Scene::from_grid((0..4).map(|x| (IVec3::X * 2 * x, voxels[x as usize])).collect(), palette)
}

#[test]
fn materials_are_written_as_gltf_defines_them() {
    let [glb, _] = export(&materials_scene());
    let material = |x: f64| {
        let name = &glb.hit(DVec3::new(x + 0.3, 2.0, 0.6), DVec3::NEG_Y).unwrap().0.material;
        glb.json["materials"].as_array().unwrap().iter().find(|material| material["name"] == **name).unwrap()
    };
    let pbr = |x| {
        ["metallicFactor", "roughnessFactor"].map(|name| material(x)["pbrMetallicRoughness"][name].as_f64().unwrap())
    };
    assert_eq!([0.0, 2.0, 6.0].map(pbr), [[0.0, 1.0], [1.0, 0.25], [0.0, 0.0]]);
    assert_eq!(material(4.0)["extensions"]["KHR_materials_emissive_strength"], json!({ "emissiveStrength": 8.0 }));
    assert_eq!(material(4.0)["emissiveTexture"], material(4.0)["pbrMetallicRoughness"]["baseColorTexture"]);
    assert_eq!([0.0, 6.0].map(|x| material(x)["alphaMode"].as_str()), [None, Some("BLEND")]);
}

#[test]
fn an_exported_mesh_opens_as_the_voxels_that_it_came_from() {
    let (folder, scene) = (tempfile::tempdir().unwrap(), materials_scene());
    let look = |(cell, it): (_, Material)| {
        (cell, it.color, it.visibility, it.metal, it.roughness, it.emission, (it.opacity * 100.0).round())
    };
    for path in NAMES.map(|name| folder.path().join(name)) {
        formats::save(&path, &scene).unwrap();
        let back = load(path, at(7));
        assert_eq!(back.warnings, [""; 0]);
        assert_eq!(
            Vec::from_iter(materials(&back.scene).into_iter().map(look)),
            Vec::from_iter(materials(&scene).into_iter().map(look))
        );
    }
}

#[test]
fn parts_keep_their_names_tree_places_and_shared_models() {
    let world = open(&house());
    let [(glb, warnings), (obj, obj_warnings)] = NAMES.map(|name| export_world(name, &world));
    let parts = |mesh: &Exported| BTreeSet::from_iter(mesh.triangles.iter().map(|it| it.part.clone()));
    assert_eq!(parts(&glb), ["/walls", "/door", "/chairs/chair"].map(String::from).into());
    assert_eq!(parts(&obj), ["/walls", "/door", "/chair"].map(String::from).into());
    assert_eq!(glb.json["meshes"].as_array().unwrap().len(), 3);
    for words in ["hidden objects were left out: 1", "layers were left out: 3", "cameras", "only frame 0 of 7"] {
        assert_warned(&warnings, words);
    }
    assert_warned(&obj_warnings, "named groups were dissolved: 1");

    let flat = formats::flatten(&world.scene).unwrap();
    for mesh in [glb, obj] {
        assert_eq!(mesh.volume(), flat.solid_count() as f64);
        for triangle in &mesh.triangles {
            let behind = triangle.corners.iter().sum::<DVec3>() / 3.0 - triangle.normal / 2.0;
            assert!(!flat.get(behind.floor().as_ivec3()).is_empty(), "{behind} in {}", triangle.part);
        }
    }
}

#[test]
fn a_name_cannot_break_out_of_its_line() {
    let mut world = open(&house());
    let document = world.document.as_mut().unwrap();
    let door = document.find("door").unwrap();
    document[door].name = "tür\nf 1 1 1 \"\\".into();
    let [glb, obj] = NAMES.map(|name| export_world(name, &world).0);
    assert!(glb.triangles.iter().any(|it| it.part == "/tür\nf 1 1 1 \"\\"));
    assert!(obj.triangles.iter().any(|it| it.part == "/tür_f 1 1 1 __"));
}

/// A small grid a billion cells out, and a copy of another that is turned, stretched and mirrored.
fn placed_objects() -> Scene {
    let mut scene = Scene::from(filled([1_000_000_001, 0, 0], [1_000_000_003, 0, 0], RED));
    let grid = scene.add_grid(filled([0; 3], [1; 3], RED));
    let place = Transform::about_pivot(DVec3::ZERO, DVec3::new(1e9, 50.0, 0.0), DQuat::from_rotation_z(0.4), 2.0);
    let object = scene.place(grid, place);
    scene[object].stretch = DVec3::new(-1.0, 0.5, 3.0);
    scene
}

#[test]
fn objects_keep_their_placement_however_far_out() {
    for mesh in export(&placed_objects()) {
        assert!((mesh.volume() - (3.0 + 8.0 * 8.0 * 1.5)).abs() < 1e-3, "{}", mesh.volume());
        assert_eq!(mesh.hit(DVec3::new(1e9, 0.3, 0.6), DVec3::X).unwrap().1, 1.0);
    }
}

#[test]
fn khronos_validator_finds_no_fault() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), open(&house()));
    let palette = Palette::builtin();
    let blocks = Vec::from_iter(palette.blocks().map(|(id, _)| Voxel::block(id)));
    let all_blocks = CellBox::new([0; 3], [9; 3]).cells().zip(blocks).collect();
    for scene in [Scene::from_grid(all_blocks, palette), materials_scene(), placed_objects()] {
        world.scene.merge(&scene, Transform::IDENTITY);
    }
    let path = folder.path().join("out.glb");
    for world in [World::new(Scene::new()), world] {
        formats::save_world(&path, Format::Glb, &world).unwrap();
        assert_eq!(faults_of_glb(&path), [""; 0]);
    }
    let mut spoilt = fs::read(&path).unwrap();
    let at = spoilt.windows(4).position(|word| word == b"VEC2").unwrap();
    spoilt[at + 3] = b'4';
    fs::write(&path, spoilt).unwrap();
    assert!(!faults_of_glb(&path).is_empty(), "the validator passes anything");
}

#[test]
fn an_obj_whose_materials_cannot_be_written_leaves_the_old_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.obj");
    fs::write(&path, "old").unwrap();
    fs::write(folder.path().join("out-textures"), "no folder").unwrap();
    let error = formats::save(&path, &materials_scene()).unwrap_err().to_string();
    assert!(error.contains("out.obj: \"out-textures/colors-"), "{error}");
    assert_eq!(fs::read(path).unwrap(), b"old");
}

#[test]
fn an_obj_replaces_its_own_library_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("theirs.mtl"), "newmtl precious").unwrap();
    for (name, color) in [("ours.obj", 1), ("ours.obj", 2), ("theirs.obj", 3)] {
        formats::save(path(name), &filled([0; 3], [0; 3], Voxel::color([color; 3])).into()).unwrap();
        assert_eq!(Exported::open(&path(name)).hit(DVec3::new(0.3, 2.0, 0.6), DVec3::NEG_Y).unwrap().2[0], color);
    }
    assert!(fs::read(path("theirs.mtl")).unwrap() == b"newmtl precious" && !path("ours.voxcast.mtl").exists());
}
