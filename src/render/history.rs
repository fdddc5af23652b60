//! Decides how much of a view's earlier frames live light may keep.

use glam::{DVec3, Vec3};

use super::{Frame, Light, Lighting, Mode};
use crate::gpu::{Disturbance, EDIT_FRAMES, GpuGridResident, SceneWatch};

/// `MAX_DISTURBANCES` in `shaders/frame.wesl`. Of more than this, those nearest the eye count.
pub(super) const MAX_DISTURBANCES: usize = 16;

/// Bounced light is the mean of at most this many frames. It has a twin in `shaders/live/history.wesl`.
pub(super) const MOST_FRAMES: u32 = 32;
/// A change keeps history short for this many times its length, by when the old light has all but gone.
const SETTLING_TIME: u32 = 3;
/// How far, as a share of itself, bounced light may trail behind a sun or a sky that keeps changing.
const TOLERATED_LAG: f32 = 0.04;
/// A moving picture is the mean of about this many frames. More would blur it.
const MOVING_FRAMES: f32 = 8.0;
/// Half floats cannot add a smaller share than this to a picture at rest.
const RESTING_FRAMES: f32 = 64.0;

/// What the live passes are told about one frame.
#[derive(Clone, Default)]
pub(super) struct LiveStep {
    /// Counts frames from one.
    pub clock: u32,
    pub history_gain: f32,
    pub least_blend: f32,
    pub disturbances: Vec<Disturbance>,
}

/// What a view's live frames have shown.
pub(super) struct History {
    last: Frame,
    watch: SceneWatch,
    clock: u32,
    /// Recent changes, each with the clock at which it was seen.
    disturbances: Vec<(Disturbance, u32)>,
    /// How many frames the anti-aliased picture is the mean of.
    blended: f32,
}

impl History {
    pub fn new(frame: &Frame, resident: &GpuGridResident) -> Self {
        let mut watch = SceneWatch::default();
        resident.disturbances(&mut watch);
        Self { last: frame.clone(), watch, clock: 0, disturbances: Vec::new(), blended: 0.0 }
    }

    /// Whether its textures can serve this frame.
    pub fn suits(&self, frame: &Frame) -> bool {
        // Starting again every few days keeps the clock from wrapping.
        (self.last.mode, self.last.quality) == (frame.mode, frame.quality) && self.clock < 1 << 25
    }

    pub fn clock(&self) -> u32 {
        self.clock
    }

    /// Whether its last picture shows what this frame does, so that the frame can fade in over it.
    pub fn leads_into(&self, frame: &Frame) -> bool {
        self.last == Frame { mode: Mode::Live, samples: self.last.samples, ..frame.clone() }
    }

    /// Moves on to a frame. `is_new` tells whether anything has changed since the last.
    pub fn advance(&mut self, frame: &Frame, resident: &GpuGridResident, is_new: bool) -> LiveStep {
        self.clock += 1;
        let (clock, history_gain) = (self.clock, (frame.exposure - self.last.exposure).exp2());
        self.disturbances.retain(|(change, seen)| clock - seen < SETTLING_TIME * change.frames);
        if is_new {
            let mut changes = resident.disturbances(&mut self.watch);
            changes.extend(changed_lights(&self.last.lighting, &frame.lighting));
            let frames =
                ((TOLERATED_LAG / change_of_daylight(&self.last, frame)) as u32).max(Disturbance::EVERYWHERE.frames);
            changes.extend((frames < MOST_FRAMES).then_some(Disturbance { frames, ..Disturbance::EVERYWHERE }));
            self.note(changes, frame.camera.eye);
            self.last.clone_from(frame);
        }
        let is_settling = is_new || !self.disturbances.is_empty();
        self.blended = (self.blended + 1.0).min(if is_settling { MOVING_FRAMES } else { RESTING_FRAMES });
        let disturbances = self.disturbances.iter().map(|&(change, _)| change).collect();
        LiveStep { clock, history_gain, least_blend: self.blended.recip(), disturbances }
    }

    fn note(&mut self, changes: Vec<Disturbance>, eye: DVec3) {
        // Of changes that are equally near, the newest come first and are kept. A creeping sun comes last.
        self.disturbances.splice(..0, changes.into_iter().map(|change| (change, self.clock)));
        self.disturbances
            .sort_by_cached_key(|(change, _)| ((change.remoteness(eye) * 2.0) as u32, change.frames > EDIT_FRAMES));
        self.disturbances.truncate(MAX_DISTURBANCES);
    }
}

/// Round each light that has come, gone or changed.
fn changed_lights<'a>(before: &'a Lighting, now: &'a Lighting) -> impl Iterator<Item = Disturbance> + 'a {
    let only_in = |some: &'a [Light], others: &'a [Light]| some.iter().filter(move |light| !others.contains(light));
    only_in(&before.lights, &now.lights).chain(only_in(&now.lights, &before.lights)).map(|light| match light.range {
        Some(range) => Disturbance {
            center: light.position,
            half_size: DVec3::ZERO,
            reach: 2.0 * f64::from(range),
            ..Disturbance::EVERYWHERE
        },
        None => Disturbance::EVERYWHERE,
    })
}

/// Roughly the share by which bounced light has changed everywhere.
fn change_of_daylight(before: &Frame, now: &Frame) -> f32 {
    let settings = |it: &Frame| (it.layers, it.bounces, it.lighting.ground, it.lighting.sun.casts_shadows);
    if settings(before) != settings(now) {
        return 1.0;
    }
    let colors = |Frame { lighting: Lighting { sun, sky, sky_map, .. }, .. }: &Frame| {
        let [zenith, horizon, nadir] = [sky.zenith, sky.horizon, sky.nadir].map(|it| it * sky.tint * sky.intensity);
        let mapped = |normal| sky_map.as_ref().map_or(Vec3::ZERO, |map| map.light(normal));
        [sun.color, zenith, horizon, nadir, mapped(Vec3::Y), mapped(Vec3::X), mapped(Vec3::Z)]
    };
    let change = |(a, b): (Vec3, Vec3)| (a - b).abs().max_element() / a.max(b).max_element().max(f32::MIN_POSITIVE);
    let turn = before.lighting.sun.direction.normalize().distance(now.lighting.sun.direction.normalize()) as f32;
    colors(before).into_iter().zip(colors(now)).map(change).fold(turn, f32::max)
}
