//! Real-time shading, unmixed, for a host that draws meshes among the voxels.

use glam::UVec2;

use super::{Pass, Shader};
use crate::render::switches::Switches;
use crate::shaders::linked;

static SHADER: Shader = Shader::shading("layers", linked!("layers"));

pub fn pass(switches: Switches, size: UVec2) -> Pass {
    Pass::new(&SHADER, switches, size).writes_layers().gives_feedback()
}
