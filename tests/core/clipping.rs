//! Keeping a box of a scene.

use std::collections::BTreeSet;

use voxcast::glam::{DQuat, DVec3, IVec3};
use voxcast::world::{Cutaway, ObjectId};
use voxcast::{CellBox, Grid, Scene, Transform, Voxel};

use crate::common::Random;

/// Each object's voxels whose middles lie in the box.
fn voxels_in(scene: &Scene, cells: CellBox) -> BTreeSet<(ObjectId, [i32; 3], Voxel)> {
    let mut voxels = BTreeSet::new();
    for (id, object) in scene.objects() {
        let is_inside = |cell: IVec3| cells.contains(object.to_scene(cell.as_dvec3() + 0.5).floor().as_ivec3());
        voxels.extend(scene[object.grid].solid_cells().filter(|it| is_inside(it.0)).map(|it| (id, it.0.into(), it.1)));
    }
    voxels
}

#[test]
fn a_cutaway_holds_just_the_voxels_in_its_box_through_edits_and_moves() {
    let (mut random, mut scene, mut cutaway) = (Random(5), Scene::new(), Cutaway::default());
    let cell = |random: &mut Random, reach| random.point(reach).as_ivec3();
    let grids = [(); 2].map(|()| scene.add_grid(Grid::new()));
    let objects = [0, 1, 1, 1].map(|grid| scene.place(grids[grid], Transform::IDENTITY));
    let mut cells = CellBox::ALL;
    for step in 0..60 {
        match random.below(4) {
            0 => {
                cells = CellBox::new(
                    cell(&mut random, 40.0).min([-2; 3].into()),
                    cell(&mut random, 40.0).max([2; 3].into()),
                )
            }
            1 => {
                let object = &mut scene[objects[random.below(4) as usize]];
                let angle = [std::f64::consts::FRAC_PI_2, random.between(0.0, 6.0)][random.below(2) as usize];
                object.transform =
                    Transform::about_pivot(DVec3::ZERO, random.point(9.0), DQuat::from_rotation_y(angle), 1.5);
                object.stretch = DVec3::new(-1.0, 0.7, 1.0);
            }
            _ => {
                let (corner, voxel) =
                    (cell(&mut random, 20.0), [Voxel::color([step; 3]), Voxel::EMPTY][step as usize % 3 / 2]);
                scene[grids[random.below(2) as usize]].fill(CellBox::new(corner, corner + 6), voxel).unwrap();
            }
        }
        assert!(voxels_in(cutaway.follow(&scene, cells), CellBox::ALL) == voxels_in(&scene, cells), "step {step}");
    }
    let expected = voxels_in(&scene, cells);
    assert!(!expected.is_empty() && expected != voxels_in(&scene, CellBox::ALL));
    scene.clip(cells);
    assert!(voxels_in(&scene, CellBox::ALL) == expected);
}
