//! The glow round what is too bright to show. Its reach is a share of the picture, whatever the resolution.

use glam::UVec2;

use super::{IMAGE_TILE, Pass, Resource, Setup, Shader};
use crate::render::Output;
use crate::render::slots::Slot;
use crate::render::switches::Switches;
use crate::shaders::linked;

static GATHER: Shader = Shader::new("gather glow", linked!("gather_glow"), IMAGE_TILE);
static SPREAD: Shader = Shader::new("spread glow", linked!("spread_glow"), IMAGE_TILE);
static BLOOM: Shader = Shader::new("bloom", linked!("bloom"), IMAGE_TILE);

/// The longer side of the largest texture of glow. Each of the others has half that of the one before.
const SIDE: u32 = 640;
const HALVINGS: u32 = 5;

fn size_of_level(picture: UVec2, level: u32) -> UVec2 {
    picture.map(|pixels| (pixels * (SIDE >> level)).div_ceil(picture.max_element()))
}

/// Where the finished glow of a view of this size is.
pub fn glow_of(picture: UVec2) -> Slot {
    Slot::WidenedGlow(0, size_of_level(picture, 0))
}

impl Setup {
    /// They read [`Output::Linear`], and write [`Output::Color`] again.
    pub(super) fn bloom(self) -> Vec<Pass> {
        let borrows = self.switches.contains(Switches::BORROWS_GLOW);
        let mut passes = if borrows { Vec::new() } else { self.make_glow() };
        let bloom = Pass::new(&BLOOM, self.switches, self.size)
            .reads(0, "linear_color", Output::Linear)
            .bind(1, "glow", Resource::Filtered(if borrows { Slot::BorrowedGlow } else { glow_of(self.size) }))
            .bind(2, "bilinear", Resource::BilinearSampler)
            .writes(3, "color_output", Output::Color);
        passes.push(bloom);
        passes
    }

    fn make_glow(self) -> Vec<Pass> {
        let size = |level| size_of_level(self.size, level);
        let narrow = |level| Slot::Glow(level, size(level));
        let wide = |level| if level == HALVINGS { narrow(level) } else { Slot::WidenedGlow(level, size(level)) };
        let spread = |switches, level, other, own, output| {
            Pass::new(&SPREAD, switches, size(level))
                .bind(0, "other_size", Resource::Filtered(other))
                .reads(1, "own_size", own)
                .bind(2, "bilinear", Resource::BilinearSampler)
                .writes(3, "glow_output", output)
        };
        let gather = Pass::new(&GATHER, Switches::empty(), size(0)).reads(0, "linear_color", Output::Linear);
        let down = |level| spread(Switches::empty(), level, narrow(level - 1), narrow(level - 1), narrow(level));
        let up = |level| spread(Switches::WIDENS, level, wide(level + 1), narrow(level), wide(level));
        let spreading = (1..=HALVINGS).map(down).chain((0..HALVINGS).rev().map(up));
        [gather.writes(1, "glow_output", narrow(0))].into_iter().chain(spreading).collect()
    }
}
