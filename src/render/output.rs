//! The textures of a view that a host can read.

/// A texture of a [`View`](crate::View). Each can be bound for reading and copied from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Output {
    /// `Rgba8Unorm` that holds sRGB bytes with straight alpha: the picture.
    Color,
    /// `R32Float`: the distance along the ray through the pixel's centre, infinite for a miss.
    Depth,
    /// `Rgba32Float`: the face's normal in the scene, zero for a miss. See [`View::set_normals`](super::View::set_normals).
    Normal,
    /// `Rgba32Uint`, of [`Mode::Layers`](super::Mode::Layers): the opaque surface. The first three words are red,
    /// green and blue, each two halves: all light but the sun's, then the sun's. The last word is the normal, ten
    /// bits an axis from the lowest, each `511 × (n + 1)`. The bit above them is set if the object receives no shadows.
    Surface,
    /// `Rgba32Uint`, of `Layers`: the glass before the surface. The first three words are two halves each: the light
    /// that it adds, then the share that it lets through. The last is the `f32` depth where it begins, which is the
    /// surface's own if there is none. It is written only if
    /// [`has_translucent_voxels`](crate::gpu::GpuGridResident::has_translucent_voxels).
    Veil,
    /// `R32Uint`, of `Layers`, and of other modes that have light while motion is on: the object at `Depth`, for
    /// [`object_with_number`](crate::gpu::GpuGridResident::object_with_number). All bits are set for a miss.
    Object,
    /// `Rgba16Float`, of the modes that have light: linear colour after exposure and before tone mapping. It is
    /// premultiplied by alpha, which is the share of the pixel that a plain or transparent background does not show in.
    Linear,
    /// `Rg32Float`, of the modes that have light: how many pixels right and down the surface at `Depth` has moved
    /// since the view's last frame. See [`View::set_motion`](super::View::set_motion).
    Motion,
    /// `R32Float`, which the Bevy plugin writes: the distance along each pixel's ray to its nearest opaque mesh.
    #[doc(hidden)]
    MeshDepth,
    /// Like `Veil`, but it ends at `MeshDepth`.
    #[doc(hidden)]
    MeshVeil,
}
