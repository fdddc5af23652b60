//! Moves many short ranges into the pools with one dispatch.

use wgpu::{BindGroup, Buffer, CommandEncoder, ComputePipeline, Device};

use super::pools::blank_buffer;
use super::staging::Staging;
use super::writes::PerPool;
use crate::shaders::{self, linked};

/// A message up to this size goes through a buffer that is kept, since making one each frame costs more than the copy.
const INBOX_BYTES: u64 = 1 << 20;

pub(super) struct Scatter {
    device: Device,
    pipeline: ComputePipeline,
    /// The inbox, bound with the pools, until one of those is replaced.
    inbox: Option<(Buffer, BindGroup)>,
}

impl Scatter {
    pub fn new(device: &Device) -> Self {
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("scatter"),
            layout: None,
            module: &shaders::module(device, linked!("scatter")),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Self { device: device.clone(), pipeline, inbox: None }
    }

    pub fn forget_pools(&mut self) {
        self.inbox = None;
    }

    /// Records the move of a `message` of so many `ranges`, laid out as `shaders/passes/scatter.wesl` reads it.
    pub fn run(
        &mut self,
        encoder: &mut CommandEncoder,
        staging: &Staging,
        pools: &PerPool<Buffer>,
        message: &[u32],
        ranges: u32,
    ) {
        let bytes = size_of_val(message) as u64;
        let (inbox, bindings) = if bytes <= INBOX_BYTES {
            let kept = self.inbox.take().unwrap_or_else(|| self.new_inbox(pools, INBOX_BYTES));
            self.inbox.insert(kept).clone()
        } else {
            self.new_inbox(pools, bytes)
        };
        staging.write(encoder, bytemuck::cast_slice(message), &inbox, 0);

        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("scatter"), timestamp_writes: None });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(ranges, 1, 1);
    }

    fn new_inbox(&self, pools: &PerPool<Buffer>, bytes: u64) -> (Buffer, BindGroup) {
        let inbox = blank_buffer(&self.device, "scatter", bytes);
        let resources = pools.iter().chain([&inbox]).map(Buffer::as_entire_binding);
        let bindings = shaders::bind(&self.device, &self.pipeline.get_bind_group_layout(0), (0..).zip(resources));
        (inbox, bindings)
    }
}
