//! Autosaves on the disk. Each viewer has a folder for its own, with a lock that the system frees when the process ends.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::{Folders, Origin, Unsaved, rescue_path};

const LOCK: &str = "lock";
const AUTOSAVE: &str = "edits.vxc";
const RECORD: &str = "record.json";

#[derive(Serialize, Deserialize)]
struct Record {
    origin: Origin,
    written: SystemTime,
    /// The rescue file, which is newer than any autosave.
    rescued: Option<OsString>,
}

pub(super) struct Slot {
    folder: PathBuf,
    lock: File,
}

impl Slot {
    pub fn create(parent: &Path) -> io::Result<Self> {
        fs::create_dir_all(parent)?;
        let folder = tempfile::Builder::new().prefix("viewer-").tempdir_in(parent)?.keep();
        let lock = File::create(folder.join(LOCK))?;
        lock.lock()?;
        Ok(Self { folder, lock })
    }

    /// The slot in `folder`, unless a viewer that still runs holds it.
    fn claim(folder: PathBuf) -> Option<Self> {
        let lock = File::options().write(true).open(folder.join(LOCK)).ok()?;
        lock.try_lock().ok().map(|()| Self { folder, lock })
    }

    pub fn exists(&self) -> bool {
        self.folder.exists()
    }

    pub fn autosave(&self, unsaved: &Unsaved) -> anyhow::Result<PathBuf> {
        let path = self.folder.join(AUTOSAVE);
        self.write_record(&unsaved.origin, None)?;
        unsaved.world.save(&path)?;
        Ok(path)
    }

    pub fn point_to(&self, rescued: &Path, origin: &Origin) -> anyhow::Result<()> {
        self.write_record(origin, Some(rescued.into()))?;
        Ok(fs::remove_file(self.folder.join(AUTOSAVE))?)
    }

    fn write_record(&self, origin: &Origin, rescued: Option<OsString>) -> anyhow::Result<()> {
        let record = Record { origin: origin.clone(), written: SystemTime::now(), rescued };
        let path = self.folder.join(RECORD);
        voxcast::write_atomically(&path, |file| serde_json::to_writer(file, &record).map_err(io::Error::from))
            .with_context(|| path.display().to_string())
    }

    pub fn remove(self) {
        // Windows removes no folder that holds an open file.
        drop(self.lock);
        fs::remove_dir_all(self.folder).ok();
    }
}

/// Edits that a viewer left unsaved when it ended. Dropping the offer leaves it for the next start.
pub struct Offer {
    slot: Slot,
    record: Record,
    /// Where a restored file goes if it cannot go beside the document's.
    rescues: PathBuf,
}

impl Offer {
    pub(super) fn find_all(folders: &Folders) -> Vec<Self> {
        let read = |folder: PathBuf| {
            // The record is written after the lock is taken, so without one the slot may be about to be used.
            folder.join(RECORD).exists().then_some(())?;
            let slot = Slot::claim(folder)?;
            let record = serde_json::from_slice(&fs::read(slot.folder.join(RECORD)).ok()?).ok()?;
            Some(Self { slot, record, rescues: folders.rescues.clone() })
        };
        let entries = folders.autosaves.read_dir().into_iter().flatten().flatten();
        let (mut offers, gone): (Vec<_>, Vec<_>) =
            entries.filter_map(|entry| read(entry.path())).partition(|offer| offer.path().exists());
        gone.into_iter().for_each(Self::discard);
        offers.sort_by_key(|offer| std::cmp::Reverse(offer.record.written));
        offers
    }

    pub fn name(&self) -> &str {
        &self.record.origin.name
    }

    pub fn written(&self) -> SystemTime {
        self.record.written
    }

    pub fn is_rescue_file(&self) -> bool {
        self.record.rescued.is_some()
    }

    /// The file that holds the edits.
    pub fn path(&self) -> PathBuf {
        self.record.rescued.as_ref().map_or_else(|| self.slot.folder.join(AUTOSAVE), PathBuf::from)
    }

    /// The rescue file. An autosave is first copied out as one.
    pub fn restore(&self) -> anyhow::Result<PathBuf> {
        let Record { origin, rescued: None, .. } = &self.record else { return Ok(self.path()) };
        let copy_into = |folder: &Path| {
            let path = rescue_path(folder, origin);
            voxcast::write_atomically(&path, |file| io::copy(&mut File::open(self.path())?, file).map(drop))
                .with_context(|| path.display().to_string())?;
            Ok(path)
        };
        let beside = origin.folder.as_ref().and_then(|folder| copy_into(folder.as_ref()).ok());
        beside.map_or_else(|| copy_into(&self.rescues), Ok)
    }

    /// Deletes an autosave. A rescue file is the user's, and stays.
    pub fn discard(self) {
        self.slot.remove();
    }
}
