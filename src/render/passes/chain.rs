//! Which passes each mode runs, and what each hands to the next.

use glam::UVec2;

use super::{
    Pass, accumulate, antialias, bounced_light, filter_light, fit_light_tree, layers, lit, live, live_layers, motion,
    path, shadow_depth, sight_new_emitters, smooth_edges, tone_map, visibility,
};
use crate::render::slots::{Slot, Turn};
use crate::render::switches::Switches;
use crate::render::view::Extras;
use crate::render::{Mode, Output, Quality};

/// All that decides a frame's passes, and stays the same while its picture refines.
#[derive(Clone, Copy)]
pub struct Setup {
    pub mode: Mode,
    pub quality: Quality,
    pub switches: Switches,
    pub extras: Extras,
    pub size: UVec2,
    /// Whether a lit picture of one sample has its edges smoothed.
    pub smooths_edges: bool,
    pub denoises: bool,
    pub blooms: bool,
}

/// What differs from one sample to the next.
#[derive(Clone, Copy, Default)]
pub struct Step {
    pub sample: u32,
    /// The number of the view's latest live frame.
    pub clock: u32,
    pub emitter_count: u32,
    pub is_disturbed: bool,
    /// Whether a path-traced picture is still taking over from that live frame.
    pub fades_from_live: bool,
    /// Whether the picture may stay as it is for this sample.
    pub is_unseen: bool,
}

impl Setup {
    pub fn aims_at_emitters(self) -> bool {
        self.switches.contains(Switches::HAS_EMITTERS) && (self.mode == Mode::Path || self.mode.is_live())
    }

    pub fn switches(self) -> Switches {
        let mut switches = self.switches;
        switches.set(Switches::WRITE_NORMALS, self.extras.normals);
        switches.set(Switches::WRITE_HITS, self.extras.hits);
        switches.set(Switches::WRITE_OBJECTS, self.extras.motion);
        if self.mode.has_layers() { switches - Switches::HAS_GROUND } else { switches }
    }

    /// The passes that cast a sample's rays, in order.
    pub fn trace(self, step: Step) -> Vec<Pass> {
        let (size, switches, mut passes) = (self.size, self.switches(), Vec::new());
        if self.aims_at_emitters() {
            passes.extend(step.is_disturbed.then(|| sight_new_emitters::pass(step.emitter_count)));
            passes.push(fit_light_tree::pass(step.emitter_count));
        }
        let last = match self.mode {
            Mode::Albedo => visibility::pass(switches, size),
            Mode::Normal => visibility::pass(switches | Switches::SHOW_NORMALS, size),
            Mode::Steps => visibility::pass(switches | Switches::COUNT_STEPS, size),
            Mode::ShadowDepth => shadow_depth::pass(switches, size),
            Mode::Layers => layers::pass(switches, size),
            Mode::Lit => lit::pass(switches, size, self.sample_slot(step)),
            Mode::Path => path::pass(switches, size, self.sample_slot(step)),
            Mode::Live => live::pass(switches, size, self.bounce_light(step, &mut passes), Slot::Sample),
            Mode::LiveLayers => live_layers::pass(switches, size, self.bounce_light(step, &mut passes)),
        };
        passes.push(last);
        passes
    }

    /// The first sample is its own mean, unless it has yet to be denoised or blended with a live picture.
    fn sample_slot(self, step: Step) -> Slot {
        match step.sample {
            0 if step.fades_from_live || self.denoises => Slot::FirstSample,
            0 => Output::Linear.into(),
            _ => Slot::Sample,
        }
    }

    /// The size of one half of the textures of bounced light, and the number of halves.
    pub fn light_texels(self) -> (UVec2, u32) {
        let texels = self.size.map(|pixels| pixels.div_ceil(self.quality.texel_side()));
        (texels, 1 + u32::from(self.switches.contains(Switches::HAS_GLOSS)))
    }

    /// Adds the passes of bounced light, history and filter. Returns the texture that they end in.
    fn bounce_light(self, step: Step, passes: &mut Vec<Pass>) -> Slot {
        let ((texels, halves), turn) = (self.light_texels(), Turn::of(step.clock));
        let size = texels * UVec2::new(1, halves);
        let mut light = Slot::LightHistory(turn, size);
        passes.push(bounced_light::pass(
            self.switches(),
            texels,
            halves,
            Slot::LightHistory(turn.other(), size),
            light,
        ));
        for round in 0..self.quality.filter_rounds() {
            let noisy = std::mem::replace(&mut light, Slot::FilteredLight(Turn::of(round), size));
            passes.push(filter_light::pass(round, texels, halves, noisy, light));
        }
        light
    }

    /// The texture that [`bounce_light`](Self::bounce_light) ends in.
    pub fn filtered_light(self) -> Slot {
        self.bounce_light(Step::default(), &mut Vec::new())
    }

    /// The passes that take the sample to the picture.
    pub fn develop(self, step: Step) -> Vec<Pass> {
        let mut passes = match self.mode {
            Mode::Live => {
                let [earlier, blended] = [step.clock.wrapping_sub(1), step.clock].map(Turn::of).map(Slot::Antialiased);
                vec![antialias::pass(self.switches, self.size, Slot::Sample, earlier, blended)]
            }
            Mode::Lit | Mode::Path => self.develop_mean(step),
            _ => return Vec::new(),
        };
        if self.blooms && !step.is_unseen {
            passes.extend(self.bloom());
        }
        passes
    }

    fn develop_mean(self, step: Step) -> Vec<Pass> {
        let mean_at = |sample| match sample {
            0 => self.sample_slot(Step { sample, ..step }),
            _ => Slot::Mean(Turn::of(sample)),
        };
        let (size, mut picture, mut passes) = (self.size, mean_at(step.sample), Vec::new());
        if step.sample > 0 {
            passes.push(accumulate::pass(size, Slot::Sample, mean_at(step.sample - 1), picture));
        }
        passes.extend(self.denoises.then(|| self.guide_denoiser(step.sample, self.sample_slot(step))));
        if step.is_unseen {
            return passes;
        }
        if self.denoises {
            passes.extend(self.denoise(step.sample, std::mem::replace(&mut picture, Slot::Denoised), Slot::Denoised));
        }
        passes.push(match self.mode {
            Mode::Lit if step.sample == 0 && self.smooths_edges => smooth_edges::pass(size, picture),
            _ => tone_map::pass(size, picture, step.fades_from_live.then_some(Slot::Antialiased(Turn::of(step.clock)))),
        });
        passes
    }

    /// The pass that writes [`Output::Motion`], if that is wanted. It follows the others.
    pub fn motion(self) -> Option<Pass> {
        let has_light = self.mode.has_light() || self.mode.has_layers();
        (self.extras.motion && has_light).then(|| motion::pass(self.switches, self.size))
    }

    /// Passes that between them use every pipeline that any sample needs.
    pub fn every_pass(self) -> impl Iterator<Item = Pass> {
        let later = Step { sample: 1, is_disturbed: self.mode.is_live(), ..Step::default() };
        let steps = [Step::default(), later, Step { fades_from_live: self.mode == Mode::Path, ..later }];
        self.trace(later)
            .into_iter()
            .chain(steps.into_iter().flat_map(move |step| self.develop(step)))
            .chain(self.motion())
    }
}
