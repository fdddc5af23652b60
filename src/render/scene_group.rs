//! Bind group 0, which is the same for all the passes of a frame: the frame's settings, and the scene.

use wgpu::{BindingResource, BindingType, Buffer, BufferBindingType, TextureView};

use crate::gpu::SceneBindings;

pub(super) const fn buffer_type(ty: BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

const STORAGE: BindingType = buffer_type(BufferBindingType::Storage { read_only: true });
const ATLAS: BindingType = BindingType::Texture {
    sample_type: wgpu::TextureSampleType::Float { filterable: false },
    view_dimension: wgpu::TextureViewDimension::D2Array,
    multisampled: false,
};
const SKY_MAP: BindingType = BindingType::Texture {
    sample_type: wgpu::TextureSampleType::Uint,
    view_dimension: wgpu::TextureViewDimension::D2,
    multisampled: false,
};

/// By their names in the shaders, from binding 0. They take four of the eight storage buffers that any device allows.
pub(super) const BINDINGS: [(&str, BindingType); 7] = [
    ("frame", buffer_type(BufferBindingType::Uniform)),
    ("chunk_table", STORAGE),
    ("occupancy", STORAGE),
    ("colors", STORAGE),
    ("tables", STORAGE),
    ("atlas", ATLAS),
    ("sky_map", SKY_MAP),
];

/// In the order of [`BINDINGS`].
pub(super) fn resources<'a>(
    frame: &'a Buffer,
    scene: &SceneBindings<'a>,
    sky_map: &'a TextureView,
) -> impl Iterator<Item = BindingResource<'a>> {
    let buffers = [frame].into_iter().chain(scene.pools).chain([&scene.tables.buffer]);
    buffers.map(Buffer::as_entire_binding).chain([&scene.atlas.view, sky_map].map(BindingResource::TextureView))
}
