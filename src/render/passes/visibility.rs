//! Primary visibility: one ray through each pixel's centre, and no light.

use glam::UVec2;

use super::{Pass, Shader, TILE};
use crate::render::Output;
use crate::render::slots::Slot;
use crate::render::switches::Switches;
use crate::shaders::linked;

static SHADER: Shader = Shader::new("visibility", linked!("visibility"), TILE);

/// Glass counts as solid.
pub fn pass(switches: Switches, size: UVec2) -> Pass {
    Pass::new(&SHADER, switches - Switches::HAS_GLASS, size)
        .writes(0, "color_output", Output::Color)
        .writes_geometry()
        .writes_if(Switches::WRITE_HITS, 3, "hit_output", Slot::Hits)
        .gives_feedback()
}
