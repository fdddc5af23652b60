//! The CPU's ray caster and box query against trying every voxel.

use std::collections::HashSet;

use voxcast::glam::{DQuat, DVec3, IVec3};
use voxcast::{CellBox, Face, Grid, Ray, Scene, Transform};

use crate::common::Random;
use crate::scenes::{RED, assert_near, boxes, cell, color};

/// The distance to a cell, by clipping the ray between each pair of its faces.
fn distance_to(cell: IVec3, ray: Ray) -> Option<f64> {
    let (a, b) = ((cell.as_dvec3() - ray.origin) / ray.direction, (cell.as_dvec3() + 1.0 - ray.origin) / ray.direction);
    Some(a.min(b).max_element().max(0.0)).filter(|&enter| enter < a.max(b).min_element())
}

#[test]
fn a_ray_finds_the_nearest_of_all_voxels_of_all_objects() {
    let (mut random, mut scene) = (Random(3), Scene::new());
    let voxels: Vec<_> = (0..150).map(|_| (cell(&mut random, 90.0), color(&mut random))).collect();
    let grid = scene.add_grid(voxels.iter().copied().collect());
    let turned =
        Transform { translation: random.point(9.0), rotation: DQuat::from_scaled_axis(random.point(2.0)), scale: 0.7 };
    let objects = [Transform::IDENTITY, turned].map(|transform| (scene.place(grid, transform), transform));
    let mut hits = 0;
    for round in 0..1500 {
        let aim = objects[round % 2].1.to_scene(voxels[round % 150].0.as_dvec3() + 0.5 + random.point(0.7));
        let origin = random.point(150.0);
        let ray = Ray::new(origin, aim - origin);
        let candidates = objects.iter().flat_map(|&(object, transform)| {
            let local = Ray::new(transform.to_grid(origin), transform.to_grid(aim) - transform.to_grid(origin));
            voxels.iter().filter_map(move |&(cell, voxel)| {
                Some((distance_to(cell, local)? * transform.scale, object, cell, voxel))
            })
        });
        let (expected, found) = (candidates.min_by(|a, b| a.0.total_cmp(&b.0)), scene.cast_ray(ray));
        assert_eq!(
            found.map(|hit| (hit.object, hit.cell, hit.voxel)),
            expected.map(|(_, object, cell, voxel)| (object, cell, voxel))
        );
        if let Some((hit, (distance, ..))) = found.zip(expected) {
            hits += 1;
            assert_near(hit.distance, distance, 1e-9);
            let from_center = scene[hit.object].transform.to_grid(ray.at(distance)) - hit.cell.as_dvec3() - 0.5;
            assert_near(from_center.dot(hit.face.normal().as_dvec3()), 0.5, 1e-9);
            assert_eq!(scene.cast_ray(ray.up_to(distance * 0.999)), None);
        }
    }
    assert!(hits > 700, "{hits}");
}

#[test]
fn odd_rays_have_plain_answers() {
    let grid = boxes(&[([0; 3], [0; 3], RED)]);
    let cast = |origin: [f64; 3], direction: [f64; 3]| {
        grid.cast_ray(Ray::new(origin, direction)).map(|hit| (hit.distance, hit.face))
    };
    assert_eq!(cast([0.49, 0.49, -1.0], [-0.0, 0.0, 1.0]), Some((1.0, Face::NegZ)));
    assert_eq!(cast([0.0, 0.0, -1.0], [0.0, -0.0, 1.0]), Some((1.0, Face::NegZ)));
    assert_eq!(cast([1.0, 0.5, -1.0], [0.0, 0.0, 1.0]), None);
    assert_eq!(cast([0.5; 3], [0.0, -1.0, 0.0]), Some((0.0, Face::PosY)));
    assert_eq!(cast([0.5; 3], [0.0; 3]), None);
    assert_eq!(cast([f64::NAN; 3], [1.0; 3]), None);
}

#[test]
fn a_box_overlaps_the_cells_that_it_shares_volume_with() {
    let scene = Scene::from(boxes(&[([-20; 3], [20; 3], RED)]));
    let cells = |scene: &Scene, low: [f64; 3], high: [f64; 3]| -> HashSet<_> {
        scene.overlapping(low.into(), high.into()).map(|(_, cell, _)| cell).collect()
    };
    assert_eq!(
        cells(&scene, [-1.0, 15.5, 20.5], [1.0, 16.5, 30.0]),
        CellBox::new([-1, 15, 20], [0, 16, 20]).cells().collect()
    );
    assert!(cells(&scene, [21.0, 0.0, 0.0], [22.0, 1.0, 1.0]).is_empty(), "touching is not overlapping");

    // A voxel of side 2 turned by 45° is a diamond that reaches √2 along X and Z.
    let mut scene = Scene::new();
    let grid = scene.add_grid(Grid::from_iter([(IVec3::ZERO, RED)]));
    scene.place(
        grid,
        Transform::about_pivot(DVec3::splat(0.5), DVec3::ZERO, DQuat::from_rotation_y(45f64.to_radians()), 2.0),
    );
    for (corner, count) in [([1.4, 0.0, 0.0], 1), ([1.42, 0.0, 0.0], 0), ([0.7, 0.0, 0.7], 1), ([0.72, 0.0, 0.72], 0)] {
        assert_eq!(cells(&scene, corner, [5.0; 3]).len(), count, "{corner:?}");
    }
}

#[test]
fn queries_among_many_objects_follow_moves_and_edits() {
    let mut scene = Scene::new();
    let grid = scene.add_grid(boxes(&[([0; 3], [0; 3], RED)]));
    let row: Vec<_> =
        (0..200).map(|at| scene.place(grid, Transform::from_translation([40.0 * f64::from(at), 0.0, 0.0]))).collect();
    // Enough queries that the later ones use the tree.
    let check = |scene: &Scene, z: f64, expected: &dyn Fn(usize) -> Option<usize>| {
        for at in 0..200 {
            let (point, object) = (DVec3::new(40.0 * at as f64 + 0.5, 0.5, z), expected(at).map(|at| row[at]));
            assert_eq!(scene.cast_ray(Ray::new(point + DVec3::Y * 9.0, DVec3::NEG_Y)).map(|hit| hit.object), object);
            assert_eq!(scene.overlapping(point, point + 0.1).map(|(object, ..)| object).next(), object);
        }
    };
    check(&scene, 0.5, &Some);
    scene[grid].set([0, 0, 100], RED);
    check(&scene, 100.5, &Some);
    scene[row[7]].transform.translation = DVec3::new(4000.0, 0.0, 500.0);
    check(&scene, 500.5, &|at| (at == 100).then_some(7));
}

#[test]
fn a_ray_crosses_a_billion_empty_cells_at_once() {
    let far = IVec3::splat(1_000_000_000);
    let grid = Grid::from_iter([-far, far / 2 + IVec3::X * 3, far].map(|cell| (cell, RED)));
    assert_eq!(
        grid.cast_ray(Ray::new([0.3, 0.4, 0.5], DVec3::ONE)).map(|hit| (hit.cell, hit.face)),
        Some((far, Face::NegX))
    );
    assert_eq!(grid.cast_ray(Ray::new([0.3, 0.4, 0.5], [1.0, 0.9, 1.0])), None);
}
