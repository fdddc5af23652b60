//! The formats of Ken Silverman's engines: `.vxl` maps, and `.kv6` and `.kvx` sprites.
//!
//! Their axes are right-handed with z pointing down, so (x, −z, y) stands them up without mirroring them.

pub(super) mod kv6;
pub(super) mod kvx;
mod sprite;
pub(super) mod vxl;

use crate::world::Voxel;

/// The fourth byte is baked light, not alpha.
fn from_bgr([blue, green, red, _]: [u8; 4]) -> Voxel {
    Voxel::color([red, green, blue])
}
