//! Which passes each mode runs, and what each hands to the next.

use glam::UVec2;

use super::{Pass, accumulate, layers, lit, motion, path, shadow_depth, smooth_edges, tone_map, visibility};
use crate::render::slots::{Slot, Turn};
use crate::render::switches::Switches;
use crate::render::view::Extras;
use crate::render::{Mode, Output};

/// All that decides a frame's passes.
#[derive(Clone, Copy)]
pub struct Setup {
    pub mode: Mode,
    pub switches: Switches,
    pub extras: Extras,
    pub size: UVec2,
    /// Whether a lit picture of one sample has its edges smoothed.
    pub smooths_edges: bool,
}

impl Setup {
    /// The passes that take a sample, in order.
    pub fn passes(self, sample: u32) -> Vec<Pass> {
        let (size, mut switches) = (self.size, self.switches);
        switches.set(Switches::WRITE_NORMALS, self.extras.normals);
        switches.set(Switches::WRITE_HITS, self.extras.hits);
        switches.set(Switches::WRITE_OBJECTS, self.extras.motion);
        // The first sample is its own mean.
        let colors = if sample == 0 { Output::Linear.into() } else { Slot::Sample };
        let mut passes = vec![match self.mode {
            Mode::Albedo => visibility::pass(switches, size),
            Mode::Normal => visibility::pass(switches | Switches::SHOW_NORMALS, size),
            Mode::Steps => visibility::pass(switches | Switches::COUNT_STEPS, size),
            Mode::ShadowDepth => shadow_depth::pass(switches, size),
            Mode::Layers => layers::pass(switches, size),
            Mode::Lit => lit::pass(switches, size, colors),
            Mode::Path => path::pass(switches, size, colors),
        }];
        if matches!(self.mode, Mode::Lit | Mode::Path) {
            passes.extend(self.develop(sample));
        }
        passes
    }

    /// From the latest sample to the picture.
    fn develop(self, sample: u32) -> Vec<Pass> {
        let (size, linear, picture) = (self.size, Output::Linear.into(), Output::Color.into());
        if sample > 0 {
            let turn = Turn::of(sample);
            let mean_so_far = if sample == 1 { linear } else { Slot::Mean(turn.other()) };
            let mean = Slot::Mean(turn);
            vec![accumulate::pass(size, Slot::Sample, mean_so_far, mean), tone_map::pass(size, mean, picture)]
        } else if self.mode == Mode::Lit && self.smooths_edges {
            vec![tone_map::pass(size, linear, Slot::Jagged), smooth_edges::pass(size, Slot::Jagged)]
        } else {
            vec![tone_map::pass(size, linear, picture)]
        }
    }

    /// The pass that writes [`Output::Motion`], if that is wanted. It follows the others.
    pub fn motion(self) -> Option<Pass> {
        let has_light = matches!(self.mode, Mode::Lit | Mode::Path | Mode::Layers);
        (self.extras.motion && has_light).then(|| motion::pass(self.switches, self.size))
    }

    /// Passes that between them use every pipeline that any sample needs.
    pub fn every_pass(self) -> impl Iterator<Item = Pass> {
        [0, 1].into_iter().flat_map(move |sample| self.passes(sample)).chain(self.motion())
    }
}
