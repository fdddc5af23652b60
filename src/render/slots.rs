//! The textures that passes hand to one another.

use std::sync::{Mutex, OnceLock, PoisonError};

use glam::UVec2;
use rustc_hash::FxHashMap;
use wgpu::{TextureFormat, TextureUsages, TextureView};

use super::Output;
use crate::locks::lock;

/// One of two textures that take turns, since a pass cannot read the one that it writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Turn(bool);

impl Turn {
    pub fn of(count: u32) -> Self {
        Self(count % 2 == 1)
    }

    pub fn other(self) -> Self {
        Self(!self.0)
    }
}

/// A texture of a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Output(Output),
    Hits,
    /// The latest sample's linear colour.
    Sample,
    /// The first, where that cannot be [`Output::Linear`].
    FirstSample,
    Mean(Turn),
    /// Live light's anti-aliased picture.
    Antialiased(Turn),
    /// Bounced light with its history, and between the rounds of its filter. These have sizes of their own.
    LightHistory(Turn, UVec2),
    FilteredLight(Turn, UVec2),
    /// The denoiser's guides, its light between the rounds of its filter, and its result.
    GuideColors(Turn),
    GuideGeometry(Turn),
    NoisyLight(Turn),
    Denoised,
    /// Bloom's levels on the way down and up, with their sizes, and the glow of another view.
    Glow(u32, UVec2),
    WidenedGlow(u32, UVec2),
    BorrowedGlow,
    /// One texel, bound in place of a texture that is switched off.
    Unused(TextureFormat),
}

impl From<Output> for Slot {
    fn from(output: Output) -> Self {
        Self::Output(output)
    }
}

impl Slot {
    pub fn format(self) -> TextureFormat {
        match self {
            Self::Output(Output::Color) => TextureFormat::Rgba8Unorm,
            Self::Output(Output::Linear) | Self::Sample | Self::FirstSample | Self::Antialiased(_) => {
                TextureFormat::Rgba16Float
            }
            Self::Denoised | Self::Glow(..) | Self::WidenedGlow(..) | Self::BorrowedGlow => TextureFormat::Rgba16Float,
            Self::GuideColors(_) | Self::GuideGeometry(_) | Self::NoisyLight(_) => TextureFormat::Rgba32Uint,
            Self::Output(Output::Depth | Output::MeshDepth) => TextureFormat::R32Float,
            Self::Output(Output::Normal) | Self::Mean(_) => TextureFormat::Rgba32Float,
            Self::Output(Output::Surface | Output::Veil | Output::MeshVeil)
            | Self::LightHistory(..)
            | Self::FilteredLight(..) => TextureFormat::Rgba32Uint,
            Self::Output(Output::Object) => TextureFormat::R32Uint,
            Self::Output(Output::Motion) => TextureFormat::Rg32Float,
            Self::Hits => TextureFormat::Rgba32Sint,
            Self::Unused(format) => format,
        }
    }

    /// The slot if it is wanted, or else a stand-in.
    pub fn only_if(self, is_wanted: bool) -> Self {
        if is_wanted { self } else { Self::Unused(self.format()) }
    }

    fn size(self, view_size: UVec2) -> UVec2 {
        match self {
            Self::Unused(_) => UVec2::ONE,
            Self::LightHistory(_, size) | Self::FilteredLight(_, size) => size,
            Self::Glow(_, size) | Self::WidenedGlow(_, size) => size,
            _ => view_size,
        }
    }
}

/// A view's textures. Each is made when it is first needed.
pub(super) struct Textures {
    device: wgpu::Device,
    view_size: UVec2,
    /// Hosts borrow these, so they have a place of their own.
    outputs: [OnceLock<TextureView>; Output::MeshVeil as usize + 1],
    others: Mutex<FxHashMap<Slot, TextureView>>,
}

impl Textures {
    pub fn new(device: &wgpu::Device, view_size: UVec2) -> Self {
        Self { device: device.clone(), view_size, outputs: Default::default(), others: Mutex::default() }
    }

    pub fn size(&self) -> UVec2 {
        self.view_size
    }

    pub fn output(&self, output: Output) -> &TextureView {
        self.outputs[output as usize].get_or_init(|| self.create(output.into()))
    }

    pub fn get(&self, slot: Slot) -> TextureView {
        if let Slot::Output(output) = slot {
            return self.output(output).clone();
        }
        let mut others = lock(&self.others);
        others.entry(slot).or_insert_with(|| self.create(slot)).clone()
    }

    pub fn has(&self, slot: Slot) -> bool {
        lock(&self.others).contains_key(&slot)
    }

    pub fn put(&mut self, slot: Slot, texture: TextureView) {
        self.others.get_mut().unwrap_or_else(PoisonError::into_inner).insert(slot, texture);
    }

    /// Frees the textures of bounced light.
    pub fn drop_light(&mut self) {
        let others = self.others.get_mut().unwrap_or_else(PoisonError::into_inner);
        others.retain(|slot, _| !matches!(slot, Slot::LightHistory(..) | Slot::FilteredLight(..)));
    }

    /// Of all that have been made.
    pub fn bytes(&self) -> u64 {
        let others = lock(&self.others);
        let textures = self.outputs.iter().filter_map(OnceLock::get).chain(others.values()).map(TextureView::texture);
        textures.map(|texture| texture.format().theoretical_memory_footprint(texture.size())).sum()
    }

    fn create(&self, slot: Slot) -> TextureView {
        let size = slot.size(self.view_size);
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(&format!("voxcast {slot:?}")),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: slot.format(),
            usage: TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        texture.create_view(&Default::default())
    }
}
