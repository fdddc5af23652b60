//! Where an object stands, as shaders see it and as the tree of objects does.

use bytemuck::{Pod, Zeroable};
use encase::ShaderType;
use glam::{DAffine3, DMat3, DVec3, IVec3, Mat3A, Vec3, Vec3A};

use super::drawn_grids::DrawnPiece;
use super::grid_header::GridHeader;
use super::pieces::PieceId;
use super::tables::Block;
use crate::world::{CellBox, Object};

/// Splits a position into a cell and an offset in `0..1`, which keeps it as exact far from the origin as near it.
#[inline]
pub(crate) fn split_position(position: DVec3) -> (IVec3, Vec3) {
    // `floor` and casts are slow on baseline x86-64, and this runs for every object in every frame. Floats of this size
    // are whole numbers, which their low bits hold.
    const BIAS: f64 = (3u64 << 51) as f64;
    let within = position.clamp(DVec3::splat(i32::MIN.into()), DVec3::splat(i32::MAX.into()));
    let nearest = within + BIAS;
    let floor = nearest - DVec3::select((nearest - BIAS).cmpgt(within), DVec3::ONE, DVec3::ZERO);
    let cell = IVec3::from(floor.to_array().map(|part| part.to_bits() as i32));
    (cell, (position - (floor - BIAS)).as_vec3().min(Vec3::splat(1.0f32.next_down())))
}

/// `Placement` in `shaders/trace/objects.wesl`, which explains the fields.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable, ShaderType)]
#[repr(C)]
pub(super) struct Placement {
    x_axis: Vec3,
    pivot_offset_x: f32,
    y_axis: Vec3,
    pivot_offset_y: f32,
    z_axis: Vec3,
    pivot_offset_z: f32,
    pub pivot_cell: IVec3,
    grid_and_flags: u32,
}

impl Placement {
    pub const CASTS_NO_SHADOWS: u32 = 1 << 31;
    pub const RECEIVES_NO_SHADOWS: u32 = 1 << 30;
    pub const GENERATION: u32 = 15 << 26;

    pub fn flags(object: &Object, generation: u8) -> u32 {
        let unless = |does: bool, flag| if does { 0 } else { flag };
        unless(object.casts_shadows, Self::CASTS_NO_SHADOWS)
            | unless(object.receives_shadows, Self::RECEIVES_NO_SHADOWS)
            | (u32::from(generation) << Self::GENERATION.trailing_zeros() & Self::GENERATION)
    }
}

/// An object, as read back from its blocks.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Drawn {
    pub transform: DAffine3,
    pub cells: CellBox,
    pub grid_block: u32,
}

impl Drawn {
    pub fn of(blocks: &[Block], number: u32) -> Option<Self> {
        let placement: Placement = bytemuck::cast(*blocks.get(number as usize)?);
        let grid_block =
            Some(placement.grid_and_flags % (1 << Placement::GENERATION.trailing_zeros())).filter(|&at| at != 0)?;
        let grid: GridHeader = bytemuck::cast(blocks[grid_block as usize]);
        let Placement { x_axis, y_axis, z_axis, pivot_offset_x, pivot_offset_y, pivot_offset_z, .. } = placement;
        let [x, y, z] = [x_axis, y_axis, z_axis].map(|axis| axis.as_dvec3() / f64::from(axis.length_squared()));
        let axes = DMat3::from_cols(x, y, z);
        let pivot =
            placement.pivot_cell.as_dvec3() + Vec3::new(pivot_offset_x, pivot_offset_y, pivot_offset_z).as_dvec3();
        let transform = DAffine3::from_mat3_translation(axes, pivot - axes * grid.pivot().as_dvec3());
        Some(Self { transform, cells: grid.cells(), grid_block })
    }
}

/// What all the objects that show one piece have in common. Its box and its ball count from the pivot.
pub(super) struct Footing {
    pub block: u32,
    /// The piece, if it has glowing voxels.
    pub glowing: Option<PieceId>,
    pivot: DVec3,
    center: Vec3A,
    half_size: Vec3A,
    ball: Option<(Vec3A, f32)>,
}

impl Footing {
    pub fn new(piece: &DrawnPiece, block: u32) -> Self {
        let (pivot, (low, high)) = (piece.header.pivot().as_dvec3(), piece.cells.span());
        let (center, half_size) = ((low.midpoint(high) - pivot).as_vec3a(), ((high - low) / 2.0).as_vec3a());
        // Room for the rounding of `span_from`.
        let margin = 1e-6 * (center.abs() + half_size);
        let ball = piece.ball.map(|ball| ((ball.center - pivot).as_vec3a(), ball.radius as f32 + margin.element_sum()));
        Self { block, glowing: piece.glows.then_some(piece.id), pivot, center, half_size: half_size + margin, ball }
    }
}

/// An object's transform, about a piece's pivot.
pub(super) struct PivotPose {
    position: DVec3,
    rotation: DMat3,
    voxel_size: DVec3,
}

impl PivotPose {
    #[inline]
    pub fn new(object: &Object, footing: &Footing) -> Self {
        let (rotation, voxel_size) = (DMat3::from_quat(object.transform.rotation), object.voxel_size());
        Self { position: object.to_scene(footing.pivot), rotation, voxel_size }
    }

    /// Whether a camera could get there.
    #[inline]
    pub fn is_within_reach(&self) -> bool {
        self.position.abs().cmple(DVec3::splat(-f64::from(i32::MIN))).all()
    }

    #[inline]
    pub fn placement(&self, grid_and_flags: u32) -> Placement {
        let (pivot_cell, offset) = split_position(self.position);
        let axes = self.rotation.mul_diagonal_scale(self.voxel_size.recip()).as_mat3();
        Placement {
            x_axis: axes.x_axis,
            pivot_offset_x: offset.x,
            y_axis: axes.y_axis,
            pivot_offset_y: offset.y,
            z_axis: axes.z_axis,
            pivot_offset_z: offset.z,
            pivot_cell,
            grid_and_flags,
        }
    }

    /// The corners of the box round the piece, counted from a cell of the scene.
    #[inline]
    pub fn span_from(&self, anchor: IVec3, footing: &Footing) -> (Vec3A, Vec3A) {
        let (position, size) = ((self.position - anchor.as_dvec3()).as_vec3a(), self.voxel_size.as_vec3a());
        // By way of `Mat3` the columns would pass through memory, which stalls.
        let DMat3 { x_axis, y_axis, z_axis } = self.rotation;
        let rotation = Mat3A::from_cols(x_axis.as_vec3a(), y_axis.as_vec3a(), z_axis.as_vec3a());
        let center = position + rotation * (footing.center * size);
        let reach = rotation.abs() * (footing.half_size * size.abs());
        let (low, high) = (center - reach, center + reach);
        let Some((center, radius)) = footing.ball else { return (low, high) };
        let (center, radius) = (position + rotation * (center * size), radius * size.abs().max_element());
        (low.max(center - radius), high.min(center + radius))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_splits_at_the_cell_below_it() {
        for part in [0.0, -0.0, 0.5, -0.5, 1.5, 2.5, -3.0, -1e-20, 7.999, 2_147_483_647.75, -2_147_483_647.25] {
            let (cell, offset) = split_position(DVec3::splat(part));
            assert_eq!(f64::from(cell.x), part.floor());
            assert!(offset.x < 1.0 && (f64::from(offset.x) - (part - part.floor())).abs() < 1e-7, "{part}");
        }
        assert_eq!(split_position(DVec3::new(1e12, -1e12, 0.0)).0, IVec3::new(i32::MAX, i32::MIN, 0));
    }
}
