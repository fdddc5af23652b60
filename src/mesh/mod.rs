//! Triangles to voxels, and voxels to triangles. Nothing here touches a file.

mod extract;
mod image;
mod limits;
mod model;
mod polygon;
mod relief;
mod surface;
mod voxelize;

pub use extract::{Coat, Extract, Facet, Mesh, Picture, extract};
pub use image::{Image, Texture, Wrap};
pub use model::{Instance, Model, Primitive};
pub use polygon::Triangulator;
pub use relief::Heightmap;
pub use surface::{Alpha, Surface};
pub use voxelize::{Settings, voxelize};

/// Why a conversion was given up.
#[derive(Clone, Copy, Debug)]
pub enum MeshError {
    /// Every triangle is a point or a line.
    NoArea,
    /// A transform takes a vertex to infinity, or is no number.
    NotFinite,
    TooLarge {
        amount: u64,
        limit: limits::Limit,
    },
}

/// Is told that one more of so many pieces of work is finished.
pub type Step<'a> = &'a (dyn Fn(usize) + Sync);
