//! Finds how far each pixel's surface has moved since the view's last frame.

use glam::UVec2;

use super::{IMAGE_TILE, Pass, Shader};
use crate::render::Output;
use crate::render::switches::Switches;
use crate::shaders::linked;

static SHADER: Shader = Shader::new("motion", linked!("motion"), IMAGE_TILE);

pub fn pass(switches: Switches, size: UVec2) -> Pass {
    Pass::new(&SHADER, switches, size)
        .reads(0, "depths", Output::Depth)
        .reads(1, "objects", Output::Object)
        .writes(2, "motion_output", Output::Motion)
        .reprojects()
}
