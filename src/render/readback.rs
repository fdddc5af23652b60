//! Copying a texture to the CPU.

use std::sync::mpsc;

use bytemuck::Pod;

use super::{Gpu, Output, Picture, RenderError, View};

impl Gpu {
    /// Waits for all submitted work, and returns a texture's texels in rows from the top. `T` is one texel or a part.
    pub fn read_texture<T: Pod>(&self, texture: &wgpu::Texture) -> Result<Vec<T>, RenderError> {
        let row_bytes = texture.width() * texture.format().block_copy_size(None).unwrap_or_default();
        let pitch = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("readback"),
            size: u64::from(pitch) * u64::from(texture.height()),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
        let (mut encoder, (sender, mapped)) = (self.encoder(), mpsc::channel());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        self.run(encoder)?;
        // Another thread's poll may be the one that runs the callback, and its submission may have come between.
        while !matches!(mapped.try_recv(), Ok(Ok(()))) {
            self.run(self.encoder())?;
        }
        let mut texels = vec![T::zeroed(); row_bytes as usize * texture.height() as usize / size_of::<T>()];
        let rows = bytemuck::cast_slice_mut::<T, u8>(&mut texels).chunks_exact_mut(row_bytes as usize);
        for (row, padded) in rows.zip(buffer.get_mapped_range(..).chunks_exact(pitch as usize)) {
            row.copy_from_slice(&padded[..row.len()]);
        }
        Ok(texels)
    }

    /// Waits for all submitted work, and returns a view's colour and depth: a screenshot.
    pub fn read_picture(&self, view: &View) -> Result<Picture, RenderError> {
        let color = self.read_texture(view.output(Output::Color).texture())?;
        Ok(Picture { size: view.size(), color, depth: self.read_texture(view.output(Output::Depth).texture())? })
    }
}
