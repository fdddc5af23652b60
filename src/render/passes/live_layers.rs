//! Live shading, unmixed, for a host that draws meshes among the voxels.

use glam::UVec2;

use super::{Pass, Shader};
use crate::render::slots::Slot;
use crate::render::switches::Switches;
use crate::shaders::linked;

static SHADER: Shader = Shader::shading("live layers", linked!("live_layers"));

pub fn pass(switches: Switches, size: UVec2, light: Slot) -> Pass {
    Pass::new(&SHADER, switches | Switches::STEADY_PATTERN, size).writes_layers().gives_feedback().reads(
        5,
        "light_texels",
        light,
    )
}
