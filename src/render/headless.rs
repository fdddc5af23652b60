//! Stills of any size, with no window.

use std::time::Duration;

use glam::{IVec3, UVec2, Vec3};
use web_time::Instant;

use super::gpu::wait_for;
use super::slots::Slot;
use super::{Aovs, Frame, Gpu, Mode, Output, Picture, RenderError, View};
use crate::blocks::Face;
use crate::gpu::{GpuGridResident, UploadStats};
use crate::world::{ObjectId, Scene};

/// Drivers end a submission that runs for about two seconds, so a still goes a few samples at a time.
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
    pub(super) aovs: Aovs,
}

impl Headless {
    /// Starts with an empty scene.
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), resident: GpuGridResident::new(&gpu.device), aovs: Aovs::default() }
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

    /// Chooses what pictures hold beside colour and depth. At first that is nothing.
    pub fn set_aovs(&mut self, aovs: Aovs) {
        self.aovs = aovs;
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

    /// Renders once into a view of your own, as a frame loop would, and waits for the GPU.
    pub fn advance(&self, view: &mut View, frame: &Frame) -> Result<(), RenderError> {
        let mut encoder = self.gpu.encoder();
        self.gpu.renderer.render(&mut encoder, &self.resident, view, frame)?;
        self.gpu.renderer.warn_of_caps(&mut encoder, view);
        self.gpu.run(encoder)
    }

    pub(super) fn finish(
        &self,
        view: &mut View,
        frame: &Frame,
        mut progress: impl FnMut(f64),
    ) -> Result<(), RenderError> {
        let (mut at_once, mut running) = (1, None);
        while !view.is_finished() {
            let (mut encoder, started) = (self.gpu.encoder(), Instant::now());
            let done = view.samples();
            for _ in 0..at_once {
                self.gpu.renderer.render(&mut encoder, &self.resident, view, frame)?;
            }
            if view.is_finished() {
                self.gpu.renderer.warn_of_caps(&mut encoder, view);
            }
            // The next samples are recorded while these run. A card that had to wait for them would lower its clock too.
            let submission = self.gpu.queue.submit([encoder.finish()]);
            if let Some((earlier, samples)) = running.replace((submission, at_once)) {
                self.gpu.wait(earlier)?;
                let would_fit = SUBMISSION_TIME.div_duration_f64(started.elapsed()) * f64::from(samples);
                at_once = (would_fit as u32).clamp(1, MAX_SAMPLES_AT_ONCE.min(4 * samples));
                progress(f64::from(done) / f64::from(frame.sample_count()));
            }
        }
        running.map_or(Ok(()), |(last, _)| self.gpu.wait(last)).inspect(|()| progress(1.0))
    }

    /// What primary visibility finds in each pixel, in rows from the top. Glass counts as solid.
    pub fn hits(&self, frame: &Frame, size: impl Into<UVec2>) -> Result<Vec<Option<PixelHit>>, RenderError> {
        wait_for(self.hits_async(frame, size))
    }

    /// Like [`hits`](Self::hits), for a browser.
    pub async fn hits_async(
        &self,
        frame: &Frame,
        size: impl Into<UVec2>,
    ) -> Result<Vec<Option<PixelHit>>, RenderError> {
        let view = self.inspect(frame, size.into(), Mode::Albedo)?;
        let picture = self.gpu.read_picture_async(&view).await?;
        let records: Vec<[i32; 4]> = self.gpu.read_texture_async(view.textures.get(Slot::Hits).texture()).await?;
        let normals: Vec<[f32; 4]> = self.gpu.read_texture_async(view.output(Output::Normal).texture()).await?;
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
