//! Casts a buffer of rays that the caller made.

use glam::UVec2;

use super::{Pass, Resource, Shader, Store};
use crate::render::switches::Switches;
use crate::shaders::linked;

static SHADER: Shader = Shader::new("rays", linked!("rays"), UVec2::new(64, 1));

/// One axis of a dispatch is too short for millions of rays, so they are laid out in rows of this length.
const RAYS_IN_A_ROW: u32 = 1 << 16;

/// Glass counts as solid.
pub fn pass(switches: Switches, count: u32) -> Pass {
    let rows = UVec2::new(count.min(RAYS_IN_A_ROW), count.div_ceil(RAYS_IN_A_ROW));
    Pass::new(&SHADER, switches - Switches::HAS_GLASS, rows).bind(0, "rays", Resource::ReadBuffer(Store::Rays)).bind(
        1,
        "hits",
        Resource::WrittenBuffer(Store::Hits),
    )
}
