//! The ways in which the process can end without the session being dropped. Each leads to the rescue.

use std::sync::OnceLock;

use crate::signals;
use crate::viewer::session::Recovery;

static RECOVERY: OnceLock<Recovery> = OnceLock::new();

pub fn rescue_on_signals(recovery: &Recovery) {
    RECOVERY.get_or_init(|| recovery.clone());
    signals::intercept(|signal| {
        rescue();
        signal.end_process()
    });
}

extern "C" fn rescue() {
    // At exit the calling thread's own storage is already gone, and a panic could not leave this function.
    let spawned = std::thread::Builder::new().spawn(|| RECOVERY.get().map(Recovery::rescue));
    spawned.map(|thread| thread.join()).ok();
}

/// Xlib calls `exit` when its server goes.
///
/// Exit handlers run newest first. Calling this once a driver is loaded puts the rescue before that driver's teardown.
#[cfg(unix)]
#[expect(unsafe_code)]
pub fn rescue_at_exit() {
    // SAFETY: `rescue` neither unwinds nor calls `exit`.
    unsafe { libc::atexit(rescue) };
}

#[cfg(not(unix))]
pub fn rescue_at_exit() {}
