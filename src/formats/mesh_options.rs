//! How a mesh or a heightmap becomes voxels.

/// The extensions of meshes and heightmaps, which open with the feature `meshes`.
///
/// They are kept apart from [`EXTENSIONS`](super::EXTENSIONS), since an engine has loaders of its own for them.
pub const MESH_EXTENSIONS: &[&str] =
    if cfg!(feature = "meshes") { &["gltf", "glb", "obj", "stl", "ply", "png"] } else { &[] };

/// How a mesh or a heightmap becomes voxels. Other files ignore it.
///
/// ```no_run
/// use voxcast::formats::{self, LoadOptions, MeshOptions};
///
/// let options = LoadOptions::new().mesh(MeshOptions::new().resolution(512).solid(true));
/// let statue = formats::load("statue.glb", &options)?.scene;
/// # Ok::<(), formats::FormatError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "meshes"), allow(dead_code))]
pub struct MeshOptions {
    pub(super) resolution: u32,
    pub(super) solid: bool,
    pub(super) relief: Option<u32>,
    pub(super) z_up: Option<bool>,
}

impl MeshOptions {
    /// The cells along the longest side, unless [`resolution`](Self::resolution) gives others.
    pub const DEFAULT_RESOLUTION: u32 = 256;
    /// The highest resolution, and the highest relief.
    pub const MAX_RESOLUTION: u32 = 1 << 14;

    /// A hollow shell at the default resolution.
    pub fn new() -> Self {
        Self { resolution: Self::DEFAULT_RESOLUTION, solid: false, relief: None, z_up: None }
    }

    /// The cells along the longest side, from 1 to 16,384.
    pub fn resolution(self, resolution: u32) -> Self {
        Self { resolution, ..self }
    }

    /// Whether closed meshes are filled. Terrain always is.
    pub fn solid(self, solid: bool) -> Self {
        Self { solid, ..self }
    }

    /// Whether a mesh has Z up, and not Y. By default only an STL has.
    pub fn z_up(self, z_up: bool) -> Self {
        Self { z_up: Some(z_up), ..self }
    }

    /// The cells from a heightmap's lowest point up to its highest, at most 16,384. The default is a quarter of the
    /// resolution.
    pub fn relief(self, cells: u32) -> Self {
        Self { relief: Some(cells), ..self }
    }
}

impl Default for MeshOptions {
    fn default() -> Self {
        Self::new()
    }
}
