//! Keeps the scene resident, and decides what the renderer traces in each frame.

use std::collections::HashSet;
use std::mem::Discriminant;
use std::time::Duration;

use voxcast::glam::UVec2;
use voxcast::gpu::{GridUpload, UploadError};
use voxcast::render::{Output, Picture, Projection, Quality, RenderError};
use voxcast::{Camera, Frame, Gpu, GpuGridResident, Mode, Scene, View, wgpu};
use web_time::Instant;

use super::meter::{Meter, Work};
use super::pacing::{Pacing, Workload, workload_of};
use crate::viewer::app::resting_mode;
use crate::viewer::panels::readings::Refinement;

/// A screenshot of an unfinished picture waits for this many samples.
const SCREENSHOT_SAMPLES: u32 = 16;
const POLL_INTERVAL: Duration = Duration::from_millis(4);
/// How often to ask whether a shader has compiled.
const COMPILE_POLL_INTERVAL: Duration = Duration::from_millis(30);

/// What the user is doing.
#[derive(Clone, Copy)]
pub struct Activity {
    /// A drag, an animation or streaming is under way, even if this frame is like the last.
    pub will_move: bool,
    pub last_input: Instant,
}

pub struct Tracer {
    gpu: Gpu,
    pub resident: GpuGridResident,
    pub meter: Meter,
    pacing: Pacing,
    /// One view for a picture at rest and one for a smaller, moving one, so that stopping remakes no texture.
    views: [View; 2],
    /// The view that holds the picture, and the frame that it is of.
    shown: Option<(usize, Frame)>,
    /// The last frame that was asked for, with its size.
    wanted: Option<(Frame, UVec2)>,
    reduced_size: Option<UVec2>,
    has_changed: bool,
    changed_at: Instant,
    quality: Quality,
    /// Whether live light has all its frames at rest, so that path tracing can take over.
    live_has_settled: bool,
    /// The shaders that have run. An orthographic camera has shaders of its own.
    used_shaders: HashSet<(Workload, Discriminant<Projection>)>,
    /// Whether the last picture is still shown because the next one's shaders are not ready.
    pub is_compiling: bool,
    /// When there is more to do.
    pub due: Option<Instant>,
}

impl Tracer {
    pub fn new(gpu: &Gpu, is_software: bool) -> Result<Self, RenderError> {
        Ok(Self {
            gpu: gpu.clone(),
            resident: GpuGridResident::new(&gpu.device),
            meter: Meter::new(gpu, is_software),
            pacing: Pacing::new(is_software),
            views: [View::new(&gpu.device, UVec2::ONE)?, View::new(&gpu.device, UVec2::ONE)?],
            shown: None,
            wanted: None,
            reduced_size: None,
            has_changed: true,
            changed_at: Instant::now(),
            quality: Quality::default(),
            live_has_settled: false,
            used_shaders: HashSet::new(),
            is_compiling: false,
            due: None,
        })
    }

    /// Replaces the scene. One that does not fit leaves the last in place.
    pub fn load(&mut self, scene: &Scene, upload: Option<GridUpload>) -> anyhow::Result<()> {
        let mut encoder = self.gpu.encoder();
        let stats = match upload {
            Some(upload) => self.resident.load(&self.gpu.queue, &mut encoder, scene, upload)?,
            None => self.resident.update(&self.gpu.queue, &mut encoder, scene)?,
        };
        self.meter.note_upload(stats.bytes);
        self.gpu.queue.submit([encoder.finish()]);
        self.has_changed = true;
        Ok(())
    }

    pub fn update(&mut self, encoder: &mut wgpu::CommandEncoder, scene: &Scene) -> Result<(), UploadError> {
        let stats = self.resident.update(&self.gpu.queue, encoder, scene)?;
        self.meter.note_upload(stats.bytes);
        self.has_changed |= stats.changed_picture;
        Ok(())
    }

    /// Takes in the times of earlier frames.
    pub fn poll(&mut self) {
        // A lost device is reported by `Gpu::check`.
        self.gpu.device.poll(wgpu::PollType::Poll).ok();
        if let Some((work, frame)) = self.meter.collect() {
            self.pacing.note(work.workload, work.camera_rays, frame.tracing_ms());
        }
    }

    /// The view that holds the picture, and its camera.
    pub fn picture(&self) -> Option<(&View, &Camera)> {
        self.shown.as_ref().map(|(index, frame)| (&self.views[*index], &frame.camera))
    }

    /// A texture to show before there is a picture.
    pub fn blank(&self) -> &wgpu::TextureView {
        self.views[1].output(Output::Color)
    }

    pub fn refinement(&self) -> Option<Refinement> {
        let ((index, shown), (wanted, _)) = self.shown.as_ref().zip(self.wanted.as_ref())?;
        let view = &self.views[*index];
        let samples = if shown.mode == resting_mode(wanted.mode) { view.samples() } else { 0 };
        Some(Refinement { size: view.size(), samples, wanted_samples: wanted.sample_count() })
    }

    /// The picture's size when it last came to rest, if that was less than was asked for.
    pub fn take_reduced_size(&mut self) -> Option<UVec2> {
        self.reduced_size.take()
    }

    /// Records what is worth tracing now: a quick picture while things move, and refinement once they rest.
    pub fn trace(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        mut frame: Frame,
        asked: UVec2,
        activity: Activity,
        now: Instant,
    ) -> Result<Option<Work>, RenderError> {
        let full = self.within_limits(asked);
        if let Some((wanted, _)) = &mut self.wanted {
            wanted.samples = frame.samples;
        }
        self.has_changed |= self.wanted.replace((frame.clone(), full)).is_none_or(|it| it.0 != frame || it.1 != full);
        if self.has_changed {
            self.changed_at = now;
            self.quality = self.pacing.live_quality(frame.traversal, full);
            self.live_has_settled = false;
        }
        let preview_mode = if frame.mode == Mode::Path { Mode::Lit } else { frame.mode };
        frame.quality = self.quality;
        frame.mode = resting_mode(frame.mode);
        let resting = workload_of(&frame);
        let rest_delay = self.pacing.rest_delay(resting, full);
        let is_slow = self.pacing.is_slow(resting, full);
        // A slow sample would hold the pointer up, so it waits for the user to pause too.
        let rests_at = if is_slow { self.changed_at.max(activity.last_input) } else { self.changed_at } + rest_delay;
        let is_moving = now < rests_at || (is_slow && activity.will_move);
        self.due = self.meter.is_waiting().then_some(now + POLL_INTERVAL);

        let was_compiling = std::mem::take(&mut self.is_compiling);
        if frame.mode != preview_mode && (is_moving || (preview_mode == Mode::Live && !self.live_has_settled)) {
            frame = self.preview(frame, preview_mode);
        }
        let is_stand_in = frame.mode == Mode::Lit && preview_mode == Mode::Live;
        if is_stand_in {
            self.is_compiling = true;
            self.due = Some(now + COMPILE_POLL_INTERVAL);
        }
        let workload = workload_of(&frame);
        let size = self.pacing.size(workload, full, is_moving);
        let is_smoothing_for_free = size == full && self.shown.as_ref() == Some(&(0, frame.clone()));
        if is_moving && !self.has_changed && ((is_slow && frame.mode != Mode::Live) || !is_smoothing_for_free) {
            self.due = self.due.or((now < rests_at).then_some(rests_at));
            return Ok(None);
        }
        let index = usize::from(is_moving && size != full);
        if !self.gpu.renderer.warm_up(&self.resident, &self.views[index], &frame) {
            self.is_compiling = true;
            self.due = Some(now + COMPILE_POLL_INTERVAL);
            return Ok(None);
        }
        let is_new = self.used_shaders.insert((workload, std::mem::discriminant(&frame.camera.projection)));
        let is_first_use = is_new || was_compiling;

        self.reduced_size = (!is_moving && size != asked).then_some(size);
        let view = &mut self.views[index];
        view.resize(size)?;
        let mut samples = 0;
        while samples < if is_moving { 1 } else { self.pacing.samples_a_frame(workload, size) }
            && self.gpu.renderer.render_timed(encoder, &self.resident, view, &frame, self.meter.timer())?
        {
            samples += 1;
        }
        let has_just_settled = frame.mode == Mode::Live && !is_moving && view.is_finished();
        self.live_has_settled |= has_just_settled;
        self.shown = Some((index, frame));
        self.has_changed = false;
        self.due = (samples > 0 || has_just_settled).then_some(now).or(self.due).or(is_moving.then_some(rests_at));
        let camera_rays = size.as_dvec2().element_product() * f64::from(samples);
        Ok((samples > 0).then_some(Work { workload, camera_rays, is_first_use }))
    }

    /// What is shown on the way to a path-traced picture. `lit` compiles soonest, so it stands in for live light.
    fn preview(&self, resting: Frame, mode: Mode) -> Frame {
        let is_ready = |frame: &Frame| self.gpu.renderer.warm_up(&self.resident, &self.views[0], frame);
        let mut frame = resting.clone().with_mode(mode);
        frame.samples = None;
        // A browser compiles in turn with its frames, so there the first picture must not wait behind the others.
        if (cfg!(web) && self.shown.is_none()) || !is_ready(&frame) {
            return frame.with_mode(Mode::Lit);
        }
        // It is wanted as soon as things rest.
        is_ready(&resting);
        // Otherwise `lit` would stand in again when the quality rises.
        let mut at_best = frame.clone();
        at_best.quality = Quality::High;
        is_ready(&at_best);
        frame
    }

    fn within_limits(&self, size: UVec2) -> UVec2 {
        size.clamp(UVec2::ONE, UVec2::splat(self.gpu.device.limits().max_texture_dimension_2d))
    }

    /// The picture as it is at rest, with its edges smoothed.
    pub fn screenshot(
        &mut self,
        frame: &Frame,
        full: UVec2,
    ) -> Result<impl Future<Output = Result<Picture, RenderError>> + use<>, RenderError> {
        let mut frame = frame.clone();
        frame.quality = self.quality;
        if self.live_has_settled {
            frame.mode = resting_mode(frame.mode);
        }
        let size = self.pacing.size(workload_of(&frame), self.within_limits(full), false);
        let view = &mut self.views[0];
        view.resize(size)?;
        loop {
            let mut encoder = self.gpu.encoder();
            let has_traced = self.gpu.renderer.render(&mut encoder, &self.resident, view, &frame)?;
            self.gpu.run(encoder)?;
            if !has_traced || view.samples() >= SCREENSHOT_SAMPLES {
                self.shown = Some((0, frame));
                return Ok(self.gpu.read_picture_async(view));
            }
        }
    }
}
