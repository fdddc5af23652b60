//! Work on another thread, or in a page between two frames.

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
        let _before = f32::from_bits(self.0.swap(share.to_bits(), Ordering::Relaxed));
        #[cfg(web)]
        if (share * 100.0) as u32 != (_before * 100.0) as u32 {
            crate::browser::Message::Progress { share }.send();
        }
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
        spawn(Box::new(move || {
            sender.send(work(report)).ok();
            wake();
        }));
        Self { label, progress, result }
    }

    #[cfg(not(web))]
    pub fn awaiting(
        label: String,
        waker: &Waker,
        work: impl Future<Output = anyhow::Result<T>> + Send + 'static,
    ) -> Self {
        Self::start(label, waker, |_| pollster::block_on(work))
    }

    #[cfg(web)]
    pub fn awaiting(label: String, waker: &Waker, work: impl Future<Output = anyhow::Result<T>> + 'static) -> Self {
        let (wake, (sender, result)) = (waker.clone(), mpsc::channel());
        wasm_bindgen_futures::spawn_local(async move {
            sender.send(work.await).ok();
            wake();
        });
        Self { label, progress: Progress::default(), result }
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

type Work = Box<dyn FnOnce() + Send>;

#[cfg(not(web))]
fn spawn(work: Work) {
    std::thread::spawn(work);
}

#[cfg(web)]
thread_local! {
    static WAITING: std::cell::RefCell<std::collections::VecDeque<Work>> = Default::default();
}

#[cfg(web)]
fn spawn(work: Work) {
    WAITING.with_borrow_mut(|waiting| waiting.push_back(work));
}

/// Tells whether one was waiting.
#[cfg(web)]
pub fn run_a_job() -> bool {
    WAITING.with_borrow_mut(|waiting| waiting.pop_front()).map(|work| work()).is_some()
}
