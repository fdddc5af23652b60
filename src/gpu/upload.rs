//! A whole scene packed for the device.

use super::atlas_texture::AtlasLayout;
use super::materials::{BlockTraits, Materials};
use super::objects::ObjectTable;
use super::packed_scene::PackedScene;
use super::writes::{Pool, Writes};
use super::{UploadError, pools};
use crate::world::Scene;

/// The most bytes that any device allows one storage buffer.
pub(super) const MAX_BUFFER_BYTES: u64 = 1 << 32;

/// A scene's chunks concatenated into flat buffers: `chunk_occupancy`, the chunk table, `occupancy` (with the
/// `color_offsets` and each `chunk_colors_base` interleaved) and `colors`.
///
/// Packing uses all cores and no GPU, so it can run on a loading thread, and it tells what the scene will cost.
///
/// ```
/// use voxcast::gpu::GridUpload;
/// use voxcast::{Grid, Scene, Shape, Voxel};
///
/// let mut grid = Grid::new();
/// grid.fill(Shape::sphere([0.0; 3], 40.0), Voxel::color([200, 80, 40]))?;
/// let upload = GridUpload::new(&Scene::from(grid))?;
/// assert!(upload.gpu_bytes() < 200_000);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct GridUpload {
    pub(super) packed: PackedScene,
    pub(super) writes: Writes,
    pub(super) chunks: usize,
    other_bytes: u64,
}

impl GridUpload {
    /// Packs every grid of a scene. This fails only for a scene that no device could hold.
    pub fn new(scene: &Scene) -> Result<Self, UploadError> {
        Self::within(scene, MAX_BUFFER_BYTES)
    }

    /// Packs a scene for a device that allows one buffer `allowed` bytes.
    pub(super) fn within(scene: &Scene, allowed: u64) -> Result<Self, UploadError> {
        let mut packed = PackedScene::new(Materials::new(scene.palette()));
        let plan = packed.plan(scene, None, None, allowed)?;
        check_pools(plan.most_words, allowed)?;
        let chunks = plan.chunk_count();
        let writes = packed.commit(scene, plan);

        let mut objects = ObjectTable::default();
        objects.rebuild(scene, &packed);
        let atlas = scene.palette().atlas().filter(|_| packed.traits.has(BlockTraits::TEXTURED));
        let other_bytes = packed.materials.bytes().len() as u64
            + objects.bytes().len() as u64
            + atlas.map_or(0, |atlas| AtlasLayout::new(atlas).bytes(atlas));
        Ok(Self { packed, writes, chunks, other_bytes })
    }

    /// All that a [`GpuGridResident`](super::GpuGridResident) allocates for the scene, room for edits included.
    pub fn gpu_bytes(&self) -> u64 {
        4 * pools::first_capacities(self.packed.pool_words()).iter().sum::<u64>() + self.other_bytes
    }
}

pub(super) fn check_pools(words: [u64; 4], allowed: u64) -> Result<(), UploadError> {
    Pool::ALL.into_iter().try_for_each(|pool| UploadError::check(pool.name(), 4 * words[pool as usize], allowed))
}
