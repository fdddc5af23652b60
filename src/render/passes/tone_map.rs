//! Turns linear colour into the picture.

use glam::UVec2;

use super::{IMAGE_TILE, Pass, Shader};
use crate::render::Output;
use crate::render::slots::Slot;
use crate::render::switches::Switches;
use crate::shaders::linked;

static SHADER: Shader = Shader::new("tone map", linked!("tone_map"), IMAGE_TILE);

/// It also copies the colour to [`Output::Linear`], unless that is where it comes from. It blends in the
/// `live_picture` that a path-traced one is taking over from.
pub fn pass(size: UVec2, linear_color: Slot, live_picture: Option<Slot>) -> Pass {
    let mut switches = Switches::empty();
    switches.set(Switches::WRITE_LINEAR, linear_color != Output::Linear.into());
    switches.set(Switches::FADES_FROM_LIVE, live_picture.is_some());
    Pass::new(&SHADER, switches, size)
        .reads(0, "linear_color", linear_color)
        .writes(1, "color_output", Output::Color)
        .writes_if(Switches::WRITE_LINEAR, 2, "linear_output", Output::Linear)
        .reads(3, "live_picture", live_picture.unwrap_or(linear_color))
}
