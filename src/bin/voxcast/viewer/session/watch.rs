//! Noticing that files have changed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, SystemTime};

use notify::{RecursiveMode, Watcher};
use web_time::Instant;

use super::Waker;

/// Programs write a file in several steps, so it is read only after this long without one.
const QUIET_TIME: Duration = Duration::from_millis(200);

/// Some files, with the stamp that each had when it was read.
#[derive(Clone, Default)]
pub struct Stamps(Vec<(PathBuf, Option<Stamp>)>);

#[derive(Clone, PartialEq)]
struct Stamp {
    modified: SystemTime,
    length: u64,
    /// It tells a file from its replacement within one tick of the clock.
    #[cfg(unix)]
    inode: u64,
}

impl Stamps {
    pub fn of(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(paths.into_iter().map(|path| (stamp(&path), path)).map(|(stamp, path)| (path, stamp)).collect())
    }

    pub fn are_stale(&self) -> bool {
        self.0.iter().any(|(path, then)| stamp(path) != *then)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|(path, _)| path.as_path())
    }
}

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
    Some(Stamp {
        modified: metadata.modified().ok()?,
        length: metadata.len(),
        #[cfg(unix)]
        inode: std::os::unix::fs::MetadataExt::ino(&metadata),
    })
}

/// Tells when it is worth comparing [`Stamps`].
pub struct Watch {
    _watcher: notify::RecommendedWatcher,
    touches: Receiver<Instant>,
    due: Option<Instant>,
}

impl Watch {
    /// Watches the files' folders, since saving often puts a new file in an old one's place.
    pub fn new<'a>(files: impl Iterator<Item = &'a Path>, waker: &Waker) -> notify::Result<Self> {
        let links_and_targets = files.flat_map(|path| [std::path::absolute(path), path.canonicalize()]).flatten();
        let files: HashSet<_> = links_and_targets.collect();
        let names: HashSet<_> = files.iter().filter_map(|path| Some(path.file_name()?.to_ascii_lowercase())).collect();
        let is_watched =
            move |path: &PathBuf| path.file_name().is_some_and(|it| names.contains(&it.to_ascii_lowercase()));

        let (wake, (sender, touches)) = (waker.clone(), mpsc::channel());
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if event.is_ok_and(|it| it.need_rescan() || (!it.kind.is_access() && it.paths.iter().any(&is_watched))) {
                sender.send(Instant::now()).ok();
                wake();
            }
        })?;
        let folders: HashSet<_> = files.iter().filter_map(|path| path.parent()).collect();
        for folder in folders.into_iter().filter(|folder| folder.is_dir()) {
            watcher.watch(folder, RecursiveMode::NonRecursive)?;
        }
        // The first look finds what changed before the watch began.
        Ok(Self { _watcher: watcher, touches, due: Some(Instant::now() + QUIET_TIME) })
    }

    /// Whether a file has been touched, and has since been left alone.
    pub fn take_due(&mut self, now: Instant) -> bool {
        self.due = self.touches.try_iter().last().map(|touched| touched + QUIET_TIME).or(self.due);
        self.due.take_if(|due| *due <= now).is_some()
    }

    pub fn due(&self) -> Option<Instant> {
        self.due
    }
}
