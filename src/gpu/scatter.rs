//! Moves many short ranges into the pools with one dispatch.

use wgpu::{BindGroup, Buffer, CommandEncoder, ComputePipeline, Device};

use super::pools::blank_buffer;
use super::staging::Staging;

/// A message up to this size goes through a buffer that is kept, since making one each frame costs more than the copy.
const INBOX_BYTES: u64 = 1 << 20;

pub(super) struct Scatter {
    device: Device,
    pipeline: ComputePipeline,
    inbox: Buffer,
    /// The inbox with the pools, until one of those is replaced.
    bindings: Option<BindGroup>,
}

impl Scatter {
    pub fn new(device: &Device) -> Self {
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("scatter"),
            layout: None,
            module: &device.create_shader_module(wgpu::include_wgsl!(concat!(env!("OUT_DIR"), "/scatter.wgsl"))),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Self { device: device.clone(), pipeline, inbox: blank_buffer(device, "scatter", INBOX_BYTES), bindings: None }
    }

    pub fn forget_pools(&mut self) {
        self.bindings = None;
    }

    /// Records the move of a `message` of so many `ranges`, laid out as `shaders/scatter.wgsl` reads it.
    pub fn run(
        &mut self,
        encoder: &mut CommandEncoder,
        staging: &Staging,
        pools: &[Buffer; 4],
        message: &[u32],
        ranges: u32,
    ) {
        let bytes = size_of_val(message) as u64;
        let (inbox, bindings) = if bytes <= INBOX_BYTES {
            let bindings = self.bindings.take().unwrap_or_else(|| self.bind(pools, &self.inbox));
            (self.inbox.clone(), self.bindings.insert(bindings).clone())
        } else {
            let inbox = blank_buffer(&self.device, "scatter", bytes);
            (inbox.clone(), self.bind(pools, &inbox))
        };
        let staged = staging.stage(encoder, bytemuck::cast_slice(message));
        encoder.copy_buffer_to_buffer(&staged, 0, &inbox, 0, bytes);

        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("scatter"), timestamp_writes: None });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(ranges, 1, 1);
    }

    fn bind(&self, pools: &[Buffer; 4], inbox: &Buffer) -> BindGroup {
        let entries: Vec<_> = (0..)
            .zip(pools.iter().chain([inbox]))
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let layout = &self.pipeline.get_bind_group_layout(0);
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}
