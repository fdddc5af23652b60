//! Real-time shading, unmixed, for a host that draws meshes among the voxels.

use glam::UVec2;

use super::{Pass, Shader, TILE};
use crate::render::Output;
use crate::render::switches::Switches;
use crate::shaders::linked;

static SHADER: Shader = Shader::new("layers", linked!("layers"), TILE);

pub fn pass(switches: Switches, size: UVec2) -> Pass {
    Pass::new(&SHADER, switches - Switches::HAS_GROUND, size)
        .writes(0, "surface_output", Output::Surface)
        .writes(1, "depth_output", Output::Depth)
        .writes_if(Switches::HAS_GLASS, 2, "veil_output", Output::Veil)
        .writes(3, "object_output", Output::Object)
        .reports_caps()
}
