//! Putting slices on the device.

use bytemuck::Pod;
use voxcast::Gpu;
use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

use crate::Result;

pub fn filled(gpu: &Gpu, contents: &[u8], usage: BufferUsages) -> wgpu::Buffer {
    gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}

/// The most bytes that a shader can see of one buffer.
pub fn storage_limit(gpu: &Gpu) -> u64 {
    let limits = gpu.device.limits();
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(u32::MAX.into())
}

pub fn storage<T: Pod>(gpu: &Gpu, what: &str, items: &[T]) -> Result<wgpu::Buffer> {
    let (bytes, limit) = (size_of_val(items) as u64, storage_limit(gpu));
    if bytes > limit {
        return Err(format!("{what} take {bytes} bytes, and a buffer on this device holds {limit}").into());
    }
    Ok(filled(gpu, bytemuck::cast_slice(items), BufferUsages::STORAGE | BufferUsages::COPY_SRC))
}
