//! Counts the glowing bricks near a change in the scene as seen.

use glam::UVec2;

use super::{Pass, Resource, Shader, Store};
use crate::render::switches::Switches;
use crate::shaders::linked;

static SHADER: Shader = Shader::new("sight new emitters", linked!("sight_new_emitters"), UVec2::new(64, 1));

pub fn pass(emitter_count: u32) -> Pass {
    Pass::new(&SHADER, Switches::empty(), UVec2::new(emitter_count, 1))
        .bind(0, "emitters", Resource::ReadBuffer(Store::Emitters))
        .gives_feedback()
}
