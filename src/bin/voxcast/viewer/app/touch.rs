//! Two fingers pan and zoom, or in flight move the eye. One finger is the pointer, and comes as its events.

use egui::{Pos2, TouchId, TouchPhase};
use voxcast::glam::DVec3;

use super::App;
use super::input::to_glam;

/// Spreading two fingers to twice their distance flies as far as a key does in this many seconds.
const SECONDS_PER_DOUBLING: f64 = 1.5;

#[derive(Default)]
pub struct Fingers {
    /// Those that came down on the picture.
    down: Vec<(TouchId, Pos2)>,
    /// What lay between the first two, and stays between them.
    grip: DVec3,
}

impl Fingers {
    /// The middle of a pair, and how far apart they are.
    fn span(&self) -> Option<(Pos2, f64)> {
        let [(_, a), (_, b)] = self.down[..] else { return None };
        Some((a.lerp(b, 0.5), a.distance(b).max(1.0).into()))
    }
}

impl App {
    pub(super) fn touch(&mut self, id: TouchId, phase: TouchPhase, position: Pos2, is_on_picture: bool) {
        let (before, down) = (self.fingers.span(), &mut self.fingers.down);
        match phase {
            TouchPhase::Start => down.extend(is_on_picture.then_some((id, position))),
            TouchPhase::Move => down.iter_mut().filter(|finger| finger.0 == id).for_each(|finger| finger.1 = position),
            TouchPhase::End | TouchPhase::Cancel => down.retain(|finger| finger.0 != id),
        }
        let Some((middle, spread)) = self.fingers.span() else { return };
        let Some((from, spread_before)) = before else {
            self.end_drag();
            self.fingers.grip = self.point_under(middle);
            return;
        };
        self.rig.pan(to_glam((middle - from) / self.viewport.rect.height().max(1.0)), self.fingers.grip);
        if self.rig.is_flying {
            self.rig.fly(DVec3::Z, (spread / spread_before).log2() * SECONDS_PER_DOUBLING);
        } else {
            self.rig.zoom(spread_before / spread, self.fingers.grip);
        }
    }
}
