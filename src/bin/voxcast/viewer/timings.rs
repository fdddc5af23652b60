//! `VOXCAST_TIMINGS=FRAMES`: the viewer turns its camera for that many frames, prints how long they took, and quits.

use anyhow::Context;
use voxcast::glam::DVec2;
use voxcast::{Gpu, wgpu};
use web_time::Instant;

use super::app::App;
use super::display::Display;
use crate::terminal;

const VARIABLE: &str = "VOXCAST_TIMINGS";
const RADIANS_A_FRAME: f64 = 0.01;
/// The size that a window would have.
const OFFSCREEN_SIZE: [u32; 2] = [1360, 840];

#[derive(Clone)]
pub struct Timings {
    started: Instant,
    frames: usize,
    has_window: bool,
    first_frame_ms: Option<f64>,
    cpu_ms: Vec<f64>,
}

impl Timings {
    pub fn from_environment() -> anyhow::Result<Option<Self>> {
        let Some(text) = std::env::var_os(VARIABLE) else { return Ok(None) };
        let frames = text.to_str().and_then(|text| text.parse().ok()).filter(|&frames| frames > 0);
        let frames =
            frames.with_context(|| format!("{VARIABLE} is {text:?}, and must be a number of frames above 0"))?;
        Ok(Some(Self { started: Instant::now(), frames, has_window: true, first_frame_ms: None, cpu_ms: Vec::new() }))
    }

    pub fn after_frame(&mut self, app: &mut App, display: &Display) {
        if display.tracer.picture().is_none() || app.session.outcome.is_some() {
            return;
        }
        // It is the first frame once the GPU has drawn it. Later waits stand in for the display's.
        if self.first_frame_ms.is_none() || !self.has_window {
            display.gpu.device.poll(wgpu::PollType::wait_indefinitely()).ok();
        }
        match self.first_frame_ms {
            None => self.first_frame_ms = Some(self.started.elapsed().as_secs_f64() * 1e3),
            Some(_) => self.cpu_ms.push(display.tracer.meter.statistics.cpu_ms),
        }
        app.rig.turn(DVec2::X * RADIANS_A_FRAME);
        if self.cpu_ms.len() == self.frames {
            app.session.outcome = Some(self.report(app, display));
        }
    }

    fn report(&mut self, app: &App, display: &Display) -> anyhow::Result<()> {
        self.cpu_ms.sort_by(f64::total_cmp);
        let report = serde_json::json!({
            "adapter": display.adapter_name(),
            "window": self.has_window,
            "size": app.viewport.pixels,
            "frames": self.frames,
            "first_frame_ms": self.first_frame_ms,
            "median_cpu_ms": self.cpu_ms[self.frames / 2],
            "p95_cpu_ms": self.cpu_ms[self.frames * 95 / 100],
        });
        terminal::print(format_args!("{report:#}"))
    }

    /// Runs the same frames, panels included, into a texture.
    pub fn run_offscreen(mut self, mut app: App, adapter_name: Option<&str>) -> anyhow::Result<()> {
        self.has_window = false;
        let mut offscreen = Offscreen::new(Gpu::open(adapter_name)?, &mut app)?;
        loop {
            offscreen.frame(&mut app, OFFSCREEN_SIZE)?;
            self.after_frame(&mut app, &offscreen.display);
            if let Some(outcome) = app.session.outcome.take() {
                return outcome;
            }
        }
    }
}

/// A display with no window.
pub struct Offscreen {
    pub display: Display,
    pub target: wgpu::Texture,
}

impl Offscreen {
    const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    pub fn new(gpu: Gpu, app: &mut App) -> anyhow::Result<Self> {
        Ok(Self {
            target: Self::target(&gpu, [1, 1]),
            display: Display::new(gpu.clone(), gpu.adapter.get_info(), Self::FORMAT, app)?,
        })
    }

    fn target(gpu: &Gpu, [width, height]: [u32; 2]) -> wgpu::Texture {
        gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("offscreen"),
            format: Self::FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            size: wgpu::Extent3d { width, height, ..Default::default() },
            dimension: wgpu::TextureDimension::D2,
            sample_count: 1,
            mip_level_count: 1,
            view_formats: &[],
        })
    }

    /// A frame with no pixels is laid out and not painted, as in a minimised window.
    pub fn frame(&mut self, app: &mut App, size: [u32; 2]) -> anyhow::Result<()> {
        let screen = egui::Rect::from_min_size(egui::Pos2::ZERO, size.map(|side| side as f32).into());
        self.display.update(app, egui::RawInput { screen_rect: Some(screen), ..Default::default() });
        if size.contains(&0) {
            return Ok(());
        }
        if size != [self.target.width(), self.target.height()] {
            self.target = Self::target(&self.display.gpu, size);
        }
        Ok(self.display.paint(app, &self.target)?)
    }
}
