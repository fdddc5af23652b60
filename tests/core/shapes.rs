//! Shapes on the GPU: against the f64 caster, and in light with known answers.

use std::sync::Arc;

use voxcast::blocks::{Atlas, Block, BlockShape, Element, ElementFace, Turn, Visibility};
use voxcast::glam::{DQuat, DVec3, IVec3};
use voxcast::render::{CpuRenderer, Picture};
use voxcast::{Camera, CellBox, Face, Frame, Material, Mode, Palette, Scene, Transform, Voxel};

use crate::common::{Random, render, upload};
use crate::scenes::{WHITE, assert_near, boxes, from_above, linear, mean_light, measuring_frame};
use crate::shape_queries::{heap, random_element};
use crate::truth::Tally;

/// lavapipe compiles a shader again for a picture of another shape.
const SIZE: [u32; 2] = [32, 32];
const FLOOR: ([i32; 3], [i32; 3], Voxel) = ([-9, -1, -9], [8, -1, 8], WHITE);

#[test]
fn random_shapes_agree_with_the_cpu_on_block_face_and_depth() {
    let mut tally = Tally::default();
    for seed in 1..=3 {
        let mut random = Random(seed);
        let mut scene = heap(&mut random, Palette::new(), |random| {
            let mut element = random_element(random);
            element.faces.iter_mut().for_each(|face| _ = face.take_if(|_| random.below(12) == 0));
            element
        });
        let rotation = DQuat::from_scaled_axis(random.point(2.0));
        scene.place(scene.first_grid().unwrap(), Transform { translation: DVec3::X * 10.0, rotation, scale: 0.7 });
        let headless = upload(&scene);
        for reach in [3.0, 3.0, 4.0, 15.0] {
            tally.compare(&headless, &scene, Camera::looking_at(random.point(reach), random.point(3.0)), SIZE);
        }
        let telescope = Camera::looking_at(random.point(1.0).normalize() * 900.0, [0.0; 3]).perspective(0.5);
        Tally::default().compare(&headless, &scene, telescope, SIZE);
    }
    tally.finish();
}

/// All frames have one sun, since lavapipe compiles a shader again for each.
fn frame_of(camera: Camera, sky: f32, sun: f32) -> Frame {
    let mut frame = measuring_frame(camera, sky, sun);
    frame.lighting.sun.direction = DVec3::new(0.0, 0.8, 0.6);
    frame.bounces = 1;
    frame
}

/// Tile 0 is white, and its left half is a hole. The others are random.
fn textured_palette() -> Palette {
    let mut random = Random(9);
    let grate = (0..16).flat_map(|texel| [255, 255, 255, if texel % 4 < 2 { 0 } else { 255 }]).collect();
    let noise = std::iter::repeat_with(|| (0..64).map(|_| random.below(256) as u8).collect::<Vec<_>>());
    let tiles: Vec<_> = [grate].into_iter().chain(noise.take(5)).map(|tile| (tile, Visibility::Cutout)).collect();
    let mut palette = Palette::new();
    palette.set_atlas(Some(Arc::new(Atlas::from_rgba8(4, &tiles).unwrap())));
    palette
}

fn cutout() -> Material {
    let mut material = Material::matte([255; 3]);
    material.visibility = Visibility::Cutout;
    material
}

/// Its surface stops half of the light, and bends none.
fn water() -> Material {
    let mut material = Material::glass([255, 188, 0]);
    (material.opacity, material.absorption, material.ior) = (0.5, 0.4, 1.0);
    material
}

fn define(palette: &mut Palette, id: &str, shape: BlockShape) -> Voxel {
    Voxel::block(palette.define(&id.parse().unwrap(), Block::new("", Material::matte([255; 3])).with_shape(shape)))
}

#[test]
fn textures_holes_and_glass_on_random_shapes_agree_with_the_cpu() {
    let (mut random, mut differences, mut pixels) = (Random(4), 0, 0);
    let scene = heap(&mut random, textured_palette(), |random| {
        let mut element = random_element(random);
        element.material = [None, Some(cutout()), Some(cutout()), Some(water())][random.below(4) as usize];
        for face in element.faces.iter_mut().flatten() {
            face.tile = Some(random.below(8)).filter(|&tile| tile < 6);
            face.color = (random.below(3) == 0).then(|| [255, 128, random.below(256) as u8]);
            face.quarter_turns = random.below(4) as u8;
            if random.below(2) == 0 {
                face.uv = [face.uv[2], face.uv[1], face.uv[0], face.uv[3]];
            }
        }
        element
    });
    let (headless, cpu) = (upload(&scene), CpuRenderer::new(&scene));
    for _ in 0..8 {
        let camera = Camera::looking_at(random.point(1.0).normalize() * 8.0, random.point(2.0)).perspective(6.0);
        let frame = Frame::new(camera).with_mode(Mode::Albedo);
        let found = headless.render(&frame, SIZE).unwrap();
        let compare = |truth: &Picture| {
            for (index, (color, depth)) in truth.color.iter().zip(&truth.depth).enumerate() {
                let is_near = (found.depth[index] - depth).abs() < 1e-4 || found.depth[index] == *depth;
                let is_alike = (0..4).all(|channel| found.color[index][channel].abs_diff(color[channel]) <= 2);
                differences += usize::from(!(is_near && is_alike));
                pixels += usize::from(depth.is_finite());
            }
            Ok(())
        };
        cpu.render_bands(&frame, SIZE.into(), |_| {}, compare).unwrap();
    }
    // The GPU blends mips on faces that it sees edge on, and the CPU does not.
    assert!(pixels > 6000 && differences * 500 < pixels, "{differences} of {pixels} pixels differ");
}

#[test]
fn no_light_leaks_between_shapes_and_the_cubes_that_they_touch() {
    let (mut palette, right) = (textured_palette(), Turn::clockwise(Face::PosY, 1));
    let mut grid = boxes(&[([-3, -1, -3], [3, -1, 3], WHITE)]);
    let roof = define(&mut palette, "t:roof", BlockShape::slab());
    grid.fill(CellBox::new([-2, 3, -2], [2, 3, 2]), roof).unwrap();
    // Each wall is cubes and thin boards in turn. Walls meet each other, and the roof, only along edges.
    let mut turn = Turn::NONE;
    for side in 0..4 {
        let board = define(&mut palette, &format!("t:board{side}"), BlockShape::panel().turned(turn));
        let stairs = define(&mut palette, &format!("t:stairs{side}"), BlockShape::stairs().turned(turn));
        let [across, outward] = [Face::PosX, Face::NegZ].map(|face| turn.face(face).normal());
        for (along, y) in (-2..=2).flat_map(|along| (0..3).map(move |y| (along, y))) {
            grid.set(outward * 3 + across * along + IVec3::Y * y, if (along + y) % 2 == 0 { board } else { WHITE });
        }
        grid.set(outward * 2, stairs);
        turn = turn.then(right);
    }
    for (mode, sky) in [(Mode::Lit, 0.0), (Mode::Path, 1000.0)] {
        let headless = upload(&Scene::from_grid(grid.clone(), palette.clone()));
        let camera = Camera::looking_at([0.5, 2.5, 0.5], [0.5, 0.0, 0.5]).orthographic(4.5);
        let picture = headless.render(&frame_of(camera, sky, 1000.0).with_mode(mode).with_samples(16), SIZE).unwrap();
        assert!(picture.color == vec![[0, 0, 0, 255]; 32 * 32], "{mode:?}");
        assert!(picture.depth.iter().all(|depth| (1.4..2.6).contains(depth)), "the floor and the stairs are seen");
    }
}

#[test]
fn shadows_have_the_outlines_holes_and_tints_of_their_shapes() {
    let (mut palette, mut grid) = (textured_palette(), boxes(&[FLOOR]));
    let mut grate = Element::new([0.0, 0.75, 0.0], [1.0, 0.75, 1.0]).made_of(cutout());
    grate.faces.iter_mut().flatten().for_each(|face| face.tile = Some(0));
    let pool = BlockShape::new([Element::new([0.0, 0.25, 0.0], [1.0, 0.5, 1.0]).made_of(water())]).unwrap();
    let film = BlockShape::new([Element::new([0.0, 0.5, 0.0], [1.0, 0.5, 1.0]).made_of(water())]).unwrap();
    let shapes = [BlockShape::pane(&[Face::NegZ, Face::PosZ]), BlockShape::new([grate]).unwrap(), pool, film];
    for (shape, x) in shapes.into_iter().zip(-2..) {
        grid.fill(CellBox::new([x, 5, -9], [x, 5, 8]), define(&mut palette, &format!("t:{x}"), shape)).unwrap();
    }
    let headless = upload(&Scene::from_grid(grid, palette));
    let tinted = 0.5 * linear(188).powf(0.4 * 0.25 / 0.8);
    let camera = Camera::looking_at([0.0625, 2.0, 0.5], [0.0625, 0.0, 0.5]).orthographic(3.9);
    let frame = frame_of(camera, 0.0, 1.0);
    let strip = headless.render(&frame, SIZE).unwrap();
    for (x, share) in [(1, 1.0), (3, 0.0), (6, 1.0), (10, 1.0), (14, 0.0), (20, tinted), (28, 0.5)] {
        assert_near(linear(strip.color_at(x, 16)[1]), 0.8 * share, 0.015);
    }
}

#[test]
fn water_round_a_shape_is_one_body_with_the_water_beside_it() {
    let mut palette = textured_palette();
    let [still, falling] = ["t:water[level=0]", "t:water[level=8]"]
        .map(|id| palette.define(&id.parse().unwrap(), Block::new("", water())));
    let post = define(&mut palette, "t:post", BlockShape::fence(&[]).in_fluid(water(), 1.0, ElementFace::default()));
    let shallow = BlockShape::fence(&[]).in_fluid(water(), 0.75, ElementFace::default());
    let column = [Voxel::block(still), post, Voxel::block(falling), post, define(&mut palette, "t:top", shallow)];
    let grid = column.into_iter().zip(0..).map(|(voxel, y)| (IVec3::Y * y, voxel)).collect();
    let headless = upload(&Scene::from_grid(grid, palette));
    let seen = |x| {
        let frame = frame_of(from_above(x, 0.5, 0.1), 0.8, 0.0);
        let picture = headless.render(&frame, SIZE).unwrap();
        (mean_light(&picture.color, 1) / 0.8, picture.depth[0])
    };
    // One surface shows half of its own colour, and half of the sky through 4.75 cells.
    let (light, depth) = seen(0.2);
    assert_near(light, 0.5 * linear(188) + 0.5 * linear(188).powf(0.4 * 4.75), 0.01);
    assert_eq!((depth, seen(0.5).1), (195.25, 195.0));
}

#[test]
fn a_small_flame_lights_the_floor_by_its_form_factor_with_little_noise() {
    // The second floor is in the flame's own cell.
    for (y, emission) in [(2, 200.0), (0, 8.0)] {
        let (mut palette, mut grid) = (textured_palette(), boxes(&[FLOOR]));
        let flame = Element::in_sixteenths([2.0, 8.0, 6.0], [6.0, 11.0, 10.0]);
        let flame = BlockShape::new([flame.made_of(Material::emissive([255; 3], emission))]).unwrap();
        grid.set([0, y, 0], define(&mut palette, "t:flame", flame));
        let ratio = 0.125 / (f64::from(y) + 0.5);
        let slope = ratio / ratio.hypot(1.0);
        let expected = f64::from(emission) * 4.0 * slope * slope.atan() / std::f64::consts::PI;
        for mode in [Mode::Path, Mode::Live] {
            let headless = upload(&Scene::from_grid(grid.clone(), palette.clone()));
            let camera = Camera::looking_at([0.25, 0.3, 0.5], [0.25, 0.0, 0.5]).orthographic(0.01);
            let frame = frame_of(camera, 0.0, 0.0).with_mode(mode).with_samples(16);
            let picture = headless.render(&frame, SIZE).unwrap();
            assert_near(mean_light(&picture.color, 0), expected, 0.05 * expected);
            picture.color.iter().for_each(|color| assert_near(linear(color[0]), expected, 0.25 * expected));
        }
    }
}

#[test]
fn a_step_darkens_its_corner_as_a_cube_does_and_a_carpet_darkens_nothing() {
    let strip = |shape: Option<BlockShape>, z: f64| {
        let (mut palette, mut grid) = (textured_palette(), boxes(&[FLOOR]));
        let block = shape.map_or(WHITE, |shape| define(&mut palette, "t:row", shape));
        grid.fill(CellBox::new([-9, 0, 0], [8, 0, 0]), block).unwrap();
        let picture = render(&Scene::from_grid(grid, palette), &frame_of(from_above(0.3, z, 0.5), 0.8, 0.0), SIZE);
        (0..32).map(|y| linear(picture.color_at(16, y)[0])).collect::<Vec<_>>()
    };
    let beside_cube = strip(None, 1.25);
    assert!(beside_cube.is_sorted() && beside_cube[0] < 0.6 && beside_cube[31] > 0.78, "{beside_cube:?}");
    for shaded in [strip(Some(BlockShape::slab()), 1.25), strip(Some(BlockShape::stairs()), 0.75)] {
        shaded.iter().zip(&beside_cube).for_each(|(&found, &expected)| assert_near(found, expected, 0.01));
    }
    for z in [0.75, 1.25] {
        strip(Some(BlockShape::layer(0.0625)), z).into_iter().for_each(|light| assert_near(light, 0.8, 0.01));
    }
}
