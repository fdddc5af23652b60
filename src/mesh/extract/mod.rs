//! Voxels to polygons.
//!
//! A cube is a shape like any other. Each face is cut back to what no body hides, and the pieces then merge.

mod coats;
mod form;
mod paints;
mod rect;
mod shell;
mod slanted;
mod tree;

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, IVec3, Vec2, Vec3};
use rustc_hash::FxHashSet;

use self::coats::Coats;
pub use self::coats::{Coat, Picture};
use self::shell::Forms;
use self::tree::Node;
use super::{MeshError, limits};
use crate::warnings::Warnings;
use crate::world::{Document, Grid, GridId, Scene};

/// Vertices count from the middle of a grid that lies further than this from its origin, where an `f32` is coarse.
const NEAR: u32 = 1 << 12;
/// An `f32` holds every whole number up to this.
const EXACT: u32 = 1 << 24;

#[derive(Clone, Copy)]
pub struct Vertex {
    pub position: Vec3,
    /// With v running down.
    pub uv: Vec2,
}

/// A flat, convex quadrilateral or a triangle.
#[derive(Clone, Copy)]
pub struct Facet {
    vertices: [Vertex; 4],
    is_triangle: bool,
    pub normal: Vec3,
}

impl Facet {
    /// Counter-clockwise from outside.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices[..4 - usize::from(self.is_triangle)]
    }
}

/// The faces of one grid, by the number of their coat.
pub type Mesh = BTreeMap<usize, Vec<Facet>>;

/// All that a scene shows, as polygons.
pub struct Extract {
    pub nodes: Vec<Node>,
    /// A grid with nothing to show has none.
    pub meshes: BTreeMap<GridId, Mesh>,
    pub coats: Vec<Coat>,
    pub pictures: Vec<Picture>,
}

pub fn extract(scene: &Scene, document: Option<&Document>, warnings: &mut Warnings) -> Result<Extract, MeshError> {
    let mut nodes = tree::nodes(scene, document);
    let grids: BTreeMap<_, _> = nodes.iter().filter_map(|node| node.grid).map(|id| (id, &scene[id])).collect();
    let (forms, strips) =
        (Forms::new(scene.palette(), Grid::blocks_used(grids.values().copied())), limits::STRIPS.tally());
    let shells = grids.values().map(|grid| forms.shell(grid, &strips)).collect::<Result<Vec<_>, _>>()?;
    limits::FACETS.check(shells.iter().map(|shell| shell.len() as u64).sum())?;

    let used: FxHashSet<_> = shells.iter().flat_map(|shell| shell.paints()).collect();
    let coats = Coats::new(&BTreeSet::from_iter(used), &forms.paints, scene.palette().atlas().map(|atlas| &**atlas));
    let (mut meshes, mut origins) = (BTreeMap::<GridId, Mesh>::new(), BTreeMap::new());
    for ((id, grid), shell) in grids.into_iter().zip(shells) {
        let origin = *origins.entry(id).or_insert(origin_of(grid, warnings));
        for (paint, mut facet) in shell.facets(origin, &forms.paints) {
            let (coat, swatch) = coats.of(paint);
            facet.vertices.iter_mut().for_each(|vertex| vertex.uv = swatch.unwrap_or(vertex.uv));
            meshes.entry(id).or_default().entry(coat).or_default().push(facet);
        }
    }
    for node in &mut nodes {
        node.transform *= DAffine3::from_translation(node.grid.map_or(IVec3::ZERO, |id| origins[&id]).as_dvec3());
    }
    Ok(Extract { nodes, meshes, coats: coats.coats, pictures: coats.pictures })
}

fn origin_of(grid: &Grid, warnings: &mut Warnings) -> IVec3 {
    let Some(cells) = grid.chunk_bounds().map(|chunks| chunks.chunks_to_cells()) else { return IVec3::ZERO };
    if cells.size().max_element() > EXACT {
        warnings.add(format_args!("a grid is more than {EXACT} cells wide, so its far vertices are rounded"));
    }
    let middle = cells.min() / 2 + cells.max() / 2;
    if middle.abs().as_uvec3().max_element() > NEAR { middle } else { IVec3::ZERO }
}
