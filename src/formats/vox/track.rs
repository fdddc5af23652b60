//! Values that change from frame to frame.

use super::placement::Placement;

/// At least one keyframe, in order.
pub(super) struct Track<T> {
    keys: Vec<(u32, T)>,
    looping: bool,
}

impl<T: Copy> Track<T> {
    pub fn new(mut keys: Vec<(u32, T)>, looping: bool) -> Option<Self> {
        keys.sort_by_key(|&(frame, _)| frame);
        (!keys.is_empty()).then_some(Self { keys, looping })
    }

    pub fn constant(value: T) -> Self {
        Self { keys: vec![(0, value)], looping: false }
    }

    pub fn values(&self) -> impl Iterator<Item = T> {
        self.keys.iter().map(|&(_, value)| value)
    }

    /// The frame of the last key, if there are several.
    pub fn last_keyframe(&self) -> Option<u32> {
        self.keys[1..].last().map(|&(frame, _)| frame)
    }

    /// The value of the last key at or before `frame`, or else of the first.
    pub fn held_at(&self, frame: u32) -> T {
        self.keys[self.locate(frame).0].1
    }

    /// The key that holds at `frame`, and the number of frames since that key.
    fn locate(&self, frame: u32) -> (usize, i64) {
        let (first, last) = (i64::from(self.keys[0].0), i64::from(self.keys[self.keys.len() - 1].0));
        let frame = match i64::from(frame) {
            frame if self.looping => first + (frame - first).rem_euclid(last - first + 1),
            frame => frame.clamp(first, last),
        };
        let key = self.keys.partition_point(|&(at, _)| i64::from(at) <= frame) - 1;
        (key, frame - i64::from(self.keys[key].0))
    }
}

impl Track<Placement> {
    /// The placements at each key and in the last frame before the next. All other frames lie between those.
    pub fn extremes(&self) -> impl Iterator<Item = Placement> {
        let frames = self.keys.iter().flat_map(|&(frame, _)| [frame.saturating_sub(1), frame]);
        frames.map(|frame| self.interpolated_at(frame))
    }

    /// The orientation holds between keys. The translation glides, and is cut toward zero to whole cells.
    pub fn interpolated_at(&self, frame: u32) -> Placement {
        let (key, elapsed) = self.locate(frame);
        let (start, from) = self.keys[key];
        let Some(&(end, to)) = self.keys.get(key + 1).filter(|_| elapsed > 0) else { return from };
        let span = i64::from(end - start);
        Placement { translation: (from.translation * (span - elapsed) + to.translation * elapsed) / span, ..from }
    }
}
