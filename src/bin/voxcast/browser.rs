//! What the viewer asks of the page that it runs in. `web/page/worker.js` answers these calls.

use serde::Serialize;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(js_namespace = host)]
extern "C" {
    fn post(message: &str, file: &[u8]);
    /// Asks for a frame.
    pub fn wake();
}

/// `web/page/messages.d.ts` has its twin.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Message<'a> {
    State(&'a State),
    /// The share of a job that is done. No frame is drawn while one runs, so the page shows it.
    Progress {
        share: f32,
    },
    ChooseFiles {
        extensions: &'a [&'a str],
    },
    ChooseFolder,
    Copy {
        text: &'a str,
    },
    Download {
        name: &'a str,
    },
    /// The unsaved edits, for the page to offer if the viewer stops.
    Autosave {
        name: &'a str,
    },
    /// The first file could not be opened.
    Refusal {
        cause: &'a str,
    },
    /// The GPU cannot be used any more.
    GpuFailure {
        cause: &'a str,
    },
    Panic {
        cause: &'a str,
    },
}

/// What the page keeps in line with the app.
#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    pub title: String,
    /// What is going on in the background, if anything is.
    pub activity: Option<String>,
    pub cursor: &'static str,
    pub has_document: bool,
    pub has_unsaved_edits: bool,
    pub has_mouse_look: bool,
    pub is_typing: bool,
    /// Whether the picture stays as it is until there is input.
    pub is_at_rest: bool,
}

impl Message<'_> {
    pub fn send(&self) {
        self.send_with(&[]);
    }

    pub fn send_with(&self, file: &[u8]) {
        post(&serde_json::to_string(self).expect("the keys are text"), file);
    }
}
