//! Casting a buffer of rays that the caller made.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};
use wgpu::{Buffer, BufferBinding, CommandEncoder};

use super::passes::{self, Store};
use super::recorder::Recorder;
use super::slots::Textures;
use super::switches::Switches;
use super::uniforms::FrameUniform;
use super::view::Region;
use super::{Camera, Frame, Mode, RenderError, Renderer, Traversal};
use crate::gpu::{GpuGridResident, split_position};
use crate::world::Ray;

/// A ray as [`Renderer::cast_rays`] reads it: 48 bytes, of which the fourth and the eighth word are unused.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct GpuRay {
    /// The cell that it starts in.
    pub cell: IVec3,
    unused: u32,
    /// Where it starts in that cell, in `0..1`.
    pub offset: Vec3,
    also_unused: u32,
    /// Its direction, of any length.
    pub direction: Vec3,
    /// Hits further than this do not count.
    pub max_distance: f32,
}

impl From<Ray> for GpuRay {
    fn from(ray: Ray) -> Self {
        let (cell, offset) = split_position(ray.origin);
        Self {
            cell,
            offset,
            direction: ray.direction.as_vec3(),
            max_distance: ray.max_distance as f32,
            ..Self::zeroed()
        }
    }
}

/// A hit as [`Renderer::cast_rays`] writes it: 32 bytes, of which the last word is unused.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct GpuHit {
    /// The cell, in the object's grid.
    pub cell: IVec3,
    /// The face's index in [`Face::ALL`](crate::Face::ALL).
    pub face: u32,
    /// The distance along the ray, infinite for a miss.
    pub distance: f32,
    /// The voxel's sRGB colour without its texture, and an alpha of 0 for a miss.
    pub color: [u8; 4],
    /// The object, for [`GpuGridResident::object_with_number`].
    pub object: u32,
    unused: u32,
}

impl Renderer {
    /// Records the casting of the first `count` [`GpuRay`]s of one storage buffer into [`GpuHit`]s in another.
    ///
    /// It suits rays of a game's own, such as sound or sight, and timing the traversal. Glass counts as solid.
    pub fn cast_rays(
        &self,
        encoder: &mut CommandEncoder,
        resident: &GpuGridResident,
        rays: &Buffer,
        hits: &Buffer,
        count: u32,
        traversal: Traversal,
    ) -> Result<(), RenderError> {
        let allowed = self.device().limits().max_storage_buffer_binding_size;
        let room =
            (rays.size().min(allowed) / size_of::<GpuRay>() as u64).min(hits.size() / size_of::<GpuHit>() as u64);
        let fits = u64::from(count) <= room;
        RenderError::unless(
            fits,
            "the number of rays",
            format_args!("{count} with room for {room}"),
            "within both buffers and the device's limit",
        )?;
        if count == 0 {
            return Ok(());
        }
        let frame =
            Frame::new(Camera::looking_at([1.0; 3], [0.0; 3])).with_mode(Mode::Albedo).with_traversal(traversal);
        let scene = resident.bindings();
        let pass = passes::rays::pass(Switches::of(&frame, &scene), count);
        let uniform = FrameUniform::new(&frame, &scene, Region::whole(pass.invocations), 0, 0);
        let first = |buffer, stride: usize| BufferBinding {
            buffer,
            offset: 0,
            size: wgpu::BufferSize::new(u64::from(count) * stride as u64),
        };
        Recorder::new(
            self,
            &scene,
            &uniform,
            &self.sky_texture(encoder, None),
            &Textures::new(self.device(), pass.invocations),
        )
        .with_buffer(Store::Rays, first(rays, size_of::<GpuRay>()))
        .with_buffer(Store::Hits, first(hits, size_of::<GpuHit>()))
        .record(encoder, &pass, None);
        Ok(())
    }
}
