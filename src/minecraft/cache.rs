//! The folder that keeps pyramids from one opening to the next. Nothing depends on it: any failure only costs time.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use super::lock;

/// Past this, the files that have gone unused for longest make way until a quarter is free.
const MOST_BYTES: u64 = 2 << 30;
/// Rises whenever the same region would give another pyramid.
const EDITION: u32 = 1;
const EXTENSION: &str = "levels";

pub(super) struct Cache {
    folder: PathBuf,
    most_bytes: u64,
    /// What its files take, once they have been counted.
    bytes: Mutex<Option<u64>>,
}

impl Cache {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, most_bytes: MOST_BYTES, bytes: Mutex::default() }
    }

    pub fn of_user() -> Option<Self> {
        Some(Self::new(dirs::cache_dir()?.join("voxcast").join("minecraft")))
    }

    /// The place for what is made from a source in one state.
    pub fn file_for(&self, source: impl Hash, state: impl Hash) -> PathBuf {
        let mut hasher = DefaultHasher::new();
        (EDITION, env!("CARGO_PKG_VERSION"), source, state).hash(&mut hasher);
        self.folder.join(format!("{:016x}.{EXTENSION}", hasher.finish()))
    }

    pub fn note_use(file: &Path) {
        File::options().write(true).open(file).and_then(|file| file.set_modified(SystemTime::now())).ok();
    }

    pub fn discard(file: &Path) {
        fs::remove_file(file).ok();
    }

    /// Tells whether it worked.
    pub fn store(&self, file: &Path, contents: &[u8]) -> bool {
        let mut bytes = lock(&self.bytes);
        let counted = bytes.map(|bytes| bytes + contents.len() as u64).filter(|&bytes| bytes <= self.most_bytes);
        *bytes = Some(counted.unwrap_or_else(|| self.make_room(contents.len() as u64)));
        drop(bytes);
        // A file that is cut short fails its checksum, and is made again.
        let stored = fs::create_dir_all(&self.folder).and_then(|()| File::create(file)?.write_all(contents));
        stored.inspect_err(|error| log::info!("{}: {error}", file.display())).is_ok()
    }

    /// Returns what the files will take with so many bytes more.
    fn make_room(&self, more: u64) -> u64 {
        let describe = |entry: fs::DirEntry| {
            let (path, metadata) = (entry.path(), entry.metadata().ok()?);
            (path.extension()? == EXTENSION).then_some((metadata.modified().ok()?, metadata.len(), path))
        };
        let mut files = Vec::from_iter(self.folder.read_dir().into_iter().flatten().flatten().filter_map(describe));
        files.sort_unstable();
        let mut bytes = more + files.iter().map(|(_, length, _)| length).sum::<u64>();
        let goal = if bytes > self.most_bytes { self.most_bytes / 4 * 3 } else { bytes };
        for (_, length, path) in files {
            if bytes > goal && fs::remove_file(path).is_ok() {
                bytes -= length;
            }
        }
        bytes
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_longest_unused_files_make_way_and_strangers_stay() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { most_bytes: 1000, ..Cache::new(folder.path().into()) };
        fs::write(folder.path().join("notes.txt"), [0; 5000]).unwrap();
        let file = |number: u64| cache.file_for(number, ());
        for number in 0..30 {
            assert!(cache.store(&file(number), &[0; 100]));
            let written = File::options().write(true).open(file(number)).unwrap();
            written.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(number)).unwrap();
            Cache::note_use(&file(0));
            assert!((0..30).filter(|&number| file(number).exists()).count() <= 10);
        }
        assert!(file(0).exists() && file(29).exists() && !file(1).exists() && folder.path().join("notes.txt").exists());
    }
}
