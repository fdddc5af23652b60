//! Depth alone, of the first surface that stops light.

use glam::UVec2;

use super::{Pass, Shader, TILE};
use crate::render::Output;
use crate::render::switches::Switches;
use crate::shaders::linked;

static SHADER: Shader = Shader::new("shadow depth", linked!("shadow_depth"), TILE);

pub fn pass(switches: Switches, size: UVec2) -> Pass {
    Pass::new(&SHADER, switches | Switches::CASTERS_ONLY, size)
        .writes(1, "depth_output", Output::Depth)
        .gives_feedback()
}
