//! Streaming for a device.

use std::ops::{Deref, DerefMut};

use crate::stream::{Status, Streamer};

/// A [`Streamer`] that is kept within what a device can hold: where the view does not fit, it shrinks and says so.
///
/// In each frame, call [`fit_device`](Self::fit_device) and [`Streamer::update`], and upload the scene. If the device
/// refuses it, call [`give_way`](Self::give_way). Then show the user what [`take_warnings`](Self::take_warnings) gives.
#[derive(Debug)]
pub struct Driver(Streamer);

impl Driver {
    /// From now on the streamer's warnings wait to be taken, and do not go to the log.
    pub fn new(mut streamer: Streamer) -> Self {
        streamer.logs_warnings = false;
        Self(streamer)
    }

    /// Lowers [`Settings::device_limit`](crate::stream::Settings::device_limit) to the device's, if it is higher.
    pub fn fit_device(&mut self, limits: &wgpu::Limits) {
        let allowed = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        let settings = self.0.settings();
        if settings.device_limit > allowed {
            self.0.set_settings(settings.device_limit(allowed));
        }
    }

    /// Answers a device that has refused the scene, and tells whether a later try may succeed.
    ///
    /// The view shrinks by an eighth, unless chunks are still leaving from the last time.
    pub fn give_way(&mut self) -> bool {
        if self.0.is_evicting() {
            return true;
        }
        let reach = |status: Status| (status.view_distance, status.horizon);
        let before = reach(self.0.status());
        self.0.shrink();
        reach(self.0.status()) != before
    }

    /// What has been shortened or hidden since the last call, with the numbers.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.0.take_warnings()
    }
}

impl Deref for Driver {
    type Target = Streamer;

    fn deref(&self) -> &Streamer {
        &self.0
    }
}

impl DerefMut for Driver {
    fn deref_mut(&mut self) -> &mut Streamer {
        &mut self.0
    }
}
