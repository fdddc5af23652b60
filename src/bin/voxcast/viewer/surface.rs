//! The surface of a window or a canvas, and the device that draws to it.

use anyhow::Context;
use voxcast::wgpu::{self, CurrentSurfaceTexture};
use voxcast::{Gpu, render::RenderError};

pub struct Surface {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
}

/// Why there is no texture to draw on.
pub enum Unavailable {
    /// The window has no pixels, or is covered.
    Hidden,
    /// The next try may work.
    ForNow,
    /// The surface has to be made again.
    Lost,
}

impl Surface {
    pub async fn open(target: wgpu::SurfaceTarget<'static>, adapter_name: Option<&str>) -> anyhow::Result<(Self, Gpu)> {
        let instance = Gpu::instance();
        let surface = instance.create_surface(target);
        // With no driver there is no surface either, and the driver is the thing to mention.
        let adapter = match Gpu::find_adapter_async(&instance, adapter_name, surface.as_ref().ok()).await {
            Err(RenderError::NoAdapter) if Gpu::find_adapter_async(&instance, None, None).await.is_ok() => {
                anyhow::bail!("no GPU can draw to this display")
            }
            found => found?,
        };
        let surface = surface?;
        let mut config = surface.get_default_config(&adapter, 1, 1).context("the GPU cannot draw to this display")?;
        // egui blends in sRGB, and the picture is sRGB already.
        let is_plain = |format: &_| matches!(format, wgpu::TextureFormat::Bgra8Unorm | wgpu::TextureFormat::Rgba8Unorm);
        config.format = surface.get_capabilities(&adapter).formats.into_iter().find(is_plain).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        Ok((Self { surface, config, is_configured: false }, Gpu::on_adapter_async(adapter).await?))
    }

    pub fn format(&self) -> wgpu::TextureFormat {
        self.config.format
    }

    /// Waits for the display to have a texture free.
    pub fn acquire(&mut self, device: &wgpu::Device, size: [u32; 2]) -> Result<wgpu::SurfaceTexture, Unavailable> {
        let size = size.map(|side| side.min(device.limits().max_texture_dimension_2d));
        if size.contains(&0) {
            return Err(Unavailable::Hidden);
        }
        if !self.is_configured || size != [self.config.width, self.config.height] {
            self.config.width = size[0];
            self.config.height = size[1];
            self.surface.configure(device, &self.config);
        }
        let current = self.surface.get_current_texture();
        self.is_configured = !matches!(current, CurrentSurfaceTexture::Suboptimal(_) | CurrentSurfaceTexture::Outdated);
        match current {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => Ok(texture),
            CurrentSurfaceTexture::Occluded => Err(Unavailable::Hidden),
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Outdated => Err(Unavailable::ForNow),
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => Err(Unavailable::Lost),
        }
    }
}
