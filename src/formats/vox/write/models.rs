//! A document's grids as the file's models.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use glam::{I64Vec3, IVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::indices::Indices;
use super::{MODEL_SIDE, record, to_file, words};
use crate::formats::error::Result;
use crate::formats::limits;
use crate::warnings::Warnings;
use crate::world::{CellBox, Chunk, Document, Grid, GridId, Model, Part, Pose, Scene, Track};

/// A size, no smaller than the model's own, whose canvas holds `cells`. The pivot stays in its middle.
fn size_for(model: &Model, cells: CellBox) -> Option<IVec3> {
    let [a, b] = [cells.min(), cells.max()].map(|cell| to_file(cell).as_i64vec3());
    let own = model.size.xzy().as_i64vec3();
    let least = (-2 * a.min(b)).max(2 * a.max(b) + 1).max(own);
    // Growing by an even number keeps the canvas's centre, which is where a symmetric model is mirrored.
    let size = (least + ((least - own) & 1)).min(least.max(I64Vec3::splat(MODEL_SIDE.into())));
    let fits = match model.is_packed {
        true => size.max_element() as u64 <= limits::MODEL_SIDE.most,
        // Some files give a size that their voxels, at a byte for each axis, cannot fill.
        false if size == own => (a.max(b) + size / 2).max_element() < MODEL_SIDE.into(),
        false => size.max_element() <= MODEL_SIDE.into(),
    };
    fits.then(|| size.as_ivec3().xzy())
}

/// Grows each model to hold its voxels. One that outgrows the format is cut into pieces, and its parts become groups.
pub(super) fn fit(document: &mut Document, scene: &mut Scene, warnings: &mut Warnings) {
    let (mut cut, mut models) = (FxHashMap::default(), Vec::new());
    for model in &document.models {
        let bounds = scene.grid(model.grid).and_then(Grid::bounds);
        match bounds.map(|cells| size_for(model, cells).ok_or(cells)) {
            None => models.push(*model),
            Some(Ok(size)) => models.push(Model { size, ..*model }),
            Some(Err(cells)) => {
                let pieces = cut_up(model.grid, cells, scene);
                models.extend(pieces.iter().map(|(piece, _)| *piece));
                cut.insert(model.grid, pieces);
            }
        }
    }
    let text =
        format_args!("models that outgrew {MODEL_SIDE} cells round their pivot were written as groups of pieces");
    warnings.count(text, cut.len());
    document.models = models;

    let shows_cut = |part: &Part| part.models().is_some_and(|track| track.values().any(|grid| cut.contains_key(&grid)));
    let parts: Vec<_> = document.parts().filter(|(_, part)| shows_cut(part)).map(|(id, _)| id).collect();
    let mut blank = None;
    for id in parts {
        let Some(track) = document[id].models.take() else { continue };
        document[id].nodes[1] = None;
        // In a frame that shows another model, a piece shows an empty one.
        let mut add = |shown: &dyn Fn(GridId) -> Option<GridId>, pivot: IVec3| {
            let mut add_blank = || {
                let grid = scene.add_grid(Grid::new());
                document.models.push(Model { grid, size: IVec3::ONE, is_packed: false });
                grid
            };
            let models = track.map(|grid| shown(grid).unwrap_or_else(|| *blank.get_or_insert_with(&mut add_blank)));
            let poses = Track::constant(Pose { translation: pivot.as_i64vec3(), ..Pose::IDENTITY });
            document.attach(Part { poses, layer: document[id].layer, ..Part::new(Some(id), Some(models)) });
        };
        let mut grids: Vec<_> = track.values().collect();
        grids.sort_unstable();
        grids.dedup();
        if grids.iter().any(|grid| !cut.contains_key(grid)) {
            add(&|grid| (!cut.contains_key(&grid)).then_some(grid), IVec3::ZERO);
        }
        for whole in grids {
            for (piece, pivot) in cut.get(&whole).into_iter().flatten() {
                add(&|grid| (grid == whole).then_some(piece.grid), *pivot);
            }
        }
    }
}

/// Adds the pieces to the scene, and returns each with its pivot.
fn cut_up(grid: GridId, bounds: CellBox, scene: &mut Scene) -> Vec<(Model, IVec3)> {
    let mut tiles = std::collections::BTreeMap::<[u32; 3], Vec<_>>::new();
    for (cell, voxel) in scene[grid].solid_cells() {
        let tile = cell.wrapping_sub(bounds.min()).as_uvec3() / MODEL_SIDE as u32;
        tiles.entry(tile.to_array()).or_default().push((cell, voxel));
    }
    let piece = |voxels: Vec<(IVec3, _)>| {
        let cells = CellBox::around(voxels.iter().map(|(cell, _)| *cell))?;
        let model = Model { grid, size: cells.size().as_ivec3(), is_packed: false };
        let pivot = cells.min() - model.canvas()?.min();
        let grid = scene.add_grid(voxels.into_iter().map(|(cell, voxel)| (cell - pivot, voxel)).collect());
        Some((Model { grid, ..model }, pivot))
    };
    tiles.into_values().filter_map(piece).collect()
}

/// The records of a model that has been [fitted](fit). Voxels are listed with x running fastest and z slowest.
pub(super) fn write(model: &Model, grid: Option<&Grid>, indices: &Indices) -> Result<Vec<u8>> {
    let size = model.size.xzy();
    let mut voxels = Vec::new();
    for (position, chunk) in grid.into_iter().flat_map(Grid::chunks) {
        let colors = chunk.unpack(|voxel| indices.of(voxel)).into_iter().enumerate().filter(|&(_, color)| color != 0);
        voxels.extend(colors.map(|(at, color)| {
            let cell = (to_file(position * Chunk::SIDE + Chunk::cell_at(at)) + size / 2).as_u16vec3();
            ([cell.z, cell.y, cell.x], color)
        }));
    }
    voxels.sort_unstable();
    let dimensions = words(size.to_array());
    let content = if model.is_packed {
        let size = size.as_usizevec3();
        limits::VOX_PACKED_CELLS.check(size.element_product() as u64)?;
        let mut cells = vec![0; size.element_product()];
        for (cell, color) in voxels {
            let [z, y, x] = cell.map(usize::from);
            cells[x + size.x * (y + size.y * z)] = color;
        }
        let mut packer = ZlibEncoder::new(dimensions.clone(), Compression::best());
        packer.write_all(&cells)?;
        record(b"TDCZ", &[&packer.finish()?])
    } else {
        let listed: Vec<_> = voxels.iter().map(|&([z, y, x], color)| [x as u8, y as u8, z as u8, color]).collect();
        record(b"XYZI", &[&words([listed.len() as i32]), listed.as_flattened()])
    };
    Ok([record(b"SIZE", &[&dimensions]), content].concat())
}

/// The records of a model without its voxels. They say only its size, and whether it is packed.
pub(super) fn write_empty(model: &Model) -> Vec<u8> {
    let tag = if model.is_packed { b"TDCZ" } else { b"XYZI" };
    [record(b"SIZE", &[&words(model.size.xzy().to_array())]), record(tag, &[])].concat()
}
