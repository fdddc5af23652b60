//! All that lives on one device: the resident scene, the picture and the panels. Losing it loses nothing of the app's.

mod guides;
mod meter;
mod pacing;
mod tracer;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use voxcast::glam::UVec2;
use voxcast::gpu::UploadError;
use voxcast::render::{Output, RenderError};
use voxcast::{Gpu, Mode, wgpu};
use web_time::Instant;

use self::guides::Guides;
use self::meter::Work;
use self::tracer::{Activity, Tracer};
use super::app::{App, Claims, Request};
use super::panels::readings::{PANELS_PASS, Readings, Refinement};
use super::panels::{self, Panels};
use super::session::{Job, Once, Streaming, Topic};
use crate::{paths, terminal};

/// What an endless world may add in a frame.
const STREAMED_BYTES_A_FRAME: u64 = 2 << 20;
const HORIZON: u32 = 65_536;

pub struct Display {
    pub gpu: Gpu,
    pub egui: egui::Context,
    pub tracer: Tracer,
    panels: Panels,
    painter: egui_wgpu::Renderer,
    format: wgpu::TextureFormat,
    adapter_name: String,
    /// The picture, as egui knows it.
    picture: Option<(egui::TextureId, wgpu::TextureView)>,
    /// The panels of the frame that is about to be painted.
    shapes: Vec<egui::ClippedPrimitive>,
    stale_textures: Vec<egui::TextureId>,
    panels_due: Option<Instant>,
    last_input: Instant,
    refusal: Option<UploadError>,
    screenshot: Option<Job<PathBuf>>,
    update_time: Duration,
}

impl Display {
    /// `format` is that of the targets to paint.
    pub fn new(
        gpu: Gpu,
        adapter: wgpu::AdapterInfo,
        format: wgpu::TextureFormat,
        app: &mut App,
    ) -> Result<Self, RenderError> {
        let is_software = adapter.device_type == wgpu::DeviceType::Cpu;
        let horizon = app.distances.horizon.unwrap_or(HORIZON);
        let view_distance = app.distances.view_distance.unwrap_or(match (adapter.device_type, horizon) {
            (wgpu::DeviceType::Cpu, 0) => 1024,
            (wgpu::DeviceType::DiscreteGpu, 0) => 2048,
            (_, 0) => 1536,
            // A software driver shares its cores with the workers.
            (wgpu::DeviceType::Cpu, _) => 320,
            // A page has one thread for all its work.
            _ if cfg!(web) => 512,
            _ => 1024,
        });
        // A slow frame lasts as long as many fast ones, and has to take in as much.
        let bytes_per_frame = STREAMED_BYTES_A_FRAME * if is_software { 4 } else { 1 };
        let is_first_device = app.streaming.is_none();
        if is_first_device && !is_software && app.look.mode == app.look.real_time_mode {
            app.look.set_mode(Mode::Live);
        }
        app.first_mode.take().into_iter().for_each(|mode| app.look.set_mode(mode));
        app.streaming.get_or_insert(Streaming { view_distance, horizon, bytes_per_frame });

        // Dithering would change the picture's bytes on their way to the window.
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let egui = egui::Context::default();
        Ok(Self {
            tracer: Tracer::new(&gpu, is_software)?,
            panels: Panels::new(&egui),
            painter: egui_wgpu::Renderer::new(&gpu.device, format, options),
            gpu,
            egui,
            format,
            adapter_name: adapter.name,
            picture: None,
            shapes: Vec::new(),
            stale_textures: Vec::new(),
            panels_due: None,
            last_input: Instant::now(),
            refusal: None,
            screenshot: None,
            update_time: Duration::ZERO,
        })
    }

    pub fn adapter_name(&self) -> &str {
        &self.adapter_name
    }

    /// The first half of a frame: input, time, and laying the panels out.
    pub fn update(&mut self, app: &mut App, mut input: egui::RawInput) -> egui::PlatformOutput {
        let now = Instant::now();
        self.tracer.poll();
        self.finish_screenshot(app);
        if !input.events.is_empty() {
            self.last_input = now;
        }
        let is_blocked = self.egui.any_popup_open() || app.shows_help;
        let covers = |at| is_blocked || self.egui.layer_id_at(at).is_some_and(|it| it.order != egui::Order::Background);
        app.input.modifiers = input.modifiers;
        input.events =
            app.take_input(input.events, &Claims { is_typing: self.egui.text_edit_focused(), covers: &covers });
        self.follow_camera(app);
        app.advance(now, &mut |scene, upload| self.tracer.load(scene, upload));

        let picture = app.session.has_document().then(|| self.picture_id());
        let readings = Readings {
            adapter_name: &self.adapter_name,
            picture,
            guides: guides::shape,
            refinement: self.tracer.refinement(),
            is_compiling: self.tracer.is_compiling,
            scene_bytes: self.tracer.resident.gpu_bytes(),
            statistics: &self.tracer.meter.statistics,
        };
        let mut output = self.egui.run_ui(input, |ui| self.panels.show(ui, app, &readings));
        if app.take_request(Request::CopyCommand) {
            output.platform_output.commands.push(egui::OutputCommand::CopyText(app.render_command()));
        }
        let delay = output.viewport_output.values().map(|viewport| viewport.repaint_delay).min();
        self.panels_due = delay.and_then(|delay| now.checked_add(delay));

        self.stale_textures.drain(..).for_each(|id| self.painter.free_texture(&id));
        for (id, change) in &output.textures_delta.set {
            self.painter.update_texture(&self.gpu.device, &self.gpu.queue, *id, change);
        }
        self.stale_textures = output.textures_delta.free;
        self.shapes = self.egui.tessellate(output.shapes, output.pixels_per_point);
        self.update_time = now.elapsed();
        output.platform_output
    }

    fn follow_camera(&mut self, app: &App) {
        self.tracer.resident.set_focus(Some(app.distances.focus(app.camera().eye)));
    }

    /// The panels name the picture before it is traced, so it starts as a blank.
    fn picture_id(&mut self) -> egui::TextureId {
        let register = || {
            let blank = self.tracer.blank().clone();
            (self.painter.register_native_texture(&self.gpu.device, &blank, wgpu::FilterMode::Linear), blank)
        };
        self.picture.get_or_insert_with(register).0
    }

    /// The second half: uploads, traces, and draws it all into `target`.
    pub fn paint(&mut self, app: &mut App, target: &wgpu::Texture) -> Result<(), RenderError> {
        let (now, mut encoder) = (Instant::now(), self.gpu.encoder());
        let work = if app.session.has_document() { self.trace(&mut encoder, app, now)? } else { None };

        let Gpu { device, queue, .. } = &self.gpu;
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: UVec2::new(target.width(), target.height()).into(),
            pixels_per_point: self.egui.pixels_per_point(),
        };
        let uploads = self.painter.update_buffers(device, queue, &mut encoder, &self.shapes, &screen);
        let [r, g, b, a] = panels::BACKDROP.to_normalized_gamma_f32().map(f64::from);
        let attachment = wgpu::RenderPassColorAttachment {
            view: &target.create_view(&Default::default()),
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                store: wgpu::StoreOp::Store,
            },
            resolve_target: None,
            depth_slice: None,
        };
        let timer = self.tracer.meter.timer().filter(|_| work.is_some());
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(PANELS_PASS),
            color_attachments: &[Some(attachment)],
            timestamp_writes: timer.and_then(|timer| timer.render_pass(PANELS_PASS)),
            ..Default::default()
        });
        self.painter.render(&mut pass.forget_lifetime(), &self.shapes, &screen);
        if let Some(work) = work {
            self.tracer.meter.end_frame(&mut encoder, work);
        }
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        self.tracer.meter.statistics.cpu_ms = (self.update_time + now.elapsed()).as_secs_f64() * 1e3;

        if self.screenshot.is_none() && app.take_request(Request::Screenshot) && app.session.has_document() {
            self.start_screenshot(app)?;
        }
        self.gpu.check()
    }

    fn trace(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        app: &mut App,
        now: Instant,
    ) -> Result<Option<Work>, RenderError> {
        self.upload(encoder, app);
        let is_playing = app.session.document.playback.as_ref().is_some_and(|playback| playback.is_playing());
        let activity = Activity {
            will_move: is_playing || app.is_streaming || app.input.is_dragging(),
            last_input: self.last_input,
        };
        let work = self.tracer.trace(encoder, app.frame(), app.viewport.pixels, activity, now)?;
        if let Some(size) = self.tracer.take_reduced_size() {
            let sizes = instead_of(size, app.viewport.pixels);
            let text = format_args!("the picture rests at {sizes}, as that would take this GPU too long");
            app.session.notices.warn_once(Once::Resolution, text);
        }

        let device = &self.gpu.device;
        if let Some(((view, camera), (id, bound))) = self.tracer.picture().zip(self.picture.as_mut()) {
            if bound != view.output(Output::Color) {
                bound.clone_from(view.output(Output::Color));
                self.painter.update_egui_texture_from_wgpu_texture(device, bound, wgpu::FilterMode::Linear, *id);
            }
            if app.has_guides() {
                let guides =
                    self.painter.callback_resources.entry().or_insert_with(|| Guides::new(device, self.format));
                guides.follow(device, view, camera, app);
            }
        }
        Ok(work)
    }

    /// A scene that has outgrown the device keeps its last picture, and can still be undone or saved.
    fn upload(&mut self, encoder: &mut wgpu::CommandEncoder, app: &mut App) {
        self.follow_camera(app);
        let (document, notices) = (&mut app.session.document, &mut app.session.notices);
        document.follow_clip();
        let refusal = self.tracer.update(encoder, document.shown()).err();
        if let Some(coarsening) = self.tracer.resident.coarsening().filter(|_| refusal.is_none()) {
            notices.warn_once(Once::Coarsening, format_args!("{}: {coarsening}", document.name()));
        }
        if let Some(endless) = &mut document.endless {
            endless.driver.fit_device(&self.gpu.device.limits());
            if refusal.is_some() && endless.driver.give_way() {
                app.is_streaming = true;
                return;
            }
            endless.driver.take_warnings().iter().for_each(|warning| notices.warn(warning));
        }
        match &refusal {
            None => notices.resolve(Topic::Drawing),
            Some(error) if self.refusal.is_none() => {
                notices.fail(Topic::Drawing, &anyhow::anyhow!("the latest changes are kept but not shown: {error}"));
            }
            _ => {}
        }
        self.refusal = refusal;
    }

    fn start_screenshot(&mut self, app: &mut App) -> Result<(), RenderError> {
        let picture = self.tracer.screenshot(&app.frame(), app.viewport.pixels)?;
        if let Some(Refinement { size, samples, wanted_samples }) = self.tracer.refinement() {
            let notices = &mut app.session.notices;
            if size != app.viewport.pixels {
                notices.warn(format_args!("the screenshot has {}", instead_of(size, app.viewport.pixels)));
            }
            if samples < wanted_samples {
                notices.warn(format_args!("the screenshot has {samples} of {wanted_samples} samples; wait for more"));
            }
        }
        let stem = format!("{}-screenshot", app.session.stem());
        let path = paths::absolute(&paths::unused_path(&paths::outside_worlds("."), &stem, "png"));
        self.screenshot = Some(Job::awaiting("The screenshot".into(), &app.session.waker, async move {
            picture.await?.save_png(&path).with_context(|| path.display().to_string())?;
            terminal::print(terminal::plain_text(format_args!("Wrote {}", path.display()))).map(|()| path)
        }));
        Ok(())
    }

    fn finish_screenshot(&mut self, app: &mut App) {
        match self.screenshot.as_ref().and_then(Job::poll) {
            Some(Ok(path)) => app.session.notices.inform(format_args!("Wrote {}", path.display())),
            Some(Err(error)) => app.session.notices.fail(Topic::Saving, &error),
            None => return,
        }
        self.screenshot = None;
    }

    /// Whether quitting now would cut a file short.
    pub fn is_writing(&self) -> bool {
        self.screenshot.is_some()
    }

    /// When the next frame is wanted, if there is no input before. With nothing to paint on, the picture can wait.
    pub fn due(&self, app: &App, has_painted: bool) -> Option<Instant> {
        let now = Instant::now();
        let for_picture = [self.panels_due, self.tracer.due, app.picture_due(now)].into_iter().filter(|_| has_painted);
        for_picture.chain([app.session.due(now)]).flatten().min()
    }
}

fn instead_of(size: UVec2, wanted: UVec2) -> String {
    format!("{} × {} pixels instead of {} × {}", size.x, size.y, wanted.x, wanted.y)
}
