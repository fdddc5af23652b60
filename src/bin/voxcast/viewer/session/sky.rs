//! Opening a picture as the sky.

use std::path::{Path, PathBuf};

use super::{Job, Session, file_name};
use crate::light::SkyPicture;
use crate::paths::has_any_extension;

pub const SKY_EXTENSIONS: &[&str] = &["hdr", "exr"];

pub(super) fn is_sky(path: &Path) -> bool {
    has_any_extension(path, SKY_EXTENSIONS)
}

impl Session {
    pub fn open_sky(&mut self, path: PathBuf) {
        self.prompt.take_if(|prompt| *prompt == super::Prompt::SkyToOpen);
        let label = format!("Opening {}", file_name(&path));
        self.sky = Some(Job::start(label, &self.waker, move |_| SkyPicture::open(&path)));
    }

    pub fn is_opening_sky(&self) -> bool {
        self.sky.is_some()
    }

    /// The picture, once it has been read.
    pub fn take_sky(&mut self) -> Option<SkyPicture> {
        let result = self.sky.as_ref()?.poll()?;
        self.sky = None;
        result.map_err(|error| self.notices.warn(format_args!("{error:#}"))).ok()
    }
}
