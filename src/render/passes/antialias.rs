//! Blends each live sample into the picture that the frames before it have made, and maps its tones.

use glam::UVec2;

use super::{IMAGE_TILE, Pass, Resource, Shader};
use crate::render::Output;
use crate::render::slots::Slot;
use crate::render::switches::Switches;
use crate::shaders::linked;

static SHADER: Shader = Shader::new("antialias", linked!("antialias"), IMAGE_TILE);

pub fn pass(switches: Switches, size: UVec2, sample: Slot, earlier: Slot, picture: Slot) -> Pass {
    Pass::new(&SHADER, switches, size)
        .reads(0, "latest_sample", sample)
        .reads(1, "depths", Output::Depth)
        .reads(2, "objects", Output::Object)
        .bind(3, "earlier_picture", Resource::Filtered(earlier))
        .bind(4, "bilinear", Resource::BilinearSampler)
        .writes(5, "picture_output", picture)
        .writes(6, "linear_output", Output::Linear)
        .reprojects()
        .writes(8, "color_output", Output::Color)
}
