//! The event loop. It draws a frame when there is input or something is due, and otherwise sleeps.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;

use web_time::Instant;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{CursorGrabMode, Fullscreen, Window, WindowId};

use super::ending;
use super::screen::Screen;
use crate::viewer::app::{Action, App};
use crate::viewer::restarts::Restarts;
use crate::viewer::timings::Timings;

const PREFERRED_SIZE: LogicalSize<f64> = LogicalSize::new(1360.0, 840.0);
const MAX_SHARE_OF_MONITOR: f64 = 0.9;

/// How the event loop ended.
pub enum Ending {
    Finished(anyhow::Result<()>),
    NeverOpened(anyhow::Error),
}

pub struct Shell {
    pub app: App,
    pub ending: Option<Ending>,
    adapter_name: Option<String>,
    timings: Option<Timings>,
    screen: Option<Screen>,
    window: Option<Arc<Window>>,
    due: Option<Instant>,
    restarts: Restarts,
    /// Files that are dropped together come as an event each.
    dropped: Vec<PathBuf>,
    /// What the window was last told.
    title: String,
    is_fullscreen: bool,
    has_mouse_look: bool,
}

impl Shell {
    pub fn new(app: App, adapter_name: Option<String>, timings: Option<Timings>) -> Self {
        Self {
            title: app.title(),
            app,
            ending: None,
            adapter_name,
            timings,
            screen: None,
            window: None,
            due: None,
            restarts: Restarts::default(),
            dropped: Vec::new(),
            is_fullscreen: false,
            has_mouse_look: false,
        }
    }

    /// Lets go of the window, which has to be done while the event loop lives.
    fn close(&mut self, event_loop: &ActiveEventLoop, ending: Ending) {
        self.screen = None;
        self.window = None;
        self.ending = Some(ending);
        event_loop.exit();
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> anyhow::Result<()> {
        let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let room = monitor.map(|monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()));
        let size = room.filter(|room| room.width > 0.0).map_or(PREFERRED_SIZE, |room| {
            let (width, height) = (room.width * MAX_SHARE_OF_MONITOR, room.height * MAX_SHARE_OF_MONITOR);
            LogicalSize::new(PREFERRED_SIZE.width.min(width), PREFERRED_SIZE.height.min(height))
        });
        let attributes = Window::default_attributes().with_title(&self.title).with_inner_size(size);
        let window = self.window.insert(Arc::new(event_loop.create_window(attributes)?));
        self.screen = Some(Screen::open(window, self.adapter_name.as_deref(), &mut self.app)?);
        ending::rescue_at_exit();
        window.request_redraw();
        Ok(())
    }

    fn draw(&mut self, window: &Arc<Window>) -> anyhow::Result<()> {
        let screen = match &mut self.screen {
            Some(screen) => screen,
            None => self.screen.insert(Screen::open(window, self.adapter_name.as_deref(), &mut self.app)?),
        };
        // wgpu and egui panic when a buffer that they map is on a lost device.
        let drawn = catch_unwind(AssertUnwindSafe(|| screen.frame(&mut self.app)));
        self.due = drawn.unwrap_or_else(|_| {
            screen.display.gpu.check()?;
            anyhow::bail!("drawing a frame failed")
        })?;
        if let Some(timings) = &mut self.timings {
            timings.after_frame(&mut self.app, &screen.display);
            self.due = Some(Instant::now());
        }
        Ok(())
    }

    fn draw_or_recover(&mut self, event_loop: &ActiveEventLoop, window: &Arc<Window>) {
        match self.draw(window) {
            Ok(()) => self.restarts = Restarts::default(),
            Err(error) => {
                self.screen = None;
                match self.restarts.after(error, &mut self.app) {
                    Ok(due) => self.due = Some(due),
                    Err(error) => return self.close(event_loop, Ending::Finished(Err(error))),
                }
            }
        }
        self.sync_window(window);
        let is_writing = self.screen.as_ref().is_some_and(|screen| screen.display.is_writing());
        if let Some(outcome) = self.app.session.outcome.take_if(|_| !is_writing) {
            self.close(event_loop, Ending::Finished(outcome));
        }
    }

    /// Brings the title, the full screen and the pointer's lock in line with the app.
    fn sync_window(&mut self, window: &Window) {
        let title = self.app.title();
        if title != self.title {
            window.set_title(&title);
            self.title = title;
        }
        if std::mem::replace(&mut self.is_fullscreen, self.app.is_fullscreen) != self.is_fullscreen {
            window.set_fullscreen(self.is_fullscreen.then_some(Fullscreen::Borderless(None)));
        }
        if std::mem::replace(&mut self.has_mouse_look, self.app.has_mouse_look) != self.has_mouse_look {
            // Each system has only one of the two ways to hold the pointer.
            let modes: &[_] = if self.has_mouse_look {
                &[CursorGrabMode::Locked, CursorGrabMode::Confined]
            } else {
                &[CursorGrabMode::None]
            };
            if !modes.iter().any(|&mode| window.set_cursor_grab(mode).is_ok()) && self.has_mouse_look {
                self.app.has_mouse_look = false;
                self.app.session.notices.warn("the mouse cannot be locked here; drag to look around");
                window.request_redraw();
            }
        }
    }
}

impl ApplicationHandler for Shell {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_none()
            && let Err(error) = self.open(event_loop)
        {
            self.close(event_loop, Ending::NeverOpened(error));
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        self.due = Some(Instant::now());
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(window) = self.window.clone() else { return };
        match &event {
            WindowEvent::RedrawRequested => return self.draw_or_recover(event_loop, &window),
            WindowEvent::Destroyed => return self.close(event_loop, Ending::Finished(Ok(()))),
            WindowEvent::CloseRequested => {
                self.app.perform(Action::Quit);
                // A hidden window may never be asked to draw.
                if let Some(outcome) = self.app.session.outcome.take() {
                    return self.close(event_loop, Ending::Finished(outcome));
                }
                window.set_minimized(false);
                window.focus_window();
            }
            WindowEvent::DroppedFile(path) => self.dropped.push(path.clone()),
            WindowEvent::Occluded(is_occluded) => self.screen.iter_mut().for_each(|it| it.is_occluded = *is_occluded),
            _ => {}
        }
        if self.screen.as_mut().is_some_and(|screen| screen.take_event(&event)) {
            window.request_redraw();
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (DeviceEvent::MouseMotion { delta }, Some(screen), true) = (event, &mut self.screen, self.has_mouse_look)
        {
            screen.take_mouse_motion(delta);
            self.due = Some(Instant::now());
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.app.session.open_dropped(&std::mem::take(&mut self.dropped));
        if self.due.take_if(|due| *due <= Instant::now()).is_some() {
            self.window.iter().for_each(|window| window.request_redraw());
        }
        event_loop.set_control_flow(self.due.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// On macOS, quitting from the Dock or logging out ends the process straight after this.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.app.session.rescue();
    }
}
