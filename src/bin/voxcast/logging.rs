//! Shows the warnings that the library gives through the `log` crate.

use std::sync::OnceLock;

use crate::terminal;

type Listener = Box<dyn Fn(String) + Send + Sync>;

static LISTENER: OnceLock<Listener> = OnceLock::new();

struct Logger;

impl log::Log for Logger {
    /// Other crates log much that a user cannot act on.
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.level() <= log::Level::Warn && metadata.target().starts_with("voxcast")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            terminal::warn(record.args());
            LISTENER.get().inspect(|listen| listen(record.args().to_string()));
        }
    }

    fn flush(&self) {}
}

pub fn start() {
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
}

/// Passes each warning to `listen` too, from any thread.
#[cfg(feature = "viewer")]
pub fn forward(listen: impl Fn(String) + Send + Sync + 'static) {
    LISTENER.get_or_init(|| Box::new(listen));
}
