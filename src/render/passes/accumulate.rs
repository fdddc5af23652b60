//! Adds a sample to the running mean.

use glam::UVec2;

use super::{IMAGE_TILE, Pass, Shader};
use crate::render::slots::Slot;
use crate::render::switches::Switches;
use crate::shaders::linked;

static SHADER: Shader = Shader::new("accumulate", linked!("accumulate"), IMAGE_TILE);

pub fn pass(size: UVec2, sample: Slot, mean_so_far: Slot, mean: Slot) -> Pass {
    Pass::new(&SHADER, Switches::empty(), size)
        .reads(0, "latest_sample", sample)
        .reads(1, "mean_so_far", mean_so_far)
        .writes(2, "mean_output", mean)
}
