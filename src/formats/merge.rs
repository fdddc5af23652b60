//! Drawing all objects of a scene into one grid, for formats that have no free placements.

use glam::{DMat3, DVec3, IVec3};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::error::Result;
use super::limits::{self, Budget};
use crate::warnings::Warnings;
use crate::world::{CellBox, Chunk, Grid, Scene, Transform, Voxel};

/// How far from whole a number may be for a placement to count as cell for cell: far above the rounding of a
/// quaternion, and too little to move a cell's centre out of it anywhere within the coordinate limit.
const WHOLE: f64 = 1e-10;

/// Each cell of the result takes what is at its centre. Of overlapping objects the later wins.
pub(super) fn merge_objects(scene: &Scene, warnings: &mut Warnings) -> Result<Grid> {
    let objects: Vec<_> = scene.shown_objects().map(|(_, object, grid)| (object.transform, grid)).collect();
    let placed: FxHashSet<_> = scene.objects().map(|(_, object)| object.grid).collect();
    warnings.count("hidden objects were left out", scene.objects().len() - objects.len());
    let unplaced = scene.grids().filter(|(id, grid)| !placed.contains(id) && !grid.is_empty());
    warnings.count("grids that no object places were left out", unplaced.count());
    if let [(transform, grid)] = objects[..]
        && transform == Transform::IDENTITY
    {
        return Ok(grid.clone());
    }
    warnings.count("objects were merged into one grid", if objects.len() > 1 { objects.len() } else { 0 });
    let resampled = objects.iter().filter(|(transform, _)| !keeps_cells(transform));
    warnings.count("objects that are scaled, tilted or between cells were resampled", resampled.count());

    let (targets, memory) = (sort_into_chunks(&objects)?, Budget::new(limits::VOXEL_BYTES));
    let chunks = targets.par_iter().map(|(&position, reaching)| {
        let (mut voxels, mut covered) = ([Voxel::EMPTY; Chunk::VOLUME], 0);
        for (transform, grid) in reaching.iter().map(|&index| &objects[index]) {
            for (cell, voxel) in CellBox::of_chunk(position).cells().zip(&mut voxels) {
                let found = grid.get(transform.to_grid(cell.as_dvec3() + 0.5).floor().as_ivec3());
                if found.is_visible(scene.palette()) {
                    covered += usize::from(!std::mem::replace(voxel, found).is_empty());
                }
            }
        }
        Ok(((position, memory.keep(Chunk::from_voxels(&voxels))?), covered))
    });
    let (chunks, covered): (Vec<_>, Vec<_>) = chunks.collect::<Result<Vec<_>>>()?.into_iter().unzip();
    warnings.count("voxels were covered by those of a later object", covered.iter().sum());
    Ok(chunks.into_iter().collect())
}

fn keeps_cells(transform: &Transform) -> bool {
    let whole = |vector: DVec3| vector.abs_diff_eq(vector.round(), WHOLE * vector.abs().max_element().max(1.0));
    let axes = DMat3::from_quat(transform.rotation);
    transform.scale == 1.0 && [axes.x_axis, axes.y_axis, axes.z_axis, transform.translation].into_iter().all(whole)
}

/// For each chunk of the result, the objects that may reach into it, in order.
fn sort_into_chunks(objects: &[(Transform, &Grid)]) -> Result<FxHashMap<IVec3, Vec<usize>>> {
    let mut targets = FxHashMap::<IVec3, Vec<usize>>::default();
    let pairs = Budget::new(limits::VOX_PLACED_TILES);
    for (index, (transform, grid)) in objects.iter().enumerate() {
        for (position, _) in grid.chunks() {
            let (low, high) = transform.span_in_scene(CellBox::of_chunk(position));
            limits::COORDINATE.check(low.abs().max(high.abs()).max_element() as u64)?;
            let chunks = CellBox::new(low.floor().as_ivec3(), (high - 0.25).floor().as_ivec3()).cells_to_chunks();
            limits::CHUNKS.check(chunks.volume().max(targets.len() as u64))?;
            for chunk in chunks.cells() {
                let reaching = targets.entry(chunk).or_default();
                if reaching.last() != Some(&index) {
                    pairs.spend(1)?;
                    reaching.push(index);
                }
            }
        }
    }
    Ok(targets)
}
