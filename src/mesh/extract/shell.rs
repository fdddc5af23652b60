//! The faces of a grid that show, merged across cells and chunks.

use glam::{I64Vec2, I64Vec3, IVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::form::{Form, Panel};
use super::paints::{PaintId, Paints};
use super::rect::{CELL, Rect, in_plane, plane_axes};
use super::{Facet, Vertex};
use crate::blocks::{Block, BlockId, Face, Material, Palette};
use crate::mesh::MeshError;
use crate::mesh::limits::Tally;
use crate::world::{Chunk, Grid, Voxel};

/// The form of every voxel that some grids hold.
pub struct Forms<'a> {
    pub paints: Paints<'a>,
    nothing: Form,
    /// Its paint stands for the voxel's colour.
    cube: Form,
    blocks: FxHashMap<BlockId, Form>,
}

/// A rectangle of one paint, in steps from the origin of its grid.
#[derive(Clone, Copy)]
struct Patch {
    side: Face,
    paint: PaintId,
    depth: i64,
    rect: Rect,
}

#[derive(Default)]
pub struct Shell<'a> {
    patches: Vec<Patch>,
    /// Each with its cell.
    slanted: Vec<(IVec3, &'a (PaintId, Facet))>,
}

impl<'a> Forms<'a> {
    pub fn new(palette: &'a Palette, used: FxHashSet<BlockId>) -> Self {
        let mut paints = Paints::new(palette.atlas().map_or(0, |atlas| atlas.tile_count()));
        let (mut used, unknown) = (Vec::from_iter(used), Block::new("", Palette::PLACEHOLDER));
        used.sort_unstable();
        let form = |id| {
            let name = palette.stable_id(id).map_or("", |stable_id| stable_id.name());
            (id, Form::new(palette.block(id).unwrap_or(&unknown), name, &mut paints))
        };
        let blocks = used.into_iter().map(form).collect();
        let cube = Form::new(&Block::new("", Material::matte([0; 3])), "", &mut paints);
        Self { paints, nothing: Form::default(), cube, blocks }
    }

    fn of(&self, voxel: Voxel) -> &Form {
        match voxel.as_block() {
            Some(id) => &self.blocks[&id],
            None if voxel.is_empty() => &self.nothing,
            None => &self.cube,
        }
    }

    /// `strips` counts the faces once they are merged along the rows of a chunk, which bounds the memory.
    pub fn shell(&self, grid: &Grid, strips: &Tally) -> Result<Shell<'_>, MeshError> {
        let mut chunks: Vec<_> = grid.chunks().collect();
        chunks.par_sort_unstable_by_key(|(position, _)| position.to_array());
        let of_chunk = |(position, chunk)| {
            let part = self.shell_of_chunk(grid, position, chunk);
            strips.add(part.len()).map(|()| part)
        };
        let mut shell = Shell::default();
        for mut part in chunks.into_par_iter().map(of_chunk).collect::<Result<Vec<_>, _>>()? {
            shell.patches.append(&mut part.patches);
            shell.slanted.append(&mut part.slanted);
        }
        (0..2).for_each(|axis| shell.join(axis, &self.paints));
        Ok(shell)
    }

    fn shell_of_chunk(&self, grid: &Grid, position: IVec3, chunk: &Chunk) -> Shell<'_> {
        let empty = Chunk::EMPTY;
        let beside = Face::ALL.map(|side| grid.chunk(position + side.normal()).unwrap_or(&empty));
        let (mut shell, mut pieces) = (Shell::default(), Vec::new());
        if self.is_buried(chunk, beside) {
            return shell;
        }
        let voxels = chunk.to_voxels();
        for (index, &voxel) in voxels.iter().enumerate().filter(|(_, voxel)| !voxel.is_empty()) {
            let (within, form) = (Chunk::cell_at(index), self.of(voxel));
            let cell = position * Chunk::SIDE + within;
            let corner = cell.as_i64vec3() * CELL;
            let patch = |&Panel { side, depth, paint, .. }: &Panel, Rect { low, high }| Patch {
                side,
                paint: voxel.as_color().map_or(paint, PaintId::matte),
                depth: corner[side.axis()] + depth,
                rect: Rect { low: low + in_plane(side, corner), high: high + in_plane(side, corner) },
            };
            for side in Face::ALL {
                let next = within + side.normal();
                let is_here = (0..Chunk::SIDE).contains(&next[side.axis()]);
                let next =
                    self.of(if is_here { voxels[Chunk::index_of(next)] } else { beside[side as usize].get(next) });
                for panel in &form.outer[side as usize] {
                    uncovered(panel, next, &mut pieces);
                    shell.patches.extend(pieces.iter().map(|&rect| patch(panel, rect)));
                }
            }
            shell.patches.extend(form.inner.iter().map(|panel| patch(panel, panel.rect)));
            shell.slanted.extend(form.slanted.iter().map(|facet| (cell, facet)));
        }
        shell.join(0, &self.paints);
        shell.patches.shrink_to_fit();
        shell
    }

    /// Whether it can be seen at a glance that nothing of a chunk shows.
    fn is_buried(&self, chunk: &Chunk, beside: [&Chunk; 6]) -> bool {
        let Some(form) = chunk.as_uniform().map(|voxel| self.of(voxel)) else { return false };
        let mut pieces = Vec::new();
        let mut is_hidden = |panel: &Panel, by: &Chunk| {
            uncovered(panel, self.of(by.as_uniform().unwrap_or_default()), &mut pieces);
            pieces.is_empty()
        };
        let mut panels = form.outer.iter().flatten();
        form.inner.is_empty()
            && form.slanted.is_empty()
            && panels.all(|panel| is_hidden(panel, chunk) && is_hidden(panel, beside[panel.side as usize]))
    }
}

/// Fills `pieces` with what the voxel in front of an outer panel leaves of it.
fn uncovered(panel: &Panel, next: &Form, pieces: &mut Vec<Rect>) {
    let covers = next.covers[panel.side.opposite() as usize].iter().filter(|(body, _)| body.hides(panel.body));
    panel.rect.subtract(covers.map(|&(_, rect)| rect), pieces);
}

impl Shell<'_> {
    pub fn len(&self) -> usize {
        self.patches.len() + self.slanted.len()
    }

    /// Merges the patches that follow one another along an axis of their plane, and are equally wide.
    fn join(&mut self, axis: usize, paints: &Paints) {
        let line = |it: &Patch| (it.side as u8, it.depth, it.rect.low[1 - axis], it.rect.high[1 - axis], it.paint);
        self.patches.par_sort_unstable_by_key(|patch| (line(patch), patch.rect.low[axis]));
        self.patches.dedup_by(|next, run| {
            let joins =
                run.rect.high[axis] == next.rect.low[axis] && line(run) == line(next) && paints.repeats(run.paint);
            if joins {
                run.rect.high[axis] = next.rect.high[axis];
            }
            joins
        });
    }

    pub fn paints(&self) -> impl Iterator<Item = PaintId> {
        self.patches.iter().map(|patch| patch.paint).chain(self.slanted.iter().map(|(_, (paint, _))| *paint))
    }

    /// Its faces, in cells from `origin`. Only those that show a tile have texture coordinates yet.
    pub fn facets(&self, origin: IVec3, paints: &Paints) -> impl Iterator<Item = (PaintId, Facet)> {
        let origin = origin.as_i64vec3();
        let slanted = self.slanted.iter().map(move |&(cell, &(paint, mut facet))| {
            facet.vertices.iter_mut().for_each(|vertex| vertex.position += (cell.as_i64vec3() - origin).as_vec3());
            (paint, facet)
        });
        self.patches.iter().map(move |patch| (patch.paint, patch.facet(origin, paints))).chain(slanted)
    }
}

impl Patch {
    fn facet(&self, origin: I64Vec3, paints: &Paints) -> Facet {
        let (Rect { low, high }, tile) = (self.rect, paints.get(self.paint).tile);
        let first_cell = low.div_euclid(I64Vec2::splat(CELL)) * CELL;
        let vertex = |corner: I64Vec2| {
            let mut point = I64Vec3::splat(self.depth);
            plane_axes(self.side).into_iter().zip(corner.to_array()).for_each(|(axis, steps)| point[axis] = steps);
            let position: Vec3 = (point - origin * CELL).as_vec3() / CELL as f32;
            let uv = tile.map(|it| it.uv_from_plane.transform_point2((corner - first_cell).as_vec2() / CELL as f32));
            Vertex { position, uv: uv.unwrap_or_default() }
        };
        let mut vertices = [low, low.with_x(high.x), high, low.with_y(high.y)].map(vertex);
        if !self.side.is_positive() {
            vertices.reverse();
        }
        Facet { vertices, is_triangle: false, normal: self.side.normal().as_vec3() }
    }
}
