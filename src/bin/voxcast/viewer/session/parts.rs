//! Changing the parts of the open document, and playing their animation.

use std::time::Duration;

use voxcast::world::{self, Edit, GridId};
use voxcast::{CellBox, Scene};
use web_time::Instant;

use super::Document;

/// A `.vox` file does not say how fast it plays.
const FRAMES_PER_SECOND: f64 = 10.0;

/// The parts, the layers and the palette of a file.
pub type Parts = world::Document;

pub struct Playback {
    pub frame: u32,
    pub frame_count: u32,
    pub frames_per_second: f64,
    /// When the next frame is due, while it plays.
    pub next_frame_at: Option<Instant>,
}

impl Playback {
    pub fn is_playing(&self) -> bool {
        self.next_frame_at.is_some()
    }
}

impl Document {
    /// Changes the parts as part of the open step. `change` returns what it did to any models.
    pub fn change_parts(&mut self, change: impl FnOnce(&mut Parts, &mut Scene) -> Vec<(GridId, Edit)>) {
        let Some(parts) = &mut self.parts else { return };
        self.history.change_parts(&mut self.scene, parts, change);
        self.set_playing(false);
        self.follow_parts();
    }

    pub fn undo_or_redo(&mut self, is_undo: bool) {
        let before = self.history.parts_state();
        match is_undo {
            true => self.history.undo(&mut self.scene, self.parts.as_mut()),
            false => self.history.redo(&mut self.scene, self.parts.as_mut()),
        }
        if self.history.parts_state() != before {
            self.follow_parts();
        }
    }

    /// Brings the extent and the timeline in line with the parts.
    pub(super) fn follow_parts(&mut self) {
        let Some(parts) = &self.parts else { return };
        let (frame_count, frame) = (parts.frame_count(), parts.frame());
        self.bounds_of_parts = parts.bounds_of_all_frames(&self.scene);
        self.extent = self.extent_of_edits.into_iter().chain(self.bounds_of_parts).reduce(super::document::union);
        let still = Playback { frame, frame_count, frames_per_second: FRAMES_PER_SECOND, next_frame_at: None };
        self.playback = Some(Playback { frame_count, ..self.playback.take().unwrap_or(still) });
        self.show_frame(frame.into());
        self.playback.take_if(|_| frame_count == 1);
    }

    /// The box whose middle a symmetric brush mirrors about: a model's canvas, or else a grid as it was opened.
    pub fn canvas(&self, grid: GridId) -> CellBox {
        self.canvases.get(&grid).copied().unwrap_or(CellBox::new([-1; 3], [0; 3]))
    }

    pub fn set_playing(&mut self, is_playing: bool) {
        if let Some(playback) = &mut self.playback {
            playback.next_frame_at = is_playing.then(Instant::now);
        }
    }

    /// Shows the frame that is due, and skips those that a slow machine has missed.
    pub fn play(&mut self, now: Instant) {
        let Some(playback) = &mut self.playback else { return };
        let Some(due) = playback.next_frame_at.filter(|&due| due <= now) else { return };
        let steps = ((now - due).as_secs_f64() * playback.frames_per_second).floor() + 1.0;
        playback.next_frame_at = Some(due + Duration::from_secs_f64(steps / playback.frames_per_second));
        let frame = i64::from(playback.frame) + steps as i64;
        self.show_frame(frame);
    }

    /// Frames wrap round.
    pub fn show_frame(&mut self, frame: i64) {
        let (Some(playback), Some(parts)) = (&mut self.playback, &mut self.parts) else { return };
        playback.frame = frame.rem_euclid(playback.frame_count.into()) as u32;
        parts.show_frame(playback.frame, &mut self.scene);
    }

    /// Whether a grid is the same model in a file that has been read again, so that edits to it carry over.
    ///
    /// An editor that resizes a model moves its pivot, and then moves the part to make up for that.
    pub(super) fn is_same_model(&self, reloaded: &Self, grid: GridId) -> bool {
        let describe = |document: &Self| {
            let parts = document.parts.as_ref()?;
            let shows = |part: &&world::Part| part.models().is_some_and(|track| track.values().any(|it| it == grid));
            let part = parts.parts().map(|(_, part)| part).find(shows);
            let place = parts.models().iter().position(|model| model.grid == grid);
            Some((part.map(|part| part.name.clone()), place, parts.models().len(), part.map(|part| part.poses.clone())))
        };
        match (describe(self), describe(reloaded)) {
            (Some((name, place, count, poses)), Some(new)) => {
                let is_named = name.as_ref().is_some_and(|name| !name.is_empty());
                let has_its_pivot = poses == new.3 || self.canvas(grid) == reloaded.canvas(grid);
                (name, place) == (new.0, new.1) && (is_named || count <= new.2) && has_its_pivot
            }
            (old, new) => old.is_none() && new.is_none(),
        }
    }
}
