//! Edits, undo and change tracking against a hash map of cells.

use std::collections::{HashMap, HashSet};

use voxcast::glam::{DVec3, IVec3};
use voxcast::world::{Changes, EditError};
use voxcast::{CellBox, Grid, Shape, Voxel};

use crate::common::Random;
use crate::scenes::{RED, WHITE, cell, color};

type Cells = HashMap<IVec3, Voxel>;

fn cells_of(grid: &Grid) -> Cells {
    grid.solid_cells().collect()
}

/// Makes one random edit to both.
fn edit_both(random: &mut Random, grid: &mut Grid, model: &mut Cells) {
    let (corner, voxel) = (cell(random, 20.0), color(random));
    let (shape, inside): (Shape, Vec<IVec3>) = if random.below(2) == 0 {
        let size = cell(random, 36.0).abs();
        (CellBox::new(corner + size, corner).into(), CellBox::new(corner, corner + size).cells().collect())
    } else {
        let (center, radius) = (random.point(20.0), random.between(0.0, 18.0));
        let near = CellBox::new(center.as_ivec3() - 20, center.as_ivec3() + 20).cells();
        (
            Shape::sphere(center, radius),
            near.filter(|cell| (cell.as_dvec3() + 0.5).distance(center) <= radius).collect(),
        )
    };
    match random.below(5) {
        0 => {
            grid.fill(shape, voxel).unwrap();
            model.extend(inside.into_iter().map(|cell| (cell, voxel)));
        }
        1 => {
            grid.carve(shape).unwrap();
            inside.iter().for_each(|cell| _ = model.remove(cell));
        }
        2 => {
            grid.paint(shape, voxel).unwrap();
            inside.into_iter().for_each(|cell| _ = model.entry(cell).and_modify(|old| *old = voxel));
        }
        3 => {
            let source: Cells = (0..300).map(|_| (cell(random, 18.0), color(random))).collect();
            grid.paste(&source.clone().into_iter().collect(), corner).unwrap();
            model.extend(source.into_iter().map(|(cell, voxel)| (cell + corner, voxel)));
        }
        _ => assert_eq!(grid.set(corner, voxel), model.insert(corner, voxel).unwrap_or_default()),
    }
}

#[test]
fn edits_match_a_hash_map_and_report_exactly_what_they_changed() {
    let (mut random, mut grid, mut model, mut history) = (Random(2), Grid::new(), Cells::new(), Vec::new());
    for _ in 0..40 {
        let (before, revision) = (model.clone(), grid.revision());
        let ((), edit) = grid.record(|grid| edit_both(&mut random, grid, &mut model));
        assert_eq!(cells_of(&grid), model);
        assert_eq!(grid.bounds(), CellBox::around(model.keys().copied()));

        let differing = before.keys().chain(model.keys()).filter(|cell| before.get(cell) != model.get(cell));
        let changed: HashSet<_> = differing.map(|cell| cell.div_euclid(IVec3::splat(16))).collect();
        let Changes::Chunks(reported) = grid.changes_since(revision) else { panic!("the log is short") };
        assert_eq!((reported.len(), HashSet::from_iter(reported)), (changed.len(), changed));
        history.push((edit, before));
    }
    for (edit, before) in history.iter().rev() {
        grid.undo(edit);
        assert_eq!(&cells_of(&grid), before);
    }
    assert_eq!(grid.chunk_count(), 0);
    history.iter().for_each(|(edit, _)| grid.redo(edit));
    assert_eq!(cells_of(&grid), model);
}

#[test]
fn undo_leaves_later_changes_to_other_cells() {
    let mut grid = Grid::new();
    let (_, outer) = grid.record(|grid| grid.record(|grid| grid.set([0, 0, 0], RED)));
    grid.set([1, 0, 0], WHITE);
    grid.undo(&outer);
    assert_eq!(cells_of(&grid), Cells::from([(IVec3::X, WHITE)]));
}

#[test]
fn each_reader_learns_its_own_changes_or_that_it_fell_behind() {
    let mut grid = Grid::new();
    let early = grid.revision();
    grid.set([0, 0, 0], RED);
    let late = grid.revision();
    grid.set([-1, 0, 0], RED);
    assert_eq!(grid.changes_since(early), Changes::Chunks(vec![IVec3::ZERO, IVec3::NEG_X]));
    assert_eq!(grid.changes_since(late), Changes::Chunks(vec![IVec3::NEG_X]));
    assert_eq!(grid.clone().changes_since(late), Changes::Everything);

    grid.fill(CellBox::new([0; 3], [831; 3]), WHITE).unwrap();
    assert_eq!(grid.changes_since(late), Changes::Everything);
}

#[test]
fn absurd_edits_are_refused_or_quick_and_the_ends_of_the_range_work() {
    let (mut grid, everything) = (Grid::new(), CellBox::new(IVec3::MIN, IVec3::MAX));
    assert!(matches!(grid.fill(everything, RED), Err(EditError::TooLarge { .. })));
    assert!(matches!(grid.fill(Shape::sphere(DVec3::NAN, 1.0), RED), Err(EditError::InvalidShape(_))));
    assert!(matches!(grid.carve(Shape::sphere([0.0; 3], -1.0)), Err(EditError::InvalidShape(_))));

    grid.set(IVec3::MIN, RED);
    grid.fill(CellBox::new(IVec3::MAX - 1, IVec3::MAX), RED).unwrap();
    assert_eq!((grid.solid_count(), grid.bounds()), (9, Some(everything)));
    assert_eq!(Grid::new().paste(&grid, [1, 0, 0]), Err(EditError::OutOfRange(IVec3::X)));
    grid.carve(everything).unwrap();
    assert!(grid.is_empty());
}
