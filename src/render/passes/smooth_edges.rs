//! Anti-aliasing for a picture that has only one sample. It maps the tones as well.

use glam::UVec2;

use super::{IMAGE_TILE, Pass, Resource, Shader};
use crate::render::Output;
use crate::render::slots::Slot;
use crate::render::switches::Switches;
use crate::shaders::linked;

static SHADER: Shader = Shader::new("smooth edges", linked!("smooth_edges"), IMAGE_TILE);

pub fn pass(size: UVec2, linear_color: Slot) -> Pass {
    Pass::new(&SHADER, Switches::empty(), size)
        .bind(0, "linear_color", Resource::Filtered(linear_color))
        .bind(1, "bilinear", Resource::BilinearSampler)
        .writes(2, "color_output", Output::Color)
}
