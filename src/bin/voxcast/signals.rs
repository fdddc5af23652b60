//! Ctrl-C and other requests to end. They end the process as they usually do, but leave no temporary file.

use std::ffi::c_int;
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};

type Handler = Box<dyn FnOnce(Signal) + Send>;

/// A request to end the process.
#[derive(Clone, Copy, Debug)]
pub struct Signal(c_int);

impl Signal {
    /// Removes unfinished outputs, and ends the process so that its parent sees which signal it was.
    pub fn end_process(self) -> ! {
        voxcast::abandon_writes(|| {
            signal_hook::low_level::emulate_default_handler(self.0).ok();
            std::process::exit(128 + self.0)
        })
    }
}

fn interceptor() -> MutexGuard<'static, Option<Handler>> {
    static HANDLER: Mutex<Option<Handler>> = Mutex::new(None);
    HANDLER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Hands the next signal to `handler`, on another thread, for a command that has work to save first. It should call
/// [`Signal::end_process`] once that is done. A second signal ends the process at once.
#[allow(dead_code, reason = "only the viewer has work to save")]
pub fn intercept(handler: impl FnOnce(Signal) + Send + 'static) {
    *interceptor() = Some(Box::new(handler));
}

/// Starts the thread that answers signals.
pub fn listen() -> io::Result<()> {
    let mut next_signal = subscribe()?;
    let answer = move || {
        while let Some(signal) = next_signal().map(Signal) {
            let handler = interceptor().take();
            match handler {
                Some(handler) => drop(std::thread::spawn(move || handler(signal))),
                None => signal.end_process(),
            }
        }
    };
    std::thread::Builder::new().name("signals".into()).spawn(answer).map(drop)
}

#[cfg(unix)]
fn subscribe() -> io::Result<impl FnMut() -> Option<c_int>> {
    use signal_hook::consts::{SIGHUP, SIGQUIT};
    let wanted = [SIGINT, SIGTERM, SIGHUP, SIGQUIT].into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = signal_hook::iterator::Signals::new(wanted)?;
    Ok(move || signals.forever().next())
}

/// `nohup` and a shell's `&` start a program with some signals ignored, so that it outlives them.
#[cfg(unix)]
#[expect(unsafe_code)]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills in the present one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// On Windows `signal_hook` can only set a flag.
#[cfg(not(unix))]
fn subscribe() -> io::Result<impl FnMut() -> Option<c_int>> {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    let latest = Arc::new(AtomicUsize::new(0));
    for signal in [SIGINT, SIGTERM, signal_hook::consts::SIGBREAK] {
        signal_hook::flag::register_usize(signal, latest.clone(), signal as usize)?;
    }
    Ok(move || {
        loop {
            match latest.swap(0, Ordering::Relaxed) {
                0 => std::thread::sleep(std::time::Duration::from_millis(100)),
                signal => return Some(signal as c_int),
            }
        }
    })
}
