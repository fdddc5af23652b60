//! The pools' buffers on the device, and how writes reach them.

use wgpu::util::DeviceExt;
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device};

use super::UploadError;
use super::allocations::Allocations;
use super::scatter::Scatter;
use super::staging::Staging;
use super::writes::{PerPool, Pool, Writes};

/// Up to this many ranges are cheaper as copy commands than as a dispatch.
const FEW_RANGES: usize = 8;
/// A range this long is worth a copy command of its own.
const LONG_RANGE_WORDS: usize = 4096;
/// A staging allocation that fails loses the device, so none is larger than this.
const STAGING_WORDS: usize = 8 << 20;
/// The most workgroups in one dispatch.
const RANGES_PER_DISPATCH: usize = 65_535;

/// The capacity in words of each pool of a fresh upload. Tables get no slack, as edits seldom add one.
pub(super) fn first_capacities(words: PerPool<u64>) -> PerPool<u64> {
    let with_slack = |words: u64| words + words / 64 + 1024;
    [words[0].max(1), with_slack(words[1]), with_slack(words[2])]
}

/// A storage buffer that holds `contents`.
pub(super) fn storage_buffer(device: &Device, label: &str, contents: &[u8]) -> Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some(label),
        contents,
        usage: BufferUsages::STORAGE,
    })
}

/// Buffers for the pools, made before anything depends on them.
pub(super) struct Room(PerPool<Buffer>);

pub(super) struct Pools {
    device: Device,
    buffers: PerPool<Buffer>,
    pub staging: Staging,
    scatter: Scatter,
    allocations: Allocations,
}

/// A storage buffer to copy into.
pub(crate) fn blank_buffer(device: &Device, label: &str, size: u64) -> Buffer {
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC;
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

impl Pools {
    pub fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            buffers: Pool::ALL.map(|pool| blank_buffer(device, pool.name(), 4)),
            staging: Staging::new(device),
            scatter: Scatter::new(device),
            allocations: Allocations::default(),
        }
    }

    pub fn buffers(&self) -> &PerPool<Buffer> {
        &self.buffers
    }

    pub fn capacities(&self) -> PerPool<u64> {
        self.buffers.each_ref().map(|buffer| buffer.size() / 4)
    }

    /// Buffers of the given capacities in words: the present ones where they match.
    pub fn make_room(&mut self, words: PerPool<u64>) -> Result<Room, UploadError> {
        self.allocations.check()?;
        if words == self.capacities() {
            return Ok(Room(self.buffers.clone()));
        }
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let buffers = Pool::ALL.map(|pool| match (&self.buffers[pool as usize], words[pool as usize]) {
            (buffer, words) if buffer.size() == 4 * words => buffer.clone(),
            (_, words) => blank_buffer(&self.device, pool.name(), 4 * words),
        });
        self.allocations.watch(scope, 4 * words.iter().sum::<u64>());
        self.allocations.check().map(|()| Room(buffers))
    }

    /// Takes the new buffers, and copies the first `kept` words of each pool into them on the GPU.
    pub fn move_into(&mut self, encoder: &mut CommandEncoder, room: Room, kept: PerPool<u64>) {
        for ((old, new), words) in self.buffers.iter().zip(&room.0).zip(kept) {
            if old != new && words > 0 {
                encoder.copy_buffer_to_buffer(old, 0, new, 0, 4 * words);
            }
        }
        if self.buffers != room.0 {
            self.scatter.forget_pools();
        }
        self.buffers = room.0;
    }

    /// Records the writes. They land in the encoder's order, after whatever was drawn from the old contents.
    pub fn write(&mut self, encoder: &mut CommandEncoder, writes: Writes) {
        let few = writes.range_count() <= FEW_RANGES;
        let (mut copies, mut scattered) = (Batch::default(), Batch::default());
        scattered.ranges.reserve(writes.range_count().min(RANGES_PER_DISPATCH));
        scattered.words.reserve((writes.bytes() as usize / 4).min(STAGING_WORDS / 2));
        for (pool, writes) in writes.into_pools() {
            for (start, words) in writes.ranges() {
                let copied = few || words.len() >= LONG_RANGE_WORDS;
                for (part, words) in words.chunks(STAGING_WORDS / 2).enumerate() {
                    let batch = if copied { &mut copies } else { &mut scattered };
                    batch.push(pool, start + (part * STAGING_WORDS / 2) as u32, words);
                    if batch.words.len() >= STAGING_WORDS / 2 || batch.ranges.len() == RANGES_PER_DISPATCH {
                        (if copied { Self::copy } else { Self::scatter })(self, encoder, std::mem::take(batch));
                    }
                }
            }
        }
        self.copy(encoder, copies);
        self.scatter(encoder, scattered);
    }

    fn copy(&mut self, encoder: &mut CommandEncoder, batch: Batch) {
        if batch.ranges.is_empty() {
            return;
        }
        let staging = self.staging.stage(encoder, bytemuck::cast_slice(&batch.words));
        let mut from = 0;
        for (pool, start, end) in batch.ranges {
            let (to, bytes) = (&self.buffers[pool as usize], 4 * u64::from(end) - from);
            encoder.copy_buffer_to_buffer(&staging, from, to, 4 * u64::from(start), bytes);
            from += bytes;
        }
    }

    /// Lays the ranges out as `shaders/passes/scatter.wesl` reads them, and moves each with one workgroup.
    fn scatter(&mut self, encoder: &mut CommandEncoder, batch: Batch) {
        if batch.ranges.is_empty() {
            return;
        }
        let first = 2 * batch.ranges.len() as u32 + 1;
        let headers = batch.ranges.iter().flat_map(|&(pool, start, end)| [(pool as u32) << 30 | start, first + end]);
        let mut message = Vec::with_capacity(first as usize + batch.words.len());
        message.extend([first].into_iter().chain(headers));
        message.extend_from_slice(&batch.words);
        self.scatter.run(encoder, &self.staging, &self.buffers, &message, batch.ranges.len() as u32);
    }
}

/// Ranges that share a staging buffer.
#[derive(Default)]
struct Batch {
    /// Each range's pool, its start there, and where it ends in `words`.
    ranges: Vec<(Pool, u32, u32)>,
    words: Vec<u32>,
}

impl Batch {
    fn push(&mut self, pool: Pool, start: u32, words: &[u32]) {
        self.words.extend_from_slice(words);
        self.ranges.push((pool, start, self.words.len() as u32));
    }
}
