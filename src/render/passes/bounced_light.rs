//! Traces a path for each texel of bounced light, and adds it to the texel's history.

use glam::UVec2;

use super::{Pass, Shader};
use crate::render::slots::Slot;
use crate::render::switches::Switches;
use crate::shaders::linked;

static SHADER: Shader = Shader::shading("bounced light", linked!("bounced_light"));

/// `texels` is the size of one of the `halves`.
pub fn pass(switches: Switches, texels: UVec2, halves: u32, earlier: Slot, history: Slot) -> Pass {
    // Each texel of a 2 × 2 is in a layer of its own.
    Pass { depth: 4 * halves, ..Pass::new(&SHADER, switches, (texels + 1) / 2) }
        .reads(0, "earlier_texels", earlier)
        .writes(1, "texel_output", history)
        .gives_feedback()
        .aims_at_emitters()
        .reprojects()
}
