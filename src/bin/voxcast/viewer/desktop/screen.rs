//! A window with a device: what is made again when either the surface or the device is lost.

use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;
use winit::event::WindowEvent;
use winit::window::Window;

use crate::viewer::app::{App, Request};
use crate::viewer::display::Display;
use crate::viewer::surface::{Surface, Unavailable};

const RETRY_INTERVAL: Duration = Duration::from_millis(20);

pub struct Screen {
    pub display: Display,
    surface: Surface,
    input: egui_winit::State,
    window: Arc<Window>,
    pub is_occluded: bool,
}

impl Screen {
    pub fn open(window: &Arc<Window>, adapter_name: Option<&str>, app: &mut App) -> anyhow::Result<Self> {
        let (surface, gpu) = pollster::block_on(Surface::open(window.clone().into(), adapter_name))?;
        let (scale, longest_side) =
            (window.scale_factor() as f32, gpu.device.limits().max_texture_dimension_2d as usize);
        let display = Display::new(gpu.clone(), gpu.adapter.get_info(), surface.format(), app)?;
        let (egui, root) = (display.egui.clone(), egui::ViewportId::ROOT);
        let input = egui_winit::State::new(egui, root, window, Some(scale), window.theme(), Some(longest_side));
        Ok(Self { display, surface, input, window: window.clone(), is_occluded: false })
    }

    /// Tells whether the event calls for a frame.
    pub fn take_event(&mut self, event: &WindowEvent) -> bool {
        self.input.on_window_event(&self.window, event).repaint
    }

    pub fn take_mouse_motion(&mut self, delta: (f64, f64)) {
        self.input.on_mouse_motion(delta);
    }

    /// Runs one frame, and tells when the next is due. After an error the screen is of no more use.
    pub fn frame(&mut self, app: &mut App) -> anyhow::Result<Option<Instant>> {
        self.display.gpu.check()?;
        let size = self.window.inner_size();
        let output = self.display.update(app, self.input.take_egui_input(&self.window));
        self.input.handle_platform_output(&self.window, output);
        if app.take_request(Request::RestartGpu) {
            self.display.gpu.device.destroy();
            self.display.gpu.device.poll(voxcast::wgpu::PollType::wait_indefinitely()).ok();
            anyhow::ensure!(self.display.gpu.check().is_ok(), "the GPU was shut down");
        }

        let target = if self.is_occluded {
            Err(Unavailable::Hidden)
        } else {
            self.surface.acquire(&self.display.gpu.device, size.into())
        };
        self.display.gpu.check()?;
        match target {
            Ok(target) => {
                self.display.paint(app, &target.texture)?;
                self.window.pre_present_notify();
                target.present();
                Ok(self.display.due(app, true))
            }
            Err(Unavailable::Hidden) => Ok(self.display.due(app, false)),
            Err(Unavailable::ForNow) => Ok(Some(Instant::now() + RETRY_INTERVAL)),
            Err(Unavailable::Lost) => anyhow::bail!("the window's surface was lost"),
        }
    }
}
