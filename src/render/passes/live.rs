//! Primary rays and direct light, joined with filtered bounced light.

use glam::UVec2;

use super::{Pass, Shader};
use crate::render::slots::Slot;
use crate::render::switches::Switches;
use crate::shaders::linked;

static SHADER: Shader = Shader::shading("live", linked!("live"));

pub fn pass(switches: Switches, size: UVec2, light: Slot, sample: Slot) -> Pass {
    Pass::new(&SHADER, switches | Switches::WRITE_OBJECTS, size)
        .with_spare_tiles()
        .writes_sample(sample)
        .gives_feedback()
        .reads(5, "light_texels", light)
}
