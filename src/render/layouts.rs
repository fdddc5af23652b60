//! The two bind groups of a kernel: the scene, and the view's textures.

use wgpu::{BindGroup, BindGroupLayout, BindingResource, BindingType, Device};

use super::uniforms::FrameUniform;
use super::variant::Kernel;
use super::view::Slot;
use crate::gpu::SceneBindings;

/// A bind group whose bindings count up from zero.
pub(super) fn bind<'a>(
    device: &Device,
    layout: &BindGroupLayout,
    resources: impl IntoIterator<Item = BindingResource<'a>>,
) -> BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

fn layout(device: &Device, label: &str, types: impl IntoIterator<Item = BindingType>) -> BindGroupLayout {
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty,
        count: None,
    };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
}

fn buffer(ty: wgpu::BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

fn unfiltered(view_dimension: wgpu::TextureViewDimension) -> BindingType {
    BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: false },
        view_dimension,
        multisampled: false,
    }
}

/// Seven storage buffers for the path tracer, of the eight that every device allows, and six for other kernels.
pub(super) fn scene_layout(device: &Device, kernel: Kernel) -> BindGroupLayout {
    let (uniform, storage) =
        (buffer(wgpu::BufferBindingType::Uniform), buffer(wgpu::BufferBindingType::Storage { read_only: true }));
    let atlas = unfiltered(wgpu::TextureViewDimension::D2Array);
    let emitters = (kernel == Kernel::Path).then_some(storage);
    layout(
        device,
        "scene",
        [uniform, storage, storage, storage, storage, storage, atlas, storage, uniform].into_iter().chain(emitters),
    )
}

pub(super) fn scene_resources<'a>(
    scene: &SceneBindings<'a>,
    uniforms: &'a wgpu::Buffer,
    emitters: Option<&'a wgpu::Buffer>,
) -> impl Iterator<Item = BindingResource<'a>> {
    let lights = wgpu::BufferBinding { buffer: uniforms, offset: FrameUniform::LIGHTS_OFFSET, size: None };
    let buffers =
        [uniforms].into_iter().chain(scene.pools).chain([scene.materials]).map(wgpu::Buffer::as_entire_binding);
    let rest = [
        BindingResource::TextureView(&scene.atlas.view),
        scene.objects.as_entire_binding(),
        BindingResource::Buffer(lights),
    ];
    buffers.chain(rest).chain(emitters.map(wgpu::Buffer::as_entire_binding))
}

/// The textures that a kernel writes, in binding order, and then the one that it reads, if any.
pub(super) fn output_slots(kernel: Kernel) -> &'static [Slot] {
    match kernel {
        Kernel::Visibility | Kernel::ShadowDepth => &[Slot::Color, Slot::Depth, Slot::Normal, Slot::Hits],
        Kernel::Lit | Kernel::Path => &[Slot::Color, Slot::Depth, Slot::Normal, Slot::EvenMean, Slot::OddMean],
        Kernel::Layers => &[Slot::Surface, Slot::Depth, Slot::Veil, Slot::Object],
        Kernel::Rays => &[],
    }
}

pub(super) fn output_layout(device: &Device, kernel: Kernel) -> BindGroupLayout {
    if kernel == Kernel::Rays {
        return layout(
            device,
            kernel.name(),
            [true, false].map(|read_only| buffer(wgpu::BufferBindingType::Storage { read_only })),
        );
    }
    let view_dimension = wgpu::TextureViewDimension::D2;
    let types = output_slots(kernel).iter().map(|&slot| match slot {
        Slot::OddMean => unfiltered(view_dimension),
        _ => BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format: slot.format(),
            view_dimension,
        },
    });
    layout(device, kernel.name(), types)
}
