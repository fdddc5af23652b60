//! The window: a viewer and an editor.
//!
//! `session` holds the document and its files, and `app` adds the camera, the tools and input. Neither needs a window
//! or a GPU. `display` and `panels` draw an app on a device, and `screen` and `window` put that on the desktop.

mod app;
mod display;
mod panels;
mod screen;
mod session;
mod surface;
#[cfg(test)]
mod tests;
mod timings;
mod window;

use std::sync::Arc;

use voxcast::render::RenderError;
use winit::event_loop::EventLoop;

use self::app::App;
use self::session::{Session, Waker};
use self::timings::Timings;
use self::window::{Ending, Shell};
use crate::terminal;
use crate::view_args::ViewArgs;

pub fn run(args: ViewArgs) -> anyhow::Result<()> {
    let timings = Timings::from_environment()?;
    if args.adapter.as_ref().is_some_and(|name| name.eq_ignore_ascii_case("cpu")) {
        return args.write_picture_instead("the window needs a GPU driver, and --adapter is cpu");
    }
    let start =
        |waker: Waker| App::new(Session::new(args.file.clone(), args.catalogs.catalogs.clone(), waker), args.traversal);
    let without_window = |reason: &dyn std::fmt::Display| match timings.clone() {
        Some(timings) => timings.run_offscreen(start(Arc::new(|| {})), args.adapter.as_deref()),
        None => args.write_picture_instead(reason),
    };
    let Ok(event_loop) = EventLoop::new() else { return without_window(&"there is no display") };

    // The file loads while the window and the device open.
    let proxy = event_loop.create_proxy();
    let app = start(Arc::new(move || _ = proxy.send_event(())));
    let mut shell = Shell::new(app, args.adapter.clone(), timings.clone());
    let result = event_loop.run_app(&mut shell);
    match shell.ending.take().unwrap_or(Ending::Finished(result.map_err(Into::into))) {
        Ending::NeverOpened(error) => match error.downcast_ref() {
            Some(RenderError::UnknownAdapter { .. }) => Err(error),
            Some(RenderError::NoAdapter) => without_window(&"there is no GPU driver"),
            _ => without_window(&format_args!("no window could be opened ({error:#})")),
        },
        Ending::Finished(outcome) => {
            match shell.app.session.rescue() {
                Some(Ok(path)) => terminal::warn(format_args!("the unsaved edits are in {}", path.display())),
                Some(Err(error)) => terminal::error(&error),
                None => {}
            }
            outcome
        }
    }
}
