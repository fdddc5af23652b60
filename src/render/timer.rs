//! Timing passes on the GPU.

use std::sync::mpsc::{self, Receiver, Sender};

use wgpu::{BufferUsages, CommandEncoder, Device};

use super::readback::readback_buffer;

/// Two for each pass.
const QUERIES: u32 = 1024;

/// When a pass ran, in milliseconds from the start of the first pass that was timed with it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PassTime {
    /// The pass's name.
    pub label: &'static str,
    /// When it began.
    pub start_ms: f64,
    /// When it ended.
    pub end_ms: f64,
}

/// Times passes with GPU timestamps, and never waits for them.
pub struct GpuTimer {
    device: Device,
    ms_per_tick: f64,
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    labels: Vec<&'static str>,
    sender: Sender<Vec<PassTime>>,
    /// Only `&mut self` reads it. The lock makes the timer `Sync`.
    results: std::sync::Mutex<Receiver<Vec<PassTime>>>,
}

impl GpuTimer {
    /// Gives `None` if the device was made without `TIMESTAMP_QUERY`.
    pub fn new(device: &Device, queue: &wgpu::Queue) -> Option<Self> {
        let (sender, results) = mpsc::channel();
        device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            device: device.clone(),
            ms_per_tick: f64::from(queue.get_timestamp_period()) / 1e6,
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: QUERIES,
            }),
            resolved: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("timestamps"),
                size: u64::from(QUERIES * wgpu::QUERY_SIZE),
                usage: BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            }),
            labels: Vec::new(),
            sender,
            results: results.into(),
        })
    }

    /// What to put in a compute pass's descriptor to time it. After 512 passes it gives `None` until resolved.
    pub fn compute_pass(&mut self, label: &'static str) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let first = Some(2 * self.labels.len() as u32).filter(|&first| first < QUERIES)?;
        self.labels.push(label);
        let (beginning_of_pass_write_index, end_of_pass_write_index) = (Some(first), Some(first + 1));
        Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index,
            end_of_pass_write_index,
        })
    }

    /// Like [`compute_pass`](Self::compute_pass), for a render pass.
    pub fn render_pass(&mut self, label: &'static str) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let wgpu::ComputePassTimestampWrites { query_set, beginning_of_pass_write_index, end_of_pass_write_index } =
            self.compute_pass(label)?;
        Some(wgpu::RenderPassTimestampWrites { query_set, beginning_of_pass_write_index, end_of_pass_write_index })
    }

    /// Ends a batch of passes. Their times arrive once the encoder has run and the device has been polled.
    pub fn resolve(&mut self, encoder: &mut CommandEncoder) {
        let labels = std::mem::take(&mut self.labels);
        let count = 2 * labels.len() as u32;
        if count == 0 {
            return;
        }
        let readback = readback_buffer(&self.device, u64::from(count * wgpu::QUERY_SIZE));
        encoder.resolve_query_set(&self.queries, 0..count, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &readback, 0, readback.size());
        let (buffer, sender, ms_per_tick) = (readback.clone(), self.sender.clone(), self.ms_per_tick);
        encoder.map_buffer_on_submit(&readback, wgpu::MapMode::Read, .., move |mapped| {
            let ticks = mapped.ok().map(|()| bytemuck::pod_collect_to_vec(&buffer.get_mapped_range(..)));
            if let Some(times) = ticks.and_then(|ticks| pass_times(&labels, &ticks, ms_per_tick)) {
                sender.send(times).ok();
            }
        });
    }

    /// The newest batch that has arrived since the last call. A batch with a faulty timestamp never arrives.
    pub fn take(&mut self) -> Option<Vec<PassTime>> {
        self.results.get_mut().ok()?.try_iter().last()
    }
}

/// Some drivers report timestamps that are zero or run backward. One of those spoils the batch.
fn pass_times(labels: &[&'static str], ticks: &[[u64; 2]], ms_per_tick: f64) -> Option<Vec<PassTime>> {
    let first = ticks.first()?[0];
    let ms = |tick: u64| (tick - first) as f64 * ms_per_tick;
    let time = |(&label, &[start, end]): (_, &[u64; 2])| {
        (first > 0 && first <= start && start <= end).then(|| PassTime { label, start_ms: ms(start), end_ms: ms(end) })
    };
    labels
        .iter()
        .zip(ticks)
        .map(time)
        .collect::<Option<Vec<_>>>()
        .filter(|times| times.iter().any(|time| time.end_ms > 0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zero_and_backward_timestamps_are_rejected() {
        let times = |ticks: [[u64; 2]; 2]| pass_times(&["a", "b"], &ticks, 0.5);
        assert_eq!(times([[10, 14], [16, 20]]).unwrap()[1], PassTime { label: "b", start_ms: 3.0, end_ms: 5.0 });
        for faulty in [[[0, 0], [0, 0]], [[0, 14], [16, 20]], [[10, 14], [16, 0]], [[10, 14], [4, 8]], [[7, 7], [7, 7]]]
        {
            assert_eq!(times(faulty), None, "{faulty:?}");
        }
    }
}
