//! Messages for the user. Warnings and errors go to the terminal too.

use std::fmt::Display;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use web_time::Instant;

use super::Waker;
use crate::terminal;

const MAX_SHOWN: usize = 4;
const WARNING_TIME: Duration = Duration::from_secs(12);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Info,
    Warning,
    Error(Topic),
}

/// What an error is about. It stays until it is dismissed, or that thing works again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Model,
    Catalog,
    Saving,
    Drawing,
}

/// What is warned of only the first time that it happens to a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Once {
    Autosave,
    UndoLimit,
    BrushClipped,
    Resolution,
    Coarsening,
}

#[derive(Debug)]
pub struct Notice {
    pub level: Level,
    pub text: String,
    expires: Option<Instant>,
}

#[derive(Debug, Default)]
pub struct Notices {
    shown: Vec<Notice>,
    /// The warnings that newer ones have pushed out, since there last were none.
    pushed_out: usize,
    /// Whether one has come or gone since they were last laid out.
    has_changed: bool,
    said: Vec<Once>,
    inbox: Option<Receiver<String>>,
}

impl Notices {
    /// Says what has just happened, in place of whatever was said last.
    pub fn inform(&mut self, text: impl Display) {
        self.shown.retain(|notice| notice.level != Level::Info);
        self.add(Level::Info, text, Some(Duration::from_secs(4)));
    }

    pub fn warn(&mut self, text: impl Display) {
        terminal::warn(&text);
        self.add(Level::Warning, text, Some(WARNING_TIME));
    }

    /// A way for other threads to show warnings that the terminal already has.
    pub fn inbox(&mut self, waker: &Waker) -> impl Fn(String) + Send + Sync + use<> {
        let (wake, (sender, receiver)) = (waker.clone(), mpsc::channel());
        self.inbox = Some(receiver);
        move |warning| {
            sender.send(warning).ok();
            wake();
        }
    }

    pub fn empty_inbox(&mut self) {
        while let Some(warning) = self.inbox.as_ref().and_then(|inbox| inbox.try_recv().ok()) {
            self.add(Level::Warning, warning, Some(WARNING_TIME));
        }
    }

    pub fn warn_once(&mut self, about: Once, text: impl Display) {
        if !self.said.contains(&about) {
            self.said.push(about);
            self.warn(text);
        }
    }

    /// For a new document.
    pub fn allow_repeats(&mut self) {
        self.said.clear();
    }

    pub fn fail(&mut self, topic: Topic, error: &anyhow::Error) {
        terminal::error(error);
        self.resolve(topic);
        self.add(Level::Error(topic), format_args!("{error:#}"), None);
    }

    pub fn resolve(&mut self, topic: Topic) {
        self.has_changed |= self.shown.extract_if(.., |notice| notice.level == Level::Error(topic)).count() > 0;
    }

    fn add(&mut self, level: Level, text: impl Display, life: Option<Duration>) {
        let (text, expires) = (terminal::plain_text(text), life.map(|life| Instant::now() + life));
        if self.shown.iter().all(|notice| notice.level != Level::Warning) {
            self.pushed_out = 0;
        }
        if self.shown.len() >= MAX_SHOWN
            && let Some(oldest) = self.shown.iter().position(|notice| notice.expires.is_some())
        {
            self.pushed_out += usize::from(self.shown.remove(oldest).level == Level::Warning);
        }
        self.shown.push(Notice { level, text, expires });
        self.has_changed = true;
    }

    /// Drops those that have had their time. Only here may they expire, or one could stay on an idle screen.
    pub fn begin_layout(&mut self, now: Instant) {
        self.shown.retain(|notice| notice.expires.is_none_or(|at| at > now));
        self.has_changed = false;
    }

    /// When they have to be laid out again.
    pub fn due(&self, now: Instant) -> Option<Instant> {
        if self.has_changed { Some(now) } else { self.shown.iter().filter_map(|notice| notice.expires).min() }
    }

    pub fn all(&self) -> &[Notice] {
        &self.shown
    }

    /// The warnings that only the terminal has, for lack of room beside those that are shown.
    pub fn pushed_out(&self) -> usize {
        if self.shown.iter().any(|notice| notice.level == Level::Warning) { self.pushed_out } else { 0 }
    }

    pub fn dismiss(&mut self, index: usize) {
        self.shown.remove(index);
        self.has_changed = true;
    }
}
