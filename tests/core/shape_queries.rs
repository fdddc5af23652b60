//! Rays, boxes and turns on the CPU, among blocks with shapes.

use voxcast::blocks::{Block, BlockShape, Element, ElementFace, Turn};
use voxcast::glam::{DVec3, IVec3, Quat, Vec3};
use voxcast::{CellBox, Face, Grid, Material, Palette, Ray, Scene, Voxel};

use crate::common::Random;

/// A box or a plane, on the lattice of sixteenths or off it. Some are turned, and some reach out of the cell.
pub fn random_element(random: &mut Random) -> Element {
    let is_free = random.below(3) == 0;
    let mut corner = || match is_free {
        true => (random.point(0.6) + 0.5).as_vec3(),
        false => Vec3::from([(); 3].map(|()| (random.below(23) as f32 - 3.0).clamp(0.0, 16.0) / 16.0)),
    };
    let (one, other) = (corner(), corner());
    let (from, mut to) = (one.min(other), one.max(other));
    if random.below(5) == 0 {
        let axis = random.below(3) as usize;
        to[axis] = from[axis];
    }
    let element = Element::new(from, to);
    let rotation = Quat::from_axis_angle(Vec3::AXES[random.below(3) as usize], random.between(-3.0, 3.0) as f32);
    match random.below(3) {
        0 => element.rotated((random.point(0.3) + 0.5).as_vec3(), rotation, random.below(2) == 0),
        _ => element,
    }
}

/// A heap of blocks in a box from −4 to 3, in the states that quarter turns make of some random shapes.
pub fn heap(random: &mut Random, mut palette: Palette, mut element: impl FnMut(&mut Random) -> Element) -> Scene {
    let mut voxels = vec![Voxel::color([90, 200, 10])];
    for number in 0..24 {
        let shape = BlockShape::new((0..=number % 5).map(|_| element(random)).collect::<Vec<_>>()).unwrap();
        let block = Block::new("", Material::matte([number * 10, 80, 200])).with_shape(shape);
        let id = palette.define(&format!("t:{number}[facing=north,half=bottom]").parse().unwrap(), block);
        let turns = [Turn::NONE, Turn::clockwise(Face::PosY, number.into()), Turn::mirror(Face::PosY)];
        voxels.extend(turns.map(|turn| Voxel::block(palette.turned(id, turn))));
    }
    let pick = |cell| Some((cell, *voxels.get(random.below(2 * voxels.len() as u32) as usize)?));
    Scene::from_grid(CellBox::new([-4; 3], [3; 3]).cells().filter_map(pick).collect(), palette)
}

/// Whether a point is in a cube, or in a box of its cell's shape.
fn is_inside(scene: &Scene, point: DVec3) -> bool {
    let voxel = scene[scene.first_grid().unwrap()].get(point.floor().as_ivec3());
    let Some(id) = voxel.as_block() else { return !voxel.is_empty() };
    scene.palette().block(id).unwrap().shape.as_ref().unwrap().elements().iter().any(|it| {
        let in_box = it.rotation.inverse() * ((point - point.floor()).as_vec3() - it.origin) + it.origin;
        in_box.cmpge(it.from).all() && in_box.cmple(it.to).all()
    })
}

fn heap_of_thick_boxes(random: &mut Random) -> Scene {
    heap(random, Palette::new(), |random| {
        std::iter::repeat_with(|| random_element(random)).find(|it| (it.to - it.from).min_element() > 0.1).unwrap()
    })
}

#[test]
fn a_ray_stops_where_it_first_enters_a_box_of_a_shape() {
    let mut random = Random(1);
    let scene = heap_of_thick_boxes(&mut random);
    let mut on_shapes = 0;
    for _ in 0..400 {
        let ray = Ray::new(random.point(4.0), random.point(1.0)).up_to(3.0);
        let hit = scene.cast_ray(ray);
        let clear = hit.map_or(3.0, |hit| hit.distance) - 1e-3;
        let steps = (0..).map(|step| f64::from(step) * 0.01).take_while(|&distance| distance < clear);
        assert!(!steps.map(|distance| ray.at(distance)).any(|point| is_inside(&scene, point)), "{ray:?} {hit:?}");
        let Some(hit) = hit else { continue };
        assert!(is_inside(&scene, ray.at(hit.distance) - hit.normal * 2e-6), "{ray:?} {hit:?}");
        assert!(hit.normal.dot(ray.direction) < 0.0, "{ray:?} {hit:?}");
        on_shapes += usize::from(hit.element.is_some());
    }
    assert!(on_shapes > 80, "{on_shapes}");
}

#[test]
fn a_small_box_overlaps_a_shape_where_a_point_is_inside_it() {
    let mut random = Random(2);
    let scene = heap_of_thick_boxes(&mut random);
    let mut inside = 0;
    for point in std::iter::repeat_with(|| random.point(4.0)).take(3000) {
        assert_eq!(scene.overlapping(point - 1e-6, point + 1e-6).count() == 1, is_inside(&scene, point), "{point}");
        inside += usize::from(is_inside(&scene, point));
    }
    assert!(inside > 100, "{inside}");
}

#[test]
fn queries_pass_the_water_round_a_slab_and_tell_flowers_from_solids() {
    let (mut palette, mut grid) = (Palette::builtin(), Grid::new());
    let shape = BlockShape::slab().in_fluid(Material::glass([0, 90, 200]), 1.0, ElementFace::default());
    let slab = palette.define(&"t:slab".parse().unwrap(), Block::new("", Material::matte([9; 3])).with_shape(shape));
    grid.set([0, 0, 0], Voxel::block(slab));
    grid.set([1, 0, 0], Voxel::named(&palette, "core:flower").unwrap());
    let scene = Scene::from_grid(grid, palette);
    let hit = scene.cast_ray(Ray::new([0.5, 3.0, 0.5], DVec3::NEG_Y)).unwrap();
    assert_eq!((hit.distance, hit.face), (2.5, Face::PosY));
    let met = |floor: f64| {
        let found = scene.overlapping(DVec3::new(0.2, floor, 0.2), DVec3::new(1.8, 2.0, 0.8));
        found.map(|(_, cell, voxel)| (cell.x, voxel.is_solid(scene.palette()))).collect::<Vec<_>>()
    };
    assert_eq!((met(0.5), met(0.49)), (vec![(1, false)], vec![(0, true), (1, false)]));
}

#[test]
fn a_turned_grid_looks_the_same_to_a_ray_that_is_turned_with_it() {
    let (mut random, mut palette) = (Random(3), Palette::builtin());
    let states: Vec<_> = palette.blocks().map(|(id, _)| Voxel::block(id)).collect();
    let cells = CellBox::new([-3, -2, 12], [2, 3, 17]).cells();
    let grid: Grid = cells.filter_map(|cell| Some((cell, *states.get(random.below(400) as usize)?))).collect();
    let right = Turn::clockwise(Face::PosY, 1);
    for turn in [right, right.then(right), Turn::mirror(Face::PosX), right.then(Turn::mirror(Face::PosZ))] {
        let (mut pasted, offset) = (Grid::new(), IVec3::new(5, -20, 3));
        pasted.paste_turned(&grid, turn, offset, &mut palette).unwrap();
        let [x, y, z] = [Face::PosX, Face::PosY, Face::PosZ].map(|face| turn.face(face).normal().as_dvec3());
        let turned = |vector: DVec3| x * vector.x + y * vector.y + z * vector.z;
        let mut hits = 0;
        for _ in 0..300 {
            let ray = Ray::new(random.point(3.0) + DVec3::Z * 15.0, random.point(1.0));
            let turned_ray = Ray::new(turned(ray.origin) + offset.as_dvec3(), turned(ray.direction));
            let [before, after] = [(&grid, ray), (&pasted, turned_ray)]
                .map(|(grid, ray)| grid.cast_ray_at_blocks(ray, &palette, |_| true).map_or(-1.0, |hit| hit.distance));
            assert!((before - after).abs() < 1e-4, "{turn:?} {ray:?}: {before}, then {after}");
            hits += usize::from(before > 0.0);
        }
        assert!(hits > 80, "{hits}");
        assert!(grid.turned(turn, &mut palette).turned(turn.inverse(), &mut palette) == grid);
    }
    assert_eq!(palette.blocks().len(), states.len());
}
