//! roxlap-gpu with its own shader, at full detail and with no lights.
//!
//! Its renderer submits each frame itself and reads it back, so it cannot record into a race's encoder. It runs straight
//! after each race instead, and its time is that of a frame less that of a frame that looks away from the scene.

use std::time::Instant;

use rayon::prelude::*;
use roxlap_formats::color::VoxColor;
use roxlap_formats::edit::{SpanOp, Vspan, set_spans_with_colfunc};
use roxlap_formats::vxl::Vxl;
use roxlap_gpu::scene::{COLORS_PER_CHUNK_WORDS, MAX_OCC_PAGES, MipLayout};
use roxlap_gpu::{ChunkUpload, GpuSceneResident, GridUpload, HeadlessSceneRenderer, SceneUpload};
use voxcast::glam::{DVec3, IVec3, UVec2, UVec3};
use voxcast::render::Projection;
use voxcast::{Camera, CellBox, Chunk, Gpu, Grid, Voxel};

use crate::report::Time;
use crate::subjects::Subject;
use crate::{Result, buffers};

/// roxlap's chunk, in its own axes: x, then our z, then our y downward.
const CHUNK: IVec3 = IVec3::new(128, 128, 256);
/// More chunks than any ray crosses.
const MAX_OUTER_STEPS: u32 = 1024;
const FULL_DETAIL: f32 = 0.0;
const FRAMES: usize = 7;

pub struct Roxlap {
    gpu: Gpu,
    resident: GpuSceneResident,
    /// The point of the scene that is roxlap's origin.
    origin: IVec3,
}

/// A view's time and picture.
pub struct Shot {
    pub time: Time,
    pub color: Vec<[u8; 4]>,
    pub depth: Vec<f32>,
}

impl Roxlap {
    pub fn new(gpu: &Gpu, subject: &Subject) -> Result<Self> {
        let cells = subject.bounds.cells_to_chunks().chunks_to_cells();
        let (origin, size) = (cells.min().with_y(cells.max().y + 1), cells.size());
        let counts = (UVec3::new(size.x, size.z, size.y) - 1) / CHUNK.as_uvec3() + 1;
        let places = Vec::from_iter(CellBox::new(IVec3::ZERO, counts.as_ivec3() - 1).cells());
        let convert = |place: IVec3| Some((place.to_array(), convert_chunk(&subject.grid, origin, place)?));
        let grid = GridUpload {
            vsid: CHUNK.x as u32,
            origin_chunk: [0; 3],
            chunks_dims: counts.to_array(),
            pool_dims: counts.to_array().map(u32::next_power_of_two),
            chunks: places.into_par_iter().filter_map(convert).collect(),
        };
        check_fit(gpu, &grid)?;
        let resident = GpuSceneResident::upload(&gpu.device, &SceneUpload { grids: vec![grid] });
        gpu.run(gpu.encoder())?;
        Ok(Self { gpu: gpu.clone(), resident, origin })
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.resident.resident_bytes()
    }

    pub fn shoot(&self, camera: &Camera, size: UVec2) -> Result<Shot> {
        let Self { gpu: Gpu { device, queue, .. }, resident, origin } = self;
        let renderer = HeadlessSceneRenderer::new(device, queue, size.x, size.y);
        let above = origin.as_dvec3() + DVec3::Y;
        let (ahead, away) =
            (self.convert_camera(camera)?, self.convert_camera(&Camera::looking_at(above, above + DVec3::Y))?);
        // This call writes colour and depth, as the others do, but hands back only the depth.
        let depth_from = |camera: roxlap_gpu::Camera| {
            let fov = camera.fov_y_rad;
            renderer.render_depth_with_transforms(
                device,
                queue,
                resident,
                &[camera],
                &[],
                fov,
                MAX_OUTER_STEPS,
                FULL_DETAIL,
            )
        };
        let ms_from = |camera| {
            let started = Instant::now();
            depth_from(camera);
            started.elapsed().as_secs_f64() * 1e3
        };
        let color = renderer.render(device, queue, resident, &[ahead], ahead.fov_y_rad, MAX_OUTER_STEPS, FULL_DETAIL);
        let depth = depth_from(ahead);
        let mut times: [f64; FRAMES] = std::array::from_fn(|_| ms_from(ahead) - ms_from(away));
        times.sort_by(f64::total_cmp);
        self.gpu.check()?;
        // Noise can outweigh a frame that sees next to nothing.
        let median_ms = times[FRAMES / 2].max(1e-3);
        let time = Time { median_ms, spread: (times[FRAMES - 1] - times[0]) / median_ms, timer: None };
        Ok(Shot { time, color: color.into_iter().map(u32::to_le_bytes).collect(), depth })
    }

    fn convert_camera(&self, camera: &Camera) -> Result<roxlap_gpu::Camera> {
        let Projection::Perspective { fov_degrees } = camera.projection else {
            return Err("roxlap has only perspective cameras".into());
        };
        let turn = |vector: DVec3| [vector.x as f32, vector.z as f32, -vector.y as f32];
        Ok(roxlap_gpu::Camera {
            position: turn(camera.eye - self.origin.as_dvec3()),
            right: turn(camera.rotation * DVec3::X),
            down: turn(camera.rotation * DVec3::NEG_Y),
            forward: turn(camera.forward()),
            fov_y_rad: fov_degrees.to_radians() as f32,
        })
    }
}

/// Every slot of roxlap's pool is as large as the fullest, and it panics if they outgrow the device's buffers.
fn check_fit(gpu: &Gpu, grid: &GridUpload) -> Result<()> {
    let colors = grid.chunks.iter().map(|(_, chunk)| chunk.mips.iter().map(|mip| mip.colors.len() as u64).sum());
    let color_words = colors.fold(COLORS_PER_CHUNK_WORDS.into(), u64::max);
    let mask_words = u64::from(MipLayout::for_vsid(grid.vsid).occ_words_per_slot).div_ceil(MAX_OCC_PAGES as u64);
    let slots = u64::from(UVec3::from(grid.pool_dims).element_product());
    let (bytes, limit) = (4 * slots * color_words.max(mask_words), buffers::storage_limit(gpu));
    if bytes > limit {
        return Err(format!("it needs a buffer of {bytes} bytes, and one on this device holds {limit}").into());
    }
    Ok(())
}

/// The chunk at `place` in roxlap's axes, unless it is empty.
fn convert_chunk(grid: &Grid, origin: IVec3, place: IVec3) -> Option<ChunkUpload> {
    let first = place * CHUNK;
    let top = origin + IVec3::new(first.x, -1 - first.z, first.y);
    let cells = CellBox::new(top, top + IVec3::new(CHUNK.x - 1, 1 - CHUNK.z, CHUNK.y - 1));
    let index = |x: i32, y: i32, z: i32| ((y * CHUNK.x + x) * CHUNK.z + z) as usize;
    let mut chunks = grid.chunks_in(cells.cells_to_chunks()).peekable();
    chunks.peek()?;
    let (mut voxels, mut solid) = (vec![Voxel::EMPTY; CHUNK.element_product() as usize], 0);
    for (position, chunk) in chunks {
        for (cell, voxel) in chunk.solid_cells() {
            let from_top = position * Chunk::SIDE + cell - top;
            voxels[index(from_top.x, from_top.z, -from_top.y)] = voxel;
            solid += 1;
        }
    }

    let mut spans = Vec::new();
    for (column, voxels) in (0..).zip(voxels.chunks_exact(CHUNK.z as usize)) {
        let (x, y, mut z) = (column % CHUNK.x as u32, column / CHUNK.x as u32, 0);
        for run in voxels.chunk_by(|a, b| a.is_empty() == b.is_empty()) {
            if !run[0].is_empty() {
                spans.push(Vspan { x, y, z0: z as u8, z1: (z + run.len() - 1) as u8 });
            }
            z += run.len();
        }
    }
    // `Vxl::from_dense` would do, but reserves too little for a chunk as porous as a sponge.
    let mut vxl = Vxl::empty(CHUNK.x as u32);
    vxl.reserve_edit_capacity(8 * (solid + spans.len()));
    set_spans_with_colfunc(&mut vxl, &spans, SpanOp::Insert, |x, y, z| {
        let [red, green, blue] = voxels.get(index(x, y, z)).and_then(|voxel| voxel.as_color()).unwrap_or_default();
        // The high byte is brightness, and this one leaves the colour as it is.
        VoxColor(u32::from_be_bytes([0x80, red, green, blue]))
    });
    Some(roxlap_gpu::decompress_chunk(&vxl))
}
