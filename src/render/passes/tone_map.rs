//! Turns linear colour into the picture.

use glam::UVec2;

use super::{IMAGE_TILE, Pass, Shader};
use crate::render::Output;
use crate::render::slots::Slot;
use crate::render::switches::Switches;
use crate::shaders::linked;

static SHADER: Shader = Shader::new("tone map", linked!("tone_map"), IMAGE_TILE);

/// It also copies the colour to [`Output::Linear`], unless that is where it comes from.
pub fn pass(size: UVec2, linear_color: Slot, picture: Slot) -> Pass {
    let copies = if linear_color == Output::Linear.into() { Switches::empty() } else { Switches::WRITE_LINEAR };
    Pass::new(&SHADER, copies, size)
        .reads(0, "linear_color", linear_color)
        .writes(1, "color_output", picture)
        .writes_if(Switches::WRITE_LINEAR, 2, "linear_output", Output::Linear)
}
