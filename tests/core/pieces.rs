//! Loose pieces against a search that goes cell by cell.

use std::collections::BTreeSet;

use voxcast::glam::{DQuat, DVec3, IVec3, UVec3};
use voxcast::world::Support;
use voxcast::{CellBox, Face, Grid, Palette, Ray, Scene, Transform, Voxel};

use crate::common::Random;
use crate::scenes::{RED, boxes, cell, color};

type Cells = BTreeSet<[i32; 3]>;

fn cells_of(grid: &Grid) -> Cells {
    grid.solid_cells().map(|(cell, _)| cell.into()).collect()
}

fn bodies(mut left: Cells) -> Vec<Cells> {
    let mut bodies = Vec::new();
    while let Some(first) = left.pop_first() {
        let (mut body, mut waiting) = (Cells::new(), vec![first]);
        while let Some(cell) = waiting.pop() {
            body.insert(cell);
            let neighbours = Face::ALL.map(|face| (IVec3::from(cell) + face.normal()).to_array());
            waiting.extend(neighbours.into_iter().filter(|next| left.remove(next)));
        }
        bodies.push(body);
    }
    bodies
}

#[test]
fn the_loose_pieces_are_the_small_unanchored_bodies_at_the_edit() {
    let (mut random, palette, mut found) = (Random(5), Palette::new(), 0);
    for _ in 0..30 {
        let mut grid = Grid::new();
        for _ in 0..120 {
            let (start, mut size) = (cell(&mut random, 18.0), cell(&mut random, 2.0));
            size[random.below(3) as usize] *= 12;
            grid.fill(CellBox::new(start, start + size), color(&mut random)).unwrap();
        }
        let edited = CellBox::new(cell(&mut random, 20.0), cell(&mut random, 20.0));
        grid.carve(CellBox::new(edited.min(), edited.max().with_y(edited.min().y))).unwrap();
        let (anchor, most) = (CellBox::new([-30, -30, -30], [30, -17, 3]), 20 << random.below(8));
        let touches = |body: &Cells, cells: CellBox| body.iter().any(|&cell| cells.contains(cell.into()));
        let is_loose =
            |body: &Cells| touches(body, edited.grown(UVec3::ONE)) && !touches(body, anchor) && body.len() <= most;
        let expected: BTreeSet<_> = bodies(cells_of(&grid)).into_iter().filter(is_loose).collect();

        let before = grid.clone();
        let pieces = grid.break_off(edited, &palette, Support::new().anchor(anchor).max_voxels(most as u64));
        assert_eq!(pieces.iter().map(cells_of).collect::<BTreeSet<_>>(), expected);
        assert_eq!(grid.solid_count() + pieces.iter().map(Grid::solid_count).sum::<u64>(), before.solid_count());
        pieces.iter().for_each(|piece| grid.paste(piece, IVec3::ZERO).unwrap());
        assert_eq!(grid, before);
        found += pieces.len();
    }
    assert!(found > 100, "{found}");
}

#[test]
fn water_holds_nothing_up_and_with_no_support_the_largest_body_stays() {
    let palette = Palette::builtin();
    let water = Voxel::named(&palette, "core:water").unwrap();
    let cut = CellBox::new([0, 10, 0], [0, 11, 0]);
    let tower = boxes(&[([0; 3], [0, 40, 0], RED), ([0, 10, 0], [0, 11, 0], water)]);
    let counts = |support| tower.loose_pieces(cut, &palette, support).iter().map(Grid::solid_count).collect::<Vec<_>>();
    assert_eq!(counts(Support::new()), [10]);
    assert_eq!(counts(Support::new().anchor(CellBox::at(IVec3::ZERO))), [29]);
    assert_eq!(counts(Support::new().max_voxels(9)), [0; 0]);
}

#[test]
fn a_piece_becomes_an_object_where_it_was() {
    let mut scene = Scene::new();
    let grid = scene.add_grid(boxes(&[([0; 3], [0, 20, 0], RED), ([0, 22, 0], [0, 25, 0], RED)]));
    let turned = Transform { translation: DVec3::X * 9.0, rotation: DQuat::from_rotation_z(1.0), scale: 0.5 };
    let whole = scene.place(grid, turned);
    let ray = Ray::new(turned.to_scene([0.5, 23.5, 9.0].into()), DVec3::NEG_Z);
    let before = scene.cast_ray(ray).unwrap();
    let pieces = scene.break_off(whole, CellBox::at([0, 21, 0].into()), Support::new());
    let after = scene.cast_ray(ray).unwrap();
    assert_eq!((vec![after.object], after.distance, scene[grid].solid_count()), (pieces, before.distance, 21));
}
