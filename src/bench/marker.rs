//! Timestamps between passes that belong to somebody else.

use crate::render::GpuTimer;

const SHADER: &str = "
@group(0) @binding(0) var<storage, read_write> count: u32;

@compute @workgroup_size(1)
fn main() {
    count += 1u;
}
";

/// A timed pass of one invocation. An empty pass would do elsewhere, but Metal gives it timestamps of zero.
pub(super) struct Marker {
    pub timer: GpuTimer,
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
}

impl Marker {
    /// Gives `None` if the device has no timestamps.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Option<Self> {
        Some(Self::counting_in(device, GpuTimer::new(device, queue)?, &counter(device)))
    }

    /// The write keeps a driver from dropping the dispatch.
    fn counting_in(device: &wgpu::Device, timer: GpuTimer, counter: &wgpu::Buffer) -> Self {
        let label = Some("marker");
        let source = wgpu::ShaderSource::Wgsl(SHADER.into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: counter.as_entire_binding() }],
        });
        Self { timer, pipeline, bind_group }
    }

    pub fn mark(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let timestamp_writes = self.timer.compute_pass("marker");
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    }
}

fn counter(device: &wgpu::Device) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
    device.create_buffer(&wgpu::BufferDescriptor { label: Some("marker"), size: 4, usage, mapped_at_creation: false })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::Gpu;

    #[test]
    #[cfg_attr(not(target_os = "linux"), ignore = "needs an adapter with timestamps, which virtual machines may lack")]
    fn each_timed_pass_does_work() {
        let gpu = Gpu::open(None).expect("the tests need a GPU driver");
        let timer = GpuTimer::new(&gpu.device, &gpu.queue).expect("the adapter has timestamps");
        let counter = counter(&gpu.device);
        let mut marker = Marker::counting_in(&gpu.device, timer, &counter);
        let mut encoder = gpu.encoder();
        marker.mark(&mut encoder);
        marker.mark(&mut encoder);
        marker.timer.resolve(&mut encoder);
        gpu.run(encoder).unwrap();
        assert_eq!(gpu.read_buffer::<u32>(&counter).unwrap(), [2]);
        assert_eq!(marker.timer.take().map(|passes| passes.len()), Some(2));
    }
}
