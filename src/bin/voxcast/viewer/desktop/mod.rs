//! The viewer in a window of its own.

mod ending;
mod screen;
mod window;

use std::sync::Arc;

use voxcast::render::RenderError;
use winit::event_loop::EventLoop;

use self::window::{Ending, Shell};
use super::app::App;
use super::session::{Folders, Recovery, Session, Waker};
use super::timings::Timings;
use crate::light::SkyPicture;
use crate::logging;
use crate::view_args::ViewArgs;

pub fn run(args: ViewArgs) -> anyhow::Result<()> {
    let timings = Timings::from_environment()?;
    if args.adapter.as_ref().is_some_and(|name| name.eq_ignore_ascii_case("cpu")) {
        return args.write_picture_instead("the window needs a GPU driver, and --adapter is cpu");
    }
    let sky = args.sky.as_deref().map(SkyPicture::open).transpose()?;
    let start = |waker: Waker| {
        let recovery = Recovery::start(Folders::of_user(), &waker);
        let session = Session::new(args.file.clone(), args.dimension.clone(), args.catalogs.clone(), recovery, waker);
        let mut app = App::new(session, args.traversal);
        app.distances = args.distances;
        sky.iter().for_each(|picture| app.look.light = app.look.light.clone().under(picture.clone()));
        app
    };
    let without_window = |reason: &dyn std::fmt::Display| match timings.clone() {
        Some(timings) => timings.run_offscreen(start(Arc::new(|| {})), args.adapter.as_deref()),
        None => args.write_picture_instead(reason),
    };
    let Ok(event_loop) = new_event_loop() else { return without_window(&"there is no display") };

    // The file loads while the window and the device open.
    let proxy = event_loop.create_proxy();
    let mut app = start(Arc::new(move || _ = proxy.send_event(())));
    ending::rescue_on_signals(&app.session.recovery);
    logging::forward(app.session.notices.inbox(&app.session.waker));
    let mut shell = Shell::new(app, args.adapter.clone(), timings.clone());
    let result = event_loop.run_app(&mut shell);
    match shell.ending.take().unwrap_or(Ending::Finished(result.map_err(Into::into))) {
        Ending::NeverOpened(error) => match error.downcast_ref() {
            Some(RenderError::UnknownAdapter { .. }) => Err(error),
            Some(RenderError::NoAdapter) => without_window(&"there is no GPU driver"),
            _ => without_window(&format_args!("no window could be opened ({error:#})")),
        },
        Ending::Finished(outcome) => outcome,
    }
}

fn new_event_loop() -> Result<EventLoop<()>, winit::error::EventLoopError> {
    let mut builder = EventLoop::builder();
    // Its Quit would take Cmd+Q, and end the process without the question about unsaved edits.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    builder.build()
}
