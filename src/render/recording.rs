//! Records one call of [`Renderer::render`]: readies what the view keeps between frames, and runs the passes.

use wgpu::{Buffer, CommandEncoder};

use super::history::History;
use super::last_frame::LastFrame;
use super::light_tree::Sightings;
use super::passes::{Pass, Setup, Step, Store};
use super::recorder::Recorder;
use super::uniforms::FrameUniform;
use super::view::Live;
use super::{Frame, GpuTimer, Mode, Renderer, View};
use crate::gpu::{Emitters, GpuGridResident, SceneBindings};

/// A path-traced picture has wholly replaced a live one after this many samples, or when it is finished.
const FADE_SAMPLES: u32 = 256;

/// Whether a picture has changed enough by this count of samples to be denoised again.
fn is_worth_denoising(count: u32) -> bool {
    count.is_power_of_two() || count.is_multiple_of(16)
}

pub(super) struct Recording<'a> {
    pub renderer: &'a Renderer,
    pub encoder: &'a mut CommandEncoder,
    pub timer: Option<&'a mut GpuTimer>,
    pub resident: &'a GpuGridResident,
    pub scene: SceneBindings<'a>,
    pub frame: &'a Frame,
    pub setup: Setup,
}

impl<'a> Recording<'a> {
    /// With no sample to take, only the motion is brought to rest.
    pub fn record(mut self, view: &mut View, sample: Option<u32>) {
        let jitter_step = match sample {
            Some(sample) if self.frame.mode.is_live() => self.record_live(view, sample),
            Some(sample) => self.record_sample(view, sample),
            None => 0,
        };
        self.record_motion(view, sample == Some(0), jitter_step);
    }

    fn emitters(&self) -> Option<&'a Emitters> {
        self.setup.aims_at_emitters().then(|| self.resident.emitters())
    }

    fn uniform(&self, view: &View, sample: u32, jitter_step: u32) -> FrameUniform {
        FrameUniform::new(self.frame, &self.scene, view.region, sample, jitter_step)
    }

    /// Returns the step of the jitter that the depth was written with.
    fn record_sample(&mut self, view: &mut View, sample: u32) -> u32 {
        let (emitters, live) = (self.emitters(), view.live.as_ref());
        if sample == 0 {
            let shows_this = |live: &Live| live.scene == self.scene.stamp && live.history.leads_into(self.frame);
            view.fades_from_live = self.frame.mode == Mode::Path && live.is_some_and(shows_this);
        }
        let count = sample + 1;
        let is_shown = !view.is_still && (!self.setup.denoises || is_worth_denoising(count));
        let step = Step {
            sample,
            clock: live.map_or(0, |live| live.history.clock()),
            emitter_count: emitters.map_or(0, |emitters| emitters.count),
            is_disturbed: false,
            fades_from_live: view.fades_from_live,
            is_unseen: !is_shown && count < self.frame.sample_count(),
        };
        if sample == 0 && emitters.is_some() {
            view.feedback.forget_sightings(self.renderer.device(), self.encoder);
            view.sighting_since = None;
            // Another sample's numbers, so that what is found has no bearing on the samples that are kept.
            let scouting = self.uniform(view, u32::MAX, 0).with_emitters(emitters, Sightings::SCOUTING);
            self.clear_light_tree(view);
            self.run(view, &scouting, None, &self.setup.trace(step));
        }
        // Noise falls with the root of the count, so an even fade never shows more than the finished picture has.
        let live_share = 1.0 - count as f32 / self.frame.sample_count().min(FADE_SAMPLES) as f32;
        let uniform = self
            .uniform(view, sample, sample)
            .with_emitters(emitters, Sightings::PATH)
            .with_live_share(live_share.max(0.0));
        self.clear_light_tree(view);
        self.run(view, &uniform, None, &self.passes(step));
        0
    }

    /// Returns the step of the jitter.
    fn record_live(&mut self, view: &mut View, sample: u32) -> u32 {
        let (device, emitters, texels) = (self.renderer.device(), self.emitters(), self.setup.light_texels());
        let kept = view.live.take().filter(|live| live.texels == texels && live.history.suits(self.frame));
        let Live { mut history, last_frame, .. } = kept.unwrap_or_else(|| {
            view.textures.drop_light();
            view.sighting_since = None;
            Live { history: History::new(self.frame, self.resident), last_frame: None, scene: self.scene.stamp, texels }
        });
        let live_step = history.advance(self.frame, self.resident, sample == 0);
        let clock = live_step.clock;
        if emitters.is_some() && view.sighting_since.is_none() {
            view.feedback.forget_sightings(device, self.encoder);
            view.sighting_since = Some(clock);
        }

        // A host that takes layers has jitter of its own, or wants none.
        let jitter_step = if self.frame.mode == Mode::Live { clock - 1 } else { 0 };
        let uniform = (self.uniform(view, sample, jitter_step))
            .with_emitters(emitters, Sightings::live(clock, view.sighting_since.unwrap_or_default()))
            .with_last_frame(last_frame.as_ref(), &self.scene)
            .with_live_step(&live_step);
        let step = Step {
            sample,
            clock,
            emitter_count: emitters.map_or(0, |emitters| emitters.count),
            is_disturbed: !live_step.disturbances.is_empty(),
            ..Step::default()
        };
        self.clear_light_tree(view);
        self.run(view, &uniform, last_frame.as_ref(), &self.passes(step));
        let last_frame = Some(self.remember(view, last_frame));
        view.live = Some(Live { history, last_frame, scene: self.scene.stamp, texels });
        jitter_step
    }

    /// Motion lasts for one frame, and the next takes it back to zero.
    fn record_motion(&mut self, view: &mut View, is_new: bool, jitter_step: u32) {
        let pass = self.setup.motion().filter(|_| is_new || view.shows_motion);
        let last_frame = view.last_frame.as_ref().filter(|_| is_new);
        let shows_motion = pass.is_some() && last_frame.is_some();
        if let Some(pass) = pass {
            let uniform = self.uniform(view, 0, jitter_step).with_last_frame(last_frame, &self.scene);
            self.run(view, &uniform, last_frame, &[pass]);
        }
        view.shows_motion = shows_motion;
        if is_new && view.extras.motion {
            let before = view.last_frame.take();
            view.last_frame = Some(self.remember(view, before));
        }
    }

    fn passes(&self, step: Step) -> Vec<Pass> {
        self.setup.trace(step).into_iter().chain(self.setup.develop(step)).collect()
    }

    fn clear_light_tree(&mut self, view: &mut View) {
        if let Some(emitters) = self.emitters() {
            view.light_tree.clear(self.renderer.device(), self.encoder, emitters);
        }
    }

    fn remember(&mut self, view: &View, before: Option<LastFrame>) -> LastFrame {
        let rays = self.frame.camera.rays(view.region.whole);
        LastFrame::new(self.renderer.device(), self.encoder, before, rays, &self.scene)
    }

    /// For a pass that follows the view's last frame.
    pub fn uniform_after(&self, view: &View) -> FrameUniform {
        let clock = view.live.as_ref().map_or(0, |live| live.history.clock());
        let sightings = Sightings::live(clock, view.sighting_since.unwrap_or_default());
        self.uniform(view, 0, 0).with_emitters(self.emitters().filter(|_| view.light_tree.buffer.is_some()), sightings)
    }

    pub fn recorder<'b>(
        &mut self,
        view: &'b View,
        uniform: &FrameUniform,
        last_frame: Option<&'b LastFrame>,
    ) -> Recorder<'b>
    where
        'a: 'b,
    {
        let buffers: [(Store, Option<&Buffer>); 5] = [
            (Store::Feedback, Some(&view.feedback.buffer)),
            (Store::SeparateLight, Some(&view.separate_light)),
            (Store::Emitters, self.emitters().map(|emitters| &emitters.buffer)),
            (Store::LightTree, view.light_tree.buffer.as_ref()),
            (Store::EarlierObjects, last_frame.map(|frame| &frame.objects)),
        ];
        let sky_map = self.renderer.sky_texture(self.encoder, self.frame.lighting.sky_map.as_ref());
        // A pass does not read the buffers that its frame has no use for, so any other can stand in.
        let stand_in = &self.scene.tables.buffer;
        buffers.into_iter().fold(
            Recorder::new(self.renderer, &self.scene, uniform, &sky_map, &view.textures),
            |recorder, (store, buffer)| {
                recorder.with_buffer(store, buffer.unwrap_or(stand_in).as_entire_buffer_binding())
            },
        )
    }

    fn run(&mut self, view: &View, uniform: &FrameUniform, last_frame: Option<&LastFrame>, passes: &[Pass]) {
        let recorder = self.recorder(view, uniform, last_frame);
        for pass in passes {
            recorder.record(self.encoder, pass, self.timer.as_deref_mut());
        }
    }
}
