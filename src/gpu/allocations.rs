//! Learns whether the device ran out of memory, without waiting for it.

use std::pin::Pin;
use std::sync::{Mutex, PoisonError};
use std::task::{Context, Poll, Waker};

use super::UploadError;

trait Verdict: Future<Output = Option<wgpu::Error>> + wgpu::WasmNotSend {}

impl<T: Future<Output = Option<wgpu::Error>> + wgpu::WasmNotSend> Verdict for T {}

struct Allocation {
    verdict: Pin<Box<dyn Verdict>>,
    bytes: u64,
}

/// Allocations whose outcome is not known yet. A native device answers at once, and a browser some frames later.
///
/// Only `&mut self` reaches them. The lock makes this `Sync`.
#[derive(Default)]
pub(super) struct Allocations(Mutex<Vec<Allocation>>);

impl Allocations {
    /// Ends an error scope in which this many bytes were allocated.
    pub fn watch(&mut self, scope: wgpu::ErrorScopeGuard, bytes: u64) {
        self.open().push(Allocation { verdict: Box::pin(scope.pop()), bytes });
    }

    /// Reports a failure that has become known since the last call.
    pub fn check(&mut self) -> Result<(), UploadError> {
        let mut result = Ok(());
        self.open().retain_mut(|Allocation { verdict, bytes }| {
            let answer = verdict.as_mut().poll(&mut Context::from_waker(Waker::noop()));
            if let Poll::Ready(Some(_)) = answer {
                result = Err(UploadError::OutOfMemory { needed: *bytes });
            }
            answer.is_pending()
        });
        result
    }

    fn open(&mut self) -> &mut Vec<Allocation> {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}
