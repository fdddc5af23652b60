//! The pools' buffers on the device, and how writes reach them.

use wgpu::util::DeviceExt;
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device};

use super::UploadError;
use super::scatter::Scatter;
use super::staging::Staging;
use super::writes::{Pool, Writes};

/// Up to this many ranges are cheaper as copy commands than as a dispatch.
const FEW_RANGES: usize = 8;
/// A range this long is worth a copy command of its own.
const LONG_RANGE_WORDS: usize = 4096;
/// A staging allocation that fails loses the device, so none is larger than this.
const STAGING_WORDS: usize = 8 << 20;
/// The most workgroups in one dispatch.
const RANGES_PER_DISPATCH: usize = 65_535;

/// The capacity in words of each pool of a fresh upload. Tables get no slack, as edits seldom add one.
pub(super) fn first_capacities(words: [u64; 4]) -> [u64; 4] {
    let with_slack = |words: u64| words + words / 64 + 1024;
    [words[0].max(1), words[1].max(1), with_slack(words[2]), with_slack(words[3])]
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
pub(super) struct Room([Buffer; 4]);

pub(super) struct Pools {
    device: Device,
    buffers: [Buffer; 4],
    pub staging: Staging,
    scatter: Option<Scatter>,
}

/// A storage buffer to copy into.
pub(super) fn blank_buffer(device: &Device, label: &str, size: u64) -> Buffer {
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC;
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

impl Pools {
    pub fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            buffers: Pool::ALL.map(|pool| blank_buffer(device, pool.name(), 4)),
            staging: Staging::new(device),
            scatter: None,
        }
    }

    pub fn buffers(&self) -> &[Buffer; 4] {
        &self.buffers
    }

    pub fn capacities(&self) -> [u64; 4] {
        self.buffers.each_ref().map(|buffer| buffer.size() / 4)
    }

    /// Buffers of the given capacities in words: the present ones where they match.
    pub fn make_room(&self, words: [u64; 4]) -> Result<Room, UploadError> {
        if words == self.capacities() {
            return Ok(Room(self.buffers.clone()));
        }
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let buffers = Pool::ALL.map(|pool| match (&self.buffers[pool as usize], words[pool as usize]) {
            (buffer, words) if buffer.size() == 4 * words => buffer.clone(),
            (_, words) => blank_buffer(&self.device, pool.name(), 4 * words),
        });
        match pollster::block_on(scope.pop()) {
            None => Ok(Room(buffers)),
            Some(_) => Err(UploadError::OutOfMemory { needed: 4 * words.iter().sum::<u64>() }),
        }
    }

    /// Takes the new buffers, and copies the first `kept` words of each pool into them on the GPU.
    pub fn move_into(&mut self, encoder: &mut CommandEncoder, room: Room, kept: [u64; 4]) {
        for ((old, new), words) in self.buffers.iter().zip(&room.0).zip(kept) {
            if old != new && words > 0 {
                encoder.copy_buffer_to_buffer(old, 0, new, 0, 4 * words);
            }
        }
        if let Some(scatter) = self.scatter.as_mut().filter(|_| self.buffers != room.0) {
            scatter.forget_pools();
        }
        self.buffers = room.0;
    }

    /// Records the writes. They land in the encoder's order, after whatever was drawn from the old contents.
    pub fn write(&mut self, encoder: &mut CommandEncoder, writes: Writes) {
        let few = writes.range_count() <= FEW_RANGES;
        let (mut copies, mut scattered) = (Batch::default(), Batch::default());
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

    /// Lays the ranges out as `shaders/scatter.wgsl` reads them, and moves each with one workgroup.
    fn scatter(&mut self, encoder: &mut CommandEncoder, batch: Batch) {
        if batch.ranges.is_empty() {
            return;
        }
        let first = 2 * batch.ranges.len() as u32 + 1;
        let headers = batch.ranges.iter().flat_map(|&(pool, start, end)| [(pool as u32) << 30 | start, first + end]);
        let message: Vec<u32> = [first].into_iter().chain(headers).chain(batch.words).collect();
        let scatter = self.scatter.get_or_insert_with(|| Scatter::new(&self.device));
        scatter.run(encoder, &self.staging, &self.buffers, &message, batch.ranges.len() as u32);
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
