//! The page's canvas, and the device that draws on it. A browser opens a device, and reports its loss, only later.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use serde::Deserialize;
use voxcast::{Gpu, wgpu};
use web_sys::OffscreenCanvas;
use web_time::Instant;

use super::events::Events;
use crate::browser::{self, Message};
use crate::viewer::app::{App, Request};
use crate::viewer::display::Display;
use crate::viewer::restarts::Restarts;
use crate::viewer::session::Job;
use crate::viewer::surface::{Surface, Unavailable};

/// A browser queues frames without end, so a slow GPU would fall ever further behind the pointer.
const MAX_FRAMES_IN_FLIGHT: u32 = 2;
/// Errors arrive late, so a device counts as good only once it has lasted this long.
const PROBATION: Duration = Duration::from_secs(20);

/// What the browser says of its adapter, which wgpu does not pass on.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Adapter {
    name: String,
    is_software: bool,
}

enum Stage {
    Waiting(Instant),
    Opening(Job<(Surface, Gpu)>),
    Open(Box<Screen>),
    Failed,
}

struct Screen {
    display: Display,
    surface: Surface,
    frames_in_flight: Arc<AtomicU32>,
    opened: Instant,
}

pub struct Canvas {
    canvas: OffscreenCanvas,
    adapter: Adapter,
    stage: Stage,
    restarts: Restarts,
}

/// What the panels have asked for, if a frame has run, and when the next is due.
type Outcome = (Option<egui::PlatformOutput>, Option<Instant>);

impl Canvas {
    pub fn new(canvas: OffscreenCanvas, adapter: Adapter) -> Self {
        Self { canvas, adapter, stage: Stage::Waiting(Instant::now()), restarts: Restarts::default() }
    }

    pub fn frame(&mut self, app: &mut App, events: &mut Events) -> Outcome {
        self.advance(app, events).unwrap_or_else(|error| {
            if let Stage::Open(screen) = std::mem::replace(&mut self.stage, Stage::Failed) {
                // Otherwise its memory would stay until the browser collects garbage.
                screen.display.gpu.device.destroy();
                if screen.opened.elapsed() > PROBATION {
                    self.restarts = Restarts::default();
                }
            }
            let next_try = self.restarts.after(error, app);
            match &next_try {
                Ok(due) => self.stage = Stage::Waiting(*due),
                Err(error) => Message::GpuFailure { cause: &format!("{error:#}") }.send(),
            }
            (None, next_try.ok())
        })
    }

    fn advance(&mut self, app: &mut App, events: &mut Events) -> anyhow::Result<Outcome> {
        match &mut self.stage {
            Stage::Waiting(due) if *due > Instant::now() => return Ok((None, Some(*due))),
            Stage::Waiting(_) => {
                let opening = Surface::open(wgpu::SurfaceTarget::OffscreenCanvas(self.canvas.clone()), None);
                self.stage = Stage::Opening(Job::awaiting("Opening the GPU".into(), &app.session.waker, opening));
            }
            Stage::Opening(job) => {
                if let Some((surface, gpu)) = job.poll().transpose()? {
                    self.stage = Stage::Open(Box::new(Screen::new(surface, gpu, &self.adapter, app)?));
                    return self.advance(app, events);
                }
            }
            Stage::Open(screen) => return screen.frame(app, events),
            Stage::Failed => {}
        }
        Ok((None, None))
    }
}

impl Screen {
    fn new(surface: Surface, gpu: Gpu, adapter: &Adapter, app: &mut App) -> anyhow::Result<Self> {
        // In a browser this adds to the callback that the library has set.
        gpu.device.set_device_lost_callback(|_, _| browser::wake());
        let device_type = if adapter.is_software { wgpu::DeviceType::Cpu } else { wgpu::DeviceType::Other };
        let info = wgpu::AdapterInfo { name: adapter.name.clone(), device_type, ..gpu.adapter.get_info() };
        let display = Display::new(gpu, info, surface.format(), app)?;
        Ok(Self { display, surface, frames_in_flight: Arc::default(), opened: Instant::now() })
    }

    fn frame(&mut self, app: &mut App, events: &mut Events) -> anyhow::Result<Outcome> {
        self.display.gpu.check()?;
        if self.frames_in_flight.load(Ordering::Relaxed) >= MAX_FRAMES_IN_FLIGHT {
            return Ok((None, None));
        }
        let longest_side = self.display.gpu.device.limits().max_texture_dimension_2d;
        let output = self.display.update(app, events.take_input(self.display.egui.zoom_factor(), longest_side));
        anyhow::ensure!(!app.take_request(Request::RestartGpu), "the GPU was shut down");
        let target = match self.surface.acquire(&self.display.gpu.device, events.pixels) {
            Ok(target) => target,
            Err(Unavailable::Hidden) => return Ok((Some(output), self.display.due(app, false))),
            Err(Unavailable::ForNow | Unavailable::Lost) => anyhow::bail!("the page's canvas was lost"),
        };
        self.display.paint(app, &target.texture)?;
        target.present();

        let frames = self.frames_in_flight.clone();
        frames.fetch_add(1, Ordering::Relaxed);
        self.display.gpu.queue.on_submitted_work_done(move || {
            if frames.fetch_sub(1, Ordering::Relaxed) >= MAX_FRAMES_IN_FLIGHT {
                browser::wake();
            }
        });
        Ok((Some(output), self.display.due(app, true)))
    }
}
