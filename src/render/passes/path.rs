//! One path-traced sample of each pixel.

use glam::UVec2;

use super::{Pass, Shader};
use crate::render::slots::Slot;
use crate::render::switches::Switches;
use crate::shaders::linked;

static SHADER: Shader = Shader::shading("path", linked!("path"));

pub fn pass(switches: Switches, size: UVec2, sample: Slot) -> Pass {
    Pass::new(&SHADER, switches, size).writes_sample(sample).gives_feedback().aims_at_emitters()
}
