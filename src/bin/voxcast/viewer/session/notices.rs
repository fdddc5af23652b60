//! Messages for the user. Warnings and errors go to the terminal too.

use std::fmt::Display;
use std::time::{Duration, Instant};

use crate::terminal;

const MAX_SHOWN: usize = 4;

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

#[derive(Debug)]
pub struct Notice {
    pub level: Level,
    pub text: String,
    expires: Option<Instant>,
}

#[derive(Debug, Default)]
pub struct Notices(Vec<Notice>);

impl Notices {
    /// Says what has just happened, in place of whatever was said last.
    pub fn inform(&mut self, text: impl Display) {
        self.0.retain(|notice| notice.level != Level::Info);
        self.add(Level::Info, text, Some(Duration::from_secs(4)));
    }

    pub fn warn(&mut self, text: impl Display) {
        terminal::warn(&text);
        self.add(Level::Warning, text, Some(Duration::from_secs(12)));
    }

    pub fn fail(&mut self, topic: Topic, error: &anyhow::Error) {
        terminal::error(error);
        self.resolve(topic);
        self.add(Level::Error(topic), format_args!("{error:#}"), None);
    }

    pub fn resolve(&mut self, topic: Topic) {
        self.0.retain(|notice| notice.level != Level::Error(topic));
    }

    fn add(&mut self, level: Level, text: impl Display, life: Option<Duration>) {
        let (text, expires) = (terminal::plain_text(text), life.map(|life| Instant::now() + life));
        if self.0.len() >= MAX_SHOWN
            && let Some(oldest) = self.0.iter().position(|notice| notice.expires.is_some())
        {
            self.0.remove(oldest);
        }
        self.0.push(Notice { level, text, expires });
    }

    /// Drops those that have had their time, and tells when the next one will have.
    pub fn expire(&mut self, now: Instant) -> Option<Instant> {
        self.0.retain(|notice| notice.expires.is_none_or(|at| at > now));
        self.0.iter().filter_map(|notice| notice.expires).min()
    }

    pub fn all(&self) -> &[Notice] {
        &self.0
    }

    pub fn dismiss(&mut self, index: usize) {
        self.0.remove(index);
    }
}
