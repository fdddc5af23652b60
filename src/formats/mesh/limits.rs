//! How much a mesh may ask for. `docs/meshes.md` lists the same numbers.

use crate::formats::limits::Limit;
pub(super) use crate::formats::limits::{Budget, FILE_BYTES};

pub(super) const MESH_TRIANGLES: Limit = Limit { most: 1 << 26, what: "triangles" };
pub(super) const MESH_VERTICES: Limit = Limit { most: 1 << 27, what: "vertices" };
pub(super) const MESH_INSTANCES: Limit = Limit { most: 1 << 22, what: "placed primitives" };
pub(super) const MESH_BUFFER_BYTES: Limit = Limit { most: 1 << 32, what: "bytes in buffers" };
/// Cutting up a concave one may take the square of this.
pub(super) const POLYGON_CORNERS: Limit = Limit { most: 1 << 15, what: "corners of one polygon" };
pub(super) const PICTURE_SIDE: Limit = Limit { most: 1 << 14, what: "pixels along a picture's side" };
pub(super) const MESH_TEXELS: Limit = Limit { most: 1 << 30, what: "pixels in all textures" };

pub(super) const GLB_BYTES: Limit = Limit { most: u32::MAX as u64, what: "bytes in a GLB" };
pub(super) const OBJ_FACES: Limit = Limit { most: 1 << 25, what: "faces in all objects of an OBJ" };
