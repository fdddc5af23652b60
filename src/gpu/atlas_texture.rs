//! A palette's tiles on the device.
//!
//! A default device allows 256 array layers, too few for a layer a tile. So tiles share pages: each has a strip
//! with its mips side by side. Shaders read single texels with no sampler, so nothing can bleed between strips.

use std::borrow::Cow;

use wgpu::util::DeviceExt;

use super::UploadError;
use crate::blocks::{Atlas, AtlasFormat};

/// The page size that every device has.
const PAGE_SIDE: u32 = 8192;
/// Mips start on multiples of this, the side of a compressed block.
const BLOCK: u32 = 4;

/// Where the strips are. `shaders/trace/atlas.wesl` does the same sums.
#[derive(Clone, Copy, Debug, Default, encase::ShaderType)]
pub(crate) struct AtlasLayout {
    tile_size: u32,
    last_mip: u32,
    strip_width: u32,
    /// A page has 2^this strips in a row, and 2^`row_bits` rows.
    column_bits: u32,
    row_bits: u32,
}

impl AtlasLayout {
    pub(super) fn new(atlas: &Atlas) -> Self {
        let tile_size = atlas.tile_size();
        let mut layout = Self { tile_size, last_mip: atlas.mip_count() - 1, ..Self::default() };
        layout.strip_width = layout.mip_start(atlas.mip_count());
        let tile_bits = atlas.tile_count().next_power_of_two().ilog2();
        layout.column_bits = (tile_bits / 2).min((PAGE_SIDE / layout.strip_width).max(1).ilog2());
        layout.row_bits = (tile_bits - layout.column_bits).min((PAGE_SIDE / layout.strip_height()).max(1).ilog2());
        layout
    }

    fn strip_height(&self) -> u32 {
        self.tile_size.max(BLOCK)
    }

    fn mip_start(&self, mip: u32) -> u32 {
        (0..mip).map(|earlier| (self.tile_size >> earlier).max(BLOCK)).sum()
    }

    fn extent(&self, tiles: u32) -> wgpu::Extent3d {
        wgpu::Extent3d {
            width: self.strip_width << self.column_bits,
            height: self.strip_height() * tiles.div_ceil(1 << self.column_bits).clamp(1, 1 << self.row_bits),
            depth_or_array_layers: tiles.div_ceil(1 << (self.column_bits + self.row_bits)).max(1),
        }
    }

    pub(super) fn bytes(&self, atlas: &Atlas) -> u64 {
        let extent = self.extent(atlas.tile_count());
        let texel_bytes = if atlas.format() == AtlasFormat::Rgba8 { 4 } else { 1 };
        texel_bytes * u64::from(extent.width) * u64::from(extent.height) * u64::from(extent.depth_or_array_layers)
    }

    fn arrange(&self, atlas: &Atlas) -> Vec<u8> {
        let (unit, unit_bytes) = if atlas.format() == AtlasFormat::Rgba8 { (1, 4) } else { (BLOCK, 16) };
        let bytes_across = |texels: u32| texels.div_ceil(unit) as usize * unit_bytes;
        let pitch = bytes_across(self.strip_width << self.column_bits);
        let mut pages = vec![0; self.bytes(atlas) as usize];
        for tile in 0..atlas.tile_count() {
            // Pages follow one another in memory, so rows can be counted straight through them.
            let (column, row) = (tile & ((1 << self.column_bits) - 1), tile >> self.column_bits);
            let top = (row * self.strip_height() / unit) as usize;
            for mip in 0..=self.last_mip {
                let left = bytes_across(column * self.strip_width + self.mip_start(mip));
                let lines = atlas.tile_bytes(tile, mip).unwrap_or_default().chunks(bytes_across(self.tile_size >> mip));
                for (y, line) in lines.enumerate() {
                    pages[(top + y) * pitch + left..][..line.len()].copy_from_slice(line);
                }
            }
        }
        pages
    }
}

#[derive(Clone)]
pub(crate) struct AtlasTexture {
    pub view: wgpu::TextureView,
    pub layout: AtlasLayout,
    pub(super) bytes: u64,
}

impl AtlasTexture {
    /// What is bound while no voxel has a texture.
    pub(super) fn none(device: &wgpu::Device) -> Self {
        let texture =
            device.create_texture(&descriptor(wgpu::Extent3d::default(), wgpu::TextureFormat::Rgba8UnormSrgb));
        Self { view: array_view(&texture), layout: AtlasLayout::default(), bytes: 0 }
    }

    /// Uploads an atlas, decoding it first if the device lacks its format.
    pub(super) fn new(device: &wgpu::Device, queue: &wgpu::Queue, atlas: &Atlas) -> Result<Self, UploadError> {
        let supported = device.features().contains(texture_format(atlas.format()).required_features());
        let atlas = if supported { Cow::Borrowed(atlas) } else { Cow::Owned(atlas.decoded()) };
        let layout = AtlasLayout::new(&atlas);
        let (extent, bytes, limits) = (layout.extent(atlas.tile_count()), layout.bytes(&atlas), device.limits());
        let side = u64::from(extent.width.max(extent.height));
        UploadError::check("atlas page's rows", 4 * side, 4 * u64::from(limits.max_texture_dimension_2d))?;
        let page_bytes = bytes / u64::from(extent.depth_or_array_layers);
        UploadError::check("atlas", bytes, page_bytes * u64::from(limits.max_texture_array_layers))?;
        let descriptor = descriptor(extent, texture_format(atlas.format()));
        let texture = device.create_texture_with_data(queue, &descriptor, Default::default(), &layout.arrange(&atlas));
        Ok(Self { view: array_view(&texture), layout, bytes })
    }
}

fn texture_format(format: AtlasFormat) -> wgpu::TextureFormat {
    match format {
        AtlasFormat::Rgba8 => wgpu::TextureFormat::Rgba8UnormSrgb,
        AtlasFormat::Bc7 => wgpu::TextureFormat::Bc7RgbaUnormSrgb,
        AtlasFormat::Etc2 => wgpu::TextureFormat::Etc2Rgba8UnormSrgb,
        AtlasFormat::Astc => {
            wgpu::TextureFormat::Astc { block: wgpu::AstcBlock::B4x4, channel: wgpu::AstcChannel::UnormSrgb }
        }
    }
}

fn descriptor(size: wgpu::Extent3d, format: wgpu::TextureFormat) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: Some("atlas"),
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    }
}

fn array_view(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2Array),
        ..Default::default()
    })
}
