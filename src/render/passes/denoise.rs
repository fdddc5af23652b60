//! The denoiser of path-traced pictures.

use super::{IMAGE_TILE, Pass, Setup, Shader, TILE};
use crate::render::slots::{Slot, Turn};
use crate::render::switches::Switches;
use crate::shaders::linked;

static GUIDE: Shader = Shader::new("guide denoiser", linked!("guide_denoiser"), TILE);
static ISOLATE: Shader = Shader::new("isolate noise", linked!("isolate_noise"), IMAGE_TILE);
static FILTER: Shader = Shader::new("filter noise", linked!("filter_noise"), IMAGE_TILE);
static RESTORE: Shader = Shader::new("restore detail", linked!("restore_detail"), IMAGE_TILE);

const ROUNDS: u32 = 4;

impl Setup {
    /// It follows every sample.
    pub(super) fn guide_denoiser(self, number: u32, sample: Slot) -> Pass {
        let turn = Turn::of(number);
        Pass::new(&GUIDE, self.switches, self.size)
            .reads(0, "latest_sample", sample)
            .reads(1, "earlier_colors", Slot::GuideColors(turn.other()))
            .reads(2, "earlier_geometry", Slot::GuideGeometry(turn.other()))
            .writes(3, "color_output", Slot::GuideColors(turn))
            .writes(4, "geometry_output", Slot::GuideGeometry(turn))
    }

    /// Takes the `mean` of the samples up to that number to `denoised`.
    pub(super) fn denoise(self, number: u32, mean: Slot, denoised: Slot) -> impl Iterator<Item = Pass> {
        let (colors, geometry) = (Slot::GuideColors(Turn::of(number)), Slot::GuideGeometry(Turn::of(number)));
        let light = |round| Slot::NoisyLight(Turn::of(round));
        let isolate = Pass::new(&ISOLATE, Switches::empty(), self.size)
            .reads(0, "geometries", geometry)
            .reads(1, "guide_colors", colors)
            .reads(2, "mean_color", mean)
            .writes(3, "noisy_output", light(0));
        let filter = move |round| {
            Pass::new(&FILTER, Switches::of_round(round), self.size)
                .reads(0, "geometries", geometry)
                .reads(1, "noisy_light", light(round))
                .writes(2, "noisy_output", light(round + 1))
        };
        let restore = Pass::new(&RESTORE, Switches::empty(), self.size)
            .reads(0, "guide_colors", colors)
            .reads(1, "filtered_light", light(ROUNDS))
            .writes(2, "color_output", denoised);
        [isolate].into_iter().chain((0..ROUNDS).map(filter)).chain([restore])
    }
}
