//! Work on another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, Receiver, TryRecvError};

/// Asks for a frame, from any thread.
pub type Waker = Arc<dyn Fn() + Send + Sync>;

/// The share of a job that is done.
#[derive(Clone, Default)]
pub struct Progress(Arc<AtomicU32>);

impl Progress {
    pub fn set(&self, share: f32) {
        self.0.store(share.to_bits(), Ordering::Relaxed);
    }

    pub fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Ordering::Relaxed))
    }
}

/// Dropping a job discards its result.
pub struct Job<T> {
    pub label: String,
    pub progress: Progress,
    result: Receiver<anyhow::Result<T>>,
}

impl<T: Send + 'static> Job<T> {
    pub fn start(
        label: String,
        waker: &Waker,
        work: impl FnOnce(Progress) -> anyhow::Result<T> + Send + 'static,
    ) -> Self {
        let (progress, (sender, result)) = (Progress::default(), mpsc::channel());
        let (wake, report) = (waker.clone(), progress.clone());
        std::thread::spawn(move || {
            sender.send(work(report)).ok();
            wake();
        });
        Self { label, progress, result }
    }

    /// The result, once there is one.
    pub fn poll(&self) -> Option<anyhow::Result<T>> {
        match self.result.try_recv() {
            Ok(result) => Some(result),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(anyhow::anyhow!("{} stopped unexpectedly", self.label))),
        }
    }
}
