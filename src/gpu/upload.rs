//! A whole scene packed for the device.

use super::atlas_texture::AtlasLayout;
use super::material_rows::BlockTraits;
use super::materials::Materials;
use super::objects::ObjectTable;
use super::packed_grid::TableLimits;
use super::packed_scene::PackedScene;
use super::plan::Plan;
use super::writes::{PerPool, Pool, Writes};
use super::{SceneRef, UploadError, pools};
use crate::world::Scene;

/// The most bytes that any device allows one storage buffer.
pub(super) const MAX_BUFFER_BYTES: u64 = 1 << 32;

/// A scene's chunks concatenated into flat buffers: the chunk table, `occupancy` (with each grid's
/// `chunk_occupancy`, the `color_offsets` and each `chunk_colors_base`) and `colors`.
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
    gpu_bytes: u64,
}

impl GridUpload {
    /// Packs every grid of a scene. This fails only for a scene that no device could hold whole.
    pub fn new(scene: &Scene) -> Result<Self, UploadError> {
        Self::within(scene.into(), MAX_BUFFER_BYTES)
    }

    /// Packs a scene for a device that allows one buffer `allowed` bytes.
    pub(super) fn within(scene: SceneRef, allowed: u64) -> Result<Self, UploadError> {
        let mut packed = PackedScene::new(Materials::new(scene.palette));
        let plan = packed.plan(scene, None, None, TableLimits::of_device(allowed))?;
        check_pools(plan.most_words, allowed)?;
        let (chunks, gpu_bytes) = (plan.chunk_count, planned_bytes(scene, &packed, &plan));
        let writes = packed.commit(scene, plan);
        Ok(Self { packed, writes, chunks, gpu_bytes })
    }

    /// All that a [`GpuGridResident`](super::GpuGridResident) allocates for the scene, room for edits included.
    pub fn gpu_bytes(&self) -> u64 {
        self.gpu_bytes
    }

    /// What [`gpu_bytes`](Self::gpu_bytes) would be, even for a scene that no device could hold. It builds no table.
    pub fn gpu_bytes_of(scene: &Scene) -> u64 {
        let scene = SceneRef::from(scene);
        let mut packed = PackedScene::new(Materials::new(scene.palette));
        packed.plan(scene, None, None, TableLimits::NONE).map_or(u64::MAX, |plan| planned_bytes(scene, &packed, &plan))
    }
}

fn planned_bytes(scene: SceneRef, packed: &PackedScene, plan: &Plan) -> u64 {
    let atlas = scene.palette.atlas().filter(|_| plan.traits.intersects(BlockTraits::TEXTURED));
    4 * pools::first_capacities(plan.most_words).iter().sum::<u64>()
        + packed.materials.bytes().len() as u64
        + ObjectTable::default().most_bytes(scene.layout)
        + ObjectTable::most_island_bytes(scene.layout, packed)
        + atlas.map_or(0, |atlas| AtlasLayout::new(atlas).bytes(atlas))
}

pub(super) fn check_pools(words: PerPool<u64>, allowed: u64) -> Result<(), UploadError> {
    Pool::ALL.into_iter().try_for_each(|pool| UploadError::check(pool.name(), 4 * words[pool as usize], allowed))
}
