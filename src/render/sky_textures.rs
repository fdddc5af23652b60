//! Sky maps on the device.

use std::sync::{Arc, Mutex, Weak};

use wgpu::util::DeviceExt;
use wgpu::{CommandEncoder, Device, TextureView};

use super::sky_map::{SkyMap, Tables};
use crate::locks::lock;

/// `SKY_ROW` in `shaders/shade/sky_map.wesl`. The tables are one list of words, in rows of this length.
pub(super) const SKY_ROW: u32 = 8192;

/// Each map's texture, for as long as the map lives.
pub(super) struct SkyTextures {
    none: TextureView,
    uploaded: Mutex<Vec<(Weak<Tables>, TextureView)>>,
}

impl SkyTextures {
    pub fn new(device: &Device) -> Self {
        Self { none: blank(device, 1, 1), uploaded: Mutex::default() }
    }

    /// Records the upload of a map that is new.
    pub fn get(&self, device: &Device, encoder: &mut CommandEncoder, map: Option<&SkyMap>) -> TextureView {
        let mut uploaded = lock(&self.uploaded);
        uploaded.retain(|(tables, _)| tables.strong_count() > 0);
        let Some(SkyMap { tables, .. }) = map else { return self.none.clone() };
        if let Some((_, texture)) = uploaded.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(tables)) {
            return texture.clone();
        }
        let rows = (tables.words.len() as u32).div_ceil(SKY_ROW);
        let mut words = tables.words.clone();
        words.resize((rows * SKY_ROW) as usize, 0);
        let (contents, usage) = (bytemuck::cast_slice(&words), wgpu::BufferUsages::COPY_SRC);
        let buffer = &device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SKY_ROW), ..Default::default() };
        let view = blank(device, SKY_ROW, rows);
        let texture = view.texture();
        encoder.copy_buffer_to_texture(
            wgpu::TexelCopyBufferInfo { buffer, layout },
            texture.as_image_copy(),
            texture.size(),
        );
        uploaded.push((Arc::downgrade(tables), view.clone()));
        view
    }
}

fn blank(device: &Device, width: u32, height: u32) -> TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("voxcast sky map"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::R32Uint,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}
