//! The frames of a file that has been flattened.

use std::fmt;
use std::sync::Arc;

use glam::DVec3;

use super::load::check_frame;
use super::{FormatError, parts, vox};
use crate::world::{Document, Grid, Scene};

/// The frames of an animated file. Clones share their data.
#[derive(Clone)]
pub struct Animation {
    source: Arc<Source>,
    frame_count: u32,
}

enum Source {
    File(Box<vox::Frames>),
    Parts(Box<(Document, Scene)>),
}

impl Animation {
    pub(super) fn of_file(frames: vox::Frames, frame_count: u32) -> Self {
        Self { source: Arc::new(Source::File(Box::new(frames))), frame_count }
    }

    pub(super) fn of_parts(document: Document, scene: Scene) -> Self {
        Self { frame_count: document.frame_count(), source: Arc::new(Source::Parts(Box::new((document, scene)))) }
    }

    /// The number of frames, at least two.
    pub fn frame_count(&self) -> u32 {
        self.frame_count
    }

    /// One frame, counted from 0, as a grid whose blocks are those of the loaded scene's palette.
    ///
    /// Nothing is parsed again: the time goes with the number of voxels in that frame.
    pub fn grid_at(&self, frame: u32) -> Result<Grid, FormatError> {
        check_frame(frame, self.frame_count)?;
        match &*self.source {
            Source::File(frames) => frames.grid_at(frame),
            Source::Parts(parts) => {
                let (mut document, mut scene) = (**parts).clone();
                document.show_frame(frame, &mut scene);
                parts::flatten(&scene)
            }
        }
    }

    /// The lowest and highest corners of a box that holds every frame, for a camera that should stay put as they play.
    ///
    /// No frame is built for it. Where a moving group holds parts that move too, the box may have room to spare.
    pub fn bounds(&self) -> Option<(DVec3, DVec3)> {
        match &*self.source {
            Source::File(frames) => frames.bounds(),
            Source::Parts(parts) => parts.0.bounds_of_all_frames(&parts.1),
        }
    }
}

impl fmt::Debug for Animation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Animation({} frames)", self.frame_count)
    }
}
