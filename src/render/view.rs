//! What belongs to one camera: its textures, and the samples that they hold.

use std::sync::OnceLock;

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use super::variant::Extras;
use super::{Frame, RenderError};
use crate::stamp::Stamp;

/// A texture of a [`View`]. Each can be bound for reading and copied from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Output {
    /// `Rgba8Unorm` that holds sRGB bytes with straight alpha: the picture.
    Color,
    /// `R32Float`: the distance along the ray through the pixel's centre, infinite for a miss.
    Depth,
    /// `Rgba32Float`: the face's normal in the scene, zero for a miss. See [`View::set_normals`].
    Normal,
    /// `Rgba32Uint`, of [`Mode::Layers`](super::Mode::Layers): the opaque surface. The first three words are red,
    /// green and blue, each two halves: all light but the sun's, then the sun's. The last word is the normal, ten
    /// bits an axis from the lowest, each `511 × (n + 1)`.
    Surface,
    /// `Rgba32Uint`, of `Layers`: the glass before the surface. The first three words are two halves each: the light
    /// that it adds, then the share that it lets through. The last is the `f32` depth where it begins, which is the
    /// surface's own if there is none. It is written only if
    /// [`has_translucent_voxels`](crate::gpu::GpuGridResident::has_translucent_voxels).
    Veil,
    /// `R32Uint`, of `Layers`: the opaque surface's object, for
    /// [`object_with_number`](crate::gpu::GpuGridResident::object_with_number). All bits are set for a miss.
    Object,
}

/// Every texture that a kernel writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slot {
    Color,
    Depth,
    Normal,
    Surface,
    Veil,
    Object,
    Hits,
    /// The running mean takes turns between these two.
    EvenMean,
    OddMean,
    /// The picture before its edges are smoothed.
    Jagged,
    /// One texel, bound in place of an output that is switched off.
    NoNormal,
    NoHits,
    NoVeil,
}

impl Slot {
    pub fn format(self) -> TextureFormat {
        match self {
            Self::Color | Self::Jagged => TextureFormat::Rgba8Unorm,
            Self::Depth => TextureFormat::R32Float,
            Self::Normal | Self::NoNormal | Self::EvenMean | Self::OddMean => TextureFormat::Rgba32Float,
            Self::Surface | Self::Veil | Self::NoVeil => TextureFormat::Rgba32Uint,
            Self::Object => TextureFormat::R32Uint,
            Self::Hits | Self::NoHits => TextureFormat::Rgba32Sint,
        }
    }
}

/// The part of a picture that a view holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Region {
    pub corner: UVec2,
    pub size: UVec2,
    pub whole: UVec2,
}

/// The textures of one camera, and the samples gathered in them. Textures are made when first needed.
pub struct View {
    device: wgpu::Device,
    pub(super) region: Region,
    pub(super) extras: Extras,
    pub(super) smooths_edges: bool,
    textures: [OnceLock<wgpu::TextureView>; Slot::NoVeil as usize + 1],
    /// What the samples are of.
    subject: Option<(Frame, Stamp)>,
    samples: u32,
}

impl View {
    /// A view of a size in pixels.
    pub fn new(device: &wgpu::Device, size: impl Into<UVec2>) -> Result<Self, RenderError> {
        let size = size.into();
        RenderError::check_size(size, device.limits().max_texture_dimension_2d)?;
        Ok(Self {
            device: device.clone(),
            region: Region { corner: UVec2::ZERO, size, whole: size },
            extras: Extras::default(),
            smooths_edges: true,
            textures: Default::default(),
            subject: None,
            samples: 0,
        })
    }

    /// The size in pixels.
    pub fn size(&self) -> UVec2 {
        self.region.size
    }

    /// Changes the size, which replaces the textures. The same size changes nothing, and neither does an error.
    pub fn resize(&mut self, size: impl Into<UVec2>) -> Result<(), RenderError> {
        let size = size.into();
        if size != self.size() {
            *self = Self { extras: self.extras, ..Self::new(&self.device, size)? };
        }
        Ok(())
    }

    /// Switches [`Output::Normal`] on or off. It starts off.
    pub fn set_normals(&mut self, enabled: bool) {
        if std::mem::replace(&mut self.extras.normals, enabled) != enabled {
            self.restart();
        }
    }

    /// One of the textures. Call `texture()` on it to copy from it.
    pub fn output(&self, output: Output) -> &wgpu::TextureView {
        self.slot(match output {
            Output::Color => Slot::Color,
            Output::Depth => Slot::Depth,
            Output::Normal => Slot::Normal,
            Output::Surface => Slot::Surface,
            Output::Veil => Slot::Veil,
            Output::Object => Slot::Object,
        })
    }

    pub(super) fn slot(&self, slot: Slot) -> &wgpu::TextureView {
        self.textures[slot as usize].get_or_init(|| {
            let size =
                if matches!(slot, Slot::NoNormal | Slot::NoHits | Slot::NoVeil) { UVec2::ONE } else { self.size() };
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
        })
    }

    /// The number of samples in the picture.
    pub fn samples(&self) -> u32 {
        self.samples
    }

    /// Whether the last frame has all its samples, so that rendering it again would do nothing.
    pub fn is_finished(&self) -> bool {
        self.subject.as_ref().is_some_and(|(frame, _)| self.samples >= frame.sample_count())
    }

    /// Drops the samples, so that the next frame is traced afresh even if nothing has changed.
    pub fn restart(&mut self) {
        (self.subject, self.samples) = (None, 0);
    }

    /// The number of the sample to take now, if one is wanted. Any change but to their count starts them again.
    pub(super) fn next_sample(&mut self, frame: &Frame, scene: Stamp) -> Option<u32> {
        if let Some((subject, _)) = &mut self.subject {
            subject.samples = frame.samples;
        }
        if !self.subject.as_ref().is_some_and(|(subject, stamp)| subject == frame && *stamp == scene) {
            (self.subject, self.samples) = (Some((frame.clone(), scene)), 0);
        }
        (!self.is_finished()).then(|| {
            self.samples += 1;
            self.samples - 1
        })
    }
}
