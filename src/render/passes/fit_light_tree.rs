//! Fits a view's tree to the glowing bricks that light something in it.

use glam::UVec2;

use super::{Pass, Resource, Shader, Store};
use crate::render::switches::Switches;
use crate::shaders::linked;

static SHADER: Shader = Shader::new("fit light tree", linked!("fit_light_tree"), UVec2::new(64, 1));

pub fn pass(emitter_count: u32) -> Pass {
    Pass::new(&SHADER, Switches::empty(), UVec2::new(emitter_count, 1))
        .bind(0, "emitters", Resource::ReadBuffer(Store::Emitters))
        .bind(1, "tree_words", Resource::WrittenBuffer(Store::LightTree))
        .gives_feedback()
}
