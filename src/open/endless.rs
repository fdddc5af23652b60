//! The streamed grid of a scene.

use std::sync::Arc;

use glam::DVec3;

use super::Driver;
use crate::minecraft::MinecraftWorld;
use crate::render::{Headless, RenderError};
use crate::stream::{Status, Streamer};
use crate::terrain;
use crate::world::{GridId, Scene, Transform};

/// A view with levels goes to the device in parts of this size as it loads, so that no packed copy of all of it is held.
/// One without can be ten times larger, and goes whole, which is done on all cores.
const BYTES_AN_UPLOAD: u64 = 32 << 20;

/// Streams one grid of a scene. Positions are in the scene's coordinates, wherever the grid is placed.
#[derive(Debug)]
#[non_exhaustive]
pub struct Endless {
    /// What fills the grid.
    pub driver: Driver,
    /// The grid.
    pub grid: GridId,
    /// Where the camera starts.
    pub start: DVec3,
    /// The way that it looks there.
    pub gaze: DVec3,
    /// What is streamed, if that is a Minecraft world.
    pub minecraft: Option<Arc<MinecraftWorld>>,
}

impl Endless {
    pub(super) fn new(scene: &Scene, grid: GridId, streamer: Streamer, start_in_grid: DVec3) -> Self {
        // A save keeps the camera's place, but not its direction.
        let (start, builtin) = (placement(scene, grid).to_scene(start_in_grid), terrain::builtin_viewpoint());
        Self { driver: Driver::new(streamer), grid, start, gaze: builtin.target - builtin.eye, minecraft: None }
    }

    /// Does a frame's share of the work, for a camera at `eye`. It waits for no worker.
    pub fn update(&mut self, scene: &mut Scene, eye: DVec3) -> Status {
        let eye_in_grid = placement(scene, self.grid).to_grid(eye);
        self.driver.follow_palette(scene.palette_mut());
        self.driver.update(&mut scene[self.grid], eye_in_grid)
    }

    /// Loads the whole view before it returns.
    pub fn load(&mut self, scene: &mut Scene, eye: DVec3) -> Status {
        self.load_with(scene, eye, |_, _| {})
    }

    fn load_with(&mut self, scene: &mut Scene, eye: DVec3, mut on_progress: impl FnMut(&Scene, Status)) -> Status {
        let eye_in_grid = placement(scene, self.grid).to_grid(eye);
        self.driver.load_by(|streamer| {
            streamer.follow_palette(scene.palette_mut());
            let status = streamer.load_some(&mut scene[self.grid], eye_in_grid);
            on_progress(scene, status);
            status
        })
    }

    /// Loads as much of the view as the device can hold, and uploads the scene.
    pub fn load_onto(&mut self, headless: &mut Headless, scene: &mut Scene, eye: DVec3) -> Result<Status, RenderError> {
        self.driver.fit_device(&headless.gpu().device.limits());
        loop {
            let mut uploaded = None;
            let status = self.load_with(scene, eye, |scene, status| {
                let has_levels = status.horizon > status.view_distance;
                if has_levels && uploaded.is_none_or(|bytes| status.bytes > bytes + BYTES_AN_UPLOAD) {
                    uploaded = Some(status.bytes);
                    // A refusal that matters comes again below.
                    headless.update(scene).ok();
                }
            });
            headless.resident_mut().finish_leaps();
            match headless.update(scene) {
                Err(RenderError::Upload(_)) if self.driver.give_way() => {}
                uploaded => return uploaded.map(|_| status),
            }
        }
    }
}

/// That of the first object that shows the grid.
pub(super) fn placement(scene: &Scene, grid: GridId) -> Transform {
    scene.objects().find(|(_, object)| object.grid == grid).map(|(_, object)| object.transform).unwrap_or_default()
}
