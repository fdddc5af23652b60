//! One round of the filter over bounced light.

use glam::UVec2;

use super::{IMAGE_TILE, Pass, Shader};
use crate::render::slots::Slot;
use crate::render::switches::Switches;
use crate::shaders::linked;

static SHADER: Shader = Shader::new("filter light", linked!("filter_light"), IMAGE_TILE);

pub fn pass(round: u32, texels: UVec2, halves: u32, noisy: Slot, filtered: Slot) -> Pass {
    let switches = Switches::of_round(round);
    Pass { depth: halves, ..Pass::new(&SHADER, switches, texels) }.reads(0, "noisy_texels", noisy).writes(
        1,
        "texel_output",
        filtered,
    )
}
