//! One round of the filter over bounced light.

use glam::UVec2;

use super::{IMAGE_TILE, Pass, Shader};
use crate::render::slots::Slot;
use crate::render::switches::Switches;
use crate::shaders::linked;

static SHADER: Shader = Shader::new("filter light", linked!("filter_light"), IMAGE_TILE);

/// Rounds count from 0 to 3, and each has its taps twice as far apart as the last.
pub fn pass(round: u32, texels: UVec2, halves: u32, noisy: Slot, filtered: Slot) -> Pass {
    let mut switches = Switches::empty();
    switches.set(Switches::WIDER, round & 1 != 0);
    switches.set(Switches::MUCH_WIDER, round & 2 != 0);
    Pass { depth: halves, ..Pass::new(&SHADER, switches, texels) }.reads(0, "noisy_texels", noisy).writes(
        1,
        "texel_output",
        filtered,
    )
}
