//! Stills of any size, with no window.

use std::time::{Duration, Instant};

use glam::{IVec3, UVec2, Vec3};

use super::slots::Slot;
use super::view::Region;
use super::{Frame, Gpu, Mode, Output, Picture, RenderError, View};
use crate::blocks::Face;
use crate::gpu::{GpuGridResident, UploadStats};
use crate::world::{ObjectId, Scene};

/// Drivers end a submission that runs for about two seconds, so a still goes in tiles, a few samples at a time.
const TILE: UVec2 = UVec2::new(2048, 256);
/// Live light looks at its neighbours, so its tiles are large, and have a margin that is drawn and thrown away.
const LIVE_TILE: UVec2 = UVec2::new(2560, 1440);
const LIVE_MARGIN: u32 = 64;
const SUBMISSION_TIME: Duration = Duration::from_millis(50);
const MAX_SAMPLES_AT_ONCE: u32 = 64;

/// What the GPU's ray through a pixel's centre found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PixelHit {
    /// The object.
    pub object: ObjectId,
    /// The cell, in the object's grid.
    pub cell: IVec3,
    /// The face, in the object's grid.
    pub face: Face,
    /// The face's normal in the scene.
    pub normal: Vec3,
    /// The distance along the ray.
    pub distance: f32,
    /// The sRGB colour.
    pub color: [u8; 3],
}

/// A resident scene, and all that it takes to get pictures of it.
///
/// ```
/// use voxcast::{Camera, Frame, Gpu, Grid, Headless, Mode, Scene, Voxel};
///
/// let mut grid = Grid::new();
/// grid.set([0, 0, 0], Voxel::color([200, 30, 30]));
/// let mut headless = Headless::new(&Gpu::open(None)?);
/// headless.update(&Scene::from(grid))?;
///
/// let camera = Camera::looking_at([0.5, 0.5, 4.0], [0.5; 3]);
/// let picture = headless.render(&Frame::new(camera).with_mode(Mode::Albedo), [9, 9])?;
/// assert_eq!(picture.color_at(4, 4), [200, 30, 30, 255]);
/// # Ok::<(), voxcast::render::RenderError>(())
/// ```
pub struct Headless {
    gpu: Gpu,
    resident: GpuGridResident,
}

impl Headless {
    /// Starts with an empty scene.
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), resident: GpuGridResident::new(&gpu.device) }
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The scene on the device.
    pub fn resident(&self) -> &GpuGridResident {
        &self.resident
    }

    /// The scene on the device, for setting its budget.
    pub fn resident_mut(&mut self) -> &mut GpuGridResident {
        &mut self.resident
    }

    /// Uploads what has changed in `scene`, and waits until the GPU has it.
    pub fn update(&mut self, scene: &Scene) -> Result<UploadStats, RenderError> {
        let mut encoder = self.gpu.encoder();
        let stats = self.resident.update(&self.gpu.queue, &mut encoder, scene)?;
        self.gpu.run(encoder).map(|()| stats)
    }

    /// A finished picture.
    pub fn render(&self, frame: &Frame, size: impl Into<UVec2>) -> Result<Picture, RenderError> {
        let size = size.into();
        let mut picture = Picture::with_width(size.x);
        self.render_bands(
            frame,
            size,
            |_| {},
            |band| {
                picture.append_rows(band);
                Ok(())
            },
        )?;
        Ok(picture)
    }

    /// Hands a finished picture to `take_band` some rows at a time, from the top. `progress` hears the share done.
    pub fn render_bands(
        &self,
        frame: &Frame,
        size: UVec2,
        mut progress: impl FnMut(f64),
        mut take_band: impl FnMut(&Picture) -> std::io::Result<()>,
    ) -> Result<(), RenderError> {
        Picture::check_size(size)?;
        let (tile_size, margin) = if frame.mode.is_live() { (LIVE_TILE, LIVE_MARGIN) } else { (TILE, 0) };
        let mut view = View::new(&self.gpu.device, size.min(tile_size))?;
        let mut done = 0.0;
        for top in (0..size.y).step_by(tile_size.y as usize) {
            let band_size = UVec2::new(size.x, tile_size.y.min(size.y - top));
            let pixels = band_size.element_product() as usize;
            let mut band = Picture { size: band_size, color: vec![[0; 4]; pixels], depth: vec![0.0; pixels] };
            for left in (0..size.x).step_by(tile_size.x as usize) {
                let kept = UVec2::new(left, top);
                let kept_size = tile_size.min(size - kept);
                let corner = kept.saturating_sub(UVec2::splat(margin));
                view.resize((kept + kept_size + margin).min(size) - corner)?;
                view.restart();
                view.region = Region { corner, whole: size, ..view.region };
                // Smoothing looks at neighbours, and would show the seams between tiles.
                view.smooths_edges = false;
                let share = kept_size.as_dvec2().element_product() / size.as_dvec2().element_product();
                self.finish(&mut view, frame, |tile_done| progress(done + share * tile_done))?;
                done += share;

                let tile = self.gpu.read_picture(&view)?;
                let part = Region { corner: kept - corner, size: kept_size, whole: tile.size };
                paste(&mut band.color, size.x, left, &tile.color, part);
                paste(&mut band.depth, size.x, left, &tile.depth, part);
            }
            take_band(&band)?;
        }
        Ok(())
    }

    /// Renders once into a view of your own, as a frame loop would, and waits for the GPU.
    pub fn advance(&self, view: &mut View, frame: &Frame) -> Result<(), RenderError> {
        let mut encoder = self.gpu.encoder();
        self.gpu.renderer.render(&mut encoder, &self.resident, view, frame)?;
        self.gpu.renderer.warn_of_caps(&mut encoder, view);
        self.gpu.run(encoder)
    }

    fn finish(&self, view: &mut View, frame: &Frame, mut progress: impl FnMut(f64)) -> Result<(), RenderError> {
        let mut at_once = 1;
        while !view.is_finished() {
            let (mut encoder, started) = (self.gpu.encoder(), Instant::now());
            for _ in 0..at_once {
                self.gpu.renderer.render(&mut encoder, &self.resident, view, frame)?;
            }
            if view.is_finished() {
                self.gpu.renderer.warn_of_caps(&mut encoder, view);
            }
            self.gpu.run(encoder)?;
            let would_fit = SUBMISSION_TIME.div_duration_f64(started.elapsed()) * f64::from(at_once);
            at_once = (would_fit as u32).clamp(1, MAX_SAMPLES_AT_ONCE);
            progress(f64::from(view.samples()) / f64::from(frame.sample_count()));
        }
        Ok(())
    }

    /// What primary visibility finds in each pixel, in rows from the top. Glass counts as solid.
    pub fn hits(&self, frame: &Frame, size: impl Into<UVec2>) -> Result<Vec<Option<PixelHit>>, RenderError> {
        let view = self.inspect(frame, size.into(), Mode::Albedo)?;
        let picture = self.gpu.read_picture(&view)?;
        let records: Vec<[i32; 4]> = self.gpu.read_texture(view.textures.get(Slot::Hits).texture())?;
        let normals: Vec<[f32; 4]> = self.gpu.read_texture(view.output(Output::Normal).texture())?;
        let hit = |(pixel, &[x, y, z, code]): (usize, &[i32; 4])| {
            let [red, green, blue, _] = picture.color[pixel];
            Some(PixelHit {
                object: self.resident.object_with_number(u32::try_from(code).ok()? >> 3)?,
                cell: IVec3::new(x, y, z),
                face: Face::ALL[code as usize & 7],
                normal: Vec3::from_slice(&normals[pixel]),
                distance: picture.depth[pixel],
                color: [red, green, blue],
            })
        };
        Ok(records.iter().enumerate().map(hit).collect())
    }

    /// The number of traversal steps that each pixel's primary ray takes, in rows from the top.
    pub fn steps(&self, frame: &Frame, size: impl Into<UVec2>) -> Result<Vec<u32>, RenderError> {
        let view = self.inspect(frame, size.into(), Mode::Steps)?;
        let normals: Vec<[f32; 4]> = self.gpu.read_texture(view.output(Output::Normal).texture())?;
        Ok(normals.into_iter().map(|[.., steps]| steps as u32).collect())
    }

    fn inspect(&self, frame: &Frame, size: UVec2, mode: Mode) -> Result<View, RenderError> {
        let mut view = View::new(&self.gpu.device, size)?;
        view.extras.normals = true;
        view.extras.hits = true;
        self.finish(&mut view, &frame.clone().with_mode(mode), |_| {})?;
        Ok(view)
    }
}

/// Copies a part of a tile into a band, from the column `left` on.
fn paste<T: Copy>(band: &mut [T], band_width: u32, left: u32, tile: &[T], part: Region) {
    let (width, rows) = (part.size.x as usize, tile.chunks_exact(part.whole.x as usize).skip(part.corner.y as usize));
    for (row, tile_row) in band.chunks_exact_mut(band_width as usize).zip(rows) {
        row[left as usize..][..width].copy_from_slice(&tile_row[part.corner.x as usize..][..width]);
    }
}
