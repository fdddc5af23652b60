//! Drawing all objects of a scene into one grid, for formats that have no free placements.

use glam::{DMat3, DVec3, IVec3};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::error::Result;
use super::limits::{self, Budget};
use crate::blocks::Palette;
use crate::warnings::Warnings;
use crate::world::{CellBox, Chunk, Grid, Object, Scene, Transform, Voxel};

/// How far from whole a number may be for a placement to count as cell for cell: far above the rounding of a
/// quaternion, and too little to move a cell's centre out of it anywhere within the coordinate limit.
const WHOLE: f64 = 1e-10;

/// Each cell of the result takes what is at its centre. Of overlapping objects that of the higher priority wins, or else the later.
pub(super) fn merge_objects(scene: &Scene, warnings: &mut Warnings) -> Result<Grid> {
    let mut objects: Vec<_> = scene.shown_objects().map(|(_, object, grid)| (object, grid)).collect();
    objects.sort_by_key(|(object, _)| object.priority);
    count_unshown(scene, warnings);
    if let [(object, grid)] = objects[..]
        && (object.transform, object.stretch) == (Transform::IDENTITY, DVec3::ONE)
    {
        return Ok(grid.clone());
    }
    warnings.count("objects were merged into one grid", if objects.len() > 1 { objects.len() } else { 0 });
    let resampled = objects.iter().filter(|(object, _)| !keeps_cells(object));
    warnings.count("objects that are scaled, tilted or between cells were resampled", resampled.count());

    let (targets, memory) = (sort_into_chunks(&objects)?, Budget::new(limits::VOXEL_BYTES));
    let chunks = targets.par_iter().map(|(&position, reaching)| {
        let (mut voxels, mut covered) = ([Voxel::EMPTY; Chunk::VOLUME], 0);
        let mut put = |cell: IVec3, voxel: Voxel| {
            covered += usize::from(!std::mem::replace(&mut voxels[Chunk::index_of(cell)], voxel).is_empty());
        };
        for &(object, grid) in reaching.iter().map(|&index| &objects[index]) {
            let draw = if keeps_cells(object) { copy } else { resample };
            draw(object, grid, scene.palette(), CellBox::of_chunk(position), &mut put);
        }
        Ok(((position, memory.keep(Chunk::from_voxels(&voxels))?), covered))
    });
    let (chunks, covered): (Vec<_>, Vec<_>) = chunks.collect::<Result<Vec<_>>>()?.into_iter().unzip();
    warnings.count("voxels were covered by those of a later object", covered.iter().sum());
    Ok(chunks.into_iter().collect())
}

/// Says what a file lacks if it holds only what shows.
pub(super) fn count_unshown(scene: &Scene, warnings: &mut Warnings) {
    let placed: FxHashSet<_> = scene.objects().map(|(_, object)| object.grid).collect();
    warnings.count("hidden objects were left out", scene.objects().len() - scene.shown_objects().count());
    let unplaced = scene.grids().filter(|(id, grid)| !placed.contains(id) && !grid.is_empty());
    warnings.count("grids that no object places were left out", unplaced.count());
}

fn cell_in_grid(object: &Object, cell: IVec3) -> IVec3 {
    object.to_grid(cell.as_dvec3() + 0.5).floor().as_ivec3()
}

/// Calls `put` with each of `cells` at whose centre the object shows a voxel.
fn resample(object: &Object, grid: &Grid, palette: &Palette, cells: CellBox, put: &mut impl FnMut(IVec3, Voxel)) {
    let voxels = cells.cells().map(|cell| (cell, grid.get(cell_in_grid(object, cell))));
    voxels.filter(|(_, voxel)| voxel.is_visible(palette)).for_each(|(cell, voxel)| put(cell, voxel));
}

/// Does the same in whole numbers, for an object that [keeps its cells](keeps_cells).
fn copy(object: &Object, grid: &Grid, palette: &Palette, cells: CellBox, put: &mut impl FnMut(IVec3, Voxel)) {
    let first = cell_in_grid(object, cells.min());
    let source = CellBox::new(first, cell_in_grid(object, cells.max()));
    let [x, y, z] = DVec3::AXES.map(|axis| (object.transform.rotation * (axis * object.stretch)).round().as_ivec3());
    for (position, chunk) in grid.chunks_in(source.cells_to_chunks()) {
        let voxels = chunk.unpack(|voxel| if voxel.is_visible(palette) { voxel } else { Voxel::EMPTY });
        for cell in source.intersection(CellBox::of_chunk(position)).into_iter().flat_map(CellBox::cells) {
            let (voxel, steps) = (voxels[Chunk::index_of(cell)], cell - first);
            if !voxel.is_empty() {
                put(cells.min() + x * steps.x + y * steps.y + z * steps.z, voxel);
            }
        }
    }
}

fn keeps_cells(object: &Object) -> bool {
    let transform = object.transform;
    let whole = |vector: DVec3| vector.abs_diff_eq(vector.round(), WHOLE * vector.abs().max_element().max(1.0));
    let axes = DMat3::from_quat(transform.rotation);
    transform.scale == 1.0
        && !object.is_stretched()
        && [axes.x_axis, axes.y_axis, axes.z_axis, transform.translation].into_iter().all(whole)
}

/// For each chunk of the result, the objects that may reach into it, in order.
fn sort_into_chunks(objects: &[(&Object, &Grid)]) -> Result<FxHashMap<IVec3, Vec<usize>>> {
    let mut targets = FxHashMap::<IVec3, Vec<usize>>::default();
    let pairs = Budget::new(limits::VOX_PLACED_TILES);
    for (index, (object, grid)) in objects.iter().enumerate() {
        for (position, _) in grid.chunks() {
            let (low, high) = object.span_in_scene(CellBox::of_chunk(position));
            limits::COORDINATE.check(low.abs().max(high.abs()).max_element() as u64)?;
            let chunks =
                CellBox::new((low + 0.25).floor().as_ivec3(), (high - 0.25).floor().as_ivec3()).cells_to_chunks();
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
