//! Textures read back, and their comparison.

use bevy::prelude::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use voxcast::wgpu;

/// Any texture that can be bound can be read this way, which is more than can be copied from.
const READER: &str = "
    @group(0) @binding(0) var source: texture_2d<f32>;
    @group(0) @binding(1) var<storage, read_write> texels: array<vec4f>;
    @compute @workgroup_size(1)
    fn main(@builtin(global_invocation_id) id: vec3u) {
        texels[id.y * textureDimensions(source).x + id.x] = textureLoad(source, id.xy, 0);
    }";

#[derive(Clone, PartialEq)]
pub struct Picture {
    pub size: UVec2,
    texels: Vec<Vec4>,
}

impl Picture {
    pub fn read(world: &World, view: &wgpu::TextureView) -> Self {
        use bevy::render::render_resource::binding_types::{storage_buffer_sized, texture_2d};
        use bevy::render::render_resource::{BindGroupEntries, BindGroupLayoutEntries};
        use wgpu::BufferUsages as Usages;

        let (device, queue) = (world.resource::<RenderDevice>(), world.resource::<RenderQueue>());
        let size = uvec2(view.texture().width(), view.texture().height());
        let bytes = 16 * u64::from(size.element_product());
        let [texels, readable] =
            [Usages::STORAGE | Usages::COPY_SRC, Usages::MAP_READ | Usages::COPY_DST].map(|usage| {
                device.create_buffer(&wgpu::BufferDescriptor {
                    label: None,
                    size: bytes,
                    usage,
                    mapped_at_creation: false,
                })
            });
        let entries =
            (texture_2d(wgpu::TextureSampleType::Float { filterable: false }), storage_buffer_sized(false, None));
        let layout = device
            .create_bind_group_layout(None, &BindGroupLayoutEntries::sequential(wgpu::ShaderStages::COMPUTE, entries));
        let group =
            device.create_bind_group(None, &layout, &BindGroupEntries::sequential((view, texels.as_entire_binding())));
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&layout)], ..default() };
        let source = wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(READER.into()) };
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&device.create_pipeline_layout(&layout)),
            module: &device.wgpu_device().create_shader_module(source),
            entry_point: None,
            compilation_options: default(),
            cache: None,
        });

        let mut encoder = device.create_command_encoder(&default());
        let mut pass = encoder.begin_compute_pass(&default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &*group, &[]);
        pass.dispatch_workgroups(size.x, size.y, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&texels, 0, &readable, 0, bytes);
        encoder.map_buffer_on_submit(&readable, wgpu::MapMode::Read, .., Result::unwrap);
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let texels = bytemuck::pod_collect_to_vec(&readable.get_mapped_range(..));
        Self { size, texels }
    }

    /// Linear colours as sRGB levels, from 0 to 255.
    pub fn in_levels(self) -> Self {
        let encode = |texel: Vec4| (Srgba::from(LinearRgba::from_vec4(texel)).to_vec4() * 255.0).round();
        Self { texels: self.texels.into_iter().map(encode).collect(), ..self }
    }

    pub fn at(&self, pixel: UVec2) -> Vec4 {
        self.texels[(pixel.y * self.size.x + pixel.x) as usize]
    }

    pub fn center(&self) -> Vec4 {
        self.at(self.size / 2)
    }

    pub fn mean(&self) -> Vec4 {
        self.texels.iter().sum::<Vec4>() / self.texels.len() as f32
    }

    pub fn count(&self, matches: impl Fn(Vec4) -> bool) -> usize {
        self.texels.iter().filter(|&&texel| matches(texel)).count()
    }

    pub fn crop(&self, corner: UVec2, size: UVec2) -> Self {
        Self { size, texels: pixels(size).map(|pixel| self.at(corner + pixel)).collect() }
    }

    /// The number of pixels that differ by more than `tolerance` in any channel.
    pub fn differences(&self, other: &Self, tolerance: f32) -> usize {
        assert_eq!(self.size, other.size);
        self.texels.iter().zip(&other.texels).filter(|(a, b)| !a.abs_diff_eq(**b, tolerance)).count()
    }

    /// All pixels match, but for the few whose centres an edge passes through.
    #[track_caller]
    pub fn assert_matches(&self, truth: &Self, tolerance: f32, what: &str) {
        let wrong = self.differences(truth, tolerance);
        assert!(wrong <= self.texels.len() / 1000, "{what}: {wrong} pixels differ; {}", self.show_beside(truth, what));
    }

    /// All pixels match that lie away from the edges in `truth`, which antialiasing and shadow filters soften.
    #[track_caller]
    pub fn assert_matches_inside(&self, truth: &Self, tolerance: f32, what: &str) {
        let is_flat = |pixel: &UVec2| {
            let around =
                pixels(UVec2::splat(3)).map(|step| (*pixel + step).saturating_sub(UVec2::ONE).min(self.size - 1));
            around.into_iter().all(|other| truth.at(other).abs_diff_eq(truth.at(*pixel), tolerance / 2.0))
        };
        let flat: Vec<_> = pixels(self.size).filter(is_flat).collect();
        let wrong = flat.iter().filter(|&&pixel| !self.at(pixel).abs_diff_eq(truth.at(pixel), tolerance)).count();
        assert!(2 * flat.len() > self.texels.len(), "{what}: the truth is mostly edges");
        assert!(wrong == 0, "{what}: {wrong} pixels differ; {}", self.show_beside(truth, what));
    }

    /// Saves both pictures, for whoever reads the failure.
    fn show_beside(&self, truth: &Self, what: &str) -> String {
        let name = what.replace(|letter: char| !letter.is_alphanumeric(), "_");
        let path = format!("{}/bevy_{name}.png", env!("CARGO_TARGET_TMPDIR"));
        let mut png = png::Encoder::new(std::fs::File::create(&path).unwrap(), self.size.x, 2 * self.size.y);
        png.set_color(png::ColorType::Rgb);
        let bytes = self.texels.iter().chain(&truth.texels).flat_map(|texel| texel.xyz().as_u8vec3().to_array());
        png.write_header().unwrap().write_image_data(&bytes.collect::<Vec<_>>()).unwrap();
        format!("{path} has the picture above the truth")
    }
}

fn pixels(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| uvec2(x, y)))
}

/// Whether a pixel is clearly of one primary colour: 0 for red, 1 for green, 2 for blue.
pub fn is_mostly(channel: usize) -> impl Fn(Vec4) -> bool {
    move |pixel| (0..3).all(|other| other == channel || pixel[channel] > pixel[other] + 25.0)
}
