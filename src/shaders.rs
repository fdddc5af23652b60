//! The shaders as the build script has linked them, and what every pipeline needs.

use wgpu::{BindGroup, BindGroupLayout, BindingResource, Device};

/// The WGSL of a file in `shaders/passes`, with all that it imports.
macro_rules! linked {
    ($name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $name, ".wgsl"))
    };
}
pub(crate) use linked;

pub(crate) fn module(device: &Device, source: &str) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
}

/// A bind group of resources with their binding numbers.
pub(crate) fn bind<'a>(
    device: &Device,
    layout: &BindGroupLayout,
    resources: impl IntoIterator<Item = (u32, BindingResource<'a>)>,
) -> BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = resources.into_iter().map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

#[cfg(test)]
pub(crate) mod back_ends;
#[cfg(test)]
pub(crate) mod inspect;
#[cfg(not(web))]
pub(crate) mod specialise;
#[cfg(test)]
mod tests;
