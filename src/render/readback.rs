//! Copying textures and buffers to the CPU.

use bytemuck::Pod;
use futures_channel::oneshot;
use wgpu::{Buffer, CommandEncoder};

use super::gpu::wait_for;
use super::{Gpu, Output, Picture, RenderError, View};

/// A buffer to copy into and then map.
pub(super) fn readback_buffer(device: &wgpu::Device, size: u64) -> Buffer {
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor { label: Some("readback"), size, usage, mapped_at_creation: false })
}

impl Gpu {
    /// Waits for all submitted work, and returns a texture's texels in rows from the top. `T` is one texel or a part.
    pub fn read_texture<T: Pod>(&self, texture: &wgpu::Texture) -> Result<Vec<T>, RenderError> {
        wait_for(self.read_texture_async(texture))
    }

    /// Waits for all submitted work, and returns the contents of a buffer that can be copied from.
    pub fn read_buffer<T: Pod>(&self, source: &Buffer) -> Result<Vec<T>, RenderError> {
        wait_for(self.read_buffer_async(source))
    }

    /// Waits for all submitted work, and returns a view's colour and depth: a screenshot.
    pub fn read_picture(&self, view: &View) -> Result<Picture, RenderError> {
        wait_for(self.read_picture_async(view))
    }

    /// Like [`read_texture`](Self::read_texture), without blocking the thread. The copy is submitted at once.
    pub fn read_texture_async<T: Pod>(
        &self,
        texture: &wgpu::Texture,
    ) -> impl Future<Output = Result<Vec<T>, RenderError>> + use<T> {
        let row_bytes = texture.width() * texture.format().block_copy_size(None).unwrap_or_default();
        let (pitch, height) = (row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT), texture.height());
        let (mut encoder, buffer) =
            (self.encoder(), readback_buffer(&self.device, u64::from(pitch) * u64::from(height)));
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        let mapped = self.submit_and_map(encoder, buffer);
        async move {
            let buffer = mapped.await?;
            let mut texels = vec![T::zeroed(); row_bytes as usize * height as usize / size_of::<T>()];
            let rows = bytemuck::cast_slice_mut::<T, u8>(&mut texels).chunks_exact_mut(row_bytes as usize);
            for (row, padded) in rows.zip(buffer.get_mapped_range(..).chunks_exact(pitch as usize)) {
                row.copy_from_slice(&padded[..row.len()]);
            }
            Ok(texels)
        }
    }

    /// Like [`read_buffer`](Self::read_buffer), without blocking the thread. The copy is submitted at once.
    pub fn read_buffer_async<T: Pod>(
        &self,
        source: &Buffer,
    ) -> impl Future<Output = Result<Vec<T>, RenderError>> + use<T> {
        let (mut encoder, buffer) = (self.encoder(), readback_buffer(&self.device, source.size()));
        encoder.copy_buffer_to_buffer(source, 0, &buffer, 0, None);
        let mapped = self.submit_and_map(encoder, buffer);
        async move { Ok(bytemuck::pod_collect_to_vec(&mapped.await?.get_mapped_range(..))) }
    }

    /// Like [`read_picture`](Self::read_picture), without blocking the thread. The copies are submitted at once, so
    /// the view can be drawn to again while they arrive.
    pub fn read_picture_async(&self, view: &View) -> impl Future<Output = Result<Picture, RenderError>> + use<> {
        let color = self.read_texture_async(view.output(Output::Color).texture());
        let depth = self.read_texture_async(view.output(Output::Depth).texture());
        let size = view.size();
        async move { Ok(Picture { size, color: color.await?, depth: depth.await?, ..Picture::default() }) }
    }

    fn submit_and_map(
        &self,
        encoder: CommandEncoder,
        buffer: Buffer,
    ) -> impl Future<Output = Result<Buffer, RenderError>> + use<> {
        let (sender, mapped) = oneshot::channel();
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        let submission_index = Some(self.queue.submit([encoder.finish()]));
        // A browser runs the callback by itself. A native device runs it only while it is polled.
        if cfg!(not(web)) {
            let device = self.device.clone();
            std::thread::spawn(move || device.poll(wgpu::PollType::Wait { submission_index, timeout: None }));
        }
        let gpu = self.clone();
        async move {
            gpu.check()?;
            let result = mapped.await;
            gpu.check()?;
            let failure = |error: &dyn std::error::Error| RenderError::Device(error.to_string());
            result.map_err(|error| failure(&error))?.map(|()| buffer).map_err(|error| failure(&error))
        }
    }
}
