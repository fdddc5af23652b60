//! Copying textures and buffers to the CPU.

use std::sync::mpsc;

use bytemuck::Pod;

use super::{Gpu, Output, Picture, RenderError, View};

impl Gpu {
    /// Waits for all submitted work, and returns a texture's texels in rows from the top. `T` is one texel or a part.
    pub fn read_texture<T: Pod>(&self, texture: &wgpu::Texture) -> Result<Vec<T>, RenderError> {
        let row_bytes = texture.width() * texture.format().block_copy_size(None).unwrap_or_default();
        let pitch = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
        let buffer = self.download(u64::from(pitch) * u64::from(texture.height()), |encoder, buffer| {
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                texture.size(),
            );
        })?;
        let mut texels = vec![T::zeroed(); row_bytes as usize * texture.height() as usize / size_of::<T>()];
        let rows = bytemuck::cast_slice_mut::<T, u8>(&mut texels).chunks_exact_mut(row_bytes as usize);
        for (row, padded) in rows.zip(buffer.get_mapped_range(..).chunks_exact(pitch as usize)) {
            row.copy_from_slice(&padded[..row.len()]);
        }
        Ok(texels)
    }

    /// Waits for all submitted work, and returns the contents of a buffer that can be copied from.
    pub fn read_buffer<T: Pod>(&self, source: &wgpu::Buffer) -> Result<Vec<T>, RenderError> {
        let buffer =
            self.download(source.size(), |encoder, buffer| encoder.copy_buffer_to_buffer(source, 0, buffer, 0, None))?;
        Ok(bytemuck::pod_collect_to_vec(&buffer.get_mapped_range(..)))
    }

    /// A mapped buffer that `fill` has copied into.
    fn download(
        &self,
        size: u64,
        fill: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<wgpu::Buffer, RenderError> {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("readback"),
            size,
            usage,
            mapped_at_creation: false,
        });
        let (mut encoder, (sender, mapped)) = (self.encoder(), mpsc::channel());
        fill(&mut encoder, &buffer);
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        self.run(encoder)?;
        loop {
            match mapped.try_recv() {
                Ok(result) => return result.map(|()| buffer).map_err(|error| RenderError::Device(error.to_string())),
                // Another thread's poll may be the one that runs the callback.
                Err(_) => self.run(self.encoder())?,
            }
        }
    }

    /// Waits for all submitted work, and returns a view's colour and depth: a screenshot.
    pub fn read_picture(&self, view: &View) -> Result<Picture, RenderError> {
        let color = self.read_texture(view.output(Output::Color).texture())?;
        Ok(Picture { size: view.size(), color, depth: self.read_texture(view.output(Output::Depth).texture())? })
    }
}
