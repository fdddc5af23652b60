//! Values that change from frame to frame.

use super::Pose;

/// A value with at least one keyframe.
#[derive(Clone, Debug, PartialEq)]
pub struct Track<T> {
    keys: Vec<(u32, T)>,
    looping: bool,
}

impl<T: Copy> Track<T> {
    /// Takes pairs of a frame and a value, in any order. With no key there is no track.
    pub fn new(mut keys: Vec<(u32, T)>, looping: bool) -> Option<Self> {
        keys.sort_by_key(|&(frame, _)| frame);
        (!keys.is_empty()).then_some(Self { keys, looping })
    }

    /// A value that never changes.
    pub fn constant(value: T) -> Self {
        Self { keys: vec![(0, value)], looping: false }
    }

    /// Each key's frame and value, in the order of the frames.
    pub fn keys(&self) -> &[(u32, T)] {
        &self.keys
    }

    /// Whether the keys repeat. Otherwise the first holds before them and the last after them.
    pub fn is_looping(&self) -> bool {
        self.looping
    }

    /// The same keyframes with other values.
    pub fn map<U>(&self, mut map: impl FnMut(T) -> U) -> Track<U> {
        Track { keys: self.keys.iter().map(|&(frame, value)| (frame, map(value))).collect(), looping: self.looping }
    }

    /// The value of each key.
    pub fn values(&self) -> impl Iterator<Item = T> {
        self.keys.iter().map(|&(_, value)| value)
    }

    /// The frame of the last key, if there are several.
    pub(crate) fn last_keyframe(&self) -> Option<u32> {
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

impl Track<Pose> {
    /// The poses at each key and in the last frame before the next. All other frames lie between those.
    pub(crate) fn extremes(&self) -> impl Iterator<Item = Pose> {
        let frames = self.keys.iter().flat_map(|&(frame, _)| [frame.saturating_sub(1), frame]);
        frames.map(|frame| self.interpolated_at(frame))
    }

    /// The turn holds between keys. The translation glides, and is cut toward zero to whole cells.
    pub fn interpolated_at(&self, frame: u32) -> Pose {
        let (key, elapsed) = self.locate(frame);
        let (start, from) = self.keys[key];
        let Some(&(end, to)) = self.keys.get(key + 1).filter(|_| elapsed > 0) else { return from };
        let span = i64::from(end - start);
        Pose { translation: (from.translation * (span - elapsed) + to.translation * elapsed) / span, ..from }
    }
}
