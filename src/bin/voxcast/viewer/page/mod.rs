//! The viewer in a web page. It runs in a worker and draws on a canvas that the page has handed over, so nothing that
//! it does holds the page up. `web/page/worker.js` drives it.

mod canvas;
mod events;
mod files;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::ValueEnum;
use serde::Deserialize;
use voxcast::Mode;
use voxcast::render::Traversal;
use wasm_bindgen::prelude::{JsError, wasm_bindgen};
use web_sys::{Blob, OffscreenCanvas};
use web_time::Instant;

use self::canvas::{Adapter, Canvas};
use self::events::Events;
use super::app::App;
use super::session::{Recovery, Session, Waker, run_a_job};
use crate::browser::{self, Message, State};
use crate::input::CatalogArgs;
use crate::logging;

/// Between frames, chunks are made for about this long at a time, so that input can get through.
const SLICE: Duration = Duration::from_millis(4);

/// What the page's address and the browser say.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Options {
    file: Option<PathBuf>,
    mode: Option<String>,
    shows_panels: bool,
    adapter: Adapter,
}

#[wasm_bindgen]
pub struct Viewer {
    app: App,
    canvas: Canvas,
    events: Events,
    /// What the page was last told.
    state: State,
}

/// Makes a file of the user's known under a path.
#[wasm_bindgen]
pub fn mount(path: &str, contents: Blob) {
    voxcast::disk::mount(path, files::BlobContents(contents));
}

/// Forgets a file or a folder, so that another of its name can take its place.
#[wasm_bindgen]
pub fn unmount(path: &str) {
    voxcast::disk::unmount(path);
}

#[wasm_bindgen]
impl Viewer {
    /// The file that `options` names has to be mounted.
    #[wasm_bindgen(constructor)]
    pub fn new(canvas: OffscreenCanvas, options: &str) -> Result<Self, JsError> {
        std::panic::set_hook(Box::new(|panic| Message::Panic { cause: &panic.to_string() }.send()));
        logging::start();
        let Options { file, mode, shows_panels, adapter } = serde_json::from_str(options)?;
        let waker: Waker = Arc::new(browser::wake);
        let mut app = App::new(
            Session::new(file, None, CatalogArgs::default(), Recovery::default(), waker),
            Traversal::default(),
        );
        logging::forward(app.session.notices.inbox(&app.session.waker));
        app.shows_panels = shows_panels;
        match mode.map(|name| Mode::from_str(&name, true)).transpose() {
            Ok(mode) => app.first_mode = mode,
            Err(error) => app.session.notices.warn(format_args!("the address's mode: {error}")),
        }
        Ok(Self { app, canvas: Canvas::new(canvas, adapter), events: Events::default(), state: State::default() })
    }

    /// Takes one of the page's events, as JSON.
    pub fn take(&mut self, event: &str) -> Result<(), JsError> {
        self.events.take(serde_json::from_str(event)?);
        Ok(())
    }

    /// Opens mounted files and folders, as if they had been dropped on a window.
    pub fn open(&mut self, paths: Vec<String>) {
        self.app.session.open_chosen(&Vec::from_iter(paths.into_iter().map(PathBuf::from)));
    }

    /// Runs one frame, and tells in how many milliseconds the next is due.
    pub fn frame(&mut self) -> Option<f64> {
        let (output, due) = self.canvas.frame(&mut self.app, &mut self.events);
        for command in output.iter().flat_map(|output| &output.commands) {
            if let egui::OutputCommand::CopyText(text) = command {
                Message::Copy { text }.send();
            }
        }
        if let Some(Err(error)) = self.app.session.outcome.take() {
            Message::Refusal { cause: &crate::terminal::plain_text(format_args!("{error:#}")) }.send();
        }
        let due = due.into_iter().chain(self.events.due()).min();
        self.tell_state(output, due.is_none());
        let due = due.into_iter().chain(files::autosave(&self.app.session.recovery)).min();
        files::offer_downloads();
        due.map(|due| due.saturating_duration_since(Instant::now()).as_secs_f64() * 1e3)
    }

    /// Does some of what other threads do on a desktop, and tells whether there is more.
    pub fn work(&mut self) -> bool {
        let has_run = run_a_job();
        files::offer_downloads();
        has_run || self.app.session.document.endless.as_ref().is_some_and(|endless| endless.driver.make_chunks(SLICE))
    }
}

impl Viewer {
    /// `output` is that of a frame, if one has run.
    fn tell_state(&mut self, output: Option<egui::PlatformOutput>, has_nothing_due: bool) {
        let (app, session) = (&self.app, &self.app.session);
        let state = State {
            title: app.title(),
            activity: session.activity().map(|(label, _)| label.to_owned()),
            cursor: output.as_ref().map_or(self.state.cursor, |output| css_cursor(output.cursor_icon)),
            has_document: session.has_document(),
            has_unsaved_edits: session.document.history.has_unsaved_edits(),
            has_mouse_look: app.has_mouse_look,
            is_typing: output.as_ref().map_or(self.state.is_typing, |output| output.ime.is_some()),
            is_at_rest: has_nothing_due && output.is_some(),
        };
        if state != self.state {
            Message::State(&state).send();
            self.state = state;
        }
    }
}

fn css_cursor(icon: egui::CursorIcon) -> &'static str {
    match icon {
        egui::CursorIcon::None => "none",
        egui::CursorIcon::Crosshair => "crosshair",
        egui::CursorIcon::PointingHand => "pointer",
        egui::CursorIcon::Text => "text",
        egui::CursorIcon::ResizeHorizontal => "ew-resize",
        _ => "default",
    }
}
