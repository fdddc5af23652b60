//! The views of the viewers after the first, whose tiles are loaded and not drawn.

use glam::{DVec3, IVec3};

use super::layout::{Layout, View};

#[derive(Default)]
pub(super) struct OtherViews {
    /// Each with how many of its tiles have been asked for, nearest first.
    views: Vec<(View, usize)>,
    /// Tiles that were asked for, and taken back when the first viewer moved.
    cancelled: Vec<IVec3>,
}

impl OtherViews {
    pub fn views(&self) -> impl Iterator<Item = View> {
        self.views.iter().map(|&(view, _)| view)
    }

    pub fn see(&self, layout: &Layout, tile: IVec3) -> bool {
        self.views().any(|view| layout.sees(view, tile))
    }

    /// If any view comes, moves or goes, it returns those that are no more. An eye that is not finite stays where it was.
    pub fn follow(&mut self, layout: &Layout, eyes: &[DVec3], radius: i32) -> Option<Vec<View>> {
        let before = std::mem::take(&mut self.views);
        for (index, &eye) in eyes.iter().enumerate() {
            let old = before.get(index).map(|(view, _)| view.center);
            let Some(center) = (if eye.is_finite() { Some(layout.follow(old, eye)) } else { old }) else { continue };
            let view = View { center, radius };
            self.views.push(before.iter().copied().find(|&(known, _)| known == view).unwrap_or((view, 0)));
        }
        let left = before.iter().map(|&(view, _)| view).filter(|&old| self.views().all(|view| view != old));
        (self.views != before).then(|| left.collect())
    }

    pub fn note_cancelled(&mut self, layout: &Layout, tile: IVec3) {
        if self.see(layout, tile) {
            self.cancelled.push(tile);
        }
    }

    /// The next tile of the view that has asked for the fewest, if that is less than `count`. So all views fill alike.
    pub fn take_nearer_than(&mut self, count: usize, offsets: &[IVec3]) -> Option<IVec3> {
        self.cancelled.pop().or_else(|| {
            let (view, asked) = self.views.iter_mut().min_by_key(|(_, asked)| *asked).filter(|(_, it)| *it < count)?;
            *asked += 1;
            Some(view.center + offsets[*asked - 1])
        })
    }

    /// How many tiles have not been asked for, unless there is no view.
    pub fn unasked(&self, offsets: &[IVec3]) -> Option<usize> {
        let unasked = self.views.iter().map(|(_, asked)| offsets.len().saturating_sub(*asked));
        unasked.reduce(|a, b| a + b).map(|count| count + self.cancelled.len())
    }

    pub fn have_asked(&self, offsets: &[IVec3]) -> bool {
        self.unasked(offsets).unwrap_or(0) == 0
    }
}
