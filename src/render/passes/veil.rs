//! The glass and water before each of a host's meshes, in real-time shading or in live light.

use glam::UVec2;

use super::{Pass, Shader, TILE};
use crate::render::Output;
use crate::render::slots::Slot;
use crate::render::switches::Switches;
use crate::shaders::linked;

static SHADER: Shader = Shader::new("veil", linked!("veil"), TILE);
static LIVE_SHADER: Shader = Shader::new("live veil", linked!("live_veil"), TILE);

/// `live_light` is the texture that the frame's bounced light ended in.
pub fn pass(switches: Switches, size: UVec2, live_light: Option<Slot>) -> Pass {
    let switches = (switches | Switches::ENDS_AT_MESHES | Switches::STEADY_PATTERN) - Switches::SEPARATES_LIGHTS;
    let pass = match live_light {
        Some(light) => Pass::new(&LIVE_SHADER, switches, size).reads(5, "light_texels", light),
        None => Pass::new(&SHADER, switches, size),
    };
    pass.reads(0, "mesh_depths", Output::MeshDepth)
        .reads(1, "depths", Output::Depth)
        .writes(2, "veil_output", Output::MeshVeil)
        .reads(3, "whole_veils", Output::Veil)
        .gives_feedback()
}
